/* broker/group/commit.h: storing offsets, for OffsetCommit and TxnOffsetCommit. */
#ifndef BROKER_GROUP_COMMIT_H
#define BROKER_GROUP_COMMIT_H

#include "broker/cluster/topic.h"
#include "broker/group/group.h"
#include "broker/security/authorizer.h"

struct commit_entry {
    const struct topic *topic;
    int32_t index; /* Of a partition that exists. */
    int32_t leader_epoch;
    int64_t offset;
    int64_t time_ms; /* -1 for now. */
    struct str metadata;
    enum kafka_error *error; /* Its place in the response. */
};

struct commit {
    struct str group_id;
    struct str member_id;
    struct str instance_id; /* May be null. */
    int32_t generation;     /* Or the member epoch; negative from an outsider. */
    /* The request's version has KAFKA_GROUP_ID_NOT_FOUND and KAFKA_STALE_MEMBER_EPOCH. */
    bool knows_member_epochs;
    int64_t retention_ms; /* -1 for the broker's. */

    bool is_transactional;
    int64_t producer_id;
    int16_t producer_epoch;

    struct commit_entry *entries;
    int32_t count;
};

/* The topic that a request names in one way or the other, or NULL. */
const struct topic *commit_topic(const struct request *request, bool by_id, struct str name,
                                 struct uuid id);

/* Whether ACLs forbid that to the topic that commit_topic gave. An unknown id has no ACLs. */
static inline bool commit_topic_is_denied(const struct request *request,
                                          enum acl_operation operation, const struct topic *topic,
                                          bool by_id, struct str name)
{
    return (topic != NULL || !by_id) &&
           !request_may(request, operation, ACL_TOPIC, topic != NULL ? topic->name : name);
}

/* One topic of a commit, looked up and authorized once for all its partitions. */
struct commit_target {
    const struct request *request;
    const struct topic *topic; /* May be NULL. */
    struct str name;
    bool by_id;
    bool is_denied;
};

struct commit_target commit_find_target(const struct request *request, bool by_id, struct str name,
                                        struct uuid id);

/* Adds the entry, for which there must be room, with the target's topic. Sets its error instead if
 * ACLs or a fault refuse it, or its partition does not exist. */
void commit_add(struct commit *commit, const struct commit_target *target,
                struct commit_entry entry);

/* Checks that the committer may speak for the group, writes the offsets, sets each entry's error,
 * and holds the request until the write is committed. */
void commit_run(struct request *request, struct group_shard *home, const struct commit *commit);

/* Sets each entry's error. */
void commit_refuse(const struct commit *commit, enum kafka_error error);

#endif
