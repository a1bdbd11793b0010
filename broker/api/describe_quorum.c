/* DescribeQuorum (key 55): the metadata log, as a quorum whose one voter is the controller. */
#include "protocol/messages/describe_quorum.h"

#include "broker/admin/creation.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/metadata_log.h"
#include "broker/store.h"

static void describe_replicas(struct request *request, const struct node *controller,
                              struct describe_quorum_resp_partition *answer)
{
    const struct nodes *nodes = &request->broker->nodes;
    int64_t now_ms = clock_wall_ms(request->broker->runtime->clock);

    answer->voters = describe_quorum_resp_replica_array(request->arena, 1);
    answer->observers =
        describe_quorum_resp_replica_array(request->arena, nodes_count_up(nodes) - 1);
    struct describe_quorum_resp_replica *observer = answer->observers.items;
    for (const struct node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        if (node_is_up(node)) {
            *(node == controller ? answer->voters.items : observer++) =
                (struct describe_quorum_resp_replica){
                    .id = node->id,
                    .log_end_offset = answer->high_watermark,
                    .last_fetch_ms = now_ms,
                    .last_caught_up_ms = now_ms,
                };
        }
    }
}

static void describe_voter(struct request *request, const struct node *controller,
                           struct describe_quorum_resp *resp)
{
    struct endpoint endpoint = request_endpoint(request, controller);
    struct str listener = request->broker->config->listeners[request->origin.listener].name;

    resp->nodes = describe_quorum_resp_node_array(request->arena, 1);
    resp->nodes.items[0].node_id = controller->id;
    resp->nodes.items[0].listeners = describe_quorum_resp_listener_array(request->arena, 1);
    resp->nodes.items[0].listeners.items[0] =
        (struct describe_quorum_resp_listener){listener, endpoint.host, (uint16_t)endpoint.port};
}

static void answer_each(struct request *request, const struct describe_quorum_req *req,
                        struct describe_quorum_resp *resp, enum kafka_error error)
{
    resp->topics = describe_quorum_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct describe_quorum_req_topic *ask = &req->topics.items[t];
        struct describe_quorum_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->partitions =
            describe_quorum_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p].index = ask->partitions.items[p].index;
            topic->partitions.items[p].error = error;
            topic->partitions.items[p].error_message =
                error != KAFKA_NONE ? wording_of_code(error) : STR("");
        }
    }
}

void handle_describe_quorum(struct request *request, const struct describe_quorum_req *req,
                            struct describe_quorum_resp *resp)
{
    const struct node *controller = nodes_controller(&request->broker->nodes);
    const struct describe_quorum_req_topic *ask = req->topics.items;

    if (controller == NULL || req->topics.count != 1 || !str_equal(ask->name, METADATA_TOPIC) ||
        ask->partitions.count != 1 || ask->partitions.items[0].index != 0) {
        answer_each(request, req, resp, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
        return;
    }
    answer_each(request, req, resp, KAFKA_NONE);
    struct describe_quorum_resp_partition *answer = resp->topics.items[0].partitions.items;
    answer->leader_id = controller->id;
    answer->leader_epoch = 1; /* That of a quorum's first leader. */
    answer->high_watermark = log_end_offset(request->broker->store->cluster->metadata->log);
    describe_replicas(request, controller, answer);
    describe_voter(request, controller, resp);
}

void fail_describe_quorum(struct request *request, const struct describe_quorum_req *req,
                          struct describe_quorum_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
    resp->error_message = wording_of_code(error);
}
