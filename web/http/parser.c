/* web/http/parser.c: gathers llhttp's callbacks into messages. */
#include "web/http/parser.h"

#include <llhttp.h>

enum { TLS_HANDSHAKE_BYTE = 0x16 };

struct http_parser {
    llhttp_t llhttp;
    llhttp_settings_t settings;
    size_t max_body_bytes;
    enum http_progress progress;
    struct http_message *message;
    size_t head_bytes;
    size_t most_body_bytes; /* Of this message. */
    struct buffer text;     /* The target, name or value that is arriving. */
    struct str header_name; /* Of the value that is arriving. */
    int refusal_status;
    struct error refusal;
};

void http_message_free(struct http_message *message)
{
    if (message != NULL) {
        VEC_FINI(&message->headers);
        buffer_fini(&message->body);
        arena_fini(&message->arena);
        free(message);
    }
}

struct str http_header(const struct http_message *message, const char *name)
{
    for (size_t i = 0; i < message->headers.count; i++) {
        if (str_is_folded(message->headers.items[i].name, name)) {
            return message->headers.items[i].value;
        }
    }
    return STR_NULL;
}

size_t http_header_count(const struct http_message *message, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < message->headers.count; i++) {
        count += str_is_folded(message->headers.items[i].name, name);
    }
    return count;
}

/* Returns what a callback must return to stop llhttp. */
PRINTF_LIKE(3, 4)
static int refuse(struct http_parser *parser, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);

    error_format(&parser->refusal, "%s", cause);
    free(cause);
    parser->refusal_status = status;
    parser->progress = HTTP_REFUSED;
    return -1;
}

static int refuse_body(struct http_parser *parser)
{
    return refuse(parser, 413, "the body is larger than the limit of %zu bytes",
                  parser->max_body_bytes);
}

static struct str take_text(struct http_parser *parser)
{
    struct str text = arena_copy_str(&parser->message->arena, str_trim(buffer_str(&parser->text)));
    parser->text.size = 0;
    return text;
}

static int on_begin(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    parser->progress = HTTP_IN_HEAD;
    return 0;
}

static int on_target(llhttp_t *llhttp, const char *data, size_t size)
{
    struct http_parser *parser = llhttp->data;
    if (parser->text.size + size > HTTP_MAX_TARGET_BYTES) {
        return refuse(parser, 414, "the URL is longer than the limit of %d bytes",
                      HTTP_MAX_TARGET_BYTES);
    }
    buffer_append(&parser->text, data, size);
    return 0;
}

static int on_target_end(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    parser->message->target = take_text(parser);
    return 0;
}

static int on_header_text(llhttp_t *llhttp, const char *data, size_t size)
{
    struct http_parser *parser = llhttp->data;
    if (parser->progress == HTTP_IN_HEAD) {
        buffer_append(&parser->text, data, size);
    }
    return 0;
}

static int on_name_end(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    if (parser->progress == HTTP_IN_HEAD) {
        parser->header_name = take_text(parser);
    }
    return 0;
}

static int on_value_end(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    if (parser->progress != HTTP_IN_HEAD) {
        return 0;
    }
    if (parser->message->headers.count == HTTP_MAX_HEADERS) {
        return refuse(parser, 431, "there are more headers than the limit of %d", HTTP_MAX_HEADERS);
    }
    VEC_PUSH(&parser->message->headers,
             (struct http_header){parser->header_name, take_text(parser)});
    return 0;
}

static int on_head_end(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    struct http_message *message = parser->message;

    if (llhttp->http_major != 1) {
        return refuse(parser, 505, "HTTP/%d.%d is not spoken here; use HTTP/1.1",
                      llhttp->http_major, llhttp->http_minor);
    }
    size_t codings = http_header_count(message, "Transfer-Encoding");
    if (codings > 1 ||
        (codings == 1 && !str_is_folded(http_header(message, "Transfer-Encoding"), "chunked"))) {
        return refuse(parser, 501, "the only Transfer-Encoding that is understood is chunked");
    }
    if (llhttp->content_length > parser->max_body_bytes) {
        return refuse_body(parser);
    }

    /* Java's client offers HTTP/2 with every request. Passing over an offer declines it. */
    llhttp->upgrade = 0;

    if (llhttp->type == HTTP_REQUEST) {
        message->method = str_from(llhttp_method_name(llhttp->method));
    }
    parser->most_body_bytes = codings > 0 ? parser->max_body_bytes : (size_t)llhttp->content_length;
    message->status = llhttp->status_code;
    message->is_http_1_0 = llhttp->http_minor == 0;
    message->keeps_alive = llhttp_should_keep_alive(llhttp);
    parser->progress = HTTP_IN_BODY;
    return 0;
}

