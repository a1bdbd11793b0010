/* storage/restore.c: swaps a snapshot in.
 *
 * A restore moves through three names of one directory, and each rename is a step that a kill
 * cannot split: the draft is being filled; the old folders are leaving; the new ones are arriving.
 * Beside the new folders, that directory holds the plan, for whichever process finishes. */
#include "storage/restore.h"

#include "storage/files.h"
#include "storage/internal.h"
#include "storage/snapshot.h"
#include "storage/trash.h"

#define DRAFT_NAME "klamm.restore" FILE_DRAFT_SUFFIX
#define CLEARING_NAME "klamm.restore.clearing"
#define FILLING_NAME "klamm.restore.filling"
#define STAYING_NAME "staying" /* A folder's name on each line. */
#define DURABLE_NAME "durable" /* Empty. */

struct restore {
    struct storage *storage;
    struct fs *fs;
    struct arena arena;
    const char *draft;
    const char *clearing;
    const char *filling;
    struct error *error;
};

static void restore_init(struct restore *restore, struct storage *storage, struct error *error)
{
    *restore = (struct restore){.storage = storage, .fs = storage->fs, .error = error};
    restore->draft = path_join(&restore->arena, storage->path, DRAFT_NAME);
    restore->clearing = path_join(&restore->arena, storage->path, CLEARING_NAME);
    restore->filling = path_join(&restore->arena, storage->path, FILLING_NAME);
}

static bool names_folder(const struct map *names, const char *name)
{
    return names != NULL && map_get(names, str_bytes(str_from(name))) != NULL;
}

/* Calls `carry` for each partition's folder in `from` but those in `skipped`, with its namesake in
 * `to`. */
static int carry_folders(struct restore *restore, const char *from, const char *to,
                         const struct map *skipped,
                         int (*carry)(struct restore *, const char *, const char *))
{
    struct fs_names names;
    int rc = fs_list(restore->fs, from, &names, restore->error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *name = names.items[i];
        if (folder_name_is_partition(name) && !names_folder(skipped, name)) {
            rc = carry(restore, path_join(&restore->arena, from, name),
                       path_join(&restore->arena, to, name));
        }
    }
    fs_names_fini(&names);
    return rc;
}

static int clone_folder(struct restore *restore, const char *from, const char *to)
{
    return snapshot_clone_folder(restore->fs, from, to, restore->error);
}

/* Only a power cut can have left something at `to`. */
static int move_folder(struct restore *restore, const char *from, const char *to)
{
    int rc = fs_rename(restore->fs, from, to, restore->error);
    if (rc == -ENOTEMPTY || rc == -EEXIST) {
        rc = trash_put(restore->storage, to, restore->error);
        rc = rc < 0 ? rc : fs_rename(restore->fs, from, to, restore->error);
    }
    return rc;
}

/* Arranging */

static int write_in_draft(struct restore *restore, const char *name, struct bytes contents)
{
    return file_write(restore->fs, path_join(&restore->arena, restore->draft, name), contents,
                      restore->error);
}

static int write_plan(struct restore *restore, const struct restore_plan *plan)
{
    struct buffer lines = {0};
    MAP_FOR_EACH (&restore->storage->logs, struct log, log) {
        if (names_folder(plan->staying, log->name)) {
            buffer_format(&lines, "%s\n", log->name);
        }
    }
    int rc = lines.size > 0 ? write_in_draft(restore, STAYING_NAME, buffer_bytes(&lines)) : 0;
    if (rc == 0 && plan->is_durable) {
        rc = write_in_draft(restore, DURABLE_NAME, BYTES(""));
    }
    buffer_fini(&lines);
    return rc;
}

int restore_arrange(struct storage *storage, const struct restore_plan *plan, struct error *error)
{
    struct restore restore;
    restore_init(&restore, storage, error);

    int rc = trash_put(storage, restore.draft, error);
    rc = rc < 0 ? rc : fs_make_directory(restore.fs, restore.draft, error);
    rc = rc < 0 ? rc
                : carry_folders(&restore, plan->snapshot_path, restore.draft, NULL, clone_folder);
    rc = rc < 0 ? rc : write_plan(&restore, plan);
    if (rc == 0 && plan->is_durable) {
        rc = storage_sync_everything(restore.fs, storage->path, error);
    }
    rc = rc < 0 ? rc : fs_rename(restore.fs, restore.draft, restore.clearing, error);
    storage->is_replaced = rc == 0;
    if (rc < 0) {
        struct error ignored;
        (void)trash_put(storage, restore.draft, &ignored);
    }
    arena_fini(&restore.arena);
    return rc;
}

/* Finishing */

/* Returns 1 or 0, or a failure. */
static int is_durable(struct restore *restore, const char *stage)
{
    return file_exists(restore->fs, path_join(&restore->arena, stage, DURABLE_NAME),
                       restore->error);
}

/* Every move is into or out of the data directory, so this keeps the steps in their order. */
static int end_step(struct restore *restore, bool syncs)
{
    return syncs ? fs_sync_directory(restore->fs, restore->storage->path, restore->error) : 0;
}

static int read_staying(struct restore *restore, struct buffer *lines, struct map *staying)
{
    const char *path = path_join(&restore->arena, restore->clearing, STAYING_NAME);
    int rc = file_read(restore->fs, path, SIZE_MAX, lines, restore->error);
    struct str rest = rc == 0 ? buffer_str(lines) : STR_NULL;
    for (struct str name; str_split(&rest, '\n', &name);) {
        map_put(staying, str_bytes(name), restore);
    }
    return rc == -ENOENT ? 0 : rc;
}

static int clear(struct restore *restore)
{
    struct storage *storage = restore->storage;
    struct buffer lines = {0};
    struct map staying = {0};
    char *bin = NULL;

    int rc = is_durable(restore, restore->clearing);
    bool syncs = rc > 0;
    rc = rc < 0 ? rc : read_staying(restore, &lines, &staying);
    rc = rc < 0 ? rc : end_step(restore, syncs);
    rc = rc < 0 ? rc : trash_new_bin(storage, &bin, restore->error);
    rc = rc < 0 ? rc : carry_folders(restore, storage->path, bin, &staying, move_folder);
    rc = rc < 0 ? rc : end_step(restore, syncs);
    rc = rc < 0 ? rc : move_folder(restore, restore->clearing, restore->filling);
    free(bin);
    map_fini(&staying);
    buffer_fini(&lines);
    return rc;
}

static int fill(struct restore *restore)
{
    struct storage *storage = restore->storage;
    storage->is_restored = true;

    int rc = is_durable(restore, restore->filling);
    bool syncs = rc > 0;
    rc = rc < 0 ? rc : end_step(restore, syncs);
    rc = rc < 0 ? rc : carry_folders(restore, restore->filling, storage->path, NULL, move_folder);
    rc = rc < 0 ? rc : end_step(restore, syncs);
    rc = rc < 0 ? rc : trash_put(storage, restore->filling, restore->error);
    return rc < 0 ? rc : end_step(restore, syncs);
}

int restore_finish(struct storage *storage, struct error *error)
{
    struct restore restore;
    restore_init(&restore, storage, error);

    int rc = file_exists(restore.fs, restore.clearing, error);
    rc = rc > 0 ? clear(&restore) : rc;
    rc = rc < 0 ? rc : file_exists(restore.fs, restore.filling, error);
    rc = rc > 0 ? fill(&restore) : rc;
    rc = rc < 0 ? rc : trash_put(storage, restore.draft, error);
    if (rc < 0) {
        error_prefix(error, "restoring a snapshot");
    }
    arena_fini(&restore.arena);
    return rc;
}
