/* broker/group/consumer/consumer.h: the membership of the consumer protocol (KIP-848).
 *
 * The broker assigns, and members move towards the assignment one heartbeat at a time:
 *
 *   1. A change of members, subscriptions or topics raises the group's epoch (membership.h).
 *   2. The next heartbeat computes every member's target for that epoch (target.h).
 *   3. Each member gives up what it must, and then takes what has become free (reconcile.h).
 *
 * Each step is one write, and the state between any two is whole. Apart from timers and caches,
 * all that is below changes only as records are applied (records.h). */
#ifndef BROKER_GROUP_CONSUMER_CONSUMER_H
#define BROKER_GROUP_CONSUMER_CONSUMER_H

#include "broker/group/consumer/share.h"
#include "broker/group/group.h"
#include "config/group_config.h"
#include "protocol/messages/consumer_group_records.h"

/* Member epochs with a meaning of their own. */
enum { EPOCH_JOINING = 0, EPOCH_LEAVING = -1, EPOCH_AWAY = -2 };

enum { FIRST_GROUP_EPOCH = 1, ASSIGNOR_COUNT = CONSUMER_ASSIGNOR_RANGE + 1 };

/* The values are Kafka's, and are stored. */
enum member_state {
    MEMBER_STABLE = 0,
    MEMBER_REVOKING = 1, /* Has not confirmed that it gave up partitions. */
    MEMBER_WAITING = 2,  /* Others still hold a part of its target. */
};

/* Where a member stands on the way to its target. */
struct standing {
    int32_t epoch;
    int32_t previous_epoch;
    enum member_state state;
    struct share assigned;
    struct share revoking;
};

struct consumer_member {
    struct consumer_group *consumer;
    struct str id;
    /* What it has said about itself. The topic names are sorted, without repeats. */
    struct consumer_member_value details;
    struct arena *details_arena;
    struct share target;
    struct standing standing;

    struct timer session;
    struct timer deadline; /* For revoking, or in the classic protocol for joining and syncing. */
    bool is_leaving;       /* Only while it is being removed. */
};

/* How many members ask for each assignor. */
struct assignor_votes {
    size_t counts[ASSIGNOR_COUNT];
};

struct consumer_group {
    struct group *group;
    int32_t epoch;
    int32_t target_epoch;
    int64_t target_time_ms; /* When the target was computed, or 0. */
    int64_t topics_hash;    /* Of the topics that it was computed for. */
    bool knows_topics;      /* No subscribed topic has changed since that hash was checked. */

    struct map members;   /* By id. */
    struct map instances; /* The static members, by instance id. */
    struct map owners;    /* Who is assigned or revoking each partition, by struct partition_id. */
    struct map names;     /* The topic names and the patterns that members subscribe to. */
    struct map patterns;
    struct assignor_votes votes;
    size_t classic_count; /* Members that speak the classic protocol. */
};

extern const struct group_kind consumer_kind;

/* NULL if `group` is NULL or of another kind. */
static inline struct consumer_group *consumer_of(const struct group *group)
{
    return group != NULL && group->kind == &consumer_kind ? group->membership : NULL;
}

struct cluster *consumer_cluster(const struct consumer_group *consumer);
struct group_config consumer_config(const struct consumer_group *consumer);

/* Whether every member has reached the target of the group's epoch. */
bool consumer_is_settled(const struct consumer_group *consumer);

#endif
