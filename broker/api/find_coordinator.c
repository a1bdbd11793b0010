/* FindCoordinator (key 10): the broker that serves a group or a transactional id. */
#include "protocol/messages/find_coordinator.h"

#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/group/groups.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "broker/txn/transactions.h"

enum { KEY_OF_GROUP, KEY_OF_TRANSACTION, KEY_OF_SHARE_PARTITION };

enum { FIRST_WITH_BATCHES = 4 };

static struct find_coordinator_resp_coordinator nobody(struct str key, enum kafka_error error)
{
    return (struct find_coordinator_resp_coordinator){
        .key = key,
        .node_id = NO_NODE,
        .host = STR(""),
        .port = -1,
        .error = error,
        .error_message = str_from(kafka_error_name(error)),
    };
}

static struct find_coordinator_resp_coordinator find(struct request *request, int8_t key_type,
                                                     struct str key)
{
    bool is_group = key_type == KEY_OF_GROUP;
    if (key_type != KEY_OF_SHARE_PARTITION &&
        !request_may(request, ACL_DESCRIBE, is_group ? ACL_GROUP : ACL_TRANSACTIONAL_ID, key)) {
        return nobody(key, is_group ? KAFKA_GROUP_AUTHORIZATION_FAILED
                                    : KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }
    if (key_type == KEY_OF_SHARE_PARTITION) {
        return nobody(key, KAFKA_INVALID_REQUEST); /* There are no share groups. */
    }
    enum kafka_error refusal = fault_for_group(request, key);
    if (refusal != KAFKA_NONE) {
        return nobody(key, refusal);
    }
    struct store *store = request->broker->store;
    struct coordinator *coordinator = is_group ? groups_coordinator(store->groups)
                                               : transactions_coordinator(store->transactions);
    struct node *node;
    struct find_coordinator_resp_coordinator answer =
        nobody(key, coordinator_find(coordinator, key, &node));
    if (answer.error == KAFKA_NONE) {
        struct endpoint endpoint = request_endpoint(request, node);
        answer.node_id = node->id;
        answer.host = endpoint.host;
        answer.port = endpoint.port;
    }
    return answer;
}

static void answer_alone(struct find_coordinator_resp *resp,
                         struct find_coordinator_resp_coordinator answer)
{
    resp->error = answer.error;
    resp->error_message = answer.error_message;
    resp->node_id = answer.node_id;
    resp->host = answer.host;
    resp->port = answer.port;
}

void handle_find_coordinator(struct request *request, const struct find_coordinator_req *req,
                             struct find_coordinator_resp *resp)
{
    if (req->key_type < KEY_OF_GROUP || req->key_type > KEY_OF_SHARE_PARTITION) {
        fail_find_coordinator(request, req, resp, KAFKA_INVALID_REQUEST);
        return;
    }
    if (request->version < FIRST_WITH_BATCHES) {
        answer_alone(resp, find(request, req->key_type, req->key));
        return;
    }

    resp->coordinators = find_coordinator_resp_coordinator_array(request->arena, req->keys.count);
    for (int32_t i = 0; i < req->keys.count; i++) {
        resp->coordinators.items[i] = find(request, req->key_type, req->keys.items[i]);
        resp->coordinators.items[i].error_message = STR("");
    }
}

void fail_find_coordinator(struct request *request, const struct find_coordinator_req *req,
                           struct find_coordinator_resp *resp, enum kafka_error error)
{
    answer_alone(resp, nobody(req->key, error));
    resp->coordinators = find_coordinator_resp_coordinator_array(request->arena, req->keys.count);
    for (int32_t i = 0; i < req->keys.count; i++) {
        resp->coordinators.items[i] = nobody(req->keys.items[i], error);
    }
}
