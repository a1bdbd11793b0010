/* broker/group/classic/classic.h: the membership of the classic protocol.
 *
 * Members join, the leader among them works out the assignment, and all fetch it with SyncGroup.
 * A rebalance in progress lives in memory only. The group's one record is a snapshot, written when
 * a generation is settled, so after a restart the group is stable or empty. */
#ifndef BROKER_GROUP_CLASSIC_CLASSIC_H
#define BROKER_GROUP_CLASSIC_CLASSIC_H

#include "broker/group/group.h"
#include "protocol/messages/join_group.h"

#define CONSUMER_PROTOCOL_TYPE STR("consumer")

enum classic_state {
    CLASSIC_EMPTY,
    CLASSIC_PREPARING,  /* Joins are being collected. */
    CLASSIC_COMPLETING, /* The leader's assignment is awaited. */
    CLASSIC_STABLE,
};

struct classic_member {
    struct classic_group *classic;
    struct str id;
    struct str instance_id; /* Null unless the member is static. */
    struct str client_id;
    struct str client_host;
    int32_t session_timeout_ms;
    int32_t rebalance_timeout_ms;
    struct join_group_req_protocol_array protocols; /* In order of preference; names are unique. */
    struct bytes assignment;

    struct request *join; /* Parked requests, or NULL. */
    struct request *sync;
    bool is_new;    /* Has not been part of a generation yet. */
    bool owes_sync; /* Has sent no SyncGroup in this generation. */
    struct timer session;
};

struct classic_group {
    struct group *group;
    enum classic_state state;
    int64_t state_time_ms; /* The wall time of the last change of state, or -1. */
    int32_t generation;
    struct str protocol_type;      /* Null until a member has joined. */
    struct str protocol_name;      /* Null in an empty generation. */
    struct classic_member *leader; /* NULL from when it leaves until the next generation. */

    struct map members;   /* By id, in order of joining. */
    struct map instances; /* The static members, by instance id. */
    struct map invited;   /* Ids that were handed out and have not joined yet. */
    struct map support;   /* How many members have each protocol, by name. */
    size_t joined_count;  /* Members with a parked join. */
    size_t owing_count;   /* Members that owe a sync. */

    /* What this generation's members subscribe to, if their metadata could be read. */
    bool knows_topics;
    struct map topics;
    struct arena topic_names;

    /* Ends the collection of joins, and then the time that members have to sync. */
    struct timer deadline;
    bool is_gathering;      /* The rebalance began in an empty group and waits for more members. */
    bool has_newcomers;     /* Some have come in this round of gathering. */
    int64_t gather_left_ms; /* What is left for more rounds. */
    bool is_storing;
};

extern const struct group_kind classic_kind;

/* NULL if `group` is NULL or of another kind. */
static inline struct classic_group *classic_of(const struct group *group)
{
    return group != NULL && group->kind == &classic_kind ? group->membership : NULL;
}

/* Writes an empty classic group, in place of `replaced`, an empty one of another kind, unless that
 * is NULL. Has the errors of shard_write and group_shard_admit. */
enum kafka_error classic_create(struct group_shard *home, struct str group_id,
                                struct group *replaced);

/* The member's metadata for a protocol; null if it has no such protocol. */
struct bytes classic_member_metadata(const struct classic_member *member, struct str protocol_name);

/* Has the members join again. If they are already asked to, ends the wait once all have. */
void classic_rebalance(struct classic_group *classic, const char *reason);

#endif
