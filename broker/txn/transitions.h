/* broker/txn/transitions.h: the rules by which a producer takes an id, and fills and ends its
 * transactions.
 *
 * A refusal changes nothing, unless it says otherwise. After a success, await the ledger's shard
 * before replying. A stale epoch is KAFKA_PRODUCER_FENCED; see fenced_error_for. */
#ifndef BROKER_TXN_TRANSITIONS_H
#define BROKER_TXN_TRANSITIONS_H

#include "broker/txn/ledger.h"

/* Gives `id` to a producer under a new epoch, which fences whoever had it. `*producer` is what the
 * producer has now, PRODUCER_NONE twice if it is new, and on success what it is to use.
 *
 * An open transaction is aborted first. The result is then KAFKA_CONCURRENT_TRANSACTIONS, and the
 * producer's retry succeeds. */
enum kafka_error transaction_claim(struct ledger *ledger, struct str id, int32_t timeout_ms,
                                   struct producer_identity *producer);

/* Whether `producer` may write to a partition now: KAFKA_TRANSACTION_ABORTABLE if it was not added.
 */
enum kafka_error transaction_verify(const struct transaction *transaction,
                                    struct producer_identity producer, struct partition_name name);

/* Adds partitions, and opens a transaction if none is open. */
enum kafka_error transaction_add(struct transaction *transaction, struct producer_identity producer,
                                 struct partition_set partitions,
                                 enum transaction_protocol protocol);

/* Commits or aborts. On success `*producer` is what the next transaction is to use. */
enum kafka_error transaction_end(struct transaction *transaction,
                                 struct producer_identity *producer, bool commits,
                                 enum transaction_protocol protocol);

/* Aborts the open transaction under a higher epoch, without being asked by its producer. */
enum kafka_error transaction_fence(struct transaction *transaction);

/* Requests below `first_version` know only the older name for being fenced. */
static inline enum kafka_error fenced_error_for(enum kafka_error error, int16_t version,
                                                int16_t first_version)
{
    return error == KAFKA_PRODUCER_FENCED && version < first_version ? KAFKA_INVALID_PRODUCER_EPOCH
                                                                     : error;
}

#endif
