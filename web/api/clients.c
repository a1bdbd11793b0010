/* GET /api/v1/clients: the open Kafka connections, and who is on each. */
#include "broker/control/control.h"
#include "web/api/common.h"
#include "web/routes.h"

static void write_visitor(struct exchange *exchange, const struct visitor *visitor)
{
    const struct origin *origin = visitor->origin;
    struct json *json = &exchange->json;

    json_begin_object(json, NULL);
    json_put_int(json, "connection", visitor->id);
    json_put_str(json, "client_id", visitor->client != NULL ? visitor->client->id : STR_NULL);
    json_put_str(json, "software_name", visitor->software_name);
    json_put_str(json, "software_version", visitor->software_version);
    json_put_str(json, "address", joined_address(exchange, str_from(visitor->host), visitor->port));
    json_put_str(json, "principal", origin->principal);
    json_put_int(json, "broker", origin->node->id);
    json_put_str(json, "listener",
                 exchange->site->broker->config->listeners[origin->listener].name);
    json_put_int(json, "connected_ms", visitor->connected_ms);
    json_put_int(json, "requests", visitor->requests);
    json_put_int(json, "in_flight", visitor->in_flight);
    json_end_object(json);
}

static void list_clients(struct exchange *exchange)
{
    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "clients");
    LIST_FOR_EACH (&exchange->site->broker->control->clients.visitors, struct visitor, link,
                   visitor) {
        write_visitor(exchange, visitor);
    }
    json_end_array(&exchange->json);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static const struct route routes[] = {
    {"GET", "/api/v1/clients", list_clients},
};

const struct route_table client_routes = {ROUTES(routes)};
