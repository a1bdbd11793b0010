/* web/rest/common.c: between Kafka's answers and the REST proxy's. */
#include "web/rest/common.h"

static bool mentions(struct str text, const char *word)
{
    return text.size > 0 && memmem(text.data, text.size, word, strlen(word)) != NULL;
}

enum record_format format_in_header(const struct exchange *exchange, const char *name)
{
    struct str rest = http_header(exchange->request, name);
    for (struct str type; str_split(&rest, ',', &type);) {
        if (mentions(type, "vnd.kafka.binary.") || mentions(type, "vnd.kafka.json.")) {
            return mentions(type, ".binary.") ? FORMAT_BINARY : FORMAT_JSON;
        }
        if (mentions(type, "vnd.kafka.avro.") || mentions(type, "vnd.kafka.jsonschema.") ||
            mentions(type, "vnd.kafka.protobuf.")) {
            return FORMAT_WITH_SCHEMA;
        }
    }
    return FORMAT_UNSTATED;
}

void rest_choose_media_type(struct exchange *exchange, enum record_format format)
{
    struct str accept = http_header(exchange->request, "Accept");
    struct str stated =
        mentions(accept, "vnd.kafka") ? accept : http_header(exchange->request, "Content-Type");
    const char *prefix = format == FORMAT_BINARY ? "binary." : "json.";
    exchange->json_type =
        arena_format(exchange->arena, "application/vnd.kafka.%sv%d+json",
                     format == FORMAT_UNSTATED ? "" : prefix, mentions(stated, ".v1+") ? 1 : 2)
            .data;
}

bool rest_is_retriable(enum kafka_error error)
{
    switch (error) {
    case KAFKA_UNKNOWN_TOPIC_OR_PARTITION:
    case KAFKA_LEADER_NOT_AVAILABLE:
    case KAFKA_NOT_LEADER_OR_FOLLOWER:
    case KAFKA_REQUEST_TIMED_OUT:
    case KAFKA_NETWORK_EXCEPTION:
    case KAFKA_COORDINATOR_LOAD_IN_PROGRESS:
    case KAFKA_COORDINATOR_NOT_AVAILABLE:
    case KAFKA_NOT_COORDINATOR:
    case KAFKA_NOT_ENOUGH_REPLICAS:
    case KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    case KAFKA_NOT_CONTROLLER:
    case KAFKA_STORAGE_ERROR:
    case KAFKA_OFFSET_NOT_AVAILABLE:
    case KAFKA_UNSTABLE_OFFSET_COMMIT:
    case KAFKA_THROTTLING_QUOTA_EXCEEDED:
        return true;
    default:
        return false;
    }
}

static int code_of(enum kafka_error error)
{
    switch (error) {
    case KAFKA_UNKNOWN_TOPIC_OR_PARTITION:
        return REST_NO_TOPIC;
    case KAFKA_TOPIC_AUTHORIZATION_FAILED:
    case KAFKA_GROUP_AUTHORIZATION_FAILED:
    case KAFKA_CLUSTER_AUTHORIZATION_FAILED:
        return REST_FORBIDDEN;
    case KAFKA_TOPIC_ALREADY_EXISTS:
        return REST_NAME_IS_TAKEN;
    case KAFKA_UNKNOWN_MEMBER_ID:
    case KAFKA_ILLEGAL_GENERATION:
    case KAFKA_REBALANCE_IN_PROGRESS:
    case KAFKA_INCONSISTENT_GROUP_PROTOCOL:
    case KAFKA_OFFSET_OUT_OF_RANGE:
        return REST_ILLEGAL_STATE;
    case KAFKA_UNKNOWN_SERVER_ERROR:
        return REST_KAFKA_ERROR;
    default:
        return rest_is_retriable(error) ? REST_RETRIABLE_ERROR : REST_BAD_REQUEST;
    }
}

void rest_fail(struct exchange *exchange, enum kafka_error error, struct str about,
               struct str message)
{
    exchange_fail(exchange, code_of(error), "%.*s: %s%s%.*s",
                  (int)MIN(about.size, (size_t)REST_MAX_NAME_BYTES), about.data,
                  kafka_error_name(error), message.size > 0 ? ": " : "", STR_ARG(message));
}

struct kafka_call *rest_call(struct exchange *exchange, int16_t key, int16_t version)
{
    struct kafka_call *call = kafka_call_for(exchange, key, version);
    call->is_client = true;
    return call;
}

const void *rest_response(struct kafka_call *call)
{
    if (call->resp == NULL) {
        exchange_fail(call->exchange, REST_RETRIABLE_ERROR, "%.*s", STR_ARG(call->failure));
    }
    return call->resp;
}

bool rest_are_objects(const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_object(json_array_get(array, i))) {
            return false;
        }
    }
    return json_is_array(array);
}

void rest_ask_for_topic(struct exchange *exchange, bool may_create, void *context,
                        void (*done)(struct kafka_call *call))
{
    struct kafka_call *call = rest_call(exchange, API_METADATA, 12);
    struct metadata_req *req = call->req;
    req->topics = metadata_req_topic_array(call->arena, 1);
    req->topics.items[0].name = exchange_parameter(exchange, "topic");
    req->allow_auto_create = may_create;
    call->context = context;
    kafka_call_start(call, ANY_NODE, done);
}

const struct metadata_resp_topic *rest_topic(struct kafka_call *call)
{
    const struct metadata_resp *resp = rest_response(call);
    if (resp == NULL) {
        return NULL;
    }
    const struct metadata_resp_topic *topic = &resp->topics.items[0];
    if (topic->error != KAFKA_NONE) {
        rest_fail(call->exchange, topic->error, exchange_parameter(call->exchange, "topic"),
                  STR_NULL);
        return NULL;
    }
    kafka_call_keep(call);
    return topic;
}

const struct metadata_resp_partition *metadata_partition(const struct metadata_resp_topic *topic,
                                                         int64_t index)
{
    /* klamm lists them in order. */
    return index >= 0 && index < topic->partitions.count ? &topic->partitions.items[index] : NULL;
}

const struct metadata_resp_partition *rest_partition(struct exchange *exchange,
                                                     const struct metadata_resp_topic *topic)
{
    struct str text = exchange_parameter(exchange, "partition");
    int64_t index;
    if (!str_to_int64(text, &index) || metadata_partition(topic, index) == NULL) {
        exchange_fail(exchange, REST_NO_PARTITION, "%.*s has no partition %.*s",
                      STR_ARG(topic->name), STR_ARG(text));
        return NULL;
    }
    return metadata_partition(topic, index);
}

int compare_strs(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}
