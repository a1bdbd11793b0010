/* storage/cleaner/sieve.h: what compaction leaves of each batch. There is no I/O here.
 *
 * A pass shows the sieve the dirty batches, until they end or its memory is full, so that it learns
 * their keys. Then it sifts every batch from the start of the log to there. */
#ifndef STORAGE_CLEANER_SIEVE_H
#define STORAGE_CLEANER_SIEVE_H

#include "protocol/records/record.h"
#include "storage/cleaner/history.h"
#include "storage/cleaner/key_map.h"

struct sieve {
    struct key_map keys;
    struct history history;
    int64_t dirty_offset;
    int64_t end_offset; /* Records from here on are left alone. Lowered if the keys do not fit. */
    int64_t high_watermark;

    int64_t passed_horizon_ms; /* Tombstones and markers with this horizon or an earlier one go. */
    int64_t new_horizon_ms;
    int64_t advanced_ms;         /* When the clock was last advanced; INT64_MIN if it never was. */
    int64_t advanced_horizon_ms; /* For the batches from before then. */
    int64_t earliest_horizon_ms; /* Among what was kept; INT64_MAX for none. */

    struct codecs codecs;
    VEC(struct record) kept;
    struct buffer rebuilt;
};

enum sifting { SIFTED_WHOLE, SIFTED_CHANGED, SIFTED_AWAY };

struct sifted {
    enum sifting outcome;
    struct batch batch;                        /* Unless it went away. Valid until the next call. */
    const struct aborted_transaction *aborted; /* The index entry that goes with it, or NULL. */
};

/* On the loop thread, for the dirty records of a usable log that lie below `end_offset`. */
void sieve_init(struct sieve *sieve, struct log *log, int64_t end_offset, size_t budget_bytes);
void sieve_fini(struct sieve *sieve);

/* The rest is for one thread at a time. A batch whose records cannot be read gives -EBADMSG or
 * -EMSGSIZE. */

void sieve_begin_learning(struct sieve *sieve);

/* Returns 1, or 0 once the memory is full. */
int sieve_learn(struct sieve *sieve, const struct batch *batch, struct error *error);

void sieve_begin_sifting(struct sieve *sieve);
int sieve_sift(struct sieve *sieve, const struct batch *batch, struct sifted *sifted,
               struct error *error);

#endif
