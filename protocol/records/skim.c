/* protocol/records/skim.c: the loop that nearly every produced record passes through. */
#include "protocol/records/skim.h"

#include "protocol/records/encoding.h"

enum {
    TOO_LONG = 1 << 30,
    /* The processor cannot know where the next record starts before it has read this one. But
     * records tend to be of one size, so the start of a later one is worth guessing at. */
    RECORDS_AHEAD = 8,
};

/* A number as it is stored, in zigzag form, or TOO_LONG if it has more than three bytes. */
HOT size_t take_short(const uint8_t *data, size_t *at)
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

HOT bool is_negative(size_t raw)
{
    return (raw & 1) != 0;
}

/* Returns whether the field is there. One that is TOO_LONG ends far past its record. */
HOT bool skip_field(const uint8_t *data, size_t *at)
{
    size_t length = take_short(data, at);
    *at += is_negative(length) ? 0 : length / 2;
    return !is_negative(length);
}

__attribute__((noinline)) static bool are_headers(const uint8_t *data, size_t at, size_t end)
{
    struct record_headers headers;
    return at < end && take_headers(data + at, data + end, &headers);
}

void skim_records(struct skim *skim)
{
    if (skim->rest.size < SKIM_MARGIN_BYTES) {
        return;
    }
    const uint8_t *data = skim->rest.data;
    const size_t last_end = skim->rest.size - SKIM_MARGIN_BYTES;
    const size_t max_length = 2 * MIN(skim->max_record_bytes, TOO_LONG / 4);
    size_t start = 0;
    int32_t index = skim->index;

    for (; index < skim->count; index++) {
        size_t at = start;
        size_t length = take_short(data, &at);
        size_t end = at + length / 2;
        if (UNLIKELY(is_negative(length) || length > max_length || end > last_end)) {
            break;
        }
        __builtin_prefetch(data + MIN(start + RECORDS_AHEAD * (end - start), last_end));

        at++; /* The attributes. */
        size_t delta = take_short(data, &at);
        int64_t timestamp_ms = wrapping_add(skim->base_timestamp_ms, unzigzag(delta));
        if (UNLIKELY(delta == TOO_LONG || timestamp_ms < skim->earliest_ms ||
                     timestamp_ms > skim->latest_ms)) {
            break;
        }
        size_t offset = take_short(data, &at);
        if (UNLIKELY(offset == TOO_LONG || offset != 2 * (size_t)index)) {
            break;
        }
        bool has_key = skip_field(data, &at);
        if (UNLIKELY(at >= end || (!has_key && skim->needs_key))) {
            break;
        }
        skip_field(data, &at);
        if (UNLIKELY(at + 1 != end || data[at] != 0) && !are_headers(data, at, end)) {
            break;
        }
        if (timestamp_ms > skim->max_timestamp_ms) {
            skim->max_timestamp_ms = timestamp_ms;
        }
        start = end;
    }
    skim->rest = bytes_slice(skim->rest, start, skim->rest.size - start);
    skim->index = index;
}
