/* web/site.c: sets up what the routes share. */
#include "web/site.h"

#include "web/kafka_call.h"
#include "web/registry/registry.h"
#include "web/rest/rest.h"

static void allow_own_names(struct guard *guard, const struct broker_config *config)
{
    guard_allow(guard, config->http.host);
    for (int32_t i = 0; i < config->listener_count; i++) {
        guard_allow(guard, config->listeners[i].host);
        guard_allow(guard, config->listeners[i].advertised_host);
    }
    for (int32_t i = 0; i < config->http.allowed_host_count; i++) {
        guard_allow(guard, config->http.allowed_hosts[i]);
    }
}

void site_init(struct site *site, struct broker *broker, struct server *server,
               const struct route_table *const *tables)
{
    *site = (struct site){
        .runtime = broker->runtime,
        .broker = broker,
        .server = server,
        .tables = tables,
    };
    list_init(&site->calls);
    site->registry = registry_new(site);
    site->rest = rest_new();
    allow_own_names(&site->guard, broker->config);
}

void site_fini(struct site *site)
{
    rest_free(site->rest);
    registry_free(site->registry);
    kafka_calls_cancel(site);
    guard_fini(&site->guard);
}
