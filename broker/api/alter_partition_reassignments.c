/* AlterPartitionReassignments (key 45): moves partitions to other brokers, or calls that off. */
#include "protocol/messages/alter_partition_reassignments.h"

#include "broker/admin/replicas.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/cluster/replication.h"
#include "broker/control/faults.h"
#include "broker/store.h"
#include "config/profile.h"

static enum kafka_error cancel(struct partition *partition, struct error *error)
{
    enum kafka_error refusal = partition_cancel_reassignment(partition);
    return error_set(error, refusal, "%s",
                     refusal == KAFKA_NO_REASSIGNMENT_IN_PROGRESS
                         ? "The partition is not being reassigned."
                         : "None of the original replicas is in sync.");
}

static enum kafka_error reassign(struct request *request, struct partition *partition,
                                 struct int32_array target, bool allow_factor_change,
                                 struct error *error)
{
    if (partition == NULL) {
        return error_set(error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION, "There is no such partition.");
    }
    enum kafka_error refusal = fault_for_topic(request, partition->topic->name, partition->index);
    if (refusal != KAFKA_NONE) {
        return error_set(error, refusal, WORDING_OF_FAULT);
    }
    if (target.items == NULL) {
        return cancel(partition, error);
    }
    refusal = replicas_check(&request->broker->nodes, target, error);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }

    int32_t factor = 0;
    for (size_t i = 0; i < partition->replicas.count; i++) {
        factor += !partition->replicas.items[i].is_removing;
    }
    if (target.count != factor && !allow_factor_change) {
        return error_set(error, KAFKA_INVALID_REPLICATION_FACTOR,
                         "That would change the replication factor from %d to %d.", factor,
                         target.count);
    }
    if (target.count != factor &&
        profile_admit_replicas(request->broker->config, target.count, error) < 0) {
        return KAFKA_POLICY_VIOLATION;
    }
    partition_reassign(partition, &(struct assignment){target.items, target.count});
    return KAFKA_NONE;
}

void handle_alter_partition_reassignments(struct request *request,
                                          const struct alter_partition_reassignments_req *req,
                                          struct alter_partition_reassignments_resp *resp)
{
    fail_alter_partition_reassignments(request, req, resp, KAFKA_NONE);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct alter_partition_reassignments_req_topic *ask = &req->topics.items[t];
        const struct topic *topic = cluster_topic(request->broker->store->cluster, ask->name);

        for (int32_t p = 0; p < ask->partitions.count; p++) {
            struct alter_partition_reassignments_resp_partition *answer =
                &resp->topics.items[t].partitions.items[p];
            struct error error;
            answer->error =
                reassign(request, topic_partition(topic, answer->index),
                         ask->partitions.items[p].replicas, req->allow_factor_change, &error);
            answer->error_message =
                answer->error != KAFKA_NONE ? wording_of(request, &error) : STR_NULL;
        }
    }
    request_await_metadata(request, &resp->error);
}

void fail_alter_partition_reassignments(struct request *request,
                                        const struct alter_partition_reassignments_req *req,
                                        struct alter_partition_reassignments_resp *resp,
                                        enum kafka_error error)
{
    resp->allow_factor_change = req->allow_factor_change;
    resp->error = error;
    resp->error_message = wording_of_code(error);
    resp->topics =
        alter_partition_reassignments_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct alter_partition_reassignments_req_topic *ask = &req->topics.items[t];
        struct alter_partition_reassignments_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->partitions = alter_partition_reassignments_resp_partition_array(
            request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p] = (struct alter_partition_reassignments_resp_partition){
                ask->partitions.items[p].index, error, wording_of_code(error)};
        }
    }
}
