/* storage/recovery_tail.c: takes in the batches past the checkpoint, and cuts off a torn end. */
#include "storage/files.h"
#include "storage/recovery.h"
#include "storage/scanner.h"

enum { PROGRESS_STEP_BYTES = 4 << 20 };

static int unshare_files(struct segment *segment, struct error *error)
{
    int rc = 0;
    for (enum segment_file file = 0; rc == 0 && file < SEGMENT_FILE_COUNT; file++) {
        char *path = segment_path(segment, file);
        rc = file_unshare(segment->folder->fs, path, error);
        free(path);
    }
    return rc;
}

/* Also gives back the space that was reserved. */
static int cut_after_last_batch(struct segment *segment, bool durably, struct error *error)
{
    struct fs_file *file;
    int rc = segment_open(segment, SEGMENT_LOG, FS_UPDATE, &file, error);
    if (rc == 0) {
        rc = fs_truncate(file, segment->summary.size_bytes, error);
    }
    if (rc == 0 && durably) {
        rc = fs_sync(file, error);
    }
    fs_close(file);
    return rc;
}

static int cut_torn_end(struct segment *segment, const struct scanner *scanner, struct error *error)
{
    struct error symptom = *error;
    int64_t position = scanner->next.position;

    error_prefix(&symptom, "cutting off a write that a crash interrupted");
    int rc =
        folder_set_aside_bytes(segment->folder, scanner->file, segment->summary.base_offset,
                               position, scanner->end_position - position, symptom.message, error);
    if (rc == -ENOSPC || rc == -EDQUOT) {
        /* A full disk is a likely cause of the crash, and must not prevent the start. */
        logger_error(segment->folder->storage->runtime->logger,
                     "%s; there is no room to set %lld bytes aside", symptom.message,
                     (long long)(scanner->end_position - position));
        rc = 0;
    }
    return rc < 0 ? rc : cut_after_last_batch(segment, true, error);
}

static int take_batches(struct recovery *recovery, struct scanner *scanner, struct error *error)
{
    struct log *log = recovery->log;
    struct segment *segment = log_active_segment(log);
    int64_t reported_position = scanner->next.position;
    struct batch batch;
    int rc = 0;

    while (rc == 0 && (rc = scanner_next(scanner, &batch, error)) != 0) {
        if (rc > 0) {
            log_state_apply(&log->state, &batch, log->config->index_interval_bytes);
            if (scanner->next.position - reported_position >= PROGRESS_STEP_BYTES ||
                scanner->next.position == scanner->end_position) {
                recovery_progress_add(recovery->progress, 0,
                                      scanner->next.position - reported_position);
                reported_position = scanner->next.position;
            }
            rc = 0;
        } else if (rc == -EBADMSG && !recovery->salvages) {
            return cut_torn_end(segment, scanner, error);
        } else if (rc == -EBADMSG) {
            segment->damaged = true;
            rc = scanner_skip_damage(scanner, error);
        }
    }
    if (segment->damaged) {
        segment->summary.size_bytes = scanner->end_position; /* All of it is for log_repair. */
    }
    return rc;
}

/* Goes on from what the last segment's summary covers to the end of its file. */
static int scan_last_segment(struct recovery *recovery, struct error *error)
{
    struct segment *segment = log_active_segment(recovery->log);
    struct summary *summary = &segment->summary;
    char *path = segment_path(segment, SEGMENT_LOG);
    struct scanner scanner = {0};
    struct fs_status status;

    int rc = fs_stat(segment->folder->fs, path, &status, error);
    if (rc == 0 && (status.is_shared || recovery->after_crash)) {
        rc = unshare_files(segment, error);
    }
    if (rc == 0 && status.size_bytes > summary->size_bytes) {
        recovery->changed = true;
        summary->modified_ms = status.modified_ms;
        rc = scanner_open(&scanner, segment, summary, error);
        scanner.next = (struct spot){summary->end_offset, summary->size_bytes};
        scanner.end_position = MIN(status.size_bytes, INT32_MAX);
        scanner.end_offset = saturating_add(summary->base_offset, (int64_t)INT32_MAX + 1);
        scanner.has_gaps = recovery->salvages;
        if (rc == 0) {
            rc = take_batches(recovery, &scanner, error);
        }
    }
    if (rc == 0 && recovery->after_crash && status.size_bytes == summary->size_bytes) {
        rc = cut_after_last_batch(segment, false, error);
    }
    scanner_close(&scanner);
    free(path);
    return rc;
}

static bool can_follow(const struct recovery *recovery, int64_t base_offset)
{
    const struct log_state *state = &recovery->log->state;
    const struct segment *active = log_active_segment(recovery->log);
    bool gap_is_fine = recovery->salvages || (active != NULL && active->damaged);
    return gap_is_fine ? base_offset >= state->end_offset : base_offset == state->end_offset;
}

/* Its indexes go too, so that no later segment with that base finds them. */
static int set_segment_aside(struct folder *folder, struct segment_name name, struct error *error)
{
    int rc = folder_set_aside_file(folder, segment_name_format(name).text,
                                   "does not continue the log", error);
    for (name.file = 0; rc == 0 && name.file < SEGMENT_LOG; name.file++) {
        char *path = folder_path(folder, segment_name_format(name).text);
        rc = fs_remove(folder->fs, path, error);
        free(path);
    }
    return rc;
}

int recovery_scan_tail(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;
    struct log_state *state = &log->state;
    const struct segment *listed = log_active_segment(log);
    int64_t last_listed_base = listed != NULL ? listed->summary.base_offset : -1;

    int rc = listed != NULL ? scan_last_segment(recovery, error) : 0;
    for (size_t i = 0; rc == 0 && i < recovery->files.count; i++) {
        struct segment_name name = recovery->files.items[i];
        if (name.file != SEGMENT_LOG || name.place != PLACE_LIVE ||
            name.base_offset <= last_listed_base) {
            continue;
        }
        if (!can_follow(recovery, name.base_offset)) {
            rc = set_segment_aside(log->folder, name, error);
            continue;
        }
        struct summary summary =
            summary_empty(name.base_offset, ++state->last_generation, recovery->now_ms);
        log_state_push(state, segment_new(log->folder, summary, PLACE_LIVE));
        /* There may be a file with transactions that are not in this segment any more. */
        log_active_segment(log)->indexes[INDEX_ABORTED].dirty = true;
        log->folder->changes++;
        recovery->changed = true;
        rc = scan_last_segment(recovery, error);
    }
    return rc;
}
