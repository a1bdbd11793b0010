/* broker/txn/transactions.c: the state machine over __transaction_state. */
#include "broker/txn/transactions.h"

#include "broker/txn/completion.h"
#include "broker/txn/deadline.h"

static struct transaction *transaction_new(struct ledger *ledger, struct str id)
{
    struct transaction *transaction = NEW(struct transaction);
    transaction->ledger = ledger;
    transaction->id = str_clone(id);
    transaction->previous_epoch = PRODUCER_NONE;
    list_init(&transaction->deliveries);
    deadline_init(transaction);
    map_put(&ledger->transactions, str_bytes(transaction->id), transaction);
    return transaction;
}

static void transaction_free(struct transaction *transaction)
{
    map_remove(&transaction->ledger->transactions, str_bytes(transaction->id));
    completion_cancel(transaction);
    timer_stop(&transaction->deadline);
    free(transaction->status.partitions.items);
    str_free(&transaction->id);
    free(transaction);
}

static struct internal_topic describe_topic(const struct broker_config *config)
{
    return (struct internal_topic){
        .partition_count = config->transaction_state_log_num_partitions,
        .replication_factor = (int16_t)config->transaction_state_log_replication_factor,
        .segment_bytes = config->transaction_state_log_segment_bytes,
        .min_insync_replicas = config->transaction_state_log_min_isr,
    };
}

static void *create(struct shard *shard)
{
    struct ledger *ledger = NEW(struct ledger);
    ledger->shard = shard;
    return ledger;
}

static void apply_entry(struct ledger *ledger, const struct ledger_entry *entry)
{
    struct transaction *transaction = ledger_get(ledger, entry->id);
    if (entry->is_removed) {
        if (transaction != NULL) {
            transaction_free(transaction);
        }
        return;
    }

    if (transaction == NULL) {
        transaction = transaction_new(ledger, entry->id);
    }
    free(transaction->status.partitions.items);
    transaction->status = entry->status;
    transaction->status.partitions = partition_set_clone(entry->status.partitions);
    if (!ledger->shard->is_loading) {
        deadline_set(transaction);
    }
}

static bool apply(void *state, const struct shard_record *record)
{
    max_align_t memory[64];
    struct arena arena;
    arena_init(&arena, memory, sizeof memory);

    struct ledger_entry entry;
    bool is_readable = ledger_read(record, &arena, &entry);
    if (is_readable) {
        apply_entry(state, &entry);
    }
    arena_fini(&arena);
    return is_readable;
}

/* Prepared transactions resume from their timers and not from here, because a load may happen in
 * the middle of a request that is writing to one of their partitions. */
static void loaded(void *state)
{
    struct ledger *ledger = state;
    MAP_FOR_EACH (&ledger->transactions, struct transaction, transaction) {
        deadline_set(transaction);
    }
}

static void destroy(void *state)
{
    struct ledger *ledger = state;
    MAP_FOR_EACH (&ledger->transactions, struct transaction, transaction) {
        transaction_free(transaction);
    }
    map_fini(&ledger->transactions);
    buffer_fini(&ledger->scratch);
    free(ledger);
}

static const struct state_machine machine = {
    .topic = "__transaction_state",
    .replication_key = "transaction.state.log.replication.factor",
    .describe_topic = describe_topic,
    .create = create,
    .apply = apply,
    .loaded = loaded,
    .destroy = destroy,
};

struct transactions *transactions_new(struct broker *broker)
{
    struct transactions *transactions = NEW(struct transactions);
    transactions->broker = broker;
    transactions->coordinator = coordinator_new(broker, &machine);
    return transactions;
}

void transactions_free(struct transactions *transactions)
{
    timer_stop(&transactions->reconciliation);
    coordinator_free(transactions->coordinator);
    free(transactions);
}

struct coordinator *transactions_coordinator(struct transactions *transactions)
{
    return transactions->coordinator;
}
