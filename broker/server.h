/* broker/server.h: a broker on an event loop, with its workers and its listening sockets. */
#ifndef BROKER_SERVER_H
#define BROKER_SERVER_H

#include <uv.h>

#include "broker/broker.h"

struct server;

/* Opens the data directory, but no port yet, so that the caller can prepare topics through
 * dispatch_now first. Borrows `config` and `logger`. After a failure, as after server_close, run
 * the loop once more to release what is left. The process must ignore SIGPIPE. */
int server_open(uv_loop_t *loop, struct broker_config *config, struct logger *logger,
                struct server **opened, struct error *error);

/* Opens every listener's ports. On failure, close the server. */
int server_listen(struct server *server, struct error *error);

/* Drops all connections and closes the broker; see broker_close. */
int server_close(struct server *server, struct error *error);

struct broker *server_broker(const struct server *server);

/* "host:port,host:port": every node's address on the first listener. The caller frees it. */
char *server_bootstrap_servers(const struct server *server);

/* Starts every node, drops all connections, and calls broker_restore. If the store cannot be opened
 * again, nothing can be served, and the process ends with status 1. */
int server_restore(struct server *server, struct str name, struct error *error);

/* Stops, starts, pauses or resumes a node: its ports, its connections and its replicas. Fails if
 * a port cannot be opened again, and then the node stays stopped. */
int server_set_node_state(struct server *server, struct node *node, enum node_state state,
                          struct error *error);

#endif
