/* EndTxn (key 26): commits or aborts a transaction. */
#include "protocol/messages/end_txn.h"

#include "broker/api/handlers.h"
#include "broker/txn/transitions.h"

enum { FIRST_WITH_FENCED = 2, FIRST_WITH_TRANSACTIONS_V2 = 5 };

void handle_end_txn(struct request *request, const struct end_txn_req *req,
                    struct end_txn_resp *resp)
{
    struct producer_identity producer = {req->producer_id, req->producer_epoch};
    enum transaction_protocol protocol = request->version >= FIRST_WITH_TRANSACTIONS_V2
                                             ? TRANSACTION_PROTOCOL_V2
                                             : TRANSACTION_PROTOCOL_OLD;
    struct transaction *transaction;
    enum kafka_error refusal =
        transaction_for(request->broker, request->origin.node, req->transactional_id, &transaction);
    if (refusal == KAFKA_NONE) {
        refusal = transaction_end(transaction, &producer, req->commit, protocol);
    }
    if (refusal != KAFKA_NONE) {
        fail_end_txn(request, req, resp, refusal);
        return;
    }

    resp->producer_id = producer.id;
    resp->producer_epoch = producer.epoch;
    if (producer.id != req->producer_id) {
        request_await_metadata(request, &resp->error);
    }
    request_await_shard(request, transaction->ledger->shard, NULL);
}

void fail_end_txn(struct request *request, const struct end_txn_req *req, struct end_txn_resp *resp,
                  enum kafka_error error)
{
    (void)req;
    resp->error = fenced_error_for(error, request->version, FIRST_WITH_FENCED);
}
