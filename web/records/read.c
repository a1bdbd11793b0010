/* web/records/read.c: one small step through a partition's records, perhaps searching them. */
#include "protocol/messages/fetch.h"
#include "storage/log.h"
#include "web/input.h"
#include "web/kafka_call.h"
#include "web/records/decoding.h"
#include "web/records/export.h"
#include "web/records/records.h"
#include "web/registry/registry.h"

enum {
    FETCH_VERSION = 11,
    READ_UNCOMMITTED = 0,
    READ_COMMITTED = 1,
    DEFAULT_LIMIT = 100,
    MAX_LIMIT = 10000,
    MAX_SEARCH_BYTES = 1024,
    /* A step ends soon after either of these, so that the loop is never held up for long. */
    STEP_BYTES = 256 << 10,
    STEP_PLAIN_BYTES = 2 << 20,
};

struct reading {
    struct exchange *exchange;
    struct str topic;
    int32_t partition;
    int64_t offset; /* Where the next step would start. */
    int64_t end_offset;
    int64_t limit;
    bool decodes;
    struct decoder decoder;
    struct str search; /* In lower case. */
    struct buffer folded;
    struct buffer decoded[2];
    size_t plain_bytes;
    const struct fetch_resp_partition *answer;
    struct map aborted; /* The producers whose transaction at `offset` was aborted. */
};

static void free_reading(void *object)
{
    struct reading *reading = object;
    buffer_fini(&reading->folded);
    buffer_fini(&reading->decoded[0]);
    buffer_fini(&reading->decoded[1]);
    map_fini(&reading->aborted);
    decoder_fini(&reading->decoder);
}

static struct str fold(struct bytes text, struct buffer *out)
{
    out->size = 0;
    uint8_t *folded = buffer_extend(out, text.size);
    for (size_t i = 0; i < text.size; i++) {
        folded[i] =
            text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] + ('a' - 'A') : text.data[i];
    }
    return buffer_str(out);
}

static bool holds_search(struct reading *reading, struct bytes text)
{
    return text.size >= reading->search.size &&
           memmem(fold(text, &reading->folded).data, text.size, reading->search.data,
                  reading->search.size) != NULL;
}

static bool matches(struct reading *reading, const struct record *record)
{
    struct record_header header;
    bool found = reading->search.size == 0 || holds_search(reading, record->key) ||
                 holds_search(reading, record->value) ||
                 holds_search(reading, buffer_bytes(&reading->decoded[0])) ||
                 holds_search(reading, buffer_bytes(&reading->decoded[1]));

    for (struct record_headers rest = record->headers;
         !found && record_headers_next(&rest, &header);) {
        found = holds_search(reading, str_bytes(header.key)) || holds_search(reading, header.value);
    }
    return found;
}

static void take_record(struct reading *reading, const struct record *record,
                        const char *transaction)
{
    static const char *const names[][2] = {{"key_decoded", "key_schema_id"},
                                           {"value_decoded", "value_schema_id"}};
    const struct bytes payloads[] = {record->key, record->value};
    struct json *json = &reading->exchange->json;
    int32_t schema_ids[COUNT_OF(payloads)];

    for (size_t i = 0; i < COUNT_OF(payloads); i++) {
        reading->decoded[i].size = 0;
        schema_ids[i] = decoder_decode(&reading->decoder, payloads[i], &reading->decoded[i]);
        reading->plain_bytes += reading->decoded[i].size;
    }
    if (!matches(reading, record)) {
        return;
    }
    json_begin_object(json, NULL);
    export_write(json, reading->topic, reading->partition, record);
    json_put_text(json, "transaction", transaction);
    for (size_t i = 0; i < COUNT_OF(payloads); i++) {
        if (schema_ids[i] >= 0) {
            json_put_str(json, names[i][0], buffer_str(&reading->decoded[i]));
            json_put_int(json, names[i][1], schema_ids[i]);
        }
    }
    json_end_object(json);
    reading->limit--;
}

/* What has become of the batch's transaction; NULL if it has none. */
static const char *follow_transaction(struct reading *reading, const struct batch_header *header)
{
    struct fetch_resp_aborted_array listed = reading->answer->aborted;
    if (!batch_is_transactional(header)) {
        return NULL;
    }
    if (batch_is_control(header)) {
        map_remove(&reading->aborted, BYTES_OF(header->producer.id));
        return NULL;
    }
    for (struct fetch_resp_aborted *each = listed.items;
         listed.count > 0 && each < listed.items + listed.count; each++) {
        if (each->first_offset >= 0 && each->first_offset <= batch_last_offset(header)) {
            each->first_offset = -1; /* It has begun. */
            map_put(&reading->aborted, BYTES_OF(each->producer_id), each);
        }
    }
    if (header->base_offset >= reading->answer->last_stable_offset) {
        return "unstable";
    }
    return map_get(&reading->aborted, BYTES_OF(header->producer.id)) != NULL ? "aborted"
                                                                             : "committed";
}

static bool goes_on(const struct reading *reading)
{
    return reading->limit > 0 && reading->offset < reading->end_offset &&
           reading->plain_bytes < STEP_PLAIN_BYTES;
}

