/* web/site.h: the HTTP server without its sockets: everything that a route can reach. */
#ifndef WEB_SITE_H
#define WEB_SITE_H

#include "base/list.h"
#include "broker/broker.h"
#include "web/guard.h"

struct route_table;
struct server;

/* Must not move after site_init. */
struct site {
    struct runtime *runtime;
    struct broker *broker;
    struct server *server;
    const struct route_table *const *tables; /* Ends with NULL. */
    struct guard guard;
    struct registry *registry;
    struct rest *rest;
    struct list calls; /* Kafka requests that someone waits for. */
};

/* Borrows all its arguments. `server` may be NULL if no route uses it. */
void site_init(struct site *site, struct broker *broker, struct server *server,
               const struct route_table *const *tables);

/* Cancels the remaining Kafka calls. End the sessions before, and close the broker after. */
void site_fini(struct site *site);

#endif
