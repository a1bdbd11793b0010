/* storage/rewrite.c: takes segments out of a log: dropped, replaced, repaired or truncated. */
#include "storage/checkpoint.h"
#include "storage/checkpointer.h"
#include "storage/reaper.h"
#include "storage/scanner.h"
#include "storage/segment_writer.h"
#include "storage/start_marker.h"
#include "storage/start_note.h"

enum { MAX_INDEX_REBUILDS = 100 }; /* Of one segment, so that a lying disk cannot hang a read. */

static void retire(struct log *log, size_t first, size_t count)
{
    struct segment_vec *segments = &log->state.segments;

    log_changed(log);
    for (size_t i = first; i < first + count; i++) {
        segments->items[i]->revision = log->revision;
        VEC_PUSH(&log->retired, segments->items[i]);
    }
    VEC_REMOVE(segments, first, count);
}

int log_discard_retired(struct log *log, int64_t offset, struct error *error)
{
    size_t kept = 0;
    int rc = 0;

    for (size_t i = 0; i < log->retired.count; i++) {
        struct segment *segment = log->retired.items[i];
        bool is_due = segment->revision <= log->checkpointed_revision ||
                      segment->summary.base_offset < offset;
        if (is_due && rc == 0 && (rc = segment_discard(segment, error)) == 0) {
            reaper_release_segment_later(log->storage, segment, log->config->file_delete_delay_ms);
        } else {
            log->retired.items[kept++] = segment;
        }
    }
    log->retired.count = kept;
    return rc;
}

/* The draft may be NULL. No file moves until a checkpoint has recorded this. */
static void swap(struct log *log, size_t first, size_t count, struct segment *draft)
{
    retire(log, first, count);
    log->rewrite_revision = log->revision;
    if (draft != NULL) {
        draft->disposable = false;
        draft->revision = log->revision;
        log->folder->changes++;
        VEC_INSERT(&log->state.segments, first, segment_hold(draft));
    }
    checkpointer_hurry(log);
}

void log_drop_segments(struct log *log, size_t count)
{
    struct log_state *state = &log->state;
    ASSERT(count < state->segments.count);
    if (!log_will_change(log)) {
        return;
    }

    retire(log, 0, count);
    state->start_offset = MAX(state->start_offset, state->segments.items[0]->summary.base_offset);
    epochs_drop_before(&state->epochs, state->start_offset);
    start_note_write(log);
    start_marker_enrol(log);
    log_notify(log, LOG_START_MOVED);
}

struct segment *log_new_draft(struct log *log, int64_t base_offset)
{
    int64_t now_ms = clock_wall_ms(log->storage->runtime->clock);
    struct segment *draft = segment_new(
        log->folder, summary_empty(base_offset, ++log->state.last_generation, now_ms), PLACE_DRAFT);
    draft->disposable = true;
    return draft;
}

static bool find_in_log(const struct log *log, const struct segment *segment, size_t *index)
{
    *index = log_state_find_segment(&log->state, segment->summary.base_offset);
    return *index < log->state.segments.count && log->state.segments.items[*index] == segment;
}

bool log_replace_segments(struct log *log, struct segment *const *old, size_t count,
                          struct segment *draft)
{
    size_t first;
    if (!log->usable || !log_will_change(log) || !find_in_log(log, old[0], &first) ||
        first + count >= log->state.segments.count) {
        return false;
    }
    for (size_t i = 1; i < count; i++) {
        if (log->state.segments.items[first + i] != old[i]) {
            return false;
        }
    }
    if (draft != NULL) {
        segment_seal(draft);
    }
    swap(log, first, count, draft);
    return true;
}

int log_store_now(struct log *log, struct error *error)
{
    struct checkpoint checkpoint;
    /* While a worker has the indexes, a crash may leave them behind the checkpoint. Their checksums
     * then have them rebuilt. */
    checkpoint_prepare(&checkpoint, log, log->flushes_indexes ? FLUSH_BATCHES : FLUSH_INDEXES_TOO);
    checkpoints_run(&checkpoint, 1);

    /* Until their new names are durable, recovery would take the dropped segments for a tail. */
    int rc = checkpoint_finish(&checkpoint, error);
    return rc < 0 ? rc : folder_sync(log->folder, error);
}

static int set_damage_aside(struct segment *segment, struct scanner *scanner, struct error *error)
{
    struct error symptom = *error;
    int64_t position = scanner->next.position;

    int rc = scanner_skip_damage(scanner, error);
    return rc < 0
               ? rc
               : folder_set_aside_bytes(segment->folder, scanner->file,
                                        segment->summary.base_offset, position,
                                        scanner->next.position - position, symptom.message, error);
}

