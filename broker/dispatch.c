/* broker/dispatch.c: the table of served APIs, and the call into a handler. */
#include "broker/dispatch.h"

#include "broker/api/handlers.h"
#include "broker/cluster/append.h"
#include "broker/security/gate.h"
#include "broker/store.h"
#include "protocol/messages/all.h"

#define DEFINE_CALLS(name, key, old_version, min_version, max_version)            \
    static void call_handle_##name(struct request *request)                       \
    {                                                                             \
        handle_##name(request, request->req, request->resp);                      \
    }                                                                             \
    static void call_fail_##name(struct request *request, enum kafka_error error) \
    {                                                                             \
        fail_##name(request, request->req, request->resp, error);                 \
    }
API_TABLE(DEFINE_CALLS)

/* By key, with holes. */
#define DEFINE_ROW(name, key, old, min, max) \
    [API_##key] = {&name##_api, old, min, max, call_handle_##name, call_fail_##name},
static const struct served_api apis[] = {API_TABLE(DEFINE_ROW)};

const struct served_api *api_find(int16_t key)
{
    return key >= 0 && (size_t)key < COUNT_OF(apis) && apis[key].schema != NULL ? &apis[key] : NULL;
}

const struct served_api *api_next(const struct served_api *previous)
{
    for (const struct served_api *api = previous != NULL ? previous + 1 : apis;
         api < apis + COUNT_OF(apis); api++) {
        if (api->schema != NULL) {
            return api;
        }
    }
    return NULL;
}

int16_t api_min_version(const struct served_api *api, const struct broker_config *config)
{
    return (int16_t)(config->legacy_requests ? api->old_version : api->min_version);
}

void dispatch(struct request *request)
{
    request_hold(request);
    codecs_begin_request(&request->broker->codecs);
    if (!request_is_unrestricted(request) && request->refusal == KAFKA_NONE) {
        request->refusal = gate_check(request);
    }
    if (UNLIKELY(request->refusal != KAFKA_NONE)) {
        request_fail(request, request->refusal);
    } else {
        request->resp = message_new(&request->api->schema->response, request->arena);
        request->api->handle(request);
    }
    request_release(request);
}

static void ignore_completion(struct request *request)
{
    (void)request;
}

struct request *dispatch_now(struct broker *broker, const struct origin *origin, int16_t key,
                             int16_t version, const void *req)
{
    struct request *request = request_new(broker, origin);
    request->api = api_find(key);
    request->version = version;
    request->req = req;
    request->on_complete = ignore_completion;

    dispatch(request);
    cluster_commit(broker->store->cluster);
    while (!request_is_complete(request)) {
        ASSERT(scheduler_run_due(broker->runtime->scheduler) ||
               executor_wait(broker->runtime->executor));
    }
    return request;
}
