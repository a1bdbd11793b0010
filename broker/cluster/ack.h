/* broker/cluster/ack.h: waiting until a write may be acknowledged.
 *
 * That is when the sync that the flush settings demand is done and, with acks=all, the high
 * watermark has passed the write. */
#ifndef BROKER_CLUSTER_ACK_H
#define BROKER_CLUSTER_ACK_H

#include "broker/cluster/cluster.h"
#include "storage/log.h"

enum acks { ACKS_ALL = -1, ACKS_NONE = 0, ACKS_LEADER = 1 };

/* Embed it zeroed. It must stay valid until `done` is called or it is cancelled. */
struct ack {
    void (*done)(struct ack *ack, enum kafka_error error);

    struct partition *partition;
    int64_t end_offset;
    const struct node *leader;
    enum acks acks;
    bool is_syncing;
    bool is_decided; /* Apart from the sync. */
    enum kafka_error result;
    struct partition_watcher watcher;
    struct log_waiter sync;
    struct timer timer;
    struct list link;
};

/* True if there is nothing to wait for, which is the usual case. */
bool ack_is_ready(const struct partition *partition, int64_t end_offset, enum acks acks);

/* Waits for the records below `end_offset`. `done` is called once, from the scheduler, so it may do
 * anything. It gets KAFKA_NONE, KAFKA_REQUEST_TIMED_OUT, KAFKA_NOT_ENOUGH_REPLICAS_AFTER_APPEND,
 * KAFKA_NOT_LEADER_OR_FOLLOWER (also when the partition is gone) or KAFKA_STORAGE_ERROR. */
void ack_start(struct ack *ack, struct partition *partition, int64_t end_offset, enum acks acks,
               int64_t timeout_ms, void (*done)(struct ack *, enum kafka_error));

/* `done` will not be called. Accepts an ack that is not waiting. */
void ack_cancel(struct ack *ack);

/* For closing: calls `done` of every ack now. */
void acks_abort(struct cluster *cluster);

#endif
