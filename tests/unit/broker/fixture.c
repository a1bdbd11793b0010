/* tests/unit/broker/fixture.c: builds the requests that the tests of this folder share. */
#include "tests/unit/broker/fixture.h"

enum { MAX_ITEMS = 64, PLENTY_OF_BYTES = 1 << 24, TIMEOUT_MS = 30000 };

struct test_broker *t;
const char *refusal_message;

void stop(void)
{
    if (t != NULL) {
        test_broker_free(t);
        t = NULL;
    }
}

int64_t now(void)
{
    return clock_wall_ms(t->simulation.runtime.clock);
}

static const char *keep(struct buffer *text)
{
    const char *kept = arena_format(&t->arena, "%s", buffer_text(text)).data;
    buffer_fini(text);
    return kept;
}

const char *ids_text(struct int32_array ids)
{
    struct buffer text = {0};
    for (int32_t i = 0; i < ids.count; i++) {
        buffer_format(&text, "%s%d", i > 0 ? "," : "", ids.items[i]);
    }
    return keep(&text);
}

struct int32_array ids_of(const char *text)
{
    struct int32_array ids = {ARENA_ARRAY(&t->arena, int32_t, MAX_ITEMS), 0};
    for (struct str rest = str_from(text), piece; str_split(&rest, ',', &piece);) {
        int64_t id;
        cr_assert(str_to_int64(piece, &id));
        ids.items[ids.count++] = (int32_t)id;
    }
    return ids;
}

/* Takes the next "key=value" or "key", whose value is then null. */
static bool next_pair(struct str *rest, struct str *key, struct str *value)
{
    if (!str_split(rest, ' ', value) || value->size == 0) {
        return false;
    }
    const char *sign = memchr(value->data, '=', value->size);
    size_t key_size = sign != NULL ? (size_t)(sign - value->data) : value->size;
    *key = str_slice(*value, 0, key_size);
    *value = sign != NULL ? str_slice(*value, key_size + 1, value->size - key_size - 1) : STR_NULL;
    return true;
}

static enum kafka_error outcome(enum kafka_error error, struct str message)
{
    refusal_message = arena_format(&t->arena, "%.*s", STR_ARG(message)).data;
    return error;
}

static enum kafka_error create(struct create_topics_req_topic topic, const char *configs)
{
    struct create_topics_req_config items[MAX_ITEMS];
    struct create_topics_req_config *item = items;
    for (struct str rest = str_from(configs); next_pair(&rest, &item->name, &item->value);) {
        item++;
    }
    topic.configs = (struct create_topics_req_config_array){items, (int32_t)(item - items)};

    const struct create_topics_resp *resp =
        test_call(t, API_CREATE_TOPICS, 7, &(struct create_topics_req){.topics = {&topic, 1}});
    return outcome(resp->topics.items[0].error, resp->topics.items[0].error_message);
}

enum kafka_error create_topic(const char *name, int32_t partition_count, int16_t factor,
                              const char *configs)
{
    return create((struct create_topics_req_topic){str_from(name), partition_count, factor},
                  configs);
}

enum kafka_error create_on(const char *node_ids, const char *configs)
{
    return create(
        (struct create_topics_req_topic){STR("t"), -1, -1,
                                         ONE(create_topics_req_assignment, 0, ids_of(node_ids))},
        configs);
}

enum kafka_error grow_topic(const char *name, int32_t partition_count)
{
    struct create_partitions_req req = {
        ONE(create_partitions_req_topic, str_from(name), partition_count)};
    const struct create_partitions_resp *resp = test_call(t, API_CREATE_PARTITIONS, 3, &req);
    return outcome(resp->topics.items[0].error, resp->topics.items[0].error_message);
}

enum kafka_error delete_topic(const char *name)
{
    struct delete_topics_req req = {ONE(delete_topics_req_topic, str_from(name))};
    const struct delete_topics_resp *resp = test_call(t, API_DELETE_TOPICS, 6, &req);
    return outcome(resp->topics.items[0].error, resp->topics.items[0].error_message);
}

