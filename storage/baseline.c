/* storage/baseline.c: copies each log to klamm.start/ before its first change. */
#include "storage/baseline.h"

#include "storage/files.h"
#include "storage/internal.h"
#include "storage/restore.h"
#include "storage/snapshot.h"
#include "storage/trash.h"

static char *copies_path(const struct storage *storage)
{
    return xformat("%s/klamm.start", storage->path);
}

void baseline_attach(struct baseline *baseline, struct storage *storage)
{
    storage->baseline = baseline;
}

void baseline_fini(struct baseline *baseline)
{
    map_fini(&baseline->unchanged);
    arena_fini(&baseline->names);
    *baseline = (struct baseline){0};
}

void baseline_end(struct storage *storage)
{
    char *path = copies_path(storage);
    struct error error;
    if (directory_remove_tree(storage->fs, path, &error) < 0) {
        logger_warn(storage->runtime->logger, "%s", error.message);
    }
    free(path);

    MAP_FOR_EACH (&storage->logs, struct log, log) {
        log->is_baseline = false;
    }
    baseline_fini(storage->baseline);
}

static void give_up(struct storage *storage, const char *reason)
{
    struct baseline *baseline = storage->baseline;
    baseline_end(storage);
    error_format(&baseline->loss, "this broker cannot be reset until it restarts: %s", reason);
    logger_warn(storage->runtime->logger, "%s", baseline->loss.message);
}

void baseline_begin(struct storage *storage)
{
    struct baseline *baseline = storage->baseline;
    char *path = copies_path(storage);
    struct error error;
    int rc = trash_put(storage, path, &error);
    free(path);
    if (rc < 0) {
        give_up(storage, error.message);
        return;
    }

    ASSERT(!baseline->is_kept);
    baseline->is_kept = true;
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        struct str name = arena_copy_str(&baseline->names, str_from(log->name));
        map_put(&baseline->unchanged, str_bytes(name), baseline);
        log->is_baseline = true;
    }
}

int baseline_check(const struct baseline *baseline, struct error *error)
{
    return baseline->is_kept ? 0 : error_set(error, -ENOENT, "%s", baseline->loss.message);
}

void baseline_keep(struct log *log)
{
    struct storage *storage = log->storage;
    char *path = copies_path(storage);
    struct error error;

    log->is_baseline = false;
    map_remove(&storage->baseline->unchanged, str_bytes(str_from(log->name)));
    int rc = log_load(log, &error);
    if (rc == 0 && log_active_segment(log) != NULL) {
        rc = fs_make_directory(storage->fs, path, &error);
        rc = rc < 0 ? rc : snapshot_add_log(log, path, &error);
        storage->baseline->shares_segments |= log->state.segments.count > 1;
    }
    if (rc < 0) {
        give_up(storage, error.message);
    }
    free(path);
}

void baseline_keep_all(struct storage *storage)
{
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        (void)log_will_change(log);
    }
}

void baseline_make_room(struct storage *storage)
{
    if (storage->baseline != NULL && storage->baseline->shares_segments) {
        give_up(storage, "the disk ran full, and the copy of its start was removed to make room");
    }
}

/* Whether its folder may be opened again as after a clean stop. */
static bool is_at_rest(const struct log *log)
{
    return log->loaded ? log->checkpointed_revision == log->revision : !log->storage->crashed;
}

int baseline_arrange_restore(struct storage *storage, bool is_durable, struct error *error)
{
    MAP_FOR_EACH (&storage->logs, struct log, log) {
        if (!is_at_rest(log)) {
            (void)log_will_change(log);
        }
    }
    char *path = copies_path(storage);
    struct restore_plan plan = {path, &storage->baseline->unchanged, is_durable};
    int rc = baseline_check(storage->baseline, error);
    rc = rc < 0 ? rc : fs_make_directory(storage->fs, path, error);
    rc = rc < 0 ? rc : restore_arrange(storage, &plan, error);
    free(path);
    return rc;
}
