/* GET /health: whether a Kafka client would be served now. */
#include "web/routes.h"

static void get_health(struct exchange *exchange)
{
    const struct nodes *nodes = &exchange->site->broker->nodes;
    int32_t up = nodes_count_up(nodes);
    if (up == 0) {
        exchange_fail(exchange, 503, "every broker is stopped");
        return;
    }
    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_put_text(json, "status", "ok");
    json_put_int(json, "brokers", nodes->count);
    json_put_int(json, "brokers_up", up);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static const struct route routes[] = {
    {"GET", "/health", get_health, .access = ROUTE_FOR_ANYONE},
};

const struct route_table health_routes = {ROUTES(routes), .ignores_unknown_query = true};
