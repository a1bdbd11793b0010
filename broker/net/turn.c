/* broker/net/turn.c: a connection's turn on the loop: it reads, converses, sends, and says what it
 * waits for next. */
#include "broker/fetch/session.h"
#include "broker/net/internal.h"
#include "broker/security/throttle.h"

enum {
    /* After so many frames of one read, or so long, the other connections have their turn. */
    FRAMES_PER_EXCHANGE = 256,
    TURN_MS = 10,
    STALL_MS = 60000, /* Without a byte, in the middle of a large frame. */
    /* Of timers: in one a woken fetch finds its records, and in the next they are sent. */
    YIELDED_ROUNDS = 2,
    MOST_YIELDED_TO = 4, /* Consumers. A producer does not wait for a crowd. */
    /* A connection that has had so many turns in a row may read so often in each. */
    LONE_TURNS = 16,
    LONE_READS = 8,
};

/* Memory */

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

bool turn_receive_more(struct connection *connection)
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

void turn_poll_for(struct connection *connection, int events)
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
        connection_close(connection);
        return;
    }
    /* Otherwise clients that give up could fill the queue of passwords faster than it empties. */
    if (UNLIKELY(connection->peer_has_left && conversation_awaits_login(connection))) {
        connection_close(connection);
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
    turn_poll_for(connection, events);
    input_rest(&connection->input, &connection->network->inputs);
}

/* The turn */

static bool is_out_of_time(const struct connection *connection)
{
    return connection_now_ms(connection) - connection->active_ms >= TURN_MS;
}

/* Returns how many frames it has taken. */
static size_t converse(struct connection *connection)
{
    size_t frames = 0;
    for (size_t steps = 1; steps > 0 && frames < FRAMES_PER_EXCHANGE;) {
        size_t taken = conversation_dispatch(connection);
        if (taken > 0) {
            end_claim(connection);
        }
        frames += taken;
        steps = taken + conversation_reply(connection);
        if (input_size(&connection->input) > 0 && steps > 0 && is_out_of_time(connection)) {
            break;
        }
    }
    return frames;
}

static bool may_read(struct connection *connection)
{
    struct frame frame;
    return !connection->input_has_ended && !connection->is_refused &&
           connection->claim.state != CLAIM_WAITING && !conversation_peek(connection, &frame);
}

enum exchange {
    EXCHANGE_IS_OVER,
    EXCHANGE_STREAMS, /* A producer with more requests in flight has been answered in full. */
    EXCHANGE_YIELDS,  /* The reply has not been sent, as the consumers that were woken go first. */
};

/* One read, and the replies to it. */
static enum exchange exchange(struct connection *connection, bool expects_input)
{
    const struct fetch_sessions *fetches = connection->network->broker->fetch_sessions;
    uint64_t wake_count = fetches->wake_count;

    if (expects_input && may_read(connection)) {
        receive(connection);
    }
    size_t frames = converse(connection);
    uint64_t woken = fetches->wake_count - wake_count;
    bool is_drained = input_size(&connection->input) == 0 && connection->request_count == 0;

    connection->is_streaming =
        connection->is_producing && (frames > 1 || (frames == 1 && connection->is_streaming));

    /* A stream of records does not yield, as its replies are what lets the producer send more. */
    if (woken > 0 && woken <= MOST_YIELDED_TO && frames == 1 && !connection->is_streaming &&
        is_drained && connection->output.size > 0) {
        return EXCHANGE_YIELDS;
    }
    if (has_output(connection)) {
        send_replies(connection);
    }
    return connection->is_streaming && is_drained && woken == 0 && !has_output(connection)
               ? EXCHANGE_STREAMS
               : EXCHANGE_IS_OVER;
}

/* A streaming producer has usually sent more by the time that it is answered. While nobody else
 * wants the loop, it is cheaper to read that than to poll for it. */
static int plan_reads(struct connection *connection)
{
    struct network *network = connection->network;
    bool follows_itself = network->last_served_id == connection->visitor.id;

    network->last_served_id = connection->visitor.id;
    network->lone_turns = follows_itself ? MIN(network->lone_turns + 1, LONE_TURNS) : 0;
    return network->lone_turns == LONE_TURNS ? LONE_READS : 1;
}

static void work(struct connection *connection)
{
    connection->is_working = true;
    if (UNLIKELY(throttle_is_needed(connection->network->broker))) {
        conversation_note_spent_time(connection, true);
    }
    connection->active_ms = connection_now_ms(connection);

    int reads = plan_reads(connection);
    enum exchange outcome = exchange(connection, connection->is_readable ||
                                                     transport_has_input(&connection->transport));
    while (outcome == EXCHANGE_STREAMS && --reads > 0 && !is_out_of_time(connection)) {
        outcome = exchange(connection, true);
    }

    if (UNLIKELY(connection->spending_since_ns != 0)) {
        conversation_note_spent_time(connection, false);
    }
    connection->is_working = false;
    if (outcome == EXCHANGE_YIELDS) {
        input_rest(&connection->input, &connection->network->inputs);
        connection->yielded_rounds = 0;
        timer_start(&connection->yield, 0);
    } else {
        plan_next_turn(connection);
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

static void on_yielded(struct timer *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, yield);
    if (++connection->yielded_rounds < YIELDED_ROUNDS) {
        timer_start(timer, 0);
    } else {
        work(connection);
    }
}

static void on_pause_over(struct timer *timer)
{
    work(CONTAINER_OF(timer, struct connection, pause));
}

void turn_init(struct connection *connection)
{
    struct scheduler *scheduler = connection->network->broker->runtime->scheduler;
    timer_init(&connection->resume, scheduler, on_resume);
    timer_init(&connection->yield, scheduler, on_yielded);
    timer_init(&connection->pause, scheduler, on_pause_over);
}
