/* cli/daily/topic_show.c: `klamm topic list` and `klamm topic describe`. */
#include "cli/commands.h"
#include "cli/daily/places.h"
#include "cli/daily/topic.h"
#include "cli/output.h"
#include "protocol/messages/describe_configs.h"

enum { SOURCE_TOPIC = 1, SOURCE_DEFAULT = 5 };

/* The first and the next offset of partitions. */
struct extents {
    struct places starts;
    struct places ends;
};

int topic_name_of(const struct invocation *invocation, struct str *name, struct error *error)
{
    const char *flagged = option_value(invocation, "name");
    if ((flagged != NULL) == (invocation->operands.count > 0)) {
        return usage_error(error, "name one topic, as an argument or with --name");
    }
    *name = str_from(flagged != NULL ? flagged : invocation->operands.items[0]);
    return 0;
}

/* Of the partitions in `starts`. */
static int extents_locate(struct session *session, struct extents *extents, struct error *error)
{
    extents->ends = places_blank(&extents->starts);
    struct place_query query = {PLACE_AT_START, .is_lenient = true};
    int rc = places_locate(session, &extents->starts, query, error);
    query.timestamp_ms = PLACE_AT_END;
    return rc < 0 ? rc : places_locate(session, &extents->ends, query, error);
}

static void extents_fini(struct extents *extents)
{
    VEC_FINI(&extents->starts);
    VEC_FINI(&extents->ends);
}

/* PLACE_UNKNOWN while a partition has no leader. */
static int64_t count_records(const struct extents *extents, const struct metadata_resp_topic *topic)
{
    int64_t count = 0;
    for (int32_t i = 0; i < topic->partitions.count; i++) {
        const struct place *start = places_find(&extents->starts, topic->name, i);
        const struct place *end = places_find(&extents->ends, topic->name, i);
        if (start == NULL || start->offset < 0 || end->offset < 0) {
            return PLACE_UNKNOWN;
        }
        count = saturating_add(count, end->offset - start->offset);
    }
    return count;
}

static int32_t replica_count(const struct metadata_resp_topic *topic)
{
    return topic->partitions.count > 0 ? topic->partitions.items[0].replicas.count : 0;
}

static void put_summary(struct json *json, const struct metadata_resp_topic *topic,
                        const struct extents *extents)
{
    json_put_str(json, "name", topic->name);
    json_put_text(json, "id", uuid_is_zero(topic->id) ? NULL : uuid_base64(topic->id).text);
    json_put_bool(json, "internal", topic->is_internal);
    json_put_int(json, "partition_count", topic->partitions.count);
    json_put_int(json, "replication_factor", replica_count(topic));
    output_put_count(json, "records", count_records(extents, topic));
}

static void write_summaries(const struct metadata_resp_topic *topics, int32_t count,
                            const struct extents *extents, struct buffer *out)
{
    struct table table = table_with(COLUMNS("TOPIC", "PARTITIONS", "REPLICAS", "RECORDS"));
    for (int32_t i = 0; i < count; i++) {
        table_add(&table, "%.*s", STR_ARG(topics[i].name));
        table_add(&table, "%d", topics[i].partitions.count);
        table_add(&table, "%d", replica_count(&topics[i]));
        table_add_count(&table, count_records(extents, &topics[i]));
    }
    table_finish(&table, out);
}

static int list(struct session *session, struct error *error)
{
    struct metadata_resp_topic_array all;
    int rc = session_all_topics(session, &all, error);
    if (rc < 0) {
        return rc;
    }
    struct metadata_resp_topic *shown = metadata_resp_topic_array(&session->arena, all.count).items;
    int32_t count = 0;
    struct extents extents = {0};
    for (int32_t i = 0; i < all.count; i++) {
        if (!all.items[i].is_internal || option_given(session->invocation, "internal")) {
            shown[count++] = all.items[i];
            for (int32_t p = 0; p < all.items[i].partitions.count; p++) {
                places_add(&extents.starts, all.items[i].name, p);
            }
        }
    }
    rc = extents_locate(session, &extents, error);

    struct buffer out = {0};
    if (rc == 0 && output_is_json(session->invocation)) {
        struct json json = {.out = &out, .is_indented = true};
        json_begin_array(&json, NULL);
        for (int32_t i = 0; i < count; i++) {
            json_begin_object(&json, NULL);
            put_summary(&json, &shown[i], &extents);
            json_end_object(&json);
        }
        json_end_array(&json);
        json_end_line(&json);
    } else if (rc == 0) {
        write_summaries(shown, count, &extents, &out);
    }
    extents_fini(&extents);
    return rc < 0 ? rc : output_finish(&out, error);
}

SESSION_COMMAND(run_list, list)

const struct command topic_list_command = {
    .name = "topic list",
    .summary = "List the topics.",
    .details = "RECORDS is the span of offsets, so it also counts transaction markers and the "
               "records that compaction removed.",
    .options = {COMMAND_OPTIONS({"internal", NULL, "Include the broker's own topics."}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES({"Those of another broker", "klamm topic list -b kafka:9092"}),
    .run = run_list,
};

struct description {
    const struct metadata_resp_topic *topic;
    struct describe_configs_resp_config_array configs;
    struct extents extents;
};

static int compare_configs(const void *a, const void *b)
{
    return str_compare(((const struct describe_configs_resp_config *)a)->name,
                       ((const struct describe_configs_resp_config *)b)->name);
}

static int try_describe(struct session *session, struct str name, struct description *description,
                        struct error *error)
{
    int rc = session_topic(session, name, false, &description->topic, error);
    if (rc < 0) {
        return rc;
    }
    struct describe_configs_req_resource resource = {.type = RESOURCE_TOPIC, .name = name};
    struct describe_configs_req req = {.resources = {&resource, 1}};
    struct describe_configs_resp resp;
    rc = session_call(session, SESSION_ANY_NODE, &describe_configs_api, &req, &resp, error);
    if (rc < 0 || resp.resources.count == 0) {
        return rc;
    }
    const struct describe_configs_resp_resource *answer = &resp.resources.items[0];
    description->configs = answer->configs;
    sort_items(answer->configs.items, (size_t)answer->configs.count, sizeof *answer->configs.items,
               compare_configs);
    return session_check(answer->error, answer->error_message, error, "describing topic %.*s",
                         STR_ARG(name));
}

static void keep_own_configs(struct describe_configs_resp_config_array *configs)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < configs->count; i++) {
        if (configs->items[i].source == SOURCE_TOPIC) {
            configs->items[kept++] = configs->items[i];
        }
    }
    configs->count = kept;
}

