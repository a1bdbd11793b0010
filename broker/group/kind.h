/* broker/group/kind.h: what a group asks of its membership, whichever protocol that follows. */
#ifndef BROKER_GROUP_KIND_H
#define BROKER_GROUP_KIND_H

#include "broker/coordinator/coordinator.h"

struct commit;
struct group;
struct group_shard;
struct heartbeat_req;
struct join_group_req;
struct join_group_resp;
struct leave_group_resp_member_array;
struct sync_group_req;
struct sync_group_resp;

/* Results of retention_start_ms that are not times. */
enum { RETAINED_FROM_COMMIT = -1, RETAINED_FOR_NOW = -2 };

struct group_kind {
    const char *name; /* As ListGroups shows it. */

    /* Returns a blank membership. */
    void *(*create)(struct group *group);
    /* Answers parked requests with `error`, stops timers and frees the membership. */
    void (*destroy)(struct group *group, enum kafka_error error);

    /* Records. `apply` is the state machine's, for the key types that `owns_record` accepts. A
     * compacted log may lack any earlier record, so a tombstone for what does not exist, or for a
     * group of another kind, changes nothing. */
    bool (*owns_record)(int16_t key_type);
    bool (*apply)(struct group_shard *home, const struct shard_record *record);
    /* The whole log has been applied. May write, but must not add or free a group. */
    void (*loaded)(struct group *group);
    /* As a cluster observer is told. May be NULL; may write, but must not add or free a group. */
    void (*topic_changed)(struct group *group, const struct topic *topic, enum topic_event event);
    /* Puts the tombstones that end an empty membership, without writing them. */
    void (*put_tombstones)(struct group *group);

    const char *(*state_name)(const struct group *group);
    struct str (*protocol_type)(const struct group *group); /* Empty if there is none yet. */
    bool (*is_empty)(const struct group *group);

    /* Offsets. Call expiry_review when is_empty or the next two may have changed their answer. */
    bool (*is_subscribed)(const struct group *group, struct str topic);
    /* The wall time from which the offsets of topics without a subscriber are retained. */
    int64_t (*retention_start_ms)(const struct group *group);
    /* A refusal applies to the whole commit. */
    enum kafka_error (*admit_commit)(struct group *group, const struct commit *commit);
    /* An outsider has a null `member_id` and an epoch of -1. */
    enum kafka_error (*admit_fetch)(const struct group *group, struct str member_id, int32_t epoch);

    /* The classic protocol's requests, for a group that exists and with settings checked. The first
     * two fill `resp` or park the request. A join never reaches an empty group of another kind,
     * which is made a classic one instead. */
    void (*join)(struct group *group, struct request *request, const struct join_group_req *req,
                 struct join_group_resp *resp);
    void (*sync)(struct group *group, struct request *request, const struct sync_group_req *req,
                 struct sync_group_resp *resp);
    enum kafka_error (*heartbeat)(struct group *group, const struct heartbeat_req *req);
    /* `leavers` has the ids filled in, and gets each one's error. Returns the error of the whole
     * request. The caller awaits the shard. */
    enum kafka_error (*leave)(struct group *group, struct leave_group_resp_member_array leavers);
};

#endif
