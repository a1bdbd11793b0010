/* web/http/parser.h: HTTP/1 messages from bytes, within limits. No I/O. */
#ifndef WEB_HTTP_PARSER_H
#define WEB_HTTP_PARSER_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"

enum {
    HTTP_MAX_TARGET_BYTES = 16 << 10,
    HTTP_MAX_HEAD_BYTES = 64 << 10, /* The first line and the headers. */
    HTTP_MAX_HEADERS = 128,
};

struct http_header {
    struct str name;
    struct str value; /* Without the space around it. */
};

/* Texts are terminated. */
struct http_message {
    struct str method; /* Of a request. */
    struct str target; /* Of a request, as it was sent. */
    int status;        /* Of a response. */
    bool is_http_1_0;
    bool keeps_alive;
    VEC(struct http_header) headers; /* Trailers are dropped. */
    struct buffer body;              /* Without chunk framing. */
    struct arena arena;
};

/* Accepts NULL. */
void http_message_free(struct http_message *message);

/* The first header with this name, in any case; null if there is none. */
struct str http_header(const struct http_message *message, const char *name);

size_t http_header_count(const struct http_message *message, const char *name);

enum http_direction { HTTP_REQUESTS, HTTP_RESPONSES };

enum http_progress {
    HTTP_BETWEEN_MESSAGES,
    HTTP_IN_HEAD,
    HTTP_IN_BODY,  /* The message has all but its body. */
    HTTP_COMPLETE, /* Take the message to go on. */
    HTTP_REFUSED,  /* For good: nobody can tell where the next message starts. */
};

struct http_parser;

struct http_parser *http_parser_new(enum http_direction direction, size_t max_body_bytes);
void http_parser_free(struct http_parser *parser);

/* Takes bytes off the front of `input`, up to the end of one message. */
enum http_progress http_parse(struct http_parser *parser, struct bytes *input);

/* Tells the parser that the connection has closed, which completes a response without a length
 * and refuses any other message that has begun. */
enum http_progress http_parse_end(struct http_parser *parser);

enum http_progress http_parser_progress(const struct http_parser *parser);

/* The message so far, from HTTP_IN_BODY on. A reader of a stream may empty its body; the limit
 * applies to what is left in it. */
struct http_message *http_parser_message(const struct http_parser *parser);

/* From HTTP_IN_BODY on: the size that a request's body has announced, or else the limit. */
size_t http_parser_most_body_bytes(const struct http_parser *parser);

/* Hands over the message, and readies the parser for the next. */
struct http_message *http_parser_take(struct http_parser *parser);

/* After HTTP_REFUSED: the status that a server answers with, and in `error` the cause. */
int http_parser_refusal(const struct http_parser *parser, struct error *error);

#endif
