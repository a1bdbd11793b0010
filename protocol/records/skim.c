/* protocol/records/skim.c: the loop that nearly every produced record passes through. */
#include "protocol/records/skim.h"

#include "base/endian.h"
#include "protocol/records/encoding.h"

enum {
    TOO_LONG = 1 << 30,
    /* The processor cannot know where the next record starts before it has read this one. But
     * records tend to be of one size, so the start of a later one is worth guessing at. */
    RECORDS_AHEAD = 8,
};

/* A number as it is stored, in zigzag form, or TOO_LONG if it has more than three bytes. */
ALWAYS_INLINE size_t take_short(const uint8_t *data, size_t *at)
{
    size_t raw = data[(*at)++];
    if (raw >= 0x80) {
        size_t byte = data[(*at)++];
        raw += (byte - 1) << 7;
        if (UNLIKELY(byte >= 0x80)) {
            byte = data[(*at)++];
            raw = byte < 0x80 ? raw + ((byte - 1) << 14) : TOO_LONG;
        }
    }
    return raw;
}

ALWAYS_INLINE bool is_negative(size_t raw)
{
    return (raw & 1) != 0;
}

/* A field whose length is TOO_LONG ends far past its record. */
ALWAYS_INLINE size_t field_bytes(size_t length)
{
    return is_negative(length) ? 0 : length / 2;
}

__attribute__((noinline)) static bool are_headers(const uint8_t *data, size_t at, size_t end)
{
    struct record_headers headers;
    return at < end && take_headers(data + at, data + end, &headers);
}

/* Where the parts of a record are, and what a skim needs of it. */
struct shape {
    size_t start;
    size_t offset_at;
    size_t key_at;          /* Its bytes, after its length. */
    size_t value_length_at; /* Up to `value_at`. */
    size_t value_at;
    size_t end;
    int64_t timestamp_ms;
    bool has_headers;
};

/* Fills in the shape of the record at its `start`. False unless that record is ordinary. */
ALWAYS_INLINE bool take_shape(const struct skim *skim, const uint8_t *data, size_t last_end,
                              int32_t index, struct shape *shape)
{
    size_t at = shape->start;
    size_t length = take_short(data, &at);
    shape->end = at + length / 2;
    if (UNLIKELY(is_negative(length) || length == TOO_LONG || length / 2 > skim->max_record_bytes ||
                 shape->end > last_end)) {
        return false;
    }
    at++; /* The attributes. */

    size_t delta = take_short(data, &at);
    shape->timestamp_ms = wrapping_add(skim->base_timestamp_ms, unzigzag(delta));
    if (UNLIKELY(delta == TOO_LONG || shape->timestamp_ms < skim->earliest_ms ||
                 shape->timestamp_ms > skim->latest_ms)) {
        return false;
    }
    shape->offset_at = at;
    size_t offset = take_short(data, &at);
    if (UNLIKELY(offset == TOO_LONG || offset != 2 * (size_t)index)) {
        return false;
    }

    size_t key_length = take_short(data, &at);
    shape->key_at = at;
    at += field_bytes(key_length);
    if (UNLIKELY(at >= shape->end || (is_negative(key_length) && skim->needs_key))) {
        return false;
    }
    shape->value_length_at = at;
    size_t value_length = take_short(data, &at);
    shape->value_at = at;
    at += field_bytes(value_length);

    shape->has_headers = at + 1 != shape->end || data[at] != 0;
    return LIKELY(!shape->has_headers) || are_headers(data, at, shape->end);
}

/* Of a word that was loaded with load_be64. `count` is from 1 to 8. */
ALWAYS_INLINE uint64_t first_bytes(size_t count)
{
    return UINT64_MAX << (64 - 8 * count);
}

/* Producers under load often send runs of records with one size and one timestamp. Given a sound
 * record without headers, this counts those after it, up to `most`, whose lengths and numbers are
 * the same bytes as its own, but for the first byte of the offset, which counts up. */
ALWAYS_INLINE size_t count_alike(const uint8_t *data, struct shape shape, size_t last_end,
                                 size_t most)
{
    if (shape.key_at - shape.start > sizeof(uint64_t)) {
        return 0;
    }
    const size_t size = shape.end - shape.start;
    const size_t to_length = shape.value_length_at - shape.start;
    const uint64_t front_mask = first_bytes(shape.key_at - shape.start);
    const uint64_t length_mask = first_bytes(shape.value_at - shape.value_length_at);
    const uint64_t step = UINT64_C(2) << (56 - 8 * (shape.offset_at - shape.start));
    const uint64_t length = (uint64_t)load_be64(data + shape.value_length_at);
    uint64_t front = (uint64_t)load_be64(data + shape.start);
    size_t count = 0;

    most = MIN(most, (size_t)(0x7f - (data[shape.offset_at] & 0x7f)) / 2);
    for (size_t at = shape.end; count < most && at + size <= last_end; at += size, count++) {
        front += step;
        if ((((uint64_t)load_be64(data + at) ^ front) & front_mask) != 0 ||
            (((uint64_t)load_be64(data + at + to_length) ^ length) & length_mask) != 0 ||
            data[at + size - 1] != 0) {
            break;
        }
    }
    return count;
}

void skim_records(struct skim *skim)
{
    if (skim->rest.size < SKIM_MARGIN_BYTES) {
        return;
    }
    const uint8_t *data = skim->rest.data;
    const size_t last_end = skim->rest.size - SKIM_MARGIN_BYTES;
    size_t previous_size = 0;
    size_t start = 0;
    int32_t index = skim->index;

    for (struct shape shape; index < skim->count;) {
        shape.start = start;
        if (UNLIKELY(!take_shape(skim, data, last_end, index, &shape))) {
            break;
        }
        size_t size = shape.end - start;
        __builtin_prefetch(data + MIN(start + RECORDS_AHEAD * size, last_end));
        skim->max_timestamp_ms = MAX(skim->max_timestamp_ms, shape.timestamp_ms);
        index++;
        start = shape.end;
        if (size == previous_size && !shape.has_headers) {
            size_t alike = count_alike(data, shape, last_end, (size_t)(skim->count - index));
            index += (int32_t)alike;
            start += alike * size;
        }
        previous_size = size;
    }
    skim->rest = bytes_slice(skim->rest, start, skim->rest.size - start);
    skim->index = index;
}