static int take_batch(struct reading *reading, const struct batch *batch, struct error *error)
{
    const char *transaction = follow_transaction(reading, &batch->header);
    struct record_reader reader;

    int rc = record_reader_init(&reader, batch, &reading->exchange->site->broker->codecs, error);
    for (struct record record;
         rc == 0 && !batch_is_control(&batch->header) && record_next(&reader, &record);) {
        if (record.offset < reading->offset) {
            continue;
        }
        reading->offset = MIN(record.offset, reading->end_offset);
        if (!goes_on(reading)) {
            return 0;
        }
        take_record(reading, &record, transaction);
        reading->plain_bytes +=
            record.key.size + record.value.size + record.headers.encoded.size + 16;
        reading->offset++;
    }
    reading->offset = MIN(batch_last_offset(&batch->header) + 1, reading->end_offset);
    return rc;
}

static void reply(struct kafka_call *call, struct reading *reading)
{
    struct exchange *exchange = reading->exchange;
    struct bytes rest;
    struct batch batch;
    struct error error;

    reading->decoder.catalog = reading->decodes ? registry_catalog(exchange) : NULL;
    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "records");
    int rc = kafka_call_read(call, reading->answer->records, &rest, &error);
    while (rc == 0 && goes_on(reading) && batch_next(&rest, &batch) == BATCH_OK) {
        rc = take_batch(reading, &batch, &error);
    }
    codecs_trim(&exchange->site->broker->codecs);
    if (rc < 0) {
        exchange_fail(exchange, 409, "%s", error.message);
        return;
    }
    json_end_array(&exchange->json);
    json_put_int(&exchange->json, "next_offset", reading->offset);
    json_put_int(&exchange->json, "high_watermark", reading->answer->high_watermark);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void on_fetched(struct kafka_call *call)
{
    struct reading *reading = call->exchange->state;
    const struct fetch_resp *resp = call->resp;

    reading->answer =
        resp != NULL && resp->topics.count > 0 ? resp->topics.items->partitions.items : NULL;
    if (reading->answer != NULL && reading->answer->error == KAFKA_NONE) {
        reply(call, reading);
    } else if (resp != NULL) {
        exchange_fail(
            call->exchange, 409, "cannot read from offset %lld: %s", (long long)reading->offset,
            kafka_error_name(reading->answer != NULL ? reading->answer->error : resp->error));
    } else {
        exchange_fail(call->exchange, 409, "%.*s", STR_ARG(call->failure));
    }
}

/* Only a committed read tells what was aborted, and only the other kind gets past what is open. */
static void fetch(struct reading *reading, const struct partition *partition)
{
    struct kafka_call *call = kafka_call_for(reading->exchange, API_FETCH, FETCH_VERSION);
    struct fetch_req *req = call->req;
    bool is_stable =
        !partition->is_loaded || reading->offset < partition_last_stable_offset(partition);

    req->isolation_level = is_stable ? READ_COMMITTED : READ_UNCOMMITTED;
    req->topics = fetch_req_topic_array(call->arena, 1);
    req->topics.items->name = arena_copy_str(call->arena, reading->topic);
    req->topics.items->partitions = fetch_req_partition_array(call->arena, 1);
    req->topics.items->partitions.items->index = reading->partition;
    req->topics.items->partitions.items->offset = reading->offset;
    req->topics.items->partitions.items->max_bytes = STEP_BYTES;
    kafka_call_start(call, records_leader(partition), on_fetched);
}

static void begin(struct exchange *exchange)
{
    struct partition *partition = records_find_partition(exchange, ACL_READ);
    struct str search = exchange_query(exchange, "search");
    if (partition == NULL) {
        return;
    }
    struct reading *reading = ARENA_NEW(exchange->arena, struct reading);
    *reading = (struct reading){
        .exchange = exchange,
        .topic = exchange_parameter(exchange, "topic"),
        .partition = partition->index,
        .end_offset = INT64_MAX,
        .limit = DEFAULT_LIMIT,
    };
    exchange->state = reading;
    exchange_defer(exchange, free_reading, reading);
    if (!input_query_int(exchange, "offset", 0, INT64_MAX, &reading->offset) ||
        !input_query_int(exchange, "end_offset", reading->offset, INT64_MAX,
                         &reading->end_offset) ||
        !input_query_int(exchange, "limit", 1, MAX_LIMIT, &reading->limit) ||
        !input_query_bool(exchange, "decode", &reading->decodes)) {
        return;
    }
    if (search.size > MAX_SEARCH_BYTES) {
        exchange_fail(exchange, 400, "search may have %d bytes", MAX_SEARCH_BYTES);
        return;
    }
    reading->search = arena_copy_str(exchange->arena, fold(str_bytes(search), &reading->folded));
    if (partition_load(partition) == KAFKA_NONE) {
        reading->offset = MAX(reading->offset, log_start_offset(partition->log));
    }
    fetch(reading, partition);
}

void records_get(struct exchange *exchange)
{
    bool decodes = false;
    if (!input_query_bool(exchange, "decode", &decodes)) {
        return;
    }
    if (decodes) {
        registry_await(exchange, begin);
    } else {
        begin(exchange);
    }
}
