/* tests/unit/reliability/fixture_test.c: opens what earlier releases have stored.
 *
 * tests/conformance/fixture wrote the directories. Never change one to make this pass. */
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "protocol/messages/all.h"
#include "protocol/records/record.h"
#include "storage/files.h"
#include "tests/support/http.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

#define FIXTURE "tests/fixtures/0.1.0"
#define AUTHORIZER "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"

enum { ANY = 1, READ_COMMITTED = 1 };

#define expect_str(text, expected) \
    cr_expect(str_is(text, expected), "%s is \"%.*s\"", #text, STR_ARG(text))

static void copy_tree(const char *from, struct fs *target, const char *to)
{
    struct fs fs = fs_system();
    struct buffer contents = {0};
    struct fs_names names;
    struct error error;

    if (fs_list(&fs, from, &names, &error) == 0) {
        cr_assert_eq(fs_make_directory(target, to, &error), 0, "%s", error.message);
    } else {
        cr_assert(file_read(&fs, from, SIZE_MAX, &contents, &error) == 0 &&
                      file_write(target, to, buffer_bytes(&contents), &error) == 0,
                  "%s", error.message);
    }
    for (size_t i = 0; i < names.count; i++) {
        copy_tree(scratch_format("%s/%s", from, names.items[i]), target,
                  scratch_format("%s/%s", to, names.items[i]));
    }
    fs_names_fini(&names);
    buffer_fini(&contents);
}

/* The stepped clock stands before the fixture's times, so nothing in it ever expires. */
static struct test_broker *open_fixture(bool as_after_a_crash)
{
    struct test_broker *t = test_broker_new("dev", AUTHORIZER, "super.users=User:ANONYMOUS");

    memfs_erase(t->disk, TEST_BROKER_DIRECTORY);
    copy_tree(FIXTURE, &t->disk->fs, TEST_BROKER_DIRECTORY);
    if (as_after_a_crash) {
        memfs_erase(t->disk, TEST_BROKER_DIRECTORY "/klamm.clean");
    }
    test_broker_crash(t);
    return t;
}

static const struct fetch_resp_partition *fetch(struct test_broker *t, const char *topic,
                                                int64_t offset, int8_t isolation)
{
    struct fetch_req_partition partition = fetch_req_partition_defaults;
    partition.offset = offset;
    partition.max_bytes = INT32_MAX;
    struct fetch_req_topic ask = {.name = str_from(topic), .partitions = {&partition, 1}};
    struct fetch_req req = fetch_req_defaults;
    req.isolation_level = isolation;
    req.topics = (struct fetch_req_topic_array){&ask, 1};
    const struct fetch_resp *resp = test_call(t, API_FETCH, 12, &req);
    return resp->topics.items[0].partitions.items;
}

static struct str records_of(struct test_broker *t, const char *topic, int64_t offset)
{
    struct str text = STR("");
    struct codecs codecs = {0};
    struct error error;

    for (struct bytes rest; (rest = records_bytes(fetch(t, topic, offset, 0)->records)).size > 0;) {
        for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
            struct record_reader reader;
            cr_assert_eq(record_reader_init(&reader, &batch, &codecs, &error), 0);
            for (struct record record;
                 !batch_is_control(&batch.header) && record_next(&reader, &record);) {
                text = arena_format(&t->arena, "%.*s%lld:%.*s=%.*s ", STR_ARG(text),
                                    (long long)record.offset, STR_ARG(bytes_str(record.key)),
                                    STR_ARG(str_trim(bytes_str(record.value))));
            }
            offset = batch_last_offset(&batch.header) + 1;
        }
    }
    codecs_fini(&codecs);
    return text;
}

static void expect_topics(struct test_broker *t)
{
    const struct cluster *cluster = t->broker->store->cluster;
    const struct topic *events = cluster_topic(cluster, STR("events"));

    cr_assert(events != NULL && events->partitions.count == 2);
    cr_expect_eq(events->config.segment_bytes, 1024);
    cr_expect_null(cluster_topic(cluster, STR("gone")));
    cr_expect_eq(fetch(t, "events", 0, 0)->error, KAFKA_OFFSET_OUT_OF_RANGE);
    expect_str(records_of(t, "events", 1), "1:=none 2:=gzip 3:=snappy 4:=lz4 5:=zstd 6:=last ");
    expect_str(records_of(t, "events", 4), "4:=lz4 5:=zstd 6:=last ");
    expect_str(records_of(t, "table", 0), "1:b=kept 3:a=new 4:c= ");
}

