/* protocol/wire.h: the numbers and lengths that messages and headers are made of. */
#ifndef PROTOCOL_WIRE_H
#define PROTOCOL_WIRE_H

#include "base/buffer.h"
#include "base/endian.h"

enum {
    WIRE_MAX_VARINT_BYTES = 5,
    WIRE_MAX_FIXED_BYTES = 16,
    WIRE_NULL_LENGTH = -1,
};

/* A cursor whose first fault sticks. From then on it stays where it is and reads zeros, so a
 * caller checks once, after many reads. */
struct wire_reader {
    const uint8_t *next;
    size_t left;
    const char *fault; /* NULL while all is well. */
};

static inline struct wire_reader wire_reader(struct bytes input)
{
    return (struct wire_reader){.next = input.data, .left = input.size};
}

static inline void wire_fail(struct wire_reader *reader, const char *fault)
{
    if (reader->fault == NULL) {
        reader->fault = fault;
    }
    reader->left = 0;
}

/* Null after a fault. */
static inline struct bytes wire_read_bytes(struct wire_reader *reader, size_t size)
{
    if (UNLIKELY(size > reader->left)) {
        wire_fail(reader, "the input ends too soon");
        return BYTES_NULL;
    }
    struct bytes bytes = {reader->next, size};
    reader->next += size;
    reader->left -= size;
    return bytes;
}

/* Always gives `size` readable bytes, from 1 to WIRE_MAX_FIXED_BYTES. */
static inline const uint8_t *wire_read_fixed(struct wire_reader *reader, size_t size)
{
    static const uint8_t zeros[WIRE_MAX_FIXED_BYTES];
    const uint8_t *data = wire_read_bytes(reader, size).data;
    return LIKELY(data != NULL) ? data : zeros;
}

static inline int8_t wire_read_i8(struct wire_reader *reader)
{
    return (int8_t)*wire_read_fixed(reader, sizeof(int8_t));
}

static inline int16_t wire_read_i16(struct wire_reader *reader)
{
    return load_be16(wire_read_fixed(reader, sizeof(int16_t)));
}

static inline int32_t wire_read_i32(struct wire_reader *reader)
{
    return load_be32(wire_read_fixed(reader, sizeof(int32_t)));
}

static inline int64_t wire_read_i64(struct wire_reader *reader)
{
    return load_be64(wire_read_fixed(reader, sizeof(int64_t)));
}

/* Unsigned, seven bits to a byte, lowest first. */
static inline uint32_t wire_read_varint(struct wire_reader *reader)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < WIRE_MAX_VARINT_BYTES; i++) {
        uint8_t byte = *wire_read_fixed(reader, 1);
        value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80 && value <= UINT32_MAX) {
            return LIKELY(reader->fault == NULL) ? (uint32_t)value : 0;
        }
    }
    wire_fail(reader, "a varint has more than 32 bits");
    return 0;
}

static inline void wire_write_i8(struct buffer *output, int8_t value)
{
    *buffer_extend(output, sizeof value) = (uint8_t)value;
}

static inline void wire_write_i16(struct buffer *output, int16_t value)
{
    store_be16(buffer_extend(output, sizeof value), value);
}

static inline void wire_write_i32(struct buffer *output, int32_t value)
{
    store_be32(buffer_extend(output, sizeof value), value);
}

static inline void wire_write_i64(struct buffer *output, int64_t value)
{
    store_be64(buffer_extend(output, sizeof value), value);
}

/* Returns how many bytes it took. */
static inline size_t wire_store_varint(uint8_t to[static WIRE_MAX_VARINT_BYTES], uint32_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        to[size++] = (uint8_t)(value | 0x80);
    }
    to[size++] = (uint8_t)value;
    return size;
}

static inline void wire_write_varint(struct buffer *output, uint32_t value)
{
    size_t size = wire_store_varint(buffer_reserve(output, WIRE_MAX_VARINT_BYTES), value);
    output->size += size;
}

#endif
