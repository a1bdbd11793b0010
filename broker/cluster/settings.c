/* broker/cluster/settings.c: the stored settings of brokers and groups. */
#include "broker/cluster/internal.h"

static void named_settings_free(struct named_settings *named)
{
    if (named != NULL) {
        settings_fini(&named->settings);
        str_free(&named->name);
        free(named);
    }
}

void cluster_free_settings(struct cluster *cluster)
{
    struct map *scopes[] = {&cluster->broker_settings, &cluster->group_settings};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        MAP_FOR_EACH (scopes[i], struct named_settings, named) {
            named_settings_free(named);
        }
        map_fini(scopes[i]);
    }
}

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
