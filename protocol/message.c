#include "protocol/message.h"

const max_align_t message_no_items;

void *message_items(struct arena *arena, int32_t count, const void *item, size_t size)
{
    ASSERT(count >= 0);
    uint8_t *items = arena_take(arena, (size_t)count * size);
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(items + i * size, item, size);
    }
    return items;
}
