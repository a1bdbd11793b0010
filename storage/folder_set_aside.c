/* storage/folder_set_aside.c: keeps the folders, files and bytes that cannot be served. */
#include "storage/files.h"
#include "storage/folder.h"
#include "storage/internal.h"

#define SET_ASIDE_NAME "set-aside"

/* Finds an unused path under set-aside/: "<folder>.<detail>", with a number if that is taken. */
static int find_room_aside(struct folder *folder, const char *detail, char **path,
                           struct error *error)
{
    char *directory = xformat("%s/" SET_ASIDE_NAME, folder->storage->path);
    char *name = xformat("%.*s.%s", STR_ARG(folder_short_name(folder)), detail);

    *path = xformat("%s/%s", directory, name);
    int rc = fs_make_directory(folder->fs, directory, error);
    if (rc == 0) {
        rc = directory_sync_parent(folder->fs, directory, error);
    }
    for (unsigned number = 2; rc == 0; number++) {
        struct fs_status status;
        rc = fs_stat(folder->fs, *path, &status, error);
        if (rc == 0) {
            free(*path);
            *path = xformat("%s/%s.%u", directory, name, number);
        } else if (rc == -ENOENT) {
            rc = 0;
            break;
        }
    }
    free(name);
    free(directory);
    return rc;
}

static int move_aside(struct folder *folder, const char *from, const char *detail,
                      const char *reason, struct error *error)
{
    char *to;
    int rc = find_room_aside(folder, detail, &to, error);
    if (rc == 0) {
        rc = fs_rename(folder->fs, from, to, error);
    }
    if (rc == 0) {
        logger_warn(folder->storage->runtime->logger, "%s %s; it is set aside as %s", from, reason,
                    to);
        rc = directory_sync_parent(folder->fs, to, error);
    }
    if (rc == 0) {
        rc = directory_sync_parent(folder->fs, from, error);
    }
    free(to);
    return rc;
}

int folder_set_aside(struct folder *folder, const char *reason, struct error *error)
{
    return move_aside(folder, folder->path, "folder", reason, error);
}

int folder_set_aside_file(struct folder *folder, const char *name, const char *reason,
                          struct error *error)
{
    char *path = folder_path(folder, name);
    int rc = move_aside(folder, path, name, reason, error);
    free(path);
    return rc;
}

int folder_set_aside_bytes(struct folder *folder, struct fs_file *file, int64_t base_offset,
                           int64_t position, int64_t size, const char *reason, struct error *error)
{
    char *detail = xformat("%020lld.log.from-%lld", (long long)base_offset, (long long)position);
    char *to;

    int rc = find_room_aside(folder, detail, &to, error);
    if (rc == 0) {
        rc = file_copy_part(file, position, size, to, error);
    }
    if (rc == 0) {
        rc = directory_sync_parent(folder->fs, to, error);
    }
    if (rc == 0) {
        logger_error(folder->storage->runtime->logger, "%s; %lld bytes are set aside as %s", reason,
                     (long long)size, to);
    }
    free(to);
    free(detail);
    return rc;
}
