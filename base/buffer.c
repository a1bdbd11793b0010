/* base/buffer.c: a growable run of bytes. */
#include "base/buffer.h"

#include <stdio.h>

#include "base/alloc.h"

enum { MIN_CAPACITY = 256 };

void buffer_fini(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
    ASSERT(extra < SIZE_MAX / 2 - buffer->size);
    size_t doubled = MAX(buffer->capacity * 2, MIN_CAPACITY);
    buffer->capacity = MAX(buffer->size + extra, doubled);
    buffer->data = xrealloc(buffer->data, buffer->capacity, 1);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    ASSERT(size >= 0);

    char *end = (char *)buffer_reserve(buffer, (size_t)size + 1);
    vsnprintf(end, (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return (const char *)buffer->data;
}

void buffer_consume(struct buffer *buffer, size_t size)
{
    ASSERT(size <= buffer->size);
    buffer->size -= size;
    if (size > 0 && buffer->size > 0) {
        memmove(buffer->data, buffer->data + size, buffer->size);
    }
}
