/* web/records/write.c: produces lines in the export format. All are read before any is written. */
#include "protocol/messages/produce.h"
#include "protocol/records/builder.h"
#include "protocol/records/partitioner.h"
#include "web/input.h"
#include "web/kafka_call.h"
#include "web/records/export.h"
#include "web/records/records.h"

enum { PRODUCE_VERSION = 9, TIMEOUT_MS = 30000, MAX_BATCH_BYTES = 512 << 10, MAX_RECORDS = 100000 };

struct placed_record {
    int32_t partition;
    int32_t line;
    int32_t leader;
    struct record record;
};

struct writing {
    struct str topic;
    bool repartitions; /* The partitions that lines name are ignored. */
    size_t batch_bytes;
    VEC(struct placed_record) records; /* By partition, then by line. */
    size_t next;                       /* The first that is not stored yet. */
    size_t in_flight;
};

static void free_writing(void *object)
{
    VEC_FINI(&((struct writing *)object)->records);
}

static int compare_places(const void *left, const void *right)
{
    const struct placed_record *a = left;
    const struct placed_record *b = right;
    return a->partition != b->partition ? a->partition - b->partition : a->line - b->line;
}

static int read_line(struct exchange *exchange, const struct topic *topic, struct str line,
                     struct placed_record *placed, struct error *error)
{
    const struct writing *writing = exchange->state;
    int32_t count = (int32_t)topic->partitions.count;
    int32_t given = -1;

    if (writing->records.count == MAX_RECORDS) {
        return error_set(error, -E2BIG, "one request may have %d records", MAX_RECORDS);
    }
    int rc = export_read(line, exchange->arena, &placed->record, &given, error);
    if (writing->repartitions) {
        given = -1;
    }
    if (rc == 0 && given >= count) {
        rc = error_set(error, -ERANGE, "%s has no partition %d; its last is %d", topic->name.data,
                       given, count - 1);
    }
    if (given >= 0) {
        placed->partition = given;
    } else if (placed->record.key.data != NULL) {
        placed->partition = partition_of_key(placed->record.key, count);
    }
    return rc;
}

static bool read_lines(struct exchange *exchange, const struct topic *topic)
{
    const struct runtime *runtime = exchange->site->runtime;
    struct writing *writing = exchange->state;
    struct placed_record blank = {
        .partition = (int32_t)random_below(runtime->random, topic->partitions.count),
        .record.timestamp_ms = clock_wall_ms(runtime->clock),
    };
    struct str rest = buffer_str(&exchange->request->body);
    struct error error;

    if (str_has_prefix(rest, STR("\xef\xbb\xbf"))) {
        rest = str_slice(rest, 3, rest.size - 3);
    }
    for (struct str line; str_split(&rest, '\n', &line);) {
        blank.line++;
        struct placed_record placed = blank;
        if (str_trim(line).size == 0) {
            continue;
        }
        if (read_line(exchange, topic, line, &placed, &error) < 0) {
            exchange_fail(exchange, 400, "line %d: %s", placed.line, error.message);
            return false;
        }
        placed.leader = records_leader(topic_partition(topic, placed.partition));
        VEC_PUSH(&writing->records, placed);
    }
    VEC_SORT(&writing->records, compare_places);
    return true;
}

/* Takes as many of the next partition's records as fit. */
static struct bytes build_batch(struct writing *writing, struct arena *arena)
{
    const struct placed_record *first = &writing->records.items[writing->next];
    struct buffer out = {0};
    struct batch_builder builder;

    batch_builder_init(&builder, &out, BATCH_OPTIONS_PLAIN);
    for (writing->in_flight = 0; writing->next + writing->in_flight < writing->records.count;
         writing->in_flight++) {
        struct record record = first[writing->in_flight].record;
        size_t size = record_size_bound(record.key, record.value) + record.headers.encoded.size;
        if (writing->in_flight > 0 && (first[writing->in_flight].partition != first->partition ||
                                       out.size + size > writing->batch_bytes)) {
            break;
        }
        record.offset = (int64_t)writing->in_flight;
        batch_builder_add_record(&builder, &record);
    }
    struct bytes batch = arena_copy_bytes(arena, batch_builder_finish(&builder, NULL).bytes);
    buffer_fini(&out);
    return batch;
}

static void write_next(struct exchange *exchange);

static void on_produced(struct kafka_call *call)
{
    struct exchange *exchange = call->exchange;
    struct writing *writing = exchange->state;
    const struct produce_resp *resp = call->resp;
    const struct produce_resp_partition *answer =
        resp != NULL ? resp->topics.items->partitions.items : NULL;

    if (answer == NULL || answer->error != KAFKA_NONE) {
        struct str cause = call->failure;
        if (answer != NULL) {
            struct str detail = answer->record_errors.count > 0
                                    ? answer->record_errors.items->message
                                    : answer->error_message;
            cause = arena_format(exchange->arena, "%s%s%.*s", kafka_error_name(answer->error),
                                 detail.size > 0 ? ": " : "", STR_ARG(detail));
        }
        exchange_fail(exchange, 409,
                      "%.*s (in the batch from line %d; %zu other records are stored)",
                      STR_ARG(cause), writing->records.items[writing->next].line, writing->next);
        return;
    }
    json_begin_object(&exchange->json, NULL);
    json_put_int(&exchange->json, "partition", answer->index);
    json_put_int(&exchange->json, "offset", answer->base_offset);
    json_put_int(&exchange->json, "records", (int64_t)writing->in_flight);
    json_end_object(&exchange->json);
    writing->next += writing->in_flight;
    write_next(exchange);
}

static void write_next(struct exchange *exchange)
{
    struct writing *writing = exchange->state;
    if (writing->next == writing->records.count) {
        json_end_array(&exchange->json);
        json_put_int(&exchange->json, "records", (int64_t)writing->next);
        json_end_object(&exchange->json);
        exchange_reply_json(exchange, 200);
        return;
    }

    const struct placed_record *first = &writing->records.items[writing->next];
    struct kafka_call *call = kafka_call_for(exchange, API_PRODUCE, PRODUCE_VERSION);
    struct produce_req *req = call->req;
    req->acks = -1;
    req->timeout_ms = TIMEOUT_MS;
    req->topics = produce_req_topic_array(call->arena, 1);
    req->topics.items->name = arena_copy_str(call->arena, writing->topic);
    req->topics.items->partitions = produce_req_partition_array(call->arena, 1);
    *req->topics.items->partitions.items = (struct produce_req_partition){
        first->partition, records_in_memory(build_batch(writing, call->arena))};
    kafka_call_start(call, first->leader, on_produced);
}

void records_post(struct exchange *exchange)
{
    const struct topic *topic = records_find_topic(exchange, ACL_WRITE);
    if (topic == NULL) {
        return;
    }
    struct writing *writing = ARENA_NEW(exchange->arena, struct writing);
    writing->topic = exchange_parameter(exchange, "topic");
    writing->batch_bytes = (size_t)MIN(
        MIN(topic->config.max_message_bytes, topic->config.segment_bytes), MAX_BATCH_BYTES);
    exchange->state = writing;
    exchange_defer(exchange, free_writing, writing);

    if (input_query_bool(exchange, "repartition", &writing->repartitions) &&
        read_lines(exchange, topic)) {
        json_begin_object(&exchange->json, NULL);
        json_begin_array(&exchange->json, "batches");
        write_next(exchange);
    }
}
