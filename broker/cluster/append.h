/* broker/cluster/append.h: writing to a partition, which must be loaded. */
#ifndef BROKER_CLUSTER_APPEND_H
#define BROKER_CLUSTER_APPEND_H

#include "broker/cluster/cluster.h"
#include "storage/log.h"

/* One batch between staging and commit. */
struct append {
    /* Called once by the commit, with KAFKA_NONE or KAFKA_STORAGE_ERROR. */
    void (*committed)(struct append *append, enum kafka_error error);
    int64_t base_offset; /* Set by staging; for a duplicate, those of the original. */
    int64_t end_offset;
    int64_t append_time_ms;
    bool is_duplicate;
    struct list link;
};

/* Gives a validated batch its offsets. The batch and `append` must stay valid until the commit.
 * On a refusal nothing is staged and `committed` is not called; see log_stage. */
enum kafka_error partition_stage(struct partition *partition, uint8_t *batch,
                                 const struct batch_header *header, enum log_origin origin,
                                 struct append *append, struct error *error);

/* Writes what is staged on every partition, with one system call each. Returns on how many. */
size_t cluster_commit(struct cluster *cluster);

/* Stages and commits one batch that the broker built itself, as a write with acks=all: it is
 * refused with KAFKA_NOT_ENOUGH_REPLICAS too. Wait for it with an ack. */
enum kafka_error partition_append(struct partition *partition, uint8_t *batch, size_t size);

struct transaction_marker {
    int64_t producer_id;
    int16_t producer_epoch;
    int32_t coordinator_epoch;
    bool commits;
    bool bumps_epoch; /* Transactions v2: the epoch must be above that of the open transaction. */
};

/* partition_append for a control batch. A group coordinator that stores its records in this
 * partition has applied the marker on return. */
enum kafka_error partition_append_marker(struct partition *partition,
                                         const struct transaction_marker *marker);

#endif
