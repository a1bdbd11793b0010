/* broker/txn/completion.c: takes a prepared transaction to its end. */
#include "broker/txn/completion.h"

#include "broker/cluster/append.h"
#include "broker/store.h"

/* A marker that could not be written and committed at once. */
struct delivery {
    struct transaction *transaction;
    struct partition_name name;
    struct ack ack;                   /* It is written, and waits to be committed. */
    struct partition_watcher watcher; /* It waits for a leader or for replicas. */
    struct timer retry;
    struct list link;
};

/* The result of one try. With no partition, nothing is left to do. */
struct attempt {
    struct partition *partition;
    enum kafka_error refusal;
};

static struct attempt try_marker(const struct transaction *transaction, struct partition_name name)
{
    const struct shard *shard = transaction->ledger->shard;
    const struct transaction_status *status = &transaction->status;
    struct topic *topic = cluster_topic(shard->broker->store->cluster, name.topic);
    struct partition *partition = topic_partition(topic, name.index);
    if (partition == NULL) {
        return (struct attempt){0};
    }

    struct transaction_marker marker = {
        .producer_id = status->producer.id,
        .producer_epoch = status->producer.epoch,
        .coordinator_epoch = shard->epoch,
        .commits = status->state == TRANSACTION_PREPARE_COMMIT,
        .bumps_epoch = status->protocol == TRANSACTION_PROTOCOL_V2,
    };
    enum kafka_error refusal = partition_load(partition);
    if (refusal == KAFKA_NONE) {
        refusal = partition_append_marker(partition, &marker);
    }

    if (refusal == KAFKA_INVALID_PRODUCER_EPOCH ||
        refusal == KAFKA_TRANSACTION_COORDINATOR_FENCED) {
        /* Somebody has written there under a later epoch, so no retry can succeed. */
        logger_warn(shard->broker->runtime->logger,
                    "%.*s-%d refused the marker of transaction %.*s: %s", STR_ARG(name.topic),
                    name.index, STR_ARG(transaction->id), kafka_error_name(refusal));
        return (struct attempt){0};
    }
    bool is_done =
        refusal == KAFKA_NONE && ack_is_ready(partition, log_end_offset(partition->log), ACKS_ALL);
    return (struct attempt){is_done ? NULL : partition, refusal};
}

static void delivery_free(struct delivery *delivery)
{
    ack_cancel(&delivery->ack);
    partition_unwatch(&delivery->watcher);
    timer_stop(&delivery->retry);
    list_remove(&delivery->link);
    free(delivery);
}

static void delivery_finish(struct delivery *delivery)
{
    struct transaction *transaction = delivery->transaction;
    delivery_free(delivery);
    completion_advance(transaction);
}

static void on_marker_acked(struct ack *ack, enum kafka_error error)
{
    struct delivery *delivery = CONTAINER_OF(ack, struct delivery, ack);
    if (error == KAFKA_NONE) {
        delivery_finish(delivery);
    } else {
        timer_start(&delivery->retry, error == KAFKA_STORAGE_ERROR ? TRANSACTION_RETRY_MS : 0);
    }
}

static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    if (event != PARTITION_ADVANCED) {
        timer_start(&CONTAINER_OF(watcher, struct delivery, watcher)->retry, 0);
    }
}

static void delivery_wait(struct delivery *delivery, struct attempt attempt)
{
    struct partition *partition = attempt.partition;
    if (attempt.refusal == KAFKA_NONE) {
        ack_start(&delivery->ack, partition, log_end_offset(partition->log), ACKS_ALL, INT64_MAX,
                  on_marker_acked);
        return;
    }
    /* The watcher makes a return of leader or replicas take effect at once. The timer covers what
     * has no event: room on the disk, or a lower min.insync.replicas. */
    partition_watch(partition, &delivery->watcher);
    timer_start(&delivery->retry, TRANSACTION_RETRY_MS);
}

