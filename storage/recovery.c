/* storage/recovery.c: makes a folder's files agree with its checkpoint. */
#include "storage/recovery.h"

#include "storage/checkpoint.h"
#include "storage/checkpointer.h"
#include "storage/files.h"
#include "storage/reaper.h"
#include "storage/start_mark.h"
#include "storage/start_note.h"

void recovery_prepare(struct recovery *recovery, struct log *log)
{
    *recovery = (struct recovery){
        .log = log,
        .now_ms = clock_wall_ms(log->storage->runtime->clock),
        .after_crash = log->storage->crashed,
    };
}

static bool has_name_ending(const struct fs_names *names, const char *suffix)
{
    for (size_t i = 0; i < names->count; i++) {
        if (str_has_suffix(str_from(names->items[i]), str_from(suffix))) {
            return true;
        }
    }
    return false;
}

/* Leaves `exists` false if the folder is another topic's, or may be. */
static int claim_folder(struct recovery *recovery, const struct fs_names *names,
                        struct error *error)
{
    struct folder *folder = recovery->log->folder;
    struct uuid stored_id;
    int rc = folder_read_topic_id(folder, &stored_id, error);
    if (rc < 0) {
        return rc;
    }
    if (uuid_is_zero(stored_id)) {
        /* The first sync covers the id, so nothing here was promised to be durable. */
        if (recovery->after_crash && has_name_ending(names, ".log") &&
            !has_name_ending(names, CHECKPOINT_NAME)) {
            return folder_set_aside(folder, "does not name its topic", error);
        }
        rc = folder_write_topic_id(folder, error);
    } else if (!uuid_equal(stored_id, folder->topic_id)) {
        return folder_set_aside(folder, "belongs to an earlier topic of that name", error);
    } else {
        folder->anchored = !folder->storage->is_restored;
    }
    folder->exists = rc == 0;
    return rc;
}

static int read_checkpoint(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;
    char *path = folder_path(log->folder, CHECKPOINT_NAME);
    struct buffer stored = {0};

    int rc = file_read(log->folder->fs, path, CHECKPOINT_MAX_BYTES, &stored, error);
    if (rc == -ENOENT) {
        rc = 0;
        recovery->salvages = !recovery->after_crash;
        recovery->changed = true;
        log->folder->anchored = false;
    } else if (rc == -EFBIG ||
               (rc == 0 && !log_state_decode(&log->state, buffer_bytes(&stored), log->folder))) {
        rc = 0;
        recovery->salvages = true;
        recovery->changed = true;
        logger_warn(log->storage->runtime->logger, "%s is damaged; it is rebuilt from the segments",
                    path);
    }
    buffer_fini(&stored);
    free(path);
    return rc;
}

static int sort_names(struct recovery *recovery, const struct fs_names *names, struct error *error)
{
    struct log *log = recovery->log;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < names->count; i++) {
        const char *text = names->items[i];
        struct segment_name name;

        if (segment_name_parse(text, &name)) {
            log->state.last_generation = MAX(log->state.last_generation, name.generation);
            VEC_PUSH(&recovery->files, name);
        } else if (str_has_suffix(str_from(text), STR(FILE_DRAFT_SUFFIX))) {
            char *path = folder_path(log->folder, text); /* Now, as the name is used again. */
            rc = fs_remove(log->folder->fs, path, error);
            free(path);
        }
    }
    return rc;
}

static struct segment *find_listed(const struct log_state *state, int64_t base_offset)
{
    size_t index = log_state_find_segment(state, base_offset);
    struct segment *segment = index < state->segments.count ? state->segments.items[index] : NULL;
    return segment != NULL && segment->summary.base_offset == base_offset ? segment : NULL;
}

static int rename_file(struct folder *folder, struct segment_name *name, enum segment_place place,
                       int64_t generation, struct error *error)
{
    char *from = folder_path(folder, segment_name_format(*name).text);
    name->place = place;
    name->generation = generation;
    char *to = folder_path(folder, segment_name_format(*name).text);

    int rc = fs_rename(folder->fs, from, to, error);
    folder->changes++;
    free(to);
    free(from);
    return rc;
}

static bool is_dropped(const struct log_state *state, struct segment_name name)
{
    return name.place == PLACE_LIVE && name.base_offset < state->end_offset &&
           find_listed(state, name.base_offset) == NULL;
}

/* A killed process may have left its last checkpoint visible but not durable. No file may move on
 * its word until it is; otherwise that can wait for the next sync. */
static int secure_checkpoint(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;

    log->folder->changes += recovery->after_crash;
    for (size_t i = 0; i < recovery->files.count; i++) {
        struct segment_name name = recovery->files.items[i];
        if (name.place == PLACE_DRAFT || is_dropped(&log->state, name)) {
            return folder_sync(log->folder, error);
        }
    }
    return 0;
}

/* Completes the moves that the checkpoint had decided, and undoes those that it had not. */
static int place_files(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;
    struct log_state *state = &log->state;
    int rc = secure_checkpoint(recovery, error);

    for (size_t i = 0; rc == 0 && i < recovery->files.count; i++) {
        struct segment_name *name = &recovery->files.items[i];
        const struct segment *listed = find_listed(state, name->base_offset);

        if (name->place == PLACE_DRAFT && listed != NULL &&
            listed->summary.generation == name->generation) {
            rc = rename_file(log->folder, name, PLACE_LIVE, 0, error);
        } else if (is_dropped(state, *name)) {
            rc = rename_file(log->folder, name, PLACE_DELETED, ++state->last_generation, error);
        }
        if (name->place == PLACE_DRAFT && recovery->salvages) {
            /* It may be the only copy of what compaction kept. */
            rc = folder_set_aside_file(log->folder, segment_name_format(*name).text,
                                       "is not known to be complete", error);
        } else if (name->place != PLACE_LIVE) {
            VEC_PUSH(&recovery->garbage, xstrdup(segment_name_format(*name).text));
        }
    }
    return rc;
}

