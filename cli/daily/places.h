/* cli/daily/places.h: an offset for each of some partitions, and the requests that read and write
 * such lists. The functions that talk to a broker do their own retries. */
#ifndef CLI_DAILY_PLACES_H
#define CLI_DAILY_PLACES_H

#include "cli/session.h"

enum { PLACE_UNKNOWN = -1 };

struct place {
    struct str topic;
    int32_t partition;
    int64_t offset; /* Or PLACE_UNKNOWN. */
};

/* In order of topic and partition, with none twice. A zeroed list is empty. Release it with
 * VEC_FINI; the topics' names are borrowed. */
struct places VEC_OF(struct place);

/* NULL if absent. */
struct place *places_find(const struct places *places, struct str topic, int32_t partition);

/* Adds a partition with an unknown offset, unless it is there. Valid until the next addition. */
struct place *places_add(struct places *places, struct str topic, int32_t partition);

/* Adds one partition of a topic, or with -1 all of them. Returns -ENOENT if it does not exist. */
int places_add_topic(struct session *session, struct places *places, struct str topic,
                     int32_t partition, struct error *error);

/* The same partitions in the same order, with unknown offsets. */
struct places places_blank(const struct places *places);

enum { PLACE_AT_END = -1, PLACE_AT_START = -2 };

struct place_query {
    int64_t timestamp_ms; /* Or PLACE_AT_START or PLACE_AT_END. */
    bool is_committed;    /* The end is the last stable offset. */
    bool is_lenient;      /* A partition that is gone or has no leader stays unknown. */
};

/* Sets each offset to the first at or after a time, or to the end if there is none. */
int places_locate(struct session *session, struct places *places, struct place_query query,
                  struct error *error);

/* Adds a group's committed offsets. With `is_stable`, waits for those in open transactions. */
int places_read_committed(struct session *session, struct str group, bool is_stable,
                          struct places *places, struct error *error);

/* Who commits. A caller that is no member has generation -1. */
struct committer {
    struct str group;
    struct str member_id;
    int32_t generation;
};

/* Returns -ESTALE if the group has moved on without this committer. */
int places_commit(struct session *session, struct committer committer, const struct places *places,
                  struct error *error);

#endif
