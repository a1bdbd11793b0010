/* broker/cluster/metadata_log.c: reads and writes the log that holds the cluster. */
#include "broker/cluster/metadata_log.h"

#include "broker/cluster/topic.h"
#include "protocol/codec.h"
#include "protocol/records/builder.h"

enum {
    SEGMENT_BYTES = 256 << 10, /* Only sealed segments are compacted, and every start reads all. */
    MAX_FLUSH_MS = 1000,
    TOMBSTONE_LIFE_MS = 24 * 60 * 60 * 1000,
};

/* The id that Kafka reserves for its own metadata, so no topic has it. */
static const struct uuid topic_id = {.bytes[15] = 1};

static struct topic_config make_config(const struct broker_config *broker)
{
    const struct topic_config *defaults = &broker->topic_defaults;
    return (struct topic_config){
        .max_message_bytes = INT32_MAX,
        .max_decompressed_message_bytes = INT32_MAX,
        .compression_type = TOPIC_CODEC_PRODUCER,
        .segment_bytes = SEGMENT_BYTES,
        .segment_ms = INT64_MAX,
        .segment_index_bytes = SEGMENT_BYTES,
        .index_interval_bytes = 4096,
        .flush_messages = defaults->flush_messages == INT64_MAX ? INT64_MAX : 1,
        .flush_ms = MIN(defaults->flush_ms, MAX_FLUSH_MS),
        .cleanup_compact = true,
        .retention_ms = -1,
        .retention_bytes = -1,
        .delete_retention_ms = TOMBSTONE_LIFE_MS,
        .min_cleanable_dirty_ratio = 0.5,
        .max_compaction_lag_ms = INT64_MAX,
        .prompt_cleanup = true,
    };
}

struct metadata_log *metadata_log_new(struct broker *broker, struct storage *storage)
{
    struct metadata_log *metadata = NEW(struct metadata_log);
    metadata->broker = broker;
    metadata->config = make_config(broker->config);
    metadata->log = log_open(storage, METADATA_LOG_TOPIC, 0, topic_id, &metadata->config);
    log_begin_epoch(metadata->log, 0);
    return metadata;
}

void metadata_log_reconfigure(struct metadata_log *metadata)
{
    metadata->config = make_config(metadata->broker->config);
    log_config_changed(metadata->log);
}

static int take_batch(void *context, const struct batch *batch, struct error *error)
{
    struct metadata_snapshot *snapshot = context;
    struct record_reader reader;

    record_reader_init_plain(&reader, &batch->header, batch_payload(batch));
    for (struct record record; record_next(&reader, &record);) {
        struct metadata_entry *entry = map_get(&snapshot->entries, record.key);
        if (entry == NULL) {
            entry = ARENA_NEW(&snapshot->arena, struct metadata_entry);
            entry->key = arena_copy_bytes(&snapshot->arena, record.key);
            map_put(&snapshot->entries, entry->key, entry);
        }
        bytes_assign(&entry->value, record.value);
    }
    return record_reader_finish(&reader, error);
}

int metadata_log_read(struct metadata_log *metadata, struct metadata_snapshot *snapshot,
                      struct error *error)
{
    int rc = log_load(metadata->log, error);
    return rc < 0 ? rc : log_replay(metadata->log, 0, take_batch, snapshot, error);
}

void metadata_snapshot_fini(struct metadata_snapshot *snapshot)
{
    MAP_FOR_EACH (&snapshot->entries, struct metadata_entry, entry) {
        bytes_free(&entry->value);
    }
    map_fini(&snapshot->entries);
    arena_fini(&snapshot->arena);
}

static struct batch build_batch(struct metadata_record record, int64_t now_ms, struct buffer *out)
{
    struct buffer key = {0};
    struct buffer value = {0};
    struct batch_builder builder;

    ASSERT(message_encode_prefixed(record.key_layout, 0, record.key, &key));
    if (record.value != NULL) {
        ASSERT(message_encode_prefixed(record.value_layout, record.value_layout->max_version,
                                       record.value, &value));
    }
    batch_builder_init(&builder, out, BATCH_OPTIONS_PLAIN);
    batch_builder_add(&builder, now_ms, buffer_bytes(&key),
                      record.value != NULL ? buffer_bytes(&value) : BYTES_NULL);
    buffer_fini(&key);
    buffer_fini(&value);
    return batch_builder_finish(&builder, NULL);
}

int metadata_log_write(struct metadata_log *metadata, struct metadata_record record,
                       struct error *error)
{
    int rc = log_load(metadata->log, error);
    if (rc < 0) {
        return rc;
    }

    struct buffer out = {0};
    struct log_receipt receipt;
    struct batch batch = build_batch(record, clock_wall_ms(metadata->broker->runtime->clock), &out);

    /* A topic with very many partitions gets a segment to itself. */
    metadata->config.segment_bytes = MAX(SEGMENT_BYTES, batch.header.size_bytes);
    ASSERT(log_stage(metadata->log, out.data, &batch.header, LOG_FROM_COORDINATOR, &receipt,
                     error) == KAFKA_NONE);
    rc = log_commit(metadata->log, error);
    if (rc == 0) {
        log_set_high_watermark(metadata->log, log_end_offset(metadata->log));
    }
    buffer_fini(&out);
    return rc;
}

enum kafka_error metadata_log_store(struct metadata_log *metadata, struct metadata_record record)
{
    struct error error;
    if (metadata_log_write(metadata, record, &error) < 0) {
        logger_error(metadata->broker->runtime->logger, "cannot store a change to the cluster: %s",
                     error.message);
        return KAFKA_STORAGE_ERROR;
    }
    return KAFKA_NONE;
}
