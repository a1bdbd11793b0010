/* web/rest/ovh.c: OVH's routes, which list, create, grow and delete topics. */
#include "protocol/messages/create_partitions.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_topics.h"
#include "web/rest/common.h"
#include "web/routes.h"

static void reply_as_ovh(struct exchange *exchange, struct str name, int32_t partition_count,
                         int32_t replication_factor)
{
    json_begin_object(&exchange->json, NULL);
    json_put_str(&exchange->json, "id", name);
    json_put_int(&exchange->json, "partitions", partition_count);
    json_put_int(&exchange->json, "replicationFactor", replication_factor);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void on_described(struct kafka_call *call)
{
    const struct metadata_resp_topic *topic = rest_topic(call);
    if (topic != NULL) {
        reply_as_ovh(call->exchange, topic->name, topic->partitions.count,
                     topic->partitions.items[0].replicas.count);
    }
}

static void describe_topic(struct exchange *exchange)
{
    rest_ask_for_topic(exchange, false, NULL, on_described);
}

static void on_created(struct kafka_call *call)
{
    const struct create_topics_req_topic *ask =
        &((const struct create_topics_req *)call->req)->topics.items[0];
    const struct create_topics_resp *resp = rest_response(call);
    if (resp != NULL && resp->topics.items[0].error != KAFKA_NONE) {
        rest_fail(call->exchange, resp->topics.items[0].error, ask->name,
                  resp->topics.items[0].error_message);
    } else if (resp != NULL) {
        reply_as_ovh(call->exchange, ask->name, ask->partition_count, ask->replication_factor);
    }
}

static void create_topic(struct exchange *exchange, json_t *body)
{
    struct str name;
    int64_t partition_count;
    int64_t factor;
    if (!input_str(exchange, body, json_object_get(body, "id") != NULL ? "id" : "ID",
                   INPUT_REQUIRED, &name) ||
        !input_int(exchange, body, "partitions", INPUT_REQUIRED, 1, INT32_MAX, &partition_count) ||
        !input_int(exchange, body, "replicationFactor", INPUT_REQUIRED, 1, INT16_MAX, &factor)) {
        return;
    }
    struct kafka_call *call = rest_call(exchange, API_CREATE_TOPICS, 7);
    struct create_topics_req *req = call->req;
    req->topics = create_topics_req_topic_array(call->arena, 1);
    req->topics.items[0].name = name;
    req->topics.items[0].partition_count = (int32_t)partition_count;
    req->topics.items[0].replication_factor = (int16_t)factor;
    kafka_call_start(call, ANY_NODE, on_created);
}

static void on_grown(struct kafka_call *call)
{
    const struct create_partitions_resp *resp = rest_response(call);
    if (resp != NULL && resp->topics.items[0].error != KAFKA_NONE) {
        rest_fail(call->exchange, resp->topics.items[0].error, resp->topics.items[0].name,
                  resp->topics.items[0].error_message);
    } else if (resp != NULL) {
        describe_topic(call->exchange);
    }
}

static void grow_topic(struct exchange *exchange, json_t *body)
{
    int64_t count;
    if (input_int(exchange, body, "partitions", INPUT_REQUIRED, 1, INT32_MAX, &count)) {
        struct kafka_call *call = rest_call(exchange, API_CREATE_PARTITIONS, 3);
        struct create_partitions_req *req = call->req;
        req->timeout_ms = REST_TIMEOUT_MS;
        req->topics = create_partitions_req_topic_array(call->arena, 1);
        req->topics.items[0] = (struct create_partitions_req_topic){
            exchange_parameter(exchange, "topic"), (int32_t)count};
        kafka_call_start(call, ANY_NODE, on_grown);
    }
}

static void on_deleted(struct kafka_call *call)
{
    const struct delete_topics_resp *resp = rest_response(call);
    if (resp != NULL && resp->topics.items[0].error != KAFKA_NONE) {
        rest_fail(call->exchange, resp->topics.items[0].error, resp->topics.items[0].name,
                  resp->topics.items[0].error_message);
    } else if (resp != NULL) {
        json_put_null(&call->exchange->json, NULL);
        exchange_reply_json(call->exchange, 200);
    }
}

static void delete_topic(struct exchange *exchange)
{
    struct kafka_call *call = rest_call(exchange, API_DELETE_TOPICS, 6);
    struct delete_topics_req *req = call->req;
    req->timeout_ms = REST_TIMEOUT_MS;
    req->topics = delete_topics_req_topic_array(call->arena, 1);
    req->topics.items[0].name = exchange_parameter(exchange, "topic");
    kafka_call_start(call, ANY_NODE, on_deleted);
}

BODY_HANDLER(post_topic, create_topic)
BODY_HANDLER(put_topic, grow_topic)

static const struct route routes[] = {
    {"GET", "/dbaas/queue/{application}/topic", rest_list_topics},
    {"POST", "/dbaas/queue/{application}/topic", post_topic},
    {"GET", "/dbaas/queue/{application}/topic/{topic}", describe_topic},
    {"PUT", "/dbaas/queue/{application}/topic/{topic}", put_topic},
    {"DELETE", "/dbaas/queue/{application}/topic/{topic}", delete_topic},
};

const struct route_table ovh_routes = {
    ROUTES(routes),
    .ignores_unknown_query = true,
    .access = ROUTE_FOR_USERS,
};
