/* broker/control/snapshots.c: names snapshots, and replaces them safely.
 *
 * A snapshot is written as a draft, and renamed to ".new.NAME" once it is whole. From then on it
 * counts as NAME, and the next call that finds it there moves it into place. */
#include "broker/control/snapshots.h"

#include "broker/control/floors.h"
#include "broker/store.h"
#include "storage/trash.h"

#define SHELF_NAME "snapshots"
#define START_NAME "klamm.start"
#define DRAFT_NAME ".draft"
#define WHOLE_PREFIX ".new."

/* A sync stalls the file system's other changes, and a restore often follows a save. */
enum { SYNC_DELAY_MS = 5000 };

static struct storage *storage_of(const struct snapshots *snapshots)
{
    return snapshots->broker->store->storage;
}

static char *shelf_path(const struct snapshots *snapshots, const char *prefix, struct str name)
{
    return xformat("%s/" SHELF_NAME "/%s%.*s", storage_path(storage_of(snapshots)), prefix,
                   STR_ARG(name));
}

static char *start_path(const struct snapshots *snapshots)
{
    return xformat("%s/" START_NAME, storage_path(storage_of(snapshots)));
}

/* Tidying */

struct tidying {
    struct job job;
    struct snapshots *snapshots;
    char *synced_path; /* A file on the file system to sync, or NULL. */
    struct fs_names trash;
};

static void tidy(struct job *job)
{
    struct tidying *tidying = CONTAINER_OF(job, struct tidying, job);
    const struct broker *broker = tidying->snapshots->broker;
    struct error error;

    for (size_t i = 0; i < tidying->trash.count; i++) {
        if (trash_remove(broker->fs, tidying->trash.items[i], &error) < 0) {
            logger_warn(broker->runtime->logger, "%s", error.message);
        }
    }
    if (tidying->synced_path != NULL) {
        struct fs_file *file;
        int rc = fs_open(broker->fs, tidying->synced_path, FS_READ, &file, &error);
        rc = rc < 0 ? rc : fs_sync_everything(file, &error);
        if (rc < 0 && rc != -EOPNOTSUPP) {
            logger_warn(broker->runtime->logger, "snapshots may not be durable: %s", error.message);
        }
        fs_close(file);
    }
}

/* This may run while the store is closing, so more work waits for a timer. */
static void on_tidied(struct job *job)
{
    struct tidying *tidying = CONTAINER_OF(job, struct tidying, job);
    struct snapshots *snapshots = tidying->snapshots;
    snapshots->is_tidying = false;
    if (snapshots->wants_tidying && !timer_is_running(&snapshots->sync_timer)) {
        timer_start(&snapshots->sync_timer, 0);
    }
    fs_names_fini(&tidying->trash);
    free(tidying->synced_path);
    free(tidying);
}

void snapshots_tidy(struct snapshots *snapshots)
{
    snapshots->wants_tidying = snapshots->is_tidying;
    if (snapshots->is_tidying) {
        return;
    }
    struct fs_names trash = trash_list(storage_of(snapshots));
    bool syncs = snapshots->needs_sync && !timer_is_running(&snapshots->sync_timer);
    if (trash.count == 0 && !syncs) {
        return;
    }
    struct tidying *tidying = NEW(struct tidying);
    *tidying = (struct tidying){{tidy, on_tidied}, snapshots, .trash = trash};
    if (syncs) {
        tidying->synced_path =
            xformat("%s/" STORAGE_FORMAT_NAME, storage_path(storage_of(snapshots)));
        snapshots->needs_sync = false;
    }
    snapshots->is_tidying = true;
    executor_submit(snapshots->broker->runtime->executor, LANE_BACKGROUND, &tidying->job);
}

static void on_sync_timer(struct timer *timer)
{
    snapshots_tidy(CONTAINER_OF(timer, struct snapshots, sync_timer));
}

