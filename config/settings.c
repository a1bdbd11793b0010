/* config/settings.c: a sorted set of keys and values. */
#include "config/settings.h"

static void setting_fini(struct setting *setting)
{
    str_free(&setting->key);
    str_free(&setting->value);
    str_free(&setting->origin);
}

static struct setting setting_clone(struct setting setting)
{
    return (struct setting){
        .key = str_clone(setting.key),
        .value = str_clone(setting.value.data != NULL ? setting.value : STR("")),
        .source = setting.source,
        .origin = str_clone(setting.origin),
        .is_verbatim = setting.is_verbatim,
    };
}

/* Sets `index` to where the key is or would go. */
static bool locate(const struct settings *settings, struct str key, size_t *index)
{
    size_t low = 0;
    size_t high = settings->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = str_compare(key, settings->items[middle].key);
        if (order == 0) {
            *index = middle;
            return true;
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    *index = low;
    return false;
}

void settings_fini(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        setting_fini(&settings->items[i]);
    }
    VEC_FINI(settings);
}

struct settings settings_clone(const struct settings *settings)
{
    struct settings copy = {0};
    for (size_t i = 0; settings != NULL && i < settings->count; i++) {
        VEC_PUSH(&copy, setting_clone(settings->items[i]));
    }
    return copy;
}

const struct setting *settings_find(const struct settings *settings, struct str key)
{
    size_t index;
    return settings != NULL && locate(settings, key, &index) ? &settings->items[index] : NULL;
}

void settings_add(struct settings *settings, struct setting setting)
{
    struct setting copy = setting_clone(setting);
    size_t index;
    if (locate(settings, copy.key, &index)) {
        setting_fini(&settings->items[index]);
        settings->items[index] = copy;
    } else {
        VEC_INSERT(settings, index, copy);
    }
}

int settings_add_checked(struct settings *settings, struct setting setting, struct error *error)
{
    if (setting.key.size > SETTING_MAX_KEY_BYTES) {
        error_format(error, "a key is longer than %d bytes", SETTING_MAX_KEY_BYTES);
    } else if (setting.value.size > SETTING_MAX_VALUE_BYTES) {
        error_format(error, "a value is longer than %d bytes: that of %.*s",
                     SETTING_MAX_VALUE_BYTES, STR_ARG(setting.key));
    } else if (settings->count >= SETTINGS_MAX_COUNT && !settings_find(settings, setting.key)) {
        error_format(error, "there are more than %d settings", SETTINGS_MAX_COUNT);
    } else {
        settings_add(settings, setting);
        return 0;
    }
    return setting_blame(&setting, error);
}

void settings_put(struct settings *settings, struct str key, struct str value)
{
    settings_add(settings, (struct setting){key, value, SETTING_RESOURCE});
}

bool settings_remove(struct settings *settings, struct str key)
{
    size_t index;
    if (!locate(settings, key, &index)) {
        return false;
    }
    setting_fini(&settings->items[index]);
    VEC_REMOVE(settings, index, 1);
    return true;
}

bool settings_hold(const struct settings *settings, struct str key, struct str value)
{
    const struct setting *setting = settings_find(settings, key);
    return setting != NULL && str_equal(setting->value, value);
}

bool settings_equal(const struct settings *a, const struct settings *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (!settings_hold(b, a->items[i].key, a->items[i].value)) {
            return false;
        }
    }
    return a->count == b->count;
}

bool setting_split(struct str text, struct str *key, struct str *value)
{
    struct str rest = text;
    if (!str_split(&rest, '=', key) || rest.data == NULL) {
        return false;
    }
    *key = str_trim(*key);
    *value = str_trim(rest);
    return key->size > 0;
}

int setting_blame(const struct setting *setting, struct error *error)
{
    if (setting->origin.size > 0) {
        error_prefix(error, "%.*s", STR_ARG(setting->origin));
    }
    return -EINVAL;
}
