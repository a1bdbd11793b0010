/* InitProducerId (key 22): gives a producer its id and epoch. */
#include "protocol/messages/init_producer_id.h"

#include "broker/api/handlers.h"
#include "broker/store.h"
#include "broker/txn/transitions.h"

enum { FIRST_WITH_FENCED = 4 };

static enum kafka_error claim(struct request *request, const struct init_producer_id_req *req,
                              struct producer_identity *producer, struct shard **shard)
{
    if (req->transactional_id.size == 0) {
        return KAFKA_INVALID_REQUEST;
    }
    if (req->timeout_ms <= 0 ||
        req->timeout_ms > request->broker->config->transaction_max_timeout_ms) {
        return KAFKA_INVALID_TRANSACTION_TIMEOUT;
    }
    struct ledger *ledger;
    enum kafka_error refusal =
        ledger_for(request->broker, request->origin.node, req->transactional_id, &ledger);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    *shard = ledger->shard;
    return transaction_claim(ledger, req->transactional_id, req->timeout_ms, producer);
}

void handle_init_producer_id(struct request *request, const struct init_producer_id_req *req,
                             struct init_producer_id_resp *resp)
{
    struct producer_identity producer = {req->producer_id, req->producer_epoch};
    struct shard *shard = NULL;
    enum kafka_error refusal;

    if ((producer.id == PRODUCER_NONE) != (producer.epoch == PRODUCER_NONE)) {
        refusal = KAFKA_INVALID_REQUEST;
    } else if (req->transactional_id.data == NULL) {
        producer.epoch = 0;
        refusal = cluster_new_producer_id(request->broker->store->cluster, &producer.id);
    } else {
        refusal = claim(request, req, &producer, &shard);
    }
    if (refusal != KAFKA_NONE) {
        fail_init_producer_id(request, req, resp, refusal);
        return;
    }

    resp->producer_id = producer.id;
    resp->producer_epoch = producer.epoch;
    request_await_metadata(request, &resp->error);
    if (shard != NULL) {
        request_await_shard(request, shard, NULL);
    }
}

void fail_init_producer_id(struct request *request, const struct init_producer_id_req *req,
                           struct init_producer_id_resp *resp, enum kafka_error error)
{
    (void)req;
    resp->error = fenced_error_for(error, request->version, FIRST_WITH_FENCED);
    resp->producer_epoch = PRODUCER_NONE;
}
