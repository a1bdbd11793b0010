/* storage/checkpoint.c: writes checkpoint files, and then lets the segment files follow. */
#include "storage/checkpoint.h"

#include "storage/files.h"
#include "storage/start_mark.h"
#include "storage/start_note.h"

/* A log costs about five syncs. Past this many, two syncs of the file system are quicker. */
enum { MANY_LOGS = 32 };

void checkpoint_prepare(struct checkpoint *checkpoint, struct log *log, enum flush_scope scope)
{
    *checkpoint = (struct checkpoint){.revision = log->revision};
    flush_prepare(&checkpoint->flush, log, scope);
    log_state_encode(&log->state, &checkpoint->stored);
    list_init(&checkpoint->waiters);
    list_splice(&checkpoint->waiters, &log->checkpoint_waiters);
}

/* One of each scope may be under way at once. */
static const char *draft_name(const struct checkpoint *checkpoint)
{
    return checkpoint->flush.scope == FLUSH_INDEXES_TOO ? CHECKPOINT_NAME FILE_DRAFT_SUFFIX
                                                        : CHECKPOINT_NAME ".now" FILE_DRAFT_SUFFIX;
}

static void write_draft(struct checkpoint *checkpoint, bool syncs)
{
    struct flush *flush = &checkpoint->flush;
    struct fs_file *file;
    if (flush->rc < 0) {
        return;
    }
    int rc =
        folder_open_file(flush->folder, draft_name(checkpoint), FS_CREATE, &file, &flush->error);
    if (rc == 0) {
        rc = fs_write(file, 0, buffer_bytes(&checkpoint->stored), &flush->error);
    }
    if (rc == 0 && syncs) {
        rc = fs_sync(file, &flush->error);
    }
    fs_close(file);
    flush->rc = rc;
}

static void install(struct checkpoint *checkpoint)
{
    struct flush *flush = &checkpoint->flush;
    if (flush->rc == 0) {
        flush->rc = folder_install(flush->folder, draft_name(checkpoint), CHECKPOINT_NAME,
                                   checkpoint->revision, &flush->error);
    }
}

static void run_alone(struct checkpoint *checkpoint)
{
    struct flush *flush = &checkpoint->flush;
    flush_run(flush);
    write_draft(checkpoint, true);
    install(checkpoint);
    if (flush->rc == 0) {
        flush->rc = folder_sync(flush->folder, &flush->error);
    }
}

/* False if the system cannot do that, or it failed. The sync of each file then tells whose data
 * was lost, as the failure may well belong to another program. */
static bool sync_everything(const struct checkpoint *checkpoint)
{
    struct error ignored;
    return fs_sync_everything(checkpoint->flush.folder->storage->lock, &ignored) == 0;
}

static bool run_together(struct checkpoint *checkpoints, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        flush_write(&checkpoints[i].flush);
        write_draft(&checkpoints[i], false);
    }
    if (!sync_everything(checkpoints)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        install(&checkpoints[i]);
    }
    return sync_everything(checkpoints);
}

void checkpoints_run(struct checkpoint *checkpoints, size_t count)
{
    if (count <= MANY_LOGS || !run_together(checkpoints, count)) {
        for (size_t i = 0; i < count; i++) {
            run_alone(&checkpoints[i]);
        }
    }
}

static int move_segments(struct log *log, struct error *error)
{
    int rc = log_discard_retired(log, 0, error);
    for (size_t i = 0; rc == 0 && i < log->state.segments.count; i++) {
        struct segment *segment = log->state.segments.items[i];
        if (segment->summary.base_offset <= log->checkpointed_offset) {
            bytes_free(&segment->producers_before);
        }
        if (segment->places[SEGMENT_LOG] == PLACE_DRAFT &&
            segment->revision <= log->checkpointed_revision) {
            rc = segment_move(segment, PLACE_LIVE, error);
        }
    }
    return rc;
}

int checkpoint_finish(struct checkpoint *checkpoint, struct error *error)
{
    struct log *log = log_hold(checkpoint->flush.log);
    int rc = checkpoint->flush.rc;

    flush_finish(&checkpoint->flush);
    if (rc < 0) {
        *error = checkpoint->flush.error;
    }
    storage_finish_waiters(log->storage, &checkpoint->waiters, log->closed ? -ENOENT : rc);
    buffer_fini(&checkpoint->stored);

    if (log->closed) {
        rc = 0;
    } else if (rc == 0) {
        if (checkpoint->revision >= log->checkpointed_revision) {
            log->checkpointed_revision = checkpoint->revision;
            log->checkpointed_offset = checkpoint->flush.end_offset;
        }
        log->storage->is_full = false;
        start_mark_retire(log);
        start_note_retire(log);
        rc = move_segments(log, error);
    } else if (rc == -ENOSPC || rc == -EDQUOT) {
        start_mark_force(log);
        storage_make_room(log->storage);
    }
    if (rc < 0) {
        error_prefix(error, "cannot write the checkpoint of %s", log->name);
    }
    log_release(log);
    return rc;
}
