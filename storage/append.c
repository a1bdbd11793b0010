/* storage/append.c: stages batches, writes them, and rolls segments. */
#include "storage/index.h"
#include "storage/sync.h"

enum {
    PIECES_PER_WRITE = 128,
    /* A segment that grows by a sample within that time gets space reserved ahead of it. */
    SAMPLE_BYTES = 2 << 20,
    BUSY_SAMPLE_MS = 100,
    RESERVED_BYTES = 32 << 20,
};

/* Staging */

static int64_t next_offset(const struct log *log)
{
    return log->staged.count > 0 ? batch_last_offset(&VEC_LAST(&log->staged).batch.header) + 1
                                 : log->state.end_offset;
}

const struct producer_state *log_producer_state(struct log *log, int64_t producer_id)
{
    for (size_t i = log->staged.count; i > 0; i--) {
        const struct staged_batch *staged = &log->staged.items[i - 1];
        if (staged->batch.header.producer.id == producer_id) {
            return &staged->producer;
        }
    }
    log_expire_producers(log);
    return producers_find(&log->state.producers, producer_id);
}

enum kafka_error log_stage(struct log *log, uint8_t *batch, const struct batch_header *header,
                           enum log_origin origin, struct log_receipt *receipt, struct error *error)
{
    ASSERT(log->usable);
    if (UNLIKELY(!log_will_change(log))) {
        return error_set(error, KAFKA_STORAGE_ERROR, "%s is offline", log->name);
    }
    if (header->size_bytes > log->config->segment_bytes) {
        return error_set(error, KAFKA_RECORD_LIST_TOO_LARGE,
                         "the batch has %d bytes, more than the segment.bytes of %s, which is %d",
                         header->size_bytes, log->name, log->config->segment_bytes);
    }

    int64_t base_offset = next_offset(log);
    if (UNLIKELY(header->last_offset_delta >= INT64_MAX - base_offset)) {
        return error_set(error, KAFKA_STORAGE_ERROR, "%s ends at %lld, and has no offsets left",
                         log->name, (long long)base_offset);
    }

    VEC_RESERVE(&log->staged, 1);
    struct staged_batch *staged = &log->staged.items[log->staged.count];
    staged->batch = (struct batch){*header, {batch, (size_t)header->size_bytes}};
    staged->batch.header.base_offset = base_offset;
    staged->batch.header.leader_epoch = log->leader_epoch;
    staged->new_segment = NULL;

    if (batch_has_producer(header)) {
        const struct producer_state *known = log_producer_state(log, header->producer.id);
        staged->producer = known != NULL ? *known : producer_state_unknown(header->producer.id);

        const struct producer_batch *original =
            log_origin_is_client(origin) ? producer_find_duplicate(&staged->producer, header)
                                         : NULL;
        if (original != NULL) {
            *receipt = (struct log_receipt){original->base_offset, original->last_offset,
                                            original->max_timestamp_ms, .duplicate = true};
            return KAFKA_NONE;
        }
        enum kafka_error refusal = producer_check(&staged->producer, &staged->batch, origin, error);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        producer_advance(&staged->producer, &staged->batch);
    }

    batch_set_base_offset(batch, staged->batch.header.base_offset);
    batch_set_leader_epoch(batch, log->leader_epoch);
    *receipt = (struct log_receipt){staged->batch.header.base_offset,
                                    batch_last_offset(&staged->batch.header),
                                    header->max_timestamp_ms, .duplicate = false};
    log->staged.count++;
    return KAFKA_NONE;
}

/* Rolling */

int64_t log_roll_age_ms(const struct log *log, const struct summary *summary)
{
    const struct topic_config *config = log->config;
    /* The cleaner leaves the active segment alone, so the limit on its lag is one on age too. */
    int64_t age_ms = config->cleanup_compact
                         ? MIN(config->segment_ms, config->max_compaction_lag_ms)
                         : config->segment_ms;
    int64_t spread_ms = MIN(config->segment_jitter_ms, age_ms);
    if (spread_ms <= 0) {
        return age_ms;
    }
    struct random random = {log->jitter_seed + (uint64_t)summary->base_offset};
    return age_ms - (int64_t)random_below(&random, (uint64_t)spread_ms);
}

