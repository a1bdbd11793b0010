/* web/rest/produce.c: POST /topics/{topic}. Records go out in batches, one after another. */
#include "protocol/messages/produce.h"

#include "base/base64.h"
#include "protocol/records/builder.h"
#include "protocol/records/partitioner.h"
#include "web/errand.h"
#include "web/rest/common.h"
#include "web/rest/rest.h"
#include "web/routes.h"

enum { BATCH_BYTES = 256 * 1024, MAX_RECORDS = 1000 * 1000, ANY_PARTITION = -1 };
enum { CODE_NOT_RETRIABLE = 1, CODE_RETRIABLE = 2 };

struct posted {
    struct bytes key;
    struct bytes value;
    int64_t partition;
    int64_t offset;
    enum kafka_error error;
};

struct posting {
    struct posted *records;
    struct posted **queue; /* By partition, and within one in the order given. */
    size_t count;
    size_t sent;             /* Of the queue, before the batch in progress. */
    size_t in_flight;        /* Records in that batch. */
    size_t max_records;      /* In a batch. It shrinks if the topic takes only smaller ones. */
    int64_t named_partition; /* By the path, or ANY_PARTITION. */
    bool has_asked_again;
    const struct metadata_resp_topic *topic;
    int64_t keyless_partition;

    int refusal; /* The code of what an errand has found wrong, or 0. */
    struct error problem;
};

/* JSON is cut from the body's text, so that numbers stay as they were written. */
static bool read_datum(struct arena *arena, enum record_format format, const json_t *record,
                       struct str record_text, const char *name, struct bytes *datum)
{
    const json_t *member = json_object_get(record, name);
    struct buffer bytes = {0};
    bool is_valid = true;

    if (member == NULL || json_is_null(member)) {
        return true;
    }
    if (format == FORMAT_JSON) {
        json_text_compact(json_text_member(record_text, name), &bytes);
    } else {
        is_valid = json_is_string(member) && base64_decode(json_str(member), &bytes);
    }
    *datum = arena_copy_bytes(arena, buffer_bytes(&bytes));
    buffer_fini(&bytes);
    return is_valid;
}

static bool read_partition(const json_t *record, int64_t *partition)
{
    const json_t *member = json_object_get(record, "partition");
    if (member == NULL || json_is_null(member)) {
        *partition = ANY_PARTITION;
        return true;
    }
    *partition = json_integer_value(member);
    return (json_is_integer(member) || str_to_int64(json_str(member), partition)) &&
           *partition >= 0 && *partition <= INT32_MAX;
}

/* Other APIs have these members, and whoever sends one counts on its effect. */
static const char *const schema_members[] = {"key_schema", "key_schema_id", "value_schema",
                                             "value_schema_id", NULL};
static const char *const record_members[] = {"headers", "timestamp", NULL};

static bool lacks(struct posting *posting, const json_t *object, const char *const *names)
{
    for (; *names != NULL; names++) {
        const json_t *member = json_object_get(object, *names);
        if (member != NULL && !json_is_null(member)) {
            posting->refusal = REST_INVALID_BODY;
            error_format(&posting->problem,
                         "\"%s\" cannot be used: a record has only a key, a value and a partition",
                         *names);
            return false;
        }
    }
    return true;
}

/* The work of an errand, like place_records and write_offsets. */
static void *read_records(struct exchange *exchange, const json_t *body)
{
    struct arena *arena = exchange->arena;
    struct posting *posting = ARENA_NEW(arena, struct posting);
    enum record_format format = format_in_header(exchange, "Content-Type");
    const json_t *records = json_object_get(body, "records");

    posting->count = posting->max_records = json_array_size(records);
    if (posting->count == 0 || posting->count > MAX_RECORDS || !rest_are_objects(records)) {
        posting->refusal = REST_INVALID_BODY;
        error_format(&posting->problem, "\"records\" must be an array of 1 to %d objects",
                     MAX_RECORDS);
        return posting;
    }
    if (!lacks(posting, body, schema_members)) {
        return posting;
    }
    posting->records = ARENA_ARRAY(arena, struct posted, posting->count);
    struct str texts = json_text_member(buffer_str(&exchange->request->body), "records");
    for (size_t i = 0; i < posting->count && posting->refusal == 0; i++) {
        const json_t *record = json_array_get(records, i);
        struct posted *posted = &posting->records[i];
        struct str text;
        json_text_next_item(&texts, &text);
        if (!lacks(posting, record, record_members)) {
            break;
        }
        if (!read_datum(arena, format, record, text, "key", &posted->key) ||
            !read_datum(arena, format, record, text, "value", &posted->value)) {
            posting->refusal = REST_CONVERSION_FAILED;
            error_format(&posting->problem,
                         "the key or value of record %zu is not base64; to send JSON, set "
                         "Content-Type to application/vnd.kafka.json.v2+json",
                         i + 1);
        } else if (!read_partition(record, &posted->partition)) {
            posting->refusal = 400;
            error_format(&posting->problem,
                         "the partition of record %zu must be a whole number from 0 to %d", i + 1,
                         INT32_MAX);
        }
    }
    return posting;
}

