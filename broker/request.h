/* broker/request.h: one Kafka request, from dispatch to its reply.
 *
 * A request knows where it came from and whom to tell when it is complete, but never a socket. It
 * is complete once its handler has returned and every hold on it has been released. Until then it
 * stays valid, with its arena and its decoded message, even if the connection closes. */
#ifndef BROKER_REQUEST_H
#define BROKER_REQUEST_H

#include "base/arena.h"
#include "broker/broker.h"
#include "broker/control/tally.h"
#include "protocol/message.h"

struct log;
struct log_range;

struct origin {
    /* The broker that the client addressed. A caller in process may leave it NULL in requests about
     * partitions, groups and transactions, to reach whichever broker serves them. */
    struct node *node;
    size_t listener;        /* An index into the configuration's listeners. */
    struct str principal;   /* "User:ANONYMOUS" without authentication. */
    struct str client_host; /* As Kafka shows it: "/127.0.0.1". */
    struct str local_host;  /* The address that the connection arrived on. */
    bool is_internal;       /* The broker itself: exempt from a profile's rules, and ACLs. */
    bool is_operator;       /* Whoever started the broker: exempt from ACLs only. */
};

enum request_outcome {
    REQUEST_REPLIES,
    REQUEST_IS_SILENT, /* Produce with acks=0. */
    REQUEST_HANGS_UP,
};

struct request {
    struct broker *broker;
    struct origin origin;
    struct arena *arena;
    const struct served_api *api;
    int16_t version;
    int32_t correlation_id;
    struct str client_id; /* Empty if the client sent none. */
    size_t size_bytes;    /* Of its frame, if it came in one. */

    const void *req;          /* The API's request struct. */
    enum kafka_error refusal; /* If the sender sets one, it is reported and no handler runs. */
    void *resp; /* Its response struct. All that it points to must live as long as the arena. */
    enum request_outcome outcome;
    struct str hang_up_reason;

    /* Tells the sender, who then owns the request. It may be called from deep inside any change of
     * state, so it only takes note: it must not dispatch or otherwise call into the broker. */
    void (*on_complete)(struct request *request);
    void *sender;
    struct list link; /* For the sender. */

    /* A handler that waits only for its client's sake sets this, to complete the request early. */
    void (*on_abandon)(struct request *request);
    void *waiter; /* For that handler. */
    bool is_abandoned;

    /* For the controls. `on_worked` is called before the last hold goes, and may add another. */
    struct request_tally tally;
    struct fault_hit *fault;
    void (*on_worked)(struct request *request);

    int32_t holds;
    struct held_range *ranges;
};

/* For senders. The origin's text is copied. */
struct request *request_new(struct broker *broker, const struct origin *origin);
void request_free(struct request *request);

static inline bool request_is_complete(const struct request *request)
{
    return request->holds == 0;
}

/* For senders: the client has gone, so waiting is pointless. May complete the request. */
void request_abandon(struct request *request);

/* Parks the request: no reply leaves until the hold is released. After the last release the request
 * may be gone. Whoever holds a request must release it when the store closes. */
void request_hold(struct request *request);
void request_release(struct request *request);

/* Holds the request for a while, or until it is abandoned. */
void request_delay(struct request *request, int64_t delay_ms);

/* For long work: holds the request, lets others be served, and calls `resume`, unless the request
 * is abandoned first. Anything outside the request may have changed by then. */
void request_yield(struct request *request, void (*resume)(void *context), void *context);

/* Replaces the response with one that reports `error` for everything that was asked. */
void request_fail(struct request *request, enum kafka_error error);

/* Closes the connection in place of a reply, and logs the reason. */
COLD void request_hang_up(struct request *request, const char *format, ...) PRINTF_LIKE(2, 3);

/* Holds the request until all that is in `log` now is on disk. A failure overwrites `*error`. */
void request_await_sync(struct request *request, struct log *log, enum kafka_error *error);

/* The same for the records in `log`, but only if its flush settings demand a sync. */
void request_await_flush(struct request *request, struct log *log, enum kafka_error *error);

/* Takes over `range`, and returns it as the value of a response's field. Its `file` is a
 * `struct log_range *`, which the sender may in turn take over. */
struct records request_attach_range(struct request *request, struct log_range *range);

/* For senders: releases those ranges before the request is freed. Returns whether it had any. */
bool request_drop_ranges(struct request *request);

struct endpoint {
    struct str host;
    int32_t port;
};

/* Where this request's client can reach `node`. The text lives as long as the request. */
struct endpoint request_endpoint(const struct request *request, const struct node *node);

#endif