static bool must_roll(const struct log *log, const struct summary *summary,
                      const struct batch_header *header)
{
    const struct topic_config *config = log->config;
    if (summary->size_bytes == 0) {
        return false;
    }
    int64_t age_ms =
        summary->first_timestamp_ms >= 0
            ? saturating_subtract(header->max_timestamp_ms, summary->first_timestamp_ms)
            : clock_age_ms(log->storage->runtime->clock, summary->created_ms);

    /* The time index keeps room for the entry that seals it. */
    return summary->size_bytes + header->size_bytes > config->segment_bytes ||
           age_ms > log_roll_age_ms(log, summary) ||
           summary->indexes[INDEX_OFFSETS].count >=
               config->segment_index_bytes / OFFSET_ENTRY_BYTES ||
           summary->indexes[INDEX_TIMES].count >=
               MAX(config->segment_index_bytes / TIME_ENTRY_BYTES - 1, 1) ||
           !summary_can_hold(summary, header);
}

/* For a segment that never joined the log. Accepts NULL. */
static int remove_segment(struct segment *segment, struct error *error)
{
    int rc = 0;
    if (segment != NULL) {
        segment_close_files(segment);
        for (enum segment_file file = 0; rc == 0 && file < SEGMENT_FILE_COUNT; file++) {
            rc = segment_remove_file(segment, file, error);
        }
        segment_release(segment);
    }
    return rc;
}

/* Leaves the segment in `*created` after a failure too, unless there is no folder. */
static int create_segment(struct log *log, int64_t base_offset, struct segment **created,
                          struct error *error)
{
    int rc = folder_create(log->folder, error);
    if (rc < 0) {
        return rc;
    }
    int64_t now_ms = clock_wall_ms(log->storage->runtime->clock);
    struct segment *segment = segment_new(
        log->folder, summary_empty(base_offset, ++log->state.last_generation, now_ms), PLACE_LIVE);
    *created = segment;
    log->folder->changes++;

    static const enum segment_file files[] = {SEGMENT_OFFSETS, SEGMENT_TIMES, SEGMENT_LOG};
    for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++) {
        struct fs_file *file;
        segment_close_files(segment); /* Only the last is needed soon. */
        rc = segment_borrow(segment, files[i], FS_CREATE, &file, error);
    }
    return rc;
}

void log_release_reservation(struct log *log)
{
    struct segment *active = log_active_segment(log);
    struct fs_file *file;
    struct error ignored;

    if (active != NULL && log->reservation.end_position > active->summary.size_bytes &&
        segment_borrow(active, SEGMENT_LOG, FS_UPDATE, &file, &ignored) == 0) {
        (void)fs_truncate(file, active->summary.size_bytes, &ignored);
    }
    log->reservation = (struct reservation){0};
}

static void activate(struct log *log, struct segment *segment)
{
    log_release_reservation(log);
    log_state_push(&log->state, segment);
}

static bool can_roll(const struct log *log)
{
    const struct segment *active = log_active_segment(log);
    return active != NULL && active->summary.base_offset < log->state.end_offset;
}

int log_roll(struct log *log, struct error *error)
{
    struct segment *segment = NULL;
    struct error cause;

    /* The roll of a repair is no change to keep a log from. */
    if (can_roll(log) && !log_active_segment(log)->damaged && !log_will_change(log)) {
        return error_set(error, -EIO, "%s is offline", log->name);
    }
    if (!can_roll(log)) {
        return 0;
    }
    int rc = create_segment(log, log->state.end_offset, &segment, error);
    if (rc == 0) {
        activate(log, segment);
        log_changed(log);
        log_notify(log, LOG_ROLLED);
    } else if (remove_segment(segment, &cause) < 0) {
        log_go_offline(log, &cause);
    }
    return rc;
}

/* Committing */

static void reserve_ahead(struct log *log, struct fs_file *file, int64_t position)
{
    struct reservation *reservation = &log->reservation;
    int64_t end_position = log->config->segment_bytes;
    struct error ignored;

    if (!log->config->preallocate) {
        if (position - reservation->sample_position < SAMPLE_BYTES) {
            return;
        }
        int64_t now_ms = clock_monotonic_ms(log->storage->runtime->clock);
        bool is_busy = now_ms - reservation->sample_ms <= BUSY_SAMPLE_MS;
        reservation->sample_position = position;
        reservation->sample_ms = now_ms;
        if (!is_busy || position + SAMPLE_BYTES < reservation->end_position) {
            return;
        }
        end_position = MIN(end_position, position + RESERVED_BYTES);
    }
    int64_t from = MAX(position, reservation->end_position);
    if (end_position > from) {
        reservation->end_position = end_position;
        if (fs_reserve(file, from, end_position - from, &ignored) == -ENOSPC) {
            (void)fs_truncate(file, position, &ignored); /* Others may need what is left. */
        }
    }
}

