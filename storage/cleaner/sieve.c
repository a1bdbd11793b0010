/* storage/cleaner/sieve.c: Kafka's rules for which records, markers and headers survive. */
#include "storage/cleaner/sieve.h"

#include "protocol/records/builder.h"
#include "storage/cleaner/policy.h"
#include "storage/internal.h"

void sieve_init(struct sieve *sieve, struct log *log, int64_t end_offset, size_t budget_bytes)
{
    const struct runtime *runtime = log->storage->runtime;
    const struct clock *clock = runtime->clock;
    int64_t retention_ms = log->config->delete_retention_ms;
    int64_t advanced_ms =
        clock->advances.count > 0 ? VEC_LAST(&clock->advances).wall_ms : INT64_MIN;
    int64_t passed_ms = saturating_add(clock_cutoff_ms(clock, retention_ms), retention_ms);

    *sieve = (struct sieve){
        .dirty_offset = policy_first_dirty_offset(log),
        .end_offset = end_offset,
        .high_watermark = log->high_watermark,
        .passed_horizon_ms = MIN(passed_ms, INT64_MAX - 1),
        .new_horizon_ms = saturating_add(clock_wall_ms(clock), retention_ms),
        /* An advance stands for time in which this pass would have run, so it counts toward the
         * horizon of what was written before it. */
        .advanced_ms = advanced_ms,
        .advanced_horizon_ms = saturating_add(advanced_ms, retention_ms),
        .earliest_horizon_ms = INT64_MAX,
    };
    key_map_init(&sieve->keys, sieve->dirty_offset, budget_bytes, random_next(runtime->random));
    history_init(&sieve->history, log, end_offset);
}

void sieve_fini(struct sieve *sieve)
{
    key_map_fini(&sieve->keys);
    history_fini(&sieve->history);
    codecs_fini(&sieve->codecs);
    VEC_FINI(&sieve->kept);
    buffer_fini(&sieve->rebuilt);
}

/* Reading records, a stride at a time */

struct stride {
    struct record_reader reader;
    int64_t last_offset; /* Of the last record that was read. */
    bool disordered;

    size_t count;
    struct record records[KEY_MAP_STRIDE];
    struct keyed_offset keys[KEY_MAP_STRIDE];
};

static int stride_open(struct stride *stride, struct sieve *sieve, const struct batch *batch,
                       struct error *error)
{
    stride->last_offset = batch->header.base_offset - 1;
    stride->disordered = false;
    return record_reader_init(&stride->reader, batch, &sieve->codecs, error);
}

/* Takes the next records that have a key and lie at or past `first_offset`. */
static bool stride_next(struct stride *stride, int64_t first_offset)
{
    int64_t batch_last = batch_last_offset(&stride->reader.header);

    stride->count = 0;
    while (stride->count < KEY_MAP_STRIDE &&
           record_next(&stride->reader, &stride->records[stride->count])) {
        const struct record *record = &stride->records[stride->count];
        if (UNLIKELY(record->offset <= stride->last_offset || record->offset > batch_last)) {
            stride->disordered = true;
            return false;
        }
        stride->last_offset = record->offset;
        if (record->key.data != NULL && record->offset >= first_offset) {
            stride->keys[stride->count++] = (struct keyed_offset){record->key, record->offset};
        }
    }
    return stride->count > 0;
}

static int stride_finish(const struct stride *stride, struct error *error)
{
    if (stride->disordered) {
        return error_set(error, -EBADMSG, "the offsets of its records are out of order");
    }
    return record_reader_finish(&stride->reader, error);
}

/* Learning */

void sieve_begin_learning(struct sieve *sieve)
{
    history_index(&sieve->history);
}

int sieve_learn(struct sieve *sieve, const struct batch *batch, struct error *error)
{
    const struct batch_header *header = &batch->header;
    if (batch_is_control(header) || batch_last_offset(header) < sieve->dirty_offset ||
        history_find_aborted(&sieve->history, header) != NULL) {
        return 1;
    }

    struct stride stride;
    int rc = stride_open(&stride, sieve, batch, error);
    if (rc < 0) {
        return rc;
    }
    while (stride_next(&stride, sieve->dirty_offset)) {
        if (!key_map_put(&sieve->keys, stride.keys, stride.count)) {
            sieve->end_offset = sieve->keys.end_offset;
            return 0;
        }
    }
    rc = stride_finish(&stride, error);
    return rc < 0 ? rc : 1;
}

/* Sifting */

void sieve_begin_sifting(struct sieve *sieve)
{
    key_map_seal(&sieve->keys);
}

static bool is_past_horizon(const struct sieve *sieve, const struct batch_header *header)
{
    return batch_has_delete_horizon(header) &&
           header->base_timestamp_ms <= sieve->passed_horizon_ms;
}

/* Fills `kept` with the records that have a key, and are neither superseded nor spent tombstones.
 */
