/* web/exchange.c: frames replies, and keeps an exchange alive while it is held. */
#include "web/exchange.h"

#include "web/http/response.h"
#include "web/kafka_call.h"
#include "web/outlet.h"

struct cleanup {
    void (*clean)(void *object);
    void *object;
    struct cleanup *next;
};

struct exchange *exchange_new(struct site *site, struct http_message *request, struct peer peer,
                              struct outlet *outlet)
{
    struct arena *arena = &request->arena;
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);
    *exchange = (struct exchange){
        .site = site,
        .request = request,
        .arena = arena,
        .peer = {arena_copy_str(arena, peer.client_host), arena_copy_str(arena, peer.local_host)},
        .principal = STR("User:ANONYMOUS"),
        .json_type = MEDIA_JSON,
        .json = {.out = &exchange->body},
        .outlet = outlet,
        .closes = !request->keeps_alive,
        .holds = 1,
    };
    list_init(&exchange->calls);
    return exchange;
}

static void exchange_free(struct exchange *exchange)
{
    for (struct cleanup *cleanup = exchange->cleanups; cleanup != NULL; cleanup = cleanup->next) {
        cleanup->clean(cleanup->object);
    }
    buffer_fini(&exchange->headers);
    buffer_fini(&exchange->body);
    http_message_free(exchange->request);
}

void exchange_defer(struct exchange *exchange, void (*clean)(void *object), void *object)
{
    struct cleanup *cleanup = ARENA_NEW(exchange->arena, struct cleanup);
    *cleanup = (struct cleanup){clean, object, exchange->cleanups};
    exchange->cleanups = cleanup;
}

static struct str find_value(const struct url_parameter *parameters, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (str_is(parameters[i].name, name)) {
            return parameters[i].value;
        }
    }
    return STR_NULL;
}

struct str exchange_parameter(const struct exchange *exchange, const char *name)
{
    struct str value = find_value(exchange->parameters, exchange->parameter_count, name);
    ASSERT(value.data != NULL);
    return value;
}

struct str exchange_query(const struct exchange *exchange, const char *name)
{
    return find_value(exchange->target.query, exchange->target.query_count, name);
}

void exchange_add_header(struct exchange *exchange, const char *name, struct str value)
{
    ASSERT(exchange->reply == REPLY_IS_DUE);
    exchange->sets_caching |= str_is_folded(str_from(name), "Cache-Control");
    http_write_header(&exchange->headers, name, value);
}

static bool wants_body(const struct exchange *exchange)
{
    return !exchange_is_gone(exchange) && !str_is(exchange->request->method, "HEAD");
}

static void write_head(struct exchange *exchange, int status, const char *media_type)
{
    if (exchange_is_gone(exchange)) {
        return;
    }
    struct buffer *out = &exchange->outlet->buffer;
    http_write_status(out, status, clock_wall_ms(exchange->site->runtime->clock));
    if (media_type != NULL) {
        http_write_header(out, "Content-Type", str_from(media_type));
        http_write_header(out, "X-Content-Type-Options", STR("nosniff"));
    }
    if (!exchange->sets_caching) {
        http_write_header(out, "Cache-Control", STR("no-store"));
    }
    if (exchange->closes || exchange->request->is_http_1_0) {
        http_write_header(out, "Connection", exchange->closes ? STR("close") : STR("keep-alive"));
    }
    buffer_append(out, exchange->headers.data, exchange->headers.size);
    buffer_append(out, "\r\n", 2);
    outlet_touch(exchange->outlet);
}

void exchange_reply(struct exchange *exchange, int status, const char *media_type,
                    struct bytes body)
{
    bool is_bodiless = status == 204 || status == 304;
    ASSERT(exchange->reply == REPLY_IS_DUE && (body.size == 0 || !is_bodiless));
    exchange->reply = REPLY_IS_WRITTEN;

