/* storage/log_state_stored.c: the stored form of a log's state, as docs/storage.md gives it.
 *
 * Each part is listed once, in a function that writes or reads according to the cursor, so the two
 * directions cannot drift apart. */
#include "protocol/records/crc32c.h"
#include "storage/index.h"
#include "storage/log_state.h"

enum { STORED_VERSION = 1, CRC_BYTES = 4 };

struct cursor {
    struct buffer *out; /* NULL when reading. */
    struct bytes rest;
    bool failed;
};

/* Writes `value` as a zigzag varint and returns it, or reads one that lies within the bounds. */
static int64_t transfer(struct cursor *cursor, int64_t value, int64_t least, int64_t most)
{
    if (cursor->out != NULL) {
        uint64_t bits = ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
        do {
            *buffer_extend(cursor->out, 1) = (uint8_t)((bits & 0x7f) | (bits > 0x7f ? 0x80 : 0));
            bits >>= 7;
        } while (bits != 0);
        return value;
    }

    uint64_t bits = 0;
    for (size_t i = 0; i < cursor->rest.size && i < 10 && !cursor->failed; i++) {
        bits |= (uint64_t)(cursor->rest.data[i] & 0x7f) << (7 * i);
        if (cursor->rest.data[i] < 0x80) {
            cursor->rest = bytes_slice(cursor->rest, i + 1, cursor->rest.size - i - 1);
            value = (int64_t)((bits >> 1) ^ (0 - (bits & 1)));
            cursor->failed = value < least || value > most;
            return cursor->failed ? least : value;
        }
    }
    cursor->failed = true;
    return least;
}

static void transfer_64(struct cursor *cursor, int64_t *value, int64_t least)
{
    *value = transfer(cursor, *value, least, INT64_MAX);
}

static void transfer_32(struct cursor *cursor, int32_t *value, int32_t least)
{
    *value = (int32_t)transfer(cursor, *value, least, INT32_MAX);
}

static size_t transfer_count(struct cursor *cursor, size_t count)
{
    return (size_t)transfer(cursor, (int64_t)count, 0, (int64_t)cursor->rest.size);
}

static void transfer_version(struct cursor *cursor)
{
    transfer(cursor, STORED_VERSION, STORED_VERSION, STORED_VERSION);
}

/* The numbers that stand before the lists. */
struct head {
    int64_t start_offset;
    int64_t end_offset;
    int64_t cleaned_offset;
    int64_t delete_horizon_ms;
    int64_t last_generation;
};

static void transfer_head(struct cursor *cursor, struct head *head)
{
    transfer_version(cursor);
    transfer_64(cursor, &head->start_offset, 0);
    transfer_64(cursor, &head->end_offset, head->start_offset);
    transfer_64(cursor, &head->cleaned_offset, 0);
    transfer_64(cursor, &head->delete_horizon_ms, INT64_MIN);
    head->last_generation = transfer(cursor, head->last_generation, 0, SEGMENT_MAX_GENERATION);
}

static void transfer_summary(struct cursor *cursor, struct summary *summary, int64_t least_base)
{
    transfer_64(cursor, &summary->base_offset, least_base);
    transfer_64(cursor, &summary->end_offset, summary->base_offset);
    transfer_64(cursor, &summary->generation, 0);
    summary->size_bytes = transfer(cursor, summary->size_bytes, 0, INT32_MAX);
    summary->has_gaps = transfer(cursor, summary->has_gaps, 0, 1) != 0;
    summary->sealed = transfer(cursor, summary->sealed, 0, 1) != 0;
    transfer_64(cursor, &summary->first_timestamp_ms, BATCH_NO_TIMESTAMP);
    transfer_64(cursor, &summary->max_timestamp_ms, BATCH_NO_TIMESTAMP);
    transfer_64(cursor, &summary->max_timestamp_offset, summary->base_offset);
    transfer_64(cursor, &summary->created_ms, INT64_MIN);
    transfer_64(cursor, &summary->modified_ms, INT64_MIN);
    transfer_64(cursor, &summary->unindexed_bytes, 0);
    transfer_64(cursor, &summary->indexed_timestamp_ms, BATCH_NO_TIMESTAMP);
    for (int kind = 0; kind < INDEX_KIND_COUNT; kind++) {
        struct index_extent *extent = &summary->indexes[kind];
        transfer_32(cursor, &extent->count, 0);
        extent->crc = (uint32_t)transfer(cursor, extent->crc, 0, UINT32_MAX);
    }
}

static void transfer_epoch(struct cursor *cursor, struct epoch_start *start)
{
    transfer_32(cursor, &start->epoch, 0);
    transfer_64(cursor, &start->offset, 0);
}

static void transfer_producer(struct cursor *cursor, struct producer_state *state)
{
    transfer_64(cursor, &state->id, 0);
    state->epoch = (int16_t)transfer(cursor, state->epoch, INT16_MIN, INT16_MAX);
    transfer_32(cursor, &state->coordinator_epoch, INT32_MIN);
    transfer_64(cursor, &state->last_offset, -1);
    transfer_64(cursor, &state->last_timestamp_ms, INT64_MIN);
    transfer_64(cursor, &state->transaction_first_offset, -1);
    state->batch_count =
        (int32_t)transfer(cursor, state->batch_count, 0, PRODUCER_REMEMBERED_BATCHES);
    for (int32_t i = 0; i < state->batch_count; i++) {
        struct producer_batch *batch = &state->batches[i];
        transfer_32(cursor, &batch->first_sequence, INT32_MIN);
        transfer_32(cursor, &batch->last_sequence, INT32_MIN);
        transfer_64(cursor, &batch->base_offset, 0);
        transfer_64(cursor, &batch->last_offset, batch->base_offset);
        transfer_64(cursor, &batch->max_timestamp_ms, INT64_MIN);
    }
}

