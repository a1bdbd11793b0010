/* broker/admin/replicas.h: lists of broker ids, as replies show them and as requests give them. */
#ifndef BROKER_ADMIN_REPLICAS_H
#define BROKER_ADMIN_REPLICAS_H

#include "broker/cluster/partition.h"

enum replica_filter {
    REPLICAS_ALL,
    REPLICAS_IN_SYNC,
    REPLICAS_ELIGIBLE,
    REPLICAS_LAST_LEADER,
    REPLICAS_ONLINE,
    REPLICAS_OFFLINE,
    REPLICAS_ADDING,
    REPLICAS_REMOVING,
};

/* In order of preference; never null. */
struct int32_array replicas_list(const struct partition *partition, enum replica_filter filter,
                                 struct arena *arena);

/* Checks that `ids` names at least one broker, only brokers that exist, and none twice. Returns
 * KAFKA_NONE, or KAFKA_INVALID_REPLICA_ASSIGNMENT with a message for the client. */
enum kafka_error replicas_check(const struct nodes *nodes, struct int32_array ids,
                                struct error *error);

/* The same for a new partition, which must also have `count` replicas and one that can lead. */
enum kafka_error replicas_check_new(const struct nodes *nodes, struct int32_array ids,
                                    int32_t count, struct error *error);

#endif
