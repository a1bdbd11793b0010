/* config/catalog.c: walks and searches the key tables. */
#include "config/catalog.h"

#include "base/spelling.h"
#include "config/tables.h"

enum { QUOTED_MAX_BYTES = 120 };

static const struct key_table *const broker_tables[] = {&broker_keys, &coordinator_keys,
                                                        &security_keys, &klamm_keys};

/* The broker key that gives a topic key its default is that key under another name. */
static bool broker_key_behind(const struct key *topic_key, struct key *key)
{
    if (topic_key->inherits[0] == NULL) {
        return false;
    }
    *key = *topic_key;
    key->name = topic_key->inherits[0];
    key->flags |= KEY_DYNAMIC;
    key->has_member = false;
    key->store = NULL;
    memset(key->inherits, 0, sizeof key->inherits);
    if (topic_key->inherits[1] != NULL) {
        key->fallback = NULL; /* The coarser form has the default. */
    }
    return true;
}

static bool next_row(const struct key_table *table, struct catalog_cursor *cursor, struct key *key)
{
    if (cursor->row == table->count) {
        return false;
    }
    *key = table->keys[cursor->row++];
    return true;
}

static bool next_topic_default(struct catalog_cursor *cursor, struct key *key)
{
    while (cursor->row < topic_keys.count) {
        if (broker_key_behind(&topic_keys.keys[cursor->row++], key)) {
            return true;
        }
    }
    return false;
}

static bool next_ignored(const struct ignored_family *family, struct catalog_cursor *cursor,
                         struct key *key)
{
    if (family->keys == NULL || family->keys[cursor->row].name == NULL) {
        return false;
    }
    const struct ignored_key *row = &family->keys[cursor->row++];
    *key = (struct key){
        .name = row->name,
        .type = row->type,
        .flags = row->flags | KEY_INERT,
        .fallback = row->fallback,
        .help = family->reason,
    };
    return true;
}

/* The broker's own tables come first, then the topic defaults, then each ignored family. */
static bool next_broker_key(struct catalog_cursor *cursor, struct key *key)
{
    const size_t own = COUNT_OF(broker_tables);
    for (;; cursor->table++, cursor->row = 0) {
        bool found;
        if (cursor->table < own) {
            found = next_row(broker_tables[cursor->table], cursor, key);
        } else if (cursor->table == own) {
            found = next_topic_default(cursor, key);
        } else if (ignored_families[cursor->table - own - 1].title != NULL) {
            found = next_ignored(&ignored_families[cursor->table - own - 1], cursor, key);
        } else {
            return false;
        }
        if (found) {
            return true;
        }
    }
}

/* Returns whether the broker has the key at all. */
static bool adapt(const struct broker_config *config, struct key *key)
{
    if (config->lenient_values) {
        key->flags |= KEY_LOOSE;
    }
    if (key->flags & KEY_SEGMENT_SIZE) {
        key->min = config->min_segment_bytes;
    }
    return !(key->flags & KEY_LEGACY) || config->legacy_topic_configs;
}

bool catalog_next(const struct broker_config *config, enum key_scope scope,
                  struct catalog_cursor *cursor, struct key *key)
{
    const struct key_table *table = scope == SCOPE_TOPIC ? &topic_keys : &group_keys;
    while (scope == SCOPE_BROKER ? next_broker_key(cursor, key) : next_row(table, cursor, key)) {
        if (config == NULL || adapt(config, key)) {
            return true;
        }
    }
    return false;
}

bool catalog_find(const struct broker_config *config, enum key_scope scope, struct str name,
                  struct key *key)
{
    for (struct catalog_cursor cursor = {0}; catalog_next(config, scope, &cursor, key);) {
        if (str_is(name, key->name)) {
            return true;
        }
    }
    return false;
}

/* The same setting has one name on a topic and another on the broker, which is easy to mix up. */
static const char *counterpart(enum key_scope scope, struct str name)
{
    for (size_t i = 0; scope != SCOPE_GROUP && i < topic_keys.count; i++) {
        const struct key *key = &topic_keys.keys[i];
        if (scope == SCOPE_BROKER && str_is(name, key->name)) {
            return key->inherits[0];
        }
        if (scope == SCOPE_TOPIC && key->inherits[0] != NULL && str_is(name, key->inherits[0])) {
            return key->name;
        }
    }
    return NULL;
}

/* NULL if nothing is near enough to be what was meant. */
static const char *nearest(const struct broker_config *config, enum key_scope scope,
                           struct str name)
{
    const char *other_name = counterpart(scope, name);
    if (other_name != NULL) {
        return other_name;
    }
    struct spelling spelling = {name};
    struct key key;
    for (struct catalog_cursor cursor = {0}; catalog_next(config, scope, &cursor, &key);) {
        spelling_offer(&spelling, key.name);
    }
    return spelling.nearest;
}

int catalog_require(const struct broker_config *config, enum key_scope scope, struct str name,
                    struct key *key, struct error *error)
{
    static const char *const nouns[] = {"topic config", "group config", "broker setting"};

    if (catalog_find(config, scope, name, key)) {
        return 0;
    }
    if (catalog_find(NULL, scope, name, key)) {
        return error_set(error, -EINVAL,
                         "%s is gone from Kafka 4; klamm.legacy.topic.configs=true brings it back",
                         key->name);
    }
    struct str quoted = str_slice(name, 0, MIN(name.size, QUOTED_MAX_BYTES));
    const char *guess = nearest(config, scope, name);
    if (guess == NULL) {
        return error_set(error, -EINVAL, "unknown %s \"%.*s\"", nouns[scope], STR_ARG(quoted));
    }
    return error_set(error, -EINVAL, "unknown %s \"%.*s\"; did you mean %s?", nouns[scope],
                     STR_ARG(quoted), guess);
}

bool catalog_pattern_matches(const char *pattern, struct str name)
{
    struct str text = str_from(pattern);
    return str_has_suffix(text, STR("*")) ? str_has_prefix(name, str_slice(text, 0, text.size - 1))
                                          : str_equal(name, text);
}

bool catalog_ignores(const struct broker_config *config, struct str name)
{
    struct key key;
    if (catalog_find(NULL, SCOPE_BROKER, name, &key)) {
        return (key.flags & KEY_INERT) || !adapt(config, &key);
    }
    for (const struct ignored_family *family = ignored_families; family->title != NULL; family++) {
        for (size_t i = 0; family->patterns != NULL && family->patterns[i] != NULL; i++) {
            if (catalog_pattern_matches(family->patterns[i], name)) {
                return true;
            }
        }
    }
    return false;
}
