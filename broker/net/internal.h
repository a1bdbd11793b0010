/* broker/net/internal.h: what connection.c, turn.c and conversation.c share. */
#ifndef BROKER_NET_INTERNAL_H
#define BROKER_NET_INTERNAL_H

#include "broker/control/clients.h"
#include "broker/net/address.h"
#include "broker/net/network.h"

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
    struct claim claim;     /* For the frame that is arriving. */
    struct holding holding; /* All else that it keeps in memory. */
    struct list requests;   /* Dispatched and not yet answered, in order. */
    size_t request_count;
    bool is_producing; /* Those are Produce requests. */
    bool is_streaming; /* One read has brought several, and every read since at least one. */

    bool is_working;
    bool is_readable;
    bool peer_has_left; /* It sends no more, so reading never blocks. It may still be reading. */
    bool input_has_ended;
    bool cannot_send;
    bool is_refused; /* No more of its frames are served; it closes once it has its replies. */

    struct timer resume;
    struct timer yield; /* While it runs, a reply waits for the consumers that its request woke. */
    int yielded_rounds;
    struct timer pause; /* While it runs, the client is over its quota and is not served. */
    struct timer stall; /* Runs while it has a claim, from the last bytes. */
    struct timer idle;
    int64_t active_ms;

    /* While there are quotas: the time that the loop has spent here since the last reply. */
    int64_t spent_ns;
    int64_t spending_since_ns; /* 0 while the loop is elsewhere. */
};

/* Logs why, and serves no more of its frames. */
COLD void connection_refuse(struct connection *connection, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* At once. The connection is gone afterwards. */
void connection_close(struct connection *connection);

static inline int64_t connection_now_ms(const struct connection *connection)
{
    return clock_monotonic_ms(connection->network->broker->runtime->clock);
}

/* Sets up the timers that give a connection a turn. */
void turn_init(struct connection *connection);

/* It has a turn whenever its socket is ready for one of these events. */
void turn_poll_for(struct connection *connection, int events);

/* Adds what has arrived meanwhile to the input, without moving it. False if that is nothing. */
bool turn_receive_more(struct connection *connection);

/* False unless a whole frame has arrived. Refuses the connection if the next is too large. */
bool conversation_peek(struct connection *connection, struct frame *frame);

bool conversation_may_dispatch(const struct connection *connection, struct bytes frame);

/* Whether a password is being checked. Its frame stays in the input meanwhile. */
bool conversation_awaits_login(const struct connection *connection);

/* These return how many frames they have taken, and how many requests they have finished. */
size_t conversation_dispatch(struct connection *connection);
size_t conversation_reply(struct connection *connection);

/* For quotas: call when the loop comes to the connection, and without `goes_on` when it leaves. */
void conversation_note_spent_time(struct connection *connection, bool goes_on);

#endif
