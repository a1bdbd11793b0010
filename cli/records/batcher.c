/* cli/records/batcher.c: partitions records, and cuts them into batches that the broker takes. */
#include "cli/records/batcher.h"

#include "cli/session.h"
#include "protocol/records/partitioner.h"

enum {
    QUEUE_BYTES = 8 << 20,
    BATCH_BYTES = 512 << 10, /* Half of the usual max.message.bytes. */
};

void batcher_fini(struct batcher *batcher)
{
    for (int32_t i = 0; batcher->queues != NULL && i < batcher->partition_count; i++) {
        VEC_FINI(&batcher->queues[i].records);
    }
    free(batcher->queues);
    arena_fini(&batcher->arena);
    buffer_fini(&batcher->batch);
    codecs_fini(&batcher->codecs);
}

static size_t payload_bytes(const struct record *record)
{
    return record->key.size + record->value.size + record->headers.encoded.size;
}

int batcher_add(struct batcher *batcher, int32_t partition, const struct record *record,
                struct error *error)
{
    if (partition >= batcher->partition_count) {
        return error_set(error, -ERANGE, "topic %.*s has no partition %d: its last is %d",
                         STR_ARG(batcher->topic), partition, batcher->partition_count - 1);
    }
    if (partition == BATCHER_ANY_PARTITION) {
        partition = record->key.data != NULL
                        ? partition_of_key(record->key, batcher->partition_count)
                        : (int32_t)(batcher->turn % (uint32_t)batcher->partition_count);
    }
    if (batcher->queues == NULL) {
        batcher->queues = xcalloc((size_t)batcher->partition_count, sizeof *batcher->queues);
    }
    VEC_PUSH(&batcher->queues[partition].records, *record);
    batcher->queued_bytes += sizeof *record + payload_bytes(record);
    return 0;
}

bool batcher_is_full(const struct batcher *batcher)
{
    return batcher->queued_bytes >= QUEUE_BYTES;
}

/* A batch of the records from `first` on: as many as fit, and at least one. */
static struct batch build(struct batcher *batcher, const struct batcher_queue *queue, size_t first)
{
    struct batch_options options = batcher->options;
    if (options.producer.id >= 0) {
        options.producer.base_sequence = queue->next_sequence;
    }
    struct batch_builder builder;
    batcher->batch.size = 0;
    batch_builder_init(&builder, &batcher->batch, options);

    size_t limit_bytes = (size_t)BATCH_BYTES >> batcher->shrinkings;
    for (size_t i = first; i < queue->records.count; i++) {
        struct record record = queue->records.items[i];
        if (i > first && batch_builder_size(&builder) + payload_bytes(&record) > limit_bytes) {
            break;
        }
        record.offset = (int64_t)(i - first);
        batch_builder_add_record(&builder, &record);
    }
    return batch_builder_finish(&builder, &batcher->codecs);
}

static int send_batch(struct batcher *batcher, int32_t partition, const struct batch *batch,
                      struct error *error)
{
    struct produce_req_partition slot = {partition, records_in_memory(batch->bytes)};
    struct produce_req_topic topic = {.name = batcher->topic, .partitions = {&slot, 1}};
    struct produce_req req = {
        .acks = batcher->acks, .timeout_ms = batcher->timeout_ms, .topics = {&topic, 1}};
    return batcher->send(batcher, &req, error);
}

static int flush_queue(struct batcher *batcher, int32_t partition, struct error *error)
{
    struct batcher_queue *queue = &batcher->queues[partition];
    for (size_t next = 0; next < queue->records.count;) {
        struct batch batch = build(batcher, queue, next);
        int rc = send_batch(batcher, partition, &batch, error);
        if (rc == -EMSGSIZE && batch.header.record_count > 1) {
            batcher->shrinkings++;
            continue;
        }
        if (rc < 0) {
            error_prefix(error, "writing to partition %d of %.*s", partition,
                         STR_ARG(batcher->topic));
            return rc;
        }
        for (int32_t i = 0; i < batch.header.record_count; i++) {
            batcher->sent_bytes += (int64_t)payload_bytes(&queue->records.items[next++]);
        }
        batcher->sent_records += batch.header.record_count;
        queue->next_sequence =
            (int32_t)(((uint32_t)batch_last_sequence(&batch.header) + 1) & INT32_MAX);
    }
    VEC_FINI(&queue->records);
    return 0;
}

int batcher_flush(struct batcher *batcher, struct error *error)
{
    if (batcher->queued_bytes == 0) {
        return 0;
    }
    for (int32_t i = 0; i < batcher->partition_count; i++) {
        int rc = flush_queue(batcher, i, error);
        if (rc < 0) {
            return rc;
        }
    }
    arena_fini(&batcher->arena);
    batcher->queued_bytes = 0;
    batcher->turn++;
    return 0;
}

int batcher_judge(const struct produce_resp *resp, struct error *error)
{
    if (resp->topics.count != 1 || resp->topics.items[0].partitions.count != 1) {
        return error_set(error, -EBADMSG, "the broker's answer is about other partitions");
    }
    const struct produce_resp_partition *answer = &resp->topics.items[0].partitions.items[0];
    if (answer->error == KAFKA_MESSAGE_TOO_LARGE || answer->error == KAFKA_RECORD_LIST_TOO_LARGE) {
        return error_set(error, -EMSGSIZE, "%s: a record is larger than the topic's %s",
                         kafka_error_name(answer->error),
                         answer->error == KAFKA_MESSAGE_TOO_LARGE ? "max.message.bytes"
                                                                  : "segment.bytes");
    }
    struct str message = answer->record_errors.count > 0 ? answer->record_errors.items[0].message
                                                         : answer->error_message;
    return session_check(answer->error, message, error, "refused");
}
