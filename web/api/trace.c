/* GET /api/v1/trace: requests and responses as they happen, a line of JSON each. */
#include "broker/control/trace.h"

#include "broker/control/control.h"
#include "web/routes.h"

struct stream {
    struct tracer tracer;
    struct exchange *exchange;
};

static bool has_room(const struct tracer *tracer)
{
    return exchange_has_room(CONTAINER_OF(tracer, struct stream, tracer)->exchange);
}

static void send_notice(struct exchange *exchange, const char *type, int64_t dropped)
{
    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_put_text(json, "type", type);
    json_put_int(json, "time_ms", clock_wall_ms(exchange->site->runtime->clock));
    if (dropped > 0) {
        json_put_int(json, "count", dropped);
    }
    json_end_object(json);
    json_end_line(json);
    exchange_send(exchange, BYTES_NULL);
}

static void report_dropped(struct exchange *exchange)
{
    struct stream *stream = exchange->state;
    if (stream->tracer.dropped > 0) {
        send_notice(exchange, "dropped", stream->tracer.dropped);
        stream->tracer.dropped = 0;
    }
}

static void write_line(struct tracer *tracer, struct bytes line)
{
    struct exchange *exchange = CONTAINER_OF(tracer, struct stream, tracer)->exchange;
    report_dropped(exchange);
    exchange_send(exchange, line);
}

static void on_gone(struct exchange *exchange)
{
    struct stream *stream = exchange->state;
    list_remove(&stream->tracer.link);
    exchange_release(exchange);
}

static void stream_trace(struct exchange *exchange)
{
    struct selector selector = SELECTOR_ANY;
    struct str api = exchange_query(exchange, "api");
    struct error error;
    selector.client_id = exchange_query(exchange, "client_id");
    selector.topic = exchange_query(exchange, "topic");
    selector.group = exchange_query(exchange, "group");
    if (api.data != NULL && (selector_name_api(&selector, api, &error) < 0 ||
                             selector_check(&selector, true, &error) < 0)) {
        exchange_fail(exchange, 400, "%s", error.message);
        return;
    }

    struct stream *stream = ARENA_NEW(exchange->arena, struct stream);
    *stream = (struct stream){{selector, has_room, write_line}, exchange};
    list_append(&exchange->site->broker->control->tracers, &stream->tracer.link);
    exchange->state = stream;
    exchange->on_gone = on_gone;
    exchange->on_drained = report_dropped;
    exchange_hold(exchange);
    exchange_stream(exchange, 200, "application/x-ndjson");
    send_notice(exchange, "start", 0);
}

static const struct route routes[] = {
    {"GET", "/api/v1/trace", stream_trace, "api client_id topic group"},
};

const struct route_table trace_routes = {ROUTES(routes)};
