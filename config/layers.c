/* config/layers.c: the precedence of settings. */
#include "config/layers.h"

enum { MINUTE_MS = 60 * 1000, HOUR_MS = 60 * MINUTE_MS };

/* SETTING_DEFAULT as `source` keeps the setting's own. */
static void consider(const struct settings *layer, const char *name, enum setting_source source,
                     struct candidates *found)
{
    const struct setting *setting = settings_find(layer, str_from(name));
    if (setting != NULL) {
        struct setting *candidate = &found->items[found->count++];
        *candidate = *setting;
        if (source != SETTING_DEFAULT) {
            candidate->source = source;
        }
    }
}

struct candidates layers_search(const struct broker_config *broker,
                                const struct settings *overrides, enum key_scope scope,
                                const struct key *key)
{
    const struct {
        const struct settings *settings;
        enum setting_source source;
    } layers[] = {
        {&broker->own, SETTING_BROKER},
        {&broker->cluster, SETTING_CLUSTER},
        {&broker->fixed},
        {&broker->presets},
    };
    const char *const own_name[KEY_MAX_INHERITS] = {key->alias_of ? key->alias_of : key->name};
    const char *const *names = scope == SCOPE_BROKER ? own_name : key->inherits;

    struct candidates found = {0};
    consider(overrides, key->name, SETTING_RESOURCE, &found);
    for (size_t layer = 0; layer < COUNT_OF(layers); layer++) {
        for (size_t i = 0; i < KEY_MAX_INHERITS && names[i] != NULL; i++) {
            consider(layers[layer].settings, names[i], layers[layer].source, &found);
        }
    }
    return found;
}

/* How many of the key's units there are in one of the setting's: log.retention.hours speaks for
 * retention.ms. */
static int64_t unit_of(const struct key *key, const struct setting *setting)
{
    if (str_is(setting->key, key->name)) {
        return 1;
    }
    return str_has_suffix(setting->key, STR(".hours"))     ? HOUR_MS
           : str_has_suffix(setting->key, STR(".minutes")) ? MINUTE_MS
                                                           : 1;
}

static bool read_setting(const struct key *key, const struct setting *setting,
                         struct key_value *value)
{
    struct key reader = *key;
    reader.flags |= KEY_LOOSE;
    if (key->flags & KEY_SEGMENT_SIZE) {
        reader.min = 1; /* It may have been stored under another profile. */
    }
    int64_t unit = unit_of(key, setting);
    if (unit > 1) {
        reader = (struct key){.name = key->name, .type = KEY_INT};
    }

    struct error unused;
    if (key_parse(&reader, setting->value, value, &unused) < 0) {
        return false;
    }
    if (unit > 1) {
        value->integer = value->integer < 0 ? -1 : value->integer * unit;
    }
    return true;
}

struct resolved layers_resolve(const struct broker_config *broker, const struct settings *overrides,
                               enum key_scope scope, const struct key *key)
{
    struct resolved resolved = {.has_value = true};
    struct candidates found = layers_search(broker, overrides, scope, key);
    for (size_t i = 0; i < found.count; i++) {
        if (read_setting(key, &found.items[i], &resolved.value)) {
            resolved.setting = found.items[i];
            return resolved;
        }
    }
    if (key->fallback == NULL) {
        return (struct resolved){0};
    }
    struct setting fallback = {.key = str_from(key->name), .value = str_from(key->fallback)};
    ASSERT(read_setting(key, &fallback, &resolved.value));
    return resolved;
}

struct resolved layers_resolve_named(const struct broker_config *broker, const char *name)
{
    struct key key;
    ASSERT(catalog_find(NULL, SCOPE_BROKER, str_from(name), &key));
    return layers_resolve(broker, NULL, SCOPE_BROKER, &key);
}

/* A value that Kafka would take is stored as it came, because clients compare what they get back
 * with what they sent. */
static void respell(const struct key *key, const struct key_value *value, struct setting *setting)
{
    struct key strict = *key;
    strict.flags &= ~(unsigned)KEY_LOOSE;
    struct key_value unused_value;
    struct error unused_error;
    if (key_parse(&strict, setting->value, &unused_value, &unused_error) < 0) {
        struct arena arena = {0};
        str_assign(&setting->value, key_format(key, value, &arena));
        arena_fini(&arena);
    }
}

int layers_admit(const struct broker_config *broker, enum key_scope scope,
                 const struct settings *current, struct settings *overrides, struct error *error)
{
    for (size_t i = 0; i < overrides->count; i++) {
        struct setting *setting = &overrides->items[i];
        if (settings_hold(current, setting->key, setting->value)) {
            continue;
        }
        struct key key;
        struct key_value value;
        if (catalog_require(broker, scope, setting->key, &key, error) < 0 ||
            key_parse(&key, setting->value, &value, error) < 0) {
            return -EINVAL;
        }
        if (setting->value.size > SETTING_MAX_VALUE_BYTES) {
            return error_set(error, -EINVAL, "the value of %s is longer than %d bytes", key.name,
                             SETTING_MAX_VALUE_BYTES);
        }
        respell(&key, &value, setting);
    }
    return 0;
}
