/* base/map.h: a hash map from bytes to pointers that iterates in the order of insertion.
 *
 * A zeroed map is empty. The map owns neither keys nor values: a key usually points into its
 * value, and must stay valid and unchanged while it is in the map. Values are never NULL. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/bytes.h"

struct map_entry;

struct map {
    size_t count;
    struct map_entry *entries; /* In order of insertion, with holes where keys were removed. */
    uint32_t *slots;           /* Open addressing; 0 is free, n is entries[n - 1]. */
    uint32_t used;
    uint32_t capacity;
};

/* Frees the map's own memory and leaves it empty. */
void map_fini(struct map *map);

/* NULL if absent. */
void *map_get(const struct map *map, struct bytes key);

/* Adds or replaces both key and value. Returns the value that was replaced, or NULL. */
void *map_put(struct map *map, struct bytes key, void *value);

/* Returns the value that was removed, or NULL. */
void *map_remove(struct map *map, struct bytes key);

/* The next value, or NULL at the end. Start with a zero cursor. Any key may be removed during a
 * walk; none may be added. */
void *map_next(const struct map *map, size_t *cursor);

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses. */

/* Declares `type *value`. `break` and `continue` work as usual. */
#define MAP_FOR_EACH(map, type, value)                                                \
    for (size_t value##_cursor = 0, value##_once = 1; value##_once; value##_once = 0) \
        for (type *value = map_next(map, &value##_cursor); value != NULL;             \
             value = map_next(map, &value##_cursor))

/* NOLINTEND(bugprone-macro-parentheses) */

/* Quick and well mixed, but not cryptographic and not stable between releases: never store it. */
uint64_t hash_bytes(struct bytes bytes, uint64_t seed);

#endif
