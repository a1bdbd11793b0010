/* broker/admin/config_report.c: describes keys from their rows and the layers of settings. */
#include "broker/admin/config_report.h"

#include "config/layers.h"
#include "config/profile.h"

struct synonyms {
    int32_t count;
    struct describe_configs_resp_synonym items[LAYERS_MAX_CANDIDATES + KEY_MAX_INHERITS];
};

static enum config_source source_of(const struct config_report *report,
                                    const struct setting *setting)
{
    switch (setting->source) {
    case SETTING_RESOURCE:
        return report->scope == SCOPE_GROUP ? SOURCE_GROUP : SOURCE_TOPIC;
    case SETTING_BROKER:
        return SOURCE_BROKER;
    case SETTING_CLUSTER:
        return SOURCE_CLUSTER;
    case SETTING_PROFILE:
        return report->broker->profile->presets_are_defaults ? SOURCE_DEFAULT : SOURCE_START;
    case SETTING_DEFAULT:
        return SOURCE_DEFAULT;
    default:
        return SOURCE_START;
    }
}

/* A key whose `inherits` are all the broker's names for the same setting. */
static struct key family_of(const struct config_report *report, const struct key *key)
{
    struct key family = {.name = key->name, .inherits = {key->name}};
    if (report->scope != SCOPE_BROKER) {
        return *key;
    }
    struct key topic_key;
    for (struct catalog_cursor cursor = {0};
         catalog_next(NULL, SCOPE_TOPIC, &cursor, &topic_key);) {
        for (size_t i = 0; i < KEY_MAX_INHERITS && topic_key.inherits[i] != NULL; i++) {
            if (strcmp(topic_key.inherits[i], key->name) == 0) {
                memcpy(family.inherits, topic_key.inherits, sizeof family.inherits);
            }
        }
    }
    return family;
}

/* Like Kafka, this leaves out the other names that come before the first use of the main one. So a
 * retention.ms that log.retention.hours has set is reported as a default. */
static void find_synonyms(const struct config_report *report, const struct key *key,
                          struct synonyms *synonyms, struct arena *arena)
{
    struct key family = family_of(report, key);
    bool inherits = report->scope != SCOPE_BROKER && family.inherits[0] != NULL;
    const char *main_name = inherits ? family.inherits[0] : key->name;
    ASSERT(main_name != NULL);
    struct candidates found =
        layers_search(report->broker, report->overrides, SCOPE_TOPIC, &family);

    for (size_t i = 0; report->wants_synonyms && i < KEY_MAX_INHERITS && family.inherits[i] != NULL;
         i++) {
        struct key named;
        if (catalog_find(report->broker, SCOPE_BROKER, str_from(family.inherits[i]), &named) &&
            named.fallback != NULL && found.count < COUNT_OF(found.items)) {
            found.items[found.count++] =
                (struct setting){.key = str_from(named.name), .value = str_from(named.fallback)};
        }
    }

    if (report->scope == SCOPE_GROUP && !inherits && key->fallback != NULL) {
        found.items[found.count++] =
            (struct setting){.key = str_from(key->name), .value = str_from(key->fallback)};
    }

    bool has_met_main_name = report->is_of_new_topic;
    synonyms->count = 0;
    for (const struct setting *setting = found.items; setting < found.items + found.count;
         setting++) {
        bool is_override = setting->source == SETTING_RESOURCE;
        has_met_main_name = has_met_main_name || (!is_override && str_is(setting->key, main_name));
        if (report->only_cluster_wide ? setting->source == SETTING_CLUSTER && has_met_main_name
                                      : is_override || has_met_main_name) {
            synonyms->items[synonyms->count++] = (struct describe_configs_resp_synonym){
                .name = arena_copy_str(arena, setting->key),
                .value =
                    key->type == KEY_PASSWORD ? STR_NULL : arena_copy_str(arena, setting->value),
                .source = (int8_t)source_of(report, setting),
            };
        }
    }
}

static struct describe_configs_resp_config describe_key(const struct config_report *report,
                                                        const struct key *key, struct arena *arena)
{
    struct resolved resolved =
        layers_resolve(report->broker, report->overrides, report->scope, key);
    struct synonyms synonyms;
    find_synonyms(report, key, &synonyms, arena);

    struct describe_configs_resp_config config = {
        .name = str_from(key->name),
        .read_only = report->scope == SCOPE_BROKER && !(key->flags & KEY_DYNAMIC),
        .source = (int8_t)(synonyms.count > 0 ? synonyms.items[0].source : SOURCE_DEFAULT),
        .is_sensitive = key->type == KEY_PASSWORD,
        .synonyms =
            describe_configs_resp_synonym_array(arena, report->wants_synonyms ? synonyms.count : 0),
        .type = (int8_t)key->type,
        .documentation = report->wants_documentation ? str_from(key->help) : STR_NULL,
    };
    config.is_default = config.source == SOURCE_DEFAULT;
    if (resolved.has_value && !config.is_sensitive) {
        bool is_override = resolved.setting.source == SETTING_RESOURCE;
        config.value = arena_copy_str(arena, is_override && report->is_of_new_topic
                                                 ? resolved.setting.value
                                                 : key_format(key, &resolved.value, arena));
        if (is_override) {
            synonyms.items[0].value = config.value;
        }
    }
    memcpy(config.synonyms.items, synonyms.items,
           (size_t)config.synonyms.count * sizeof *synonyms.items);
    return config;
}

static bool is_listed(const struct config_report *report, const struct key *key)
{
    struct str name = str_from(key->name);
    bool is_asked = report->keys.count == 0;

    for (int32_t i = 0; !is_asked && i < report->keys.count; i++) {
        is_asked = str_equal(report->keys.items[i], name);
    }
    if (!is_asked || report->only_cluster_wide) {
        return is_asked && settings_find(&report->broker->cluster, name) != NULL;
    }
    return !(key->flags & KEY_UNLISTED) ||
           layers_search(report->broker, report->overrides, report->scope, key).count > 0;
}

struct describe_configs_resp_config_array config_report(const struct config_report *report,
                                                        struct arena *arena)
{
    VEC(struct describe_configs_resp_config) configs = {0};
    struct key key;

    for (struct catalog_cursor cursor = {0};
         catalog_next(report->broker, report->scope, &cursor, &key);) {
        if (is_listed(report, &key)) {
            VEC_PUSH(&configs, describe_key(report, &key, arena));
        }
    }
    struct describe_configs_resp_config_array result =
        describe_configs_resp_config_array(arena, (int32_t)configs.count);
    for (size_t i = 0; i < configs.count; i++) {
        result.items[i] = configs.items[i];
    }
    VEC_FINI(&configs);
    return result;
}
