/* storage/recovery.h: brings a log back from its folder, after a clean stop or a crash.
 *
 * Prepare and finish on the loop thread. recovery_run blocks and may be on a worker, provided that
 * nothing else touches the log meanwhile. */
#ifndef STORAGE_RECOVERY_H
#define STORAGE_RECOVERY_H

#include "storage/internal.h"
#include "storage/recovery_progress.h"

struct segment_name_vec VEC_OF(struct segment_name);

struct recovery {
    struct log *log;
    int64_t now_ms;
    bool after_crash;
    struct recovery_progress *progress; /* May be NULL. */

    struct segment_name_vec files; /* The segment files in the folder, by base offset. */
    struct fs_names garbage;       /* For the reaper. */
    int64_t checkpoint_end_offset;
    /* No checkpoint vouches for the files, although one should: gaps and damage are not the end. */
    bool salvages;
    bool changed; /* The state is not what the checkpoint says. */

    int rc;
    struct error error;
};

void recovery_prepare(struct recovery *recovery, struct log *log);
void recovery_run(struct recovery *recovery);

/* Makes the log usable, or returns why it is not. */
int recovery_finish(struct recovery *recovery, struct error *error);

/* The steps of recovery_run that check the segments which the checkpoint lists, and take in the
 * batches past them. */
int recovery_check_listed(struct recovery *recovery, struct error *error);
int recovery_scan_tail(struct recovery *recovery, struct error *error);

#endif
