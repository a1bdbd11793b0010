/* broker/cluster/node.c: the set of simulated brokers. */
#include "broker/cluster/node.h"

void nodes_init(struct nodes *nodes, const struct broker_config *config)
{
    nodes->count = config->brokers;
    nodes->items = xcalloc((size_t)nodes->count, sizeof *nodes->items);
    for (int32_t i = 0; i < nodes->count; i++) {
        nodes->items[i] = (struct node){.id = config->node_id + i, .rack = config->racks[i]};
    }
}

void nodes_fini(struct nodes *nodes)
{
    free(nodes->items);
    *nodes = (struct nodes){0};
}

struct node *nodes_find(const struct nodes *nodes, int32_t id)
{
    int64_t index = (int64_t)id - nodes->items[0].id;
    return index >= 0 && index < nodes->count ? &nodes->items[index] : NULL;
}

struct node *nodes_controller(const struct nodes *nodes)
{
    for (int32_t i = 0; i < nodes->count; i++) {
        if (node_is_up(&nodes->items[i])) {
            return &nodes->items[i];
        }
    }
    return NULL;
}

int32_t nodes_count_up(const struct nodes *nodes)
{
    int32_t count = 0;
    for (int32_t i = 0; i < nodes->count; i++) {
        count += node_is_up(&nodes->items[i]);
    }
    return count;
}
