/* tests/support/memfs.c: the calls of the file-system seam, with faults, on a disk in memory. */
#include <errno.h>
#include <sys/socket.h>

#include "tests/support/memfs_disk.h"

enum { SCARCE_FILES = 4 };

struct open_file {
    struct fs_file base;
    struct inode *inode;
    bool is_writable;
    bool holds_lock;
};

static struct memfs *memfs_of(struct fs *fs)
{
    return CONTAINER_OF(fs, struct memfs, fs);
}

static struct open_file *opened(struct fs_file *file)
{
    return CONTAINER_OF(file, struct open_file, base);
}

/* Counts the call, and returns the fault that it meets, if any. */
static int enter(struct fs *fs, enum memfs_call call)
{
    struct memfs *memfs = memfs_of(fs);
    struct memfs_disk *disk = memfs->disk;
    int code = disk->fault_code;

    memfs->calls[call]++;
    memfs->calls[MEMFS_ANY_CALL]++;
    if (code == 0 || (disk->faulty_call != call && disk->faulty_call != MEMFS_ANY_CALL)) {
        return 0;
    }
    if (disk->calls_before_fault > 0) {
        disk->calls_before_fault--;
        return 0;
    }
    disk->fault_was_hit = true;
    disk->fault_code = disk->stays_broken ? code : 0;
    return code;
}

static int enter_at(struct fs *fs, enum memfs_call call, const char *path, struct slot *slot)
{
    int rc = enter(fs, call);
    return rc < 0 ? rc : disk_find_slot(memfs_of(fs)->disk, path, slot);
}

static int enter_existing(struct fs *fs, enum memfs_call call, const char *path, struct slot *slot,
                          struct inode **inode)
{
    int rc = enter_at(fs, call, path, slot);
    *inode = rc == 0 ? disk_inode_in(slot) : NULL;
    return rc == 0 && *inode == NULL ? -ENOENT : rc;
}

static int64_t allocated_bytes(const struct inode *inode)
{
    return MAX((int64_t)inode->data.size, inode->reserved_bytes);
}

static bool has_room(const struct fs_file *file, const struct inode *inode, int64_t end_position)
{
    const struct memfs *memfs = memfs_of(file->fs);
    int64_t growth = end_position - allocated_bytes(inode);
    return growth <= 0 || memfs->capacity_bytes == INT64_MAX ||
           memfs_used_bytes(memfs) + growth <= memfs->capacity_bytes;
}

/* Files */

static int mem_open(struct fs *fs, const char *path, enum fs_mode mode, struct fs_file **file)
{
    struct memfs *memfs = memfs_of(fs);
    struct slot slot;

    int rc = enter_at(fs, MEMFS_OPEN, path, &slot);
    if (rc < 0 || memfs->open_files >= memfs->max_open_files) {
        return rc < 0 ? rc : -EMFILE;
    }
    struct inode *inode = disk_inode_in(&slot);
    if (inode == NULL && (mode == FS_READ || mode == FS_UPDATE)) {
        return -ENOENT;
    }
    if (inode == NULL) {
        inode = disk_create(memfs->disk, &slot, false);
        inode->modified_ms = memfs->now_ms;
    } else if (inode->is_directory) {
        return -EISDIR;
    } else if (mode == FS_CREATE) {
        inode->data.size = 0;
        inode->lost_to = 0;
        inode->reserved_bytes = 0;
    }
    struct open_file *open = NEW(struct open_file);
    *open = (struct open_file){.inode = inode, .is_writable = mode != FS_READ};
    open->base.is_scarce = memfs->max_open_files - memfs->open_files <= SCARCE_FILES;
    memfs->open_files++;
    *file = &open->base;
    return 0;
}

static void mem_close(struct fs_file *file)
{
    opened(file)->inode->is_locked &= !opened(file)->holds_lock;
    memfs_of(file->fs)->open_files--;
    free(opened(file));
}

static struct bytes part_of(struct fs_file *file, int64_t position, size_t size)
{
    struct bytes data = buffer_bytes(&opened(file)->inode->data);
    size_t start = MIN((size_t)position, data.size);
    return bytes_slice(data, start, MIN(size, data.size - start));
}

