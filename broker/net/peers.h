/* broker/net/peers.h: counts connections by address, and holds them to the limits on their number.
 */
#ifndef BROKER_NET_PEERS_H
#define BROKER_NET_PEERS_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"
#include "broker/broker.h"
#include "broker/net/address.h"

/* An address that a name in max.connections.per.ip.overrides stands for. */
struct named_address {
    struct str name;
    struct address_text host;
};

struct peers {
    const struct broker *broker;
    struct map by_host;
    size_t connection_count;
    VEC(struct named_address) names;
    bool has_missed_name;
    struct arena arena;
};

/* Looks up the names in max.connections.per.ip.overrides, which may block. That is never done
 * later, when it would hold up every client. */
void peers_init(struct peers *peers, const struct broker *broker);

/* Every connection must have left. */
void peers_fini(struct peers *peers);

/* Returns the setting whose limit forbids a new connection, or NULL once it has been counted. */
const char *peers_admit(struct peers *peers, struct address_text host);

/* Gives back the place of a connection that ends. */
void peers_leave(struct peers *peers, struct address_text host);

#endif
