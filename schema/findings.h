/* schema/findings.h: the reasons why one schema cannot read another's data, and the bookkeeping
 * that keeps the search for them within bounds.
 *
 * Zero it and name the two sides. One may serve several comparisons, which then share the limit. */
#ifndef SCHEMA_FINDINGS_H
#define SCHEMA_FINDINGS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"

enum {
    FINDINGS_MAX_KEPT = 20,
    FINDINGS_MAX_STEPS = 20 * 1000 * 1000,
    FINDINGS_MAX_PAIRS = 500 * 1000,
    FINDINGS_MAX_DEPTH = 1000,
};

struct findings {
    const char *reader; /* As in "the new schema". */
    const char *writer;

    size_t count;                      /* All that were found; only the first are kept. */
    char *messages[FINDINGS_MAX_KEPT]; /* "RULE at PATH: explanation" */
    bool is_exhausted;                 /* A limit was reached, so there is no verdict. */

    int trials; /* While it is above zero, alternatives are being tried and nothing is noted. */
    int depth;
    int64_t steps;
    struct buffer path;
    struct map pairs;
    struct arena pair_memory;
};

void findings_fini(struct findings *findings);

static inline size_t findings_kept(const struct findings *findings)
{
    return MIN(findings->count, (size_t)FINDINGS_MAX_KEPT);
}

/* For comparisons */

/* Notes a reason at the current path. Returns false, which is the verdict. */
bool findings_add(struct findings *findings, const char *rule, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Counts work. Returns false once there has been too much. */
bool findings_spend(struct findings *findings, size_t steps);

/* Extends the path, and returns the mark that findings_leave takes to undo that. */
size_t findings_enter(struct findings *findings, const char *separator, struct str name);
void findings_leave(struct findings *findings, size_t mark);

/* A question about two parts of schemas. It has no padding. */
struct pair {
    const void *reader;
    const void *writer;
    uintptr_t aspect;
};

/* Answers with `judge`, at most once in trials and once outside them. A pair that is met again
 * while it is being judged holds, which is what makes recursive types comparable. */
bool findings_judge(struct findings *findings, struct pair pair,
                    bool (*judge)(void *context, struct pair pair), void *context);

void findings_forget_pairs(struct findings *findings);

#endif
