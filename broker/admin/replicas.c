/* broker/admin/replicas.c: listing a partition's replicas, and checking a client's choice. */
#include "broker/admin/replicas.h"

static bool passes(const struct replica *replica, enum replica_filter filter)
{
    switch (filter) {
    case REPLICAS_ALL:
        return true;
    case REPLICAS_IN_SYNC:
        return replica->in_sync;
    case REPLICAS_ELIGIBLE:
        return replica->is_eligible;
    case REPLICAS_LAST_LEADER:
        return replica->led_last;
    case REPLICAS_ONLINE:
        return node_is_up(replica->node);
    case REPLICAS_OFFLINE:
        return !node_is_up(replica->node);
    case REPLICAS_ADDING:
        return replica->is_adding;
    case REPLICAS_REMOVING:
        return replica->is_removing;
    }
    UNREACHABLE();
}

struct int32_array replicas_list(const struct partition *partition, enum replica_filter filter,
                                 struct arena *arena)
{
    struct int32_array ids = {ARENA_ARRAY(arena, int32_t, partition->replicas.count), 0};
    for (size_t i = 0; i < partition->replicas.count; i++) {
        if (passes(&partition->replicas.items[i], filter)) {
            ids.items[ids.count++] = partition->replicas.items[i].node->id;
        }
    }
    return ids;
}

enum kafka_error replicas_check(const struct nodes *nodes, struct int32_array ids,
                                struct error *error)
{
    if (ids.count == 0) {
        return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                         "A partition needs at least one replica.");
    }
    bool is_named[CONFIG_MAX_BROKERS] = {false};
    for (int32_t i = 0; i < ids.count; i++) {
        const struct node *node = nodes_find(nodes, ids.items[i]);
        if (node == NULL) {
            return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                             "There is no broker %d: the ids run from %d to %d.", ids.items[i],
                             nodes->items[0].id, nodes->items[nodes->count - 1].id);
        }
        if (is_named[node - nodes->items]) {
            return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                             "Broker %d is named twice for one partition.", node->id);
        }
        is_named[node - nodes->items] = true;
    }
    return KAFKA_NONE;
}

enum kafka_error replicas_check_new(const struct nodes *nodes, struct int32_array ids,
                                    int32_t count, struct error *error)
{
    enum kafka_error refusal = replicas_check(nodes, ids, error);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (ids.count != count) {
        return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                         "One partition is given %d replicas, but the others have %d.", ids.count,
                         count);
    }
    for (int32_t i = 0; i < ids.count; i++) {
        if (node_is_up(nodes_find(nodes, ids.items[i]))) {
            return KAFKA_NONE;
        }
    }
    return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                     "Every broker that is given for one partition is stopped.");
}
