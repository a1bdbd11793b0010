/* broker/net/connection.h: one client's socket: frames in, replies out, in the same order. */
#ifndef BROKER_NET_CONNECTION_H
#define BROKER_NET_CONNECTION_H

#include "broker/net/address.h"
#include "broker/net/network.h"

/* Sets up what the network's connections share. */
void connections_init(struct network *network);

/* Takes over the socket. The connection looks after itself from here on. */
void connection_open(const struct port *port, int socket, const union address *local,
                     const union address *peer);

/* Closes the connections to `node`, or with NULL all. Their requests finish without a reply. */
void connections_close(struct network *network, const struct node *node);

#endif
