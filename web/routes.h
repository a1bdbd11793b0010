/* web/routes.h: every table of routes. docs/openapi.json describes those under /api/v1. */
#ifndef WEB_ROUTES_H
#define WEB_ROUTES_H

#include "web/router.h"

extern const struct route_table broker_routes;
extern const struct route_table health_routes;

/* Ends with NULL. */
extern const struct route_table *const all_routes[];

#endif
