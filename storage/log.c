/* storage/log.c: the life of a log's handle, and what it knows without reading. */
#include "storage/checkpointer.h"
#include "storage/reaper.h"
#include "storage/recovery.h"
#include "storage/start_note.h"
#include "storage/sync.h"

/* Handles */

struct log *log_open(struct storage *storage, struct str topic, int32_t index, struct uuid topic_id,
                     const struct topic_config *config)
{
    struct log *log = NEW(struct log);
    log->storage = storage;
    log->config = config;
    log->name = xformat("%.*s-%d", STR_ARG(topic), index);
    log->folder = folder_new(storage, log->name, topic_id);
    log->references = 1;
    log->jitter_seed = random_next(storage->runtime->random);
    log->leader_epoch = -1;
    log->is_baseline = storage->baseline != NULL && map_get(&storage->baseline->unchanged,
                                                            str_bytes(str_from(log->name))) != NULL;
    log_state_init(&log->state);
    sync_init(log);

    void *namesake = map_put(&storage->logs, str_bytes(str_from(log->name)), log);
    ASSERT(namesake == NULL);
    log_notify(log, LOG_OPENED);
    return log;
}

struct log *log_hold(struct log *log)
{
    log->references++;
    return log;
}

void log_release(struct log *log)
{
    if (--log->references == 0) {
        free(log->name);
        free(log);
    }
}

void log_notify(struct log *log, enum log_event event)
{
    LIST_FOR_EACH (&log->storage->observers, struct storage_observer, link, observer) {
        observer->notify(observer, log, event);
    }
}

void log_changed(struct log *log)
{
    log->revision++;
    if (!list_is_linked(&log->checkpoint_link) && log->usable && log->folder->exists) {
        checkpointer_enrol(log);
    }
}

void log_config_changed(struct log *log)
{
    if (log->usable) {
        if (list_is_empty(&log->sync_waiters)) {
            timer_stop(&log->flush_timer); /* It may be set for another flush.ms. */
        }
        sync_schedule(log);
    }
    log_notify(log, LOG_CONFIG_CHANGED);
}

static void stop_using(struct log *log, int waiter_rc)
{
    log->usable = false;
    list_remove(&log->checkpoint_link);
    list_remove(&log->start_marker_link);
    sync_abandon(log, waiter_rc);
}

void log_go_offline(struct log *log, const struct error *cause)
{
    if (!log->offline) {
        logger_error(log->storage->runtime->logger, "%s is offline until the broker restarts: %s",
                     log->name, cause->message);
        log->offline = true;
        stop_using(log, -EIO);
    }
}

int log_load(struct log *log, struct error *error)
{
    if (LIKELY(log->usable)) {
        return 0;
    }
    if (log->offline) {
        return error_set(error, -EIO, "%s is offline until the broker restarts", log->name);
    }
    struct recovery recovery;
    recovery_prepare(&recovery, log);
    recovery_run(&recovery);
    return recovery_finish(&recovery, error);
}

bool log_is_usable(const struct log *log)
{
    return log->usable;
}

void log_close(struct log *log)
{
    ASSERT(log->staged.count == 0);
    log_notify(log, LOG_CLOSING);
    map_remove(&log->storage->logs, str_bytes(str_from(log->name)));
    stop_using(log, -ENOENT);
    log->closed = true;

    for (size_t i = 0; i < log->retired.count; i++) {
        segment_release(log->retired.items[i]);
    }
    VEC_FINI(&log->retired);
    VEC_FINI(&log->staged);
    log_state_fini(&log->state);
    folder_release(log->folder);
    log_release(log);
}

void log_delete(struct log *log)
{
    struct storage *storage = log->storage;
    struct folder *folder = log->folder;
    struct uuid stored_id = folder->topic_id;
    struct error error;

    (void)log_will_change(log);
    /* A folder that was never looked at may be an earlier topic's. */
    int rc = log->loaded ? 0 : folder_read_topic_id(folder, &stored_id, &error);
    if (rc == 0 && (uuid_is_zero(stored_id) || uuid_equal(stored_id, folder->topic_id))) {
        rc = folder_delete(folder, &error);
    }
    if (rc < 0) {
        logger_warn(storage->runtime->logger, "%s; it is removed after the next start",
                    error.message);
    } else if (folder->deleted) {
        reaper_release_folder_later(storage, folder_hold(folder),
                                    log->config->file_delete_delay_ms);
    }
    log_close(log);
}

const char *log_name(const struct log *log)
{
    return log->name;
}

/* Offsets */

int64_t log_start_offset(const struct log *log)
{
    return log->state.start_offset;
}

int64_t log_end_offset(const struct log *log)
{
    return log->state.end_offset;
}

int64_t log_size_bytes(const struct log *log)
{
    int64_t size_bytes = 0;
    for (size_t i = 0; i < log->state.segments.count; i++) {
        size_bytes += log->state.segments.items[i]->summary.size_bytes;
    }
    return size_bytes;
}

