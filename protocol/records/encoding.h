/* protocol/records/encoding.h: the bytes of one record. Private to this folder.
 *
 * A record is its length, an unused attribute byte, its timestamp and offset as differences from
 * the batch's, a key, a value and a counted list of headers. Numbers and lengths are zigzag
 * varints. Everything is inline, because validation walks every record that is produced. */
#ifndef PROTOCOL_RECORDS_ENCODING_H
#define PROTOCOL_RECORDS_ENCODING_H

#include "protocol/records/record.h"

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* Timestamps and offsets wrap as Java's do, so that any two have a difference. */
ALWAYS_INLINE int64_t wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

ALWAYS_INLINE int64_t wrapping_subtract(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

ALWAYS_INLINE uint64_t zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

ALWAYS_INLINE int64_t unzigzag(uint64_t raw)
{
    return (int64_t)((raw >> 1) ^ (0 - (raw & 1)));
}

ALWAYS_INLINE size_t number_size(int64_t value)
{
    return (size_t)(63 - __builtin_clzll(zigzag(value) | 1)) / 7 + 1;
}

ALWAYS_INLINE uint8_t *put_number(uint8_t *to, int64_t value)
{
    uint64_t raw = zigzag(value);
    for (; raw >= 0x80; raw >>= 7) {
        *to++ = (uint8_t)(raw | 0x80);
    }
    *to = (uint8_t)raw;
    return to + 1;
}

ALWAYS_INLINE size_t field_size(struct bytes field)
{
    return number_size((int64_t)field.size) + field.size;
}

ALWAYS_INLINE uint8_t *put_field(uint8_t *to, struct bytes field)
{
    if (field.data == NULL) {
        return put_number(to, -1);
    }
    to = put_number(to, (int64_t)field.size);
    memcpy(to, field.data, field.size);
    return to + field.size;
}

/* The `take` functions advance `*at` and never read at or past `end`. */

/* A number of at most `bits` bits, 32 or 64. */
ALWAYS_INLINE bool take_number(const uint8_t **at, const uint8_t *end, int bits, int64_t *value)
{
    const uint8_t *next = *at;
    if (UNLIKELY(next == end)) {
        return false;
    }
    uint64_t raw = *next++;
    if (raw >= 0x80) {
        if (UNLIKELY(next == end)) {
            return false;
        }
        uint64_t byte = *next++;
        raw += (byte - 1) << 7; /* The 1 cancels the continuation bit of the byte before. */
        for (int shift = 14; UNLIKELY(byte >= 0x80); shift += 7) {
            if (next == end) {
                return false;
            }
            byte = *next++;
            if (bits - shift < 7 && byte >> (bits - shift) != 0) {
                return false;
            }
            raw += (byte - 1) << shift;
        }
    }
    *at = next;
    *value = unzigzag(raw);
    return true;
}

/* A length and that many bytes. Like Kafka, this takes any negative length for null. */
ALWAYS_INLINE bool take_field(const uint8_t **at, const uint8_t *end, struct bytes *field)
{
    int64_t size = 0;
    if (UNLIKELY(!take_number(at, end, 32, &size) || size > end - *at)) {
        return false;
    }
    *field = size < 0 ? BYTES_NULL : (struct bytes){*at, (size_t)size};
    *at += field->size;
    return true;
}

ALWAYS_INLINE bool take_header(const uint8_t **at, const uint8_t *end, struct record_header *header)
{
    struct bytes key;
    if (!take_field(at, end, &key) || key.data == NULL) {
        return false;
    }
    header->key = bytes_str(key);
    return take_field(at, end, &header->value);
}

/* The headers, which must reach exactly to `end`. */
ALWAYS_INLINE bool take_headers(const uint8_t *at, const uint8_t *end,
                                struct record_headers *headers)
{
    int64_t count = 0;
    if (UNLIKELY(!take_number(&at, end, 32, &count) || count < 0)) {
        return false;
    }
    *headers = (struct record_headers){(int32_t)count, {at, (size_t)(end - at)}};
    for (struct record_header header; count > 0; count--) {
        if (!take_header(&at, end, &header)) {
            return false;
        }
    }
    return at == end;
}

/* Parses a record's `body`, the bytes after its length. The timestamp and the offset come out as
 * differences. */
ALWAYS_INLINE bool parse_record_body(struct bytes body, struct record *record)
{
    if (UNLIKELY(body.size == 0)) {
        return false;
    }
    const uint8_t *at = body.data + 1;
    const uint8_t *end = body.data + body.size;
    return take_number(&at, end, 64, &record->timestamp_ms) &&
           take_number(&at, end, 32, &record->offset) && take_field(&at, end, &record->key) &&
           take_field(&at, end, &record->value) && take_headers(at, end, &record->headers);
}

#endif