enum kafka_error alter(enum resource_type type, const char *name, const char *configs)
{
    struct incremental_alter_configs_req_config items[MAX_ITEMS];
    struct incremental_alter_configs_req_config *item = items;
    for (struct str rest = str_from(configs); next_pair(&rest, &item->name, &item->value); item++) {
        item->operation = item->value.data != NULL ? CONFIG_SET : CONFIG_DELETE;
    }
    struct incremental_alter_configs_req req = {ONE(incremental_alter_configs_req_resource,
                                                    (int8_t)type, str_from(name),
                                                    {items, (int32_t)(item - items)})};
    const struct incremental_alter_configs_resp *resp =
        test_call(t, API_INCREMENTAL_ALTER_CONFIGS, 1, &req);
    return outcome(resp->resources.items[0].error, resp->resources.items[0].error_message);
}

const struct describe_configs_resp_config *describe(enum resource_type type, const char *name,
                                                    const char *key)
{
    struct describe_configs_req req = {
        ONE(describe_configs_req_resource, (int8_t)type, str_from(name),
            {(struct str[]){str_from(key)}, 1}),
        .want_synonyms = true,
    };
    const struct describe_configs_resp *resp = test_call(t, API_DESCRIBE_CONFIGS, 4, &req);
    assert_error(resp->resources.items[0].error, KAFKA_NONE);
    return resp->resources.items[0].configs.count > 0 ? resp->resources.items[0].configs.items
                                                      : NULL;
}

const char *config_value(const char *key)
{
    return arena_format(&t->arena, "%.*s", STR_ARG(describe(RESOURCE_TOPIC, "t", key)->value)).data;
}

const struct metadata_resp_topic *metadata_of(const char *name)
{
    struct metadata_req req = {ONE(metadata_req_topic, .name = str_from(name))};
    return ((const struct metadata_resp *)test_call(t, API_METADATA, 12, &req))->topics.items;
}

struct bytes batch_of(struct draft draft)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    struct batch_builder builder;
    struct buffer out = {0};
    struct buffer padded = {0};

    options.compression.codec = draft.codec;
    options.producer = draft.producer != NULL ? *draft.producer : options.producer;
    batch_builder_init(&builder, &out, options);
    for (struct str rest = str_from(draft.records), key, value; next_pair(&rest, &key, &value);) {
        if (value.data == NULL) {
            value = key;
            key = STR_NULL;
        }
        padded.size = 0;
        buffer_append(&padded, value.data, value.size);
        for (size_t i = 0; i < draft.padding_bytes; i++) {
            buffer_append(&padded, ".", 1);
        }
        batch_builder_add(&builder, draft.timestamp_ms != 0 ? draft.timestamp_ms : now(),
                          str_bytes(key), value.size > 0 ? buffer_bytes(&padded) : BYTES_NULL);
    }
    struct bytes batch =
        arena_copy_bytes(&t->arena, batch_builder_finish(&builder, &t->broker->codecs).bytes);
    buffer_fini(&padded);
    buffer_fini(&out);
    return batch;
}

struct test_call *send_batch(struct bytes batch, enum acks acks, int32_t timeout_ms)
{
    struct produce_req req = {
        .acks = (int16_t)acks,
        .timeout_ms = timeout_ms,
        .topics = ONE(produce_req_topic, STR("t"),
                      .partitions = ONE(produce_req_partition, 0, records_in_memory(batch))),
    };
    return test_send(t, API_PRODUCE, 11, &req);
}

const struct produce_resp_partition *written(const struct test_call *call)
{
    cr_assert_not_null(call->resp, "the Produce has no reply");
    return ((const struct produce_resp *)call->resp)->topics.items[0].partitions.items;
}

const struct produce_resp_partition *produce(struct bytes batch)
{
    return written(send_batch(batch, ACKS_ALL, TIMEOUT_MS));
}

