/* tests/support/http.h: HTTP requests to a live broker.
 *
 *     struct live_broker *broker = live_http_broker("--topic", "orders");
 *     struct reply reply = http_ask(broker, "POST", "/api/v1/faults", "{'delay_ms': 5}");
 *     cr_assert_eq(reply.status, 201, "%s", reply.body);
 *     cr_assert_str_eq(reply_at(reply, "delay_ms"), "5");
 *
 * Every function fails the test if it cannot do its job. Replies last as long as the test. */
#ifndef TESTS_SUPPORT_HTTP_H
#define TESTS_SUPPORT_HTTP_H

#include "tests/support/live_broker.h"
#include "web/http/parser.h"

/* As live_broker_new, with HTTP served. */
#define live_http_broker(...) \
    live_broker_open((struct live_broker_options){.http = true, .arguments = WORDS(__VA_ARGS__)})

/* Runs a command with KLAMM_URL and KAFKA_BOOTSTRAP_SERVERS pointing at `broker`. */
#define klamm_steer(broker, ...) klamm_steer_with(broker, WORDS(__VA_ARGS__))
struct outcome klamm_steer_with(const struct live_broker *broker, const char *const *arguments);
struct process klamm_steer_start(const struct live_broker *broker, const char *const *arguments);

struct reply {
    int status;
    const char *body;
    const char *headers; /* "Name: value\n" for each. */
};

/* One request on a connection of its own. `body` may be NULL; each ' in it is sent as ". */
struct reply http_ask(const struct live_broker *broker, const char *method, const char *target,
                      const char *body);

/* The same, with `body` sent as it is, and more `headers`, each ended by "\r\n". */
struct reply http_ask_with(const struct live_broker *broker, const char *method, const char *target,
                           const char *headers, struct bytes body);

/* http_ask, which must succeed with 2xx. */
struct reply http_ok(const struct live_broker *broker, const char *method, const char *target,
                     const char *body);

/* What stands at a path such as "brokers.0.id": a string's text, any other value as compact JSON,
 * or "(absent)". A last step "#" counts an array's items, and "" is the whole. */
const char *json_text_at(const char *json, const char *path);

static inline const char *reply_at(struct reply reply, const char *path)
{
    return json_text_at(reply.body, path);
}

/* A connection, for tests of what happens on one. */
struct http_link {
    int socket;
    struct http_parser *parser;
    struct buffer unread;
};

struct http_link http_link_open(int port);
void http_link_close(struct http_link *link);
void http_link_write(struct http_link *link, struct str text);

/* Sends a request as http_ask does, and does not wait. */
void http_link_send(struct http_link *link, const char *method, const char *target,
                    const char *body);

struct reply http_link_receive(struct http_link *link);

/* Waits for the head of a streamed reply, and returns its status. */
int http_link_receive_head(struct http_link *link);

/* The next line of a streamed reply, without its newline. */
const char *http_link_receive_line(struct http_link *link);

/* Waits for the server's next byte or its close, and says which came. */
bool http_link_has_closed(struct http_link *link);

#endif
