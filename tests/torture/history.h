/* tests/torture/history.h: what the clients of one round were told, and what that proves.
 *
 * Each client thread fills its own part, and the parts are read once all have ended. */
#ifndef TESTS_TORTURE_HISTORY_H
#define TESTS_TORTURE_HISTORY_H

#include "base/buffer.h"
#include "base/vec.h"

enum topic_kind { TOPIC_KEPT, TOPIC_EXPIRING, TOPIC_COMPACTED, TOPIC_KIND_COUNT };

/* A lane is one partition of one topic. */
enum {
    PARTITIONS = 2,
    LANES = TOPIC_KIND_COUNT * PARTITIONS,
    KEYS = 200,
    PLAIN_WRITERS = 2,
    WRITERS = 4, /* The others are transactional. */
    GROUP_READERS = 2,
    FINAL_READER = GROUP_READERS, /* It reads everything, after the last kill. */
    READERS,
};

static inline enum topic_kind lane_kind(int lane)
{
    return (enum topic_kind)(lane / PARTITIONS);
}

enum outcome_kind { OUTCOME_UNKNOWN, OUTCOME_COMMITTED, OUTCOME_ABORTED };

/* Its number is its index among those of its writer. */
struct write {
    int lane;
    int key;
    int64_t transaction; /* An index into the writer's outcomes, or -1. */
    int64_t offset;      /* -1 unless it was acknowledged. */
};

/* A record that a read_committed consumer was given. */
struct sighting {
    int lane;
    int64_t offset;
    int writer; /* -1 if nobody wrote such a record. */
    int64_t number;
};

/* A number that only rises, read back after the broker had acknowledged `least`. */
struct probe {
    const char *what;
    int64_t least;
    int64_t found;
};

struct writer_history {
    VEC(struct write) writes;
    VEC(enum outcome_kind) outcomes;
};

struct sightings VEC_OF(struct sighting);
struct probes VEC_OF(struct probe);

struct history {
    struct writer_history writers[WRITERS];
    struct sightings sightings[READERS];
    struct probes probes;
    int64_t start_offsets[LANES]; /* Once the final reader has finished. */
};

struct history history_clone(const struct history *history);
void history_fini(struct history *history);

enum finding_kind {
    FOUND_LOST,
    FOUND_DUPLICATED,
    FOUND_REORDERED,
    FOUND_ABORTED_READ,
    FOUND_TWO_VALUES,
    FOUND_TORN,
    FOUND_FOREIGN,
    FINDING_KIND_COUNT,
};

struct verdict {
    size_t counts[FINDING_KIND_COUNT];
    size_t total;
    struct buffer report; /* The first few of each kind, a line each. */
};

struct verdict history_check(const struct history *history);

#endif