/* Fills a draft with the sound batches of `segment` that end below `end_offset`. */
static int copy_batches(const struct log *log, struct segment *segment, int64_t end_offset,
                        struct segment *draft, struct error *error)
{
    struct segment_writer writer = {0};
    struct scanner scanner;
    struct batch batch;

    draft->summary.created_ms = segment->summary.created_ms;
    draft->summary.modified_ms = segment->summary.modified_ms;
    int rc = scanner_open(&scanner, segment, &segment->summary, error);
    if (rc == 0) {
        rc = segment_writer_open(&writer, draft, log->config->index_interval_bytes, error);
    }
    while (rc == 0 && (rc = scanner_next(&scanner, &batch, error)) != 0) {
        if (rc == -EBADMSG) {
            rc = set_damage_aside(segment, &scanner, error);
        } else if (rc > 0 && batch_last_offset(&batch.header) >= end_offset) {
            rc = 0;
            break;
        } else if (rc > 0) {
            rc = segment_writer_add(&writer, &batch, error);
        }
    }
    if (rc == 0) {
        rc = segment_writer_finish(&writer, error);
    }
    segment_writer_close(&writer);
    scanner_close(&scanner);

    /* Also those whose marker was damaged, or their records would count as committed. */
    for (int32_t i = 0; i < segment_aborted_count(segment); i++) {
        struct aborted_transaction aborted = segment_aborted_at(segment, i);
        if (aborted.last_offset < end_offset) {
            segment_add_aborted(draft, &aborted);
        }
    }
    return rc;
}

int log_repair(struct log *log, struct segment *segment, struct error *error)
{
    size_t index;
    if (!find_in_log(log, segment, &index)) {
        return 0;
    }
    /* The end offset stays, so that no offset is given out twice. */
    int rc = segment == log_active_segment(log) ? log_roll(log, error) : 0;
    struct segment *draft = log_new_draft(log, segment->summary.base_offset);
    if (rc == 0) {
        rc = copy_batches(log, segment, INT64_MAX, draft, error);
    }
    if (rc == 0) {
        draft->is_repair = true;
        if (segment != log_active_segment(log)) {
            segment_seal(draft);
        }
        swap(log, index, 1, draft);
        /* Recovery would not find what is appended to a draft that no checkpoint lists. */
        if (draft == log_active_segment(log) && (rc = log_store_now(log, error)) < 0) {
            log_go_offline(log, error);
        }
        log_notify(log, LOG_REWRITTEN);
    }
    segment_release(draft);
    return rc;
}

int log_mend(struct log *log, struct segment *segment, int rc, struct error *error)
{
    if (rc == -ESTALE && segment->indexes[INDEX_OFFSETS].version < MAX_INDEX_REBUILDS) {
        logger_warn(log->storage->runtime->logger, "%s; it is rebuilt", error->message);
        rc = index_rebuild(segment, log->config->index_interval_bytes, error);
        log_changed(log);
    }
    /* If a fresh copy is damaged too, the disk cannot be trusted with another. */
    return rc == -EBADMSG && !segment->is_repair && log->usable ? log_repair(log, segment, error)
                                                                : rc;
}

int log_truncate(struct log *log, int64_t offset, struct error *error)
{
    struct log_state *state = &log->state;
    ASSERT(log->staged.count == 0);
    if (offset >= state->end_offset) {
        return 0;
    }
    if (!log_will_change(log)) {
        return error_set(error, -EIO, "%s is offline", log->name);
    }

    size_t index = log_state_find_segment(state, offset);
    struct segment *segment = state->segments.items[index];
    struct segment *draft = log_new_draft(log, segment->summary.base_offset);
    int rc = copy_batches(log, segment, offset, draft, error);
    if (rc < 0) {
        segment_release(draft);
        return rc;
    }

    swap(log, index, state->segments.count - index, draft);
    state->end_offset = draft->summary.end_offset;
    segment_release(draft);
    state->start_offset = MIN(state->start_offset, state->end_offset);
    state->cleaned_offset = MIN(state->cleaned_offset, state->end_offset);
    epochs_drop_from(&state->epochs, state->end_offset);
    epochs_begin(&state->epochs, log->leader_epoch, state->end_offset);
    log->high_watermark = MIN(log->high_watermark, state->end_offset);
    log->reservation = (struct reservation){0};
    log->truncations++;
    log->synced_offset = 0;

    rc = log_state_replay_producers(state, error);
    if (rc == 0) {
        rc = log_store_now(log, error);
    }
    if (rc < 0) {
        log_go_offline(log, error);
        return rc;
    }
    log_notify(log, LOG_REWRITTEN);
    return 0;
}
