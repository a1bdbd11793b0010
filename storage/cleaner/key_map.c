/* storage/cleaner/key_map.c: a table of slots over packed entries, and a bitmap of the result.
 *
 * A slot is 0, or the top of its key's hash above the position of the entry plus one. An entry is
 * an offset, a length and the key. */
#include "storage/cleaner/key_map.h"

#include "base/alloc.h"
#include "base/map.h"

enum { POSITION_BITS = 40, WORD_BITS = 64, FIRST_SLOT_COUNT = 8 };
enum { AT_OFFSET = 0, AT_KEY_SIZE = 8, AT_KEY = 12 };

#define POSITION_MASK ((UINT64_C(1) << POSITION_BITS) - 1)

void key_map_init(struct key_map *map, int64_t first_offset, size_t budget_bytes, uint64_t seed)
{
    *map = (struct key_map){
        .first_offset = first_offset,
        .end_offset = first_offset,
        .budget_bytes = MIN(budget_bytes, POSITION_MASK),
        .seed = seed,
        .slots = xcalloc(FIRST_SLOT_COUNT, sizeof *map->slots),
        .slot_count = FIRST_SLOT_COUNT,
    };
}

void key_map_fini(struct key_map *map)
{
    free(map->slots);
    free(map->entries);
    free(map->latest);
    *map = (struct key_map){0};
}

/* Entries */

static uint8_t *entry_of(const struct key_map *map, uint64_t slot)
{
    return map->entries + ((slot & POSITION_MASK) - 1);
}

static struct keyed_offset entry_read(const uint8_t *entry)
{
    int64_t offset;
    uint32_t size;
    memcpy(&offset, entry + AT_OFFSET, sizeof offset);
    memcpy(&size, entry + AT_KEY_SIZE, sizeof size);
    return (struct keyed_offset){{entry + AT_KEY, size}, offset};
}

static uint64_t slot_for(uint64_t hash, size_t position)
{
    return (hash & ~POSITION_MASK) | (position + 1);
}

/* The slot that holds `key`, or the free one where it belongs. */
static uint64_t *find_slot(const struct key_map *map, struct bytes key, uint64_t hash)
{
    size_t mask = map->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        uint64_t slot = map->slots[i];
        if (slot == 0 || (((slot ^ hash) & ~POSITION_MASK) == 0 &&
                          bytes_equal(entry_read(entry_of(map, slot)).key, key))) {
            return &map->slots[i];
        }
    }
}

static void hash_and_prefetch(const struct key_map *map, const struct keyed_offset *items,
                              size_t count, uint64_t *hashes)
{
    size_t mask = map->slot_count - 1;

    ASSERT(count <= KEY_MAP_STRIDE);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(items[i].key, map->seed);
        __builtin_prefetch(&map->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = hashes[i] & mask;
        while (map->slots[at] != 0 && ((map->slots[at] ^ hashes[i]) & ~POSITION_MASK) != 0) {
            at = (at + 1) & mask;
        }
        if (map->slots[at] != 0) {
            __builtin_prefetch(entry_of(map, map->slots[at]));
            __builtin_prefetch(entry_of(map, map->slots[at]) + AT_KEY + items[i].key.size);
        }
    }
}

/* Memory */

static size_t bitmap_words(const struct key_map *map, int64_t end_offset)
{
    return (size_t)(end_offset - map->first_offset) / WORD_BITS + 1;
}

static bool fits(const struct key_map *map, size_t slot_count, size_t entry_bytes, int64_t offset)
{
    size_t words = slot_count + bitmap_words(map, offset + 1);
    return map->key_count == 0 || words * sizeof(uint64_t) + entry_bytes <= map->budget_bytes;
}

/* The entries are enough to fill the new table, so the two never exist together. */
static void resize_table(struct key_map *map, size_t slot_count)
{
    free(map->slots);
    map->slots = xcalloc(slot_count, sizeof *map->slots);
    map->slot_count = slot_count;

    for (size_t position = 0; position < map->entry_bytes;) {
        struct bytes key = entry_read(map->entries + position).key;
        uint64_t hash = hash_bytes(key, map->seed);
        *find_slot(map, key, hash) = slot_for(hash, position);
        position += AT_KEY + key.size;
    }
}

/* Adding */

