/* AddOffsetsToTxn (key 25): adds a group's partition of __consumer_offsets to a transaction. */
#include "protocol/messages/add_offsets_to_txn.h"

#include "broker/api/handlers.h"
#include "broker/group/groups.h"
#include "broker/store.h"
#include "broker/txn/transitions.h"

enum { FIRST_WITH_FENCED = 2 };

void handle_add_offsets_to_txn(struct request *request, const struct add_offsets_to_txn_req *req,
                               struct add_offsets_to_txn_resp *resp)
{
    struct coordinator *groups = groups_coordinator(request->broker->store->groups);
    struct partition_name name = {OFFSETS_TOPIC,
                                  coordinator_partition_index(groups, req->group_id)};
    struct producer_identity producer = {req->producer_id, req->producer_epoch};

    struct transaction *transaction;
    enum kafka_error refusal =
        transaction_for(request->broker, request->origin.node, req->transactional_id, &transaction);
    if (refusal == KAFKA_NONE) {
        refusal = transaction_add(transaction, producer, (struct partition_set){&name, 1},
                                  TRANSACTION_PROTOCOL_OLD);
    }
    if (refusal != KAFKA_NONE) {
        fail_add_offsets_to_txn(request, req, resp, refusal);
        return;
    }
    request_await_shard(request, transaction->ledger->shard, &resp->error);
}

void fail_add_offsets_to_txn(struct request *request, const struct add_offsets_to_txn_req *req,
                             struct add_offsets_to_txn_resp *resp, enum kafka_error error)
{
    (void)req;
    resp->error = fenced_error_for(error, request->version, FIRST_WITH_FENCED);
}
