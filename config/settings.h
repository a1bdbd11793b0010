/* config/settings.h: a set of keys with their values as text, and where each came from.
 *
 * It holds what somebody asked for: a topic's overrides, a properties file, the command line. It
 * knows nothing of what the keys mean. A zeroed set is empty, and a set may be moved. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

enum {
    SETTINGS_MAX_COUNT = 4096,
    SETTING_MAX_KEY_BYTES = 32767,
    SETTING_MAX_VALUE_BYTES = 32767,
};

/* In order of precedence, lowest first. */
enum setting_source {
    SETTING_DEFAULT,
    SETTING_PROFILE,
    SETTING_FILE,
    SETTING_ENVIRONMENT,
    SETTING_FLAG,
    SETTING_CLUSTER,  /* Set while running, for every broker. */
    SETTING_BROKER,   /* Set while running, for one broker. */
    SETTING_RESOURCE, /* Set on one topic or group. */
};

/* In a set, the texts are terminated, so that their `data` serves as a C string. */
struct setting {
    struct str key;
    struct str value;
    enum setting_source source;
    struct str origin; /* "server.properties:12", "KAFKA_NODE_ID" or "--listen"; may be null. */
    bool is_verbatim;  /* The value is a list of one item, whatever commas and spaces it holds. */
};

/* Sorted by key. Read `items` and `count` freely. */
struct settings VEC_OF(struct setting);

/* Frees everything and leaves an empty set. */
void settings_fini(struct settings *settings);

/* A deep copy. NULL gives an empty set. */
struct settings settings_clone(const struct settings *settings);

/* NULL if absent, or if `settings` is NULL. Valid until the set next changes. */
const struct setting *settings_find(const struct settings *settings, struct str key);

/* Adds or replaces a key, copying the texts, which may point into the set. */
void settings_add(struct settings *settings, struct setting setting);

/* settings_add for outside input. Returns 0, or -EINVAL with the origin and the limit it passes. */
int settings_add_checked(struct settings *settings, struct setting setting, struct error *error);

/* settings_add for a value that is set while running, and so has no origin. */
void settings_put(struct settings *settings, struct str key, struct str value);

/* Returns whether the key was there. */
bool settings_remove(struct settings *settings, struct str key);

/* Whether the key is there with exactly this value. `settings` may be NULL. */
bool settings_hold(const struct settings *settings, struct str key, struct str value);

/* Compares keys and values. */
bool settings_equal(const struct settings *a, const struct settings *b);

/* Splits "KEY=VALUE" at the first equals sign and trims both. False if there is no sign or key. */
bool setting_split(struct str text, struct str *key, struct str *value);

/* Puts the setting's origin, if it has one, before the message. Returns -EINVAL. */
int setting_blame(const struct setting *setting, struct error *error);

#endif