static ssize_t mem_read(struct fs_file *file, int64_t position, void *into, size_t size)
{
    int rc = enter(file->fs, MEMFS_READ);
    if (rc < 0) {
        return rc;
    }
    struct bytes part = part_of(file, position, size);
    memcpy(into, part.data, part.size);
    memfs_of(file->fs)->bytes_read += (int64_t)part.size;
    return (ssize_t)part.size;
}

static ssize_t mem_write(struct fs_file *file, int64_t position, const struct iovec *pieces,
                         int count)
{
    struct memfs *memfs = memfs_of(file->fs);
    struct inode *inode = opened(file)->inode;
    bool was_stopped = memfs->disk->stays_broken && memfs->disk->fault_was_hit;
    size_t size = 0;

    ASSERT(opened(file)->is_writable);
    for (int i = 0; i < count; i++) {
        size += pieces[i].iov_len;
    }
    int rc = enter(file->fs, MEMFS_WRITE);
    if (rc == 0 && !has_room(file, inode, position + (int64_t)size)) {
        rc = -ENOSPC;
    }
    if (rc < 0) {
        size = was_stopped ? 0 : random_below(&memfs->disk->random, size + 1);
        size = has_room(file, inode, position + (int64_t)size) ? size : 0;
    }

    size_t at = (size_t)position;
    for (size_t i = 0, left = size; left > 0; i++) {
        size_t step = MIN(left, pieces[i].iov_len);
        disk_resize(&inode->data, MAX(inode->data.size, at + step));
        memcpy(inode->data.data + at, pieces[i].iov_base, step);
        inode->modified_ms = memfs->now_ms;
        at += step;
        left -= step;
    }
    return rc < 0 ? rc : (ssize_t)size;
}

static ssize_t mem_send(struct fs_file *file, int64_t position, size_t size, int socket)
{
    int rc = enter(file->fs, MEMFS_SEND);
    struct bytes part = part_of(file, position, size);
    if (rc < 0 || part.size == 0) {
        return rc;
    }
    ssize_t sent = send(socket, part.data, part.size, MSG_NOSIGNAL);
    return sent < 0 ? -errno : sent;
}

static int mem_truncate(struct fs_file *file, int64_t size)
{
    int rc = enter(file->fs, MEMFS_TRUNCATE);
    if (rc == 0) {
        ASSERT(opened(file)->is_writable);
        disk_resize(&opened(file)->inode->data, (size_t)size);
        opened(file)->inode->reserved_bytes = 0;
        opened(file)->inode->lost_to = MIN(opened(file)->inode->lost_to, (size_t)size);
    }
    return rc;
}

static int mem_reserve(struct fs_file *file, int64_t position, int64_t size)
{
    struct inode *inode = opened(file)->inode;
    int rc = enter(file->fs, MEMFS_RESERVE);
    if (rc < 0 || !has_room(file, inode, position + size)) {
        return rc < 0 ? rc : -ENOSPC;
    }
    inode->reserved_bytes = MAX(inode->reserved_bytes, position + size);
    return 0;
}

static int mem_sync(struct fs_file *file)
{
    struct memfs_disk *disk = memfs_of(file->fs)->disk;
    struct inode *inode = opened(file)->inode;

    int rc = enter(file->fs, MEMFS_SYNC);
    if (rc == 0) {
        disk_sync(disk, inode);
    } else if (!disk->stays_broken) {
        inode->lost_from = inode->durable_data.size;
        inode->lost_to = inode->data.size;
    }
    return rc;
}

static int mem_sync_everything(struct fs_file *file)
{
    struct memfs_disk *disk = memfs_of(file->fs)->disk;
    int rc = memfs_of(file->fs)->lacks_sync_everything ? -EOPNOTSUPP
                                                       : enter(file->fs, MEMFS_SYNC_EVERYTHING);
    for (size_t i = 0; rc == 0 && i < disk->inodes.count; i++) {
        disk_sync(disk, disk->inodes.items[i]);
    }
    return rc;
}

static int mem_lock(struct fs_file *file)
{
    int rc = enter(file->fs, MEMFS_LOCK);
    if (rc < 0 || opened(file)->inode->is_locked) {
        return rc < 0 ? rc : -EWOULDBLOCK;
    }
    opened(file)->inode->is_locked = opened(file)->holds_lock = true;
    return 0;
}

/* Names */

