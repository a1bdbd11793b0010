/* broker/net/connection.c: opens a client's connection, and closes it for whatever reason. */
#include "broker/net/connection.h"

#include "broker/control/control.h"
#include "broker/net/internal.h"
#include "broker/security/login.h"
#include "broker/security/security.h"
#include "broker/security/throttle.h"

/* Closing */

static void free_connection(uv_handle_t *handle)
{
    free(handle->data);
}

void connection_close(struct connection *connection)
{
    struct network *network = connection->network;

    for (struct request *request;
         (request = LIST_POP(&connection->requests, struct request, link)) != NULL;) {
        if (request_is_complete(request)) {
            request_free(request);
        } else {
            request->on_complete = request_free;
            request_abandon(request);
        }
    }
    clients_leave(&network->broker->control->clients, &connection->visitor);
    timer_stop(&connection->resume);
    timer_stop(&connection->yield);
    timer_stop(&connection->pause);
    timer_stop(&connection->stall);
    timer_stop(&connection->idle);
    intake_release(&network->intake, &connection->claim);
    holdings_set(&network->holdings, &connection->holding, 0);
    login_free(connection->login);
    input_fini(&connection->input, &network->inputs);
    output_fini(&connection->output, &network->outputs);
    list_remove(&connection->link);
    peers_leave(&network->peers, connection->peer_host);
    uv_close((uv_handle_t *)&connection->poll, free_connection);
    transport_close(&connection->transport);
}

void connections_close(struct network *network, const struct node *node)
{
    LIST_FOR_EACH_SAFE (&network->connections, struct connection, link, connection) {
        if (node == NULL || connection->origin.node == node) {
            connection_close(connection);
        }
    }
}

void connection_refuse(struct connection *connection, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = xvformat(format, arguments);
    va_end(arguments);

    char *peer = address_join(connection->peer_host.text, connection->peer_port);
    bool is_news =
        control_note_refusal(connection->network->broker->control, &connection->visitor, reason);
    logger_write(connection->network->broker->runtime->logger, is_news ? LOGGER_WARN : LOGGER_DEBUG,
                 "closing the connection from %s: %s", peer, reason);
    connection->is_refused = true;
    free(peer);
    free(reason);
}

/* Memory */

static void evict(struct connection *connection, const char *reason)
{
    connection_refuse(connection, "%s", reason);
    connection_close(connection);
}

static void on_granted(struct claim *claim)
{
    timer_start(&CONTAINER_OF(claim, struct connection, claim)->resume, 0);
}

static void on_too_slow(struct claim *claim)
{
    evict(CONTAINER_OF(claim, struct connection, claim),
          "it has stalled in the middle of a frame, and others wait for queued.max.request.bytes");
}

static void on_stall(struct timer *timer)
{
    evict(CONTAINER_OF(timer, struct connection, stall), "it has stalled in the middle of a frame");
}

static void on_holding_too_much(struct holding *holding)
{
    evict(CONTAINER_OF(holding, struct connection, holding),
          "klamm.max.held.bytes has been reached, and it holds the most in unread replies and "
          "waiting requests");
}

void connections_init(struct network *network)
{
    const struct broker *broker = network->broker;
    list_init(&network->connections);
    intake_init(&network->intake, broker->runtime->scheduler,
                broker->config->queued_max_request_bytes, on_granted, on_too_slow);
    holdings_init(&network->holdings, broker->config->max_held_bytes, on_holding_too_much);
}

/* Opening */

/* The timer is not moved on each request. It finds out here how long is left. */
static void on_idle(struct timer *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, idle);
    int64_t limit_ms = connection->network->broker->config->connections_max_idle_ms;
    bool is_kept_waiting =
        connection->request_count > 0 || connection->claim.state == CLAIM_WAITING;
    int64_t idle_ms = is_kept_waiting ? 0 : connection_now_ms(connection) - connection->active_ms;

    if (idle_ms <= limit_ms) {
        timer_start(timer, saturating_add(limit_ms - idle_ms, 1));
        return;
    }
    logger_debug(connection->network->broker->runtime->logger,
                 "closing the connection from %s: it is idle", connection->peer_host.text);
    connection_close(connection);
}

void connection_open(const struct port *port, int socket, const union address *local,
                     const union address *peer)
{
    struct network *network = port->network;
    struct broker *broker = network->broker;
    struct connection *connection = NEW(struct connection);

    connection->network = network;
    connection->transport = transport_accept(socket, broker->security->listeners[port->index].tls);
    connection->login = login_new(broker, port->index, &connection->resume);
    connection->local_host = address_host(local);
    connection->peer_host = address_host(peer);
    connection->peer_port = address_port(peer);
    (void)snprintf(connection->client_host, sizeof connection->client_host, "/%s",
                   address_host_in_full(peer).text);
    connection->origin = (struct origin){
        .node = port->node,
        .listener = port->index,
        .principal = STR(ANONYMOUS_PRINCIPAL),
        .client_host = str_from(connection->client_host),
        .local_host = str_from(connection->local_host.text),
    };
    connection->visitor =
        (struct visitor){&connection->origin, connection->peer_host.text, connection->peer_port};
    clients_enter(&broker->control->clients, &connection->visitor);
    list_init(&connection->requests);
    list_append(&network->connections, &connection->link);

    turn_init(connection);
    timer_init(&connection->stall, broker->runtime->scheduler, on_stall);
    timer_init(&connection->idle, broker->runtime->scheduler, on_idle);
    connection->active_ms = connection_now_ms(connection);
    if (broker->config->connections_max_idle_ms >= 0) {
        timer_start(&connection->idle, broker->config->connections_max_idle_ms);
    }
    ASSERT(uv_poll_init_socket(network->loop, &connection->poll, socket) == 0);
    connection->poll.data = connection;

    int32_t pause_ms =
        throttle_connection(broker, port->node, str_from(connection->peer_host.text));
    if (UNLIKELY(pause_ms > 0)) {
        connection_refuse(connection, "its address is above its connection_creation_rate");
        timer_start(&connection->pause, pause_ms);
    } else {
        turn_poll_for(connection, UV_READABLE | UV_DISCONNECT);
    }
}
