/* broker/cluster/cluster.c: the cluster's lifetime, and the ids that it hands out. */
#include "broker/cluster/ack.h"
#include "broker/cluster/internal.h"
#include "broker/cluster/replication.h"
#include "broker/store.h"

enum { PRODUCER_ID_BLOCK = 1000 };

static void on_store_timer(struct timer *timer)
{
    cluster_store_changes(CONTAINER_OF(timer, struct cluster, store_timer));
}

static void on_rebalance_timer(struct timer *timer)
{
    struct cluster *cluster = CONTAINER_OF(timer, struct cluster, rebalance_timer);
    if (cluster->broker->config->auto_leader_rebalance_enable) {
        cluster_rebalance_leaders(cluster);
    }
}

int cluster_open(struct broker *broker, struct storage *storage, struct cluster **opened,
                 struct error *error)
{
    struct cluster *cluster = NEW(struct cluster);
    cluster->broker = broker;
    cluster->storage = storage;
    list_init(&cluster->observers);
    list_init(&cluster->staged);
    list_init(&cluster->changed);
    list_init(&cluster->acks);
    timer_init(&cluster->store_timer, broker->runtime->scheduler, on_store_timer);
    timer_init(&cluster->rebalance_timer, broker->runtime->scheduler, on_rebalance_timer);

    broker_config_update(broker->config, NULL, NULL); /* An earlier store may have left its own. */
    cluster->metadata = metadata_log_new(broker, storage);
    *opened = cluster;
    int rc = cluster_replay(cluster, error);
    cluster->next_producer_id = MAX(cluster->next_producer_id, broker->store->floors.producer_id);
    return rc;
}

void cluster_stop(struct cluster *cluster)
{
    cluster_store_changes(cluster);
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        list_remove(&topic->changed_link);
        for (size_t i = 0; i < topic->partitions.count; i++) {
            partition_stop(topic->partitions.items[i]);
        }
    }
    acks_abort(cluster);
    timer_stop(&cluster->store_timer);
    timer_stop(&cluster->rebalance_timer);
}

void cluster_free(struct cluster *cluster)
{
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        topic_free(topic);
    }
    cluster_free_settings(cluster);
    map_fini(&cluster->topics);
    map_fini(&cluster->topics_by_id);
    map_fini(&cluster->topics_by_folded_name);
    str_free(&cluster->id);
    free(cluster->metadata);
    free(cluster);
}

struct uuid cluster_new_topic_id(struct cluster *cluster)
{
    struct uuid id;
    do {
        id = uuid_random(cluster->broker->runtime->random);
    } while (cluster_topic_by_id(cluster, id) != NULL);
    return id;
}

enum kafka_error cluster_new_producer_id(struct cluster *cluster, int64_t *producer_id)
{
    if (cluster->next_producer_id >= cluster->producer_id_limit) {
        struct producer_ids_value value = {.limit = cluster->next_producer_id + PRODUCER_ID_BLOCK};
        enum kafka_error refusal = metadata_log_store(
            cluster->metadata,
            (struct metadata_record){&producer_ids_key_layout, &producer_ids_key_defaults,
                                     &producer_ids_value_layout, &value});
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        cluster->producer_id_limit = value.limit;
    }
    *producer_id = cluster->next_producer_id++;
    return KAFKA_NONE;
}

enum kafka_error cluster_claim_schema_id(struct cluster *cluster, int32_t id)
{
    struct schema_ids_value value = {MAX(id, cluster->broker->highest_schema_id)};
    if (value.highest > cluster->stored_schema_id) {
        enum kafka_error refusal = metadata_log_store(
            cluster->metadata,
            (struct metadata_record){&schema_ids_key_layout, &schema_ids_key_defaults,
                                     &schema_ids_value_layout, &value});
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
        cluster->stored_schema_id = value.highest;
    }
    cluster->broker->highest_schema_id = value.highest;
    return KAFKA_NONE;
}

void request_await_metadata(struct request *request, enum kafka_error *error)
{
    struct cluster *cluster = request->broker->store->cluster;
    cluster_store_changes(cluster);
    request_await_flush(request, cluster->metadata->log, error);
}
