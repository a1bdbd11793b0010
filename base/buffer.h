/* base/buffer.h: bytes on the heap that grow at the end.
 *
 * A zeroed buffer is empty. Growing may move `data`. Set `size` to drop bytes from the end. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>

#include "base/bytes.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

/* Frees the memory and leaves an empty buffer. */
void buffer_fini(struct buffer *buffer);

COLD void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. `size` stays as it is. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (UNLIKELY(buffer->data == NULL || extra > buffer->capacity - buffer->size)) {
        buffer_grow(buffer, extra);
    }
    return buffer->data + buffer->size;
}

/* Adds `extra` bytes for the caller to fill. */
static inline uint8_t *buffer_extend(struct buffer *buffer, size_t extra)
{
    uint8_t *added = buffer_reserve(buffer, extra);
    buffer->size += extra;
    return added;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size > 0) {
        ASSERT(data != NULL);
        memcpy(buffer_extend(buffer, size), data, size);
    }
}

/* Never null. Valid until the buffer next changes. */
static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return buffer->data != NULL ? (struct bytes){buffer->data, buffer->size} : BYTES("");
}

static inline struct str buffer_str(const struct buffer *buffer)
{
    return bytes_str(buffer_bytes(buffer));
}

void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The contents as a C string, valid until the buffer next changes. */
const char *buffer_text(struct buffer *buffer);

/* Drops `size` bytes from the front. */
void buffer_consume(struct buffer *buffer, size_t size);

#endif