/* A system that fails to sync a page goes on showing it, and never tries to write it again. */
static int renew_unsynced(struct recovery *recovery, struct error *error)
{
    struct folder *folder = recovery->log->folder;
    const struct segment *listed = log_active_segment(recovery->log);
    char *path = folder_path(folder, FOLDER_METADATA_NAME);
    int rc = file_renew(folder->fs, path, error);

    for (size_t i = 0; rc == 0 && i < recovery->files.count; i++) {
        struct segment_name name = recovery->files.items[i];
        bool is_in_tail = listed == NULL || name.base_offset >= listed->summary.base_offset;
        if (name.place == PLACE_LIVE && (is_in_tail || name.file != SEGMENT_LOG)) {
            free(path);
            path = folder_path(folder, segment_name_format(name).text);
            rc = file_renew(folder->fs, path, error);
        }
    }
    free(path);
    path = folder_path(folder, FOLDER_SYNC_FAILED_NAME);
    if (rc == 0) {
        rc = fs_remove(folder->fs, path, error);
    }
    free(path);
    return rc;
}

static int recover(struct recovery *recovery, struct error *error)
{
    struct folder *folder = recovery->log->folder;
    struct fs_names names;

    int rc = fs_list(folder->fs, folder->path, &names, error);
    if (rc == 0) {
        rc = claim_folder(recovery, &names, error);
    } else if (rc == -ENOENT) {
        return 0;
    }
    if (rc < 0 || !folder->exists) {
        goto out;
    }
    rc = read_checkpoint(recovery, error);
    if (rc == 0) {
        rc = sort_names(recovery, &names, error);
    }
    if (rc == 0) {
        rc = start_mark_recover(recovery->log, &names, &recovery->garbage, error);
    }
    if (rc < 0) {
        goto out;
    }
    recovery->changed |= rc > 0;
    recovery->checkpoint_end_offset = recovery->log->state.end_offset;
    rc = place_files(recovery, error);
    if (rc == 0 && has_name_ending(&names, FOLDER_SYNC_FAILED_NAME)) {
        rc = renew_unsynced(recovery, error);
    }
    if (rc == 0) {
        rc = recovery_check_listed(recovery, error);
    }
    if (rc == 0) {
        rc = recovery_scan_tail(recovery, error);
    }
    if (rc == 0 && (rc = start_note_recover(recovery->log, &names, error)) > 0) {
        recovery->changed = true;
        rc = 0;
    }

out:
    fs_names_fini(&names);
    return rc;
}

void recovery_run(struct recovery *recovery)
{
    recovery->rc = recover(recovery, &recovery->error);
    VEC_FINI(&recovery->files);
    recovery_progress_add(recovery->progress, 1, 0);
}

static int repair_damaged(struct log *log, struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < log->state.segments.count; i++) {
        if (log->state.segments.items[i]->damaged) {
            rc = log_repair(log, log->state.segments.items[i], error);
        }
    }
    return rc;
}

static void begin_use(struct recovery *recovery)
{
    struct log *log = recovery->log;
    struct log_state *state = &log->state;

    if (state->segments.count > 0) {
        state->start_offset =
            MAX(state->start_offset, state->segments.items[0]->summary.base_offset);
    }
    log->loaded = true;
    log->usable = true;
    log->synced_offset = recovery->checkpoint_end_offset;
    log->checkpointed_offset = recovery->checkpoint_end_offset;
    log->high_watermark = state->end_offset;
    producers_set_high_watermark(&state->producers, state->end_offset);
    log->producers_swept_ms = clock_moved_ms(log->storage->runtime->clock);
    epochs_drop_before(&state->epochs, state->start_offset);
    log_begin_epoch(log, epochs_latest(&state->epochs));

    if (recovery->garbage.count > 0) {
        reaper_remove_files(log->folder, recovery->garbage);
    }
    if (recovery->changed && state->segments.count > 0) {
        log_changed(log);
        checkpointer_hurry(log);
    }
}

int recovery_finish(struct recovery *recovery, struct error *error)
{
    struct log *log = recovery->log;

    if (recovery->rc < 0) {
        *error = recovery->error;
        error_prefix(error, "loading %s", log->name);
        fs_names_fini(&recovery->garbage);
        log_state_fini(&log->state);
        log->folder->exists = false;
        atomic_store(&log->folder->sync_failed, false); /* The next try starts from the files. */
        return recovery->rc;
    }
    begin_use(recovery);
    int rc = repair_damaged(log, error);
    if (rc < 0) {
        log_go_offline(log, error);
        return rc;
    }
    /* After a crash, a missing checkpoint would make the first gap look like a torn end. If this
     * fails, the checkpointer tries again and reports it. */
    if (recovery->salvages && log->state.segments.count > 0 && log_store_now(log, error) < 0 &&
        log->offline) {
        return -EIO;
    }
    log_notify(log, LOG_LOADED);
    return 0;
}
