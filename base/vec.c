/* base/vec.c: the untyped halves of the vector macros. */
#include "base/vec.h"

#include <string.h>

void vec_open_gap(void *items, size_t *count, size_t index, size_t item_size)
{
    ASSERT(index <= *count);
    uint8_t *gap = (uint8_t *)items + index * item_size;
    memmove(gap + item_size, gap, (*count - index) * item_size);
    *count += 1;
}

void vec_remove(void *items, size_t *count, size_t index, size_t removed, size_t item_size)
{
    ASSERT(index <= *count && removed <= *count - index);
    if (removed == 0) {
        return;
    }
    uint8_t *gap = (uint8_t *)items + index * item_size;
    *count -= removed;
    memmove(gap, gap + removed * item_size, (*count - index) * item_size);
}

void sort_items(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}