bool log_describe_segment(const struct log *log, size_t number, struct log_segment *segment)
{
    const struct segment_vec *segments = &log->state.segments;
    if (number >= segments->count) {
        return false;
    }
    const struct summary *summary = &segments->items[number]->summary;
    *segment = (struct log_segment){
        .base_offset = summary->base_offset,
        .end_offset = summary->end_offset,
        .size_bytes = summary->size_bytes,
        .newest_ms = summary_newest_ms(summary),
        .compacted_offsets =
            MAX(MIN(log->state.cleaned_offset, summary->end_offset) - summary->base_offset, 0),
        .is_active = number + 1 == segments->count,
    };
    return true;
}

void log_set_high_watermark(struct log *log, int64_t offset)
{
    ASSERT(offset <= log->state.end_offset);
    if (offset != log->high_watermark) {
        log->high_watermark = offset;
        producers_set_high_watermark(&log->state.producers, offset);
        log_notify(log, LOG_WATERMARK_MOVED);
    }
}

int64_t log_high_watermark(const struct log *log)
{
    return log->high_watermark;
}

int64_t log_last_stable_offset(const struct log *log)
{
    int64_t unstable_offset = producers_first_unstable_offset(&log->state.producers);
    return MAX(MIN(unstable_offset, log->high_watermark), log->state.start_offset);
}

void log_advance_start(struct log *log, int64_t offset)
{
    ASSERT(offset <= log->state.end_offset);
    if (offset > log->state.start_offset && log_will_change(log)) {
        log->state.start_offset = offset;
        epochs_drop_before(&log->state.epochs, offset);
        log_changed(log);
        log->start_revision = log->revision;
        start_note_write(log);
        log_set_high_watermark(log, MAX(log->high_watermark, offset));
        log_notify(log, LOG_START_MOVED);
    }
}

/* Transactions and producers */

void log_collect_aborted(const struct log *log, int64_t offset, int64_t end_offset,
                         struct log_aborted_list *aborted)
{
    const struct segment_vec *segments = &log->state.segments;

    for (size_t i = log_state_find_segment(&log->state, offset); i < segments->count; i++) {
        const struct segment *segment = segments->items[i];
        int32_t low = 0;
        for (int32_t high = segment_aborted_count(segment); low < high;) {
            int32_t middle = low + (high - low) / 2;
            if (segment_aborted_at(segment, middle).last_offset < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for (; low < segment_aborted_count(segment); low++) {
            struct aborted_transaction entry = segment_aborted_at(segment, low);
            if (entry.first_offset < end_offset) {
                VEC_PUSH(aborted, (struct log_aborted){entry.producer_id, entry.first_offset});
            }
            if (entry.last_stable_offset >= end_offset) {
                return; /* Every later one began past the range. */
            }
        }
    }
}

void log_expire_producers(struct log *log)
{
    const struct broker_config *config = log->storage->config;
    const struct clock *clock = log->storage->runtime->clock;
    int64_t now_ms = clock_moved_ms(clock);

    if (now_ms - log->producers_swept_ms >= config->producer_id_expiration_check_interval_ms) {
        log->producers_swept_ms = now_ms;
        if (log->state.producers.by_id.count > 0 && log_will_change(log) &&
            producers_expire(&log->state.producers,
                             clock_cutoff_ms(clock, config->producer_id_expiration_ms))) {
            log_changed(log);
        }
    }
}

static struct log_producer describe_producer(const struct producer_state *state)
{
    return (struct log_producer){
        .id = state->id,
        .epoch = state->epoch,
        .last_sequence = producer_last_sequence(state),
        .last_timestamp_ms = state->last_timestamp_ms,
        .coordinator_epoch = state->coordinator_epoch,
        .transaction_first_offset = state->transaction_first_offset,
    };
}

bool log_find_producer(struct log *log, int64_t producer_id, struct log_producer *producer)
{
    const struct producer_state *state = log_producer_state(log, producer_id);
    if (state != NULL) {
        *producer = describe_producer(state);
    }
    return state != NULL;
}

bool log_has_open_transaction(struct log *log, int64_t producer_id, int16_t producer_epoch)
{
    const struct producer_state *state = log_producer_state(log, producer_id);
    return state != NULL && state->epoch == producer_epoch && state->transaction_first_offset >= 0;
}

void log_list_producers(struct log *log, struct log_producer_list *producers)
{
    log_expire_producers(log);
    MAP_FOR_EACH (&log->state.producers.by_id, struct producer, producer) {
        VEC_PUSH(producers, describe_producer(&producer->state));
    }
}

/* Leader epochs */

void log_begin_epoch(struct log *log, int32_t epoch)
{
    log->leader_epoch = MAX(log->leader_epoch, epoch);
    if (log->loaded) {
        epochs_begin(&log->state.epochs, log->leader_epoch, log->state.end_offset);
    }
}

int32_t log_leader_epoch(const struct log *log)
{
    return log->leader_epoch;
}

struct log_epoch_end log_end_of_epoch(const struct log *log, int32_t epoch)
{
    return epochs_end_of(&log->state.epochs, epoch, log->state.end_offset);
}

int32_t log_epoch_at(const struct log *log, int64_t offset)
{
    return epochs_at(&log->state.epochs, offset);
}
