/* DescribeTransactions (key 65): the state of transactional ids. */
#include "protocol/messages/describe_transactions.h"

#include "broker/api/handlers.h"
#include "broker/security/authorizer.h"
#include "broker/txn/completion.h"
#include "protocol/codec.h"

static struct describe_transactions_resp_topic_array
describe_topics(const struct request *request, const struct transaction *transaction)
{
    struct arena *arena = request->arena;
    struct transaction_value_topic_array topics =
        partition_set_by_topic(arena, completion_outstanding(transaction, arena));
    struct describe_transactions_resp_topic_array described =
        describe_transactions_resp_topic_array(arena, topics.count);

    described.count = 0;
    for (int32_t t = 0; t < topics.count; t++) {
        if (request_could(request, ACL_DESCRIBE, ACL_TOPIC, topics.items[t].name)) {
            described.items[described.count++] = (struct describe_transactions_resp_topic){
                arena_copy_str(arena, topics.items[t].name), topics.items[t].partitions};
        }
    }
    return described;
}

static enum kafka_error describe(struct request *request,
                                 struct describe_transactions_resp_transaction *answer)
{
    if (!request_may(request, ACL_DESCRIBE, ACL_TRANSACTIONAL_ID, answer->transactional_id)) {
        return KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
    }
    struct ledger *ledger;
    enum kafka_error refusal =
        ledger_for(request->broker, request->origin.node, answer->transactional_id, &ledger);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    const struct transaction *transaction = ledger_get(ledger, answer->transactional_id);
    if (transaction == NULL) {
        return KAFKA_TRANSACTIONAL_ID_NOT_FOUND;
    }
    /* Naming one wide transaction many times must not make a reply without bounds. */
    if (request->arena->used_bytes > 2 * (size_t)MESSAGE_MAX_ARENA_BYTES) {
        return KAFKA_INVALID_REQUEST;
    }

    const struct transaction_status *status = &transaction->status;
    answer->state = str_from(transaction_state_name(status->state));
    answer->timeout_ms = status->timeout_ms;
    answer->start_time_ms = status->start_time_ms;
    answer->producer_id = status->producer.id;
    answer->producer_epoch = status->producer.epoch;
    answer->topics = describe_topics(request, transaction);
    return KAFKA_NONE;
}

void handle_describe_transactions(struct request *request,
                                  const struct describe_transactions_req *req,
                                  struct describe_transactions_resp *resp)
{
    fail_describe_transactions(request, req, resp, KAFKA_NONE);
    for (int32_t i = 0; i < resp->transactions.count; i++) {
        resp->transactions.items[i].error = describe(request, &resp->transactions.items[i]);
    }
}

void fail_describe_transactions(struct request *request,
                                const struct describe_transactions_req *req,
                                struct describe_transactions_resp *resp, enum kafka_error error)
{
    resp->transactions =
        describe_transactions_resp_transaction_array(request->arena, req->transactional_ids.count);
    for (int32_t i = 0; i < resp->transactions.count; i++) {
        resp->transactions.items[i].transactional_id = req->transactional_ids.items[i];
        resp->transactions.items[i].error = error;
    }
}