static void on_retry(struct timer *timer)
{
    struct delivery *delivery = CONTAINER_OF(timer, struct delivery, retry);
    partition_unwatch(&delivery->watcher);
    struct attempt attempt = try_marker(delivery->transaction, delivery->name);
    if (attempt.partition == NULL) {
        delivery_finish(delivery);
    } else {
        delivery_wait(delivery, attempt);
    }
}

static void send_markers(struct transaction *transaction)
{
    struct partition_set partitions = transaction->status.partitions;
    transaction->completion = COMPLETION_MARKING;
    for (size_t i = 0; i < partitions.count; i++) {
        struct attempt attempt = try_marker(transaction, partitions.items[i]);
        if (attempt.partition == NULL) {
            continue;
        }
        struct delivery *delivery = NEW(struct delivery);
        delivery->transaction = transaction;
        delivery->name = partitions.items[i];
        delivery->watcher.notify = on_partition_event;
        timer_init(&delivery->retry, ledger_runtime(transaction->ledger)->scheduler, on_retry);
        list_append(&transaction->deliveries, &delivery->link);
        delivery_wait(delivery, attempt);
    }
}

static void record_completion(struct transaction *transaction)
{
    struct transaction_status next = transaction->status;
    next.state = next.state == TRANSACTION_PREPARE_COMMIT ? TRANSACTION_COMPLETE_COMMIT
                                                          : TRANSACTION_COMPLETE_ABORT;
    next.partitions = (struct partition_set){0};
    if (next.next_producer_id != PRODUCER_NONE) {
        next.previous_producer_id = next.producer.id;
        next.producer = (struct producer_identity){next.next_producer_id, 0};
        next.next_producer_id = PRODUCER_NONE;
    }

    if (ledger_write(transaction->ledger, transaction->id, &next) == KAFKA_NONE) {
        transaction->completion = COMPLETION_IDLE;
    } else {
        timer_start(&transaction->deadline, TRANSACTION_RETRY_MS);
    }
}

static void on_prepare_acked(struct ack *ack, enum kafka_error error)
{
    struct transaction *transaction = CONTAINER_OF(ack, struct transaction, prepare_ack);
    if (error == KAFKA_NONE) {
        send_markers(transaction);
        completion_advance(transaction);
    } else {
        transaction->completion = COMPLETION_IDLE;
        timer_start(&transaction->deadline, TRANSACTION_RETRY_MS);
    }
}

void completion_advance(struct transaction *transaction)
{
    ASSERT(transaction_state_is_prepared(transaction->status.state));
    struct shard *shard = transaction->ledger->shard;
    timer_stop(&transaction->deadline);

    if (transaction->completion == COMPLETION_IDLE) {
        if (shard_is_committed(shard)) {
            send_markers(transaction);
        } else {
            transaction->completion = COMPLETION_AWAITS_PREPARE;
            shard_await(shard, &transaction->prepare_ack, on_prepare_acked);
        }
    }
    if (transaction->completion == COMPLETION_MARKING && list_is_empty(&transaction->deliveries)) {
        record_completion(transaction);
    }
}

void completion_cancel(struct transaction *transaction)
{
    ack_cancel(&transaction->prepare_ack);
    LIST_FOR_EACH_SAFE (&transaction->deliveries, struct delivery, link, delivery) {
        delivery_free(delivery);
    }
    transaction->completion = COMPLETION_IDLE;
}

struct partition_set completion_outstanding(const struct transaction *transaction,
                                            struct arena *arena)
{
    struct partition_set all = transaction->status.partitions;
    if (transaction->completion != COMPLETION_MARKING) {
        return all;
    }
    struct partition_set waiting = {ARENA_ARRAY(arena, struct partition_name, all.count), 0};
    LIST_FOR_EACH (&transaction->deliveries, struct delivery, link, delivery) {
        waiting.items[waiting.count++] = delivery->name;
    }
    return waiting;
}
