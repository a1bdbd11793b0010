/* web/session.c: turns input into exchanges, one after the other, and keeps the time limits. */
#include "web/session.h"

#include "web/router.h"

static const int64_t limits_ms[] = {
    [WAIT_IDLE] = SESSION_IDLE_MS,     [WAIT_HEAD] = SESSION_HEAD_MS,
    [WAIT_BODY] = SESSION_STALL_MS,    [WAIT_SEND] = SESSION_STALL_MS,
    [WAIT_LINGER] = SESSION_LINGER_MS,
};

static enum session_wait current_wait(const struct session *session)
{
    if (session->phase == SESSION_OVER) {
        return WAIT_NONE;
    }
    if (outlet_pending(&session->outlet).size > 0) {
        return WAIT_SEND;
    }
    if (session->phase == SESSION_CLOSING) {
        return WAIT_LINGER;
    }
    if (session->exchange != NULL) {
        return WAIT_NONE;
    }
    enum http_progress progress = http_parser_progress(session->parser);
    if (progress == HTTP_BETWEEN_MESSAGES) {
        return WAIT_IDLE;
    }
    return progress == HTTP_IN_HEAD ? WAIT_HEAD : WAIT_BODY;
}

/* A limit runs from when its wait began, or from the last progress that counts for it. */
static void set_deadline(struct session *session, enum session_wait progressed)
{
    enum session_wait wait = current_wait(session);
    if (wait == WAIT_NONE) {
        timer_stop(&session->deadline);
    } else if (wait != session->wait || wait == progressed) {
        timer_start(&session->deadline, limits_ms[wait]);
    }
    session->wait = wait;
}

static void drop_exchange(struct session *session)
{
    struct exchange *exchange = session->exchange;
    session->exchange = NULL;
    if (exchange->closes) {
        session->phase = SESSION_CLOSING;
    }
    exchange_detach(exchange);
}

/* Answers a request that will not be read to its end, and so ends the connection. */
static void refuse(struct session *session, int status, const char *cause)
{
    logger_debug(session->site->runtime->logger, "refused an HTTP request from %.*s: %s",
                 STR_ARG(session->peer.client_host), cause);

    struct http_message *request = NEW(struct http_message);
    request->method = http_parser_message(session->parser)->method;
    session->exchange = exchange_new(session->site, request, session->peer, &session->outlet);
    exchange_fail(session->exchange, status, "%s", cause);
    exchange_release(session->exchange);
    drop_exchange(session);
}

static int check_head(const struct session *session, const struct http_message *request,
                      struct error *error)
{
    int status = guard_check(&session->site->guard, request, error);
    if (status != 0) {
        return status;
    }
    struct str expectation = http_header(request, "Expect");
    if (expectation.data != NULL && !str_is_folded(expectation, "100-continue")) {
        return error_set(error, 417, "the only Expect that is understood is 100-continue");
    }
    struct str encoding = http_header(request, "Content-Encoding");
    if (encoding.size > 0 && !str_is_folded(encoding, "identity")) {
        return error_set(error, 415, "bodies cannot be compressed; leave out Content-Encoding");
    }
    return 0;
}

static bool admit_head(struct session *session, enum http_progress progress)
{
    const struct http_message *request = http_parser_message(session->parser);
    struct error error;
    int status = check_head(session, request, &error);
    if (status != 0) {
        refuse(session, status, error.message);
        return false;
    }
    if (progress == HTTP_IN_BODY && !request->is_http_1_0 &&
        http_header(request, "Expect").data != NULL) {
        buffer_format(&session->outlet.buffer, "HTTP/1.1 100 Continue\r\n\r\n");
    }
    session->is_head_admitted = true;
    return true;
}

static void act_on(struct session *session, enum http_progress progress)
{
    if (progress == HTTP_REFUSED) {
        struct error error;
        int status = http_parser_refusal(session->parser, &error);
        refuse(session, status, error.message);
        return;
    }
    if (progress < HTTP_IN_BODY || (!session->is_head_admitted && !admit_head(session, progress))) {
        return;
    }
    if (progress == HTTP_COMPLETE) {
        session->is_head_admitted = false;
        session->exchange = exchange_new(session->site, http_parser_take(session->parser),
                                         session->peer, &session->outlet);
        router_dispatch(session->exchange);
        exchange_release(session->exchange);
    }
}

static bool needs_no_more(const struct exchange *exchange)
{
    bool is_head_of_stream =
        exchange->reply == REPLY_IS_STREAMING && str_is(exchange->request->method, "HEAD");
    return exchange_has_ended(exchange) || is_head_of_stream;
}

/* Whether the next request's turn has come. */
static bool is_ready(struct session *session)
{
    if (session->exchange != NULL && needs_no_more(session->exchange)) {
        drop_exchange(session);
    }
    return session->phase == SESSION_OPEN && session->exchange == NULL &&
           outlet_has_room(&session->outlet);
}

