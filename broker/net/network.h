/* broker/net/network.h: a broker's listening ports and the connections that they accept. */
#ifndef BROKER_NET_NETWORK_H
#define BROKER_NET_NETWORK_H

#include <uv.h>

#include "broker/net/holdings.h"
#include "broker/net/input.h"
#include "broker/net/intake.h"
#include "broker/net/output.h"
#include "broker/net/peers.h"

/* One listener of one node. */
struct port {
    struct network *network;
    struct node *node;
    size_t index; /* Among the config's listeners. */
    struct listener *listener;
};

struct network {
    uv_loop_t *loop;
    struct broker *broker;
    struct port *ports;
    size_t port_count;

    struct list connections;
    int64_t last_served_id; /* The visitor id of the connection that had the last turn. */
    int lone_turns;         /* How many it has had in a row before that, up to a limit. */
    struct peers peers;
    struct intake intake;
    struct holdings holdings;
    struct input_pool inputs;
    struct output_pool outputs;
};

void network_init(struct network *network, uv_loop_t *loop, struct broker *broker);

/* Closes every port and connection. Their memory goes in the loop's next turn. */
void network_fini(struct network *network);

/* Opens every port, and records its number in the node. None accepts unless all could be bound. */
int network_listen(struct network *network, struct error *error);

/* Drops the connections to a node, and refuses new ones. Its ports stay reserved. */
void network_stop_node(struct network *network, const struct node *node);
int network_start_node(struct network *network, const struct node *node, struct error *error);

#endif