static int mem_stat(struct fs *fs, const char *path, struct fs_status *status)
{
    struct slot slot;
    struct inode *inode;
    int rc = enter_existing(fs, MEMFS_STAT, path, &slot, &inode);
    if (rc == 0) {
        *status =
            (struct fs_status){inode->is_directory, !inode->is_directory && inode->link_count > 1,
                               (int64_t)inode->data.size, inode->modified_ms};
    }
    return rc;
}

static int mem_volume(struct fs *fs, const char *path, struct fs_volume *volume)
{
    const struct memfs *memfs = memfs_of(fs);
    int rc = enter(fs, MEMFS_STAT);
    if (rc == 0) {
        *volume = (struct fs_volume){xstrdup(path), memfs->capacity_bytes,
                                     memfs->capacity_bytes - memfs_used_bytes(memfs)};
    }
    return rc;
}

static int mem_list(struct fs *fs, const char *path, struct fs_names *names)
{
    struct slot slot;
    struct inode *inode;
    int rc = enter_existing(fs, MEMFS_LIST, path, &slot, &inode);
    if (rc < 0 || !inode->is_directory) {
        return rc < 0 ? rc : -ENOTDIR;
    }
    for (size_t i = 0; i < inode->names.count; i++) {
        VEC_PUSH(names, xstrdup(inode->names.items[i].text));
    }
    return 0;
}

static int mem_make_directory(struct fs *fs, const char *path)
{
    struct slot slot;
    int rc = enter_at(fs, MEMFS_MAKE_DIRECTORY, path, &slot);
    if (rc < 0 || disk_inode_in(&slot) != NULL) {
        return rc < 0 ? rc : -EEXIST;
    }
    disk_create(memfs_of(fs)->disk, &slot, true);
    return 0;
}

static int mem_sync_directory(struct fs *fs, const char *path)
{
    struct slot slot;
    struct inode *inode;
    int rc = enter_existing(fs, MEMFS_SYNC_DIRECTORY, path, &slot, &inode);
    if (rc == 0) {
        disk_sync(memfs_of(fs)->disk, inode);
    }
    return rc;
}

static int give_name(struct fs *fs, enum memfs_call call, const char *from, const char *to)
{
    struct memfs_disk *disk = memfs_of(fs)->disk;
    struct name_change change;

    int rc = enter_existing(fs, call, from, &change.from, &change.inode);
    if (rc < 0 || (rc = disk_find_slot(disk, to, &change.to)) < 0) {
        return rc;
    }
    const struct inode *replaced = disk_inode_in(&change.to);
    if (replaced != NULL && (call == MEMFS_LINK || replaced->names.count > 0)) {
        return call == MEMFS_LINK ? -EEXIST : -ENOTEMPTY;
    }
    if (call == MEMFS_LINK) {
        change.from.directory = NULL;
    }
    if (replaced != change.inode) {
        disk_change(disk, change);
    }
    return 0;
}

static int mem_rename(struct fs *fs, const char *from, const char *to)
{
    return give_name(fs, MEMFS_RENAME, from, to);
}

static int mem_link(struct fs *fs, const char *from, const char *to)
{
    return give_name(fs, MEMFS_LINK, from, to);
}

static int mem_remove(struct fs *fs, const char *path)
{
    struct name_change change = {0};
    int rc = enter_existing(fs, MEMFS_REMOVE, path, &change.from, &change.inode);
    if (rc < 0 || change.inode->names.count > 0) {
        return rc < 0 ? rc : -ENOTEMPTY;
    }
    disk_change(memfs_of(fs)->disk, change);
    return 0;
}

/* For tests */

struct memfs *memfs_new(uint64_t seed)
{
    struct memfs *memfs = NEW(struct memfs);
    memfs->fs = (struct fs){
        .open = mem_open,
        .close = mem_close,
        .read = mem_read,
        .write = mem_write,
        .send = mem_send,
        .truncate = mem_truncate,
        .reserve = mem_reserve,
        .sync = mem_sync,
        .sync_everything = mem_sync_everything,
        .lock = mem_lock,
        .stat = mem_stat,
        .volume = mem_volume,
        .list = mem_list,
        .make_directory = mem_make_directory,
        .sync_directory = mem_sync_directory,
        .rename = mem_rename,
        .link = mem_link,
        .remove = mem_remove,
    };
    memfs->capacity_bytes = INT64_MAX;
    memfs->max_open_files = SIZE_MAX;
    memfs->disk = NEW(struct memfs_disk);
    disk_init(memfs->disk, seed);
    return memfs;
}

