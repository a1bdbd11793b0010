/* POST /api/v1/kafka/{api}: Kafka's administrative requests, as JSON. */
#include "protocol/codec.h"
#include "protocol/messages/all.h"
#include "protocol/print.h"
#include "web/kafka_call.h"
#include "web/message_input.h"
#include "web/routes.h"

/* None of them carries records or secrets, waits for other clients, or belongs to a connection. */
static const struct api *const offered[] = {
    &metadata_api,
    &list_offsets_api,
    &create_topics_api,
    &delete_topics_api,
    &create_partitions_api,
    &delete_records_api,
    &describe_configs_api,
    &incremental_alter_configs_api,
    &describe_log_dirs_api,
    &describe_cluster_api,
    &elect_leaders_api,
    &alter_partition_reassignments_api,
    &list_partition_reassignments_api,
    &find_coordinator_api,
    &list_groups_api,
    &describe_groups_api,
    &consumer_group_describe_api,
    &delete_groups_api,
    &offset_commit_api,
    &offset_fetch_api,
    &offset_delete_api,
    &describe_producers_api,
    &list_transactions_api,
    &describe_transactions_api,
};

/* "list_offsets", from the name of its request's struct. */
static struct str name_of(const struct api *api)
{
    return (struct str){api->request.name, strlen(api->request.name) - strlen("_req")};
}

/* NULL once it has replied that there is none. */
static const struct served_api *find_api(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "api");
    struct buffer names = {0};

    for (size_t i = 0; i < COUNT_OF(offered); i++) {
        if (str_equal(name, name_of(offered[i]))) {
            return api_find(offered[i]->key);
        }
    }
    for (size_t i = 0; i < COUNT_OF(offered); i++) {
        buffer_format(&names, "%s%.*s", i > 0 ? ", " : "", STR_ARG(name_of(offered[i])));
    }
    exchange_fail(exchange, 404, "%s is not offered here; there are %s", name.data,
                  buffer_text(&names));
    buffer_fini(&names);
    return NULL;
}

static void reply(struct kafka_call *call)
{
    if (call->resp == NULL) {
        exchange_fail(call->exchange, 409, "%.*s", STR_ARG(call->failure));
        return;
    }
    message_print_whole(&call->exchange->json, &call->request->api->schema->response,
                        call->request->version, call->resp);
    exchange_reply_json(call->exchange, 200);
}

static void forward(struct exchange *exchange)
{
    const struct served_api *api = find_api(exchange);
    json_t *body = api != NULL ? input_body(exchange) : NULL;
    if (body == NULL) {
        return;
    }
    int64_t version = -1;
    int64_t broker = ANY_NODE;
    if (!input_query_int(exchange, "version", api->min_version, api->max_version, &version) ||
        !input_query_int(exchange, "broker", 0, INT32_MAX, &broker)) {
        return;
    }
    if (version < 0) {
        exchange_fail(exchange, 400,
                      "give the version, from %d to %d: it decides which fields there are",
                      api->min_version, api->max_version);
        return;
    }

    void *req = message_new(&api->schema->request, exchange->arena);
    if (!input_message(exchange, body, &api->schema->request, (int16_t)version, req)) {
        return;
    }
    /* Through the codec, so that the call owns all of it even if the client leaves. */
    struct kafka_call *call = kafka_call_for(exchange, api->schema->key, (int16_t)version);
    struct buffer encoded = {0};
    struct error error;
    message_encode(&api->schema->request, (int16_t)version, req, &encoded, NULL);
    int rc = message_decode_request(api->schema, (int16_t)version,
                                    arena_copy_bytes(call->arena, buffer_bytes(&encoded)),
                                    call->arena, call->req, &error);
    buffer_fini(&encoded);
    if (rc < 0) {
        exchange_fail(exchange, 400, "%s", error.message);
        kafka_call_cancel(call);
    } else {
        kafka_call_start(call, (int32_t)broker, reply);
    }
}

static const struct route routes[] = {
    {"POST", "/api/v1/kafka/{api}", forward, "version broker"},
};

const struct route_table kafka_routes = {ROUTES(routes), .access = ROUTE_FOR_USERS};
