/* config/broker_config.c: resolves and checks the settings of a broker. */
#include "config/broker_config.h"

#include "config/group_config.h"
#include "config/layers.h"
#include "config/listeners.h"
#include "config/profile.h"
#include "config/security.h"
#include "config/tables.h"

#define MIN_INSYNC_REPLICAS "min.insync.replicas"

/* Moves each alias's setting to its proper name, unless that is set at least as high up. */
static void rename_aliases(struct settings *fixed)
{
    if (settings_hold(fixed, STR("broker.id"), STR("-1"))) {
        settings_remove(fixed, STR("broker.id")); /* It asked ZooKeeper for any free id. */
    }
    for (size_t i = 0; i < broker_keys.count; i++) {
        const struct key *key = &broker_keys.keys[i];
        const struct setting *alias =
            key->alias_of != NULL ? settings_find(fixed, str_from(key->name)) : NULL;
        if (alias == NULL) {
            continue;
        }
        struct setting renamed = *alias;
        renamed.key = str_from(key->alias_of);
        const struct setting *proper = settings_find(fixed, renamed.key);
        if (proper == NULL || proper->source < renamed.source) {
            settings_add(fixed, renamed);
        }
        settings_remove(fixed, str_from(key->name));
    }
}

static bool is_set(const struct broker_config *config, const char *name)
{
    return settings_find(&config->fixed, str_from(name)) != NULL;
}

static void fit_internal_topics(struct broker_config *config)
{
    int32_t brokers = config->brokers;
    if (!is_set(config, "offsets.topic.num.partitions")) {
        config->offsets_topic_num_partitions = brokers;
    }
    if (!is_set(config, "transaction.state.log.num.partitions")) {
        config->transaction_state_log_num_partitions = brokers;
    }
    config->offsets_topic_replication_factor =
        MIN(config->offsets_topic_replication_factor, brokers);
    config->transaction_state_log_replication_factor =
        MIN(config->transaction_state_log_replication_factor, brokers);
    config->transaction_state_log_min_isr = MIN(config->transaction_state_log_min_isr,
                                                config->transaction_state_log_replication_factor);
}

/* Without klamm.advance.watermark.below.min.insync, Kafka's eligible leader replicas are kept. They
 * need one min.insync.replicas for the cluster, so Kafka pins it there. */
static bool pins_min_insync(const struct broker_config *config)
{
    return !config->advance_watermark_below_min_insync;
}

static void resolve_members(struct broker_config *config)
{
    const struct key_table *const tables[] = {&broker_keys, &coordinator_keys, &security_keys,
                                              &klamm_keys};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (size_t i = 0; i < tables[t]->count; i++) {
            const struct key *key = &tables[t]->keys[i];
            struct resolved resolved = layers_resolve(config, NULL, SCOPE_BROKER, key);
            if (resolved.has_value) {
                key_store(key, &resolved.value, config);
            }
        }
    }
    if (config->fit_internal_topics) {
        fit_internal_topics(config);
    }
    if (pins_min_insync(config) && !settings_find(&config->cluster, STR(MIN_INSYNC_REPLICAS))) {
        settings_put(&config->cluster, STR(MIN_INSYNC_REPLICAS),
                     layers_resolve_named(config, MIN_INSYNC_REPLICAS).value.text);
    }
    config->topic_defaults = topic_config_resolve(config, NULL);
}

static int check_fixed(const struct broker_config *config, struct error *error)
{
    for (size_t i = 0; i < config->fixed.count; i++) {
        const struct setting *setting = &config->fixed.items[i];
        struct key key;
        struct key_value value;
        if (catalog_find(config, SCOPE_BROKER, setting->key, &key) &&
            key_parse(&key, setting->value, &value, error) < 0) {
            return setting_blame(setting, error);
        }
    }
    return 0;
}

static int check_members(const struct broker_config *config, struct error *error)
{
    if (config->group_min_session_timeout_ms > config->group_max_session_timeout_ms) {
        return error_set(error, -EINVAL,
                         "group.min.session.timeout.ms (%d) cannot be above "
                         "group.max.session.timeout.ms (%d)",
                         config->group_min_session_timeout_ms,
                         config->group_max_session_timeout_ms);
    }
    int rc = topic_config_check(&config->topic_defaults, error);
    return rc < 0 ? rc : group_config_check(config, NULL, error);
}

/* Null for a key that is unset or blank. */
static struct str copy_text(struct broker_config *config, struct str text)
{
    return text.size > 0 ? arena_copy_str(&config->arena, text) : STR_NULL;
}

static void resolve_racks(struct broker_config *config)
{
    struct str list = key_list(layers_resolve_named(config, "klamm.racks").value.text);
    struct str common = copy_text(config, layers_resolve_named(config, "broker.rack").value.text);
    struct str rest = STR_NULL;

    config->racks = ARENA_ARRAY(&config->arena, struct str, config->brokers);
    for (int32_t i = 0; i < config->brokers; i++) {
        struct str item;
        rest = rest.data != NULL ? rest : list;
        if (key_list_next(&rest, &item)) {
            config->racks[i] = copy_text(config, item);
        } else if (common.data != NULL || config->brokers == 1) {
            config->racks[i] = common;
        } else {
            config->racks[i] = arena_format(&config->arena, "rack-%d", i + 1);
        }
    }
}