/* Writes the staged batches from `first` up to `end` after what the segment holds. */
static int write_run(struct log *log, struct segment *segment, size_t first, size_t end,
                     struct error *error)
{
    struct iovec pieces[PIECES_PER_WRITE];
    struct fs_file *file;
    if (first == end) {
        return 0;
    }

    int64_t position = segment->summary.size_bytes;
    int rc = segment_borrow(segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    log->wrote_to_active |= rc == 0 && segment == log_active_segment(log);
    while (rc == 0 && first < end) {
        size_t count = MIN(end - first, PIECES_PER_WRITE);
        int64_t size = 0;
        for (size_t i = 0; i < count; i++) {
            struct bytes bytes = log->staged.items[first++].batch.bytes;
            pieces[i] = (struct iovec){(void *)bytes.data, bytes.size};
            size += (int64_t)bytes.size;
        }
        rc = fs_write_pieces(file, position, pieces, count, error);
        position += size;
    }
    return rc;
}

/* Changes only files. The rolls are worked out on a copy of the summary. */
static int write_staged(struct log *log, struct error *error)
{
    struct segment *segment = log_active_segment(log);
    struct summary summary = segment != NULL ? segment->summary : (struct summary){0};
    size_t first = 0;

    for (size_t i = 0; i < log->staged.count; i++) {
        struct staged_batch *staged = &log->staged.items[i];
        const struct batch_header *header = &staged->batch.header;

        if (segment == NULL || must_roll(log, &summary, header)) {
            int rc = write_run(log, segment, first, i, error);
            if (rc == 0) {
                rc = create_segment(log, header->base_offset, &staged->new_segment, error);
            }
            if (rc < 0) {
                return rc;
            }
            segment = staged->new_segment;
            summary = segment->summary;
            first = i;
        }
        if (i + 1 < log->staged.count) {
            summary_add(&summary, header, log->config->index_interval_bytes);
        }
    }
    return write_run(log, segment, first, log->staged.count, error);
}

static void undo_writes(struct log *log)
{
    struct segment *active = log_active_segment(log);
    struct fs_file *file;
    struct error error;
    int rc = 0;

    for (size_t i = log->staged.count; i > 0; i--) {
        int removal_rc = remove_segment(log->staged.items[i - 1].new_segment, &error);
        rc = MIN(rc, removal_rc);
    }
    if (rc == 0 && active != NULL && log->wrote_to_active) {
        rc = segment_borrow(active, SEGMENT_LOG, FS_UPDATE, &file, &error);
        if (rc == 0) {
            rc = fs_truncate(file, active->summary.size_bytes, &error);
        }
    }
    log->reservation = (struct reservation){0};
    if (rc < 0) {
        log_go_offline(log, &error);
    }
}

static void publish(struct log *log)
{
    int64_t now_ms = clock_wall_ms(log->storage->runtime->clock);
    struct segment *segment = log_active_segment(log);
    bool rolled = false;

    for (size_t i = 0; i < log->staged.count; i++) {
        const struct staged_batch *staged = &log->staged.items[i];
        if (staged->new_segment != NULL) {
            rolled |= segment != NULL;
            segment = staged->new_segment;
            activate(log, segment);
        }
        landmarks_add_batch(
            &segment->landmarks, segment->summary.base_offset,
            (struct spot){staged->batch.header.base_offset, segment->summary.size_bytes});
        log_state_apply(&log->state, &staged->batch, log->config->index_interval_bytes);
        segment->summary.modified_ms = now_ms;
    }
    log->staged.count = 0;

    if (segment->files[SEGMENT_LOG].file != NULL) {
        reserve_ahead(log, segment->files[SEGMENT_LOG].file, segment->summary.size_bytes);
    }
    index_spill(segment);
    log_changed(log);
    sync_schedule(log);
    if (rolled) {
        log_notify(log, LOG_ROLLED);
    }
    log_notify(log, LOG_APPENDED);
}

int log_commit(struct log *log, struct error *error)
{
    if (log->staged.count == 0) {
        return 0;
    }
    ASSERT(log->usable);

    log->wrote_to_active = false;
    int rc = write_staged(log, error);
    if (LIKELY(rc == 0)) {
        publish(log);
        return 0;
    }
    undo_writes(log);
    log->staged.count = 0;
    if (rc == -ENOSPC || rc == -EDQUOT) {
        storage_make_room(log->storage);
    }
    return rc;
}
