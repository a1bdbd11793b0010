/* tests/support/memfs_disk.h: the files of a memfs, and which of their changes are durable. */
#ifndef TESTS_SUPPORT_MEMFS_DISK_H
#define TESTS_SUPPORT_MEMFS_DISK_H

#include "base/random.h"
#include "tests/support/memfs.h"

struct inode;

struct name {
    char *text;
    struct inode *inode;
};

struct names VEC_OF(struct name);

struct inode {
    bool is_directory;
    struct names names;
    struct names durable_names;

    struct buffer data;
    struct buffer durable_data;
    size_t lost_from; /* What a failed sync has dropped. */
    size_t lost_to;
    int64_t reserved_bytes;
    int64_t modified_ms;
    size_t link_count;
    bool is_locked;
};

/* A name in a directory, whether or not it exists. */
struct slot {
    struct inode *directory; /* NULL for none. */
    char text[256];
};

/* Takes an inode's name away, or gives it one, or both at once. */
struct name_change {
    struct inode *inode;
    struct slot from;
    struct slot to;
};

struct memfs_disk {
    struct random random;
    struct inode *root;
    VEC(struct inode *) inodes; /* All there have ever been. */
    VEC(struct name_change) unsynced;

    enum memfs_call faulty_call;
    size_t calls_before_fault;
    int fault_code; /* 0 for no fault. */
    bool stays_broken;
    bool fault_was_hit;
};

void disk_init(struct memfs_disk *disk, uint64_t seed);
void disk_fini(struct memfs_disk *disk);

/* Fails if the directory that would hold the path does not exist. */
int disk_find_slot(const struct memfs_disk *disk, const char *path, struct slot *slot);

/* Both give NULL if there is none. */
struct inode *disk_inode_in(const struct slot *slot);
struct inode *disk_inode_at(const struct memfs_disk *disk, const char *path);

struct inode *disk_create(struct memfs_disk *disk, const struct slot *slot, bool is_directory);
void disk_change(struct memfs_disk *disk, struct name_change change);

/* New bytes are zeros. */
void disk_resize(struct buffer *data, size_t size);

void disk_sync(struct memfs_disk *disk, struct inode *inode);
void disk_power_cut(struct memfs_disk *disk);

#endif
