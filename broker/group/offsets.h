/* broker/group/offsets.h: a group's committed offsets, and those that await a transaction's end. */
#ifndef BROKER_GROUP_OFFSETS_H
#define BROKER_GROUP_OFFSETS_H

#include "broker/group/group.h"
#include "protocol/messages/offset_records.h"

struct stored_offset {
    struct offset_value value; /* Owns its metadata. */
    int64_t record_offset;     /* Of two commits, the one later in the log counts. */
};

struct topic_offsets {
    struct group *group;
    struct str name;
    struct map partitions; /* Of struct partition_offset, by index. Never empty. */
};

/* Exists while it is committed or something is pending. */
struct partition_offset {
    struct topic_offsets *topic;
    int32_t index;
    bool is_committed;
    bool is_doomed; /* Between offset_doom and offsets_remove. */
    struct stored_offset committed;
    struct list pending; /* At most one for each open transaction. */
};

struct partition_offset_vec VEC_OF(struct partition_offset *);

/* Both accept NULL, and give NULL if there is none. */
struct topic_offsets *offsets_of_topic(const struct group *group, struct str name);
struct partition_offset *offset_of_partition(const struct topic_offsets *topic, int32_t index);

static inline bool offset_is_pending(const struct partition_offset *offset)
{
    return !list_is_empty(&offset->pending);
}

/* Whether the offset was committed for a topic that is gone. `topic` is the one that has the name
 * now, or NULL. */
bool offset_is_orphan(const struct partition_offset *offset, const struct topic *topic);

/* Adds the offset to `doomed`, unless it is there. Follow with offsets_remove. */
void offset_doom(struct partition_offset *offset, struct partition_offset_vec *doomed);

/* Writes tombstones for `doomed`, and empties it. Many take several
 * batches, so after a failure, with the errors of shard_write, some may be gone. */
enum kafka_error offsets_remove(struct group_shard *home, struct partition_offset_vec *doomed);

/* Adds the topic's orphans to `doomed`. Accepts NULL. */
void offsets_collect_orphans(const struct topic_offsets *topic,
                             struct partition_offset_vec *doomed);

/* The state machine's `apply` and `apply_marker`, for the records of offsets. */
bool offsets_own_record(int16_t key_type);
bool offsets_apply(struct group_shard *home, const struct shard_record *record);
void offsets_apply_marker(struct group_shard *home, int64_t producer_id, bool commits);

/* Frees the group's offsets without writing anything. */
void offsets_fini(struct group *group);

#endif
