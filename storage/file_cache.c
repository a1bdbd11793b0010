/* storage/file_cache.c: open files in the order of their last use. */
#include "storage/file_cache.h"

void file_cache_init(struct file_cache *cache, struct fs *fs, size_t capacity)
{
    ASSERT(capacity > 0);
    *cache = (struct file_cache){.fs = fs, .capacity = capacity};
    list_init(&cache->files);
}

bool file_cache_evict(struct file_cache *cache)
{
    struct cached_file *oldest = LIST_FIRST(&cache->files, struct cached_file, link);
    if (oldest != NULL) {
        file_cache_close(cache, oldest);
    }
    return oldest != NULL;
}

int file_cache_open(struct file_cache *cache, struct cached_file *slot, const char *path,
                    enum fs_mode mode, struct error *error)
{
    ASSERT(slot->file == NULL);
    if (cache->count == cache->capacity) {
        file_cache_evict(cache);
    }
    int rc;
    do {
        rc = fs_open(cache->fs, path, mode, &slot->file, error);
        if (rc == 0 && slot->file->is_scarce && cache->count > 0) {
            fs_close(slot->file);
            rc = -EMFILE;
        }
    } while ((rc == -EMFILE || rc == -ENFILE) && file_cache_evict(cache));

    if (rc == 0) {
        list_append(&cache->files, &slot->link);
        cache->count++;
    }
    return rc;
}

void file_cache_close(struct file_cache *cache, struct cached_file *slot)
{
    if (slot->file != NULL) {
        fs_close(slot->file);
        slot->file = NULL;
        list_remove(&slot->link);
        cache->count--;
    }
}
