/* tests/unit/reliability/script.c: the requests of the script, which tolerate any failure. */
#include "tests/unit/reliability/script.h"

#include <criterion/criterion.h>

#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "protocol/messages/all.h"
#include "protocol/records/builder.h"

#define GROUP STR("g")
#define TRANSACTION STR("x")

enum { PADDING_BYTES = 400, RESOURCE_IS_TOPIC = 2, READ_COMMITTED = 1, EARLIEST = -2 };

/* A request that a stopped disk keeps waiting has timed out for its client. */
#define ANSWER(t, type, key, version, req, error_member)             \
    const struct type *resp = test_send(t, key, version, req)->resp; \
    enum kafka_error code = resp != NULL ? resp->error_member : KAFKA_REQUEST_TIMED_OUT

/* Requests */

enum kafka_error script_create(struct test_broker *t, const char *topic)
{
    struct create_topics_req_config configs[] = {
        {STR("segment.bytes"), STR("1024")},
        {STR("file.delete.delay.ms"), STR("0")},
        {STR("cleanup.policy"), strcmp(topic, "table") == 0 ? STR("compact") : STR("delete")},
    };
    struct create_topics_req_topic ask = {str_from(topic), 1, 1,
                                          .configs = {configs, COUNT_OF(configs)}};
    struct create_topics_req req = {.topics = {&ask, 1}, .timeout_ms = 1000};
    ANSWER(t, create_topics_resp, API_CREATE_TOPICS, 7, &req, topics.items[0].error);
    return code;
}

static enum kafka_error delete_topic(struct test_broker *t, const char *topic)
{
    struct str name = str_from(topic);
    struct delete_topics_req req = {.names = {&name, 1}, .timeout_ms = 1000};
    ANSWER(t, delete_topics_resp, API_DELETE_TOPICS, 5, &req, topics.items[0].error);
    return code;
}

static enum kafka_error produce(struct test_broker *t, const char *topic, const char *record,
                                struct batch_options options)
{
    struct str value = arena_format(&t->arena, "%-*s", PADDING_BYTES, record);
    struct buffer batch = {0};
    struct batch_builder builder;

    batch_builder_init(&builder, &batch, options);
    batch_builder_add(&builder, clock_wall_ms(&t->simulation.clock),
                      str_bytes(str_slice(value, 0, strcspn(record, "="))), str_bytes(value));
    batch_builder_finish(&builder, NULL);
    struct produce_req_partition partition = {0, {.data = batch.data, .size = batch.size}};
    struct produce_req_topic ask = {.name = str_from(topic), .partitions = {&partition, 1}};
    struct produce_req req = {options.flags != 0 ? TRANSACTION : STR_NULL, -1, 1000, {&ask, 1}};
    ANSWER(t, produce_resp, API_PRODUCE, 12, &req, topics.items[0].partitions.items[0].error);
    buffer_fini(&batch);
    return code;
}

enum kafka_error script_produce(struct test_broker *t, const char *topic, const char *record)
{
    return produce(t, topic, record, BATCH_OPTIONS_PLAIN);
}

enum kafka_error script_commit_offset(struct test_broker *t, const char *topic, int64_t offset)
{
    struct offset_commit_req_partition partition = {.offset = offset, .leader_epoch = -1};
    struct offset_commit_req_topic ask = {str_from(topic), .partitions = {&partition, 1}};
    struct offset_commit_req req = {GROUP, .generation = -1, .topics = {&ask, 1}};
    ANSWER(t, offset_commit_resp, API_OFFSET_COMMIT, 8, &req,
           topics.items[0].partitions.items[0].error);
    return code;
}

static enum kafka_error delete_records(struct test_broker *t, const char *topic, int64_t offset)
{
    struct delete_records_req_partition partition = {.offset = offset};
    struct delete_records_req_topic ask = {str_from(topic), {&partition, 1}};
    struct delete_records_req req = {{&ask, 1}, .timeout_ms = 1000};
    ANSWER(t, delete_records_resp, API_DELETE_RECORDS, 2, &req,
           topics.items[0].partitions.items[0].error);
    return code;
}

