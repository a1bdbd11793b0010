/* broker/cluster/ack.c: waits for the sync and the watermark that a write needs. */
#include "broker/cluster/ack.h"

#include "broker/cluster/metadata_log.h"

bool ack_is_ready(const struct partition *partition, int64_t end_offset, enum acks acks)
{
    return (acks != ACKS_ALL || partition->high_watermark >= end_offset) &&
           !log_needs_sync(partition->log);
}

void ack_cancel(struct ack *ack)
{
    partition_unwatch(&ack->watcher);
    log_cancel_wait(&ack->sync);
    timer_stop(&ack->timer);
    list_remove(&ack->link);
}

/* The first failure stands. A sync that is under way is awaited even so, unless it has failed. */
static void decide(struct ack *ack, enum kafka_error result)
{
    if (ack->result == KAFKA_NONE) {
        ack->result = result;
    }
    ack->is_decided = true;
    timer_stop(&ack->timer);
    if (!ack->is_syncing) {
        timer_start(&ack->timer, 0);
    }
}

static void review(struct ack *ack)
{
    const struct partition *partition = ack->partition;
    if (ack->is_decided) {
        return;
    }
    if (partition->leader != ack->leader) {
        decide(ack, KAFKA_NOT_LEADER_OR_FOLLOWER);
    } else if (ack->acks != ACKS_ALL) {
        decide(ack, KAFKA_NONE);
    } else if (partition->high_watermark >= ack->end_offset) {
        decide(ack, partition_has_enough_replicas(partition)
                        ? KAFKA_NONE
                        : KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    }
}

static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    struct ack *ack = CONTAINER_OF(watcher, struct ack, watcher);
    if (event != PARTITION_GONE) {
        review(ack);
    } else if (ack->is_syncing || !ack->is_decided) {
        log_cancel_wait(&ack->sync);
        ack->is_syncing = false;
        decide(ack, KAFKA_NOT_LEADER_OR_FOLLOWER);
    }
}

static void on_log_synced(struct log_waiter *waiter, int rc)
{
    struct ack *ack = CONTAINER_OF(waiter, struct ack, sync);
    ack->is_syncing = false;
    if (rc < 0 || ack->is_decided) {
        decide(ack, rc < 0 ? KAFKA_STORAGE_ERROR : KAFKA_NONE);
    }
}

static void on_metadata_synced(struct log_waiter *waiter, int rc)
{
    struct ack *ack = CONTAINER_OF(waiter, struct ack, sync);
    if (rc < 0) {
        on_log_synced(waiter, rc);
    } else {
        waiter->done = on_log_synced;
        log_await_sync(ack->partition->log, waiter);
    }
}

static void finish(struct ack *ack)
{
    ack_cancel(ack);
    ack->done(ack, ack->result);
}

static void on_timer(struct timer *timer)
{
    struct ack *ack = CONTAINER_OF(timer, struct ack, timer);
    if (ack->is_decided) {
        finish(ack);
    } else {
        decide(ack, KAFKA_REQUEST_TIMED_OUT);
    }
}

void ack_start(struct ack *ack, struct partition *partition, int64_t end_offset, enum acks acks,
               int64_t timeout_ms, void (*done)(struct ack *, enum kafka_error))
{
    struct cluster *cluster = partition->topic->cluster;
    *ack = (struct ack){
        .done = done,
        .partition = partition,
        .end_offset = end_offset,
        .leader = partition->leader,
        .acks = acks,
        .is_syncing = log_needs_sync(partition->log),
        .watcher.notify = on_partition_event,
    };
    list_append(&cluster->acks, &ack->link);
    partition_watch(partition, &ack->watcher);
    timer_init(&ack->timer, cluster->broker->runtime->scheduler, on_timer);
    if (timeout_ms != INT64_MAX) {
        timer_start(&ack->timer, MAX(timeout_ms, 0));
    }

    if (ack->is_syncing) {
        /* A durable record is of no use if a power cut takes its topic or its producer's id. */
        bool metadata_is_synced = log_is_synced(cluster->metadata->log);
        ack->sync.done = metadata_is_synced ? on_log_synced : on_metadata_synced;
        log_await_sync(metadata_is_synced ? partition->log : cluster->metadata->log, &ack->sync);
    }
    review(ack);
}

void acks_abort(struct cluster *cluster)
{
    for (struct ack *ack; (ack = LIST_FIRST(&cluster->acks, struct ack, link)) != NULL;) {
        finish(ack);
    }
}
