/* cli/steer/snapshot.c: `klamm snapshot` and `klamm reset`. */
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/remote.h"
#include "storage/files.h"
#include "storage/snapshot.h"
#include "storage/trash.h"

static int reset(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "POST", "/api/v1/reset");
    return rc < 0 ? rc : remote_say(remote, error, "The broker is as it started.");
}

static int say(struct remote *remote, int rc, const char *verb, struct error *error)
{
    return rc < 0
               ? rc
               : remote_say(remote, error, "%s snapshot %s.", verb, remote_member(remote, "name"));
}

static int save(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "PUT", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    return say(remote, rc, "Saved", error);
}

static int restore(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "POST", "/api/v1/snapshots/%s/restore",
                         remote_operand(remote, 0));
    return say(remote, rc, "Restored", error);
}

static int delete_one(struct remote *remote, struct error *error)
{
    int rc =
        remote_call(remote, error, "DELETE", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    return say(remote, rc, "Deleted", error);
}

static int list(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/snapshots");
    const json_t *snapshots = json_object_get(remote->reply, "snapshots");
    for (size_t i = 0; !output_is_json(remote->invocation) && i < json_array_size(snapshots); i++) {
        json_t *snapshot = json_array_get(snapshots, i);
        time_t seconds =
            (time_t)(json_integer_value(json_object_get(snapshot, "created_ms")) / 1000);
        struct tm parts;
        char text[32];
        if (gmtime_r(&seconds, &parts) != NULL &&
            strftime(text, sizeof text, "%FT%TZ", &parts) > 0) {
            (void)json_object_set_new(snapshot, "created", json_string(text));
        }
    }
    return rc < 0 ? rc
                  : remote_print(remote, "snapshots",
                                 REMOTE_COLUMNS({"NAME", "name"}, {"CREATED", "created"},
                                                {"BYTES", "size_bytes"}),
                                 error);
}

/* Exporting. The files come over HTTP, as the broker may be in a container. */

struct arrival {
    struct fs_file *file;
    int64_t position;
};

static int store_bytes(void *context, struct buffer *body, struct error *error)
{
    struct arrival *arrival = context;
    int rc = fs_write(arrival->file, arrival->position, buffer_bytes(body), error);
    arrival->position += (int64_t)body->size;
    body->size = 0;
    return rc;
}

static int fetch_file(struct remote *remote, struct fs *fs, const char *name, const char *folder,
                      struct error *error)
{
    if (name == NULL || !snapshot_path_is_inside(str_from(name))) {
        return error_set(error, -EBADMSG, "the server names a file outside the snapshot");
    }
    const char *path = arena_format(&remote->arena, "%s/%s", folder, name).data;
    const char *parent =
        arena_format(&remote->arena, "%.*s", (int)(strrchr(path, '/') - path), path).data;
    struct str target = arena_format(&remote->arena, "/api/v1/snapshots/%s/files/%s",
                                     remote_operand(remote, 0), remote_quote(remote, name));
    struct arrival arrival = {0};

    int rc = fs_make_directory(fs, parent, error);
    rc = rc < 0 ? rc : fs_open(fs, path, FS_CREATE, &arrival.file, error);
    rc = rc < 0 ? rc : remote_download(remote, target.data, store_bytes, &arrival, error);
    rc = rc < 0 ? rc : fs_sync(arrival.file, error);
    rc = rc < 0 ? rc : fs_sync_directory(fs, parent, error);
    fs_close(arrival.file);
    return rc;
}

static int fetch_files(struct remote *remote, struct fs *fs, const char *folder,
                       struct error *error)
{
    json_t *snapshot = json_incref(remote->reply);
    const json_t *files = json_object_get(snapshot, "files");
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(files); i++) {
        rc = fetch_file(remote, fs, json_string_value(json_array_get(files, i)), folder, error);
    }
    rc = rc < 0
             ? rc
             : remote_call(remote, error, "GET", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    if (rc == 0 && !json_equal(snapshot, remote->reply)) {
        rc = error_set(error, -EAGAIN,
                       "the snapshot was saved again meanwhile; export it once more");
    }
    json_decref(snapshot);
    return rc;
}

static int export(struct remote *remote, struct error *error)
{
    struct fs fs = fs_system();
    struct str target = str_from(remote->invocation->operands.items[1]);
    while (target.size > 1 && str_has_suffix(target, STR("/"))) {
        target.size--;
    }
    const char *folder = arena_copy_str(&remote->arena, target).data;
    const char *draft =
        arena_format(&remote->arena, "%s.%d" FILE_DRAFT_SUFFIX, folder, (int)getpid()).data;

    struct fs_names names;
    int rc = fs_list(&fs, folder, &names, error);
    if (names.count > 0) {
        rc = error_set(error, -EEXIST, "%s is not empty; choose a new folder", folder);
    }
    fs_names_fini(&names);
    if (rc == 0 || rc == -ENOENT) {
        rc = remote_call(remote, error, "GET", "/api/v1/snapshots/%s", remote_operand(remote, 0));
    }
    if (rc < 0) {
        return rc;
    }
    rc = directory_make_all(&fs, draft, error);
    rc = rc < 0 ? rc : fetch_files(remote, &fs, draft, error);
    rc = rc < 0 ? rc : fs_sync_directory(&fs, draft, error);
    rc = rc < 0 ? rc : fs_rename(&fs, draft, folder, error);
    rc = rc < 0 ? rc : directory_sync_parent(&fs, folder, error);
    if (rc < 0) {
        struct error ignored;
        (void)trash_remove(&fs, draft, &ignored);
        return rc;
    }
    return remote_say(remote, error, "Exported snapshot %s to %s.", remote_member(remote, "name"),
                      folder);
}

REMOTE_COMMAND(run_reset, reset)
REMOTE_COMMAND(run_save, save)
REMOTE_COMMAND(run_restore, restore)
REMOTE_COMMAND(run_list, list)
REMOTE_COMMAND(run_delete, delete_one)
REMOTE_COMMAND(run_export, export)

const struct command reset_command = {
    .name = "reset",
    .summary = "Return a running broker to how it started.",
    .details = "Topics, records, settings, offsets and transactions go back, with what --topic and "
               "--load made. Faults, hints and the moved clock are forgotten, and stopped brokers "
               "start. Kafka connections are dropped. Snapshots stay.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Between two tests", "klamm reset"}),
    .run = run_reset,
};

const struct command snapshot_save_command = {
    .name = "snapshot save",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Keep the broker's topics, records, settings, offsets and transactions.",
    .details = "Replaces a snapshot of the same name. Clients stay connected.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"After loading a fixture", "klamm snapshot save seeded"}),
    .run = run_save,
};

const struct command snapshot_restore_command = {
    .name = "snapshot restore",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Take the broker back to a snapshot, on the same ports.",
    .details = "All that happened since is lost, and Kafka connections are dropped.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Before each test", "klamm snapshot restore seeded"}),
    .run = run_restore,
};

const struct command snapshot_list_command = {
    .name = "snapshot list",
    .summary = "Show the snapshots.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"List them", "klamm snapshot list"}),
    .run = run_list,
};

const struct command snapshot_delete_command = {
    .name = "snapshot delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Delete a snapshot.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Free its space", "klamm snapshot delete seeded"}),
    .run = run_delete,
};

const struct command snapshot_export_command = {
    .name = "snapshot export",
    .operands = "NAME DIR",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Copy a snapshot to a new folder that --data-dir opens.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Make a backup", "klamm snapshot export nightly /backups/klamm"}),
    .run = run_export,
};
