/* web/routes.h: every table of routes. docs/openapi.json describes those under /api/v1. */
#ifndef WEB_ROUTES_H
#define WEB_ROUTES_H

#include "web/router.h"

extern const struct route_table advertised_routes;
extern const struct route_table broker_routes;
extern const struct route_table client_routes;
extern const struct route_table clock_routes;
extern const struct route_table compaction_routes;
extern const struct route_table console_routes;
extern const struct route_table fault_routes;
extern const struct route_table health_routes;
extern const struct route_table hint_routes;
extern const struct route_table kafka_routes;
extern const struct route_table metrics_routes;
extern const struct route_table profile_routes;
extern const struct route_table record_routes;
extern const struct route_table snapshot_routes;
extern const struct route_table stats_routes;
extern const struct route_table totals_routes;
extern const struct route_table trace_routes;
extern const struct route_table usage_routes;
extern const struct route_table wait_routes;
extern const struct route_table registry_routes;
extern const struct route_table ovh_routes;
extern const struct route_table rest_consumer_routes;
extern const struct route_table rest_produce_routes;
extern const struct route_table rest_topic_routes;

/* Ends with NULL. */
extern const struct route_table *const all_routes[];

#endif
