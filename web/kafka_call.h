/* web/kafka_call.h: a Kafka request from an HTTP route to the broker's own handlers.
 *
 *     struct kafka_call *call = kafka_call_for(exchange, API_METADATA, 12);
 *     struct metadata_req *req = call->req;
 *     req->topics = ...;                       // in call->arena or the exchange's
 *     kafka_call_start(call, ANY_NODE, reply_with_topics);
 *
 * It is treated as any client's: validation, profiles, leadership and coordinators all apply. Ask
 * Metadata or FindCoordinator which broker to address. */
#ifndef WEB_KAFKA_CALL_H
#define WEB_KAFKA_CALL_H

#include "broker/dispatch.h"
#include "web/exchange.h"

enum { ANY_NODE = -1 };

struct kafka_call {
    struct exchange *exchange; /* NULL for a call of the site's own. */
    struct arena *arena;
    void *req; /* Starts with its defaults. */
    void *context;
    /* Set it for a call that stands for a client's, and not for the console's or a control's. Then
     * faults, metrics and traces apply. If a fault holds it for 30 seconds, it fails. */
    bool is_client;

    /* When it is done: the response, or NULL. Then `failure` says why, unless none was due, as
     * for a Produce with acks=0. */
    const void *resp;
    struct str failure;

    struct site *site;
    struct request *request;
    void (*done)(struct kafka_call *call);
    struct timer delivery;
    struct timer patience;
    bool is_in_broker;
    bool is_cancelled;
    bool is_kept;
    struct list site_link;
    struct list exchange_link;
};

/* A call on behalf of an exchange's client. It holds the exchange, and is cancelled if the client
 * goes away. `version` must be one that the broker serves. */
struct kafka_call *kafka_call_for(struct exchange *exchange, int16_t key, int16_t version);

/* A call that outlives any exchange, such as a heartbeat. Build all of it in its own arena. */
struct kafka_call *kafka_call_new(struct site *site, struct peer peer, struct str principal,
                                  int16_t key, int16_t version);

/* `done` is called from the loop, never from inside this or another call into the broker, so it
 * may do anything. The call is freed when `done` returns. */
void kafka_call_start(struct kafka_call *call, int32_t node_id,
                      void (*done)(struct kafka_call *call));

/* From `done`: makes the response last as long as the exchange. */
void kafka_call_keep(struct kafka_call *call);

/* Before `done`, which is then never called. The broker may still carry out the request. */
void kafka_call_cancel(struct kafka_call *call);

/* Cancel all of an exchange's calls, and all of a site's. */
void kafka_calls_cancel_of(struct exchange *exchange);
void kafka_calls_cancel(struct site *site);

/* Before the store closes: every fetch ends, and one that has found records fails instead. */
void kafka_calls_drop_records(struct site *site);

/* From `done`: the bytes of a response's `records` field, which may have to be read from a file. */
int kafka_call_read(struct kafka_call *call, struct records records, struct bytes *bytes,
                    struct error *error);

#endif
