/* broker/cluster/metadata_log.h: a compacted log of keys and values, which holds the cluster. */
#ifndef BROKER_CLUSTER_METADATA_LOG_H
#define BROKER_CLUSTER_METADATA_LOG_H

#include "base/map.h"
#include "broker/broker.h"
#include "protocol/message.h"
#include "storage/log.h"

struct metadata_log {
    struct broker *broker;
    struct topic_config config;
    struct log *log;
};

struct metadata_entry {
    struct bytes key;
    struct bytes value; /* Null if the key was deleted. */
};

/* The latest entry of each key. Start with a zeroed one. */
struct metadata_snapshot {
    struct map entries;
    struct arena arena;
};

/* The log ends with the storage; free the result after that. */
struct metadata_log *metadata_log_new(struct broker *broker, struct storage *storage);

/* Follows a change of the broker's settings. */
void metadata_log_reconfigure(struct metadata_log *metadata);

/* Release the snapshot after a failure too. */
int metadata_log_read(struct metadata_log *metadata, struct metadata_snapshot *snapshot,
                      struct error *error);
void metadata_snapshot_fini(struct metadata_snapshot *snapshot);

struct metadata_record {
    const struct message_layout *key_layout;
    const void *key;
    const struct message_layout *value_layout;
    const void *value; /* NULL deletes the key. */
};

/* The record survives the process on return. */
int metadata_log_write(struct metadata_log *metadata, struct metadata_record record,
                       struct error *error);

/* The same for a request: logs a failure, and returns KAFKA_STORAGE_ERROR for it. */
enum kafka_error metadata_log_store(struct metadata_log *metadata, struct metadata_record record);

#endif