static void expect_transactions(struct test_broker *t)
{
    struct str id = STR("payer");
    const struct describe_transactions_resp *described =
        test_call(t, API_DESCRIBE_TRANSACTIONS, 0, &(struct describe_transactions_req){{&id, 1}});
    const struct describe_transactions_resp_transaction *open = described->transactions.items;
    const struct fetch_resp_partition *got = fetch(t, "payments", 0, READ_COMMITTED);

    expect_str(records_of(t, "payments", 0), "0:=committed 2:=aborted 4:=open ");
    expect_str(open->state, "Ongoing");
    cr_expect(got->last_stable_offset == 4 && got->aborted.count == 1 &&
              got->aborted.items[0].first_offset == 2);

    struct end_txn_req end = {id, open->producer_id, open->producer_epoch, .commit = true};
    const struct end_txn_resp *ended = test_call(t, API_END_TXN, 5, &end);
    cr_expect_eq(ended->error, KAFKA_NONE);
    cr_expect_eq(fetch(t, "payments", 0, READ_COMMITTED)->last_stable_offset, 6);

    struct init_producer_id_req claim = {STR_NULL, 1000, -1, -1};
    const struct init_producer_id_resp *claimed = test_call(t, API_INIT_PRODUCER_ID, 5, &claim);
    cr_expect_gt(claimed->producer_id, open->producer_id);
}

static void expect_groups(struct test_broker *t)
{
    struct str names[] = {STR("classic"), STR("consumer")};
    const struct describe_groups_resp *classic =
        test_call(t, API_DESCRIBE_GROUPS, 5, &(struct describe_groups_req){{&names[0], 1}});
    const struct consumer_group_describe_resp *consumer = test_call(
        t, API_CONSUMER_GROUP_DESCRIBE, 1, &(struct consumer_group_describe_req){{&names[1], 1}});

    cr_assert(classic->groups.items[0].members.count == 1 &&
              consumer->groups.items[0].members.count == 1);
    expect_str(classic->groups.items[0].state, "Stable");
    expect_str(classic->groups.items[0].members.items[0].instance_id, "static");
    expect_str(consumer->groups.items[0].state, "Stable");
    expect_str(consumer->groups.items[0].members.items[0].assignment.topics.items[0].name, "table");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct offset_fetch_resp *offsets =
            test_call(t, API_OFFSET_FETCH, 7, &(struct offset_fetch_req){names[i]});
        cr_assert_eq(offsets->topics.count, 1);
        cr_expect_eq(offsets->topics.items[0].partitions.items[0].offset, 2);
    }
}

static void expect_settings(struct test_broker *t)
{
    const struct cluster *cluster = t->broker->store->cluster;
    struct describe_acls_req any_acl = {
        .resource_type = ANY, .pattern_type = ANY, .operation = ANY, .permission = ANY};
    const struct describe_acls_resp *acls = test_call(t, API_DESCRIBE_ACLS, 3, &any_acl);
    const struct describe_client_quotas_resp *quotas =
        test_call(t, API_DESCRIBE_CLIENT_QUOTAS, 1, &(struct describe_client_quotas_req){0});
    const struct describe_user_scram_credentials_resp *users =
        test_call(t, API_DESCRIBE_USER_SCRAM_CREDENTIALS, 0,
                  &(struct describe_user_scram_credentials_req){0});

    cr_expect_eq(cluster_topic(cluster, STR("events"))->config.max_message_bytes, 2000000);
    cr_expect(settings_hold(cluster_settings(cluster, SETTINGS_OF_GROUP, STR("consumer")),
                            STR("consumer.session.timeout.ms"), STR("50000")));
    cr_assert(acls->resources.count == 1 && quotas->entries.count == 1 &&
              users->results.count == 1);
    expect_str(acls->resources.items[0].acls.items[0].principal, "User:alice");
    cr_expect_eq((int)quotas->entries.items[0].values.items[0].value, 1024);
    expect_str(users->results.items[0].user, "alice");
}

Test(fixture, opens_whole_and_also_as_after_a_crash)
{
    for (int crashed = 0; crashed < 2; crashed++) {
        struct test_broker *t = open_fixture(crashed);
        expect_topics(t);
        expect_transactions(t);
        expect_groups(t);
        expect_settings(t);
        test_broker_restart(t);
        cr_expect_eq(t->simulation.logged.size, 0, "%s", buffer_text(&t->simulation.logged));
        test_broker_free(t);
    }
}

static const char *printed(struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "%s%s", outcome.output, outcome.errors);
    return outcome.output;
}

Test(fixture, is_sound_and_has_its_schemas_and_its_snapshot)
{
    struct live_broker *broker = live_http_broker(NULL);
    struct fs fs = fs_system();

    live_broker_stop(broker);
    broker->data_dir = scratch_path("fixture");
    copy_tree(FIXTURE, &fs, broker->data_dir);
    printed(klamm_run("log", "verify", broker->data_dir));
    live_broker_start(broker);

    cr_expect_str_eq(reply_at(http_ok(broker, "GET", "/subjects", NULL), ""), "[\"events-value\"]");
    cr_expect_str_eq(
        reply_at(http_ok(broker, "GET", "/config/events-value", NULL), "compatibilityLevel"),
        "FULL");
    cr_expect_str_eq(
        reply_at(http_ok(broker, "POST", "/subjects/new/versions", "{'schema': '\\'int\\''}"),
                 "id"),
        "3");

    printed(klamm_steer(broker, "usage"));
    printed(klamm_steer(broker, "snapshot", "restore", "early"));
    cr_expect_str_eq(printed(klamm_steer(broker, "consume", "early", "--until-end")), "saved\n");
    cr_expect_null(strstr(live_broker_log(broker), "warning"), "%s", live_broker_log(broker));
    live_broker_free(broker);
}
