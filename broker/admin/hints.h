/* broker/admin/hints.h: the leaders that a reply points to, for clients that asked the wrong one.
 */
#ifndef BROKER_ADMIN_HINTS_H
#define BROKER_ADMIN_HINTS_H

#include "broker/cluster/partition.h"

/* Start with a `count` of 0. */
struct leader_hints {
    int32_t count;
    const struct node *leaders[CONFIG_MAX_BROKERS]; /* Each once. */
};

static inline int32_t leader_id_of(const struct partition *partition)
{
    return partition->leader != NULL ? partition->leader->id : NO_NODE;
}

/* Whether `error` calls for a hint. If so, notes the leader. `partition` may be NULL. */
static inline bool leader_hints_add(struct leader_hints *hints, const struct partition *partition,
                                    enum kafka_error error)
{
    if (partition == NULL ||
        (error != KAFKA_NOT_LEADER_OR_FOLLOWER && error != KAFKA_FENCED_LEADER_EPOCH)) {
        return false;
    }
    for (int32_t i = 0; i < hints->count; i++) {
        if (hints->leaders[i] == partition->leader) {
            return true;
        }
    }
    if (partition->leader != NULL) {
        hints->leaders[hints->count++] = partition->leader;
    }
    return true;
}

#endif
