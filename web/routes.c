/* web/routes.c: the order in which the tables of routes are searched. */
#include "web/routes.h"

/* clang-format off */
const struct route_table *const all_routes[] = {
    &health_routes,
    &metrics_routes,
    &advertised_routes,
    &broker_routes,
    &client_routes,
    &clock_routes,
    &compaction_routes,
    &console_routes,
    &fault_routes,
    &hint_routes,
    &kafka_routes,
    &profile_routes,
    &record_routes,
    &snapshot_routes,
    &stats_routes,
    &totals_routes,
    &trace_routes,
    &usage_routes,
    &wait_routes,
    &registry_routes,
    &rest_topic_routes,
    &rest_produce_routes,
    &rest_consumer_routes,
    &ovh_routes,
    NULL,
};
/* clang-format on */
