/* storage/files.c: work on whole files and trees. */
#include "storage/files.h"

enum { COPY_CHUNK_BYTES = 1 << 20, MAX_TREE_DEPTH = 8 };

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
    return arena_format(arena, "%s/%s", directory, name).data;
}

int file_exists(struct fs *fs, const char *path, struct error *error)
{
    struct fs_status status;
    int rc = fs_stat(fs, path, &status, error);
    return rc == -ENOENT ? 0 : rc < 0 ? rc : 1;
}

int file_read(struct fs *fs, const char *path, size_t limit_bytes, struct buffer *contents,
              struct error *error)
{
    struct fs_status status;
    struct fs_file *file = NULL;

    contents->size = 0;
    int rc = fs_stat(fs, path, &status, error);
    if (rc < 0) {
        return rc;
    }
    size_t size = (size_t)status.size_bytes;
    if (size > limit_bytes) {
        return error_set(error, -EFBIG, "%s is larger than %zu bytes", path, limit_bytes);
    }
    rc = fs_open(fs, path, FS_READ, &file, error);
    if (rc == 0) {
        rc = fs_read(file, 0, buffer_extend(contents, size), size, error);
    }
    fs_close(file);
    return rc;
}

static int write_whole(struct fs *fs, const char *path, struct bytes contents, bool sync,
                       struct error *error)
{
    struct fs_file *file;
    int rc = fs_open(fs, path, FS_CREATE, &file, error);
    if (rc == 0) {
        rc = fs_write(file, 0, contents, error);
    }
    if (rc == 0 && sync) {
        rc = fs_sync(file, error);
    }
    fs_close(file);
    return rc;
}

int file_write(struct fs *fs, const char *path, struct bytes contents, struct error *error)
{
    return write_whole(fs, path, contents, false, error);
}

/* The draft must be synced, or its new name could reach the disk before its data does. */
static int put_in_place(struct fs *fs, const char *draft_path, const char *path,
                        struct error *error)
{
    int rc = fs_rename(fs, draft_path, path, error);
    return rc < 0 ? rc : directory_sync_parent(fs, path, error);
}

int file_replace(struct fs *fs, const char *path, struct bytes contents, struct error *error)
{
    char *draft_path = xformat("%s" FILE_DRAFT_SUFFIX, path);
    int rc = write_whole(fs, draft_path, contents, true, error);
    if (rc == 0) {
        rc = put_in_place(fs, draft_path, path, error);
    }
    if (rc < 0) {
        file_discard(fs, draft_path);
    }
    free(draft_path);
    return rc;
}

int file_copy_part(struct fs_file *source, int64_t position, int64_t size, const char *path,
                   struct error *error)
{
    uint8_t *chunk = xmalloc(COPY_CHUNK_BYTES);
    struct fs_file *copy;

    int rc = fs_open(source->fs, path, FS_CREATE, &copy, error);
    for (int64_t done = 0; rc == 0 && done < size; done += COPY_CHUNK_BYTES) {
        size_t step = (size_t)MIN(size - done, COPY_CHUNK_BYTES);
        rc = fs_read(source, position + done, chunk, step, error);
        if (rc == 0) {
            rc = fs_write(copy, done, (struct bytes){chunk, step}, error);
        }
    }
    if (rc == 0) {
        rc = fs_sync(copy, error);
    }
    fs_close(copy);
    if (rc < 0) {
        file_discard(source->fs, path);
    }
    free(chunk);
    return rc;
}

static int copy_over(struct fs *fs, const char *path, bool only_if_shared, struct error *error)
{
    struct fs_status status;
    int rc = fs_stat(fs, path, &status, error);
    if (rc < 0 || (only_if_shared && !status.is_shared)) {
        return rc == -ENOENT ? 0 : rc;
    }

    char *draft_path = xformat("%s" FILE_DRAFT_SUFFIX, path);
    struct fs_file *original;
    rc = fs_open(fs, path, FS_READ, &original, error);
    if (rc == 0) {
        rc = file_copy_part(original, 0, status.size_bytes, draft_path, error);
    }
    if (rc == 0) {
        rc = put_in_place(fs, draft_path, path, error);
    }
    fs_close(original);
    free(draft_path);
    return rc;
}

int file_renew(struct fs *fs, const char *path, struct error *error)
{
    return copy_over(fs, path, false, error);
}

