/* web/http/client.c: connects, sends one request, and reads its response. */
#include "web/http/client.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/host.h"
#include "broker/net/transport.h"
#include "web/http/response.h"
#include "web/http/url.h"

enum { DEFAULT_PORT = 80, DEFAULT_TLS_PORT = 443, READ_BYTES = 64 << 10 };

/* The parts of a URL. Texts are terminated. */
struct place {
    struct str authority; /* Without the credentials, so it is safe to show. */
    struct str host;
    int32_t port;
    bool has_tls;
    struct str credentials; /* Decoded; null if there are none. */
    struct str prefix;
};

static int parse_place(const char *url, struct arena *arena, struct place *place,
                       struct error *error)
{
    const char *scheme_end = strstr(url, "://");
    bool has_tls =
        scheme_end != NULL && str_is_folded((struct str){url, (size_t)(scheme_end - url)}, "https");
    if (scheme_end != NULL && !has_tls &&
        !str_is_folded((struct str){url, (size_t)(scheme_end - url)}, "http")) {
        return error_set(error, -EINVAL, "the URL must start with http:// or https://");
    }
    const char *start = scheme_end != NULL ? scheme_end + strlen("://") : url;
    struct str authority = {start, strcspn(start, "/")};
    struct str prefix = str_from(start + authority.size);
    prefix.size -= str_has_suffix(prefix, STR("/"));

    *place = (struct place){.has_tls = has_tls, .prefix = arena_copy_str(arena, prefix)};
    const char *at = memrchr(authority.data, '@', authority.size);
    if (at != NULL) {
        size_t size = (size_t)(at - start);
        if (url_decode(str_slice(authority, 0, size), arena, &place->credentials, error) < 0) {
            return error_set(error, -EINVAL, "the URL's user and password are not well encoded");
        }
        authority = str_slice(authority, size + 1, authority.size - size - 1);
    }
    struct url_authority parts;
    if (!url_parse_authority(authority, &parts) || parts.host.size == 0 ||
        strpbrk(place->prefix.data, " \t\r\n?#") != NULL) {
        return error_set(error, -EINVAL, "the URL must look like http://HOST:PORT");
    }
    place->authority = arena_copy_str(arena, authority);
    place->host = arena_copy_str(arena, parts.host);
    place->port = parts.port >= 0 ? parts.port : has_tls ? DEFAULT_TLS_PORT : DEFAULT_PORT;
    return 0;
}

static int fail(const struct place *place, int code, const char *doing, struct error *error)
{
    /* These are how a blocking socket reports that its time limit has passed. */
    bool is_late = code == -EAGAIN || code == -EINPROGRESS;
    return error_system(error, is_late ? -ETIMEDOUT : code, "%s %s", doing, place->authority.data);
}

/* Returns the socket. */
static int connect_to(const struct addrinfo *address, int64_t timeout_ms)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return -errno;
    }
    struct timeval limit = {.tv_sec = timeout_ms / 1000, .tv_usec = timeout_ms % 1000 * 1000};
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) < 0 ||
        connect(fd, address->ai_addr, address->ai_addrlen) < 0) {
        int code = -errno;
        (void)close(fd);
        return code;
    }
    return fd;
}

static int connect_to_place(const struct place *place, int64_t timeout_ms, struct error *error)
{
    struct addrinfo *addresses;
    int rc = host_look_up(place->host.data, place->port, &addresses, error);
    if (rc < 0) {
        return rc;
    }
    rc = connect_to(addresses, timeout_ms);
    for (const struct addrinfo *next = addresses->ai_next; rc < 0 && next != NULL;
         next = next->ai_next) {
        int other = connect_to(next, timeout_ms);
        rc = other >= 0 || rc != -ECONNREFUSED ? other : rc;
    }
    freeaddrinfo(addresses);
    return rc >= 0 ? rc : fail(place, rc, "connecting to", error);
}

