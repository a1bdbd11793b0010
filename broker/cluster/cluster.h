/* broker/cluster/cluster.h: what a Kafka controller knows: topics, settings and producer ids.
 *
 * All of it is kept in the metadata log, and changes only by applying that log's records. */
#ifndef BROKER_CLUSTER_CLUSTER_H
#define BROKER_CLUSTER_CLUSTER_H

#include "base/map.h"
#include "broker/cluster/topic.h"

struct named_settings {
    struct str name;
    struct settings settings;
};

struct cluster {
    struct broker *broker;
    struct storage *storage;
    struct str id;

    struct map topics; /* By name, in order of creation. */
    struct map topics_by_id;
    struct map topics_by_folded_name;
    int64_t partition_count; /* Of the topics that are not internal. */

    struct map broker_settings; /* Of struct named_settings, like the next. */
    struct map group_settings;
    int64_t next_producer_id;
    int64_t producer_id_limit; /* Ids from here on have never been handed out. */
    int32_t stored_schema_id;

    struct metadata_log *metadata;
    struct list observers;
    struct list staged;  /* Partitions that have staged batches. */
    struct list changed; /* Topics whose leaders or in-sync sets await storing. */
    struct list acks;    /* Those whose `done` has not been called. */
    struct timer store_timer;
    struct timer rebalance_timer;
};

/* Replays the metadata log, and names every partition's log to `storage`. Close the cluster after a
 * failure too. */
int cluster_open(struct broker *broker, struct storage *storage, struct cluster **opened,
                 struct error *error);

/* Closing has two steps, as the logs borrow from the topics. Call the first before storage_close:
 * it stores what has changed, and ends every wait on a partition. */
void cluster_stop(struct cluster *cluster);
void cluster_free(struct cluster *cluster);

/* NULL if there is none. */
static inline struct topic *cluster_topic(const struct cluster *cluster, struct str name)
{
    return map_get(&cluster->topics, str_bytes(name));
}

static inline struct topic *cluster_topic_by_id(const struct cluster *cluster, struct uuid id)
{
    return map_get(&cluster->topics_by_id, BYTES_OF(id));
}

/* The topic whose name is the same once `.` and `_` are taken for one character, or NULL. */
struct topic *cluster_colliding_topic(const struct cluster *cluster, struct str name);

struct uuid cluster_new_topic_id(struct cluster *cluster);

/* An id that no producer has had. Fails only with KAFKA_STORAGE_ERROR. */
enum kafka_error cluster_new_producer_id(struct cluster *cluster, int64_t *producer_id);

/* Raises the broker's `highest_schema_id` to `id` for good. Fails only with KAFKA_STORAGE_ERROR. */
enum kafka_error cluster_claim_schema_id(struct cluster *cluster, int32_t id);

/* What can have settings, apart from topics. The values are Kafka's, and are stored. */
enum settings_scope {
    SETTINGS_OF_BROKER = 4, /* Named by node id, or by "" for all of them. */
    SETTINGS_OF_GROUP = 32,
};

/* Never NULL; empty if nothing is set. Valid until they are next changed. */
const struct settings *cluster_settings(const struct cluster *cluster, enum settings_scope scope,
                                        struct str name);

/* Replaces them with a copy of `settings`, which the caller has validated. A broker's take effect
 * at once, in every topic too. Fails only with KAFKA_STORAGE_ERROR, and then nothing changed. */
enum kafka_error cluster_configure(struct cluster *cluster, enum settings_scope scope,
                                   struct str name, const struct settings *settings);

/* The names in `scope` that have settings, in `arena`. */
struct str *cluster_configured_names(const struct cluster *cluster, enum settings_scope scope,
                                     struct arena *arena, int32_t *count);

/* Stores now the leaders and replicas that would be stored before the loop next sleeps. */
void cluster_store_changes(struct cluster *cluster);

/* Holds the request until the changes so far are on disk, if the flush settings demand that. A
 * failure overwrites `*error`. */
void request_await_metadata(struct request *request, enum kafka_error *error);

enum topic_event {
    TOPIC_CREATED,
    TOPIC_GROWN,
    TOPIC_DELETED, /* It can no longer be found, and is freed after the call. */
};

/* `notify` is called after a live change, never during replay. It may write to other topics. */
struct cluster_observer {
    void (*notify)(struct cluster_observer *observer, const struct topic *topic,
                   enum topic_event event);
    struct list link; /* Leave with list_remove. */
};

static inline void cluster_observe(struct cluster *cluster, struct cluster_observer *observer)
{
    list_append(&cluster->observers, &observer->link);
}

#endif
