#include <criterion/criterion.h>

#include "protocol/catalog.h"
#include "protocol/messages/classic_group_records.h"
#include "protocol/messages/consumer_group_records.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/offset_records.h"
#include "protocol/messages/transaction_records.h"
#include "tests/conformance/specs/spec.h"

/* The records that share their format with Kafka. The others in the catalog are klamm's own. */
static const struct {
    const struct message_layout *layout;
    const char *name;
} kafka_records[] = {
    {&consumer_subscription_layout, "ConsumerProtocolSubscription"},
    {&consumer_assignment_layout, "ConsumerProtocolAssignment"},
    {&legacy_offset_key_layout, "LegacyOffsetCommitKey"},
    {&offset_key_layout, "OffsetCommitKey"},
    {&offset_value_layout, "OffsetCommitValue"},
    {&classic_group_key_layout, "GroupMetadataKey"},
    {&classic_group_value_layout, "GroupMetadataValue"},
    {&consumer_group_key_layout, "ConsumerGroupMetadataKey"},
    {&consumer_group_value_layout, "ConsumerGroupMetadataValue"},
    {&consumer_topics_key_layout, "ConsumerGroupPartitionMetadataKey"},
    {&consumer_topics_value_layout, "ConsumerGroupPartitionMetadataValue"},
    {&consumer_member_key_layout, "ConsumerGroupMemberMetadataKey"},
    {&consumer_member_value_layout, "ConsumerGroupMemberMetadataValue"},
    {&consumer_target_epoch_key_layout, "ConsumerGroupTargetAssignmentMetadataKey"},
    {&consumer_target_epoch_value_layout, "ConsumerGroupTargetAssignmentMetadataValue"},
    {&consumer_target_key_layout, "ConsumerGroupTargetAssignmentMemberKey"},
    {&consumer_target_value_layout, "ConsumerGroupTargetAssignmentMemberValue"},
    {&consumer_current_key_layout, "ConsumerGroupCurrentMemberAssignmentKey"},
    {&consumer_current_value_layout, "ConsumerGroupCurrentMemberAssignmentValue"},
    {&consumer_regex_key_layout, "ConsumerGroupRegularExpressionKey"},
    {&consumer_regex_value_layout, "ConsumerGroupRegularExpressionValue"},
    {&transaction_key_layout, "TransactionLogKey"},
    {&transaction_value_layout, "TransactionLogValue"},
};

/* Compares every version from 0 to Kafka's latest. Those that Kafka 4 dropped are looked up in the
 * old release. `key` is the API's key or the record's type, or negative if there is neither. */
static void compare_message(const struct message_layout *layout, const char *name, int key,
                            struct buffer *differences)
{
    json_t *current = spec_load("current", name);
    if (key >= 0 && key != json_integer_value(json_object_get(current, "apiKey"))) {
        buffer_format(differences, "%s has the wrong key\n", layout->name);
    }
    if (layout->min_version != 0 ||
        !spec_range_has(current, "validVersions", layout->max_version) ||
        spec_range_has(current, "validVersions", layout->max_version + 1)) {
        buffer_format(differences, "%s has the wrong versions\n", layout->name);
    }

    for (int16_t version = 0; version <= layout->max_version; version++) {
        bool is_dropped =
            version < layout->max_version && !spec_range_has(current, "validVersions", version);
        json_t *spec = is_dropped ? spec_load("old", name) : json_incref(current);
        spec_compare(spec, layout, version, differences);
        json_decref(spec);
    }
    json_decref(current);
}

static void expect_agreement(const struct message_layout *layout, const char *name,
                             const char *suffix, int key)
{
    struct buffer differences = {0};
    char *whole_name = xformat("%s%s", name, suffix);
    compare_message(layout, whole_name, key, &differences);
    cr_expect_eq(differences.size, 0, "%s:\n%s", whole_name, buffer_text(&differences));
    free(whole_name);
    buffer_fini(&differences);
}

Test(specs, every_api_is_described_as_kafka_specifies_it)
{
    cr_assert_not_null(catalog_apis[0]);
    for (size_t i = 0; catalog_apis[i] != NULL; i++) {
        const struct api *api = catalog_apis[i];
        expect_agreement(&api->request, api->name, "Request", api->key);
        expect_agreement(&api->response, api->name, "Response", api->key);
    }
}

Test(specs, kafkas_records_are_described_as_it_specifies_them)
{
    for (size_t i = 0; i < COUNT_OF(kafka_records); i++) {
        const struct message_layout *layout = kafka_records[i].layout;
        expect_agreement(layout, kafka_records[i].name, "", layout->type);
    }
}

/* A copy of the tables of the Fetch request, to put mistakes in. */
static struct {
    struct message_layout layout;
    struct struct_layout root;
    struct field fields[32];
    struct fetch_req defaults;
} copy;

static void start_afresh(void)
{
    copy.layout = fetch_api.request;
    copy.root = *fetch_api.request.root;
    cr_assert_leq(copy.root.field_count, COUNT_OF(copy.fields));
    memcpy(copy.fields, copy.root.fields, copy.root.field_count * sizeof(struct field));
    copy.defaults = fetch_req_defaults;

    copy.layout.root = &copy.root;
    copy.root.fields = copy.fields;
    copy.root.defaults = &copy.defaults;
}

static struct field *field_named(const char *name)
{
    struct field *field = copy.fields;
    while (strcmp(field->name, name) != 0) {
        field++;
    }
    return field;
}

static void expect_caught(const char *words)
{
    struct buffer differences = {0};
    compare_message(&copy.layout, "FetchRequest", API_FETCH, &differences);
    const char *text = buffer_text(&differences);
    cr_expect_not_null(strstr(text, words), "'%s' is not among:\n%s", words, text);
    buffer_fini(&differences);
    start_afresh();
}

Test(specs, each_kind_of_mistake_is_caught, .init = start_afresh)
{
    field_named("isolation_level")->type = FIELD_BOOL;
    expect_caught("v4 fetch_req.isolation_level differs from IsolationLevel in its type");

    field_named("max_wait_ms")->name = "min_bytes";
    expect_caught("fetch_req.min_bytes differs from MaxWaitMs in its name");

    field_named("rack")->min_version = 12;
    expect_caught("v11 fetch_req lacks RackId");

    field_named("rack")->min_version = 10;
    expect_caught("v10 fetch_req has too many fields");

    field_named("max_bytes")->min_version = 2;
    expect_caught("v2 fetch_req.max_bytes differs");

    field_named("rack")->nullable_version = 18;
    expect_caught("v18 fetch_req.rack differs from RackId in its nullability");

    field_named("cluster_id")->tag = 2;
    expect_caught("v12 fetch_req lacks ClusterId");

    field_named("topics")->layout = field_named("forgotten")->layout;
    expect_caught("fetch_req.topics.partitions differs from Partitions in its type");

    copy.defaults.session_epoch = 0;
    expect_caught("fetch_req.session_epoch differs from SessionEpoch in its default");

    copy.defaults.cluster_id = STR("");
    expect_caught("fetch_req.cluster_id differs from ClusterId in its default");

    copy.layout.flexible_version++;
    expect_caught("v12 fetch_req differs in its flexibility");

    copy.layout.max_version--;
    expect_caught("fetch_req has the wrong versions");
}
