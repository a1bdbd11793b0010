/* broker/group/consumer/share.h: sets of partitions, as members hold them. */
#ifndef BROKER_GROUP_CONSUMER_SHARE_H
#define BROKER_GROUP_CONSUMER_SHARE_H

#include "base/uuid.h"
#include "base/vec.h"

struct partition_id {
    struct uuid topic;
    int32_t index;
};

struct holding {
    struct partition_id id;
    int32_t since_epoch; /* The member epoch at which it was assigned; unused in a target. */
};

/* In order of topic id and index, without repeats. A zeroed one is empty. Free it with VEC_FINI. */
struct share VEC_OF(struct holding);

/* Adds at the end. Unless the order is known to be right, finish with share_sort. */
void share_add(struct share *share, struct uuid topic, int32_t index, int32_t since_epoch);

/* Also drops repeats. */
void share_sort(struct share *share);

/* NULL if the partition is not in the share. */
const struct holding *share_find(const struct share *share, struct partition_id id);

/* Compares the partitions, and not their epochs. */
bool share_equal(const struct share *a, const struct share *b);

/* A new share with the partitions of both. */
struct share share_union(const struct share *a, const struct share *b);

/* The partitions of one topic. */
struct share_run {
    struct uuid topic;
    const struct holding *items;
    int32_t count;
};

/* Steps a run that starts zeroed through the share's topics. False at the end. */
bool share_next_run(const struct share *share, struct share_run *run);

int32_t share_topic_count(const struct share *share);

struct arena;
struct int32_array;

/* The run's indexes, as messages list them. */
struct int32_array share_run_indexes(struct share_run run, struct arena *arena);

#endif
