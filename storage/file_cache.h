/* storage/file_cache.h: keeps the files that the loop used last open, up to a limit.
 *
 * Only the loop thread uses it. Workers open files of their own. */
#ifndef STORAGE_FILE_CACHE_H
#define STORAGE_FILE_CACHE_H

#include "base/list.h"
#include "storage/fs.h"

/* Embed it. A zeroed one is closed. The file is valid until the cache next opens another. */
struct cached_file {
    struct fs_file *file;
    struct list link;
};

struct file_cache {
    struct fs *fs;
    struct list files; /* The least recently used first. */
    size_t count;
    size_t capacity;
};

void file_cache_init(struct file_cache *cache, struct fs *fs, size_t capacity);

/* `slot` must be closed. Closes other files if the cache is full or the process has few
 * descriptors left. */
int file_cache_open(struct file_cache *cache, struct cached_file *slot, const char *path,
                    enum fs_mode mode, struct error *error);

/* Marks an open file as just used. */
static inline void file_cache_touch(struct file_cache *cache, struct cached_file *slot)
{
    list_remove(&slot->link);
    list_append(&cache->files, &slot->link);
}

/* Closes the least recently used file. False if none is open. */
bool file_cache_evict(struct file_cache *cache);

/* Does nothing to a closed slot, and then leaves the cache alone. */
void file_cache_close(struct file_cache *cache, struct cached_file *slot);

#endif
