/* ElectLeaders (key 43): gives partitions their preferred leader, or any leader at all. */
#include "protocol/messages/elect_leaders.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/cluster/replication.h"
#include "broker/control/faults.h"
#include "broker/store.h"

enum { ELECTION_PREFERRED, ELECTION_UNCLEAN };

static enum kafka_error elect(const struct request *request, struct partition *partition,
                              int8_t type)
{
    if (partition == NULL) {
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
    enum kafka_error refusal = fault_for_topic(request, partition->topic->name, partition->index);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    return type == ELECTION_PREFERRED ? partition_elect_preferred(partition)
                                      : partition_elect_unclean(partition);
}

/* Reports only the partitions that needed an election. */
static void elect_all(struct request *request, int8_t type, struct elect_leaders_resp *resp)
{
    const struct map *topics = &request->broker->store->cluster->topics;
    resp->topics = elect_leaders_resp_topic_array(request->arena, (int32_t)topics->count);
    struct elect_leaders_resp_topic *answer = resp->topics.items;

    MAP_FOR_EACH (topics, struct topic, topic) {
        answer->name = arena_copy_str(request->arena, topic->name);
        answer->partitions =
            elect_leaders_resp_partition_array(request->arena, (int32_t)topic->partitions.count);
        answer->partitions.count = 0;
        for (size_t i = 0; i < topic->partitions.count; i++) {
            enum kafka_error outcome = elect(request, topic->partitions.items[i], type);
            if (outcome != KAFKA_ELECTION_NOT_NEEDED) {
                answer->partitions.items[answer->partitions.count++] =
                    (struct elect_leaders_resp_partition){(int32_t)i, outcome,
                                                          wording_of_code(outcome)};
            }
        }
        answer++;
    }
}

void handle_elect_leaders(struct request *request, const struct elect_leaders_req *req,
                          struct elect_leaders_resp *resp)
{
    if (req->election_type != ELECTION_PREFERRED && req->election_type != ELECTION_UNCLEAN) {
        fail_elect_leaders(request, req, resp, KAFKA_INVALID_REQUEST);
        return;
    }
    fail_elect_leaders(request, req, resp, KAFKA_NONE);
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct elect_leaders_resp_topic *answers = &resp->topics.items[t];
        const struct topic *topic = cluster_topic(request->broker->store->cluster, answers->name);
        for (int32_t p = 0; p < answers->partitions.count; p++) {
            struct elect_leaders_resp_partition *answer = &answers->partitions.items[p];
            answer->error =
                elect(request, topic_partition(topic, answer->index), req->election_type);
            answer->error_message = wording_of_code(answer->error);
        }
    }
    if (req->topics.items == NULL) {
        elect_all(request, req->election_type, resp);
    }
    request_await_metadata(request, &resp->error);
}

void fail_elect_leaders(struct request *request, const struct elect_leaders_req *req,
                        struct elect_leaders_resp *resp, enum kafka_error error)
{
    resp->error = error;
    resp->topics = elect_leaders_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct elect_leaders_req_topic *ask = &req->topics.items[t];
        struct elect_leaders_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->partitions =
            elect_leaders_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p] = (struct elect_leaders_resp_partition){
                ask->partitions.items[p], error, wording_of_code(error)};
        }
    }
}
