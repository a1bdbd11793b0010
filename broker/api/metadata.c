/* Metadata (key 3): the brokers, and where the partitions of topics live. May create topics. */
#include "protocol/messages/metadata.h"

#include "broker/admin/creation.h"
#include "broker/admin/hints.h"
#include "broker/admin/replicas.h"
#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/group/groups.h"
#include "broker/security/authorizer.h"
#include "broker/security/throttle.h"
#include "broker/store.h"
#include "broker/txn/transactions.h"

enum { FIRST_WITH_LOOKUP_BY_ID = 12 }; /* The field is there from v10, but must not be used. */

static void describe_brokers(struct request *request, struct metadata_resp *resp)
{
    const struct nodes *nodes = &request->broker->nodes;
    resp->brokers = metadata_resp_broker_array(request->arena, nodes_count_up(nodes));

    struct metadata_resp_broker *slot = resp->brokers.items;
    for (const struct node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        if (node_is_up(node)) {
            struct endpoint endpoint = request_endpoint(request, node);
            *slot++ =
                (struct metadata_resp_broker){node->id, endpoint.host, endpoint.port, node->rack};
        }
    }
    const struct node *controller = nodes_controller(nodes);
    resp->controller_id = controller != NULL ? controller->id : NO_NODE;
    resp->cluster_id = arena_copy_str(request->arena, request->broker->store->cluster->id);
}

static void describe_partition(struct request *request, const struct partition *partition,
                               struct metadata_resp_partition *answer)
{
    /* Clients of v0 fail on a replica that is not among the brokers. */
    enum replica_filter listed = request->version == 0 ? REPLICAS_ONLINE : REPLICAS_ALL;

    answer->index = partition->index;
    answer->leader_id = leader_id_of(partition);
    answer->leader_epoch = partition->leader_epoch;
    answer->replicas = replicas_list(partition, listed, request->arena);
    answer->offline = replicas_list(partition, REPLICAS_OFFLINE, request->arena);
    /* A stopped broker stays in the set only as its last member. */
    if (partition->leader != NULL || request->version > 0) {
        answer->in_sync = replicas_list(partition, REPLICAS_IN_SYNC, request->arena);
    }

    if (partition->leader == NULL) {
        answer->error = KAFKA_LEADER_NOT_AVAILABLE;
    } else if (request->version == 0 && answer->offline.count > 0) {
        answer->error = KAFKA_REPLICA_NOT_AVAILABLE;
    }
}

static void describe_topic(struct request *request, const struct topic *topic,
                           struct metadata_resp_topic *answer)
{
    /* The reply may wait behind others, and the topic be deleted meanwhile. */
    answer->name = arena_copy_str(request->arena, topic->name);
    answer->id = topic->id;
    answer->is_internal = topic->is_internal;
    answer->partitions =
        metadata_resp_partition_array(request->arena, (int32_t)topic->partitions.count);
    for (size_t i = 0; i < topic->partitions.count; i++) {
        describe_partition(request, topic->partitions.items[i], &answer->partitions.items[i]);
    }
}

static void describe_all(struct request *request, struct metadata_resp *resp)
{
    const struct map *topics = &request->broker->store->cluster->topics;
    resp->topics = metadata_resp_topic_array(request->arena, (int32_t)topics->count);

    resp->topics.count = 0;
    MAP_FOR_EACH (topics, struct topic, topic) {
        if (request_could(request, ACL_DESCRIBE, ACL_TOPIC, topic->name)) {
            describe_topic(request, topic, &resp->topics.items[resp->topics.count++]);
        }
    }
}

/* The client only learns that the topic does not exist yet, so a refusal goes to the log. */
static void create_with_defaults(struct request *request, struct str name)
{
    struct store *store = request->broker->store;
    if (topic_name_is_internal(name)) {
        struct node *leader;
        (void)coordinator_find(str_equal(name, OFFSETS_TOPIC)
                                   ? groups_coordinator(store->groups)
                                   : transactions_coordinator(store->transactions),
                               name, &leader);
        return;
    }

    struct create_topics_req_topic ask = {
        .name = name,
        .partition_count = CREATION_DEFAULT,
        .replication_factor = CREATION_DEFAULT,
    };
    struct topic_plan plan;
    struct settings settings = {0};
    struct error error;
    enum kafka_error refusal = creation_plan(request, &ask, 0, &plan, &settings, &error);
    if (refusal == KAFKA_NONE && !throttle_admit_mutation(request, plan.partition_count)) {
        refusal = error_set(&error, KAFKA_THROTTLING_QUOTA_EXCEEDED, WORDING_OF_THROTTLING);
    }
    if (refusal == KAFKA_NONE) {
        struct topic *topic;
        (void)topic_create(store->cluster, &plan, &topic);
    } else {
        logger_warn(request->broker->runtime->logger,
                    "topic %.*s was not created automatically: %s", STR_ARG(name), error.message);
    }
    settings_fini(&settings);
}

