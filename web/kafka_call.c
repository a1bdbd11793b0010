/* web/kafka_call.c: dispatches requests in process, and hands their responses back on the loop. */
#include "web/kafka_call.h"

#include "broker/cluster/append.h"
#include "broker/control/proxied.h"
#include "broker/fetch/fetch.h"
#include "broker/store.h"
#include "storage/log.h"

enum { PATIENCE_MS = 30 * 1000 }; /* A client's usual request.timeout.ms. */

static void call_free(void *object)
{
    struct kafka_call *call = object;
    request_free(call->request); /* The call is in its arena. */
}

static void unlink_call(struct kafka_call *call)
{
    timer_stop(&call->delivery);
    timer_stop(&call->patience);
    list_remove(&call->site_link);
    list_remove(&call->exchange_link);
}

static void finish(struct kafka_call *call)
{
    struct exchange *exchange = call->exchange;
    if (call->is_kept) {
        exchange_defer(exchange, call_free, call);
    } else {
        call_free(call);
    }
    if (exchange != NULL) {
        exchange_release(exchange);
    }
}

static void deliver(struct timer *timer)
{
    struct kafka_call *call = CONTAINER_OF(timer, struct kafka_call, delivery);
    unlink_call(call);
    if (call->is_client && (call->resp != NULL || call->request->outcome != REQUEST_REPLIES)) {
        proxied_reply(call->request);
    }
    call->done(call);
    (void)request_drop_ranges(call->request);
    finish(call);
}

static void on_complete(struct request *request)
{
    struct kafka_call *call = request->sender;
    call->is_in_broker = false;

    if (call->is_cancelled) {
        finish(call);
        return;
    }
    timer_stop(&call->patience);
    bool is_given_up = call->failure.data != NULL;
    if (!is_given_up && request->outcome == REQUEST_REPLIES) {
        call->resp = request->resp;
    } else if (!is_given_up && request->outcome == REQUEST_HANGS_UP) {
        call->failure = request->hang_up_reason;
    }
    timer_start(&call->delivery, 0);
}

static void lose_patience(struct timer *timer)
{
    struct kafka_call *call = CONTAINER_OF(timer, struct kafka_call, patience);
    call->failure = arena_format(call->arena, "the broker did not answer a %s request in time",
                                 call->request->api->schema->name);
    request_abandon(call->request);
}

/* A fault holds a request until its client goes. */
static bool is_held_by_fault(const struct kafka_call *call)
{
    return call->is_in_broker && call->request->fault != NULL;
}

struct kafka_call *kafka_call_new(struct site *site, struct peer peer, struct str principal,
                                  int16_t key, int16_t version)
{
    const struct served_api *api = api_find(key);
    ASSERT(api != NULL && version >= api->min_version && version <= api->max_version);

    const struct origin origin = {
        .principal = principal,
        .client_host = peer.client_host,
        .local_host = peer.local_host,
    };
    struct request *request = request_new(site->broker, &origin);
    struct kafka_call *call = ARENA_NEW(request->arena, struct kafka_call);
    call->site = site;
    call->request = request;
    call->arena = request->arena;
    call->req = message_new(&api->schema->request, request->arena);
    timer_init(&call->delivery, site->runtime->scheduler, deliver);
    timer_init(&call->patience, site->runtime->scheduler, lose_patience);
    list_append(&site->calls, &call->site_link);

    request->api = api;
    request->version = version;
    request->client_id = STR("klamm-http");
    request->req = call->req;
    request->on_complete = on_complete;
    request->sender = call;
    return call;
}

struct kafka_call *kafka_call_for(struct exchange *exchange, int16_t key, int16_t version)
{
    struct kafka_call *call =
        kafka_call_new(exchange->site, exchange->peer, exchange->principal, key, version);
    call->exchange = exchange;
    list_append(&exchange->calls, &call->exchange_link);
    exchange_hold(exchange);
    return call;
}

static struct str why_unreachable(struct kafka_call *call, int32_t node_id, const struct node *node)
{
    if (node_id == ANY_NODE) {
        return STR("every broker is stopped");
    }
    return arena_format(call->arena,
                        node != NULL ? "broker %d is stopped" : "there is no broker %d", node_id);
}

void kafka_call_start(struct kafka_call *call, int32_t node_id,
                      void (*done)(struct kafka_call *call))
{
    struct broker *broker = call->site->broker;
    struct node *node = node_id == ANY_NODE ? nodes_controller(&broker->nodes)
                                            : nodes_find(&broker->nodes, node_id);
    call->done = done;

    if (call->exchange != NULL && exchange_is_gone(call->exchange)) {
        kafka_call_cancel(call);
    } else if (node == NULL || !node_is_up(node)) {
        call->failure = why_unreachable(call, node_id, node);
        timer_start(&call->delivery, 0);
    } else {
        call->request->origin.node = node;
        call->is_in_broker = true;
        if (call->is_client) {
            proxied_dispatch(call->request);
        } else {
            dispatch(call->request);
        }
        cluster_commit(broker->store->cluster);
        if (is_held_by_fault(call)) {
            timer_start(&call->patience, PATIENCE_MS);
        }
    }
}

void kafka_call_keep(struct kafka_call *call)
{
    ASSERT(call->exchange != NULL);
    call->is_kept = true;
}

void kafka_call_cancel(struct kafka_call *call)
{
    unlink_call(call);
    call->is_cancelled = true;

    /* A parked request may point into the exchange, so both stay until the broker lets go. */
    if (!call->is_in_broker) {
        finish(call);
    } else if (is_held_by_fault(call)) {
        request_abandon(call->request);
    }
}

void kafka_calls_cancel_of(struct exchange *exchange)
{
    struct kafka_call *call;
    while ((call = LIST_POP(&exchange->calls, struct kafka_call, exchange_link)) != NULL) {
        kafka_call_cancel(call);
    }
}

void kafka_calls_cancel(struct site *site)
{
    struct kafka_call *call;
    while ((call = LIST_POP(&site->calls, struct kafka_call, site_link)) != NULL) {
        kafka_call_cancel(call);
    }
}

void kafka_calls_drop_records(struct site *site)
{
    fetches_abort(site->broker);
    LIST_FOR_EACH (&site->calls, struct kafka_call, site_link, call) {
        if (is_held_by_fault(call)) {
            request_abandon(call->request);
        }
        if (request_drop_ranges(call->request)) {
            call->resp = NULL;
            call->failure = STR("the broker was reset or restored");
        }
    }
}

int kafka_call_read(struct kafka_call *call, struct records records, struct bytes *bytes,
                    struct error *error)
{
    if (records.file == NULL) {
        *bytes = records_bytes(records);
        return 0;
    }
    uint8_t *copy = arena_take(call->arena, records.size);
    *bytes = (struct bytes){copy, records.size};
    return log_range_read(records.file, 0, copy, records.size, error);
}
