/* CreatePartitions (key 37): adds partitions to topics. */
#include "protocol/messages/create_partitions.h"

#include "broker/admin/creation.h"
#include "broker/admin/replicas.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/security/authorizer.h"
#include "broker/security/throttle.h"
#include "broker/store.h"

static enum kafka_error plan_assignments(struct request *request, const struct topic *topic,
                                         const struct create_partitions_req_topic *ask,
                                         struct assignment **assignments, struct error *error)
{
    int32_t added = ask->partition_count - (int32_t)topic->partitions.count;
    int32_t factor = topic_replication_factor(topic) - topic->partitions.items[0]->missing_replicas;

    if (ask->assignments.count != added) {
        return error_set(error, KAFKA_INVALID_REPLICA_ASSIGNMENT,
                         "There are %d assignments for %d new partitions.", ask->assignments.count,
                         added);
    }
    *assignments = ARENA_ARRAY(request->arena, struct assignment, added);
    for (int32_t i = 0; i < added; i++) {
        struct int32_array replicas = ask->assignments.items[i].replicas;
        enum kafka_error refusal =
            replicas_check_new(&request->broker->nodes, replicas, factor, error);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        (*assignments)[i] = (struct assignment){replicas.items, replicas.count};
    }
    return KAFKA_NONE;
}

/* `*added` counts the partitions of the request so far. */
static enum kafka_error grow(struct request *request, const struct create_partitions_req_topic *ask,
                             bool validate_only, int64_t *added, struct error *error)
{
    struct cluster *cluster = request->broker->store->cluster;
    struct topic *topic = cluster_topic(cluster, ask->name);
    struct assignment *assignments = NULL;

    if (!request_may(request, ACL_ALTER, ACL_TOPIC, ask->name)) {
        return error_set(error, KAFKA_TOPIC_AUTHORIZATION_FAILED, WORDING_OF_DENIAL);
    }
    enum kafka_error refusal = fault_for_topic(request, ask->name, NO_PARTITION);
    if (refusal != KAFKA_NONE) {
        return error_set(error, refusal, WORDING_OF_FAULT);
    }
    if (topic == NULL) {
        return error_set(error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION, "There is no such topic.");
    }
    int64_t more = (int64_t)ask->partition_count - (int64_t)topic->partitions.count;
    if (more <= 0) {
        return error_set(error, KAFKA_INVALID_PARTITIONS,
                         "The topic already has %zu partitions, and can only grow.",
                         topic->partitions.count);
    }
    if (topic->is_internal) {
        return error_set(error, KAFKA_INVALID_TOPIC_EXCEPTION,
                         "An internal topic cannot grow: its keys would move to other partitions.");
    }
    if (*added + more > CREATION_MAX_PARTITIONS || ask->partition_count > TOPIC_MAX_PARTITIONS) {
        return error_set(error, KAFKA_POLICY_VIOLATION,
                         "One request may add at most %d partitions, and a topic may have %d.",
                         CREATION_MAX_PARTITIONS, TOPIC_MAX_PARTITIONS);
    }
    refusal = ask->assignments.items != NULL
                  ? plan_assignments(request, topic, ask, &assignments, error)
                  : KAFKA_NONE;
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (!creation_has_room(cluster, more + (validate_only ? *added : 0), error)) {
        return KAFKA_TOPIC_AUTHORIZATION_FAILED; /* As the hosted service answers. */
    }
    if (!throttle_admit_mutation(request, more)) {
        return error_set(error, KAFKA_THROTTLING_QUOTA_EXCEEDED, WORDING_OF_THROTTLING);
    }
    *added += more;
    refusal = validate_only ? KAFKA_NONE : topic_grow(topic, ask->partition_count, assignments);
    return refusal == KAFKA_NONE ? refusal : error_set(error, refusal, WORDING_OF_METADATA_FAILURE);
}

void handle_create_partitions(struct request *request, const struct create_partitions_req *req,
                              struct create_partitions_resp *resp)
{
    struct map answers = {0};
    int64_t added = 0;

    resp->topics = create_partitions_resp_topic_array(request->arena, req->topics.count);
    resp->topics.count = 0;
    for (int32_t i = 0; i < req->topics.count; i++) {
        struct str name = req->topics.items[i].name;
        struct create_partitions_resp_topic *answer = map_get(&answers, str_bytes(name));
        if (answer != NULL) {
            answer->error = KAFKA_INVALID_REQUEST;
            answer->error_message = STR(WORDING_OF_REPEATED_TOPIC);
        } else {
            answer = &resp->topics.items[resp->topics.count++];
            answer->name = name;
            map_put(&answers, str_bytes(name), answer);
        }
    }
    for (int32_t i = 0; i < req->topics.count; i++) {
        const struct create_partitions_req_topic *ask = &req->topics.items[i];
        struct create_partitions_resp_topic *answer = map_get(&answers, str_bytes(ask->name));
        struct error error;
        if (answer->error != KAFKA_NONE) {
            continue;
        }
        answer->error = grow(request, ask, req->validate_only, &added, &error);
        if (answer->error != KAFKA_NONE) {
            answer->error_message = wording_of(request, &error);
        } else if (!req->validate_only) {
            request_await_metadata(request, &answer->error);
        }
    }
    map_fini(&answers);
}

void fail_create_partitions(struct request *request, const struct create_partitions_req *req,
                            struct create_partitions_resp *resp, enum kafka_error error)
{
    resp->topics = create_partitions_resp_topic_array(request->arena, req->topics.count);
    for (int32_t i = 0; i < req->topics.count; i++) {
        resp->topics.items[i] = (struct create_partitions_resp_topic){
            req->topics.items[i].name, error, wording_of_code(error)};
    }
}