static int choose_records(struct sieve *sieve, const struct batch *batch, struct error *error)
{
    const struct batch_header *header = &batch->header;
    bool spent = is_past_horizon(sieve, header);

    if (history_find_aborted(&sieve->history, header) != NULL ||
        key_map_supersedes_all(&sieve->keys, header->base_offset, batch_last_offset(header) + 1)) {
        return 0;
    }
    struct stride stride;
    int rc = stride_open(&stride, sieve, batch, error);
    while (rc == 0 && stride_next(&stride, 0)) {
        bool superseded[KEY_MAP_STRIDE];
        key_map_find_superseded(&sieve->keys, stride.keys, stride.count, superseded);

        for (size_t i = 0; i < stride.count; i++) {
            const struct record *record = &stride.records[i];
            /* Past the end, the values that a tombstone deletes may still be there. */
            bool gone = spent && record->value.data == NULL && record->offset < sieve->end_offset;
            if (!superseded[i] && !gone) {
                VEC_PUSH(&sieve->kept, *record);
            }
        }
    }
    return rc < 0 ? rc : stride_finish(&stride, error);
}

static int keep_all_records(struct sieve *sieve, const struct batch *batch, struct error *error)
{
    struct stride stride;
    int rc = stride_open(&stride, sieve, batch, error);
    while (rc == 0 && stride_next(&stride, 0)) {
        for (size_t i = 0; i < stride.count; i++) {
            VEC_PUSH(&sieve->kept, stride.records[i]);
        }
    }
    return rc < 0 ? rc : stride_finish(&stride, error);
}

static bool keeps_tombstone(const struct sieve *sieve)
{
    for (size_t i = 0; i < sieve->kept.count; i++) {
        if (sieve->kept.items[i].value.data == NULL) {
            return true;
        }
    }
    return false;
}

/* The batch with only the kept records. It has the same offsets, producer and codec. */
static struct batch rebuild(struct sieve *sieve, const struct batch_header *header, bool stamp)
{
    uint16_t flags = header->attributes & (uint16_t)~BATCH_CODEC_MASK;
    int64_t horizon_ms = header->base_timestamp_ms;

    if (stamp) {
        flags |= BATCH_DELETE_HORIZON;
        horizon_ms = header->max_timestamp_ms <= sieve->advanced_ms ? sieve->advanced_horizon_ms
                                                                    : sieve->new_horizon_ms;
    }
    if (sieve->kept.count == 0) {
        flags &= (uint16_t)~BATCH_DELETE_HORIZON;
    }
    struct batch_builder builder;
    sieve->rebuilt.size = 0;
    batch_builder_init(&builder, &sieve->rebuilt,
                       (struct batch_options){
                           .base_offset = header->base_offset,
                           .leader_epoch = header->leader_epoch,
                           .compression.codec = batch_codec(header),
                           .producer = header->producer,
                           .flags = flags,
                           .append_time_ms = header->max_timestamp_ms,
                           .delete_horizon_ms = horizon_ms,
                       });
    for (size_t i = 0; i < sieve->kept.count; i++) {
        batch_builder_add_record(&builder, &sieve->kept.items[i]);
    }
    if (sieve->kept.count == 0) {
        /* The producer's state expires by this. */
        builder.header.max_timestamp_ms = header->max_timestamp_ms;
    }
    batch_builder_set_last_offset(&builder, batch_last_offset(header));
    return batch_builder_finish(&builder, &sieve->codecs);
}

/* A consumer finds the end of the log by the last batch, and recovery a producer by its last. */
static bool needs_header(const struct sieve *sieve, const struct batch_header *header)
{
    return batch_last_offset(header) + 1 == sieve->high_watermark ||
           history_needs_batch(&sieve->history, header);
}

int sieve_sift(struct sieve *sieve, const struct batch *batch, struct sifted *sifted,
               struct error *error)
{
    const struct batch_header *header = &batch->header;
    bool lone_marker = history_follow(&sieve->history, header);
    int rc = 0;

    *sifted = (struct sifted){.outcome = SIFTED_WHOLE, .batch = *batch};
    sieve->kept.count = 0;
    if (!batch_is_control(header)) {
        rc = choose_records(sieve, batch, error);
    } else if (!lone_marker) {
        sifted->aborted = history_find_aborted(&sieve->history, header);
        return 0;
    } else if (!is_past_horizon(sieve, header)) {
        rc = keep_all_records(sieve, batch, error);
    }
    if (rc < 0) {
        return rc;
    }
    if (sieve->kept.count == 0 && !needs_header(sieve, header)) {
        sifted->outcome = SIFTED_AWAY;
        return 0;
    }

    bool perishable = batch_last_offset(header) < sieve->end_offset &&
                      (lone_marker ? sieve->kept.count > 0 : keeps_tombstone(sieve));
    bool stamp = perishable && !batch_has_delete_horizon(header);
    if (stamp || sieve->kept.count < (size_t)header->record_count) {
        sifted->outcome = SIFTED_CHANGED;
        sifted->batch = rebuild(sieve, header, stamp);
    }
    if (perishable) {
        sieve->earliest_horizon_ms =
            MIN(sieve->earliest_horizon_ms, sifted->batch.header.base_timestamp_ms);
    }
    return 0;
}
