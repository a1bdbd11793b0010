/* broker/control/control.c: calls the controls around each request. */
#include "broker/control/control.h"

#include "broker/control/diagnosis.h"
#include "broker/control/trace.h"
#include "broker/store.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/produce.h"
#include "storage/storage.h"

struct control *control_new(struct broker *broker)
{
    struct control *control = NEW(struct control);
    control->broker = broker;
    control->hints.runtime = broker->runtime;
    control->start = load_read();
    clients_init(&control->clients, broker);
    usage_init(&control->usage, broker);
    snapshots_init(&control->snapshots, broker);
    list_init(&control->tracers);
    list_init(&control->watchers);
    return control;
}

void control_reset(struct control *control)
{
    faults_clear(&control->faults);
    control->faults.last_id = 0;
    hints_clear(&control->hints);
    clients_forget(&control->clients);
    control->start = load_read();
}

void control_free(struct control *control)
{
    control_reset(control);
    clients_fini(&control->clients);
    metrics_fini(&control->metrics);
    snapshots_fini(&control->snapshots);
    usage_fini(&control->usage);
    advertised_clear(&control->advertised);
    free(control);
}

void control_attach(struct control *control)
{
    struct broker *broker = control->broker;
    if (control->store_generation++ == 0) {
        control->snapshots.began_empty = broker->store->cluster->topics.count == 0;
    }
    usage_attach(&control->usage);
    storage_report_early_expiry(broker->store->storage, diagnose_early_expiry, broker);
}

void control_detach(struct control *control)
{
    usage_detach(&control->usage);
    members_clear(&control->members);
}

void control_tell_watchers(struct control *control)
{
    LIST_FOR_EACH_SAFE (&control->watchers, struct control_watcher, link, watcher) {
        watcher->look(watcher);
    }
}

void control_receive(struct visitor *visitor, struct request *request, int64_t now_ns)
{
    struct control *control = request->broker->control;
    int16_t key = request->api->schema->key;

    request->tally.started_ns = now_ns;
    metrics_of(&control->metrics, key)->request_bytes += (int64_t)request->size_bytes;
    clients_note_request(&control->clients, visitor, request);
    diagnose_request(visitor, request);
    if (UNLIKELY(!list_is_empty(&control->tracers))) {
        trace_request(&control->tracers, request);
    }
}

void control_dispatch(struct request *request)
{
    struct control *control = request->broker->control;
    struct request_tally *tally = &request->tally;

    if (LIKELY(control->faults.rules.count == 0)) {
        dispatch(request);
    } else {
        faults_dispatch(&control->faults, request);
    }
    if (request->api->schema->key != API_PRODUCE && !request_is_complete(request)) {
        tally->service_ns = MAX(stopwatch_ns(CLOCK_MONOTONIC) - tally->started_ns, 1);
    }
}

static bool produce_has_errors(const struct produce_resp *resp)
{
    bool found = false;
    for (int32_t t = 0; t < resp->topics.count; t++) {
        for (int32_t p = 0; p < resp->topics.items[t].partitions.count; p++) {
            found |= resp->topics.items[t].partitions.items[p].error != KAFKA_NONE;
        }
    }
    return found;
}

static bool fetch_has_errors(const struct fetch_resp *resp)
{
    bool found = resp->error != KAFKA_NONE;
    for (int32_t t = 0; t < resp->topics.count; t++) {
        for (int32_t p = 0; p < resp->topics.items[t].partitions.count; p++) {
            found |= resp->topics.items[t].partitions.items[p].error != KAFKA_NONE;
        }
    }
    return found;
}

/* Spares the two busy APIs a walk through the tables. */
static bool may_hold_errors(const struct request *request)
{
    int16_t key = request->api->schema->key;
    if (key == API_PRODUCE) {
        return produce_has_errors(request->resp);
    }
    return key != API_FETCH || fetch_has_errors(request->resp);
}

struct error_walk {
    const struct request *request;
    int64_t count;
};

static void note_error(void *context, const struct mention *mention)
{
    struct error_walk *walk = context;
    const struct request *request = walk->request;
    if (mention->error != NULL && *mention->error != KAFKA_NONE) {
        metrics_count_error(
            metrics_of(&request->broker->control->metrics, request->api->schema->key),
            *mention->error);
        if (++walk->count <= HINTS_MAX_PER_REPLY) {
            diagnose_error(request, mention);
        }
    }
}

void control_reply(struct visitor *visitor, const struct request *request, int64_t now_ns)
{
    struct control *control = request->broker->control;
    const struct api *api = request->api->schema;
    int64_t duration_ns = now_ns - request->tally.started_ns;

    histogram_add(&metrics_of(&control->metrics, api->key)->duration_us,
                  (duration_ns + 500) / 1000);
    clients_note_reply(&control->clients, visitor, request, now_ns);
    if (request->resp != NULL && may_hold_errors(request)) {
        message_visit(&api->response, request->version, request->resp, note_error,
                      &(struct error_walk){request});
    }
    if (api->key != API_PRODUCE && request->outcome == REQUEST_REPLIES) {
        diagnose_reply(visitor, request);
        members_note_reply(&control->members, request, now_ns);
    }
    if (UNLIKELY(!list_is_empty(&control->tracers))) {
        trace_reply(&control->tracers, request, duration_ns);
    }
}

bool control_note_refusal(struct control *control, const struct visitor *visitor,
                          const char *reason)
{
    struct hint_subject subject = {
        .kind = strstr(reason, SEEMS_TO_SPEAK_TLS) != NULL ? HINT_TLS_TO_PLAIN_PORT
                                                           : HINT_CONNECTION_CLOSED,
        .client_id = visitor->client != NULL ? visitor->client->id : STR_NULL,
        .number = (int64_t)hash_bytes(str_bytes(str_from(visitor->host)), 0),
    };
    if (subject.kind == HINT_TLS_TO_PLAIN_PORT) {
        return hints_note(&control->hints, subject,
                          "a client at %s speaks TLS to a port that does not; set its "
                          "security.protocol to PLAINTEXT, or give it an SSL listener",
                          visitor->host);
    }
    subject.name = str_from(reason);
    return hints_note(&control->hints, subject, "a connection from %s was closed: %s",
                      visitor->host, reason);
}