    if (!is_bodiless) {
        buffer_format(&exchange->headers, "Content-Length: %zu\r\n", body.size);
    }
    write_head(exchange, status, media_type);
    if (wants_body(exchange)) {
        buffer_append(&exchange->outlet->buffer, body.data, body.size);
    }
}

void exchange_reply_json(struct exchange *exchange, int status)
{
    json_end_line(&exchange->json);
    exchange_reply(exchange, status, exchange->json_type, buffer_bytes(&exchange->body));
}

void exchange_stream(struct exchange *exchange, int status, const char *media_type)
{
    ASSERT(exchange->reply == REPLY_IS_DUE);
    exchange->reply = REPLY_IS_STREAMING;

    if (!exchange->request->is_http_1_0) {
        http_write_header(&exchange->headers, "Transfer-Encoding", STR("chunked"));
    }
    /* HTTP/1.0 has no chunks. After HEAD, the client would wait behind a stream it never sees. */
    exchange->closes |= exchange->request->is_http_1_0 || !wants_body(exchange);
    write_head(exchange, status, media_type);
}

static void send_piece(struct exchange *exchange, struct bytes data)
{
    if (data.size == 0 || !wants_body(exchange)) {
        return;
    }
    if (exchange->request->is_http_1_0) {
        buffer_append(&exchange->outlet->buffer, data.data, data.size);
    } else {
        http_write_chunk(&exchange->outlet->buffer, data);
    }
    outlet_touch(exchange->outlet);
}

void exchange_send(struct exchange *exchange, struct bytes data)
{
    ASSERT(exchange->reply == REPLY_IS_STREAMING);
    send_piece(exchange, buffer_bytes(&exchange->body));
    exchange->body.size = 0;
    send_piece(exchange, data);
}

bool exchange_has_room(const struct exchange *exchange)
{
    return wants_body(exchange) && outlet_has_room(exchange->outlet);
}

void exchange_fail(struct exchange *exchange, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct str message = arena_vformat(exchange->arena, format, arguments);
    va_end(arguments);

    exchange->body.size = 0;
    exchange->json = (struct json){.out = &exchange->body};
    json_begin_object(&exchange->json, NULL);
    json_put_int(&exchange->json, "error_code", code);
    json_put_str(&exchange->json, "message", message);
    json_end_object(&exchange->json);

    if (exchange->reply == REPLY_IS_STREAMING) {
        json_end_line(&exchange->json);
        exchange_send(exchange, BYTES_NULL);
        exchange->reply = REPLY_IS_WRITTEN;
        exchange->closes = true;
        return;
    }
    int status = code;
    while (status >= 1000) {
        status /= 10;
    }
    exchange_reply_json(exchange, status);
}

void exchange_hold(struct exchange *exchange)
{
    ASSERT(exchange->holds > 0);
    exchange->holds++;
}

void exchange_release(struct exchange *exchange)
{
    ASSERT(exchange->holds > 0);
    if (--exchange->holds > 0) {
        return;
    }
    if (exchange_is_gone(exchange)) {
        exchange_free(exchange);
        return;
    }
    ASSERT(exchange->reply != REPLY_IS_DUE);
    if (exchange->reply == REPLY_IS_STREAMING) {
        exchange_send(exchange, BYTES_NULL);
        exchange->reply = REPLY_IS_WRITTEN;
        if (wants_body(exchange) && !exchange->request->is_http_1_0) {
            http_write_chunk(&exchange->outlet->buffer, BYTES(""));
        }
    }
    outlet_touch(exchange->outlet);
}

void exchange_detach(struct exchange *exchange)
{
    exchange->outlet = NULL;
    if (exchange_has_ended(exchange)) {
        exchange_free(exchange);
        return;
    }
    exchange_hold(exchange);
    kafka_calls_cancel_of(exchange);
    if (exchange->on_gone != NULL) {
        exchange->on_gone(exchange);
    }
    exchange_release(exchange);
}