static void write_request(const struct http_call *call, const struct place *place,
                          struct buffer *out)
{
    buffer_format(out, "%s %s%s HTTP/1.1\r\n", call->method, place->prefix.data, call->target);
    http_write_header(out, "Host", place->authority);
    http_write_header(out, "Connection", STR("close"));
    struct str credentials =
        place->credentials.data != NULL ? place->credentials : call->credentials;
    if (credentials.data != NULL) {
        buffer_format(out, "Authorization: Basic ");
        base64_encode(str_bytes(credentials), out);
        buffer_format(out, "\r\n");
    }
    if (call->body.size > 0) {
        http_write_header(out, "Content-Type", STR("application/json"));
    }
    buffer_format(out, "Content-Length: %zu\r\n\r\n", call->body.size);
    buffer_append(out, call->body.data, call->body.size);
}

/* A failure is left for the reader: a server that refuses a request early says why. */
static void send_request(const struct transport *transport, struct bytes request)
{
    if (transport->tls != NULL) {
        tls_write(transport->tls, request);
        (void)tls_flush(transport->tls);
        return;
    }
    while (request.size > 0) {
        ssize_t sent = send(transport->socket, request.data, request.size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return;
        }
        size_t size = (size_t)MAX(sent, 0);
        request = bytes_slice(request, size, request.size - size);
    }
}

static int receive_response(struct transport *transport, const struct http_call *call,
                            const struct place *place, struct http_parser *parser,
                            struct error *error)
{
    uint8_t memory[READ_BYTES];
    for (enum http_progress progress = HTTP_IN_HEAD; progress != HTTP_COMPLETE;) {
        ssize_t size = transport_read(transport, memory, sizeof memory);
        if (size == -EINTR) {
            continue;
        }
        if (size < 0) {
            return fail(place, (int)size, "waiting for", error);
        }
        struct bytes input = {memory, (size_t)size};
        progress = size > 0 ? http_parse(parser, &input) : http_parse_end(parser);

        struct http_message *message = http_parser_message(parser);
        if (call->on_body != NULL && message->status / 100 == 2) {
            int rc = call->on_body(call->context, &message->body, error);
            if (rc != 0) {
                return rc;
            }
        }
        if (size == 0 && progress != HTTP_COMPLETE) {
            return error_set(error, -ECONNRESET, "%s closed the connection%s",
                             place->authority.data,
                             progress == HTTP_BETWEEN_MESSAGES ? "; is it an HTTP port?" : "");
        }
        if (progress == HTTP_REFUSED) {
            (void)http_parser_refusal(parser, error);
            error_prefix(error, "the answer of %s", place->authority.data);
            return -EBADMSG;
        }
    }
    return 0;
}

static int start_tls(const struct http_call *call, const struct place *place,
                     struct tls_context **context, struct transport *transport, struct error *error)
{
    const struct tls_options usual = {.peer_check = TLS_PEER_REQUIRED};
    int rc = tls_context_new(call->tls != NULL ? call->tls : &usual, context, error);
    if (rc == 0) {
        rc = tls_connect(*context, transport->socket, place->host.data, &transport->tls, error);
    }
    if (rc == -EAGAIN) {
        return fail(place, rc, "starting TLS with", error);
    }
    if (rc < 0) {
        error_prefix(error, "TLS with %s has failed", place->authority.data);
    }
    return rc;
}

int http_call(const struct http_call *call, struct http_message **response, struct error *error)
{
    struct arena arena = {0};
    struct place place;
    int rc = parse_place(call->url, &arena, &place, error);
    int fd = rc < 0 ? rc : connect_to_place(&place, call->timeout_ms, error);

    *response = NULL;
    struct transport transport = {fd};
    struct tls_context *context = NULL;
    rc = fd < 0 ? fd : place.has_tls ? start_tls(call, &place, &context, &transport, error) : 0;
    if (rc == 0) {
        struct buffer request = {0};
        write_request(call, &place, &request);
        send_request(&transport, buffer_bytes(&request));
        buffer_fini(&request);

        struct http_parser *parser = http_parser_new(HTTP_RESPONSES, HTTP_CLIENT_MAX_BODY_BYTES);
        rc = receive_response(&transport, call, &place, parser, error);
        *response = rc == 0 ? http_parser_take(parser) : NULL;
        http_parser_free(parser);
    }
    if (fd >= 0) {
        transport_close(&transport);
    }
    tls_context_free(context);
    arena_fini(&arena);
    return rc;
}
