/* broker/cluster/topic.h: topics, and the changes to them that clients can ask for.
 *
 * Each change is in the metadata log and in effect when its function returns; follow it with
 * request_await_metadata. The caller has validated the arguments, so the only refusal is
 * KAFKA_STORAGE_ERROR, after which nothing has changed. */
#ifndef BROKER_CLUSTER_TOPIC_H
#define BROKER_CLUSTER_TOPIC_H

#include "broker/cluster/partition.h"
#include "config/topic_config.h"

#define OFFSETS_TOPIC STR("__consumer_offsets")
#define METADATA_LOG_TOPIC STR("__klamm_metadata") /* Names a folder; clients never see it. */
#define TRANSACTIONS_TOPIC STR("__transaction_state")

enum { TOPIC_MAX_PARTITIONS = 100000 };

struct topic {
    struct cluster *cluster;
    struct str name; /* Terminated. */
    struct str folded_name;
    struct uuid id;
    bool is_internal;
    struct settings settings;   /* What the topic sets itself. */
    struct topic_config config; /* What is in effect. */
    VEC(struct partition *) partitions;

    struct list changed_link; /* In the cluster's list while its leaders await storing. */
};

/* The brokers of one partition, in order of preference: existing ones, each at most once. */
struct assignment {
    const int32_t *node_ids;
    int32_t count;
};

struct topic_plan {
    struct str name;
    struct uuid id; /* From cluster_new_topic_id. */
    int32_t partition_count;
    int16_t replication_factor;
    const struct assignment *assignments; /* One for each partition, or NULL to have them placed. */
    const struct settings *settings;      /* Copied. */
};

enum kafka_error topic_create(struct cluster *cluster, const struct topic_plan *plan,
                              struct topic **topic);

/* Frees the topic and its partitions. */
enum kafka_error topic_delete(struct topic *topic);

/* `assignments` has one entry for each new partition, or is NULL to have them placed. */
enum kafka_error topic_grow(struct topic *topic, int32_t partition_count,
                            const struct assignment *assignments);

/* Replaces all of the topic's own settings with a copy of `settings`. */
enum kafka_error topic_configure(struct topic *topic, const struct settings *settings);

/* NULL if `topic` is NULL or has no such partition. */
static inline struct partition *topic_partition(const struct topic *topic, int32_t index)
{
    bool exists = topic != NULL && index >= 0 && (size_t)index < topic->partitions.count;
    return exists ? topic->partitions.items[index] : NULL;
}

/* That of the first partition as it was asked for, so perhaps more than there are brokers. */
int32_t topic_replication_factor(const struct topic *topic);

/* NULL if `name` may name a topic, else what is wrong with it. */
const char *topic_name_problem(struct str name);

bool topic_name_is_internal(struct str name);

#endif
