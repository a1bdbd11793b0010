/* tests/support/memfs.h: a disk in memory that fails, fills up and loses power on demand.
 *
 * Paths are absolute, and "/" exists. It is for one thread, as the simulation runs its jobs. */
#ifndef TESTS_SUPPORT_MEMFS_H
#define TESTS_SUPPORT_MEMFS_H

#include "storage/fs.h"

enum memfs_call {
    MEMFS_OPEN,
    MEMFS_READ,
    MEMFS_WRITE,
    MEMFS_SEND,
    MEMFS_TRUNCATE,
    MEMFS_RESERVE,
    MEMFS_SYNC,
    MEMFS_SYNC_EVERYTHING,
    MEMFS_LOCK,
    MEMFS_STAT,
    MEMFS_LIST,
    MEMFS_MAKE_DIRECTORY,
    MEMFS_SYNC_DIRECTORY,
    MEMFS_RENAME,
    MEMFS_LINK,
    MEMFS_REMOVE,
    MEMFS_ANY_CALL,
};

struct memfs {
    struct fs fs;

    /* For tests to read. */
    size_t calls[MEMFS_ANY_CALL + 1]; /* By kind, and then in all. */
    int64_t bytes_read;
    size_t open_files;

    /* For tests to set. */
    int64_t capacity_bytes;     /* Writing past it gives -ENOSPC. */
    size_t max_open_files;      /* Opening more gives -EMFILE. */
    int64_t now_ms;             /* Stamps the files that are written. */
    bool lacks_sync_everything; /* As on systems other than Linux. */

    struct memfs_disk *disk;
};

struct memfs *memfs_new(uint64_t seed);

/* Every file must be closed. */
void memfs_free(struct memfs *memfs);

/* Changes which writes are partial and what a power cut keeps, from here on. */
void memfs_reseed(struct memfs *memfs, uint64_t seed);

/* Lets `skipped` calls of a kind pass, and fails the next with `code`. A write that fails may have
 * written a part, and a sync that fails loses its data although the next succeeds. */
void memfs_fail_once(struct memfs *memfs, enum memfs_call call, size_t skipped, int code);

/* Lets `skipped` calls pass, and fails all later ones with -EIO and no effect but a partial write.
 * This is how a process dies: stop the disk, close the storage, and then call memfs_heal for a
 * killed process or memfs_power_cut for a lost machine. */
void memfs_stop_after(struct memfs *memfs, size_t skipped);

/* Whether one of those two has failed a call. */
bool memfs_fault_was_hit(const struct memfs *memfs);

/* Ends the faults. */
void memfs_heal(struct memfs *memfs);

/* Heals, and keeps what was synced. Of the rest, each change of a directory is kept or lost, and so
 * is each sector of each write. Every file must be closed. */
void memfs_power_cut(struct memfs *memfs);

/* The functions below look behind the seam: they neither count as calls nor fail. */

bool memfs_exists(struct memfs *memfs, const char *path);

/* The bytes of a file, which a test may damage in place; NULL if there is none. */
struct buffer *memfs_contents(struct memfs *memfs, const char *path);

/* Creates or replaces a file, and the directories above it, durably. */
void memfs_put(struct memfs *memfs, const char *path, struct bytes contents);

/* Removes a file or a directory with all that is in it, durably. */
void memfs_erase(struct memfs *memfs, const char *path);

/* How many names in a directory end in `suffix`; 0 if there is no such directory. */
size_t memfs_count(struct memfs *memfs, const char *directory, const char *suffix);

/* The space that a file takes, reserved space included, and that all files take. */
int64_t memfs_allocated_bytes(struct memfs *memfs, const char *path);
int64_t memfs_used_bytes(const struct memfs *memfs);

#endif
