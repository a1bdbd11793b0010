/* storage/log_state.c: follows a log's batches into its segments, producers and epochs. */
#include "storage/log_state.h"

#include "storage/index.h"
#include "storage/scanner.h"

void log_state_init(struct log_state *state)
{
    *state = (struct log_state){.delete_horizon_ms = INT64_MAX};
    producers_init(&state->producers);
}

void log_state_fini(struct log_state *state)
{
    for (size_t i = 0; i < state->segments.count; i++) {
        segment_release(state->segments.items[i]);
    }
    VEC_FINI(&state->segments);
    VEC_FINI(&state->epochs);
    producers_fini(&state->producers);
    log_state_init(state);
}

void log_state_apply(struct log_state *state, const struct batch *batch,
                     int32_t index_interval_bytes)
{
    struct segment *segment = VEC_LAST(&state->segments);
    struct aborted_transaction aborted;

    segment_add_batch(segment, &batch->header, index_interval_bytes);
    if (producers_apply(&state->producers, batch, &aborted)) {
        segment_add_aborted(segment, &aborted);
    }
    epochs_begin(&state->epochs, batch->header.leader_epoch, batch->header.base_offset);
    state->end_offset = segment->summary.end_offset;
}

/* The limit keeps the cost small beside that of writing the segment that has just ended. */
static void keep_producers(const struct log_state *state, struct segment *next)
{
    enum { ALWAYS_KEPT = 64, SEGMENT_BYTES_PER_PRODUCER = 64 << 10 };
    int64_t most =
        ALWAYS_KEPT + (VEC_LAST(&state->segments)->summary.size_bytes / SEGMENT_BYTES_PER_PRODUCER);

    if (state->producers.by_id.count <= (size_t)most) {
        struct buffer stored = {0};
        log_state_encode_producers(&state->producers, &stored);
        next->producers_before = bytes_clone(buffer_bytes(&stored));
        buffer_fini(&stored);
    }
}

void log_state_push(struct log_state *state, struct segment *segment)
{
    if (state->segments.count > 0) {
        segment_seal(VEC_LAST(&state->segments));
        keep_producers(state, segment);
    }
    VEC_PUSH(&state->segments, segment);
    state->end_offset = segment->summary.base_offset;
}

size_t log_state_find_segment(const struct log_state *state, int64_t offset)
{
    size_t low = 0;
    size_t high = state->segments.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (state->segments.items[middle]->summary.base_offset <= offset) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

struct aborted_vec VEC_OF(struct aborted_transaction);

static int replay_segment(struct segment *segment, struct producers *producers,
                          struct aborted_vec *aborted, struct error *error)
{
    struct scanner scanner;
    struct batch batch;
    struct aborted_transaction transaction;

    int rc = scanner_open(&scanner, segment, &segment->summary, error);
    while (rc >= 0 && (rc = scanner_next(&scanner, &batch, error)) != 0) {
        if (rc == -EBADMSG) {
            segment->damaged = true;
            rc = scanner_skip_damage(&scanner, error);
        } else if (rc > 0 && producers_apply(producers, &batch, &transaction)) {
            VEC_PUSH(aborted, transaction);
        }
    }
    scanner_close(&scanner);
    producers_set_high_watermark(producers, segment->summary.end_offset);
    return rc;
}

static int replay(const struct log_state *state, struct producers *producers,
                  struct aborted_vec *aborted, struct error *error)
{
    int rc = 0;
    producers_init(producers);
    for (size_t i = 0; rc == 0 && i < state->segments.count; i++) {
        rc = replay_segment(state->segments.items[i], producers, aborted, error);
    }
    return rc;
}

int log_state_replay_producers(struct log_state *state, struct error *error)
{
    struct producers producers;
    struct aborted_vec aborted = {0};

    int rc = replay(state, &producers, &aborted, error);
    if (rc == 0) {
        producers_move(&state->producers, &producers);
    }
    producers_fini(&producers);
    VEC_FINI(&aborted);
    return rc;
}

int log_state_replay_aborted(struct log_state *state, struct error *error)
{
    struct producers producers;
    struct aborted_vec aborted = {0};

    int rc = replay(state, &producers, &aborted, error);
    for (size_t i = 0, next = 0; rc == 0 && i < state->segments.count; i++) {
        struct segment *segment = state->segments.items[i];
        index_clear(segment, INDEX_ABORTED);
        while (next < aborted.count &&
               aborted.items[next].last_offset < segment->summary.end_offset) {
            segment_add_aborted(segment, &aborted.items[next++]);
        }
    }
    producers_fini(&producers);
    VEC_FINI(&aborted);
    return rc;
}
