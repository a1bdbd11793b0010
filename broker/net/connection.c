/* broker/net/connection.c: the life of a client's socket, and its share of the loop and of memory.
 */
#include "broker/net/connection.h"

#include "broker/control/control.h"
#include "broker/fetch/session.h"
#include "broker/net/internal.h"
#include "broker/security/login.h"
#include "broker/security/security.h"
#include "broker/security/throttle.h"

enum {
    /* After either of these, the other connections have their turn. */
    FRAMES_PER_TURN = 256,
    TURN_MS = 10,
    STALL_MS = 60000, /* Without a byte, in the middle of a large frame. */
    /* Of timers: in one a woken fetch finds its records, and in the next they are sent. */
    YIELDED_ROUNDS = 2,
};

static int64_t now_ms(const struct connection *connection)
{
    return clock_monotonic_ms(connection->network->broker->runtime->clock);
}

/* Closing */

static void free_connection(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_connection(struct connection *connection)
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
            close_connection(connection);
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
    close_connection(connection);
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

static void end_claim(struct connection *connection)
{
    if (connection->claim.state != CLAIM_NONE) {
        intake_release(&connection->network->intake, &connection->claim);
        timer_stop(&connection->stall);
    }
}

static void account_for_memory(struct connection *connection, bool wants_input)
{
    struct network *network = connection->network;
    size_t held_bytes = connection->output.bytes.size;

    if (!wants_input) {
        end_claim(connection);
        held_bytes += input_size(&connection->input);
    } else if (connection->claim.state == CLAIM_NONE &&
               input_size(&connection->input) >= INTAKE_FREE_BYTES) {
        intake_claim(&network->intake, &connection->claim, input_needed_bytes(&connection->input));
    }
    if (connection->claim.state == CLAIM_GRANTED) {
        timer_start(&connection->stall, STALL_MS);
    }
    LIST_FOR_EACH (&connection->requests, struct request, link, request) {
        held_bytes += request->arena->used_bytes;
    }
    holdings_set(&network->holdings, &connection->holding, held_bytes);
}

/* While memory is short, nobody reads ahead of what it has been granted. */
static size_t input_limit_bytes(const struct connection *connection)
{
    if (LIKELY(!intake_is_short(&connection->network->intake))) {
        return SIZE_MAX;
    }
    return connection->claim.state == CLAIM_GRANTED ? connection->claim.size_bytes
                                                    : INTAKE_FREE_BYTES;
}

/* The socket */

static void note_read(struct connection *connection, ssize_t got)
{
    connection->claim.arrived_bytes += (size_t)MAX(got, 0);
    if (got == -EPROTO && connection->transport.tls != NULL) {
        connection_refuse(connection, "TLS has failed: %s", tls_problem(connection->transport.tls));
    }
    if (got == 0 || (got < 0 && got != -EAGAIN && got != -EINTR)) {
        connection->peer_has_left = true;
        connection->input_has_ended = true;
    }
    connection->is_readable = connection->peer_has_left;
}

static void receive(struct connection *connection)
{
    note_read(connection, input_read(&connection->input, &connection->network->inputs,
                                     &connection->transport, input_limit_bytes(connection)));
}

bool connection_receive_more(struct connection *connection)
{
    if (connection->input_has_ended || connection->is_refused ||
        intake_is_short(&connection->network->intake)) {
        return false;
    }
    ssize_t got = input_read_more(&connection->input, &connection->transport);
    note_read(connection, got);
    return got > 0;
}

/* A client that has gone may have sent more that must be stored, as with acks=0. */
static void send_replies(struct connection *connection)
{
    struct output_pool *pool = &connection->network->outputs;
    struct error error;

    int rc = output_send(&connection->output, pool, &connection->transport, &error);
    if (rc < 0) {
        if (rc != -EPIPE) {
            connection_refuse(connection, "a reply cannot be read from the log: %s", error.message);
        }
        connection->cannot_send = true;
        output_fini(&connection->output, pool);
    }
}

static bool has_output(const struct connection *connection)
{
    return connection->output.size > 0 || transport_has_output(&connection->transport);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void poll_for(struct connection *connection, int events)
{
    if (events != connection->polled_events) {
        connection->polled_events = events;
        ASSERT(uv_poll_start(&connection->poll, events, on_poll) == 0);
    }
}

static void plan_next_turn(struct connection *connection)
{
    struct frame frame;
    bool has_frame = conversation_peek(connection, &frame);
    bool wants_input = !has_frame && !connection->is_refused && !connection->input_has_ended;

    if (!has_frame && !wants_input && connection->request_count == 0 && !has_output(connection)) {
        if (!connection->is_refused && input_size(&connection->input) > 0) {
            connection_refuse(connection, "it ended in the middle of a frame");
        }
        close_connection(connection);
        return;
    }
    /* Otherwise clients that give up could fill the queue of passwords faster than it empties. */
    if (UNLIKELY(connection->peer_has_left && conversation_awaits_login(connection))) {
        close_connection(connection);
        return;
    }
    account_for_memory(connection, wants_input);
    wants_input &= connection->claim.state != CLAIM_WAITING;
    if (has_frame
            ? conversation_may_dispatch(connection, (struct bytes){frame.data, (size_t)frame.size})
            : wants_input &&
                  (connection->peer_has_left || transport_has_input(&connection->transport))) {
        timer_start(&connection->resume, 0);
    }

    int events = has_output(connection) ? UV_WRITABLE : 0;
    if (!connection->peer_has_left) {
        events |= UV_DISCONNECT | (wants_input ? UV_READABLE : 0);
    }
    poll_for(connection, events);
    input_rest(&connection->input, &connection->network->inputs);
}

/* Returns how many frames it has taken. */
static size_t converse(struct connection *connection)
{
    size_t frames = 0;
    for (size_t steps = 1; steps > 0 && frames < FRAMES_PER_TURN;) {
        size_t taken = conversation_dispatch(connection);
        if (taken > 0) {
            end_claim(connection);
        }
        frames += taken;
        steps = taken + conversation_reply(connection);
        if (input_size(&connection->input) > 0 && steps > 0 &&
            now_ms(connection) - connection->active_ms >= TURN_MS) {
            break;
        }
    }
    return frames;
}

static void work(struct connection *connection)
{
    const struct fetch_sessions *fetches = connection->network->broker->fetch_sessions;
    uint64_t wake_count = fetches->wake_count;
    struct frame frame;

    connection->is_working = true;
    if (UNLIKELY(throttle_is_needed(connection->network->broker))) {
        conversation_note_spent_time(connection, true);
    }
    connection->active_ms = now_ms(connection);
    if ((connection->is_readable || transport_has_input(&connection->transport)) &&
        !connection->input_has_ended && !connection->is_refused &&
        connection->claim.state != CLAIM_WAITING && !conversation_peek(connection, &frame)) {
        receive(connection);
    }
    /* A lone record reaches its consumers sooner if they go first. A stream of them does not wait,
     * as its replies are what lets the producer send more. */
    bool yields = converse(connection) == 1 && fetches->wake_count != wake_count &&
                  connection->output.size > 0 && input_size(&connection->input) == 0;
    if (!yields && has_output(connection)) {
        send_replies(connection);
    }
    if (UNLIKELY(connection->spending_since_ns != 0)) {
        conversation_note_spent_time(connection, false);
    }
    connection->is_working = false;
    if (yields) {
        input_rest(&connection->input, &connection->network->inputs);
        connection->yielded_rounds = 0;
        timer_start(&connection->yield, 0);
    } else {
        plan_next_turn(connection);
    }
}

static void on_yielded(struct timer *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, yield);
    if (++connection->yielded_rounds < YIELDED_ROUNDS) {
        timer_start(timer, 0);
    } else {
        work(connection);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = poll->data;
    if (status < 0) {
        connection->polled_events = 0; /* libuv has stopped polling. */
    }
    connection->peer_has_left |= status < 0 || (events & UV_DISCONNECT) != 0;
    connection->is_readable = connection->peer_has_left || (events & UV_READABLE) != 0;
    work(connection);
}

static void on_resume(struct timer *timer)
{
    work(CONTAINER_OF(timer, struct connection, resume));
}

static void on_pause_over(struct timer *timer)
{
    work(CONTAINER_OF(timer, struct connection, pause));
}

/* The timer is not moved on each request. It finds out here how long is left. */
static void on_idle(struct timer *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, idle);
    int64_t limit_ms = connection->network->broker->config->connections_max_idle_ms;
    bool is_kept_waiting =
        connection->request_count > 0 || connection->claim.state == CLAIM_WAITING;
    int64_t idle_ms = is_kept_waiting ? 0 : now_ms(connection) - connection->active_ms;

    if (idle_ms <= limit_ms) {
        timer_start(timer, saturating_add(limit_ms - idle_ms, 1));
        return;
    }
    logger_debug(connection->network->broker->runtime->logger,
                 "closing the connection from %s: it is idle", connection->peer_host.text);
    close_connection(connection);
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

    timer_init(&connection->resume, broker->runtime->scheduler, on_resume);
    timer_init(&connection->yield, broker->runtime->scheduler, on_yielded);
    timer_init(&connection->pause, broker->runtime->scheduler, on_pause_over);
    timer_init(&connection->stall, broker->runtime->scheduler, on_stall);
    timer_init(&connection->idle, broker->runtime->scheduler, on_idle);
    connection->active_ms = now_ms(connection);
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
        poll_for(connection, UV_READABLE | UV_DISCONNECT);
    }
}