static void write_each_producer(struct cursor *cursor, const struct list *producers)
{
    LIST_FOR_EACH (producers, struct producer, link, producer) {
        struct producer_state copy = producer->state;
        transfer_producer(cursor, &copy);
    }
}

static void write_producers(struct cursor *cursor, const struct producers *producers)
{
    transfer_count(cursor, producers->by_id.count);
    write_each_producer(cursor, &producers->idle);
    write_each_producer(cursor, &producers->in_transaction);
}

static void append_crc(struct buffer *out, size_t start)
{
    uint32_t crc = crc32c(bytes_slice(buffer_bytes(out), start, out->size - start));
    store_be32(buffer_extend(out, CRC_BYTES), (int32_t)crc);
}

void log_state_encode(const struct log_state *state, struct buffer *out)
{
    struct cursor cursor = {.out = out};
    size_t start = out->size;

    transfer_head(&cursor,
                  &(struct head){state->start_offset, state->end_offset, state->cleaned_offset,
                                 state->delete_horizon_ms, state->last_generation});
    transfer_count(&cursor, state->segments.count);
    for (size_t i = 0; i < state->segments.count; i++) {
        struct summary copy = state->segments.items[i]->summary;
        transfer_summary(&cursor, &copy, 0);
    }
    transfer_count(&cursor, state->epochs.count);
    for (size_t i = 0; i < state->epochs.count; i++) {
        struct epoch_start copy = state->epochs.items[i];
        transfer_epoch(&cursor, &copy);
    }
    write_producers(&cursor, &state->producers);
    append_crc(out, start);
}

void log_state_encode_producers(const struct producers *producers, struct buffer *out)
{
    struct cursor cursor = {.out = out};
    size_t start = out->size;

    transfer_version(&cursor);
    write_producers(&cursor, producers);
    append_crc(out, start);
}

/* The cursor has failed if the checksum is wrong. */
static struct cursor begin_reading(struct bytes stored)
{
    if (stored.size < CRC_BYTES) {
        return (struct cursor){.failed = true};
    }
    struct bytes rest = bytes_slice(stored, 0, stored.size - CRC_BYTES);
    bool is_sound = crc32c(rest) == (uint32_t)load_be32(stored.data + rest.size);
    return (struct cursor){.rest = rest, .failed = !is_sound};
}

static void read_producers(struct cursor *cursor, struct producers *producers)
{
    for (size_t left = transfer_count(cursor, 0); left > 0 && !cursor->failed; left--) {
        struct producer_state producer = {0};
        transfer_producer(cursor, &producer);
        producers_restore(producers, &producer);
    }
}

static void read_segments(struct cursor *cursor, struct log_state *state, struct folder *folder)
{
    int64_t least_base = 0;
    for (size_t left = transfer_count(cursor, 0); left > 0 && !cursor->failed; left--) {
        struct summary summary = {0};
        transfer_summary(cursor, &summary, least_base);
        least_base = summary.end_offset;

        struct segment *segment = segment_new(folder, summary, PLACE_LIVE);
        for (enum index_kind kind = 0; kind < INDEX_KIND_COUNT; kind++) {
            index_inherit(segment, kind);
        }
        segment->synced_bytes = summary.size_bytes;
        segment->inherited_bytes = summary.size_bytes;
        VEC_PUSH(&state->segments, segment);
    }
    cursor->failed |= least_base != state->end_offset;
}

bool log_state_decode(struct log_state *state, struct bytes stored, struct folder *folder)
{
    struct cursor cursor = begin_reading(stored);
    struct head head = {0};

    transfer_head(&cursor, &head);
    state->start_offset = head.start_offset;
    state->end_offset = head.end_offset;
    state->cleaned_offset = head.cleaned_offset;
    state->delete_horizon_ms = head.delete_horizon_ms;
    state->last_generation = head.last_generation;

    read_segments(&cursor, state, folder);
    for (size_t left = transfer_count(&cursor, 0); left > 0 && !cursor.failed; left--) {
        struct epoch_start start = {0};
        transfer_epoch(&cursor, &start);
        epochs_begin(&state->epochs, start.epoch, start.offset);
    }
    read_producers(&cursor, &state->producers);

    if (cursor.failed || cursor.rest.size > 0) {
        log_state_fini(state);
        return false;
    }
    return true;
}

bool log_state_decode_producers(struct producers *producers, struct bytes stored)
{
    struct cursor cursor = begin_reading(stored);
    struct producers read;

    producers_init(&read);
    transfer_version(&cursor);
    read_producers(&cursor, &read);
    bool is_sound = !cursor.failed && cursor.rest.size == 0;
    if (is_sound) {
        producers_move(producers, &read);
    }
    producers_fini(&read);
    return is_sound;
}
