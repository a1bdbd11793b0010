/* OffsetForLeaderEpoch (key 23): where an epoch ends, so that clients notice a truncation. */
#include "protocol/messages/offset_for_leader_epoch.h"

#include "broker/api/handlers.h"
#include "broker/cluster/partition.h"
#include "broker/security/authorizer.h"
#include "storage/log.h"

void handle_offset_for_leader_epoch(struct request *request,
                                    const struct offset_for_leader_epoch_req *req,
                                    struct offset_for_leader_epoch_resp *resp)
{
    fail_offset_for_leader_epoch(request, req, resp, KAFKA_NONE);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct offset_for_leader_epoch_req_topic *topic = &req->topics.items[t];
        bool is_allowed = request_could_on_cluster(request, ACL_CLUSTER_ACTION) ||
                          request_may(request, ACL_DESCRIBE, ACL_TOPIC, topic->name);
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct offset_for_leader_epoch_req_partition *ask = &topic->partitions.items[p];
            struct offset_for_leader_epoch_resp_partition *answer =
                &resp->topics.items[t].partitions.items[p];
            struct partition *partition;

            answer->error = !is_allowed ? KAFKA_TOPIC_AUTHORIZATION_FAILED
                                        : partition_for(request, topic->name, ask->index,
                                                        ask->current_leader_epoch, &partition);
            if (answer->error == KAFKA_NONE) {
                struct log_epoch_end end = log_end_of_epoch(partition->log, ask->leader_epoch);
                answer->leader_epoch = end.epoch;
                answer->end_offset = end.end_offset;
            }
        }
    }
}

void fail_offset_for_leader_epoch(struct request *request,
                                  const struct offset_for_leader_epoch_req *req,
                                  struct offset_for_leader_epoch_resp *resp, enum kafka_error error)
{
    resp->topics = offset_for_leader_epoch_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct offset_for_leader_epoch_req_topic *ask = &req->topics.items[t];
        struct offset_for_leader_epoch_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->partitions =
            offset_for_leader_epoch_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p].index = ask->partitions.items[p].index;
            topic->partitions.items[p].error = error;
        }
    }
}
