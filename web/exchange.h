/* web/exchange.h: one HTTP request and its reply, as a route's handler sees them.
 *
 * A handler replies once: with a whole body, an error or a stream. To do so later, it holds the
 * exchange. The exchange ends when the handler has returned and every hold is released. Until then
 * it stays valid with all that it points to, even if the client goes away; what is written after
 * that is dropped. The next request on the connection waits for the end. */
#ifndef WEB_EXCHANGE_H
#define WEB_EXCHANGE_H

#include "base/json.h"
#include "web/http/url.h"
#include "web/site.h"

#define MEDIA_JSON "application/json"

enum { EXCHANGE_MAX_PARAMETERS = 8 };

/* Where a request came from. The texts are in the form that `struct origin` wants. */
struct peer {
    struct str client_host;
    struct str local_host;
};

enum reply_state { REPLY_IS_DUE, REPLY_IS_STREAMING, REPLY_IS_WRITTEN };

struct exchange {
    struct site *site;
    struct http_message *request;
    struct arena *arena; /* Lasts as long as the exchange. */
    struct url_target target;
    struct peer peer;
    struct str principal;
    const char *json_type; /* The media type of JSON replies, errors included. */
    struct json json;      /* Writes the body of a JSON reply or stream. */

    /* For the handler. Either callback may be NULL, and may release holds. */
    void *state;
    void (*on_gone)(struct exchange *exchange);    /* The client or the server is going. */
    void (*on_drained)(struct exchange *exchange); /* All of a stream so far has been sent. */

    const struct route_table *table;
    const struct route *route;
    struct url_parameter parameters[EXCHANGE_MAX_PARAMETERS];
    size_t parameter_count;
    struct outlet *outlet; /* NULL once the client is gone. */
    struct buffer headers;
    struct buffer body;
    enum reply_state reply;
    bool sets_caching;
    bool closes; /* The connection ends after the reply. */
    int32_t holds;
    struct list calls; /* Kafka requests in progress. */
    struct cleanup *cleanups;
};

/* The request. web/input.h reads typed values and JSON bodies. */

/* The segment that matched `{name}` in the route's path, decoded and terminated. */
struct str exchange_parameter(const struct exchange *exchange, const char *name);

/* The first query parameter with this name, decoded and terminated; null if there is none. */
struct str exchange_query(const struct exchange *exchange, const char *name);

/* The reply */

/* Before the reply. A reply may not be cached unless it sets Cache-Control. */
void exchange_add_header(struct exchange *exchange, const char *name, struct str value);

/* `media_type` is NULL for no body. */
void exchange_reply(struct exchange *exchange, int status, const char *media_type,
                    struct bytes body);

/* Replies with what has been written to `exchange->json`. */
void exchange_reply_json(struct exchange *exchange, int status);

/* Replies {"error_code": code, "message": ...} in place of any JSON written so far. The status is
 * the first three digits of `code`. In a stream, this is its last line, and the body is left
 * unterminated, so that no client takes it for whole. */
void exchange_fail(struct exchange *exchange, int code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Begins a reply of unknown length, which ends with the exchange. */
void exchange_stream(struct exchange *exchange, int status, const char *media_type);

/* Sends what has been written to `exchange->json`, and then `data`, which may be null. */
void exchange_send(struct exchange *exchange, struct bytes data);

/* False while the client is behind, and once it is gone. A stream must then wait for `on_drained`,
 * or drop what it would have sent. */
bool exchange_has_room(const struct exchange *exchange);

/* Lifetime */

/* Whoever holds an exchange must release it, at the latest in `on_gone`. After the last release the
 * exchange may be gone, and by then it must have replied unless the client has left. */
void exchange_hold(struct exchange *exchange);
void exchange_release(struct exchange *exchange);

/* Has `clean` called when the exchange is freed, the latest first. */
void exchange_defer(struct exchange *exchange, void (*clean)(void *object), void *object);

static inline bool exchange_is_gone(const struct exchange *exchange)
{
    return exchange->outlet == NULL;
}

/* For sessions */

/* Takes over `request`. The exchange starts with one hold. */
struct exchange *exchange_new(struct site *site, struct http_message *request, struct peer peer,
                              struct outlet *outlet);

static inline bool exchange_has_ended(const struct exchange *exchange)
{
    return exchange->holds == 0;
}

/* Gives up the exchange: frees it if it has ended, and otherwise tells it that the client is gone.
 */
void exchange_detach(struct exchange *exchange);

#endif
