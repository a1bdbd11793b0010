/* tests/unit/reliability/model.h: a log under random use, beside a plain list of its records.
 *
 * Every step does the same to both. The disk may fail at any call, and then the list decides what
 * a restart may have lost. */
#ifndef TESTS_UNIT_RELIABILITY_MODEL_H
#define TESTS_UNIT_RELIABILITY_MODEL_H

#include "tests/support/test_log.h"

enum {
    MODEL_KEYS = 12,
    MODEL_PRODUCERS = 3, /* With ids from 1. All but the first are transactional. */
};

/* Its offset is its index. */
struct model_record {
    int key;       /* -1 for a marker. */
    int64_t value; /* Unique; -1 for a tombstone, and for a marker 1 if it commits. */
    int64_t timestamp_ms;
    int64_t producer_id; /* 0 for none. */
    bool ends_batch;
};

struct model {
    struct test_log *t;
    uint64_t seed;
    struct random random;
    VEC(struct model_record) records;
    int64_t next_value;
    int64_t asked_start;   /* The highest that log_advance_start was given. */
    int64_t durable_start; /* As the last sync that succeeded promised. */
    int64_t durable_end;
    int64_t certain_end;       /* Past this lies a commit that failed and could not be undone. */
    bool may_have_stale_index; /* See log_store_now. */
};

enum model_ending { MODEL_CLEAN_STOP, MODEL_KILL, MODEL_POWER_CUT };

/* The seed also picks the log's settings. */
void model_init(struct model *model, uint64_t seed);
void model_fini(struct model *model);

/* One random action: an append, a read, a roll, a compaction, a deletion, a sync, a pause, some
 * progress of the workers, or a restart. After a fault the log may need a restart. */
void model_step(struct model *model);
bool model_is_usable(const struct model *model);

/* Closes the storage, if it is open, and tries to open it. A fault that is set stays so through a
 * clean stop. */
void model_stop(struct model *model, enum model_ending ending);
void model_start(struct model *model);

/* Compares everything that can be read. The disk must be healthy. */
void model_check(struct model *model);

/* Stops cleanly, and expects sound files and no others. */
void model_check_files(struct model *model);

/* Ends the transactions, compacts, and expects each key at most once. */
void model_check_compaction(struct model *model);

/* What the records say of a producer. The offset is -1 without an open transaction. */
int32_t model_next_sequence(const struct model *model, int64_t producer_id);
int64_t model_open_transaction(const struct model *model, int64_t producer_id);

#define model_assert(model, condition, format, ...)                                        \
    do {                                                                                   \
        if (!(condition)) {                                                                \
            cr_assert_fail("seed %llu: " format "\n%s", (unsigned long long)(model)->seed, \
                           __VA_ARGS__, buffer_text(&(model)->t->simulation.logged));      \
        }                                                                                  \
    } while (0)

#endif
