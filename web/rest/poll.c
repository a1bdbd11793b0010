/* web/rest/poll.c: fetches a consumer's records, and writes them as JSON. */
#include <inttypes.h>

#include "protocol/messages/fetch.h"
#include "protocol/records/record.h"
#include "web/rest/consumer.h"

enum {
    FETCH_BYTES = 8 * 1024 * 1024,
    PARTITION_BYTES = 1024 * 1024,
    LONGEST_WAIT_MS = 500, /* Between waits, the topics are looked at again. */
};

struct delivery {
    struct task *task;
    int64_t count;
    int64_t bytes;
    bool is_full;
    bool has_failed;
};

static bool is_json(struct bytes datum)
{
    struct error ignored;
    json_t *value = datum.data != NULL ? json_text_load(bytes_str(datum), JSON_IS_STRICT, &ignored)
                                       : json_null();
    bool is_valid = value != NULL;
    json_decref(value);
    return is_valid;
}

static void put_datum(struct json *json, const char *name, struct bytes datum,
                      enum record_format format)
{
    if (format == FORMAT_JSON && datum.data != NULL) {
        json_put_raw(json, name, bytes_str(datum));
    } else {
        json_put_base64(json, name, datum);
    }
}

/* The records before one that cannot be handed out go first, and the next poll gets the error. */
static void stop_at(struct delivery *delivery, const struct cursor *cursor, int64_t offset,
                    const char *problem)
{
    delivery->is_full = true;
    delivery->has_failed = delivery->count == 0;
    if (delivery->has_failed) {
        exchange_fail(delivery->task->exchange, REST_CONVERSION_FAILED,
                      "offset %" PRId64 " of %.*s, partition %d: %s; seek past it to go on", offset,
                      STR_ARG(cursor->topic), cursor->partition, problem);
    }
}

static void deliver_record(struct delivery *delivery, struct cursor *cursor,
                           const struct record *record)
{
    enum record_format format = delivery->task->consumer->format;
    struct json *json = &delivery->task->exchange->json;

    delivery->bytes += (int64_t)(record->key.size + record->value.size);
    if (delivery->count > 0 && delivery->bytes > delivery->task->max_bytes) {
        delivery->is_full = true;
        return;
    }
    if (format == FORMAT_JSON && !(is_json(record->key) && is_json(record->value))) {
        stop_at(delivery, cursor, record->offset,
                "the key or value is not JSON, so it needs the binary format");
        return;
    }
    if (delivery->count++ == 0) {
        json_begin_array(json, NULL);
    }
    json_begin_object(json, NULL);
    json_put_str(json, "topic", cursor->topic);
    put_datum(json, "key", record->key, format);
    put_datum(json, "value", record->value, format);
    json_put_int(json, "partition", cursor->partition);
    json_put_int(json, "offset", record->offset);
    json_end_object(json);
    cursor->offset = record->offset + 1;
}

static void deliver_batches(struct delivery *delivery, struct cursor *cursor, struct bytes rest)
{
    struct codecs *codecs = &delivery->task->consumer->site->broker->codecs;
    for (struct batch batch; !delivery->is_full && batch_next(&rest, &batch) == BATCH_OK;) {
        struct record_reader reader;
        struct record record;
        struct error error;
        if (record_reader_init(&reader, &batch, codecs, &error) < 0) {
            stop_at(delivery, cursor, batch.header.base_offset, error.message);
        }
        while (!delivery->is_full && !batch_is_control(&batch.header) &&
               record_next(&reader, &record)) {
            if (record.offset >= cursor->offset) {
                deliver_record(delivery, cursor, &record);
            }
        }
        if (!delivery->is_full) {
            cursor->offset = MAX(cursor->offset, batch_last_offset(&batch.header) + 1);
        }
        delivery->is_full |= codecs_are_spent(codecs);
    }
    codecs_trim(codecs);
}

