/* storage/cleaner/compaction.h: compacts one log up to an offset, in as many passes as it takes.
 *
 * Workers read and write; the loop swaps each finished group of segments in. Every swap leaves a
 * log that is correct by itself, so a compaction may stop or be lost in a crash at any point. */
#ifndef STORAGE_CLEANER_COMPACTION_H
#define STORAGE_CLEANER_COMPACTION_H

#include "base/executor.h"
#include "storage/cleaner/pass.h"

struct compaction {
    /* `rc` is 0; -ECANCELED if it was cancelled or the log changed under it, so that it is worth
     * another try; or a failure, which `error` then describes. May free the compaction. */
    void (*done)(struct compaction *compaction, int rc);
    void *context;
    struct error error;

    struct log *log;
    int64_t end_offset;
    size_t budget_bytes;
    int pass_count;
    int64_t started_ms;
    int64_t size_before_bytes;

    struct pass pass;
    struct job job;
    int rc;
};

/* Takes a compaction that is zeroed but for `done` and `context`, a usable log, the base of one of
 * its segments and the memory for keys. `done` is never called from inside this call. */
void compaction_start(struct compaction *compaction, struct log *log, int64_t end_offset,
                      size_t budget_bytes);

/* No more is swapped in, and `done` follows soon. */
void compaction_cancel(struct compaction *compaction);

#endif
