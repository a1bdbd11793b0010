/* web/connection.c: reading, writing and closing HTTP sockets. */
#include "web/connection.h"

#include "base/platform.h"
#include "broker/net/address.h"
#include "broker/net/transport.h"
#include "broker/security/security.h"
#include "web/session.h"

enum { READ_BYTES = 64 << 10, ENCRYPT_BYTES = 256 << 10 };

struct connection {
    struct http_connections *owner;
    struct list link;
    struct transport transport;
    uv_poll_t poll;
    int events;
    bool is_shut_down;
    struct claim claim; /* For the body that is arriving. */
    struct holding holding;
    struct arena arena;
    struct session session;
};

static void on_closed(uv_handle_t *poll)
{
    free(poll->data);
}

static void connection_close(struct connection *connection)
{
    list_remove(&connection->link);
    connection->owner->count--;
    intake_release(&connection->owner->intake, &connection->claim);
    holdings_set(&connection->owner->holdings, &connection->holding, 0);
    session_fini(&connection->session);
    arena_fini(&connection->arena);
    uv_close((uv_handle_t *)&connection->poll, on_closed);
    transport_close(&connection->transport);
}

static void evict(struct connection *connection, const char *reason)
{
    logger_warn(connection->owner->site->runtime->logger,
                "closing the HTTP connection from %.*s: %s",
                STR_ARG(connection->session.peer.client_host), reason);
    connection_close(connection);
}

static void on_granted(struct claim *claim)
{
    outlet_touch(&CONTAINER_OF(claim, struct connection, claim)->session.outlet);
}

static void on_too_slow(struct claim *claim)
{
    evict(CONTAINER_OF(claim, struct connection, claim),
          "it has stalled in the middle of a body, and others wait for queued.max.request.bytes");
}

static void on_holding_too_much(struct holding *holding)
{
    evict(CONTAINER_OF(holding, struct connection, holding),
          "klamm.max.held.bytes has been reached, and it holds the most");
}

static void account_for_memory(struct connection *connection)
{
    struct http_connections *owner = connection->owner;
    struct claim *claim = &connection->claim;
    struct session_memory memory = session_memory(&connection->session);
    bool needs_claim = memory.arrived_bytes >= INTAKE_FREE_BYTES;

    if (!needs_claim || claim->size_bytes != memory.expected_bytes) {
        intake_release(&owner->intake, claim);
    }
    if (needs_claim && claim->state == CLAIM_NONE) {
        intake_claim(&owner->intake, claim, memory.expected_bytes);
    }
    holdings_set(&owner->holdings, &connection->holding, memory.held_bytes);
}

static bool wants_input(const struct connection *connection)
{
    return session_wants_input(&connection->session) && connection->claim.state != CLAIM_WAITING;
}

static bool send_encrypted(struct connection *connection, struct bytes pending)
{
    struct tls *tls = connection->transport.tls;
    int rc = tls_flush(tls);
    if (rc == 0 && pending.size > 0) {
        pending.size = MIN(pending.size, ENCRYPT_BYTES);
        tls_write(tls, pending);
        session_sent(&connection->session, pending.size);
        rc = tls_flush(tls);
    }
    return rc != -EPIPE;
}

/* One write a turn, so that a stream to a quick client cannot keep the loop to itself. */
static bool send_pending(struct connection *connection)
{
    struct bytes pending = outlet_pending(&connection->session.outlet);
    if (connection->transport.tls != NULL) {
        return send_encrypted(connection, pending);
    }
    if (pending.size == 0) {
        return true;
    }
    struct iovec piece = {(void *)pending.data, pending.size};
    ssize_t sent = platform_send(connection->transport.socket, &piece, 1, false);
    if (sent > 0) {
        session_sent(&connection->session, (size_t)sent);
    }
    return sent >= 0 || sent == -EAGAIN || sent == -EINTR;
}

static bool receive(struct connection *connection)
{
    uint8_t input[READ_BYTES];
    ssize_t size = transport_read(&connection->transport, input, sizeof input);
    if (size < 0) {
        return size == -EAGAIN || size == -EINTR;
    }
    if (size == 0) {
        session_receive_end(&connection->session);
    } else {
        connection->claim.arrived_bytes += (size_t)size;
        session_receive(&connection->session, (struct bytes){input, (size_t)size});
    }
    return true;
}