/* Returns false if the task has failed and is gone. */
static bool deliver_partition(struct delivery *delivery, struct kafka_call *call, struct str topic,
                              const struct fetch_resp_partition *answer)
{
    struct consumer *consumer = call->context;
    struct cursor *cursor = consumer_cursor(consumer, topic, answer->index);
    enum kafka_error error = answer->error;
    struct bytes records = BYTES_NULL;
    struct error ignored;

    if (error == KAFKA_NONE && kafka_call_read(call, answer->records, &records, &ignored) < 0) {
        error = KAFKA_STORAGE_ERROR;
    }
    if (error == KAFKA_NONE) {
        deliver_batches(delivery, cursor, records);
    } else if (error == KAFKA_OFFSET_OUT_OF_RANGE && consumer->reset_ms != NO_SEEK) {
        cursor->offset = NO_OFFSET;
        cursor->seek_ms = consumer->reset_ms;
    } else if (delivery->count == 0) {
        consumer_accepts(consumer, error, topic);
        return rest_is_retriable(error);
    }
    return true;
}

static void on_fetched(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct fetch_resp *resp = call->resp;
    struct delivery delivery = {consumer_task(consumer)};
    if (resp == NULL || !consumer_accepts(consumer, resp->error, consumer->group)) {
        return;
    }
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count && !delivery.is_full; p++) {
            if (!deliver_partition(&delivery, call, topic->name, &topic->partitions.items[p])) {
                return;
            }
        }
    }
    consumer->has_metadata = false;
    if (delivery.count > 0) {
        consumer->has_uncommitted = true;
        json_end_array(&delivery.task->exchange->json);
        exchange_reply_json(delivery.task->exchange, 200);
    }
    if (delivery.count > 0 || delivery.has_failed) {
        task_finish(delivery.task);
    }
}

/* Asks the leader of the partition whose turn it is for all that it leads. */
static void fetch(struct task *task, int32_t leader)
{
    struct consumer *consumer = task->consumer;
    const struct cursors *cursors = &consumer->cursors;
    struct kafka_call *call = consumer_call(consumer, API_FETCH, 12);
    struct fetch_req *req = call->req;

    req->topics = fetch_req_topic_array(call->arena, (int32_t)cursors->count);
    req->topics.count = 0;
    for (size_t i = 0; i < cursors->count; i++) {
        const struct cursor *cursor = &cursors->items[(consumer->next_cursor + i) % cursors->count];
        if (cursor->leader == leader) {
            struct fetch_req_topic *topic = &req->topics.items[req->topics.count++];
            topic->name = arena_copy_str(call->arena, cursor->topic);
            topic->partitions = fetch_req_partition_array(call->arena, 1);
            topic->partitions.items[0].index = cursor->partition;
            topic->partitions.items[0].offset = cursor->offset;
            topic->partitions.items[0].max_bytes = PARTITION_BYTES;
        }
    }
    /* The wait ends before the poll does, so that fewer than `min_bytes` are still handed out. */
    int64_t left_ms = task->deadline_ms - clock_monotonic_ms(consumer->site->runtime->clock);
    bool has_other_leaders = (size_t)req->topics.count < cursors->count;
    int64_t wait_ms = MIN(left_ms / 2, has_other_leaders ? REST_RETRY_MS / 5 : LONGEST_WAIT_MS);
    req->max_wait_ms = (int32_t)MAX(wait_ms, 1);
    req->min_bytes = consumer->min_bytes;
    req->max_bytes = (int32_t)MIN(task->max_bytes, FETCH_BYTES);
    kafka_call_start(call, leader, on_fetched);
}

void task_poll(struct task *task)
{
    struct consumer *consumer = task->consumer;
    const struct cursors *cursors = &consumer->cursors;

    if (consumer->interest == INTEREST_NONE) {
        exchange_fail(task->exchange, REST_ILLEGAL_STATE,
                      "the instance has no subscription and no assignment");
        task_finish(task);
    } else if (consumer->commits_automatically && consumer->has_uncommitted) {
        /* That the client is back shows that it has dealt with the last records. */
        consumer_commit_positions(consumer);
    } else if (!consumer->has_metadata) {
        consumer_refresh_metadata(consumer);
    } else if (consumer_has_positions(consumer)) {
        for (size_t i = 0; i < cursors->count; i++) {
            consumer->next_cursor = (consumer->next_cursor + 1) % cursors->count;
            if (cursors->items[consumer->next_cursor].leader != NO_NODE) {
                fetch(task, cursors->items[consumer->next_cursor].leader);
                return;
            }
        }
        consumer->has_metadata = false;
        consumer_resume(consumer, REST_RETRY_MS);
    }
}
