/* base/map.c: a dense array of entries, found through a table of indexes. */
#include "base/map.h"

#include "base/alloc.h"

/* Twice as many slots as entries keeps probe sequences short and always ends them. */
enum { SLOTS_PER_ENTRY = 2, MIN_CAPACITY = 4 };

struct map_entry {
    struct bytes key;
    void *value; /* NULL once removed; its slot stays taken until the next rebuild. */
    uint64_t hash;
};

/* Folds the two halves of a full product, so that every input bit reaches every output bit. */
static uint64_t fold_multiply(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(struct bytes bytes, uint64_t seed)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = fold_multiply(seed ^ bytes.size ^ golden_ratio, golden_ratio);
    size_t position = 0;

    for (; bytes.size - position >= sizeof(uint64_t); position += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes.data + position, sizeof word);
        hash = fold_multiply(hash ^ word, golden_ratio);
    }
    uint64_t tail = 0;
    for (; position < bytes.size; position++) {
        tail = tail << 8 | bytes.data[position];
    }
    return fold_multiply(fold_multiply(hash ^ tail, golden_ratio), golden_ratio);
}

/* Address randomisation seeds the hash, so that clients cannot prepare colliding names. */
static uint64_t hash_key(struct bytes key)
{
    return hash_bytes(key, (uintptr_t)&hash_bytes);
}

/* The slot that holds `key`, or the free one where it belongs. */
static uint32_t *find_slot(const struct map *map, struct bytes key, uint64_t hash)
{
    size_t mask = (size_t)map->capacity * SLOTS_PER_ENTRY - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        if (map->slots[i] == 0) {
            return &map->slots[i];
        }
        const struct map_entry *entry = &map->entries[map->slots[i] - 1];
        if (entry->hash == hash && entry->value != NULL && bytes_equal(entry->key, key)) {
            return &map->slots[i];
        }
    }
}

static struct map_entry *find_entry(const struct map *map, struct bytes key, uint64_t hash)
{
    uint32_t slot = map->count > 0 ? *find_slot(map, key, hash) : 0;
    return slot != 0 ? &map->entries[slot - 1] : NULL;
}

static void add_entry(struct map *map, struct map_entry entry)
{
    ASSERT(map->entries != NULL && map->used < map->capacity);
    uint32_t *slot = find_slot(map, entry.key, entry.hash);
    map->entries[map->used] = entry;
    *slot = ++map->used;
    map->count++;
}

/* Closes the holes, and sizes the map for twice what it holds. */
static void rebuild(struct map *map)
{
    struct map old = *map;
    uint32_t capacity = MIN_CAPACITY;
    while (capacity < old.count * 2) {
        ASSERT(capacity <= UINT32_MAX / 2);
        capacity *= 2;
    }
    map->entries = xcalloc(capacity, sizeof *map->entries);
    map->slots = xcalloc((size_t)capacity * SLOTS_PER_ENTRY, sizeof *map->slots);
    map->capacity = capacity;
    map->count = map->used = 0;

    for (uint32_t i = 0; i < old.used; i++) {
        if (old.entries[i].value != NULL) {
            add_entry(map, old.entries[i]);
        }
    }
    map_fini(&old);
}

void map_fini(struct map *map)
{
    free(map->entries);
    free(map->slots);
    *map = (struct map){0};
}

void *map_get(const struct map *map, struct bytes key)
{
    const struct map_entry *entry = find_entry(map, key, hash_key(key));
    return entry != NULL ? entry->value : NULL;
}

void *map_put(struct map *map, struct bytes key, void *value)
{
    ASSERT(value != NULL);
    struct map_entry added = {key, value, hash_key(key)};

    struct map_entry *entry = find_entry(map, key, added.hash);
    if (entry != NULL) {
        void *replaced = entry->value;
        *entry = added;
        return replaced;
    }
    if (map->used == map->capacity) {
        rebuild(map);
    }
    add_entry(map, added);
    return NULL;
}

void *map_remove(struct map *map, struct bytes key)
{
    struct map_entry *entry = find_entry(map, key, hash_key(key));
    if (entry == NULL) {
        return NULL;
    }
    void *removed = entry->value;
    entry->value = NULL;
    map->count--;
    return removed;
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->used) {
        void *value = map->entries[(*cursor)++].value;
        if (value != NULL) {
            return value;
        }
    }
    return NULL;
}
