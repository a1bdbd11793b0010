/* broker/control/proxied.c: counts, traces and faults the requests of HTTP clients. */
#include "broker/control/proxied.h"

#include "broker/control/control.h"
#include "broker/control/trace.h"

void proxied_dispatch(struct request *request)
{
    struct control *control = request->broker->control;
    request->tally.started_ns = stopwatch_ns(CLOCK_MONOTONIC);
    trace_request(&control->tracers, request);
    faults_dispatch(&control->faults, request);
}

static void count_error(void *metrics, const struct mention *mention)
{
    if (mention->error != NULL && *mention->error != KAFKA_NONE) {
        metrics_count_error(metrics, *mention->error);
    }
}

void proxied_reply(const struct request *request)
{
    struct control *control = request->broker->control;
    const struct api *api = request->api->schema;
    struct api_metrics *metrics = metrics_of(&control->metrics, api->key);
    int64_t duration_ns = stopwatch_ns(CLOCK_MONOTONIC) - request->tally.started_ns;

    histogram_add(&metrics->duration_us, (duration_ns + 500) / 1000);
    if (request->resp != NULL) {
        message_visit(&api->response, request->version, request->resp, count_error, metrics);
    }
    trace_reply(&control->tracers, request, duration_ns);
}
