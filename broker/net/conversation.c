/* broker/net/conversation.c: turns a connection's frames into requests, and queues their replies.
 *
 * Only consecutive Produce requests overlap, so that one write to the log serves them all. Any
 * other request waits until those before it are complete, and holds back those after it. */
#include "broker/cluster/append.h"
#include "broker/control/control.h"
#include "broker/net/internal.h"
#include "broker/security/login.h"
#include "broker/security/throttle.h"
#include "broker/store.h"
#include "broker/wire.h"

enum {
    MAX_OVERLAPPING = 64,
    /* A client that has this much to read is not served further until it does. */
    MAX_QUEUED_BYTES = 256 << 10,
    /* Requests that have decompressed this much are answered before more are taken. */
    OVERLAPPING_PLAIN_BYTES = 4 << 20,
    /* A client scatters if one commit makes so many writes, of less than this on average. */
    SCATTERED_WRITES = 32,
    SCATTERED_WRITE_BYTES = 16 << 10,
};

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

bool conversation_peek(struct connection *connection, struct frame *frame)
{
    if (connection->is_refused || !input_peek(&connection->input, frame)) {
        return false;
    }
    int32_t usual = connection->network->broker->config->socket_request_max_bytes;
    int32_t limit = connection->login != NULL ? login_max_frame_bytes(connection->login) : usual;
    if (UNLIKELY(frame->size < 0 || frame->size > limit)) {
        connection_refuse(
            connection, "it announced a frame of %d bytes, and %s is %d%s", frame->size,
            limit == usual ? "socket.request.max.bytes" : "sasl.server.max.receive.size", limit,
            guess_protocol(*frame));
        return false;
    }
    return input_holds(&connection->input, *frame);
}

bool conversation_awaits_login(const struct connection *connection)
{
    return connection->login != NULL && login_is_waiting(connection->login);
}

bool conversation_may_dispatch(const struct connection *connection, struct bytes frame)
{
    return connection->output.size < MAX_QUEUED_BYTES && !conversation_awaits_login(connection) &&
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
    connection_refuse(connection, "%s", error.message);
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
    connection_refuse(connection, "%s", error->message);
}

static void dispatch_frame(struct connection *connection, struct bytes frame, int64_t now_ns)
{
    if (connection->login != NULL && !screen_frame(connection, frame)) {
        return;
    }
    struct error error;
    struct request *request =
        wire_decode(connection->network->broker, &connection->origin, frame, &error);
    if (request == NULL) {
        connection_refuse(connection, "%s", error.message);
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
    control_receive(&connection->visitor, request, now_ns);
    if (LIKELY(result == LOGIN_PASSES)) {
        control_dispatch(request);
    } else if (result != LOGIN_REPLIES) {
        turn_away(connection, request, result, &error);
    }
    connection->is_producing = wire_is_produce(frame) && request->fault == NULL;
}

/* A small write costs the same whatever its size. So for a client that scatters, it pays to read
 * all the requests that it has in flight, and let each write serve them all. */
static void commit(struct connection *connection, size_t size_bytes)
{
    size_t writes = cluster_commit(connection->network->broker->store->cluster);
    connection->input.is_greedy =
        writes >= SCATTERED_WRITES && size_bytes < writes * SCATTERED_WRITE_BYTES;
}

/* For the same reason, it pays to take in what has arrived while the others were validated.
 * `now_ns` is then set to the time of that read. */
static bool find_frame(struct connection *connection, struct frame *frame, int64_t *now_ns)
{
    while (!conversation_peek(connection, frame)) {
        if (!connection->input.is_greedy || connection->request_count == 0 ||
            !connection->is_producing || !turn_receive_more(connection)) {
            return false;
        }
        *now_ns = stopwatch_ns(CLOCK_MONOTONIC);
    }
    return true;
}

size_t conversation_dispatch(struct connection *connection)
{
    const struct codecs *codecs = &connection->network->broker->codecs;
    uint64_t enough_bytes = codecs->decompressed_bytes + OVERLAPPING_PLAIN_BYTES;
    size_t taken_bytes = 0;
    int64_t now_ns = 0;
    size_t count = 0;

    for (struct frame frame;
         codecs->decompressed_bytes < enough_bytes && find_frame(connection, &frame, &now_ns);
         count++) {
        struct bytes bytes = {frame.data, (size_t)frame.size};
        if (!conversation_may_dispatch(connection, bytes)) {
            break;
        }
        now_ns = count == 0 ? stopwatch_ns(CLOCK_MONOTONIC) : now_ns;
        dispatch_frame(connection, bytes, now_ns);
        if (UNLIKELY(conversation_awaits_login(connection))) {
            break;
        }
        input_take(&connection->input, frame);
        taken_bytes += bytes.size;
    }
    if (count > 0) {
        commit(connection, taken_bytes);
    }
    return count;
}

void conversation_note_spent_time(struct connection *connection, bool goes_on)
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
    conversation_note_spent_time(connection, true);
    int32_t pause_ms = connection->login == NULL || login_is_complete(connection->login)
                           ? throttle_charge(request, connection->spent_ns)
                           : 0;
    connection->spent_ns = 0;
    if (pause_ms > 0) {
        timer_start(&connection->pause, pause_ms);
    }
}

size_t conversation_reply(struct connection *connection)
{
    int64_t now_ns = 0;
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
        now_ns = count == 0 ? stopwatch_ns(CLOCK_MONOTONIC) : now_ns;
        control_reply(&connection->visitor, request, now_ns);
        if (request->outcome == REQUEST_HANGS_UP && !connection->is_refused) {
            connection_refuse(connection, "%.*s", STR_ARG(request->hang_up_reason));
        } else if (request->outcome == REQUEST_REPLIES && !connection->cannot_send) {
            output_add(&connection->output, &connection->network->outputs, request);
        }
        list_remove(&request->link);
        connection->request_count--;
        request_free(request);
    }
    return count;
}
