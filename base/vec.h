/* base/vec.h: typed arrays on the heap that grow at the end.
 *
 *     VEC(struct segment *) segments = {0};
 *     VEC_PUSH(&segments, segment);
 *     VEC_FINI(&segments);
 *
 * To pass one around, name it: `struct segment_vec VEC_OF(struct segment *);`. Growing may move
 * `items`, so the pushed item must not be read from the vector itself. The macros evaluate `vec`
 * more than once. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include "base/alloc.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): items may be pointers. */
#define VEC_OF(type)     \
    {                    \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define VEC(type) struct VEC_OF(type)

#define VEC_ITEM_SIZE(vec) sizeof(*(vec)->items)

#define VEC_RESERVE(vec, extra) \
    ((vec)->items =             \
         vec_reserve((vec)->items, (vec)->count + (extra), &(vec)->capacity, VEC_ITEM_SIZE(vec)))

#define VEC_PUSH(vec, ...) (VEC_RESERVE(vec, 1), (void)((vec)->items[(vec)->count++] = __VA_ARGS__))

#define VEC_INSERT(vec, index, ...)                                                             \
    (VEC_RESERVE(vec, 1), vec_open_gap((vec)->items, &(vec)->count, index, VEC_ITEM_SIZE(vec)), \
     (void)((vec)->items[index] = __VA_ARGS__))

/* Removes `removed` items from `index` on, keeping the order of the rest. */
#define VEC_REMOVE(vec, index, removed) \
    vec_remove((vec)->items, &(vec)->count, index, removed, VEC_ITEM_SIZE(vec))

#define VEC_SORT(vec, compare) sort_items((vec)->items, (vec)->count, VEC_ITEM_SIZE(vec), compare)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

/* Frees the memory and leaves an empty vector. */
#define VEC_FINI(vec) \
    (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

ALLOCATES static inline void *vec_reserve(void *items, size_t needed, size_t *capacity,
                                          size_t item_size)
{
    if (LIKELY(items != NULL && needed <= *capacity)) {
        return items;
    }
    size_t doubled = MAX(*capacity * 2, 4);
    *capacity = MAX(needed, doubled);
    return xrealloc(items, *capacity, item_size);
}

void vec_open_gap(void *items, size_t *count, size_t index, size_t item_size);
void vec_remove(void *items, size_t *count, size_t index, size_t removed, size_t item_size);

/* qsort, which also accepts NULL for no items. */
void sort_items(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));

#endif
