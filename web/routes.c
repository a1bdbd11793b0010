/* web/routes.c: the order in which the tables of routes are searched. */
#include "web/routes.h"

const struct route_table *const all_routes[] = {
    &health_routes,
    &broker_routes,
    NULL,
};
