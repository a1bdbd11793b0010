/* broker/cluster/placement.c: round robin over the brokers, spread across racks. */
#include "broker/cluster/placement.h"

/* The index of the `turn`-th broker among those that are up. */
static int32_t leader_index(const struct nodes *nodes, int64_t turn)
{
    int64_t skip = turn % MAX(nodes_count_up(nodes), 1);
    for (int32_t i = 0; i < nodes->count; i++) {
        if (node_is_up(&nodes->items[i]) && skip-- == 0) {
            return i;
        }
    }
    return 0;
}

/* Lower is better; INT32_MAX rules the node out. */
static int32_t cost_of(const struct nodes *nodes, const struct node *node, const int32_t *chosen,
                       int32_t chosen_count)
{
    int32_t cost = node_is_up(node) ? 0 : CONFIG_MAX_BROKERS;
    for (int32_t i = 0; i < chosen_count; i++) {
        const struct node *other = nodes_find(nodes, chosen[i]);
        if (other == node) {
            return INT32_MAX;
        }
        cost += str_equal(other->rack, node->rack);
    }
    return cost;
}

void placement_choose(const struct nodes *nodes, int64_t turn, int32_t *node_ids, int32_t count)
{
    ASSERT(count >= 1 && count <= nodes->count);
    int32_t leader = leader_index(nodes, turn);
    node_ids[0] = nodes->items[leader].id;

    /* Each round starts the followers further on, so that the partitions of a broker that stops
     * do not all move to the same neighbour. */
    int64_t first_follower = leader + 1 + turn / nodes->count % MAX(nodes->count - 1, 1);

    for (int32_t chosen = 1; chosen < count; chosen++) {
        int32_t lowest_cost = INT32_MAX;
        for (int32_t step = 0; step < nodes->count; step++) {
            const struct node *node = &nodes->items[(first_follower + step) % nodes->count];
            int32_t cost = cost_of(nodes, node, node_ids, chosen);
            if (cost < lowest_cost) {
                lowest_cost = cost;
                node_ids[chosen] = node->id;
            }
        }
    }
}