static void on_events(uv_poll_t *poll, int status, int events);

static void follow_session(struct session *session)
{
    struct connection *connection = CONTAINER_OF(session, struct connection, session);
    bool is_broken = session->phase != SESSION_OVER && !send_pending(connection);
    if (is_broken || session->phase == SESSION_OVER) {
        connection_close(connection);
        return;
    }

    account_for_memory(connection);
    bool has_pending =
        outlet_pending(&session->outlet).size > 0 || transport_has_output(&connection->transport);
    if (session->phase == SESSION_CLOSING && !has_pending && !connection->is_shut_down) {
        connection->is_shut_down = true;
        transport_shut_down(&connection->transport);
    }

    int events = has_pending ? UV_WRITABLE : 0;
    if (wants_input(connection)) {
        /* What TLS has read ahead needs another turn, which a writable socket gives at once. */
        events |= UV_READABLE | (transport_has_input(&connection->transport) ? UV_WRITABLE : 0);
    } else if (!has_pending) {
        events |= UV_DISCONNECT; /* A parked request must still learn that its client left. */
    }
    if (events != connection->events) {
        connection->events = events;
        ASSERT(uv_poll_start(&connection->poll, events, on_events) == 0);
    }
}

static void on_events(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = poll->data;
    bool has_input = (events & UV_READABLE) != 0 ||
                     (transport_has_input(&connection->transport) && wants_input(connection));
    if (status < 0 || (events & UV_DISCONNECT) != 0 || (has_input && !receive(connection))) {
        connection_close(connection);
    } else {
        follow_session(&connection->session);
    }
}

static void turn_away(int socket)
{
    struct buffer body = {0};
    struct buffer reply = {0};
    buffer_format(&body,
                  "{\"error_code\":503,\"message\":\"the limit of %d HTTP connections is "
                  "reached\"}\n",
                  HTTP_MAX_CONNECTIONS);
    buffer_format(&reply,
                  "HTTP/1.1 503 Service Unavailable\r\nContent-Type: " MEDIA_JSON
                  "\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
                  body.size, buffer_text(&body));
    (void)platform_send(socket, &(struct iovec){reply.data, reply.size}, 1, false);
    close(socket);
    buffer_fini(&body);
    buffer_fini(&reply);
}

void http_connections_add(struct http_connections *connections, int socket)
{
    if (connections->count == HTTP_MAX_CONNECTIONS) {
        turn_away(socket);
        return;
    }
    struct connection *connection = NEW(struct connection);
    union address local;
    union address remote;
    if (!address_of_socket(socket, &local) || !address_of_peer(socket, &remote) ||
        uv_poll_init(connections->loop, &connection->poll, socket) < 0) {
        close(socket);
        free(connection);
        return;
    }
    connection->owner = connections;
    connection->transport = transport_accept(socket, connections->site->broker->security->https);
    connection->poll.data = connection;
    list_append(&connections->open, &connection->link);
    connections->count++;

    const struct peer peer = {
        .client_host = arena_format(&connection->arena, "/%s", address_host_in_full(&remote).text),
        .local_host = arena_format(&connection->arena, "%s", address_host(&local).text),
    };
    session_init(&connection->session, connections->site, peer, follow_session);
    follow_session(&connection->session);
}

void http_connections_init(struct http_connections *connections, uv_loop_t *loop, struct site *site)
{
    *connections = (struct http_connections){.loop = loop, .site = site};
    list_init(&connections->open);
    intake_init(&connections->intake, site->runtime->scheduler,
                site->broker->config->queued_max_request_bytes, on_granted, on_too_slow);
    holdings_init(&connections->holdings, site->broker->config->max_held_bytes,
                  on_holding_too_much);
}

void http_connections_close(struct http_connections *connections)
{
    LIST_FOR_EACH_SAFE (&connections->open, struct connection, link, connection) {
        connection_close(connection);
    }
}