static void put_ids(struct json *json, const char *key, struct int32_array ids)
{
    json_begin_array(json, key);
    for (int32_t i = 0; i < ids.count; i++) {
        json_put_int(json, NULL, ids.items[i]);
    }
    json_end_array(json);
}

static void write_json(const struct description *description, struct buffer *out)
{
    const struct metadata_resp_topic *topic = description->topic;
    struct json json = {.out = out, .is_indented = true};
    json_begin_object(&json, NULL);
    put_summary(&json, topic, &description->extents);
    json_begin_object(&json, "configs");
    for (int32_t i = 0; i < description->configs.count; i++) {
        json_put_key(&json, description->configs.items[i].name);
        json_put_str(&json, NULL, description->configs.items[i].value);
    }
    json_end_object(&json);

    json_begin_array(&json, "partitions");
    for (int32_t i = 0; i < topic->partitions.count; i++) {
        const struct metadata_resp_partition *partition = &topic->partitions.items[i];
        json_begin_object(&json, NULL);
        json_put_int(&json, "partition", partition->index);
        output_put_count(&json, "leader", partition->leader_id);
        put_ids(&json, "replicas", partition->replicas);
        put_ids(&json, "in_sync", partition->in_sync);
        output_put_count(&json, "start_offset", description->extents.starts.items[i].offset);
        output_put_count(&json, "end_offset", description->extents.ends.items[i].offset);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    json_end_line(&json);
}

static void add_ids(struct table *table, struct int32_array ids)
{
    struct buffer text = {0};
    for (int32_t i = 0; i < ids.count; i++) {
        buffer_format(&text, "%s%d", i > 0 ? "," : "", ids.items[i]);
    }
    table_add(table, "%s", buffer_text(&text));
    buffer_fini(&text);
}

static void write_tables(const struct description *description, struct buffer *out)
{
    const struct metadata_resp_topic *topic = description->topic;
    write_summaries(topic, 1, &description->extents, out);

    struct table table =
        table_with(COLUMNS("PARTITION", "LEADER", "REPLICAS", "IN SYNC", "START", "END"));
    for (int32_t i = 0; i < topic->partitions.count; i++) {
        const struct metadata_resp_partition *partition = &topic->partitions.items[i];
        table_add(&table, "%d", partition->index);
        table_add_count(&table, partition->leader_id);
        add_ids(&table, partition->replicas);
        add_ids(&table, partition->in_sync);
        table_add_count(&table, description->extents.starts.items[i].offset);
        table_add_count(&table, description->extents.ends.items[i].offset);
    }
    buffer_format(out, "\n");
    table_finish(&table, out);
    if (description->configs.count == 0) {
        return;
    }

    table = table_with(COLUMNS("CONFIG", "VALUE", "FROM"));
    for (int32_t i = 0; i < description->configs.count; i++) {
        const struct describe_configs_resp_config *config = &description->configs.items[i];
        table_add(&table, "%.*s", STR_ARG(config->name));
        table_add(&table, "%.*s", STR_ARG(config->value));
        table_add(&table, config->source == SOURCE_TOPIC     ? "topic"
                          : config->source == SOURCE_DEFAULT ? "default"
                                                             : "broker");
    }
    buffer_format(out, "\n");
    table_finish(&table, out);
}

int topic_print(struct session *session, struct str name, bool with_defaults, struct error *error)
{
    struct description description = {0};
    struct retry retry = {0};
    int rc;
    do {
        rc = try_describe(session, name, &description, error);
    } while (session_retries(session, &retry, rc, error));
    if (rc < 0) {
        return rc;
    }
    if (!with_defaults) {
        keep_own_configs(&description.configs);
    }
    for (int32_t i = 0; i < description.topic->partitions.count; i++) {
        places_add(&description.extents.starts, name, i);
    }
    rc = extents_locate(session, &description.extents, error);
    if (rc == 0) {
        struct buffer out = {0};
        (output_is_json(session->invocation) ? write_json : write_tables)(&description, &out);
        rc = output_finish(&out, error);
    }
    extents_fini(&description.extents);
    return rc;
}

static int describe(struct session *session, struct error *error)
{
    struct str name;
    int rc = topic_name_of(session->invocation, &name, error);
    return rc < 0 ? rc
                  : topic_print(session, name, option_given(session->invocation, "all-configs"),
                                error);
}

SESSION_COMMAND(run_describe, describe)

const struct command topic_describe_command = {
    .name = "topic describe",
    .operands = "NAME",
    .max_operands = 1,
    .summary = "Show a topic's partitions, offsets and configs.",
    .options = {COMMAND_OPTIONS(TOPIC_NAME_OPTION, {"all-configs", NULL,
                                                    "Include those that the topic does not set."}),
                output_options, session_options},
    .examples = COMMAND_EXAMPLES({"For a script", "klamm topic describe orders --output json"}),
    .run = run_describe,
};
