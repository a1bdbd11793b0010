/* storage/cleaner/key_map.h: the latest offset of each key in a stretch of a log.
 *
 * Keys are kept whole, so two are never taken for one. The map grows as needed, up to a budget; the
 * first key is always accepted, so that compaction advances whatever its size. Any thread. */
#ifndef STORAGE_CLEANER_KEY_MAP_H
#define STORAGE_CLEANER_KEY_MAP_H

#include "base/bytes.h"

/* Keys go in and are looked up this many at a time, so that their cache misses overlap. */
enum { KEY_MAP_STRIDE = 32 };

struct keyed_offset {
    struct bytes key;
    int64_t offset;
};

struct key_map {
    int64_t first_offset; /* The stretch from the first key that was added to the last. */
    int64_t end_offset;
    size_t key_count;
    size_t budget_bytes;

    uint64_t seed;
    uint64_t *slots;
    size_t slot_count;
    uint8_t *entries;
    size_t entry_bytes;
    size_t entry_capacity;
    uint64_t *latest; /* Once sealed: a bit for each offset, set for the last of its key. */
};

/* No key may lie below `first_offset`. */
void key_map_init(struct key_map *map, int64_t first_offset, size_t budget_bytes, uint64_t seed);
void key_map_fini(struct key_map *map);

/* Adds up to KEY_MAP_STRIDE keys, in rising order of offset and from `end_offset` on, and moves
 * that past each. False at the first that does not fit. */
bool key_map_put(struct key_map *map, const struct keyed_offset *items, size_t count);

/* Ends the adding. The next two need a sealed map, and take every offset in the stretch that was
 * not added for a superseded one. */
void key_map_seal(struct key_map *map);

/* For each of up to KEY_MAP_STRIDE records, in rising order of offset, whether the map has its key
 * at a later offset. */
void key_map_find_superseded(const struct key_map *map, const struct keyed_offset *items,
                             size_t count, bool *superseded);

/* Whether all the offsets in [first, end) are known to be superseded without a look at the keys. */
bool key_map_supersedes_all(const struct key_map *map, int64_t first, int64_t end);

/* The memory that counts against the budget. */
size_t key_map_size_bytes(const struct key_map *map);

#endif
