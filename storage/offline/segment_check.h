/* storage/offline/segment_check.h: the part of a verification that concerns one segment. */
#ifndef STORAGE_OFFLINE_SEGMENT_CHECK_H
#define STORAGE_OFFLINE_SEGMENT_CHECK_H

#include "protocol/records/compression.h"
#include "storage/offline/verify.h"
#include "storage/segment.h"

static inline void verification_report(struct verification *verification,
                                       const struct error *problem)
{
    verification->problems++;
    verification->report(verification, problem->message);
}

struct segment_check {
    struct verification *verification;
    struct codecs *codecs;
    char *paths[SEGMENT_FILE_COUNT];
    int64_t base_offset;
    const struct summary *listed; /* What the checkpoint says of it, or NULL. */
    int64_t end_offset;           /* Of the segment before; afterwards, of this one. */
};

void segment_check_run(struct segment_check *check);

#endif
