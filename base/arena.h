/* base/arena.h: memory that is handed out piece by piece and released all at once.
 *
 * A zeroed arena is ready for use. An arena must not be moved while it holds memory. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdalign.h>
#include <stdarg.h>

#include "base/alloc.h"
#include "base/bytes.h"

enum { ARENA_ALIGNMENT = alignof(max_align_t) };

struct arena_chunk;

struct arena {
    uint8_t *next;
    size_t room_bytes;
    size_t used_bytes; /* Handed out so far. Whoever allocates for a client caps this. */
    struct arena_chunk *chunks;
};

/* Starts the arena in `memory`, which is aligned for any type, so that small uses never reach the
 * heap. */
void arena_init(struct arena *arena, void *memory, size_t size);

/* Releases everything and leaves a zeroed arena. */
void arena_fini(struct arena *arena);

/* For arena_take, when `size` is more than the room. */
ALLOCATES void *arena_take_from_heap(struct arena *arena, size_t size);

/* Aligned for any type and never NULL, even for size 0. Only arena_alloc clears the memory. */
ALLOCATES static inline void *arena_take(struct arena *arena, size_t size)
{
    ASSERT(size < SIZE_MAX / 2);
    size = (MAX(size, 1) + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    arena->used_bytes += size;
    if (UNLIKELY(size > arena->room_bytes)) {
        return arena_take_from_heap(arena, size);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room_bytes -= size;
    return memory;
}

ALLOCATES void *arena_alloc(struct arena *arena, size_t count, size_t size);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (size_t)(count), sizeof(type)))

/* Copies keep null as null. Text is also terminated, so that its `data` serves as a C string. */
struct str arena_copy_str(struct arena *arena, struct str text);
struct bytes arena_copy_bytes(struct arena *arena, struct bytes bytes);
struct str arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
struct str arena_vformat(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);

#endif
