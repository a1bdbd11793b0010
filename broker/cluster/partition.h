/* broker/cluster/partition.h: a log with a leader, replicas and a high watermark.
 *
 * There is one copy of the data, and a replica is a position in it. A partition is freed when its
 * topic is deleted: to keep one beyond a call, watch it, or keep its topic id and index instead. */
#ifndef BROKER_CLUSTER_PARTITION_H
#define BROKER_CLUSTER_PARTITION_H

#include "base/list.h"
#include "base/scheduler.h"
#include "base/uuid.h"
#include "broker/request.h"

enum { ANY_EPOCH = -1 };

/* The isolation level of a client that reads only up to the last stable offset. */
enum { ISOLATION_COMMITTED = 1 };

struct replica {
    struct node *node;
    bool in_sync;
    bool is_eligible; /* Out of the in-sync set, yet known to have every committed record. */
    bool led_last;    /* Of a partition that is offline with nobody in sync. */
    bool is_adding;   /* These two describe a reassignment in progress. */
    bool is_removing;
    int64_t end_offset;   /* FOLLOWS_LEADER, or where it stopped copying. */
    int64_t behind_at_ms; /* Monotonic time at which it first lacked a record, or -1. */
};

enum { FOLLOWS_LEADER = -1 };

struct partition {
    struct topic *topic;
    int32_t index;
    struct log *log;

    struct node *leader; /* NULL while the partition is offline. */
    int32_t leader_epoch;
    VEC(struct replica) replicas; /* In order of preference. */
    int16_t missing_replicas;     /* Asked for, but there were no brokers for them. */
    int64_t high_watermark;       /* Valid once the partition is loaded. */
    bool is_loaded;
    bool is_failing; /* A failure was logged, and no write has succeeded since. */

    struct list watchers;
    struct list staged;      /* Of struct append. */
    struct list staged_link; /* In the cluster's list of partitions with staged batches. */
    struct timer lag_timer;
    struct partition_tally tally;
};

/* The way for a handler to reach a log: checks that the topic and the partition exist, that
 * `leader_epoch` is ANY_EPOCH or the current one, and that the request's broker is the leader, and
 * loads the log. */
enum kafka_error partition_for(const struct request *request, struct str topic, int32_t index,
                               int32_t leader_epoch, struct partition **partition);

/* The same checks for a partition that the caller has found. With `any_replica`, a follower may
 * serve too. */
enum kafka_error partition_admit(struct partition *partition, const struct request *request,
                                 int32_t leader_epoch, bool any_replica);

/* For the broker's own reads and writes, which reach any leader: loads the log, or gives
 * KAFKA_NOT_LEADER_OR_FOLLOWER while the partition is offline, or KAFKA_STORAGE_ERROR. */
enum kafka_error partition_load(struct partition *partition);

/* Loads the log even without a leader, as to tell its size. */
enum kafka_error partition_load_log(struct partition *partition);

/* NULL if `node` holds none. */
struct replica *partition_replica(const struct partition *partition, const struct node *node);

int32_t partition_in_sync_count(const struct partition *partition);

/* The next three need a loaded partition. */

int64_t partition_last_stable_offset(const struct partition *partition);

/* Where the replica's copy of the log ends. */
int64_t partition_replica_end(const struct partition *partition, const struct replica *replica);

/* Hides the records below `offset`, which must not exceed the high watermark. Follow it with
 * request_await_sync. */
void partition_advance_start(struct partition *partition, int64_t offset);

/* Logs a failure of the partition's log, unless its last use failed too. Returns
 * KAFKA_STORAGE_ERROR. */
enum kafka_error partition_report(struct partition *partition, const struct error *error);

/* Whether the in-sync set is large enough for writes with acks=all. */
bool partition_has_enough_replicas(const struct partition *partition);

enum partition_event {
    PARTITION_ADVANCED, /* Records were appended, or the high watermark or the log start moved. */
    PARTITION_MOVED,    /* The leader, its epoch or the replicas changed. */
    PARTITION_GONE,     /* It is about to be freed, and the watcher has been removed. */
};

/* `notify` is called in the middle of a change. It may remove its own watcher, but no other, and
 * must not write to any log: defer real work with a timer. */
struct partition_watcher {
    void (*notify)(struct partition_watcher *watcher, enum partition_event event);
    struct list link;
};

static inline void partition_watch(struct partition *partition, struct partition_watcher *watcher)
{
    list_append(&partition->watchers, &watcher->link);
}

/* Accepts a watcher that is not watching. */
static inline void partition_unwatch(struct partition_watcher *watcher)
{
    list_remove(&watcher->link);
}

void partition_notify(struct partition *partition, enum partition_event event);

#endif
