/* broker/txn/transactions.h: the transaction coordinator, as the rest of the broker sees it. */
#ifndef BROKER_TXN_TRANSACTIONS_H
#define BROKER_TXN_TRANSACTIONS_H

#include "broker/coordinator/coordinator.h"

struct transactions {
    struct broker *broker;
    struct coordinator *coordinator;
    struct timer reconciliation;
};

struct transactions *transactions_new(struct broker *broker);
void transactions_free(struct transactions *transactions);

struct coordinator *transactions_coordinator(struct transactions *transactions);

/* What a request's version asks of the coordinator before a transactional write. */
enum admission {
    ADMISSION_VERIFY,           /* Produce up to v10, TxnOffsetCommit up to v3. */
    ADMISSION_VERIFY_ABORTABLE, /* Produce v11, TxnOffsetCommit v4. */
    ADMISSION_ADD,              /* Transactions v2: the write itself adds the partition. */
};

/* Makes sure that `partition`, which is loaded, belongs to the producer's open transaction. Call it
 * before staging the write: it may itself write to the coordinator's log, which commits whatever is
 * staged.
 *
 * Refusals are worded as Produce and TxnOffsetCommit report them: KAFKA_INVALID_TXN_STATE or
 * KAFKA_TRANSACTION_ABORTABLE for a partition that was not added, KAFKA_INVALID_PRODUCER_EPOCH,
 * KAFKA_INVALID_PRODUCER_ID_MAPPING, KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED without a
 * transactional id, and errors that the client will retry while the coordinator is away or the last
 * transaction is ending. */
enum kafka_error transactions_admit(struct transactions *transactions, struct str transactional_id,
                                    int64_t producer_id, int16_t producer_epoch,
                                    struct partition *partition, enum admission admission);

/* What such a refusal of a Produce means, where its name does not say; otherwise null. */
struct str admission_refusal_text(enum kafka_error refusal);

/* Call once after admitting a request's partitions with ADMISSION_ADD: holds the request until the
 * additions are committed, which is usually so already. Otherwise a commit that follows a power cut
 * or a change of leader could leave an acknowledged write out. A failure fails the request. */
void request_await_admission(struct request *request, struct str transactional_id);

#endif