static bool is_refused(struct exchange *exchange, const struct posting *posting)
{
    if (posting->refusal != 0) {
        exchange_fail(exchange, posting->refusal, "%s", posting->problem.message);
    }
    return posting->refusal != 0;
}

static void write_offsets(struct exchange *exchange, void *context)
{
    const struct posting *posting = context;
    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_begin_array(json, "offsets");
    for (size_t i = 0; i < posting->count; i++) {
        const struct posted *posted = &posting->records[i];
        json_begin_object(json, NULL);
        if (posted->error == KAFKA_NONE) {
            json_put_int(json, "partition", posted->partition);
            json_put_int(json, "offset", posted->offset);
            json_put_null(json, "error_code");
            json_put_null(json, "error");
        } else {
            json_put_null(json, "partition");
            json_put_null(json, "offset");
            json_put_int(json, "error_code",
                         rest_is_retriable(posted->error) ? CODE_RETRIABLE : CODE_NOT_RETRIABLE);
            json_put_text(json, "error", kafka_error_name(posted->error));
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_put_null(json, "key_schema_id");
    json_put_null(json, "value_schema_id");
    json_end_object(json);
}

static void reply(struct exchange *exchange, void *context)
{
    (void)context;
    exchange_reply_json(exchange, 200);
}

static void send_batch(struct exchange *exchange, struct posting *posting);

static void on_produced(struct kafka_call *call)
{
    struct posting *posting = call->context;
    const struct produce_resp *resp = call->resp;
    struct produce_resp_partition answer = {.error = KAFKA_NETWORK_EXCEPTION};
    answer = resp != NULL ? resp->topics.items[0].partitions.items[0] : answer;

    if (answer.error == KAFKA_TOPIC_AUTHORIZATION_FAILED && posting->sent == 0) {
        rest_fail(call->exchange, answer.error, posting->topic->name, STR_NULL);
        return;
    }
    if (answer.error == KAFKA_MESSAGE_TOO_LARGE && posting->in_flight > 1) {
        posting->max_records = posting->in_flight / 2;
        posting->in_flight = 0;
    }
    for (size_t i = 0; i < posting->in_flight; i++) {
        struct posted *posted = posting->queue[posting->sent++];
        posted->error = answer.error;
        posted->offset = answer.base_offset + (int64_t)i;
    }
    if (posting->sent < posting->count) {
        send_batch(call->exchange, posting);
    } else {
        errand_run(call->exchange, posting->count * sizeof(struct posted), posting, write_offsets,
                   reply);
    }
}

static void send_batch(struct exchange *exchange, struct posting *posting)
{
    struct posted **first = &posting->queue[posting->sent];
    size_t most = MIN(posting->count - posting->sent, posting->max_records);
    int64_t now_ms = clock_wall_ms(exchange->site->runtime->clock);
    struct buffer batch = {0};
    struct batch_builder builder;

    batch_builder_init(&builder, &batch, BATCH_OPTIONS_PLAIN);
    for (posting->in_flight = 0; posting->in_flight < most; posting->in_flight++) {
        const struct posted *posted = first[posting->in_flight];
        size_t size = batch_builder_size(&builder) + record_size_bound(posted->key, posted->value);
        if (posting->in_flight > 0 &&
            (posted->partition != first[0]->partition || size > BATCH_BYTES)) {
            break;
        }
        batch_builder_add(&builder, now_ms, posted->key, posted->value);
    }

    struct kafka_call *call = rest_call(exchange, API_PRODUCE, 12);
    struct produce_req *req = call->req;
    req->acks = -1;
    req->timeout_ms = REST_TIMEOUT_MS;
    req->topics = produce_req_topic_array(call->arena, 1);
    req->topics.items[0].name = posting->topic->name;
    req->topics.items[0].partitions = produce_req_partition_array(call->arena, 1);
    req->topics.items[0].partitions.items[0] = (struct produce_req_partition){
        (int32_t)first[0]->partition,
        records_in_memory(
            arena_copy_bytes(call->arena, batch_builder_finish(&builder, NULL).bytes)),
    };
    buffer_fini(&batch);
    call->context = posting;
    kafka_call_start(call, metadata_partition(posting->topic, first[0]->partition)->leader_id,
                     on_produced);
}

static int compare_posted(const void *left, const void *right)
{
    const struct posted *a = *(const struct posted *const *)left;
    const struct posted *b = *(const struct posted *const *)right;
    if (a->partition != b->partition) {
        return a->partition < b->partition ? -1 : 1;
    }
    return a < b ? -1 : 1;
}

/* Keys go where Java's producer sends them. A request's records without one stay together. */
static void place_records(struct exchange *exchange, void *context)
{
    struct posting *posting = context;
    const struct metadata_resp_topic *topic = posting->topic;

    posting->queue = ARENA_ARRAY(exchange->arena, struct posted *, posting->count);
    for (size_t i = 0; i < posting->count; i++) {
        struct posted *posted = posting->queue[i] = &posting->records[i];
        if (posting->named_partition != ANY_PARTITION) {
            posted->partition = posting->named_partition;
        } else if (posted->partition == ANY_PARTITION) {
            posted->partition = posted->key.data != NULL
                                    ? partition_of_key(posted->key, topic->partitions.count)
                                    : posting->keyless_partition;
        } else if (metadata_partition(topic, posted->partition) == NULL) {
            posting->refusal = REST_NO_PARTITION;
            error_format(&posting->problem, "%.*s has no partition %d", STR_ARG(topic->name),
                         (int)posted->partition);
            return;
        }
    }
    sort_items(posting->queue, posting->count, sizeof(struct posted *), compare_posted);
}

static void on_placed(struct exchange *exchange, void *context)
{
    if (!is_refused(exchange, context)) {
        send_batch(exchange, context);
    }
}

static bool names_partition(const struct exchange *exchange)
{
    return exchange->parameter_count > 1;
}

static void place(struct exchange *exchange, struct posting *posting)
{
    const struct metadata_resp_partition *named = NULL;
    if (names_partition(exchange) && (named = rest_partition(exchange, posting->topic)) == NULL) {
        return;
    }
    posting->named_partition = named != NULL ? named->index : ANY_PARTITION;
    posting->keyless_partition =
        exchange->site->rest->next_partition++ % (uint32_t)posting->topic->partitions.count;
    errand_run(exchange, exchange->request->body.size, posting, place_records, on_placed);
}

static void on_metadata(struct kafka_call *call)
{
    struct posting *posting = call->context;
    const struct metadata_resp *resp = call->resp;

    /* As in Kafka, the answer that creates a topic may not describe it yet. */
    if (resp != NULL && rest_is_retriable(resp->topics.items[0].error) &&
        !posting->has_asked_again) {
        posting->has_asked_again = true;
        rest_ask_for_topic(call->exchange, false, posting, on_metadata);
    } else if ((posting->topic = rest_topic(call)) != NULL) {
        place(call->exchange, posting);
    }
}

static void on_read(struct exchange *exchange, json_t *body)
{
    (void)body;
    if (!is_refused(exchange, exchange->state)) {
        rest_ask_for_topic(exchange, !names_partition(exchange), exchange->state, on_metadata);
    }
}

static void post_records(struct exchange *exchange)
{
    rest_choose_media_type(exchange, FORMAT_UNSTATED);
    if (format_in_header(exchange, "Content-Type") == FORMAT_WITH_SCHEMA) {
        exchange_fail(exchange, REST_UNSUPPORTED_FORMAT,
                      "only the binary and json formats are served; serialize with the schema "
                      "registry, and send the bytes as binary");
    } else {
        body_read(exchange, read_records, on_read);
    }
}

static const struct route routes[] = {
    {"POST", "/topics/{topic}", post_records},
    {"POST", "/topics/{topic}/partitions/{partition}", post_records},
};

const struct route_table rest_produce_routes = {
    ROUTES(routes),
    .json_type = MEDIA_V2,
    .ignores_unknown_query = true,
    .access = ROUTE_FOR_USERS,
};
