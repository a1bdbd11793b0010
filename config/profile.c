/* config/profile.c: applies a profile's defaults and rules. */
#include "config/profile.h"

#include "config/layers.h"

int profile_find(struct str name, const struct profile **profile, struct error *error)
{
    for (size_t i = 0; profiles[i] != NULL; i++) {
        if (str_is(name, profiles[i]->name)) {
            *profile = profiles[i];
            return 0;
        }
    }
    struct buffer names = {0};
    for (size_t i = 0; profiles[i] != NULL; i++) {
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", profiles[i]->name);
    }
    error_format(error, "unknown profile \"%.*s\": it must be one of %s", STR_ARG(name),
                 buffer_text(&names));
    buffer_fini(&names);
    return -EINVAL;
}

void profile_add_presets(const struct profile *profile, struct settings *presets)
{
    for (; profile != NULL; profile = profile->base) {
        for (const struct preset *preset = profile->presets; preset->key != NULL; preset++) {
            struct str key = str_from(preset->key);
            if (settings_find(presets, key) == NULL) {
                settings_add(presets, (struct setting){key, str_from(preset->value),
                                                       SETTING_PROFILE, str_from(profile->name)});
            }
        }
    }
}

int profile_admit_name(const struct broker_config *broker, struct str topic, struct error *error)
{
    const struct profile *profile = broker->profile;
    if (profile->policy != NULL && profile->policy->refuses_dots && topic.size > 0 &&
        memchr(topic.data, '.', topic.size) != NULL) {
        return error_set(error, -EPERM,
                         "the %s profile allows no \".\" in a topic name, only letters, digits, "
                         "\"_\" and \"-\"",
                         profile->name);
    }
    return 0;
}

int profile_admit_replicas(const struct broker_config *broker, int32_t replication_factor,
                           struct error *error)
{
    if (broker->profile->policy != NULL &&
        replication_factor != broker->default_replication_factor) {
        return error_set(
            error, -EPERM, "the %s profile allows only a replication factor of %d, not %d",
            broker->profile->name, broker->default_replication_factor, replication_factor);
    }
    return 0;
}

static int refuse_key(const struct profile *profile, const struct key *key, struct str only_value,
                      struct error *error)
{
    struct buffer text = {0};
    if (only_value.data != NULL) {
        buffer_format(&text, "allows %s only at its default of \"%.*s\"", key->name,
                      STR_ARG(only_value));
    } else {
        buffer_format(&text, "does not allow %s to be set", key->name);
    }
    const struct topic_rule *rules = profile->policy->rules;
    for (size_t i = 0; rules[i].key != NULL; i++) {
        buffer_format(&text, "%s%s", i > 0 ? ", " : "; a topic may set ", rules[i].key);
    }
    error_format(error, "the %s profile %s", profile->name, buffer_text(&text));
    buffer_fini(&text);
    return -EPERM;
}

static int admit_without_rule(const struct broker_config *broker, const struct key *key,
                              const struct key_value *value, struct error *error)
{
    struct resolved standard = layers_resolve(broker, NULL, SCOPE_TOPIC, key);
    if (!broker->profile->policy->others_may_repeat_default || !standard.has_value) {
        return refuse_key(broker->profile, key, STR_NULL, error);
    }
    struct arena arena = {0};
    struct str standard_text = key_format(key, &standard.value, &arena);
    struct str text = key_format(key, value, &arena);
    /* A format version is the same with and without its "-IV" step. */
    bool repeats = str_equal(text, standard_text) ||
                   str_has_prefix(standard_text, arena_format(&arena, "%s-IV", text.data));
    int rc = repeats ? 0 : refuse_key(broker->profile, key, standard_text, error);
    arena_fini(&arena);
    return rc;
}

static int admit_setting(const struct broker_config *broker, const struct setting *setting,
                         struct error *error)
{
    struct key key;
    struct key_value value;
    ASSERT(catalog_find(broker, SCOPE_TOPIC, setting->key, &key));
    ASSERT(key_parse(&key, setting->value, &value, error) == 0);

    const struct topic_rule *rule = broker->profile->policy->rules;
    while (rule->key != NULL && !str_is(setting->key, rule->key)) {
        rule++;
    }
    if (rule->key == NULL) {
        return admit_without_rule(broker, &key, &value, error);
    }
    if (rule->allowed != NULL && (value.integer < rule->min || value.integer > rule->max ||
                                  (rule->step > 0 && value.integer % rule->step != 0))) {
        return error_set(error, -EPERM, "the %s profile does not allow %s=%.*s: it must be %s",
                         broker->profile->name, key.name, STR_ARG(value.text), rule->allowed);
    }
    return 0;
}

static void bound_compacted_topic(const struct broker_config *broker, struct str size_limit,
                                  const struct settings *current, struct settings *overrides)
{
    const struct str time_key = STR("retention.ms");
    const struct str size_key = STR("retention.bytes");
    const struct str no_limit = STR("-1");

    struct topic_config topic = topic_config_resolve(broker, overrides);
    if (topic.cleanup_compact && !topic.cleanup_delete) {
        settings_put(overrides, STR("cleanup.policy"), STR("compact,delete"));
        settings_put(overrides, time_key, no_limit);
        if (settings_find(overrides, size_key) == NULL) {
            settings_put(overrides, size_key, size_limit);
        }
    } else if (!topic.cleanup_compact && topic_config_resolve(broker, current).cleanup_compact) {
        /* The limits that came with compaction go with it. */
        if (settings_hold(current, time_key, no_limit) &&
            settings_hold(overrides, time_key, no_limit)) {
            settings_remove(overrides, time_key);
        }
        if (settings_hold(current, size_key, size_limit) &&
            settings_hold(overrides, size_key, size_limit)) {
            settings_remove(overrides, size_key);
        }
    }
}

int profile_admit_configs(const struct broker_config *broker, const struct settings *current,
                          struct settings *overrides, struct error *error)
{
    const struct topic_policy *policy = broker->profile->policy;
    if (policy == NULL) {
        return 0;
    }
    for (size_t i = 0; i < overrides->count; i++) {
        const struct setting *setting = &overrides->items[i];
        if (!settings_hold(current, setting->key, setting->value) &&
            admit_setting(broker, setting, error) < 0) {
            return -EPERM;
        }
    }
    if (policy->compacted_retention_bytes != NULL) {
        bound_compacted_topic(broker, str_from(policy->compacted_retention_bytes), current,
                              overrides);
    }
    return 0;
}
