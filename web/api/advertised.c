/* /api/v1/advertised: the addresses that clients are sent to, which can change while running. */
#include "broker/control/control.h"
#include "config/listeners.h"
#include "web/api/common.h"
#include "web/input.h"
#include "web/routes.h"

enum { ALL_NODES = -1, MAX_HOST_BYTES = 255 };

static void list_addresses(struct exchange *exchange)
{
    const struct broker *broker = exchange->site->broker;
    struct json *json = &exchange->json;

    json_begin_object(json, NULL);
    json_begin_array(json, "addresses");
    for (int32_t n = 0; n < broker->nodes.count; n++) {
        const struct node *node = &broker->nodes.items[n];
        for (size_t l = 0; l < (size_t)broker->config->listener_count; l++) {
            json_begin_object(json, NULL);
            json_put_int(json, "broker", node->id);
            json_put_str(json, "listener", broker->config->listeners[l].name);
            json_put_int(json, "port", node->ports[l]);
            json_put_str(json, "address", advertised_address(exchange, node, l));
            json_put_bool(json, "changed",
                          advertised_find(&broker->control->advertised, node, l) != NULL);
            json_end_object(json);
        }
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

/* A null name stands for the first. False once it has replied that there is none. */
static bool find_listener(struct exchange *exchange, struct str name, size_t *index)
{
    const struct broker_config *config = exchange->site->broker->config;
    for (*index = 0; *index < (size_t)config->listener_count; ++*index) {
        if (name.data == NULL || str_is_folded(name, config->listeners[*index].name.data)) {
            return true;
        }
    }
    exchange_fail(exchange, 404, "there is no listener %.*s; the first is %s", STR_ARG(name),
                  config->listeners[0].name.data);
    return false;
}

static void set_address(struct exchange *exchange)
{
    struct broker *broker = exchange->site->broker;
    const struct nodes *nodes = &broker->nodes;
    struct advertisement wanted = {0};
    struct str address;
    struct str listener = STR_NULL;
    int64_t id = ALL_NODES;

    json_t *body = input_body(exchange);
    if (body == NULL || !input_has_only(exchange, body, "address listener broker") ||
        !input_str(exchange, body, "address", INPUT_REQUIRED, &address) ||
        !input_str(exchange, body, "listener", INPUT_OPTIONAL, &listener) ||
        !input_int(exchange, body, "broker", INPUT_OPTIONAL, nodes->items[0].id,
                   nodes->items[nodes->count - 1].id, &id) ||
        !find_listener(exchange, listener, &wanted.listener)) {
        return;
    }
    int32_t port;
    if (!address_parse_host(address, &wanted.host, &port) || wanted.host.size > MAX_HOST_BYTES ||
        str_is(wanted.host, "0.0.0.0") || str_is(wanted.host, "::") ||
        port + (id == ALL_NODES ? nodes->count - 1 : 0) > UINT16_MAX) {
        exchange_fail(exchange, 400, "address must be a HOST or HOST:PORT that clients can reach");
        return;
    }
    for (int32_t i = 0; i < nodes->count; i++) {
        wanted.node = &nodes->items[i];
        wanted.port =
            port == 0 ? wanted.node->ports[wanted.listener] : port + (id == ALL_NODES ? i : 0);
        if (id == ALL_NODES || id == wanted.node->id) {
            advertised_set(&broker->control->advertised, wanted);
        }
    }
    list_addresses(exchange);
}

static void restore_addresses(struct exchange *exchange)
{
    advertised_clear(&exchange->site->broker->control->advertised);
    list_addresses(exchange);
}

static const struct route routes[] = {
    {"GET", "/api/v1/advertised", list_addresses},
    {"PUT", "/api/v1/advertised", set_address},
    {"DELETE", "/api/v1/advertised", restore_addresses},
};

const struct route_table advertised_routes = {ROUTES(routes)};
