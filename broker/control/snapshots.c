/* broker/control/snapshots.c: names snapshots, and replaces them safely.
 *
 * A snapshot is written as a draft, and renamed to ".new.NAME" once it is whole. From then on it
 * counts as NAME, and the next call that finds it there moves it into place. */
#include "broker/control/snapshots.h"

#include "broker/cluster/cluster.h"
#include "broker/control/floors.h"
#include "broker/store.h"
#include "storage/restore.h"
#include "storage/trash.h"

#define SHELF_NAME "snapshots"
#define DRAFT_NAME ".draft"
#define WHOLE_PREFIX ".new."

static struct storage *storage_of(const struct snapshots *snapshots)
{
    return snapshots->broker->store->storage;
}

static char *shelf_path(const struct snapshots *snapshots, const char *prefix, struct str name)
{
    return xformat("%s/" SHELF_NAME "/%s%.*s", storage_path(storage_of(snapshots)), prefix,
                   STR_ARG(name));
}

static bool wants_durability(const struct snapshots *snapshots)
{
    return snapshots->broker->config->topic_defaults.flush_messages != INT64_MAX;
}

/* Makes the shelf's names durable, now or soon. */
static int sync_shelf(struct snapshots *snapshots, struct error *error)
{
    if (!wants_durability(snapshots)) {
        tidier_sync_soon(&snapshots->tidier);
        return 0;
    }
    char *shelf = shelf_path(snapshots, "", STR(""));
    int rc = fs_sync_directory(snapshots->broker->fs, shelf, error);
    free(shelf);
    return rc;
}

static void discard_draft(struct snapshots *snapshots)
{
    char *draft = shelf_path(snapshots, DRAFT_NAME, STR(""));
    struct error ignored; /* The next save tries again. */
    (void)trash_put(storage_of(snapshots), draft, &ignored);
    free(draft);
}

void snapshots_init(struct snapshots *snapshots, struct broker *broker)
{
    *snapshots = (struct snapshots){.broker = broker};
    tidier_init(&snapshots->tidier, broker);
}

void snapshots_close(struct snapshots *snapshots)
{
    baseline_end(storage_of(snapshots));
    tidier_finish(&snapshots->tidier);
}

void snapshots_fini(struct snapshots *snapshots)
{
    tidier_fini(&snapshots->tidier);
    baseline_fini(&snapshots->start);
}

void snapshots_keep_start(struct snapshots *snapshots)
{
    baseline_begin(storage_of(snapshots));
    discard_draft(snapshots);
    tidier_run(&snapshots->tidier);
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
    int rc = sync_shelf(snapshots, error);
    rc = rc < 0 ? rc : trash_put(storage_of(snapshots), path, error);
    rc = rc < 0 ? rc : fs_rename(snapshots->broker->fs, whole, path, error);
    rc = rc < 0 ? rc : sync_shelf(snapshots, error);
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
    int rc = is_on_shelf(snapshots, name, &count, error);
    if (rc <= 0) {
        return rc < 0 ? rc : error_set(error, -ENOENT, "there is no snapshot %.*s", STR_ARG(name));
    }
    *path = shelf_path(snapshots, "", name);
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
    if (rc == 0 && wants_durability(snapshots)) {
        rc = storage_sync_everything(fs, storage_path(storage), error);
    }
    rc = rc < 0 ? rc : fs_rename(fs, draft, whole, error);
    rc = rc < 0 ? rc : move_into_place(snapshots, name, error);
    if (rc < 0) {
        discard_draft(snapshots);
    }
    tidier_run(&snapshots->tidier);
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
    rc = rc < 0 ? rc : sync_shelf(snapshots, error);
    if (rc == 0) { /* Otherwise a power cut could bring it back with some files gone. */
        tidier_run(&snapshots->tidier);
    }
    free(path);
    return rc;
}

/* Restoring */

int snapshots_check(struct snapshots *snapshots, struct str name, struct error *error)
{
    char *path = NULL;
    int rc = name.data != NULL ? snapshots_locate(snapshots, name, &path, error)
                               : baseline_check(&snapshots->start, error);
    free(path);
    return rc;
}

static int arrange_named(struct snapshots *snapshots, struct str name, bool is_durable,
                         struct error *error)
{
    char *path;
    int rc = snapshots_locate(snapshots, name, &path, error);
    if (rc == 0) {
        baseline_keep_all(storage_of(snapshots));
        rc = restore_arrange(storage_of(snapshots), &(struct restore_plan){path, NULL, is_durable},
                             error);
    }
    free(path);
    return rc;
}

int snapshots_arrange_restore(struct snapshots *snapshots, struct str name, struct error *error)
{
    bool is_reset = name.data == NULL;
    bool is_durable = wants_durability(snapshots) || (is_reset && !snapshots->began_empty);

    /* Closing would store them, perhaps in a log that is taken for unchanged. */
    cluster_store_changes(snapshots->broker->store->cluster);
    int rc = floors_raise(snapshots->broker, is_durable, error);
    if (rc == 0) {
        rc = is_reset ? baseline_arrange_restore(storage_of(snapshots), is_durable, error)
                      : arrange_named(snapshots, name, is_durable, error);
    }
    if (rc == 0 && !is_durable) {
        tidier_sync_soon(&snapshots->tidier);
    }
    return rc;
}
