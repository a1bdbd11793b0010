/* schema/varint.h: the integers that Avro and Protobuf share.
 *
 * The readers take from the front of `rest`, and return false if too little is left. */
#ifndef SCHEMA_VARINT_H
#define SCHEMA_VARINT_H

#include "base/buffer.h"

static inline bool take_slice(struct bytes *rest, uint64_t size, struct bytes *slice)
{
    if (size > rest->size) {
        return false;
    }
    *slice = bytes_slice(*rest, 0, size);
    *rest = bytes_slice(*rest, size, rest->size - size);
    return true;
}

static inline bool take_varint(struct bytes *rest, uint64_t *value)
{
    struct bytes byte;
    *value = 0;
    for (int shift = 0; shift < 64 && take_slice(rest, 1, &byte); shift += 7) {
        *value |= (uint64_t)(byte.data[0] & 0x7F) << shift;
        if (byte.data[0] < 0x80) {
            return true;
        }
    }
    return false;
}

static inline int64_t zigzag_decode(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

static inline uint64_t zigzag_encode(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline bool take_zigzag(struct bytes *rest, int64_t *value)
{
    uint64_t raw;
    bool is_whole = take_varint(rest, &raw);
    *value = zigzag_decode(raw);
    return is_whole;
}

static inline bool take_little_endian(struct bytes *rest, size_t size, uint64_t *value)
{
    struct bytes slice;
    *value = 0;
    if (!take_slice(rest, size, &slice)) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        *value |= (uint64_t)slice.data[i] << (8 * i);
    }
    return true;
}

static inline double real_from_bits(uint64_t bits, bool is_float)
{
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return is_float ? narrow : wide;
}

static inline void append_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *buffer_extend(out, 1) = (uint8_t)(value | 0x80);
    }
    *buffer_extend(out, 1) = (uint8_t)value;
}

static inline void append_little_endian(struct buffer *out, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++) {
        *buffer_extend(out, 1) = (uint8_t)(value >> (8 * i));
    }
}

#endif