static void await_tidying(struct snapshots *snapshots)
{
    while (snapshots->is_tidying) {
        ASSERT(executor_wait(snapshots->broker->runtime->executor));
    }
    timer_stop(&snapshots->sync_timer);
}

/* The start */

void snapshots_init(struct snapshots *snapshots, struct broker *broker)
{
    *snapshots = (struct snapshots){.broker = broker};
    timer_init(&snapshots->sync_timer, broker->runtime->scheduler, on_sync_timer);
}

/* It is small or shares its files, so this is quick, and needs no thread to be started. */
static void remove_start(struct snapshots *snapshots)
{
    char *path = start_path(snapshots);
    struct error error;
    if (trash_remove(snapshots->broker->fs, path, &error) < 0) {
        logger_warn(snapshots->broker->runtime->logger, "%s", error.message);
    }
    snapshots->has_start = false;
    free(path);
}

void snapshots_close(struct snapshots *snapshots)
{
    await_tidying(snapshots);
    snapshots_tidy(snapshots);
    await_tidying(snapshots);
    remove_start(snapshots);
}

void snapshots_fini(struct snapshots *snapshots)
{
    await_tidying(snapshots);
}

void snapshots_keep_start(struct snapshots *snapshots)
{
    struct storage *storage = storage_of(snapshots);
    struct snapshot_size size = {0};
    struct error error;

    remove_start(snapshots);
    int rc = snapshots->began_empty ? 0
                                    : snapshot_measure(snapshots->broker->fs, storage_path(storage),
                                                       SNAPSHOT_START_MAX_FOLDERS, &size, &error);
    if (rc == 0 && size.folders <= SNAPSHOT_START_MAX_FOLDERS &&
        size.bytes <= SNAPSHOT_START_MAX_BYTES) {
        char *path = start_path(snapshots);
        rc = snapshot_create(storage, path, &error);
        snapshots->has_start = rc == 0;
        free(path);
    }
    if (rc < 0) {
        logger_warn(snapshots->broker->runtime->logger, "this broker cannot be reset: %s",
                    error.message);
        remove_start(snapshots);
    }
    snapshots_tidy(snapshots);
}

/* The shelf */

