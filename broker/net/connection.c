/* broker/net/connection.c: reads frames, dispatches them, and queues their replies.
 *
 * Only consecutive Produce requests overlap, so that one write to the log serves them all. Any
 * other request waits until those before it are complete, and holds back those after it. */
#include "broker/net/connection.h"

#include "broker/cluster/append.h"
#include "broker/control/control.h"
#include "broker/security/login.h"
#include "broker/security/security.h"
#include "broker/security/throttle.h"
#include "broker/store.h"
#include "broker/wire.h"

enum {
    MAX_OVERLAPPING = 64,
    /* A client that has this much to read is not served further until it does. */
    MAX_QUEUED_BYTES = 256 << 10,
    /* Then the other connections have their turn. */
    FRAMES_PER_TURN = 256,
};

struct connection {
    struct network *network;
    struct list link;
    struct transport transport;
    uv_poll_t poll;
    int polled_events;

    struct origin origin;
    struct address_text local_host;
    struct address_text peer_host;
    char client_host[1 + sizeof(struct address_text)];
    uint16_t peer_port;
    struct login *login; /* NULL where everyone is anonymous. */
    struct visitor visitor;

    struct input input;
    struct output output;
    struct list requests; /* Dispatched and not yet answered, in order. */
    size_t request_count;
    bool is_producing; /* Those are Produce requests. */

    bool is_working;
    bool is_readable;
    bool peer_has_left; /* It sends no more, so reading never blocks. It may still be reading. */
    bool input_has_ended;
    bool cannot_send;
    bool is_refused; /* No more of its frames are served; it closes once it has its replies. */

    struct timer resume;
    struct timer pause; /* While it runs, the client is over its quota and is not served. */
    struct timer idle;
    int64_t active_ms;

    /* While there are quotas: the time that the loop has spent here since the last reply. */
    int64_t spent_ns;
    int64_t spending_since_ns; /* 0 while the loop is elsewhere. */
};

static struct logger *logger_of(const struct connection *connection)
{
    return connection->network->broker->runtime->logger;
}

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
    timer_stop(&connection->pause);
    timer_stop(&connection->idle);
    login_free(connection->login);
    input_fini(&connection->input, &network->inputs);
    output_fini(&connection->output, &network->outputs);
    list_remove(&connection->link);
    network_forget_peer(network, str_from(connection->peer_host.text));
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

PRINTF_LIKE(2, 3) static void refuse(struct connection *connection, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *reason = xvformat(format, arguments);
    va_end(arguments);

    char *peer = address_join(connection->peer_host.text, connection->peer_port);
    bool is_news =
        control_note_refusal(connection->network->broker->control, &connection->visitor, reason);
    logger_write(logger_of(connection), is_news ? LOGGER_WARN : LOGGER_DEBUG,
                 "closing the connection from %s: %s", peer, reason);
    connection->is_refused = true;
    free(peer);
    free(reason);
}

/* Requests */

static void on_request_complete(struct request *request)
{
    struct connection *connection = request->sender;
    if (!connection->is_working && !timer_is_running(&connection->resume)) {
        timer_start(&connection->resume, 0);
    }
}

/* What a client of another protocol has most likely sent. */
static const char *guess_protocol(struct frame frame)
{
    const uint8_t *start = frame.data - FRAME_SIZE_BYTES;
    if (start[0] == 0x16 && start[1] == 0x03) {
        return "; " SEEMS_TO_SPEAK_TLS ", and this listener does not";
    }
    if (memcmp(start, "GET ", 4) == 0 || memcmp(start, "POST", 4) == 0) {
        return "; it seems to speak HTTP, and this is the Kafka port";
    }
    return "";
}

/* False unless a whole frame has arrived. */
static bool peek_frame(struct connection *connection, struct frame *frame)
{
    if (connection->is_refused || !input_peek(&connection->input, frame)) {
        return false;
    }
    int32_t usual = connection->network->broker->config->socket_request_max_bytes;
    int32_t limit = connection->login != NULL ? login_max_frame_bytes(connection->login) : usual;
    if (UNLIKELY(frame->size < 0 || frame->size > limit)) {
        refuse(connection, "it announced a frame of %d bytes, and %s is %d%s", frame->size,
               limit == usual ? "socket.request.max.bytes" : "sasl.server.max.receive.size", limit,
               guess_protocol(*frame));
        return false;
    }
    return input_holds(&connection->input, *frame);
}