int file_unshare(struct fs *fs, const char *path, struct error *error)
{
    return copy_over(fs, path, true, error);
}

void file_discard(struct fs *fs, const char *path)
{
    struct error ignored;
    (void)fs_remove(fs, path, &ignored);
}

int directory_make_all(struct fs *fs, const char *path, struct error *error)
{
    int rc = fs_make_directory(fs, path, error);
    if (rc != -ENOENT || path[0] == '\0') {
        return rc;
    }

    char *prefix = xstrdup(path);
    rc = 0;
    for (char *slash = strchr(prefix + 1, '/'); rc == 0 && slash != NULL;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        rc = fs_make_directory(fs, prefix, error);
        *slash = '/';
    }
    free(prefix);
    return rc < 0 ? rc : fs_make_directory(fs, path, error);
}

int directory_remove(struct fs *fs, const char *path, struct error *error)
{
    struct fs_names names;
    int rc = fs_list(fs, path, &names, error);
    if (rc == -ENOENT) {
        return 0;
    }
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        char *file = xformat("%s/%s", path, names.items[i]);
        rc = fs_remove(fs, file, error);
        free(file);
    }
    fs_names_fini(&names);
    return rc < 0 ? rc : fs_remove(fs, path, error);
}

/* Removing first, and looking inside only if that fails, never follows a symbolic link. */
/* NOLINTNEXTLINE(misc-no-recursion): up to MAX_TREE_DEPTH. */
static int remove_tree(struct fs *fs, const char *path, int depth, struct error *error)
{
    int rc = fs_remove(fs, path, error);
    if ((rc != -ENOTEMPTY && rc != -EEXIST) || depth == MAX_TREE_DEPTH) {
        return rc;
    }
    struct fs_names names;
    rc = fs_list(fs, path, &names, error);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        char *inner = xformat("%s/%s", path, names.items[i]);
        rc = remove_tree(fs, inner, depth + 1, error);
        free(inner);
    }
    fs_names_fini(&names);
    return rc < 0 ? rc : fs_remove(fs, path, error);
}

int directory_remove_tree(struct fs *fs, const char *path, struct error *error)
{
    return remove_tree(fs, path, 0, error);
}

int directory_sync_parent(struct fs *fs, const char *path, struct error *error)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL) {
        return fs_sync_directory(fs, ".", error);
    }
    char *parent = xformat("%.*s", MAX((int)(slash - path), 1), path);
    int rc = fs_sync_directory(fs, parent, error);
    free(parent);
    return rc;
}

int directory_sync_ancestors(struct fs *fs, const char *path, struct error *error)
{
    char *rest = xstrdup(path);
    int rc = 0;
    while (rc == 0 && rest[0] != '\0') {
        rc = directory_sync_parent(fs, rest, error);
        /* We cannot have created anything in a directory that is closed to us. */
        if (rc == -EACCES || rc == -EROFS) {
            rc = 0;
            break;
        }
        char *slash = strrchr(rest, '/');
        *(slash != NULL ? slash : rest) = '\0';
    }
    free(rest);
    return rc;
}

static int sync_file(struct fs *fs, const char *path, struct error *error)
{
    struct fs_file *file;
    int rc = fs_open(fs, path, FS_READ, &file, error);
    rc = rc < 0 ? rc : fs_sync(file, error);
    fs_close(file);
    return rc;
}

/* NOLINTNEXTLINE(misc-no-recursion): up to MAX_TREE_DEPTH. */
static int sync_tree(struct fs *fs, const char *path, int depth, struct error *error)
{
    struct fs_names names;
    int rc = fs_list(fs, path, &names, error);
    for (size_t i = 0; rc == 0 && depth < MAX_TREE_DEPTH && i < names.count; i++) {
        char *inner = xformat("%s/%s", path, names.items[i]);
        rc = sync_tree(fs, inner, depth + 1, error);
        free(inner);
    }
    fs_names_fini(&names);
    if (rc == 0) {
        rc = fs_sync_directory(fs, path, error);
    } else if (rc == -ENOTDIR) {
        rc = sync_file(fs, path, error);
    }
    return rc == -ENOENT ? 0 : rc;
}

int directory_sync_tree(struct fs *fs, const char *path, struct error *error)
{
    return sync_tree(fs, path, 0, error);
}
