/* storage/fs.h: the seam through which all disk access goes.
 *
 * Every call may block, and may be made from any thread. A failure is a negative errno, with a
 * message that names the path. Nothing is durable until it is synced: a file's contents by fs_sync,
 * and the names in a directory by fs_sync_directory. */
#ifndef STORAGE_FS_H
#define STORAGE_FS_H

#include <sys/types.h>
#include <sys/uio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"

enum fs_mode {
    FS_READ,
    FS_UPDATE,           /* For reading and writing, like the next two. */
    FS_UPDATE_OR_CREATE, /* Keeps what an existing file holds. */
    FS_CREATE,           /* Empties an existing file. */
};

struct fs_status {
    bool is_directory;
    bool is_shared; /* The file has another name, perhaps in a snapshot: never write to it. */
    int64_t size_bytes;
    int64_t modified_ms;
};

/* The file system that holds a path. */
struct fs_volume {
    char *absolute_path; /* Of what was asked about, on the heap. */
    int64_t total_bytes;
    int64_t usable_bytes;
};

/* Heap strings. Release with fs_names_fini. */
struct fs_names VEC_OF(char *);

/* An implementation embeds this in its own file. */
struct fs_file {
    struct fs *fs;
    char *path;     /* As it was opened; for messages. */
    bool is_scarce; /* The process has few descriptors left, so do not keep this one for long. */
};

/* What an implementation provides: system calls, returning negative errnos. Reads and writes may
 * be short. Everyone else uses the functions below. */
struct fs {
    int (*open)(struct fs *fs, const char *path, enum fs_mode mode, struct fs_file **file);
    void (*close)(struct fs_file *file);
    ssize_t (*read)(struct fs_file *file, int64_t position, void *into, size_t size);
    ssize_t (*write)(struct fs_file *file, int64_t position, const struct iovec *pieces, int count);
    ssize_t (*send)(struct fs_file *file, int64_t position, size_t size, int socket);
    int (*truncate)(struct fs_file *file, int64_t size);
    int (*reserve)(struct fs_file *file, int64_t position, int64_t size);
    int (*sync)(struct fs_file *file);
    int (*sync_everything)(struct fs_file *file);
    int (*lock)(struct fs_file *file);

    int (*stat)(struct fs *fs, const char *path, struct fs_status *status);
    int (*volume)(struct fs *fs, const char *path, struct fs_volume *volume);
    int (*list)(struct fs *fs, const char *path, struct fs_names *names);
    int (*make_directory)(struct fs *fs, const char *path);
    int (*sync_directory)(struct fs *fs, const char *path);
    int (*rename)(struct fs *fs, const char *from, const char *to);
    int (*link)(struct fs *fs, const char *from, const char *to);
    int (*remove)(struct fs *fs, const char *path);
};

/* The operating system's files. It has no state, and needs no cleaning up. */
struct fs fs_system(void);

/* Leaves `*file` NULL on failure. */
int fs_open(struct fs *fs, const char *path, enum fs_mode mode, struct fs_file **file,
            struct error *error);

/* Accepts NULL. */
void fs_close(struct fs_file *file);

/* Reads exactly `size` bytes; -ENODATA if the file ends first. */
int fs_read(struct fs_file *file, int64_t position, void *into, size_t size, struct error *error);

/* Write everything. After a failure any part may have been written. `pieces` is used up. */
int fs_write(struct fs_file *file, int64_t position, struct bytes bytes, struct error *error);
int fs_write_pieces(struct fs_file *file, int64_t position, struct iovec *pieces, size_t count,
                    struct error *error);

/* Sends up to `size` bytes to a non-blocking socket and returns how many: never 0. -EAGAIN, with no
 * message, if the socket is full; -ENODATA if the file ends at `position`. The socket may refer to
 * the file's pages long afterwards, so those bytes must never change. */
ssize_t fs_send(struct fs_file *file, int64_t position, size_t size, int socket,
                struct error *error);

/* Also gives back the space that was reserved past `size`. */
int fs_truncate(struct fs_file *file, int64_t size, struct error *error);

/* Reserves disk space and leaves the size alone. After a failure any part may be reserved. */
int fs_reserve(struct fs_file *file, int64_t position, int64_t size, struct error *error);

/* After a failure, what was written may be lost although a later sync succeeds. */
int fs_sync(struct fs_file *file, struct error *error);

/* Syncs the whole file system that holds `file`, or returns -EOPNOTSUPP. */
int fs_sync_everything(struct fs_file *file, struct error *error);

/* Takes an exclusive lock, held until the file is closed. -EWOULDBLOCK if someone has it. */
int fs_lock(struct fs_file *file, struct error *error);

int fs_stat(struct fs *fs, const char *path, struct fs_status *status, struct error *error);

int fs_volume(struct fs *fs, const char *path, struct fs_volume *volume, struct error *error);

/* Fills `names`, sorted and without "." and "..". Leaves it empty on failure. */
int fs_list(struct fs *fs, const char *path, struct fs_names *names, struct error *error);
void fs_names_fini(struct fs_names *names);

/* The parent must exist. Succeeds if the name is already taken. */
int fs_make_directory(struct fs *fs, const char *path, struct error *error);

int fs_sync_directory(struct fs *fs, const char *path, struct error *error);

/* Replaces a file at `to`, atomically. */
int fs_rename(struct fs *fs, const char *from, const char *to, struct error *error);

/* Gives a file a second name. */
int fs_link(struct fs *fs, const char *from, const char *to, struct error *error);

/* Removes a file or an empty directory. Succeeds if there is none. */
int fs_remove(struct fs *fs, const char *path, struct error *error);

#endif
