/* broker/txn/deadline.c: what happens to a transactional id when its producer does nothing. */
#include "broker/txn/deadline.h"

#include "broker/txn/completion.h"
#include "broker/txn/transitions.h"

static enum kafka_error abort_overdue(struct transaction *transaction)
{
    enum kafka_error refusal = transaction_fence(transaction);
    if (refusal == KAFKA_NONE) {
        logger_info(ledger_runtime(transaction->ledger)->logger,
                    "aborted transaction %.*s: it was open for more than its timeout of %d ms",
                    STR_ARG(transaction->id), transaction->status.timeout_ms);
    }
    return refusal;
}

static void on_deadline(struct timer *timer)
{
    struct transaction *transaction = CONTAINER_OF(timer, struct transaction, deadline);
    enum transaction_state state = transaction->status.state;
    enum kafka_error refusal = KAFKA_NONE;

    if (transaction_state_is_prepared(state)) {
        completion_advance(transaction);
    } else if (state == TRANSACTION_ONGOING) {
        refusal = abort_overdue(transaction);
    } else {
        refusal = ledger_write(transaction->ledger, transaction->id, NULL); /* Frees it. */
    }
    if (refusal != KAFKA_NONE) {
        timer_start(timer, TRANSACTION_RETRY_MS);
    }
}

void deadline_init(struct transaction *transaction)
{
    timer_init(&transaction->deadline, ledger_runtime(transaction->ledger)->scheduler, on_deadline);
}

/* Kafka looks for what is due once in each interval, and a slow producer may rely on that grace. */
static void start_at_sweep(struct transaction *transaction, int64_t since_ms, int64_t age_ms,
                           int64_t interval_ms)
{
    if (!transaction->ledger->shard->broker->config->prompt_cleanup) {
        int64_t past_sweep_ms = saturating_add(since_ms, age_ms) % interval_ms;
        age_ms += past_sweep_ms > 0 ? interval_ms - past_sweep_ms : 0;
    }
    timer_start_at_age(&transaction->deadline, since_ms, age_ms);
}

void deadline_set(struct transaction *transaction)
{
    const struct transaction_status *status = &transaction->status;
    const struct broker_config *config = transaction->ledger->shard->broker->config;

    if (transaction_state_is_prepared(status->state)) {
        timer_start(&transaction->deadline, 0);
    } else if (status->state == TRANSACTION_ONGOING) {
        start_at_sweep(transaction, status->start_time_ms, (int64_t)status->timeout_ms + 1,
                       config->transaction_abort_timed_out_transaction_cleanup_interval_ms);
    } else {
        start_at_sweep(transaction, status->update_time_ms, config->transactional_id_expiration_ms,
                       config->transaction_remove_expired_transaction_cleanup_interval_ms);
    }
}
