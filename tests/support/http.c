#include "tests/support/http.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/scratch.h"

enum { READ_BYTES = 64 << 10, MAX_BODY_BYTES = 256 << 20 };

struct process klamm_steer_start(const struct live_broker *broker, const char *const *arguments)
{
    return process_start((struct command){
        .arguments = arguments,
        .environment = WORDS(scratch_format("KLAMM_URL=%s", broker->url),
                             scratch_format("KAFKA_BOOTSTRAP_SERVERS=%s", broker->bootstrap)),
    });
}

struct outcome klamm_steer_with(const struct live_broker *broker, const char *const *arguments)
{
    struct process process = klamm_steer_start(broker, arguments);
    return process_wait(&process);
}

struct http_link http_link_open(int port)
{
    return (struct http_link){
        .socket = connect_loopback(port),
        .parser = http_parser_new(HTTP_RESPONSES, MAX_BODY_BYTES),
    };
}

void http_link_close(struct http_link *link)
{
    (void)close(link->socket);
    http_parser_free(link->parser);
    buffer_fini(&link->unread);
}

void http_link_write(struct http_link *link, struct str text)
{
    while (text.size > 0) {
        ssize_t sent = send(link->socket, text.data, text.size, MSG_NOSIGNAL);
        cr_assert_gt(sent, 0, "sending: %s", strerror(errno));
        text = str_slice(text, (size_t)sent, text.size - (size_t)sent);
    }
}

static void send_request(struct http_link *link, const char *method, const char *target,
                         const char *headers, struct bytes body)
{
    struct buffer request = {0};
    buffer_format(&request, "%s %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %zu\r\n\r\n",
                  method, target, headers, body.size);
    buffer_append(&request, body.data, body.size);
    http_link_write(link, buffer_str(&request));
    buffer_fini(&request);
}

void http_link_send(struct http_link *link, const char *method, const char *target,
                    const char *body)
{
    char *text = xstrdup(body != NULL ? body : "");
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    send_request(link, method, target, body != NULL ? "Content-Type: application/json\r\n" : "",
                 str_bytes(str_from(text)));
    free(text);
}

/* False at the end of the input. */
static bool fill(struct http_link *link)
{
    ssize_t size = read(link->socket, buffer_reserve(&link->unread, READ_BYTES), READ_BYTES);
    cr_assert(size >= 0 || errno == ECONNRESET, "receiving: %s", strerror(errno));
    link->unread.size += (size_t)MAX(size, 0);
    return size > 0;
}

static void parse_more(struct http_link *link)
{
    enum http_progress progress;
    if (link->unread.size > 0 || fill(link)) {
        struct bytes input = buffer_bytes(&link->unread);
        progress = http_parse(link->parser, &input);
        buffer_consume(&link->unread, link->unread.size - input.size);
    } else {
        progress = http_parse_end(link->parser);
        cr_assert_eq(progress, HTTP_COMPLETE, "the server closed the connection");
    }
    cr_assert_neq(progress, HTTP_REFUSED, "the server's reply is not HTTP");
}

struct reply http_link_receive(struct http_link *link)
{
    while (http_parser_progress(link->parser) != HTTP_COMPLETE) {
        parse_more(link);
    }
    struct http_message *message = http_parser_take(link->parser);
    struct reply reply = {message->status, scratch_format("%s", buffer_text(&message->body)), ""};
    for (size_t i = 0; i < message->headers.count; i++) {
        const struct http_header *header = &message->headers.items[i];
        reply.headers =
            scratch_format("%s%s: %s\n", reply.headers, header->name.data, header->value.data);
    }
    http_message_free(message);
    return reply;
}

int http_link_receive_head(struct http_link *link)
{
    while (http_parser_progress(link->parser) < HTTP_IN_BODY) {
        parse_more(link);
    }
    return http_parser_message(link->parser)->status;
}

const char *http_link_receive_line(struct http_link *link)
{
    struct buffer *body = &http_parser_message(link->parser)->body;
    while (strchr(buffer_text(body), '\n') == NULL) {
        cr_assert_neq(http_parser_progress(link->parser), HTTP_COMPLETE, "the stream has ended");
        parse_more(link);
    }
    size_t size = strcspn(buffer_text(body), "\n");
    const char *line = scratch_format("%.*s", (int)size, buffer_text(body));
    buffer_consume(body, size + 1);
    return line;
}

bool http_link_has_closed(struct http_link *link)
{
    return link->unread.size == 0 && !fill(link);
}

static struct reply finish(struct http_link *link)
{
    struct reply reply = http_link_receive(link);
    http_link_close(link);
    return reply;
}

struct reply http_ask(const struct live_broker *broker, const char *method, const char *target,
                      const char *body)
{
    struct http_link link = http_link_open(broker->http_port);
    http_link_send(&link, method, target, body);
    return finish(&link);
}

struct reply http_ask_with(const struct live_broker *broker, const char *method, const char *target,
                           const char *headers, struct bytes body)
{
    struct http_link link = http_link_open(broker->http_port);
    send_request(&link, method, target, headers, body);
    return finish(&link);
}

struct reply http_ok(const struct live_broker *broker, const char *method, const char *target,
                     const char *body)
{
    struct reply reply = http_ask(broker, method, target, body);
    cr_assert_eq(reply.status / 100, 2, "%s %s: %d %s", method, target, reply.status, reply.body);
    return reply;
}

static const char *describe(const json_t *value)
{
    if (value == NULL || json_is_string(value)) {
        return scratch_format("%s", value != NULL ? json_string_value(value) : "(absent)");
    }
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = scratch_format("%s", dumped);
    free(dumped);
    return text;
}

const char *json_text_at(const char *json, const char *path)
{
    json_t *whole = json_loads(json, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    cr_assert_not_null(whole, "not JSON: %s", json);

    const json_t *value = whole;
    const char *text = NULL;
    struct str rest = path[0] != '\0' ? str_from(path) : STR_NULL;
    for (struct str step; str_split(&rest, '.', &step);) {
        int64_t index;
        if (json_is_array(value) && str_is(step, "#")) {
            text = scratch_format("%zu", json_array_size(value));
        } else if (json_is_array(value) && str_to_int64(step, &index)) {
            value = json_array_get(value, (size_t)index);
        } else {
            value = json_object_getn(value, step.data, step.size);
        }
    }
    text = text != NULL ? text : describe(value);
    json_decref(whole);
    return text;
}
