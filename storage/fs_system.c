/* storage/fs_system.c: the file-system seam on top of the operating system. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/platform.h"
#include "storage/fs.h"

struct system_file {
    struct fs_file base;
    int descriptor;
};

static int descriptor_of(struct fs_file *file)
{
    return CONTAINER_OF(file, struct system_file, base)->descriptor;
}

static int or_errno(int result)
{
    return result < 0 ? -errno : result;
}

static int system_open(struct fs *fs, const char *path, enum fs_mode mode, struct fs_file **file)
{
    static const int flags[] = {
        [FS_READ] = O_RDONLY,
        [FS_UPDATE] = O_RDWR,
        [FS_UPDATE_OR_CREATE] = O_RDWR | O_CREAT,
        [FS_CREATE] = O_RDWR | O_CREAT | O_TRUNC,
    };
    (void)fs;
    int descriptor = platform_open(path, flags[mode]);
    if (descriptor < 0) {
        return descriptor;
    }
    struct system_file *opened = NEW(struct system_file);
    opened->descriptor = descriptor;
    opened->base.is_scarce = platform_descriptor_is_scarce(descriptor);
    *file = &opened->base;
    return 0;
}

static void system_close(struct fs_file *file)
{
    (void)close(descriptor_of(file)); /* Whoever cares about the data has synced it. */
    free(CONTAINER_OF(file, struct system_file, base));
}

static ssize_t system_read(struct fs_file *file, int64_t position, void *into, size_t size)
{
    ssize_t got;
    do {
        got = pread(descriptor_of(file), into, size, position);
    } while (got < 0 && errno == EINTR);
    return got < 0 ? -errno : got;
}

static ssize_t system_write(struct fs_file *file, int64_t position, const struct iovec *pieces,
                            int count)
{
    ssize_t written;
    do {
        written = platform_write_at(descriptor_of(file), position, pieces, count);
    } while (written == -EINTR);
    return written;
}

static ssize_t system_send(struct fs_file *file, int64_t position, size_t size, int socket)
{
    ssize_t sent;
    do {
        sent = platform_sendfile(socket, descriptor_of(file), position, size);
    } while (sent == -EINTR);
    return sent;
}

static int system_truncate(struct fs_file *file, int64_t size)
{
    return or_errno(ftruncate(descriptor_of(file), size));
}

static int system_reserve(struct fs_file *file, int64_t position, int64_t size)
{
    return platform_reserve(descriptor_of(file), position, size);
}

static int system_sync(struct fs_file *file)
{
    return platform_sync_data(descriptor_of(file));
}

static int system_sync_everything(struct fs_file *file)
{
    return platform_sync_file_system(descriptor_of(file));
}

/* Unlike fcntl's locks, this one also keeps out a second broker in the same process. */
static int system_lock(struct fs_file *file)
{
    return or_errno(flock(descriptor_of(file), LOCK_EX | LOCK_NB));
}

static int system_stat(struct fs *fs, const char *path, struct fs_status *status)
{
    (void)fs;
    struct stat found;
    if (stat(path, &found) < 0) {
        return -errno;
    }
    status->is_directory = S_ISDIR(found.st_mode);
    status->is_shared = !status->is_directory && found.st_nlink > 1;
    status->size_bytes = found.st_size;
    status->modified_ms = (int64_t)found.st_mtime * 1000;
    return 0;
}

static int system_volume(struct fs *fs, const char *path, struct fs_volume *volume)
{
    (void)fs;
    struct statvfs found;
    if (statvfs(path, &found) < 0 || (volume->absolute_path = realpath(path, NULL)) == NULL) {
        return -errno;
    }
    volume->total_bytes = (int64_t)found.f_blocks * (int64_t)found.f_frsize;
    volume->usable_bytes = (int64_t)found.f_bavail * (int64_t)found.f_frsize;
    return 0;
}

static int system_list(struct fs *fs, const char *path, struct fs_names *names)
{
    (void)fs;
    DIR *directory = opendir(path);
    if (directory == NULL) {
        return -errno;
    }
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (entry == NULL) {
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            VEC_PUSH(names, xstrdup(entry->d_name));
        }
    }
    int rc = -errno;
    (void)closedir(directory);
    return rc;
}

static int system_make_directory(struct fs *fs, const char *path)
{
    (void)fs;
    return or_errno(mkdir(path, 0777));
}

static int system_sync_directory(struct fs *fs, const char *path)
{
    (void)fs;
    int directory = or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (directory < 0) {
        return directory;
    }
    int rc = or_errno(fsync(directory));
    (void)close(directory);
    /* Folders that a virtual machine shares with its host often cannot be synced at all. */
    return rc == -EINVAL ? 0 : rc;
}

static int system_rename(struct fs *fs, const char *from, const char *to)
{
    (void)fs;
    return or_errno(rename(from, to));
}

static int system_link(struct fs *fs, const char *from, const char *to)
{
    (void)fs;
    return or_errno(link(from, to));
}

static int system_remove(struct fs *fs, const char *path)
{
    (void)fs;
    return or_errno(remove(path));
}

struct fs fs_system(void)
{
    return (struct fs){
        .open = system_open,
        .close = system_close,
        .read = system_read,
        .write = system_write,
        .send = system_send,
        .truncate = system_truncate,
        .reserve = system_reserve,
        .sync = system_sync,
        .sync_everything = system_sync_everything,
        .lock = system_lock,
        .stat = system_stat,
        .volume = system_volume,
        .list = system_list,
        .make_directory = system_make_directory,
        .sync_directory = system_sync_directory,
        .rename = system_rename,
        .link = system_link,
        .remove = system_remove,
    };
}
