/* broker/txn/partition_set.h: the partitions of a transaction, by name.
 *
 * Names and not ids, as in Kafka: a marker goes to whichever topic has the name by then. A set
 * borrows its names, unless it is a clone. A zeroed set is empty. */
#ifndef BROKER_TXN_PARTITION_SET_H
#define BROKER_TXN_PARTITION_SET_H

#include "protocol/messages/transaction_records.h"

struct partition_name {
    struct str topic;
    int32_t index;
};

/* Ordered by topic and then by index, without duplicates. */
struct partition_set {
    struct partition_name *items;
    size_t count;
};

struct partition_set partition_set_union(struct arena *arena, struct partition_set a,
                                         struct partition_set b);

/* A copy that has its names with it in one piece of the heap: free its `items`. */
struct partition_set partition_set_clone(struct partition_set set);

bool partition_set_contains(struct partition_set set, struct partition_name name);

/* To and from the shape that records and messages have. */
struct transaction_value_topic_array partition_set_by_topic(struct arena *arena,
                                                            struct partition_set set);
struct partition_set partition_set_from_topics(struct arena *arena,
                                               struct transaction_value_topic_array topics);

#endif
