/* storage/folder.c: creates, identifies and deletes the directory of a partition. */
#include "storage/folder.h"

#include <stdio.h>

#include "storage/files.h"
#include "storage/internal.h"
#include "storage/reaper.h"

#define METADATA_PREFIX "version: 0\ntopic_id: "

enum {
    METADATA_MAX_BYTES = 4096,
    /* Leaves room for a suffix within the 255 bytes that a file name may have. */
    NAME_KEPT_BYTES = 200,
};

struct folder *folder_detached(void)
{
    struct folder *folder = NEW(struct folder);
    folder->references = 1;
    ASSERT(pthread_mutex_init(&folder->names, NULL) == 0);
    return folder;
}

struct folder *folder_new(struct storage *storage, const char *name, struct uuid topic_id)
{
    struct folder *folder = folder_detached();
    folder->storage = storage;
    folder->fs = storage->fs;
    folder->topic_id = topic_id;
    folder->path = xformat("%s/%s", storage->path, name);
    return folder;
}

struct folder *folder_hold(struct folder *folder)
{
    folder->references++;
    return folder;
}

void folder_release(struct folder *folder)
{
    if (--folder->references > 0) {
        return;
    }
    if (folder->deleted) {
        reaper_remove_folder(folder->storage, folder->path);
    }
    pthread_mutex_destroy(&folder->names);
    free(folder->path);
    free(folder);
}

char *folder_path(struct folder *folder, const char *name)
{
    pthread_mutex_lock(&folder->names);
    char *path = name != NULL ? xformat("%s/%s", folder->path, name) : xstrdup(folder->path);
    pthread_mutex_unlock(&folder->names);
    return path;
}

int folder_open_file(struct folder *folder, const char *name, enum fs_mode mode,
                     struct fs_file **file, struct error *error)
{
    pthread_mutex_lock(&folder->names);
    char *path = xformat("%s/%s", folder->path, name);
    int rc = fs_open(folder->fs, path, mode, file, error);
    pthread_mutex_unlock(&folder->names);

    free(path);
    return rc;
}

int folder_rename_file(struct folder *folder, const char *from, const char *to, struct error *error)
{
    pthread_mutex_lock(&folder->names);
    char *from_path = xformat("%s/%s", folder->path, from);
    char *to_path = xformat("%s/%s", folder->path, to);
    int rc = fs_rename(folder->fs, from_path, to_path, error);
    pthread_mutex_unlock(&folder->names);

    free(to_path);
    free(from_path);
    return rc;
}

int folder_install(struct folder *folder, const char *draft, const char *name, uint64_t revision,
                   struct error *error)
{
    pthread_mutex_lock(&folder->names);
    char *from = xformat("%s/%s", folder->path, draft);
    char *to = xformat("%s/%s", folder->path, name);
    bool overtaken = revision < folder->installed_revision;
    int rc =
        overtaken ? fs_remove(folder->fs, from, error) : fs_rename(folder->fs, from, to, error);
    if (rc == 0 && !overtaken) {
        folder->installed_revision = revision;
    }
    pthread_mutex_unlock(&folder->names);

    free(to);
    free(from);
    return rc;
}

int folder_sync_directory(struct folder *folder, const char *path, struct error *error)
{
    int rc = fs_sync_directory(folder->fs, path, error);
    if (rc == -EIO) { /* The others come from opening it, and lose nothing. */
        atomic_store(&folder->sync_failed, true);
    }
    return rc;
}

int folder_sync(struct folder *folder, struct error *error)
{
    char *path = folder_path(folder, NULL);
    int rc = folder_sync_directory(folder, path, error);
    free(path);
    return rc;
}

struct str folder_short_name(const struct folder *folder)
{
    struct str name = str_from(strrchr(folder->path, '/') + 1);
    return str_slice(name, 0, MIN(name.size, NAME_KEPT_BYTES));
}

int folder_write_topic_id(struct folder *folder, struct error *error)
{
    char *path = folder_path(folder, FOLDER_METADATA_NAME);
    char *text = xformat(METADATA_PREFIX "%s", uuid_base64(folder->topic_id).text);
    int rc = file_write(folder->fs, path, str_bytes(str_from(text)), error);
    folder->anchored = false;
    free(text);
    free(path);
    return rc;
}

int folder_read_topic_id(struct folder *folder, struct uuid *topic_id, struct error *error)
{
    char *path = folder_path(folder, FOLDER_METADATA_NAME);
    struct buffer contents = {0};
    const struct str prefix = STR(METADATA_PREFIX);

    int rc = file_read(folder->fs, path, METADATA_MAX_BYTES, &contents, error);
    struct str text = str_trim(buffer_str(&contents));
    if (rc < 0 || !str_has_prefix(text, prefix) ||
        !uuid_from_base64(str_slice(text, prefix.size, text.size - prefix.size), topic_id)) {
        *topic_id = (struct uuid){0};
    }
    buffer_fini(&contents);
    free(path);
    return rc == -ENOENT || rc == -ENOTDIR || rc == -EFBIG ? 0 : rc;
}

int folder_create(struct folder *folder, struct error *error)
{
    if (folder->exists) {
        return 0;
    }
    int rc = fs_make_directory(folder->fs, folder->path, error);
    if (rc == 0) {
        rc = folder_write_topic_id(folder, error);
    }
    folder->exists = rc == 0;
    return rc;
}

int folder_delete(struct folder *folder, struct error *error)
{
    char *path = xformat("%s/%.*s.%s" FOLDER_DELETED_SUFFIX, folder->storage->path,
                         STR_ARG(folder_short_name(folder)),
                         uuid_hex(uuid_random(folder->storage->runtime->random)).text);

    pthread_mutex_lock(&folder->names);
    int rc = fs_rename(folder->fs, folder->path, path, error);
    if (rc == 0) {
        free(folder->path);
        folder->path = xstrdup(path);
        folder->deleted = true;
    }
    pthread_mutex_unlock(&folder->names);

    free(path);
    return rc == -ENOENT ? 0 : rc;
}

bool folder_name_is_partition(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash != NULL && dash > name && dash[1] != '\0' &&
           dash[1 + strspn(dash + 1, "0123456789")] == '\0';
}

bool folder_name_is_deleted(const char *name)
{
    const struct str suffix = STR(FOLDER_DELETED_SUFFIX);
    const size_t id_bytes = sizeof(struct uuid_text) - 1;
    struct str text = str_from(name);

    if (!str_has_suffix(text, suffix) || text.size <= suffix.size + id_bytes) {
        return false;
    }
    const char *id = name + text.size - suffix.size - id_bytes;
    return id[-1] == '.' && strspn(id, "0123456789abcdef-") >= id_bytes;
}
