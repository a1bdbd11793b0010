/* storage/recovery_listed.c: holds the segments that the checkpoint lists against their files. */
#include "storage/files.h"
#include "storage/index.h"
#include "storage/recovery.h"

static int check_size(struct recovery *recovery, struct segment *segment, struct error *error)
{
    struct log *log = recovery->log;
    struct summary *summary = &segment->summary;
    char *path = segment_path(segment, SEGMENT_LOG);
    struct fs_status status = {0};

    int rc = fs_stat(log->folder->fs, path, &status, error);
    if (rc == -ENOENT) {
        log->folder->changes++;
        rc = file_write(log->folder->fs, path, BYTES(""), error);
    }
    bool may_be_longer = segment == log_active_segment(log);
    if (rc == 0 && (status.size_bytes < summary->size_bytes ||
                    (status.size_bytes > summary->size_bytes && !may_be_longer))) {
        logger_error(log->storage->runtime->logger,
                     "%s has %lld bytes, where %lld were stored; records from offset %lld to %lld "
                     "may be missing",
                     path, (long long)status.size_bytes, (long long)summary->size_bytes,
                     (long long)summary->base_offset, (long long)summary->end_offset - 1);
        summary->size_bytes = MIN(status.size_bytes, INT32_MAX);
        segment->damaged = true;
    }
    free(path);
    return rc;
}

/* `*cursor` moves through the files, which are in the order of the segments. */
static bool has_both_indexes(const struct recovery *recovery, int64_t base_offset, size_t *cursor)
{
    unsigned found = 0;
    for (; *cursor < recovery->files.count &&
           recovery->files.items[*cursor].base_offset <= base_offset;
         ++*cursor) {
        struct segment_name name = recovery->files.items[*cursor];
        if (name.base_offset == base_offset && name.place == PLACE_LIVE) {
            found |= 1U << name.file;
        }
    }
    return (found & (1U << SEGMENT_OFFSETS)) != 0 && (found & (1U << SEGMENT_TIMES)) != 0;
}

/* A crash can leave entries that the checkpoint does not count, or count some that were never
 * written. Returns -ESTALE for that. */
static int check_index_sizes(struct recovery *recovery, struct segment *segment,
                             struct error *error)
{
    int rc = 0;
    for (enum index_kind kind = 0; rc == 0 && kind < INDEX_KIND_COUNT; kind++) {
        int64_t size_bytes =
            segment->summary.indexes[kind].count * (int64_t)index_entry_bytes(kind);
        char *path = segment_path(segment, (enum segment_file)kind);
        struct fs_status status;

        rc = fs_stat(segment->folder->fs, path, &status, error);
        rc = rc == -ENOENT ? 0 : rc;
        if (status.size_bytes > size_bytes) {
            segment->indexes[kind].dirty = true;
            recovery->changed = true;
        } else if (rc == 0 && status.size_bytes < size_bytes && kind != INDEX_ABORTED) {
            rc = -ESTALE;
        }
        free(path);
    }
    return rc;
}

static int check_indexes(struct recovery *recovery, struct segment *segment, bool has_files,
                         struct error *error)
{
    int rc = has_files ? 0 : -ESTALE;
    if (rc == 0 && recovery->after_crash) {
        rc = check_index_sizes(recovery, segment, error);
    }
    if (rc == -ESTALE) {
        recovery->changed = true;
        rc = index_rebuild(segment, recovery->log->config->index_interval_bytes, error);
        segment->damaged = rc == -EBADMSG;
    }
    return segment->damaged ? 0 : rc;
}

int recovery_check_listed(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;
    bool aborted_are_lost = false;
    int rc = 0;

    for (size_t i = 0, cursor = 0; rc == 0 && i < log->state.segments.count; i++) {
        struct segment *segment = log->state.segments.items[i];
        rc = check_size(recovery, segment, error);
        bool has_files = has_both_indexes(recovery, segment->summary.base_offset, &cursor);
        if (rc == 0 && !segment->damaged) {
            rc = check_indexes(recovery, segment, has_files, error);
        }
        if (rc == 0 && (rc = index_load_aborted(segment, error)) == -EBADMSG) {
            logger_warn(log->storage->runtime->logger, "%s; it is rebuilt", error->message);
            aborted_are_lost = true;
            rc = 0;
        }
    }
    if (rc == 0 && aborted_are_lost) {
        recovery->changed = true;
        rc = log_state_replay_aborted(&log->state, error);
    }
    return rc;
}
