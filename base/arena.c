/* base/arena.c: a bump allocator over a list of chunks. */
#include "base/arena.h"

#include <stdio.h>

enum {
    MIN_CHUNK_BYTES = 4096,
    MAX_CHUNK_BYTES = 1024 * 1024,
};

struct arena_chunk {
    struct arena_chunk *next;
    alignas(max_align_t) uint8_t memory[];
};

void arena_init(struct arena *arena, void *memory, size_t size)
{
    *arena = (struct arena){.next = memory, .room_bytes = size};
}

void arena_fini(struct arena *arena)
{
    struct arena_chunk *chunk = arena->chunks;
    while (chunk != NULL) {
        struct arena_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
    *arena = (struct arena){0};
}

static uint8_t *add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = xmalloc(sizeof *chunk + size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->memory;
}

void *arena_take_from_heap(struct arena *arena, size_t size)
{
    size_t chunk_bytes = MIN(MAX(arena->used_bytes - size, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES);
    if (size > chunk_bytes / 2) {
        return add_chunk(arena, size); /* A chunk of its own keeps the current one's room in use. */
    }
    uint8_t *memory = add_chunk(arena, chunk_bytes);
    arena->next = memory + size;
    arena->room_bytes = chunk_bytes - size;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    ASSERT(!__builtin_mul_overflow(count, size, &total));
    return memset(arena_take(arena, total), 0, total);
}

struct str arena_copy_str(struct arena *arena, struct str text)
{
    if (text.data == NULL) {
        return STR_NULL;
    }
    char *copy = arena_take(arena, text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (struct str){copy, text.size};
}

struct bytes arena_copy_bytes(struct arena *arena, struct bytes bytes)
{
    return str_bytes(arena_copy_str(arena, bytes_str(bytes)));
}

struct str arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    ASSERT(size >= 0);

    char *text = arena_take(arena, (size_t)size + 1);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    return (struct str){text, (size_t)size};
}

struct str arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
