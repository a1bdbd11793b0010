/* config/group_config.h: the effective settings of one group of the consumer protocol. */
#ifndef CONFIG_GROUP_CONFIG_H
#define CONFIG_GROUP_CONFIG_H

#include "base/error.h"
#include "config/settings.h"

struct broker_config;

struct group_config {
    int32_t consumer_session_timeout_ms;
    int32_t consumer_heartbeat_interval_ms;
    int32_t consumer_assignment_interval_ms; /* The least time between two target assignments. */
};

/* The broker's defaults with `overrides`, which may be NULL, on top. This never fails: a stored
 * value outside the broker's present bounds is moved to the nearest one. */
struct group_config group_config_resolve(const struct broker_config *broker,
                                         const struct settings *overrides);

/* Checks the values, or with NULL `overrides` the broker's defaults, against the broker's bounds
 * and each other. Returns 0 or -EINVAL. */
int group_config_check(const struct broker_config *broker, const struct settings *overrides,
                       struct error *error);

/* Checks a group's whole set of overrides before it is stored. Returns 0 or -EINVAL. */
int group_config_admit(const struct broker_config *broker, struct settings *overrides,
                       struct error *error);

#endif
