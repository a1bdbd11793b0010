/* storage/log_state.h: the part of a log that a checkpoint stores and recovery brings back. */
#ifndef STORAGE_LOG_STATE_H
#define STORAGE_LOG_STATE_H

#include "storage/epochs.h"
#include "storage/producers.h"
#include "storage/segment.h"

/* Must not move after log_state_init. */
struct log_state {
    int64_t start_offset;
    int64_t end_offset;
    int64_t cleaned_offset;    /* Compaction has dealt with everything below this. */
    int64_t delete_horizon_ms; /* The earliest that compaction left pending; INT64_MAX for none. */
    int64_t last_generation;
    struct segment_vec segments; /* By base offset. The last is active; a new log has none. */
    struct producers producers;
    struct epochs epochs;
};

void log_state_init(struct log_state *state);

/* Releases the segments and leaves the state of a new log. */
void log_state_fini(struct log_state *state);

/* Appends the stored form to `out`. */
void log_state_encode(const struct log_state *state, struct buffer *out);

/* Fills a new state, with segments in `folder`. Touches no file. False if the bytes make no sense,
 * which leaves the state new. */
bool log_state_decode(struct log_state *state, struct bytes stored, struct folder *folder);

/* The same for producers alone. A failure leaves them as they were. */
void log_state_encode_producers(const struct producers *producers, struct buffer *out);
bool log_state_decode_producers(struct producers *producers, struct bytes stored);

/* Accounts for a batch that has been written at the end of the last segment. */
void log_state_apply(struct log_state *state, const struct batch *batch,
                     int32_t index_interval_bytes);

/* Seals the last segment and puts an empty one after it. Takes over the reference. */
void log_state_push(struct log_state *state, struct segment *segment);

/* The index of the last segment whose base is at or below `offset`, or else 0. */
size_t log_state_find_segment(const struct log_state *state, int64_t offset);

/* Works out the producers again, or the aborted transactions, from all the batches. Blocks. Damage
 * is passed over and marks its segment. Failure changes nothing else. */
int log_state_replay_producers(struct log_state *state, struct error *error);
int log_state_replay_aborted(struct log_state *state, struct error *error);

#endif