static int on_body(llhttp_t *llhttp, const char *data, size_t size)
{
    struct http_parser *parser = llhttp->data;
    if (size > parser->max_body_bytes - parser->message->body.size) {
        return refuse_body(parser);
    }
    buffer_append(&parser->message->body, data, size);
    return 0;
}

static int on_end(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    parser->progress = HTTP_COMPLETE;
    return HPE_PAUSED;
}

static void begin_message(struct http_parser *parser, llhttp_type_t type)
{
    llhttp_init(&parser->llhttp, type, &parser->settings);
    parser->llhttp.data = parser;
    parser->message = NEW(struct http_message);
    parser->progress = HTTP_BETWEEN_MESSAGES;
    parser->head_bytes = 0;
}

struct http_parser *http_parser_new(enum http_direction direction, size_t max_body_bytes)
{
    struct http_parser *parser = NEW(struct http_parser);
    parser->max_body_bytes = max_body_bytes;
    parser->settings = (llhttp_settings_t){
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_url_complete = on_target_end,
        .on_header_field = on_header_text,
        .on_header_field_complete = on_name_end,
        .on_header_value = on_header_text,
        .on_header_value_complete = on_value_end,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    begin_message(parser, direction == HTTP_REQUESTS ? HTTP_REQUEST : HTTP_RESPONSE);
    return parser;
}

void http_parser_free(struct http_parser *parser)
{
    http_message_free(parser->message);
    buffer_fini(&parser->text);
    free(parser);
}

static void refuse_syntax(struct http_parser *parser, llhttp_errno_t code, bool is_tls)
{
    if (code == HPE_PAUSED_H2_UPGRADE) {
        refuse(parser, 505, "HTTP/2 is not spoken here; use HTTP/1.1");
    } else if (is_tls) {
        refuse(parser, 400, "this is TLS, and the port speaks plain HTTP");
    } else {
        refuse(parser, 400, "this is not well-formed HTTP: %s",
               llhttp_get_error_reason(&parser->llhttp));
    }
}

static void feed(struct http_parser *parser, struct bytes *input, size_t size)
{
    const char *start = (const char *)input->data;
    bool is_tls = parser->head_bytes == 0 && start[0] == TLS_HANDSHAKE_BYTE;

    llhttp_errno_t code = llhttp_execute(&parser->llhttp, start, size);
    if (parser->progress == HTTP_COMPLETE) {
        size = (size_t)(llhttp_get_error_pos(&parser->llhttp) - start);
    } else if (code != HPE_OK && parser->progress != HTTP_REFUSED) {
        refuse_syntax(parser, code, is_tls);
    }
    *input = bytes_slice(*input, size, input->size - size);
}

enum http_progress http_parse(struct http_parser *parser, struct bytes *input)
{
    /* Counting what is fed, and not what is reported, also covers padding and blank lines. */
    if (parser->progress < HTTP_IN_BODY && input->size > 0) {
        size_t size = MIN(input->size, HTTP_MAX_HEAD_BYTES - parser->head_bytes);
        feed(parser, input, size);
        parser->head_bytes += size;
        if (parser->progress < HTTP_IN_BODY && parser->head_bytes == HTTP_MAX_HEAD_BYTES) {
            refuse(parser, 431, "the headers are larger than the limit of %d bytes",
                   HTTP_MAX_HEAD_BYTES);
        }
    }
    if (parser->progress == HTTP_IN_BODY && input->size > 0) {
        feed(parser, input, input->size);
    }
    return parser->progress;
}

enum http_progress http_parse_end(struct http_parser *parser)
{
    if (parser->progress == HTTP_IN_HEAD || parser->progress == HTTP_IN_BODY) {
        (void)llhttp_finish(&parser->llhttp); /* Calls on_end if this ends the message. */
        if (parser->progress != HTTP_COMPLETE) {
            refuse(parser, 400, "the connection ended in the middle of a message");
        }
    }
    return parser->progress;
}

enum http_progress http_parser_progress(const struct http_parser *parser)
{
    return parser->progress;
}

struct http_message *http_parser_message(const struct http_parser *parser)
{
    return parser->message;
}

size_t http_parser_most_body_bytes(const struct http_parser *parser)
{
    return parser->most_body_bytes;
}

struct http_message *http_parser_take(struct http_parser *parser)
{
    ASSERT(parser->progress == HTTP_COMPLETE);
    struct http_message *message = parser->message;
    begin_message(parser, parser->llhttp.type);
    return message;
}

int http_parser_refusal(const struct http_parser *parser, struct error *error)
{
    ASSERT(parser->progress == HTTP_REFUSED);
    *error = parser->refusal;
    return parser->refusal_status;
}