/* The frame with the password stays in the input meanwhile. */
static bool awaits_login(const struct connection *connection)
{
    return connection->login != NULL && login_is_waiting(connection->login);
}

static bool may_dispatch(const struct connection *connection, struct bytes frame)
{
    return connection->output.size < MAX_QUEUED_BYTES && !awaits_login(connection) &&
           (!timer_is_running(&connection->pause) || connection->peer_has_left) &&
           (connection->request_count == 0 ||
            (connection->is_producing && connection->request_count < MAX_OVERLAPPING &&
             wire_is_produce(frame)));
}

/* Returns whether the frame is a request, and then the origin has the client's principal. */
static bool screen_frame(struct connection *connection, struct bytes frame)
{
    struct login *login = connection->login;
    struct bytes reply;
    struct error error;

    if (login_expects_bare_message(login)) {
        enum login_result result = login_take_bare_message(login, frame, &reply, &error);
        if (result == LOGIN_REPLIES) {
            output_add_bare(&connection->output, reply);
        }
        if (result != LOGIN_FAILS) {
            return false;
        }
    } else if (login_take_certificate(login, connection->transport.tls, &error)) {
        connection->origin.principal = login_principal(login);
        return true;
    }
    refuse(connection, "%s", error.message);
    return false;
}

static void turn_away(struct connection *connection, struct request *request,
                      enum login_result result, const struct error *error)
{
    if (result == LOGIN_FAILS) {
        request_delay(request, request->broker->config->connection_failed_authentication_delay_ms);
    } else {
        request->outcome = REQUEST_IS_SILENT;
    }
    refuse(connection, "%s", error->message);
}

static void dispatch_frame(struct connection *connection, struct bytes frame)
{
    if (connection->login != NULL && !screen_frame(connection, frame)) {
        return;
    }
    struct error error;
    struct request *request =
        wire_decode(connection->network->broker, &connection->origin, frame, &error);
    if (request == NULL) {
        refuse(connection, "%s", error.message);
        return;
    }
    enum login_result result =
        connection->login != NULL ? login_screen(connection->login, request, &error) : LOGIN_PASSES;
    if (UNLIKELY(result == LOGIN_WAITS)) {
        request_free(request);
        return;
    }
    request->sender = connection;
    request->on_complete = on_request_complete;
    list_append(&connection->requests, &request->link);
    connection->request_count++;
    control_receive(&connection->visitor, request, frame.size);
    if (LIKELY(result == LOGIN_PASSES)) {
        control_dispatch(request);
    } else if (result != LOGIN_REPLIES) {
        turn_away(connection, request, result, &error);
    }
    connection->is_producing = wire_is_produce(frame) && request->fault == NULL;
}

/* Returns how many it has taken. */
static size_t dispatch_frames(struct connection *connection)
{
    size_t count = 0;
    for (struct frame frame; peek_frame(connection, &frame); count++) {
        struct bytes bytes = {frame.data, (size_t)frame.size};
        if (!may_dispatch(connection, bytes)) {
            break;
        }
        dispatch_frame(connection, bytes);
        if (UNLIKELY(awaits_login(connection))) {
            break;
        }
        input_take(&connection->input, frame);
    }
    if (count > 0) {
        cluster_commit(connection->network->broker->store->cluster);
    }
    return count;
}

static void note_spent_time(struct connection *connection, bool goes_on)
{
    int64_t now_ns = stopwatch_ns(CLOCK_MONOTONIC);
    if (connection->spending_since_ns != 0) {
        connection->spent_ns += now_ns - connection->spending_since_ns;
    }
    connection->spending_since_ns = goes_on ? now_ns : 0;
}

/* What a client does before it has logged in is nobody's. */
static void enforce_quota(struct connection *connection, struct request *request)
{
    note_spent_time(connection, true);
    int32_t pause_ms = connection->login == NULL || login_is_complete(connection->login)
                           ? throttle_charge(request, connection->spent_ns)
                           : 0;
    connection->spent_ns = 0;
    if (pause_ms > 0) {
        timer_start(&connection->pause, pause_ms);
    }
}