static void describe_by_name(struct request *request, const struct metadata_req *req,
                             struct metadata_resp *resp)
{
    struct cluster *cluster = request->broker->store->cluster;
    bool may_create = req->allow_auto_create && request->broker->config->auto_create_topics_enable;
    int64_t partition_limit = cluster->partition_count + CREATION_MAX_PARTITIONS;
    struct map seen = {0};

    for (int32_t i = 0; i < req->topics.count; i++) {
        struct metadata_req_topic *ask = &req->topics.items[i];
        if (map_put(&seen, str_bytes(ask->name), ask) != NULL) {
            continue;
        }
        struct metadata_resp_topic *answer = &resp->topics.items[resp->topics.count++];
        const struct topic *topic = cluster_topic(cluster, ask->name);
        if (!request_may(request, ACL_DESCRIBE, ACL_TOPIC, ask->name) ||
            (topic == NULL && may_create && !request_may_create_topic(request, ask->name))) {
            answer->name = ask->name;
            answer->error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
            continue;
        }
        if (topic != NULL) {
            describe_topic(request, topic, answer);
            continue;
        }

        bool is_legal = topic_name_problem(ask->name) == NULL;
        answer->name = ask->name;
        answer->is_internal = topic_name_is_internal(ask->name);
        answer->error = is_legal ? KAFKA_UNKNOWN_TOPIC_OR_PARTITION : KAFKA_INVALID_TOPIC_EXCEPTION;
        /* Those past the limit are created when the client asks again. */
        if (is_legal && may_create && cluster->partition_count < partition_limit &&
            fault_for_topic(request, ask->name, NO_PARTITION) == KAFKA_NONE) {
            create_with_defaults(request, ask->name);
        }
    }
    map_fini(&seen);
}

/* As in Kafka, names are passed over once any topic is given by id. */
static void describe_by_id(struct request *request, const struct metadata_req *req,
                           struct metadata_resp *resp)
{
    struct map seen = {0};
    for (int32_t i = 0; i < req->topics.count; i++) {
        struct metadata_req_topic *ask = &req->topics.items[i];
        if (uuid_is_zero(ask->id) || map_put(&seen, BYTES_OF(ask->id), ask) != NULL) {
            continue;
        }
        struct metadata_resp_topic *answer = &resp->topics.items[resp->topics.count++];
        const struct topic *topic = cluster_topic_by_id(request->broker->store->cluster, ask->id);
        if (topic != NULL && request_may(request, ACL_DESCRIBE, ACL_TOPIC, topic->name)) {
            describe_topic(request, topic, answer);
        } else {
            answer->name = STR_NULL;
            answer->id = ask->id;
            answer->error =
                topic != NULL ? KAFKA_TOPIC_AUTHORIZATION_FAILED : KAFKA_UNKNOWN_TOPIC_ID;
        }
    }
    map_fini(&seen);
}

void handle_metadata(struct request *request, const struct metadata_req *req,
                     struct metadata_resp *resp)
{
    bool has_id = false;
    bool lacks_name = false;
    for (int32_t i = 0; i < req->topics.count; i++) {
        has_id |= !uuid_is_zero(req->topics.items[i].id);
        lacks_name |= req->topics.items[i].name.data == NULL;
    }
    if (has_id ? request->version < FIRST_WITH_LOOKUP_BY_ID : lacks_name) {
        fail_metadata(request, req, resp, KAFKA_INVALID_REQUEST);
        return;
    }

    describe_brokers(request, resp);
    if (req->topics.items == NULL || (request->version == 0 && req->topics.count == 0)) {
        describe_all(request, resp);
    } else {
        resp->topics = metadata_resp_topic_array(request->arena, req->topics.count);
        resp->topics.count = 0;
        (has_id ? describe_by_id : describe_by_name)(request, req, resp);
    }

    if (req->want_cluster_ops) {
        resp->cluster_ops = request_cluster_operations(request);
    }
    for (int32_t i = 0; req->want_topic_ops && i < resp->topics.count; i++) {
        struct metadata_resp_topic *answer = &resp->topics.items[i];
        if (answer->error != KAFKA_UNKNOWN_TOPIC_ID &&
            answer->error != KAFKA_TOPIC_AUTHORIZATION_FAILED) {
            answer->topic_ops = request_operations(request, ACL_TOPIC, answer->name);
        }
    }
}

void fail_metadata(struct request *request, const struct metadata_req *req,
                   struct metadata_resp *resp, enum kafka_error error)
{
    resp->error = error;
    resp->topics = metadata_resp_topic_array(request->arena, req->topics.count);
    for (int32_t i = 0; i < req->topics.count; i++) {
        const struct metadata_req_topic *ask = &req->topics.items[i];
        resp->topics.items[i].name = ask->name.data != NULL ? ask->name : STR("");
        resp->topics.items[i].id = ask->id;
        resp->topics.items[i].error = error;
    }
}
