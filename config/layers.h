/* config/layers.h: finds a key's value among the layers of settings. */
#ifndef CONFIG_LAYERS_H
#define CONFIG_LAYERS_H

#include "config/catalog.h"

/* A topic's override, and each inherited name in each of the broker's four layers. */
enum { LAYERS_MAX_CANDIDATES = 1 + 4 * KEY_MAX_INHERITS };

/* Every setting that speaks for one key, the winner first. They point into the layers. */
struct candidates {
    size_t count;
    struct setting items[LAYERS_MAX_CANDIDATES];
};

/* `overrides` are the topic's or group's, and may be NULL. The built-in default is left out. */
struct candidates layers_search(const struct broker_config *broker,
                                const struct settings *overrides, enum key_scope scope,
                                const struct key *key);

/* A key's effective value, and the setting that gave it. */
struct resolved {
    bool has_value;
    struct key_value value;
    struct setting setting; /* Zeroed for the built-in default. */
};

/* The first candidate that can be read, in the key's own unit; else the built-in default. */
struct resolved layers_resolve(const struct broker_config *broker, const struct settings *overrides,
                               enum key_scope scope, const struct key *key);

/* layers_resolve for a broker key that exists. */
struct resolved layers_resolve_named(const struct broker_config *broker, const char *name);

/* Checks the overrides that are not already in `current`, which may be NULL, and gives words
 * that were written loosely their proper spelling. Returns 0 or -EINVAL. */
int layers_admit(const struct broker_config *broker, enum key_scope scope,
                 const struct settings *current, struct settings *overrides, struct error *error);

#endif
