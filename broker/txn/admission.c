/* broker/txn/admission.c: the check that keeps a transactional write from hanging.
 *
 * A partition that the coordinator does not know of would never get a marker, and its last stable
 * offset would never move again. */
#include "broker/txn/transactions.h"
#include "broker/txn/transitions.h"

static enum kafka_error ask_coordinator(struct broker *broker, struct str transactional_id,
                                        struct producer_identity producer,
                                        struct partition_name name, enum admission admission)
{
    struct transaction *transaction;
    enum kafka_error refusal = transaction_for(broker, NULL, transactional_id, &transaction);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (producer.id == transaction->status.previous_producer_id) {
        return KAFKA_PRODUCER_FENCED;
    }
    if (admission == ADMISSION_ADD) {
        return transaction_add(transaction, producer, (struct partition_set){&name, 1},
                               TRANSACTION_PROTOCOL_V2);
    }
    return transaction_verify(transaction, producer, name);
}

/* Clients take few errors from a Produce as worth a retry, and none that names a coordinator. */
static enum kafka_error word_refusal(enum kafka_error refusal, bool is_produce,
                                     enum admission admission)
{
    switch (refusal) {
    case KAFKA_PRODUCER_FENCED:
        return KAFKA_INVALID_PRODUCER_EPOCH;
    case KAFKA_TRANSACTION_ABORTABLE:
        return admission == ADMISSION_VERIFY ? KAFKA_INVALID_TXN_STATE : refusal;
    case KAFKA_CONCURRENT_TRANSACTIONS:
        return is_produce && admission != ADMISSION_ADD ? KAFKA_NOT_ENOUGH_REPLICAS : refusal;
    case KAFKA_NOT_COORDINATOR:
    case KAFKA_COORDINATOR_NOT_AVAILABLE:
        return is_produce ? KAFKA_NOT_ENOUGH_REPLICAS : KAFKA_COORDINATOR_NOT_AVAILABLE;
    default:
        return refusal;
    }
}

enum kafka_error transactions_admit(struct transactions *transactions, struct str transactional_id,
                                    int64_t producer_id, int16_t producer_epoch,
                                    struct partition *partition, enum admission admission)
{
    struct broker *broker = transactions->broker;
    if (transactional_id.data == NULL) {
        return KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
    }
    if (admission != ADMISSION_ADD && !broker->config->transaction_partition_verification_enable) {
        return KAFKA_NONE;
    }

    struct producer_identity producer = {producer_id, producer_epoch};
    struct partition_name name = {partition->topic->name, partition->index};
    enum kafka_error refusal = ask_coordinator(broker, transactional_id, producer, name, admission);

    /* Kafka asks only before a transaction's first write to a partition. Later ones therefore get
     * through while the coordinator is away, and land before the marker. */
    if (refusal == KAFKA_NONE ||
        log_has_open_transaction(partition->log, producer_id, producer_epoch)) {
        return KAFKA_NONE;
    }
    return word_refusal(refusal, !partition->topic->is_internal, admission);
}

struct str admission_refusal_text(enum kafka_error refusal)
{
    switch (refusal) {
    case KAFKA_INVALID_TXN_STATE:
    case KAFKA_TRANSACTION_ABORTABLE:
        return STR("The partition was not added to the transaction.");
    case KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
        return STR("The batch is transactional, but the request has no transactional id.");
    case KAFKA_NOT_ENOUGH_REPLICAS:
        return STR("The transaction's coordinator is away, or the last transaction is ending.");
    default:
        return STR_NULL;
    }
}

void request_await_admission(struct request *request, struct str transactional_id)
{
    struct ledger *ledger;
    if (ledger_for(request->broker, NULL, transactional_id, &ledger) == KAFKA_NONE) {
        request_await_shard(request, ledger->shard, NULL);
    }
}
