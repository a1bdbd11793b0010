/* broker/net/listener.c: binding sockets and accepting connections. */
#include "broker/net/listener.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/platform.h"
#include "broker/net/address.h"

enum {
    ACCEPTS_PER_TURN = 64,
    /* A port that is free on the first address may be taken on the second. */
    FREE_PORT_ATTEMPTS = 16,
};

struct listener {
    uv_loop_t *loop;
    struct listener_options options;
    int sockets[ADDRESS_MAX_RESOLVED];
    uv_poll_t polls[ADDRESS_MAX_RESOLVED];
    int socket_count;
    int poll_count;
    int spare; /* A descriptor to give up when there are no others. */
    bool is_refusing;
    char *name;
};

static void set_option(int socket, int level, int option, int value)
{
    (void)setsockopt(socket, level, option, &value, sizeof value);
}

/* Accepted sockets inherit these. */
static void tune(int socket, const union address *address, const struct listener_options *options)
{
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    if (address->any.sa_family == AF_INET6) {
        set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    }
    if (options->send_buffer_bytes > 0) {
        set_option(socket, SOL_SOCKET, SO_SNDBUF, options->send_buffer_bytes);
    }
    if (options->receive_buffer_bytes > 0) {
        set_option(socket, SOL_SOCKET, SO_RCVBUF, options->receive_buffer_bytes);
    }
    if (address_is_loopback(address)) {
        platform_tune_loopback(socket);
    }
}

/* Returns the socket, with the port that it got in `address`. */
static int bind_one(union address *address, const struct listener_options *options)
{
    int bound = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bound < 0) {
        return -errno;
    }
    tune(bound, address, options);
    if (bind(bound, &address->any, address_size(address)) < 0 ||
        !address_of_socket(bound, address)) {
        int rc = -errno;
        close(bound);
        return rc;
    }
    return bound;
}

static void close_sockets(struct listener *listener)
{
    while (listener->socket_count > 0) {
        close(listener->sockets[--listener->socket_count]);
    }
}

static int bind_all(struct listener *listener, const union address *addresses, int count)
{
    uint16_t port = listener->options.port;
    int rc = -EADDRNOTAVAIL;

    for (int i = 0; i < count; i++) {
        union address address = addresses[i];
        address_set_port(&address, port);
        rc = bind_one(&address, &listener->options);
        if (rc >= 0) {
            listener->sockets[listener->socket_count++] = rc;
            port = address_port(&address);
        } else if (rc != -EADDRNOTAVAIL && rc != -EAFNOSUPPORT) { /* Many hosts lack IPv6. */
            close_sockets(listener);
            return rc;
        }
    }
    if (listener->socket_count == 0) {
        return rc;
    }
    listener->options.port = port;
    return 0;
}

static int bind_host(struct listener *listener, struct error *error)
{
    union address addresses[ADDRESS_MAX_RESOLVED];
    int count = address_resolve(listener->options.host, addresses, error);
    if (count < 0) {
        error_prefix(error, "cannot listen on %s", listener->name);
        return count;
    }
    int rc = -EADDRINUSE;
    int attempts = listener->options.port == 0 ? FREE_PORT_ATTEMPTS : 1;
    while (rc == -EADDRINUSE && attempts-- > 0) {
        rc = bind_all(listener, addresses, count);
    }
    return rc < 0 ? error_system(error, rc, "cannot listen on %s", listener->name) : 0;
}

int listener_open(uv_loop_t *loop, const struct listener_options *options,
                  struct listener **listener, struct error *error)
{
    struct listener *opened = NEW(struct listener);
    opened->loop = loop;
    opened->options = *options;
    opened->spare = -1;
    opened->name = address_join(options->host, options->port);

    int rc = bind_host(opened, error);
    if (rc < 0) {
        listener_close(opened);
        return rc;
    }
    *listener = opened;
    return 0;
}

static int open_spare(void)
{
    return open("/", O_RDONLY | O_CLOEXEC);
}

static void report_refusal(struct listener *listener)
{
    if (!listener->is_refusing) {
        listener->is_refusing = true;
        logger_warn(listener->options.logger,
                    "refusing connections on port %d: out of file descriptors; raise ulimit -n",
                    listener->options.port);
    }
}

/* A connection that stays in the backlog would wake the loop for ever. */
static void refuse_one(struct listener *listener, int listening)
{
    report_refusal(listener);
    if (listener->spare >= 0) {
        close(listener->spare);
        int refused = platform_accept(listening);
        if (refused >= 0) {
            close(refused);
        }
    }
    listener->spare = open_spare();
}

static void on_connections(uv_poll_t *poll, int status, int events)
{
    struct listener *listener = poll->data;
    int listening = listener->sockets[poll - listener->polls];
    (void)status, (void)events;

    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int accepted = platform_accept(listening);
        if (accepted == -EMFILE || accepted == -ENFILE) {
            refuse_one(listener, listening);
        }
        if (accepted < 0) {
            return;
        }
        if (platform_descriptor_is_scarce(accepted)) {
            report_refusal(listener);
            close(accepted);
            continue;
        }
        listener->is_refusing = false;
        listener->options.accept(listener->options.context, accepted);
    }
}

int listener_start(struct listener *listener, struct error *error)
{
    listener->spare = open_spare();

    for (int i = 0; i < listener->socket_count; i++) {
        uv_poll_t *poll = &listener->polls[i];
        int rc = listen(listener->sockets[i], listener->options.backlog) < 0
                     ? -errno
                     : uv_poll_init(listener->loop, poll, listener->sockets[i]);
        if (rc < 0) {
            return error_system(error, rc, "cannot listen on %s", listener->name);
        }
        listener->poll_count++;
        poll->data = listener;
        ASSERT(uv_poll_start(poll, UV_READABLE, on_connections) == 0);
    }
    return 0;
}

static void listener_free(struct listener *listener)
{
    free(listener->name);
    free(listener);
}

static void on_poll_closed(uv_handle_t *poll)
{
    struct listener *listener = poll->data;
    if (--listener->poll_count == 0) {
        listener_free(listener);
    }
}

void listener_close(struct listener *listener)
{
    if (listener == NULL) {
        return;
    }
    for (int i = 0; i < listener->poll_count; i++) {
        uv_close((uv_handle_t *)&listener->polls[i], on_poll_closed);
    }
    close_sockets(listener);
    if (listener->spare >= 0) {
        close(listener->spare);
    }
    if (listener->poll_count == 0) {
        listener_free(listener);
    }
}

uint16_t listener_port(const struct listener *listener)
{
    return listener->options.port;
}
