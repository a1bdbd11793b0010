/* broker/group/group.h: a group, and the groups of one partition of __consumer_offsets.
 *
 * A group is an id, committed offsets and a membership of one kind. Groups come and go, and change
 * kind, only while records are applied: one that has nothing but offsets is a blank classic group,
 * a kind's record calls group_become, and a kind's last tombstone calls group_forget. So writing
 * the tombstones of one kind and then the records of another converts a group and keeps its
 * offsets. Find the group again after such a write: it may have been freed on the way. */
#ifndef BROKER_GROUP_GROUP_H
#define BROKER_GROUP_GROUP_H

#include "broker/coordinator/coordinator.h"
#include "broker/group/kind.h"
#include "protocol/message.h"

struct group_shard {
    struct shard *shard;
    struct runtime *runtime;
    const struct broker_config *config;
    struct map groups;       /* By id. */
    struct map transactions; /* Those that hold pending offsets, by producer id. */
    struct buffer scratch;
};

struct group {
    struct group_shard *home;
    struct str id;
    const struct group_kind *kind;
    void *membership; /* The kind's own state. */

    struct map topics; /* Of struct topic_offsets, by name. */
    struct timer expiry;
    bool awaits_review; /* The expiry timer is no more than one check interval away. */
};

/* The shard that holds `group_id` on the request's broker, with the errors of coordinator_shard. */
enum kafka_error group_shard_for(const struct request *request, struct str group_id,
                                 struct group_shard **home);

/* group_shard_for and group_find in one, for the requests that refuse an empty id with
 * KAFKA_INVALID_GROUP_ID. Gives `missing` if there is no such group. */
enum kafka_error group_for(const struct request *request, struct str group_id,
                           enum kafka_error missing, struct group **group);

/* For handlers that copy stored state into a reply: hangs up and returns false once the reply has
 * outgrown GROUP_MAX_REPLY_BYTES. */
bool group_reply_fits(struct request *request);

/* A random id for a member of a consumer group, in the request's arena. */
struct str group_new_member_id(struct request *request);

/* NULL if there is none. */
static inline struct group *group_find(const struct group_shard *home, struct str id)
{
    return map_get(&home->groups, str_bytes(id));
}

/* Ask before writing a record that would create a group. KAFKA_POLICY_VIOLATION, which is logged,
 * if there are too many. */
enum kafka_error group_shard_admit(const struct group_shard *home);

/* Encodes a record and adds it to the shard's next write. */
void group_put(struct group_shard *home, const struct message_layout *key_layout, const void *key,
               const struct message_layout *value_layout, int16_t version, const void *value);
void group_put_tombstone(struct group_shard *home, const struct message_layout *key_layout,
                         const void *key);

/* Writes the tombstones of an empty group and of its offsets. On success the group is freed; on
 * failure, with the errors of shard_write, it may have lost some offsets. */
enum kafka_error group_delete(struct group *group);

/* The rest is for applying records. */

/* The group with this id, which is created as a blank classic one if there is none. */
struct group *group_obtain(struct group_shard *home, struct str id);

/* Replaces the membership with a blank one of `kind`. Requests that are parked in the old one are
 * answered with KAFKA_REBALANCE_IN_PROGRESS. */
void group_become(struct group *group, const struct group_kind *kind);

/* Drops the membership. The group is freed unless it has offsets. */
void group_forget(struct group *group);

/* Parked requests are answered with `error`. */
void group_free(struct group *group, enum kafka_error error);

#endif
