/* broker/net/network.c: opens the ports, and admits connections up to the limits. */
#include "broker/net/network.h"

#include <unistd.h>

#include "broker/net/connection.h"
#include "broker/net/listener.h"

void network_init(struct network *network, uv_loop_t *loop, struct broker *broker)
{
    size_t listener_count = (size_t)broker->config->listener_count;

    *network = (struct network){.loop = loop, .broker = broker};
    connections_init(network);
    peers_init(&network->peers, broker);
    network->port_count = (size_t)broker->nodes.count * listener_count;
    network->ports = xcalloc(network->port_count, sizeof *network->ports);
    for (size_t i = 0; i < network->port_count; i++) {
        network->ports[i] =
            (struct port){network, &broker->nodes.items[i / listener_count], i % listener_count};
    }
}

static void close_port(struct port *port)
{
    listener_close(port->listener);
    port->listener = NULL;
}

void network_fini(struct network *network)
{
    for (size_t i = 0; i < network->port_count; i++) {
        close_port(&network->ports[i]);
    }
    connections_close(network, NULL);
    free(network->ports);
    peers_fini(&network->peers);
    input_pool_fini(&network->inputs);
    output_pool_fini(&network->outputs);
}

static void on_accept(void *context, int socket)
{
    struct port *port = context;
    union address local;
    union address peer;

    if (!address_of_socket(socket, &local) || !address_of_peer(socket, &peer)) {
        (void)close(socket);
        return;
    }
    const char *limit = peers_admit(&port->network->peers, address_host(&peer));
    if (limit != NULL) {
        logger_warn(port->network->broker->runtime->logger,
                    "closing a new connection from %s: %s has been reached",
                    address_host(&peer).text, limit);
        (void)close(socket);
        return;
    }
    connection_open(port, socket, &local, &peer);
}

/* A port that was once picked freely stays the same. */
static int bind_port(struct port *port, struct error *error)
{
    const struct broker *broker = port->network->broker;
    const struct broker_config *config = broker->config;
    const struct listener_config *listener = &config->listeners[port->index];
    ASSERT(port->node != NULL);
    uint16_t *number = &port->node->ports[port->index];

    if (*number == 0 && listener->port != 0) {
        *number = (uint16_t)(listener->port + (port->node - broker->nodes.items));
    }
    struct listener_options options = {
        .host = listener->host.data,
        .port = *number,
        .backlog = config->socket_listen_backlog_size,
        .send_buffer_bytes = config->socket_send_buffer_bytes,
        .receive_buffer_bytes = config->socket_receive_buffer_bytes,
        .logger = broker->runtime->logger,
        .accept = on_accept,
        .context = port,
    };
    int rc = listener_open(port->network->loop, &options, &port->listener, error);
    if (rc == 0) {
        *number = listener_port(port->listener);
    } else {
        port->listener = NULL;
    }
    return rc;
}

/* NULL stands for every node. */
static int open_ports(struct network *network, const struct node *node, struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < network->port_count; i++) {
        struct port *port = &network->ports[i];
        if ((node == NULL || port->node == node) && port->listener == NULL) {
            rc = bind_port(port, error);
        }
    }
    for (size_t i = 0; rc == 0 && i < network->port_count; i++) {
        if (node == NULL || network->ports[i].node == node) {
            rc = listener_start(network->ports[i].listener, error);
        }
    }
    return rc;
}

int network_listen(struct network *network, struct error *error)
{
    return open_ports(network, NULL, error);
}

void network_stop_node(struct network *network, const struct node *node)
{
    for (size_t i = 0; i < network->port_count; i++) {
        struct port *port = &network->ports[i];
        struct error ignored; /* Starting tries again. */
        if (port->node == node) {
            close_port(port);
            (void)bind_port(port, &ignored);
        }
    }
    connections_close(network, node);
}

int network_start_node(struct network *network, const struct node *node, struct error *error)
{
    int rc = open_ports(network, node, error);
    if (rc < 0) {
        network_stop_node(network, node);
    }
    return rc;
}
