/* storage/producers.h: what a log remembers of its idempotent and transactional producers.
 *
 * The state follows from the log's batches, through the same step when they are appended and when
 * they are recovered. There is no I/O here. */
#ifndef STORAGE_PRODUCERS_H
#define STORAGE_PRODUCERS_H

#include "base/map.h"
#include "storage/log.h"
#include "storage/segment.h"

enum { PRODUCER_REMEMBERED_BATCHES = 5 };

struct producer_batch {
    int32_t first_sequence;
    int32_t last_sequence;
    int64_t base_offset;
    int64_t last_offset;
    int64_t max_timestamp_ms;
};

/* A plain value, so that staging can try batches on a copy. */
struct producer_state {
    int64_t id;
    int16_t epoch; /* -1 until the first batch. */
    int32_t coordinator_epoch;
    int64_t last_offset; /* Of its last batch or marker. */
    int64_t last_timestamp_ms;
    int64_t transaction_first_offset; /* -1 without an open transaction. */
    int32_t batch_count;
    struct producer_batch batches[PRODUCER_REMEMBERED_BATCHES]; /* This epoch's; oldest first. */
};

struct producer {
    struct producer_state state;
    struct list link;
};

/* A transaction whose marker is not below the high watermark yet. */
struct ended_transaction {
    int64_t first_offset;
    int64_t marker_offset;
};

/* Must not move after producers_init. */
struct producers {
    struct map by_id;
    struct list idle;           /* Those without an open transaction, the longest idle first. */
    struct list in_transaction; /* The others, by first offset. */
    VEC(struct ended_transaction) unstable; /* By marker. */
};

static inline bool log_origin_is_client(enum log_origin origin)
{
    return origin == LOG_FROM_CLIENT || origin == LOG_FROM_CLIENT_V2;
}

struct producer_state producer_state_unknown(int64_t id);

/* -1 if it has no batch in this epoch. */
int32_t producer_last_sequence(const struct producer_state *state);

/* The earlier batch that a client's batch repeats, or NULL. */
const struct producer_batch *producer_find_duplicate(const struct producer_state *state,
                                                     const struct batch_header *header);

/* Whether the batch may follow, as log_stage describes. */
enum kafka_error producer_check(const struct producer_state *state, const struct batch *batch,
                                enum log_origin origin, struct error *error);

/* Takes a batch, with its offsets assigned, into the state. */
void producer_advance(struct producer_state *state, const struct batch *batch);

void producers_init(struct producers *producers);

/* These leave `producers` and `from` empty and ready for use. */
void producers_fini(struct producers *producers);
void producers_move(struct producers *to, struct producers *from);

/* NULL if there is none. */
const struct producer_state *producers_find(const struct producers *producers, int64_t id);

/* Takes in any batch of the log. True if it aborts a transaction, which `aborted` then describes.
 */
bool producers_apply(struct producers *producers, const struct batch *batch,
                     struct aborted_transaction *aborted);

/* Adds a state that was stored. Those in a transaction must come in the order of `in_transaction`.
 */
void producers_restore(struct producers *producers, const struct producer_state *state);

/* Forgets those without an open transaction whose last timestamp is at or before the cutoff, and
 * returns whether there were any. */
bool producers_expire(struct producers *producers, int64_t cutoff_ms);

/* Ends the instability of the transactions whose markers are below the watermark. */
void producers_set_high_watermark(struct producers *producers, int64_t offset);

/* INT64_MAX if every transaction is stable. */
int64_t producers_first_unstable_offset(const struct producers *producers);

#endif