static int resolve_texts(struct broker_config *config, struct error *error)
{
    struct resolved dirs = layers_resolve_named(config, "log.dirs");
    struct str rest = key_list(dirs.value.text);
    struct str first = dirs.setting.value;
    if (!dirs.setting.is_verbatim && !key_list_next(&rest, &first)) {
        first = STR_NULL;
    }
    if (first.size == 0 || memchr(first.data, '\0', first.size) != NULL) {
        error_format(error, "log.dirs must name a directory");
        return setting_blame(&dirs.setting, error);
    }
    config->data_dir = copy_text(config, first);
    config->cluster_id =
        copy_text(config, layers_resolve_named(config, "klamm.cluster.id").value.text);
    resolve_racks(config);
    int rc = listeners_resolve(config, error);
    return rc < 0 ? rc : security_resolve(config, error);
}

static int resolve(struct broker_config *config, struct error *error)
{
    rename_aliases(&config->fixed);
    struct resolved name = layers_resolve_named(config, "klamm.profile");
    if (profile_find(name.value.text, &config->profile, error) < 0) {
        return setting_blame(&name.setting, error);
    }
    profile_add_presets(config->profile, &config->presets);

    /* Resolving passes over bad values. It comes first because it yields the rules for judging
     * them. */
    resolve_members(config);
    if (check_fixed(config, error) < 0 || check_members(config, error) < 0) {
        return -EINVAL;
    }
    return resolve_texts(config, error);
}

int broker_config_new(const struct settings *fixed, struct broker_config **config,
                      struct error *error)
{
    struct broker_config *made = NEW(struct broker_config);
    made->fixed = settings_clone(fixed);
    int rc = resolve(made, error);
    if (rc < 0) {
        broker_config_free(made);
        return rc;
    }
    *config = made;
    return 0;
}

struct broker_config *broker_config_clone(const struct broker_config *config)
{
    struct broker_config *copy = NULL;
    struct error error;
    ASSERT(broker_config_new(&config->fixed, &copy, &error) == 0);
    broker_config_update(copy, &config->cluster, &config->own);
    return copy;
}

void broker_config_free(struct broker_config *config)
{
    if (config != NULL) {
        settings_fini(&config->presets);
        settings_fini(&config->fixed);
        settings_fini(&config->cluster);
        settings_fini(&config->own);
        arena_fini(&config->arena);
        free(config);
    }
}

void broker_config_update(struct broker_config *config, const struct settings *cluster,
                          const struct settings *own)
{
    /* Copied first, as they may be the config's own. */
    struct settings new_cluster = settings_clone(cluster);
    struct settings new_own = settings_clone(own);
    settings_fini(&config->cluster);
    settings_fini(&config->own);
    config->cluster = new_cluster;
    config->own = new_own;
    resolve_members(config);
}

static int check_dynamic(const struct broker_config *config, const struct settings *overrides,
                         struct error *error)
{
    for (size_t i = 0; i < overrides->count; i++) {
        struct key key;
        if (catalog_find(config, SCOPE_BROKER, overrides->items[i].key, &key) &&
            !(key.flags & KEY_DYNAMIC)) {
            return error_set(error, -EROFS,
                             "%s cannot be changed while the broker runs: set it at the start",
                             key.name);
        }
    }
    return 0;
}

static int check_pinned(const struct broker_config *config, enum setting_source level,
                        const struct settings *overrides, struct error *error)
{
    const struct setting *minimum = settings_find(overrides, STR(MIN_INSYNC_REPLICAS));
    if (!pins_min_insync(config)) {
        return 0;
    }
    if (level == SETTING_CLUSTER && minimum == NULL) {
        return error_set(error, -EINVAL,
                         "the cluster's min.insync.replicas can be changed but not removed while "
                         "eligible leader replicas are kept");
    }
    if (level == SETTING_BROKER && minimum != NULL &&
        !settings_hold(&config->own, minimum->key, minimum->value)) {
        return error_set(error, -EINVAL,
                         "min.insync.replicas can be set for the cluster but not for one broker "
                         "while eligible leader replicas are kept");
    }
    return 0;
}

int broker_config_admit(const struct broker_config *config, enum setting_source level,
                        struct settings *overrides, struct error *error)
{
    bool is_cluster = level == SETTING_CLUSTER;
    int rc = check_dynamic(config, overrides, error);
    if (rc < 0) {
        return rc;
    }
    const struct settings *current = is_cluster ? &config->cluster : &config->own;
    if (layers_admit(config, SCOPE_BROKER, current, overrides, error) < 0 ||
        check_pinned(config, level, overrides, error) < 0) {
        return -EINVAL;
    }

    struct broker_config *trial = broker_config_clone(config);
    broker_config_update(trial, is_cluster ? overrides : &config->cluster,
                         is_cluster ? &config->own : overrides);
    rc = check_members(trial, error);
    broker_config_free(trial);
    return rc;
}
