/* web/rest/topics.c: the routes that describe brokers, topics and partitions. */
#include "protocol/messages/describe_configs.h"
#include "protocol/messages/list_offsets.h"
#include "web/rest/common.h"
#include "web/routes.h"

enum { RESOURCE_TOPIC = 2 };

static void ask_for_all(struct exchange *exchange, bool with_topics,
                        void (*done)(struct kafka_call *call))
{
    struct kafka_call *call = rest_call(exchange, API_METADATA, 12);
    struct metadata_req *req = call->req;
    req->topics = with_topics ? (struct metadata_req_topic_array){0}
                              : metadata_req_topic_array(call->arena, 0);
    kafka_call_start(call, ANY_NODE, done);
}

static void reply_with_brokers(struct kafka_call *call)
{
    const struct metadata_resp *resp = rest_response(call);
    struct json *json = &call->exchange->json;
    if (resp != NULL) {
        json_begin_object(json, NULL);
        json_begin_array(json, "brokers");
        for (int32_t i = 0; i < resp->brokers.count; i++) {
            json_put_int(json, NULL, resp->brokers.items[i].node_id);
        }
        json_end_array(json);
        json_end_object(json);
        exchange_reply_json(call->exchange, 200);
    }
}

static void list_brokers(struct exchange *exchange)
{
    ask_for_all(exchange, false, reply_with_brokers);
}

static void reply_with_names(struct kafka_call *call)
{
    const struct metadata_resp *resp = rest_response(call);
    struct json *json = &call->exchange->json;
    if (resp == NULL) {
        return;
    }
    VEC(struct str) names = {0};
    for (int32_t i = 0; i < resp->topics.count; i++) {
        if (!resp->topics.items[i].is_internal) {
            VEC_PUSH(&names, resp->topics.items[i].name);
        }
    }
    VEC_SORT(&names, compare_strs);
    json_begin_array(json, NULL);
    for (size_t i = 0; i < names.count; i++) {
        json_put_str(json, NULL, names.items[i]);
    }
    json_end_array(json);
    VEC_FINI(&names);
    exchange_reply_json(call->exchange, 200);
}

void rest_list_topics(struct exchange *exchange)
{
    ask_for_all(exchange, true, reply_with_names);
}