static int check_name(struct str name, struct error *error)
{
    static const char legal[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    bool is_legal = name.size > 0 && name.size <= SNAPSHOT_MAX_NAME_BYTES && name.data[0] != '.';
    for (size_t i = 0; is_legal && i < name.size; i++) {
        is_legal = memchr(legal, name.data[i], sizeof legal - 1) != NULL;
    }
    return is_legal ? 0
                    : error_set(error, -EINVAL,
                                "a snapshot's name is up to %d ASCII letters, digits, '.', '_' and "
                                "'-', and does not start with '.'",
                                SNAPSHOT_MAX_NAME_BYTES);
}

static int move_into_place(struct snapshots *snapshots, struct str name, struct error *error)
{
    char *whole = shelf_path(snapshots, WHOLE_PREFIX, name);
    char *path = shelf_path(snapshots, "", name);
    int rc = trash_put(storage_of(snapshots), path, error);
    rc = rc < 0 ? rc : fs_rename(snapshots->broker->fs, whole, path, error);
    free(path);
    free(whole);
    return rc;
}

static int list_shelf(struct snapshots *snapshots, struct fs_names *names, struct error *error)
{
    char *shelf = shelf_path(snapshots, "", STR(""));
    int rc = fs_list(snapshots->broker->fs, shelf, names, error);
    free(shelf);
    return rc == -ENOENT ? 0 : rc;
}

int snapshots_list(struct snapshots *snapshots, struct fs_names *names, struct error *error)
{
    const struct str prefix = STR(WHOLE_PREFIX);
    int rc = list_shelf(snapshots, names, error);
    bool has_moved = false;
    for (size_t i = 0; rc == 0 && i < names->count; i++) {
        struct str name = str_from(names->items[i]);
        if (str_has_prefix(name, prefix) &&
            check_name(str_from(name.data + prefix.size), error) == 0) {
            rc = move_into_place(snapshots, str_from(name.data + prefix.size), error);
            has_moved = true;
        }
    }
    if (has_moved) {
        fs_names_fini(names);
        rc = rc < 0 ? rc : list_shelf(snapshots, names, error);
    }
    for (size_t i = names->count; i > 0; i--) {
        struct error ignored;
        if (check_name(str_from(names->items[i - 1]), &ignored) < 0) {
            free(names->items[i - 1]);
            VEC_REMOVE(names, i - 1, 1);
        }
    }
    return rc;
}

/* Returns 1 or 0, or a failure. `*count` is that of all snapshots. */
static int is_on_shelf(struct snapshots *snapshots, struct str name, size_t *count,
                       struct error *error)
{
    struct fs_names names = {0};
    int rc = check_name(name, error);
    rc = rc < 0 ? rc : snapshots_list(snapshots, &names, error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        rc = str_is(name, names.items[i]);
    }
    *count = names.count;
    fs_names_fini(&names);
    return rc;
}

int snapshots_locate(struct snapshots *snapshots, struct str name, char **path, struct error *error)
{
    size_t count;
    *path = NULL;
    if (name.data == NULL && !snapshots->has_start) {
        return error_set(
            error, -ENOENT,
            "this broker has kept no copy of its start, as it does not with more than "
            "%d partitions or %d MiB already on disk; use klamm snapshot save and restore",
            SNAPSHOT_START_MAX_FOLDERS, SNAPSHOT_START_MAX_BYTES >> 20);
    }
    int rc = name.data != NULL ? is_on_shelf(snapshots, name, &count, error) : 1;
    if (rc <= 0) {
        return rc < 0 ? rc : error_set(error, -ENOENT, "there is no snapshot %.*s", STR_ARG(name));
    }
    *path = name.data != NULL ? shelf_path(snapshots, "", name) : start_path(snapshots);
    return 0;
}

int snapshots_save(struct snapshots *snapshots, struct str name, struct error *error)
{
    size_t count;
    int rc = is_on_shelf(snapshots, name, &count, error);
    if (rc < 0) {
        return rc;
    }
    if (rc == 0 && count >= SNAPSHOTS_MAX) {
        return error_set(error, -EDQUOT, "the limit of %d snapshots is reached; delete some",
                         SNAPSHOTS_MAX);
    }
    struct storage *storage = storage_of(snapshots);
    struct fs *fs = snapshots->broker->fs;
    char *shelf = shelf_path(snapshots, "", STR(""));
    char *draft = shelf_path(snapshots, DRAFT_NAME, STR(""));
    char *whole = shelf_path(snapshots, WHOLE_PREFIX, name);

    rc = fs_make_directory(fs, shelf, error);
    rc = rc < 0 ? rc : trash_put(storage, draft, error);
    rc = rc < 0 ? rc : snapshot_create(storage, draft, error);
    rc = rc < 0 ? rc : fs_rename(fs, draft, whole, error);
    rc = rc < 0 ? rc : move_into_place(snapshots, name, error);
    if (rc < 0) {
        struct error ignored;
        (void)trash_put(storage, draft, &ignored);
    } else if (!snapshots->needs_sync) {
        snapshots->needs_sync = true;
        timer_start(&snapshots->sync_timer, SYNC_DELAY_MS);
    }
    snapshots_tidy(snapshots);
    free(whole);
    free(draft);
    free(shelf);
    return rc;
}

int snapshots_delete(struct snapshots *snapshots, struct str name, struct error *error)
{
    char *path;
    int rc = snapshots_locate(snapshots, name, &path, error);
    rc = rc < 0 ? rc : trash_put(storage_of(snapshots), path, error);
    snapshots_tidy(snapshots);
    free(path);
    return rc;
}

int snapshots_arrange_restore(struct snapshots *snapshots, const char *path, struct error *error)
{
    int rc = floors_raise(snapshots->broker, error);
    return rc < 0 ? rc : snapshot_restore(storage_of(snapshots), path, error);
}