/* Returns how many requests it has finished. */
static size_t queue_replies(struct connection *connection)
{
    size_t count = 0;
    for (struct request *request;
         (request = LIST_FIRST(&connection->requests, struct request, link)) != NULL; count++) {
        if (connection->peer_has_left) {
            request_abandon(request);
        }
        if (!request_is_complete(request)) {
            break;
        }
        if (UNLIKELY(throttle_is_needed(request->broker))) {
            enforce_quota(connection, request);
        }
        control_reply(&connection->visitor, request);
        if (request->outcome == REQUEST_HANGS_UP && !connection->is_refused) {
            refuse(connection, "%.*s", STR_ARG(request->hang_up_reason));
        } else if (request->outcome == REQUEST_REPLIES && !connection->cannot_send) {
            output_add(&connection->output, &connection->network->outputs, request);
        }
        list_remove(&request->link);
        connection->request_count--;
        request_free(request);
    }
    return count;
}

/* The socket */

static void receive(struct connection *connection)
{
    ssize_t got =
        input_read(&connection->input, &connection->network->inputs, &connection->transport);
    if (got == -EPROTO && connection->transport.tls != NULL) {
        refuse(connection, "TLS has failed: %s", tls_problem(connection->transport.tls));
    }
    if (got == 0 || (got < 0 && got != -EAGAIN && got != -EINTR)) {
        connection->peer_has_left = true;
        connection->input_has_ended = true;
    }
    connection->is_readable = connection->peer_has_left;
}

/* A client that has gone may have sent more that must be stored, as with acks=0. */
static void send_replies(struct connection *connection)
{
    struct output_pool *pool = &connection->network->outputs;
    struct error error;

    int rc = output_send(&connection->output, pool, &connection->transport, &error);
    if (rc < 0) {
        if (rc != -EPIPE) {
            refuse(connection, "a reply cannot be read from the log: %s", error.message);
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
    bool has_frame = peek_frame(connection, &frame);
    bool wants_input = !has_frame && !connection->is_refused && !connection->input_has_ended;

    if (!has_frame && !wants_input && connection->request_count == 0 && !has_output(connection)) {
        if (!connection->is_refused && input_size(&connection->input) > 0) {
            refuse(connection, "it ended in the middle of a frame");
        }
        close_connection(connection);
        return;
    }
    /* Otherwise clients that give up could fill the queue of passwords faster than it empties. */
    if (UNLIKELY(connection->peer_has_left && awaits_login(connection))) {
        close_connection(connection);
        return;
    }
    if (has_frame ? may_dispatch(connection, (struct bytes){frame.data, (size_t)frame.size})
                  : wants_input && (connection->peer_has_left ||
                                    transport_has_input(&connection->transport))) {
        timer_start(&connection->resume, 0);
    }

    int events = has_output(connection) ? UV_WRITABLE : 0;
    if (!connection->peer_has_left) {
        events |= UV_DISCONNECT | (wants_input ? UV_READABLE : 0);
    }
    poll_for(connection, events);
    input_rest(&connection->input, &connection->network->inputs);
}

static void work(struct connection *connection)
{
    struct frame frame;

    connection->is_working = true;
    if (UNLIKELY(throttle_is_needed(connection->network->broker))) {
        note_spent_time(connection, true);
    }
    connection->active_ms = now_ms(connection);
    if ((connection->is_readable || transport_has_input(&connection->transport)) &&
        !connection->input_has_ended && !connection->is_refused &&
        !peek_frame(connection, &frame)) {
        receive(connection);
    }
    for (size_t frames = 0, steps = 1; steps > 0 && frames < FRAMES_PER_TURN;) {
        size_t taken = dispatch_frames(connection);
        frames += taken;
        steps = taken + queue_replies(connection);
    }
    if (has_output(connection)) {
        send_replies(connection);
    }
    if (UNLIKELY(connection->spending_since_ns != 0)) {
        note_spent_time(connection, false);
    }
    connection->is_working = false;
    plan_next_turn(connection);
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
    int64_t idle_ms =
        connection->request_count > 0 ? 0 : now_ms(connection) - connection->active_ms;

    if (idle_ms <= limit_ms) {
        timer_start(timer, saturating_add(limit_ms - idle_ms, 1));
        return;
    }
    logger_debug(logger_of(connection), "closing the connection from %s: it is idle",
                 connection->peer_host.text);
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
    timer_init(&connection->pause, broker->runtime->scheduler, on_pause_over);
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
        refuse(connection, "its address is above its connection_creation_rate");
        timer_start(&connection->pause, pause_ms);
    } else {
        poll_for(connection, UV_READABLE | UV_DISCONNECT);
    }
}
