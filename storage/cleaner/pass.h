/* storage/cleaner/pass.h: the work on files of one pass over a log.
 *
 * A pass learns as many dirty keys as fit in its memory, and then rewrites the segments up to the
 * last of them, oldest first, a group at a time. The two steps block, and are meant for a worker;
 * everything else is for the loop thread, between steps. */
#ifndef STORAGE_CLEANER_PASS_H
#define STORAGE_CLEANER_PASS_H

#include <stdatomic.h>

#include "config/topic_config.h"
#include "storage/cleaner/sieve.h"

/* Must not move after pass_init. */
struct pass {
    struct sieve sieve;
    struct topic_config config;
    struct segment_vec segments;   /* Held, until their group is done; then NULL. */
    VEC(struct summary) summaries; /* Of those. */

    size_t group_first; /* The segments that the next pass_rewrite merges. */
    size_t group_end;
    struct segment *draft;
    bool changed; /* pass_rewrite found that the draft is to replace the group. */

    struct segment *damaged; /* After a failed step: the segment that needs repair, or NULL. */
    atomic_bool cancelled;   /* Set it at any time to have a step return -ECANCELED soon. */
};

/* Takes the segments of a usable log below `end_offset`, which is the base of one. */
void pass_init(struct pass *pass, struct log *log, int64_t end_offset, size_t budget_bytes);

/* Also after the log has closed. */
void pass_fini(struct pass *pass);

int pass_learn(struct pass *pass, struct error *error);

/* Moves on to the next group, and makes its draft. False if none is left. */
bool pass_next_group(struct pass *pass, struct log *log);

int pass_rewrite(struct pass *pass, struct error *error);

/* Puts the result into the log. False if the log no longer has the group. */
bool pass_swap(struct pass *pass, struct log *log);

#endif
