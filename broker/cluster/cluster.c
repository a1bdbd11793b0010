/* broker/cluster/cluster.c: the cluster's lifetime, its settings and its producer ids. */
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

static void named_settings_free(struct named_settings *named)
{
    if (named != NULL) {
        settings_fini(&named->settings);
        str_free(&named->name);
        free(named);
    }
}

void cluster_free(struct cluster *cluster)
{
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        topic_free(topic);
    }
    struct map *scopes[] = {&cluster->broker_settings, &cluster->group_settings};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        MAP_FOR_EACH (scopes[i], struct named_settings, named) {
            named_settings_free(named);
        }
        map_fini(scopes[i]);
    }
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

/* Settings */

struct cluster_records_setting_array settings_to_stored(const struct settings *settings,
                                                        struct arena *arena)
{
    int32_t count = settings != NULL ? (int32_t)settings->count : 0;
    struct cluster_records_setting_array stored = cluster_records_setting_array(arena, count);
    for (int32_t i = 0; i < count; i++) {
        stored.items[i] =
            (struct cluster_records_setting){settings->items[i].key, settings->items[i].value};
    }
    return stored;
}

struct settings settings_from_stored(struct cluster_records_setting_array stored)
{
    struct settings settings = {0};
    for (int32_t i = 0; i < stored.count; i++) {
        settings_put(&settings, stored.items[i].key, stored.items[i].value);
    }
    return settings;
}

static const struct map *settings_in(const struct cluster *cluster, enum settings_scope scope)
{
    return scope == SETTINGS_OF_BROKER ? &cluster->broker_settings : &cluster->group_settings;
}

const struct settings *cluster_settings(const struct cluster *cluster, enum settings_scope scope,
                                        struct str name)
{
    static const struct settings none;
    const struct named_settings *named = map_get(settings_in(cluster, scope), str_bytes(name));
    return named != NULL ? &named->settings : &none;
}

struct str *cluster_configured_names(const struct cluster *cluster, enum settings_scope scope,
                                     struct arena *arena, int32_t *count)
{
    const struct map *map = settings_in(cluster, scope);
    struct str *names = ARENA_ARRAY(arena, struct str, map->count);
    *count = 0;
    MAP_FOR_EACH (map, struct named_settings, named) {
        names[(*count)++] = arena_copy_str(arena, named->name);
    }
    return names;
}

/* There is one process, and it runs with the settings of the first broker. */
static void reconfigure_broker(struct cluster *cluster)
{
    struct broker_config *config = cluster->broker->config;
    char *own_name = xformat("%d", config->node_id);
    broker_config_update(config, cluster_settings(cluster, SETTINGS_OF_BROKER, STR("")),
                         cluster_settings(cluster, SETTINGS_OF_BROKER, str_from(own_name)));
    free(own_name);

    metadata_log_reconfigure(cluster->metadata);
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        topic_reconfigure(topic);
    }
}

void cluster_apply_settings(struct cluster *cluster, const struct settings_key *key,
                            const struct settings_value *value)
{
    bool is_broker = key->scope == SETTINGS_OF_BROKER;
    struct map *map = is_broker ? &cluster->broker_settings : &cluster->group_settings;
    struct named_settings *old = map_remove(map, str_bytes(key->name));

    if (value != NULL) {
        struct named_settings *named = NEW(struct named_settings);
        named->name = str_clone(key->name);
        named->settings = settings_from_stored(value->settings);
        map_put(map, str_bytes(named->name), named);
    }
    named_settings_free(old);
    if (is_broker) {
        reconfigure_broker(cluster);
    }
}

enum kafka_error cluster_configure(struct cluster *cluster, enum settings_scope scope,
                                   struct str name, const struct settings *settings)
{
    if (settings_equal(settings, cluster_settings(cluster, scope, name))) {
        return KAFKA_NONE;
    }
    struct arena arena = {0};
    struct settings_key key = {(int8_t)scope, name};
    struct settings_value stored = {settings_to_stored(settings, &arena)};
    const struct settings_value *value = settings->count > 0 ? &stored : NULL;

    enum kafka_error refusal = metadata_log_store(
        cluster->metadata,
        (struct metadata_record){&settings_key_layout, &key, &settings_value_layout, value});
    if (refusal == KAFKA_NONE) {
        cluster_apply_settings(cluster, &key, value);
    }
    arena_fini(&arena);
    return refusal;
}

void request_await_metadata(struct request *request, enum kafka_error *error)
{
    struct cluster *cluster = request->broker->store->cluster;
    cluster_store_changes(cluster);
    request_await_flush(request, cluster->metadata->log, error);
}