static void follow_end_of_input(struct session *session)
{
    if (session->exchange != NULL) {
        session->exchange->closes = true;
        drop_exchange(session);
    } else if (session->phase == SESSION_OPEN && session->unread.size == 0) {
        act_on(session, http_parse_end(session->parser));
        session->phase = SESSION_CLOSING;
    }
    if (session->phase == SESSION_CLOSING && outlet_pending(&session->outlet).size == 0) {
        session->phase = SESSION_OVER;
    }
}

static void advance(struct session *session, enum session_wait progressed)
{
    struct bytes input = buffer_bytes(&session->unread);
    while (is_ready(session) && input.size > 0) {
        act_on(session, http_parse(session->parser, &input));
    }
    size_t left = session->phase == SESSION_OPEN ? input.size : 0;
    if (left == 0) {
        buffer_fini(&session->unread);
    } else {
        buffer_consume(&session->unread, session->unread.size - left);
    }
    if (session->has_input_ended && session->phase != SESSION_OVER) {
        follow_end_of_input(session);
    }
    timer_stop(&session->outlet.changed); /* The transport is about to look anyway. */
    set_deadline(session, progressed);
}

static void on_outlet_changed(struct timer *timer)
{
    struct session *session = CONTAINER_OF(timer, struct session, outlet.changed);
    advance(session, WAIT_NONE);
    session->on_change(session);
}

static void on_deadline(struct timer *timer)
{
    struct session *session = CONTAINER_OF(timer, struct session, deadline);
    if (session->wait == WAIT_HEAD || session->wait == WAIT_BODY) {
        struct error error;
        error_format(&error, "the rest of the request did not come within %d s",
                     (int)(limits_ms[session->wait] / 1000));
        refuse(session, 408, error.message);
    } else {
        session->phase = SESSION_OVER;
    }
    set_deadline(session, WAIT_NONE);
    session->on_change(session);
}

void session_init(struct session *session, struct site *site, struct peer peer,
                  void (*on_change)(struct session *session))
{
    *session = (struct session){
        .site = site,
        .peer = peer,
        .on_change = on_change,
        .parser = http_parser_new(HTTP_REQUESTS, SESSION_MAX_BODY_BYTES),
    };
    timer_init(&session->outlet.changed, site->runtime->scheduler, on_outlet_changed);
    timer_init(&session->deadline, site->runtime->scheduler, on_deadline);
    set_deadline(session, WAIT_NONE);
}

void session_fini(struct session *session)
{
    if (session->exchange != NULL) {
        drop_exchange(session);
    }
    timer_stop(&session->outlet.changed);
    timer_stop(&session->deadline);
    http_parser_free(session->parser);
    buffer_fini(&session->unread);
    buffer_fini(&session->outlet.buffer);
}

struct session_memory session_memory(const struct session *session)
{
    const struct exchange *exchange = session->exchange;
    size_t body_bytes = http_parser_message(session->parser)->body.size;
    struct session_memory memory = {.held_bytes = session->outlet.buffer.size};

    if (session->phase == SESSION_OPEN) {
        memory.arrived_bytes = body_bytes;
        memory.expected_bytes = http_parser_most_body_bytes(session->parser);
    } else {
        memory.held_bytes += body_bytes;
    }
    if (exchange != NULL) {
        memory.held_bytes +=
            exchange->request->body.size + exchange->arena->used_bytes + exchange->body.size;
    }
    return memory;
}

bool session_wants_input(const struct session *session)
{
    return !session->has_input_ended && session->unread.size < SESSION_MAX_UNREAD_BYTES;
}

void session_receive(struct session *session, struct bytes input)
{
    buffer_append(&session->unread, input.data, input.size);
    advance(session, WAIT_BODY);
}

void session_receive_end(struct session *session)
{
    session->has_input_ended = true;
    advance(session, WAIT_NONE);
}

static void tell_drained(struct exchange *exchange)
{
    if (exchange != NULL && exchange->reply == REPLY_IS_STREAMING && exchange->on_drained != NULL) {
        exchange_hold(exchange);
        exchange->on_drained(exchange);
        exchange_release(exchange);
    }
}

void session_sent(struct session *session, size_t size)
{
    struct outlet *outlet = &session->outlet;
    ASSERT(size <= outlet_pending(outlet).size);
    outlet->sent_bytes += size;

    if (outlet->sent_bytes == outlet->buffer.size) {
        buffer_fini(&outlet->buffer);
        outlet->sent_bytes = 0;
        tell_drained(session->exchange);
    } else if (outlet->sent_bytes > outlet->buffer.size / 2) {
        /* A stream may never let the buffer run empty. */
        buffer_consume(&outlet->buffer, outlet->sent_bytes);
        outlet->sent_bytes = 0;
    }
    advance(session, WAIT_SEND);
}
