/* tests/support/memfs_disk.c: a tree of inodes, each with its present and its durable state. */
#include "tests/support/memfs_disk.h"

#include <errno.h>

enum { SECTOR_BYTES = 512 };

static struct inode *inode_new(struct memfs_disk *disk, bool is_directory)
{
    struct inode *inode = NEW(struct inode);
    inode->is_directory = is_directory;
    VEC_PUSH(&disk->inodes, inode);
    return inode;
}

void disk_init(struct memfs_disk *disk, uint64_t seed)
{
    *disk = (struct memfs_disk){.random = {seed}};
    disk->root = inode_new(disk, true);
}

static void names_clear(struct names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i].text);
    }
    VEC_FINI(names);
}

void disk_fini(struct memfs_disk *disk)
{
    for (size_t i = 0; i < disk->inodes.count; i++) {
        struct inode *inode = disk->inodes.items[i];
        names_clear(&inode->names);
        names_clear(&inode->durable_names);
        buffer_fini(&inode->data);
        buffer_fini(&inode->durable_data);
        free(inode);
    }
    VEC_FINI(&disk->inodes);
    VEC_FINI(&disk->unsynced);
}

static struct name *names_find(const struct names *names, const char *text)
{
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i].text, text) == 0) {
            return &names->items[i];
        }
    }
    return NULL;
}

struct inode *disk_inode_in(const struct slot *slot)
{
    if (slot->text[0] == '\0') {
        return slot->directory;
    }
    const struct name *name = names_find(&slot->directory->names, slot->text);
    return name != NULL ? name->inode : NULL;
}

int disk_find_slot(const struct memfs_disk *disk, const char *path, struct slot *slot)
{
    struct str piece;
    *slot = (struct slot){.directory = disk->root};
    for (struct str rest = str_from(path); str_split(&rest, '/', &piece);) {
        struct inode *directory = disk_inode_in(slot);
        if (piece.size == 0) {
            continue;
        }
        if (directory == NULL || !directory->is_directory) {
            return directory == NULL ? -ENOENT : -ENOTDIR;
        }
        if (piece.size >= sizeof slot->text) {
            return -ENAMETOOLONG;
        }
        *slot = (struct slot){.directory = directory};
        memcpy(slot->text, piece.data, piece.size);
    }
    return 0;
}

struct inode *disk_inode_at(const struct memfs_disk *disk, const char *path)
{
    struct slot slot;
    return disk_find_slot(disk, path, &slot) == 0 ? disk_inode_in(&slot) : NULL;
}

static void apply(const struct name_change *change, bool durably)
{
    const struct slot *slots[] = {&change->from, &change->to};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        struct inode *directory = slots[i]->directory;
        if (directory == NULL) {
            continue;
        }
        struct names *names = durably ? &directory->durable_names : &directory->names;
        struct name *name = names_find(names, slots[i]->text);
        bool gives = slots[i] == &change->to;

        if (name != NULL && (gives || name->inode == change->inode)) {
            name->inode->link_count -= !durably;
            free(name->text);
            VEC_REMOVE(names, (size_t)(name - names->items), 1);
        }
        if (gives) {
            change->inode->link_count += !durably;
            VEC_PUSH(names, (struct name){xstrdup(slots[i]->text), change->inode});
        }
    }
}

void disk_change(struct memfs_disk *disk, struct name_change change)
{
    apply(&change, false);
    VEC_PUSH(&disk->unsynced, change);
}

struct inode *disk_create(struct memfs_disk *disk, const struct slot *slot, bool is_directory)
{
    struct inode *inode = inode_new(disk, is_directory);
    disk_change(disk, (struct name_change){inode, .to = *slot});
    return inode;
}

void disk_resize(struct buffer *data, size_t size)
{
    if (size > data->size) {
        size_t added = size - data->size;
        memset(buffer_extend(data, added), 0, added);
    }
    data->size = size;
}

static void copy_data(struct buffer *to, const struct buffer *from)
{
    to->size = 0;
    buffer_append(to, from->data, from->size);
}

void disk_sync(struct memfs_disk *disk, struct inode *inode)
{
    size_t kept = 0;
    for (size_t i = 0; i < disk->unsynced.count; i++) {
        const struct name_change *change = &disk->unsynced.items[i];
        if (change->from.directory == inode || change->to.directory == inode) {
            apply(change, true);
        } else if (kept++ != i) {
            disk->unsynced.items[kept - 1] = *change;
        }
    }
    disk->unsynced.count = kept;

    copy_data(&inode->durable_data, &inode->data);
    for (size_t i = inode->lost_from; i < MIN(inode->lost_to, inode->data.size); i++) {
        inode->durable_data.data[i] = 0;
    }
}

/* A file keeps none, all or some of its unsynced sectors, with each case about as likely. */
static void lose_data(struct memfs_disk *disk, struct inode *inode)
{
    struct buffer *kept = &inode->durable_data;
    uint64_t kept_of_four = 2 * random_below(&disk->random, 3);

    if (kept_of_four > 0) {
        disk_resize(kept, inode->data.size);
    }
    for (size_t at = 0; at < inode->data.size; at += SECTOR_BYTES) {
        if (random_below(&disk->random, 4) < kept_of_four) {
            memcpy(kept->data + at, inode->data.data + at,
                   MIN(inode->data.size - at, SECTOR_BYTES));
        }
    }
    copy_data(&inode->data, kept);
    inode->lost_from = inode->lost_to = 0;
}

void disk_power_cut(struct memfs_disk *disk)
{
    for (size_t i = 0; i < disk->unsynced.count; i++) {
        if (random_below(&disk->random, 2) == 0) {
            apply(&disk->unsynced.items[i], true);
        }
    }
    disk->unsynced.count = 0;

    for (size_t i = 0; i < disk->inodes.count; i++) {
        struct inode *inode = disk->inodes.items[i];
        inode->link_count = 0;
        names_clear(&inode->names);
        lose_data(disk, inode);
    }
    for (size_t i = 0; i < disk->inodes.count; i++) {
        struct inode *directory = disk->inodes.items[i];
        for (size_t n = 0; n < directory->durable_names.count; n++) {
            struct name name = directory->durable_names.items[n];
            VEC_PUSH(&directory->names, (struct name){xstrdup(name.text), name.inode});
            name.inode->link_count++;
        }
    }
}