static void write_partition(struct json *json, const struct metadata_resp_partition *partition)
{
    json_begin_object(json, NULL);
    json_put_int(json, "partition", partition->index);
    json_put_int(json, "leader", partition->leader_id);
    json_begin_array(json, "replicas");
    for (int32_t r = 0; r < partition->replicas.count; r++) {
        int32_t id = partition->replicas.items[r];
        bool is_in_sync = false;
        for (int32_t i = 0; i < partition->in_sync.count; i++) {
            is_in_sync |= partition->in_sync.items[i] == id;
        }
        json_begin_object(json, NULL);
        json_put_int(json, "broker", id);
        json_put_bool(json, "leader", id == partition->leader_id);
        json_put_bool(json, "in_sync", is_in_sync);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_partitions(struct json *json, const char *key,
                             const struct metadata_resp_topic *topic)
{
    json_begin_array(json, key);
    for (int32_t i = 0; i < topic->partitions.count; i++) {
        write_partition(json, &topic->partitions.items[i]);
    }
    json_end_array(json);
}

static void reply_with_topic(struct kafka_call *call)
{
    const struct metadata_resp_topic *topic = call->context;
    const struct describe_configs_resp *resp = rest_response(call);
    struct json *json = &call->exchange->json;
    if (resp == NULL) {
        return;
    }
    const struct describe_configs_resp_resource *resource = &resp->resources.items[0];
    if (resource->error != KAFKA_NONE) {
        rest_fail(call->exchange, resource->error, topic->name, resource->error_message);
        return;
    }
    json_begin_object(json, NULL);
    json_put_str(json, "name", topic->name);
    json_begin_object(json, "configs");
    for (int32_t i = 0; i < resource->configs.count; i++) {
        json_put_key(json, resource->configs.items[i].name);
        json_put_str(json, NULL, resource->configs.items[i].value);
    }
    json_end_object(json);
    write_partitions(json, "partitions", topic);
    json_end_object(json);
    exchange_reply_json(call->exchange, 200);
}

static void ask_for_configs(struct kafka_call *described)
{
    const struct metadata_resp_topic *topic = rest_topic(described);
    if (topic != NULL) {
        struct kafka_call *call = rest_call(described->exchange, API_DESCRIBE_CONFIGS, 4);
        struct describe_configs_req *req = call->req;
        req->resources = describe_configs_req_resource_array(call->arena, 1);
        req->resources.items[0] =
            (struct describe_configs_req_resource){RESOURCE_TOPIC, topic->name};
        call->context = (void *)topic;
        kafka_call_start(call, ANY_NODE, reply_with_topic);
    }
}

static void get_topic(struct exchange *exchange)
{
    rest_ask_for_topic(exchange, false, NULL, ask_for_configs);
}

static void reply_with_partitions(struct kafka_call *call)
{
    const struct metadata_resp_topic *topic = rest_topic(call);
    if (topic != NULL) {
        write_partitions(&call->exchange->json, NULL, topic);
        exchange_reply_json(call->exchange, 200);
    }
}

static void list_partitions(struct exchange *exchange)
{
    rest_ask_for_topic(exchange, false, NULL, reply_with_partitions);
}

static const struct metadata_resp_partition *partition_in(struct kafka_call *call)
{
    const struct metadata_resp_topic *topic = rest_topic(call);
    return topic != NULL ? rest_partition(call->exchange, topic) : NULL;
}

static void reply_with_partition(struct kafka_call *call)
{
    const struct metadata_resp_partition *partition = partition_in(call);
    if (partition != NULL) {
        write_partition(&call->exchange->json, partition);
        exchange_reply_json(call->exchange, 200);
    }
}

static void get_partition(struct exchange *exchange)
{
    rest_ask_for_topic(exchange, false, NULL, reply_with_partition);
}

static void on_offset(struct kafka_call *call);

static void ask_for_offset(struct exchange *exchange,
                           const struct metadata_resp_partition *partition, int64_t timestamp)
{
    struct kafka_call *call = rest_call(exchange, API_LIST_OFFSETS, 7);
    struct list_offsets_req *req = call->req;
    req->replica_id = -1;
    req->topics = list_offsets_req_topic_array(call->arena, 1);
    req->topics.items[0].name = exchange_parameter(exchange, "topic");
    req->topics.items[0].partitions = list_offsets_req_partition_array(call->arena, 1);
    req->topics.items[0].partitions.items[0].index = partition->index;
    req->topics.items[0].partitions.items[0].timestamp = timestamp;
    call->context = (void *)partition;
    kafka_call_start(call, partition->leader_id, on_offset);
}

static void on_offset(struct kafka_call *call)
{
    struct exchange *exchange = call->exchange;
    const struct list_offsets_req *req = call->req;
    const struct list_offsets_resp *resp = rest_response(call);
    if (resp == NULL) {
        return;
    }
    const struct list_offsets_resp_partition *answer = &resp->topics.items[0].partitions.items[0];
    if (answer->error != KAFKA_NONE) {
        rest_fail(exchange, answer->error, req->topics.items[0].name, STR_NULL);
    } else if (req->topics.items[0].partitions.items[0].timestamp == OFFSET_AT_START) {
        json_begin_object(&exchange->json, NULL);
        json_put_int(&exchange->json, "beginning_offset", answer->offset);
        ask_for_offset(exchange, call->context, OFFSET_AT_END);
    } else {
        json_put_int(&exchange->json, "end_offset", answer->offset);
        json_end_object(&exchange->json);
        exchange_reply_json(exchange, 200);
    }
}

static void ask_for_offsets(struct kafka_call *call)
{
    const struct metadata_resp_partition *partition = partition_in(call);
    if (partition != NULL) {
        ask_for_offset(call->exchange, partition, OFFSET_AT_START);
    }
}

static void get_offsets(struct exchange *exchange)
{
    rest_ask_for_topic(exchange, false, NULL, ask_for_offsets);
}

static const struct route routes[] = {
    {"GET", "/brokers", list_brokers},
    {"GET", "/topics", rest_list_topics},
    {"GET", "/topics/{topic}", get_topic},
    {"GET", "/topics/{topic}/partitions", list_partitions},
    {"GET", "/topics/{topic}/partitions/{partition}", get_partition},
    {"GET", "/topics/{topic}/partitions/{partition}/offsets", get_offsets},
};

const struct route_table rest_topic_routes = {
    ROUTES(routes),
    .json_type = MEDIA_V2,
    .ignores_unknown_query = true,
    .access = ROUTE_FOR_USERS,
};
