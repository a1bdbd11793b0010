/* /api/v1/hints: why clients are stuck, as far as the broker can tell. */
#include "broker/control/control.h"
#include "web/routes.h"

static void list_hints(struct exchange *exchange)
{
    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_begin_array(json, "hints");
    MAP_FOR_EACH (&exchange->site->broker->control->hints.by_key, struct hint, hint) {
        json_begin_object(json, NULL);
        json_put_text(json, "kind", hint_kind_name(hint->kind));
        json_put_str(json, "client_id", hint->client_id);
        json_put_str(json, "message", hint->message);
        json_put_int(json, "count", hint->count);
        json_put_int(json, "first_ms", hint->first_ms);
        json_put_int(json, "latest_ms", hint->latest_ms);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static void clear_hints(struct exchange *exchange)
{
    list_hints(exchange);
    hints_clear(&exchange->site->broker->control->hints);
}

static const struct route routes[] = {
    {"GET", "/api/v1/hints", list_hints},
    {"DELETE", "/api/v1/hints", clear_hints},
};

const struct route_table hint_routes = {ROUTES(routes)};
