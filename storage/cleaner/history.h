/* storage/cleaner/history.h: what a pass must know of a log's producers and transactions.
 *
 * It is copied from the log on the loop thread, and then belongs to the worker. */
#ifndef STORAGE_CLEANER_HISTORY_H
#define STORAGE_CLEANER_HISTORY_H

#include "base/map.h"
#include "storage/segment.h"

struct log;

struct active_producer {
    int64_t id;
    int64_t last_data_offset; /* -1 if it has no batch in this epoch. */
    int16_t epoch;
};

struct history {
    VEC(struct active_producer) producers;
    VEC(struct aborted_transaction) aborted;
    struct map with_data; /* Ids of the producers that have had a batch since their last marker. */
};

/* Covers the batches below `end_offset`, all of whose transactions must have ended. */
void history_init(struct history *history, struct log *log, int64_t end_offset);
void history_fini(struct history *history);

/* Call before the rest. It sorts, which is why it is left to the worker. */
void history_index(struct history *history);

/* The aborted transaction that this batch or marker belongs to, or NULL. */
const struct aborted_transaction *history_find_aborted(const struct history *history,
                                                       const struct batch_header *header);

/* Whether an active producer's sequence or epoch could not be recovered without this batch. */
bool history_needs_batch(const struct history *history, const struct batch_header *header);

/* Follows the batches of the log in order, from its first. True for a marker whose transaction has
 * no batch left. */
bool history_follow(struct history *history, const struct batch_header *header);

#endif
