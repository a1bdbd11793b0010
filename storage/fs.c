/* storage/fs.c: turns the bare calls of a file system into whole operations with messages. */
#include "storage/fs.h"

enum { MAX_PIECES_PER_WRITE = 1024 }; /* IOV_MAX on Linux, macOS and the BSDs. */

static int described(int rc, const char *action, const char *path, struct error *error)
{
    return rc < 0 ? error_system(error, rc, "%s %s", action, path) : 0;
}

static int ended_early(const struct fs_file *file, int64_t position, struct error *error)
{
    return error_set(error, -ENODATA, "%s ends before position %lld", file->path,
                     (long long)position);
}

int fs_open(struct fs *fs, const char *path, enum fs_mode mode, struct fs_file **file,
            struct error *error)
{
    *file = NULL;
    int rc = fs->open(fs, path, mode, file);
    if (rc < 0) {
        return described(rc, "opening", path, error);
    }
    (*file)->fs = fs;
    (*file)->path = xstrdup(path);
    return 0;
}

void fs_close(struct fs_file *file)
{
    if (file != NULL) {
        free(file->path);
        file->fs->close(file);
    }
}

int fs_read(struct fs_file *file, int64_t position, void *into, size_t size, struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            file->fs->read(file, position + (int64_t)done, (uint8_t *)into + done, size - done);
        if (got < 0) {
            return described((int)got, "reading", file->path, error);
        }
        if (got == 0) {
            return ended_early(file, position + (int64_t)size, error);
        }
        done += (size_t)got;
    }
    return 0;
}

int fs_write(struct fs_file *file, int64_t position, struct bytes bytes, struct error *error)
{
    struct iovec piece = {(void *)bytes.data, bytes.size};
    return fs_write_pieces(file, position, &piece, bytes.size > 0 ? 1 : 0, error);
}

int fs_write_pieces(struct fs_file *file, int64_t position, struct iovec *pieces, size_t count,
                    struct error *error)
{
    while (count > 0) {
        ssize_t written =
            file->fs->write(file, position, pieces, (int)MIN(count, MAX_PIECES_PER_WRITE));
        if (written < 0) {
            return described((int)written, "writing", file->path, error);
        }
        position += written;

        size_t left = (size_t)written;
        for (; count > 0 && left >= pieces->iov_len; pieces++, count--) {
            left -= pieces->iov_len;
        }
        if (count > 0) {
            pieces->iov_base = (uint8_t *)pieces->iov_base + left;
            pieces->iov_len -= left;
        }
    }
    return 0;
}

ssize_t fs_send(struct fs_file *file, int64_t position, size_t size, int socket,
                struct error *error)
{
    ssize_t sent = file->fs->send(file, position, size, socket);
    if (sent > 0 || sent == -EAGAIN) {
        return sent;
    }
    if (sent == 0) {
        return ended_early(file, position + (int64_t)size, error);
    }
    return described((int)sent, "sending", file->path, error);
}

int fs_truncate(struct fs_file *file, int64_t size, struct error *error)
{
    return described(file->fs->truncate(file, size), "truncating", file->path, error);
}

int fs_reserve(struct fs_file *file, int64_t position, int64_t size, struct error *error)
{
    return described(file->fs->reserve(file, position, size), "reserving space for", file->path,
                     error);
}

int fs_sync(struct fs_file *file, struct error *error)
{
    return described(file->fs->sync(file), "syncing", file->path, error);
}

int fs_sync_everything(struct fs_file *file, struct error *error)
{
    return described(file->fs->sync_everything(file), "syncing the file system of", file->path,
                     error);
}

int fs_lock(struct fs_file *file, struct error *error)
{
    return described(file->fs->lock(file), "locking", file->path, error);
}

int fs_stat(struct fs *fs, const char *path, struct fs_status *status, struct error *error)
{
    *status = (struct fs_status){0};
    return described(fs->stat(fs, path, status), "looking at", path, error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int fs_list(struct fs *fs, const char *path, struct fs_names *names, struct error *error)
{
    *names = (struct fs_names){0};
    int rc = fs->list(fs, path, names);
    if (rc < 0) {
        fs_names_fini(names);
    }
    VEC_SORT(names, compare_names);
    return described(rc, "listing", path, error);
}

void fs_names_fini(struct fs_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i]);
    }
    VEC_FINI(names);
}

int fs_make_directory(struct fs *fs, const char *path, struct error *error)
{
    int rc = fs->make_directory(fs, path);
    return rc == -EEXIST ? 0 : described(rc, "creating", path, error);
}

int fs_sync_directory(struct fs *fs, const char *path, struct error *error)
{
    return described(fs->sync_directory(fs, path), "syncing", path, error);
}

int fs_rename(struct fs *fs, const char *from, const char *to, struct error *error)
{
    int rc = fs->rename(fs, from, to);
    return rc < 0 ? error_system(error, rc, "renaming %s to %s", from, to) : 0;
}

int fs_link(struct fs *fs, const char *from, const char *to, struct error *error)
{
    int rc = fs->link(fs, from, to);
    return rc < 0 ? error_system(error, rc, "linking %s to %s", from, to) : 0;
}

int fs_remove(struct fs *fs, const char *path, struct error *error)
{
    int rc = fs->remove(fs, path);
    return rc == -ENOENT ? 0 : described(rc, "removing", path, error);
}

int fs_volume(struct fs *fs, const char *path, struct fs_volume *volume, struct error *error)
{
    int rc = fs->volume(fs, path, volume);
    return rc < 0 ? error_system(error, rc, "measuring the disk of %s", path) : 0;
}
