/* web/router.h: finds the handler of a request.
 *
 * Each file of routes defines a table, and web/routes.c lists the tables. The first row that
 * matches wins, so a row with a literal segment goes before one with a parameter in its place. */
#ifndef WEB_ROUTER_H
#define WEB_ROUTER_H

#include "web/exchange.h"

/* Who may use a route, once the broker has users or ACLs. */
enum route_access {
    ROUTE_FOR_SUPER_USERS, /* What a route is for unless it says otherwise. */
    ROUTE_FOR_USERS,       /* It acts only through Kafka calls, or asks exchange_may. */
    ROUTE_FOR_ANYONE,
};

struct route {
    const char *method; /* A GET route also serves HEAD. */
    /* "/a/{name}/b". A last segment "{name...}" takes one or more, joined by slashes. */
    const char *path;
    void (*handle)(struct exchange *exchange);
    const char *query; /* The names of its query parameters, separated by spaces; may be NULL. */
    enum route_access access; /* The wider of this and its table's counts. */
};

struct route_table {
    const struct route *routes;
    size_t count;
    /* More paths under which the routes are served too, ending with NULL; may be NULL. */
    const char *const *prefixes;
    const char *json_type; /* NULL for MEDIA_JSON. */
    /* For other products' APIs, whose clients send parameters that mean nothing here. */
    bool ignores_unknown_query;
    enum route_access access;
};

#define ROUTES(rows) .routes = (rows), .count = COUNT_OF(rows)

/* Runs the request's handler, or answers with what is wrong with its target or method. */
void router_dispatch(struct exchange *exchange);

#endif