static enum kafka_error set_retention(struct test_broker *t, const char *topic)
{
    struct incremental_alter_configs_req_config config = {STR("retention.ms"), 0, STR("7000000")};
    struct incremental_alter_configs_req_resource resource = {
        RESOURCE_IS_TOPIC, str_from(topic), {&config, 1}};
    struct incremental_alter_configs_req req = {{&resource, 1}};
    ANSWER(t, incremental_alter_configs_resp, API_INCREMENTAL_ALTER_CONFIGS, 1, &req,
           resources.items[0].error);
    return code;
}

static enum kafka_error claim(struct test_broker *t, struct batch_producer *producer)
{
    struct init_producer_id_req req = {TRANSACTION, SCRIPT_TRANSACTION_TIMEOUT_MS, -1, -1};
    ANSWER(t, init_producer_id_resp, API_INIT_PRODUCER_ID, 5, &req, error);
    if (code == KAFKA_NONE) {
        *producer = (struct batch_producer){resp->producer_id, resp->producer_epoch, 0};
    }
    return code;
}

static enum kafka_error send_offset(struct test_broker *t, struct batch_producer producer)
{
    struct txn_offset_commit_req_partition partition = {.offset = 99, .leader_epoch = -1};
    struct txn_offset_commit_req_topic ask = {.name = STR("left"), .partitions = {&partition, 1}};
    struct txn_offset_commit_req req = {.transactional_id = TRANSACTION,
                                        .group_id = GROUP,
                                        .producer_id = producer.id,
                                        .producer_epoch = producer.epoch,
                                        .generation = -1,
                                        .topics = {&ask, 1}};
    ANSWER(t, txn_offset_commit_resp, API_TXN_OFFSET_COMMIT, 5, &req,
           topics.items[0].partitions.items[0].error);
    return code;
}

static enum kafka_error commit(struct test_broker *t, struct batch_producer producer)
{
    struct end_txn_req req = {TRANSACTION, producer.id, producer.epoch, .commit = true};
    ANSWER(t, end_txn_resp, API_END_TXN, 5, &req, error);
    return code;
}

enum kafka_error script_transact(struct test_broker *t, const char *record)
{
    struct batch_options options = {.leader_epoch = -1, .flags = BATCH_TRANSACTIONAL};
    enum kafka_error code = claim(t, &options.producer);

    code = code != KAFKA_NONE ? code : produce(t, "left", record, options);
    code = code != KAFKA_NONE ? code : produce(t, "right", record, options);
    code = code != KAFKA_NONE ? code : send_offset(t, options.producer);
    return code != KAFKA_NONE ? code : commit(t, options.producer);
}

/* Steps */

static const struct step {
    enum { CREATE, DELETE, PRODUCE, COMMIT_OFFSET, DELETE_RECORDS, SET, TRANSACT } action;
    const char *topic;
    const char *record;
    int64_t offset;
} steps[] = {
    {CREATE, "events"},
    {PRODUCE, "events", "a=1"},
    {PRODUCE, "events", "b=2"},
    {PRODUCE, "events", "c=3"},
    {COMMIT_OFFSET, "events", .offset = 2},
    {DELETE_RECORDS, "events", .offset = 2},
    {SET, "events"},
    {CREATE, "table"},
    {PRODUCE, "table", "k=1"},
    {PRODUCE, "table", "k=2"},
    {PRODUCE, "table", "k=3"},
    {CREATE, "left"},
    {CREATE, "right"},
    {TRANSACT, .record = "t=1"},
    {TRANSACT, .record = "u=2"},
    {DELETE, "events"},
    {CREATE, "events"},
    {PRODUCE, "events", "d=4"},
    {COMMIT_OFFSET, "events", .offset = 1},
};

const size_t script_step_count = COUNT_OF(steps);

static enum kafka_error run(struct test_broker *t, const struct step *step)
{
    switch (step->action) {
    case CREATE:
        return script_create(t, step->topic);
    case DELETE:
        return delete_topic(t, step->topic);
    case PRODUCE:
        return script_produce(t, step->topic, step->record);
    case COMMIT_OFFSET:
        return script_commit_offset(t, step->topic, step->offset);
    case DELETE_RECORDS:
        return delete_records(t, step->topic, step->offset);
    case SET:
        return set_retention(t, step->topic);
    case TRANSACT:
        return script_transact(t, step->record);
    }
    UNREACHABLE();
}

