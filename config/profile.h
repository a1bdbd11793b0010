/* config/profile.h: named sets of defaults, and the rules that hosted services put on topics. */
#ifndef CONFIG_PROFILE_H
#define CONFIG_PROFILE_H

#include "config/broker_config.h"

struct preset {
    const char *key;
    const char *value;
};

/* A topic config that a service lets its users set. */
struct topic_rule {
    const char *key;
    const char *allowed; /* The limits below, in words. NULL: any value. */
    int64_t min;
    int64_t max;
    int64_t step; /* The value is a multiple of this; 0: of anything. */
};

struct topic_policy {
    const struct topic_rule *rules; /* Ends in a row without a key. */
    bool others_may_repeat_default; /* Otherwise a key without a rule may not be set at all. */
    bool refuses_dots;              /* In topic names. */
    /* If set, a plain cleanup.policy=compact also deletes: with no time limit, and at this size
     * unless the topic gives one. */
    const char *compacted_retention_bytes;
};

struct profile {
    const char *name;
    const char *summary;
    const struct profile *base;   /* Whose presets lie under these; may be NULL. */
    const struct preset *presets; /* Ends in a row without a key; may be NULL. */
    /* DescribeConfigs reports the presets as built-in defaults, not as the broker's static
     * settings, so that tools do not show them on every topic. */
    bool presets_are_defaults;
    const struct topic_policy *policy; /* NULL: no rules. With one, replicas are not a choice. */
};

/* Ends in NULL. */
extern const struct profile *const profiles[];

/* Returns 0, or -EINVAL with a message that lists the profiles. */
int profile_find(struct str name, const struct profile **profile, struct error *error);

/* Adds the presets of the profile and of its bases. Each has its profile's name as its origin. */
void profile_add_presets(const struct profile *profile, struct settings *presets);

/* These return 0, or -EPERM with a message that names the broken rule and what it allows. */
int profile_admit_name(const struct broker_config *broker, struct str topic, struct error *error);
int profile_admit_replicas(const struct broker_config *broker, int32_t replication_factor,
                           struct error *error);

/* The same, as the last step of topic_config_admit. It may change `overrides`. */
int profile_admit_configs(const struct broker_config *broker, const struct settings *current,
                          struct settings *overrides, struct error *error);

#endif
