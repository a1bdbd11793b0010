/* cli/steer/backup.c: `klamm snapshot export`.
 *
 * The files come over HTTP, as the broker may be in a container. The folder may be a mount point,
 * which cannot be renamed into place, so its format file is what says that it is whole. */
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "storage/files.h"
#include "storage/snapshot.h"

#define UNFINISHED_FORMAT "an export that did not finish\n" /* No broker opens that. */

struct backup {
    struct remote *remote;
    struct fs fs;
    const char *folder;
    struct progress progress;

    struct fs_file *file; /* The one that is arriving. */
    int64_t position;
};

static const char *path_of(const struct backup *backup, const char *name)
{
    return path_join(&backup->remote->arena, backup->folder, name);
}

static int describe_snapshot(struct remote *remote, struct error *error)
{
    return remote_call(remote, error, "GET", "/api/v1/snapshots/%s", remote_operand(remote, 0));
}

static int store_bytes(void *context, struct buffer *body, struct error *error)
{
    struct backup *backup = context;
    int rc = fs_write(backup->file, backup->position, buffer_bytes(body), error);
    backup->position += (int64_t)body->size;
    backup->progress.bytes += (int64_t)body->size;
    progress_show(&backup->progress);
    body->size = 0;
    return rc;
}

static int fetch_file(struct backup *backup, const char *name, const char *path,
                      struct error *error)
{
    struct remote *remote = backup->remote;
    const char *parent =
        arena_format(&remote->arena, "%.*s", (int)(strrchr(path, '/') - path), path).data;
    struct str target = arena_format(&remote->arena, "/api/v1/snapshots/%s/files/%s",
                                     remote_operand(remote, 0), remote_quote(remote, name));
    backup->file = NULL;
    backup->position = 0;

    int rc = fs_make_directory(&backup->fs, parent, error);
    rc = rc < 0 ? rc : fs_open(&backup->fs, path, FS_CREATE, &backup->file, error);
    rc = rc < 0 ? rc : remote_download(remote, target.data, store_bytes, backup, error);
    fs_close(backup->file);
    backup->progress.count++;
    return rc;
}

static int fetch_files(struct backup *backup, const json_t *files, const char *format_draft,
                       struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(files); i++) {
        const char *name = json_string_value(json_array_get(files, i));
        if (name == NULL || !snapshot_path_is_inside(str_from(name))) {
            return error_set(error, -EBADMSG, "the server names a file outside the snapshot");
        }
        bool is_format = strcmp(name, STORAGE_FORMAT_NAME) == 0;
        rc = fetch_file(backup, name, is_format ? format_draft : path_of(backup, name), error);
    }
    return rc;
}

static int fill_folder(struct backup *backup, const json_t *snapshot, struct error *error)
{
    struct fs *fs = &backup->fs;
    const char *format = path_of(backup, STORAGE_FORMAT_NAME);
    const char *format_draft = path_of(backup, STORAGE_FORMAT_NAME FILE_DRAFT_SUFFIX);

    int rc = directory_make_all(fs, backup->folder, error);
    rc = rc < 0 ? rc : file_replace(fs, format, BYTES(UNFINISHED_FORMAT), error);
    rc = rc < 0 ? rc : fetch_files(backup, json_object_get(snapshot, "files"), format_draft, error);
    rc = rc < 0 ? rc : describe_snapshot(backup->remote, error);
    if (rc == 0 && !json_equal(snapshot, backup->remote->reply)) {
        rc = error_set(error, -EAGAIN,
                       "the snapshot was saved again meanwhile; export it once more");
    }
    rc = rc < 0 ? rc : directory_sync_tree(fs, backup->folder, error);
    rc = rc < 0 ? rc : fs_rename(fs, format_draft, format, error);
    return rc < 0 ? rc : directory_sync_ancestors(fs, format, error);
}

static void empty_folder(struct backup *backup)
{
    struct fs_names names;
    struct error ignored;
    (void)fs_list(&backup->fs, backup->folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        (void)directory_remove_tree(&backup->fs, path_of(backup, names.items[i]), &ignored);
    }
    fs_names_fini(&names);
}

static int export(struct remote *remote, struct error *error)
{
    struct backup backup = {remote, fs_system(), remote->invocation->operands.items[1],
                            progress_start("files", -1)};
    struct fs_names names;
    int rc = fs_list(&backup.fs, backup.folder, &names, error);
    bool is_new = rc == -ENOENT;
    if (names.count > 0) {
        rc = error_set(error, -EEXIST, "%s is not empty; choose a new folder", backup.folder);
    }
    fs_names_fini(&names);
    if ((rc < 0 && !is_new) || (rc = describe_snapshot(remote, error)) < 0) {
        return rc;
    }

    json_t *snapshot = json_incref(remote->reply);
    rc = fill_folder(&backup, snapshot, error);
    json_decref(snapshot);
    progress_finish(&backup.progress);
    if (rc < 0) {
        empty_folder(&backup);
        if (is_new) {
            file_discard(&backup.fs, backup.folder);
        }
        return rc;
    }
    return remote_say(remote, error, "Exported snapshot %s to %s.", remote_member(remote, "name"),
                      backup.folder);
}

REMOTE_COMMAND(run_export, export)

const struct command snapshot_export_command = {
    .name = "snapshot export",
    .operands = "NAME DIR",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Copy a snapshot to a new or empty folder, which --data-dir opens.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Make a backup", "klamm snapshot export nightly /backups/klamm"}),
    .run = run_export,
};
