/* broker/txn/transitions.c: the rules by which a producer takes an id, and fills and ends its
 * transactions. */
#include "broker/txn/transitions.h"

#include "broker/store.h"
#include "broker/txn/completion.h"

static int64_t now_ms(const struct ledger *ledger)
{
    return clock_wall_ms(ledger_runtime(ledger)->clock);
}

static enum kafka_error new_producer_id(const struct ledger *ledger, int64_t *producer_id)
{
    struct cluster *cluster = ledger->shard->broker->store->cluster;
    return cluster_new_producer_id(cluster, producer_id) == KAFKA_NONE
               ? KAFKA_NONE
               : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

/* Whether this is the producer from just before the epochs of the last producer id ran out. */
static bool missed_rotation(const struct transaction_status *status,
                            struct producer_identity producer)
{
    return status->previous_producer_id != PRODUCER_NONE &&
           producer.id == status->previous_producer_id && producer.epoch == PRODUCER_LAST_EPOCH;
}

/* What the holder of the id is to use next. */
static struct producer_identity successor(const struct transaction_status *status)
{
    return status->next_producer_id != PRODUCER_NONE
               ? (struct producer_identity){status->next_producer_id, 0}
               : status->producer;
}

/* Stores the decision, and carries it out as far as that is possible without waiting. */
static enum kafka_error prepare(struct transaction *transaction, bool commits,
                                enum transaction_protocol protocol)
{
    struct transaction_status next = transaction->status;
    int16_t old_epoch = next.producer.epoch;
    if (next.state != TRANSACTION_ONGOING) {
        next.start_time_ms = now_ms(transaction->ledger);
    }
    next.state = commits ? TRANSACTION_PREPARE_COMMIT : TRANSACTION_PREPARE_ABORT;
    next.protocol = protocol;

    enum kafka_error refusal = KAFKA_NONE;
    if (protocol == TRANSACTION_PROTOCOL_V2) {
        next.producer.epoch = (int16_t)MIN(old_epoch + 1, INT16_MAX);
        if (old_epoch >= PRODUCER_LAST_EPOCH) {
            refusal = new_producer_id(transaction->ledger, &next.next_producer_id);
        }
    }
    if (refusal == KAFKA_NONE) {
        refusal = ledger_write(transaction->ledger, transaction->id, &next);
    }
    if (refusal != KAFKA_NONE) {
        return refusal;
    }

    if (protocol == TRANSACTION_PROTOCOL_V2) {
        transaction->previous_epoch = old_epoch;
    }
    completion_advance(transaction);
    return KAFKA_NONE;
}

enum kafka_error transaction_fence(struct transaction *transaction)
{
    ASSERT(transaction->status.state == TRANSACTION_ONGOING);
    return prepare(transaction, false, TRANSACTION_PROTOCOL_V2);
}

static enum kafka_error store_claim(struct ledger *ledger, struct str id,
                                    struct transaction_status next, int16_t previous_epoch,
                                    struct producer_identity *producer)
{
    next.state = TRANSACTION_EMPTY;
    next.start_time_ms = -1;
    enum kafka_error refusal = ledger_write(ledger, id, &next);
    if (refusal == KAFKA_NONE) {
        ledger_get(ledger, id)->previous_epoch = previous_epoch;
        *producer = next.producer;
    }
    return refusal;
}

/* What the producer has does not matter here: its id may have expired. */
static enum kafka_error claim_unknown(struct ledger *ledger, struct str id, int32_t timeout_ms,
                                      struct producer_identity *producer)
{
    struct transaction_status first = {
        .previous_producer_id = PRODUCER_NONE,
        .next_producer_id = PRODUCER_NONE,
        .timeout_ms = timeout_ms,
    };
    enum kafka_error refusal = new_producer_id(ledger, &first.producer.id);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    return store_claim(ledger, id, first, PRODUCER_NONE, producer);
}

static enum kafka_error claim_idle(struct transaction *transaction, int32_t timeout_ms,
                                   struct producer_identity *producer)
{
    struct transaction_status next = transaction->status;
    next.timeout_ms = timeout_ms;

    if (producer->id != PRODUCER_NONE && producer->epoch != next.producer.epoch) {
        /* A producer that missed the latest rise is told of it, and causes no other. */
        if (producer->epoch != transaction->previous_epoch) {
            return KAFKA_PRODUCER_FENCED;
        }
    } else if (next.producer.epoch < PRODUCER_LAST_EPOCH) {
        next.producer.epoch++;
    } else {
        next.previous_producer_id = next.producer.id;
        next.producer.epoch = 0;
        enum kafka_error refusal = new_producer_id(transaction->ledger, &next.producer.id);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
    }
    return store_claim(transaction->ledger, transaction->id, next, producer->epoch, producer);
}

enum kafka_error transaction_claim(struct ledger *ledger, struct str id, int32_t timeout_ms,
                                   struct producer_identity *producer)
{
    struct transaction *transaction = ledger_get(ledger, id);
    if (transaction == NULL) {
        return claim_unknown(ledger, id, timeout_ms, producer);
    }

