/* config/topic_config.c: resolves and checks the settings of a topic. */
#include "config/topic_config.h"

#include <inttypes.h>

#include "config/layers.h"
#include "config/profile.h"
#include "config/tables.h"

static struct resolved resolve_named(const struct broker_config *broker,
                                     const struct settings *overrides, const char *name)
{
    struct key key;
    ASSERT(catalog_find(NULL, SCOPE_TOPIC, str_from(name), &key));
    return layers_resolve(broker, overrides, SCOPE_TOPIC, &key);
}

/* The old bound for both directions yields to a direction's own, unless that is set lower down. */
static void apply_timestamp_difference(const struct broker_config *broker,
                                       const struct settings *overrides, struct topic_config *topic)
{
    struct resolved both = resolve_named(broker, overrides, "message.timestamp.difference.max.ms");
    enum setting_source source = both.setting.source;
    if (source == SETTING_DEFAULT || (source < SETTING_CLUSTER && !broker->legacy_topic_configs)) {
        return;
    }
    /* The file, the environment and the flags are one layer here. */
    enum setting_source layer = source < SETTING_CLUSTER ? SETTING_FILE : source;
    if (resolve_named(broker, overrides, "message.timestamp.before.max.ms").setting.source <
        layer) {
        topic->message_timestamp_before_max_ms = both.value.integer;
    }
    if (resolve_named(broker, overrides, "message.timestamp.after.max.ms").setting.source < layer) {
        topic->message_timestamp_after_max_ms = both.value.integer;
    }
}

static bool sets_own_limits(const struct settings *overrides)
{
    return settings_find(overrides, STR("retention.ms")) != NULL ||
           settings_find(overrides, STR("retention.bytes")) != NULL ||
           settings_find(overrides, STR("segment.ms")) != NULL;
}

struct topic_config topic_config_resolve(const struct broker_config *broker,
                                         const struct settings *overrides)
{
    struct topic_config topic = {0};
    for (size_t i = 0; i < topic_keys.count; i++) {
        const struct key *key = &topic_keys.keys[i];
        struct resolved resolved = layers_resolve(broker, overrides, SCOPE_TOPIC, key);
        if (resolved.has_value) {
            key_store(key, &resolved.value, &topic);
        }
    }
    apply_timestamp_difference(broker, overrides, &topic);
    topic.prompt_cleanup =
        broker->prompt_cleanup && (topic.cleanup_compact || sets_own_limits(overrides));
    return topic;
}

int topic_config_check(const struct topic_config *topic, struct error *error)
{
    if (topic->min_compaction_lag_ms > topic->max_compaction_lag_ms) {
        return error_set(error, -EINVAL,
                         "min.compaction.lag.ms (%" PRId64
                         ") cannot be above max.compaction.lag.ms (%" PRId64 ")",
                         topic->min_compaction_lag_ms, topic->max_compaction_lag_ms);
    }
    return 0;
}

int topic_config_admit(const struct broker_config *broker, const struct settings *current,
                       struct settings *overrides, struct error *error)
{
    int rc = layers_admit(broker, SCOPE_TOPIC, current, overrides, error);
    if (rc < 0) {
        return rc;
    }
    struct topic_config topic = topic_config_resolve(broker, overrides);
    rc = topic_config_check(&topic, error);
    if (rc < 0) {
        return rc;
    }
    return profile_admit_configs(broker, current, overrides, error);
}
