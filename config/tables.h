/* config/tables.h: the key tables as they are written. Outside config/, go through catalog.h. */
#ifndef CONFIG_TABLES_H
#define CONFIG_TABLES_H

#include "config/key.h"

#define RACK_AWARE_SELECTOR "org.apache.kafka.common.replica.RackAwareReplicaSelector"
#define STANDARD_AUTHORIZER "org.apache.kafka.metadata.authorizer.StandardAuthorizer"

struct key_table {
    const struct key *keys;
    size_t count;
};

extern const struct key_table topic_keys;
extern const struct key_table group_keys;

/* The broker keys that have an effect, less those that only give a topic key its default: the
 * catalog makes these from the topic key's row. */
extern const struct key_table broker_keys;
extern const struct key_table coordinator_keys;
extern const struct key_table security_keys;
extern const struct key_table klamm_keys;

/* A key of Apache Kafka 4.4 that means nothing here. It is still described. */
struct ignored_key {
    const char *name;
    enum key_type type;
    const char *fallback;
    unsigned flags;
};

struct ignored_family {
    const char *title;
    const char *reason;
    const struct ignored_key *keys; /* Ends in a row without a name; may be NULL. */
    /* Names from older releases, other distributions and the container images. A final "*"
     * matches anything. Ends in NULL; may be NULL. */
    const char *const *patterns;
};

/* Ends in a row without a title. */
extern const struct ignored_family ignored_families[];

#endif