struct fetch_req *fetch_request(int64_t offset)
{
    const struct topic *known = cluster_topic(t->broker->store->cluster, STR("t"));
    struct fetch_req *req = message_new(&fetch_api.request, &t->arena);
    req->topics = fetch_req_topic_array(&t->arena, 1);

    struct fetch_req_topic *topic = req->topics.items;
    topic->name = STR("t");
    topic->id = known != NULL ? known->id : (struct uuid){0};
    topic->partitions = fetch_req_partition_array(&t->arena, 1);
    topic->partitions.items[0].offset = offset;
    topic->partitions.items[0].max_bytes = PLENTY_OF_BYTES;
    return req;
}

const struct fetch_resp_partition *fetched(const struct test_call *call)
{
    const struct fetch_resp *resp = call->resp;
    cr_assert(resp != NULL && resp->topics.count > 0, "the Fetch has brought no partition");
    return resp->topics.items[0].partitions.items;
}

const struct fetch_resp_partition *fetch(int64_t offset)
{
    return fetched(test_send(t, API_FETCH, 16, fetch_request(offset)));
}

/* Returns the offset after the last batch. */
static int64_t print_records(struct records records, int64_t from, struct buffer *text)
{
    struct bytes rest = {records.data, records.size};
    int64_t next = from;

    for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
        struct record_reader reader;
        struct error error;
        cr_assert(batch_crc_is_valid(&batch));
        cr_assert_eq(record_reader_init(&reader, &batch, &t->broker->codecs, &error), 0);
        for (struct record record; record_next(&reader, &record);) {
            struct str value = bytes_str(record.value);
            while (value.size > 0 && value.data[value.size - 1] == '.') {
                value.size--;
            }
            if (record.offset >= from) {
                buffer_format(text, "%s%lld:%.*s%s%.*s", text->size > 0 ? " " : "",
                              (long long)record.offset, STR_ARG(bytes_str(record.key)),
                              record.key.data != NULL ? "=" : "", STR_ARG(value));
            }
        }
        next = batch_last_offset(&batch.header) + 1;
    }
    return next;
}

const char *records_text(struct records records)
{
    struct buffer text = {0};
    print_records(records, 0, &text);
    return keep(&text);
}

const char *log_text(void)
{
    struct buffer text = {0};
    for (int64_t offset = list_offset(EARLIEST)->offset;;) {
        const struct fetch_resp_partition *answer = fetch(offset);
        assert_error(answer->error, KAFKA_NONE);
        if (answer->records.size == 0) {
            return keep(&text);
        }
        offset = print_records(answer->records, offset, &text);
    }
}

struct batch_header first_header(void)
{
    struct records records = fetch(0)->records;
    struct batch_header header;
    cr_assert_eq(batch_header_parse((struct bytes){records.data, records.size}, &header), BATCH_OK);
    return header;
}

const struct list_offsets_resp_partition *list_offset(int64_t timestamp)
{
    struct list_offsets_req req = {
        .replica_id = -1,
        .topics = ONE(list_offsets_req_topic, STR("t"),
                      ONE(list_offsets_req_partition, 0, ANY_EPOCH, timestamp)),
    };
    const struct list_offsets_resp *resp = test_call(t, API_LIST_OFFSETS, 7, &req);
    return resp->topics.items[0].partitions.items;
}

enum kafka_error delete_records(int64_t offset)
{
    struct delete_records_req req = {
        ONE(delete_records_req_topic, STR("t"), ONE(delete_records_req_partition, 0, offset))};
    const struct delete_records_resp *resp = test_call(t, API_DELETE_RECORDS, 2, &req);
    return resp->topics.items[0].partitions.items[0].error;
}

int64_t new_producer_id(void)
{
    struct init_producer_id_req req = {.producer_id = -1, .producer_epoch = -1};
    const struct init_producer_id_resp *resp = test_call(t, API_INIT_PRODUCER_ID, 4, &req);
    assert_error(resp->error, KAFKA_NONE);
    return resp->producer_id;
}