void memfs_free(struct memfs *memfs)
{
    ASSERT(memfs->open_files == 0);
    disk_fini(memfs->disk);
    free(memfs->disk);
    free(memfs);
}

void memfs_reseed(struct memfs *memfs, uint64_t seed)
{
    memfs->disk->random = (struct random){seed};
}

void memfs_fail_once(struct memfs *memfs, enum memfs_call call, size_t skipped, int code)
{
    struct memfs_disk *disk = memfs->disk;
    disk->faulty_call = call;
    disk->calls_before_fault = skipped;
    disk->fault_code = code;
    disk->stays_broken = false;
    disk->fault_was_hit = false;
}

void memfs_stop_after(struct memfs *memfs, size_t skipped)
{
    memfs_fail_once(memfs, MEMFS_ANY_CALL, skipped, -EIO);
    memfs->disk->stays_broken = true;
}

bool memfs_fault_was_hit(const struct memfs *memfs)
{
    return memfs->disk->fault_was_hit;
}

void memfs_heal(struct memfs *memfs)
{
    memfs->disk->fault_code = 0;
    memfs->disk->stays_broken = false;
}

void memfs_power_cut(struct memfs *memfs)
{
    ASSERT(memfs->open_files == 0);
    memfs_heal(memfs);
    disk_power_cut(memfs->disk);
}

bool memfs_exists(struct memfs *memfs, const char *path)
{
    return disk_inode_at(memfs->disk, path) != NULL;
}

struct buffer *memfs_contents(struct memfs *memfs, const char *path)
{
    struct inode *inode = disk_inode_at(memfs->disk, path);
    return inode != NULL && !inode->is_directory ? &inode->data : NULL;
}

static struct inode *create_durably(struct memfs_disk *disk, const char *path, bool is_directory)
{
    struct slot slot;
    ASSERT(disk_find_slot(disk, path, &slot) == 0);
    struct inode *inode = disk_create(disk, &slot, is_directory);
    disk_sync(disk, slot.directory);
    return inode;
}

void memfs_put(struct memfs *memfs, const char *path, struct bytes contents)
{
    for (const char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        char *parent = xformat("%.*s", (int)(slash - path), path);
        if (!memfs_exists(memfs, parent)) {
            create_durably(memfs->disk, parent, true);
        }
        free(parent);
    }
    struct inode *inode = create_durably(memfs->disk, path, false);
    buffer_append(&inode->data, contents.data, contents.size);
    inode->modified_ms = memfs->now_ms;
    disk_sync(memfs->disk, inode);
}

void memfs_erase(struct memfs *memfs, const char *path)
{
    struct name_change change = {.inode = disk_inode_at(memfs->disk, path)};
    ASSERT(change.inode != NULL && disk_find_slot(memfs->disk, path, &change.from) == 0);
    while (change.inode->names.count > 0) {
        char *inner = xformat("%s/%s", path, change.inode->names.items[0].text);
        memfs_erase(memfs, inner);
        free(inner);
    }
    disk_change(memfs->disk, change);
    disk_sync(memfs->disk, change.from.directory);
}

size_t memfs_count(struct memfs *memfs, const char *directory, const char *suffix)
{
    const struct inode *inode = disk_inode_at(memfs->disk, directory);
    size_t count = 0;
    for (size_t i = 0; inode != NULL && i < inode->names.count; i++) {
        count += str_has_suffix(str_from(inode->names.items[i].text), str_from(suffix));
    }
    return count;
}

int64_t memfs_allocated_bytes(struct memfs *memfs, const char *path)
{
    const struct inode *inode = disk_inode_at(memfs->disk, path);
    ASSERT(inode != NULL);
    return allocated_bytes(inode);
}

int64_t memfs_used_bytes(const struct memfs *memfs)
{
    int64_t used = 0;
    for (size_t i = 0; i < memfs->disk->inodes.count; i++) {
        const struct inode *inode = memfs->disk->inodes.items[i];
        used += inode->link_count > 0 ? allocated_bytes(inode) : 0;
    }
    return used;
}
