/* DescribeCluster (key 60): the cluster's id and its brokers. */
#include "protocol/messages/describe_cluster.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"

enum { ENDPOINTS_OF_BROKERS = 1, ENDPOINTS_OF_CONTROLLERS = 2 };

void handle_describe_cluster(struct request *request, const struct describe_cluster_req *req,
                             struct describe_cluster_resp *resp)
{
    if (req->endpoint_type != ENDPOINTS_OF_BROKERS) {
        fail_describe_cluster(request, req, resp,
                              req->endpoint_type == ENDPOINTS_OF_CONTROLLERS
                                  ? KAFKA_MISMATCHED_ENDPOINT_TYPE
                                  : KAFKA_UNSUPPORTED_ENDPOINT_TYPE);
        return;
    }
    const struct nodes *nodes = &request->broker->nodes;
    const struct node *controller = nodes_controller(nodes);

    resp->cluster_id = arena_copy_str(request->arena, request->broker->store->cluster->id);
    resp->controller_id = controller != NULL ? controller->id : NO_NODE;
    if (req->want_cluster_ops) {
        resp->cluster_ops = request_cluster_operations(request);
    }
    resp->brokers = describe_cluster_resp_broker_array(request->arena, nodes->count);
    resp->brokers.count = 0;
    for (const struct node *node = nodes->items; node < nodes->items + nodes->count; node++) {
        if (node_is_up(node) || req->include_fenced) {
            struct endpoint endpoint = request_endpoint(request, node);
            resp->brokers.items[resp->brokers.count++] = (struct describe_cluster_resp_broker){
                node->id, endpoint.host, endpoint.port, node->rack, .is_fenced = !node_is_up(node)};
        }
    }
}

void fail_describe_cluster(struct request *request, const struct describe_cluster_req *req,
                           struct describe_cluster_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
    resp->error_message = wording_of_code(error);
}
