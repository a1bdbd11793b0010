/* storage/checkpoint.h: stores a log's state, once everything that it describes is durable. */
#ifndef STORAGE_CHECKPOINT_H
#define STORAGE_CHECKPOINT_H

#include "storage/flush.h"

#define CHECKPOINT_NAME "klamm.checkpoint"
enum { CHECKPOINT_MAX_BYTES = 1 << 30 };

/* Must not move after checkpoint_prepare. The outcome is in `flush`. */
struct checkpoint {
    struct flush flush;
    struct buffer stored;
    uint64_t revision;
    struct list waiters;
};

/* Captures the log as it is now, and takes over its checkpoint waiters. */
void checkpoint_prepare(struct checkpoint *checkpoint, struct log *log, enum flush_scope scope);

/* Blocks. Any thread. Many logs are cheaper together than one by one. */
void checkpoints_run(struct checkpoint *checkpoints, size_t count);

/* Moves the files of the segments that the checkpoint has dropped or taken in, completes the
 * waiters, and releases everything. Returns the outcome. */
int checkpoint_finish(struct checkpoint *checkpoint, struct error *error);

#endif