bool script_run_step(struct test_broker *t, size_t step)
{
    bool is_acknowledged = run(t, &steps[step]) == KAFKA_NONE;
    test_broker_pass(t, 250); /* For retention and compaction. */
    return is_acknowledged;
}

/* The state */

static const struct fetch_resp_partition *fetch(struct test_broker *t, const char *topic,
                                                int64_t offset)
{
    struct fetch_req_partition partition = fetch_req_partition_defaults;
    partition.offset = offset;
    partition.max_bytes = INT32_MAX;
    struct fetch_req_topic ask = {.name = str_from(topic), .partitions = {&partition, 1}};
    struct fetch_req req = fetch_req_defaults;
    req.isolation_level = READ_COMMITTED;
    req.topics = (struct fetch_req_topic_array){&ask, 1};

    const struct fetch_resp *resp = test_call(t, API_FETCH, 12, &req);
    const struct fetch_resp_partition *got = resp->topics.items[0].partitions.items;
    cr_assert_eq(got->error, KAFKA_NONE, "%s: %s", topic, kafka_error_name(got->error));
    return got;
}

static int64_t start_offset(struct test_broker *t, const char *topic)
{
    struct list_offsets_req_partition partition = {.current_leader_epoch = -1,
                                                   .timestamp = EARLIEST};
    struct list_offsets_req_topic ask = {str_from(topic), {&partition, 1}};
    struct list_offsets_req req = {.replica_id = -1, .topics = {&ask, 1}};
    const struct list_offsets_resp *resp = test_call(t, API_LIST_OFFSETS, 7, &req);
    return resp->topics.items[0].partitions.items[0].offset;
}

/* A batch has one record, and so has a transaction in each partition. */
static bool is_aborted(const struct fetch_resp_partition *got, const struct batch *batch)
{
    for (int32_t i = 0; i < got->aborted.count; i++) {
        if (got->aborted.items[i].first_offset == batch->header.base_offset) {
            return true;
        }
    }
    return false;
}

const char *script_records(struct test_broker *t, const char *topic)
{
    struct str text = STR("");
    int64_t offset = start_offset(t, topic);

    for (const struct fetch_resp_partition *got;
         (got = fetch(t, topic, offset))->records.size > 0;) {
        struct bytes rest = records_bytes(got->records);
        for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
            struct record_reader reader;
            struct record record;
            offset = batch_last_offset(&batch.header) + 1;
            record_reader_init_plain(&reader, &batch.header, batch_payload(&batch));
            if (batch_is_control(&batch.header) || is_aborted(got, &batch) ||
                !record_next(&reader, &record)) {
                continue;
            }
            /* Whether a superseded value is still there depends on the cleaner's progress. */
            struct str kept = strcmp(topic, "table") == 0 ? STR("") : text;
            text = arena_format(&t->arena, "%.*s %.*s", STR_ARG(kept),
                                STR_ARG(str_trim(bytes_str(record.value))));
        }
    }
    return arena_copy_str(&t->arena, text).data;
}

static int64_t committed_offset(struct test_broker *t, const char *topic)
{
    struct offset_fetch_req_topic ask = {str_from(topic), .partitions = {&(int32_t){0}, 1}};
    struct offset_fetch_req req = {GROUP, .topics = {&ask, 1}, .require_stable = true};
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 7, &req);

    cr_assert_eq(resp->error, KAFKA_NONE, "%s", kafka_error_name(resp->error));
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
    return resp->topics.items[0].partitions.items[0].offset;
}

const char *script_state(struct test_broker *t)
{
    static const char *const names[] = {"events", "table", "left", "right"};
    struct str text = STR("");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct topic *topic = cluster_topic(t->broker->store->cluster, str_from(names[i]));
        if (topic != NULL) {
            text =
                arena_format(&t->arena, "%.*s[%s, retention %lld, offset %lld:%s]", STR_ARG(text),
                             names[i], (long long)topic->config.retention_ms,
                             (long long)committed_offset(t, names[i]), script_records(t, names[i]));
        }
    }
    return arena_copy_str(&t->arena, text).data;
}
