/* broker/cluster/node.h: the brokers that clients see, all served by this process. */
#ifndef BROKER_CLUSTER_NODE_H
#define BROKER_CLUSTER_NODE_H

#include "base/bytes.h"
#include "config/broker_config.h"

enum { NO_NODE = -1 };

enum node_state {
    NODE_RUNNING,
    NODE_PAUSED,  /* Serves clients, but copies nothing from other leaders. */
    NODE_STOPPED, /* Its ports are closed. */
};

struct node {
    int32_t id;
    struct str rack; /* May be null. */
    enum node_state state;
    uint16_t ports[CONFIG_MAX_LISTENERS]; /* For each listener, once it is bound. */
};

/* Ids are consecutive. */
struct nodes {
    struct node *items;
    int32_t count;
};

void nodes_init(struct nodes *nodes, const struct broker_config *config);
void nodes_fini(struct nodes *nodes);

/* NULL if there is none with this id. */
struct node *nodes_find(const struct nodes *nodes, int32_t id);

/* The node that is shown as the controller: the first that is up, or NULL. */
struct node *nodes_controller(const struct nodes *nodes);

int32_t nodes_count_up(const struct nodes *nodes);

static inline bool node_is_up(const struct node *node)
{
    return node->state != NODE_STOPPED;
}

#endif
