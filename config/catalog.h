/* config/catalog.h: finds keys, as a broker with a given config has them.
 *
 * Keys are handed out by value: some are made from other rows, and the broker's config decides
 * whether a legacy key exists, how loosely words are read, and how small a segment may be. */
#ifndef CONFIG_CATALOG_H
#define CONFIG_CATALOG_H

#include "config/key.h"

enum key_scope { SCOPE_TOPIC, SCOPE_GROUP, SCOPE_BROKER };

/* A zeroed cursor starts a walk. */
struct catalog_cursor {
    size_t table;
    size_t row;
};

/* The next key of a scope, ignored broker keys included. A NULL `config` gives every key as its
 * row has it. */
bool catalog_next(const struct broker_config *config, enum key_scope scope,
                  struct catalog_cursor *cursor, struct key *key);

bool catalog_find(const struct broker_config *config, enum key_scope scope, struct str name,
                  struct key *key);

/* Like catalog_find, but returns -EINVAL with a message that suggests the nearest key. */
int catalog_require(const struct broker_config *config, enum key_scope scope, struct str name,
                    struct key *key, struct error *error);

/* Whether a broker setting of this name is accepted and means nothing here. */
bool catalog_ignores(const struct broker_config *config, struct str name);

/* A final "*" in the pattern stands for anything. */
bool catalog_pattern_matches(const char *pattern, struct str name);

#endif