static bool add_key(struct key_map *map, struct keyed_offset item, uint64_t hash)
{
    bool crowded = (map->key_count + 1) * 4 > map->slot_count * 3;
    size_t slot_count = crowded ? map->slot_count * 2 : map->slot_count;
    size_t entry_bytes = map->entry_bytes + AT_KEY + item.key.size;

    if (!fits(map, slot_count, entry_bytes, item.offset)) {
        return false;
    }
    if (crowded) {
        resize_table(map, slot_count);
    }
    if (entry_bytes > map->entry_capacity) {
        /* What is never written to takes no memory, so only the used part counts. */
        size_t doubled = MIN(map->entry_capacity * 2, map->budget_bytes);
        map->entry_capacity = MAX(entry_bytes, doubled);
        map->entries = xrealloc(map->entries, map->entry_capacity, 1);
    }
    *find_slot(map, item.key, hash) = slot_for(hash, map->entry_bytes);

    uint8_t *entry = map->entries + map->entry_bytes;
    uint32_t size = (uint32_t)item.key.size;
    memcpy(entry + AT_OFFSET, &item.offset, sizeof item.offset);
    memcpy(entry + AT_KEY_SIZE, &size, sizeof size);
    memcpy(entry + AT_KEY, item.key.data, size);
    map->entry_bytes = entry_bytes;
    map->key_count++;
    return true;
}

static bool put(struct key_map *map, struct keyed_offset item, uint64_t hash)
{
    if (map->key_count == 0) {
        map->first_offset = item.offset; /* A gap before it needs no bits. */
    }
    uint64_t slot = *find_slot(map, item.key, hash);
    if (slot == 0) {
        return add_key(map, item, hash);
    }
    if (!fits(map, map->slot_count, map->entry_bytes, item.offset)) {
        return false;
    }
    memcpy(entry_of(map, slot) + AT_OFFSET, &item.offset, sizeof item.offset);
    return true;
}

bool key_map_put(struct key_map *map, const struct keyed_offset *items, size_t count)
{
    uint64_t hashes[KEY_MAP_STRIDE];

    hash_and_prefetch(map, items, count, hashes);
    for (size_t i = 0; i < count; i++) {
        ASSERT(items[i].offset >= map->end_offset);
        if (!put(map, items[i], hashes[i])) {
            return false;
        }
        map->end_offset = items[i].offset + 1;
    }
    return true;
}

void key_map_seal(struct key_map *map)
{
    map->latest = xcalloc(bitmap_words(map, map->end_offset), sizeof *map->latest);
    for (size_t position = 0; position < map->entry_bytes;) {
        struct keyed_offset entry = entry_read(map->entries + position);
        size_t bit = (size_t)(entry.offset - map->first_offset);
        map->latest[bit / WORD_BITS] |= UINT64_C(1) << bit % WORD_BITS;
        position += AT_KEY + entry.key.size;
    }
}

/* Asking */

static bool is_latest(const struct key_map *map, int64_t offset)
{
    size_t bit = (size_t)(offset - map->first_offset);
    return (map->latest[bit / WORD_BITS] >> bit % WORD_BITS & 1) != 0;
}

void key_map_find_superseded(const struct key_map *map, const struct keyed_offset *items,
                             size_t count, bool *superseded)
{
    uint64_t hashes[KEY_MAP_STRIDE];
    size_t earlier = 0;

    while (earlier < count && items[earlier].offset < map->first_offset) {
        earlier++;
    }
    hash_and_prefetch(map, items, earlier, hashes);
    for (size_t i = 0; i < earlier; i++) {
        superseded[i] = *find_slot(map, items[i].key, hashes[i]) != 0;
    }
    for (size_t i = earlier; i < count; i++) {
        superseded[i] = items[i].offset < map->end_offset && !is_latest(map, items[i].offset);
    }
}

bool key_map_supersedes_all(const struct key_map *map, int64_t first, int64_t end)
{
    if (first < map->first_offset || end > map->end_offset) {
        return false;
    }
    for (int64_t offset = first; offset < end; offset++) {
        if (is_latest(map, offset)) {
            return false;
        }
    }
    return true;
}

size_t key_map_size_bytes(const struct key_map *map)
{
    size_t words = map->slot_count + bitmap_words(map, map->end_offset);
    return words * sizeof(uint64_t) + map->entry_bytes;
}
