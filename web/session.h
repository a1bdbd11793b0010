/* web/session.h: the HTTP side of one connection: bytes in, bytes out, and no socket.
 *
 * Requests are answered one at a time and in order. After each call here, and whenever `on_change`
 * is called, the transport sends what is pending and looks at the session's phase. */
#ifndef WEB_SESSION_H
#define WEB_SESSION_H

#include "web/exchange.h"
#include "web/outlet.h"

enum {
    SESSION_MAX_BODY_BYTES = 32 << 20,
    SESSION_MAX_UNREAD_BYTES = 64 << 10, /* Of requests that wait for their turn. */
    SESSION_IDLE_MS = 120000,            /* Longer than clients keep their idle connections. */
    SESSION_HEAD_MS = 30000,             /* For a request's whole head. */
    SESSION_STALL_MS = 60000,            /* Without progress in a body, in either direction. */
    SESSION_LINGER_MS = 2000,
};

enum session_phase {
    SESSION_OPEN,
    /* No more requests are taken. Once all is sent, shut down the sending side but read on: closing
     * with unread input resets the connection, which can destroy the reply. */
    SESSION_CLOSING,
    SESSION_OVER,
};

enum session_wait { WAIT_NONE, WAIT_IDLE, WAIT_HEAD, WAIT_BODY, WAIT_SEND, WAIT_LINGER };

/* Must not move after session_init. */
struct session {
    enum session_phase phase;
    struct outlet outlet;

    struct site *site;
    struct peer peer;
    void (*on_change)(struct session *session); /* From a timer. It may end the session. */
    struct http_parser *parser;
    struct buffer unread;
    bool has_input_ended;
    bool is_head_admitted;
    struct exchange *exchange;
    enum session_wait wait;
    struct timer deadline;
};

/* Borrows the peer's texts. */
void session_init(struct session *session, struct site *site, struct peer peer,
                  void (*on_change)(struct session *session));
void session_fini(struct session *session);

struct session_memory {
    size_t arrived_bytes;  /* Of the body that is arriving; 0 if none is. */
    size_t expected_bytes; /* The most that it can come to. */
    size_t held_bytes;     /* In the request that is being answered, and in unsent replies. */
};

struct session_memory session_memory(const struct session *session);

bool session_wants_input(const struct session *session);
void session_receive(struct session *session, struct bytes input);

/* The client has closed. What can be answered at once still is; whatever waits is abandoned. */
void session_receive_end(struct session *session);

/* Drops `size` bytes from the front of outlet_pending. */
void session_sent(struct session *session, size_t size);

#endif