    const struct transaction_status *status = &transaction->status;
    if (producer->id != PRODUCER_NONE && producer->id != status->producer.id &&
        !missed_rotation(status, *producer)) {
        return KAFKA_PRODUCER_FENCED;
    }
    if (transaction_state_is_prepared(status->state)) {
        return KAFKA_CONCURRENT_TRANSACTIONS;
    }
    if (status->state == TRANSACTION_ONGOING) {
        enum kafka_error refusal = transaction_fence(transaction);
        return refusal != KAFKA_NONE ? refusal : KAFKA_CONCURRENT_TRANSACTIONS;
    }
    return claim_idle(transaction, timeout_ms, producer);
}

static enum kafka_error check_holder(const struct transaction_status *status,
                                     struct producer_identity producer)
{
    if (producer.id != status->producer.id) {
        return KAFKA_INVALID_PRODUCER_ID_MAPPING;
    }
    return producer.epoch == status->producer.epoch ? KAFKA_NONE : KAFKA_PRODUCER_FENCED;
}

static enum kafka_error check_writer(const struct transaction *transaction,
                                     struct producer_identity producer)
{
    const struct transaction_status *status = &transaction->status;
    bool is_ending = transaction_state_is_prepared(status->state);
    /* A producer that was handed a new id is early, not unknown. */
    if (is_ending && producer.id != PRODUCER_NONE && producer.id == status->next_producer_id) {
        return KAFKA_CONCURRENT_TRANSACTIONS;
    }
    enum kafka_error refusal = check_holder(status, producer);
    return refusal == KAFKA_NONE && is_ending ? KAFKA_CONCURRENT_TRANSACTIONS : refusal;
}

enum kafka_error transaction_verify(const struct transaction *transaction,
                                    struct producer_identity producer, struct partition_name name)
{
    enum kafka_error refusal = check_writer(transaction, producer);
    if (refusal == KAFKA_NONE && !partition_set_contains(transaction->status.partitions, name)) {
        return KAFKA_TRANSACTION_ABORTABLE;
    }
    return refusal;
}

static bool has_all(struct partition_set set, struct partition_set wanted)
{
    for (size_t i = 0; i < wanted.count; i++) {
        if (!partition_set_contains(set, wanted.items[i])) {
            return false;
        }
    }
    return true;
}

enum kafka_error transaction_add(struct transaction *transaction, struct producer_identity producer,
                                 struct partition_set partitions,
                                 enum transaction_protocol protocol)
{
    enum kafka_error refusal = check_writer(transaction, producer);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    struct transaction_status next = transaction->status;
    if (next.state != TRANSACTION_ONGOING) {
        next.state = TRANSACTION_ONGOING;
        next.start_time_ms = now_ms(transaction->ledger);
    } else if (has_all(next.partitions, partitions)) {
        return KAFKA_NONE;
    }

    max_align_t memory[64];
    struct arena arena;
    arena_init(&arena, memory, sizeof memory);
    next.protocol = protocol;
    next.partitions = partition_set_union(&arena, next.partitions, partitions);
    refusal = ledger_write(transaction->ledger, transaction->id, &next);
    arena_fini(&arena);
    return refusal;
}

/* The answer to an EndTxn that repeats one which was acted on. */
static enum kafka_error answer_repeat(enum transaction_state state, bool commits)
{
    if (state == (commits ? TRANSACTION_COMPLETE_COMMIT : TRANSACTION_COMPLETE_ABORT)) {
        return KAFKA_NONE;
    }
    if (state == (commits ? TRANSACTION_PREPARE_COMMIT : TRANSACTION_PREPARE_ABORT)) {
        return KAFKA_CONCURRENT_TRANSACTIONS;
    }
    return KAFKA_INVALID_TXN_STATE;
}

/* The epoch stays, so only the state tells a repeat from a new request. */
static enum kafka_error end_old(struct transaction *transaction, struct producer_identity producer,
                                bool commits)
{
    const struct transaction_status *status = &transaction->status;
    enum kafka_error refusal = check_holder(status, producer);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    return status->state == TRANSACTION_ONGOING
               ? prepare(transaction, commits, TRANSACTION_PROTOCOL_OLD)
               : answer_repeat(status->state, commits);
}

/* Every end raises the epoch, so a repeat is one epoch behind. */
static enum kafka_error end_v2(struct transaction *transaction, struct producer_identity producer,
                               bool commits)
{
    const struct transaction_status *status = &transaction->status;
    bool is_open = status->state == TRANSACTION_ONGOING;
    bool is_behind = producer.id == status->producer.id
                         ? producer.epoch + 1 == status->producer.epoch
                         : missed_rotation(status, producer) && status->producer.epoch == 0;
    if (is_behind) {
        bool has_ended = !is_open && status->state != TRANSACTION_EMPTY;
        return has_ended ? answer_repeat(status->state, commits) : KAFKA_PRODUCER_FENCED;
    }

    enum kafka_error refusal = check_writer(transaction, producer);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    /* A producer that does not know whether its write arrived may abort a transaction that never
     * opened. The new epoch then keeps that write out. */
    return is_open || !commits ? prepare(transaction, commits, TRANSACTION_PROTOCOL_V2)
                               : KAFKA_INVALID_TXN_STATE;
}

enum kafka_error transaction_end(struct transaction *transaction,
                                 struct producer_identity *producer, bool commits,
                                 enum transaction_protocol protocol)
{
    enum kafka_error refusal = protocol == TRANSACTION_PROTOCOL_V2
                                   ? end_v2(transaction, *producer, commits)
                                   : end_old(transaction, *producer, commits);
    if (refusal == KAFKA_NONE) {
        *producer = successor(&transaction->status);
    }
    return refusal;
}
