/* config/group_config.c: resolves and checks the settings of a group. */
#include "config/group_config.h"

#include "config/layers.h"
#include "config/tables.h"

/* A member of struct group_config, with the broker's group.consumer.{min,max}.`name`. */
struct bounded {
    const char *name;
    int32_t *value;
    int32_t min;
    int32_t max;
};

struct bounds {
    struct bounded items[3];
};

static struct bounds bounds_of(const struct broker_config *broker, struct group_config *group)
{
    return (struct bounds){{
        {"session.timeout.ms", &group->consumer_session_timeout_ms,
         broker->group_consumer_min_session_timeout_ms,
         broker->group_consumer_max_session_timeout_ms},
        {"heartbeat.interval.ms", &group->consumer_heartbeat_interval_ms,
         broker->group_consumer_min_heartbeat_interval_ms,
         broker->group_consumer_max_heartbeat_interval_ms},
        {"assignment.interval.ms", &group->consumer_assignment_interval_ms,
         broker->group_consumer_min_assignment_interval_ms,
         broker->group_consumer_max_assignment_interval_ms},
    }};
}

static struct group_config resolve_unbounded(const struct broker_config *broker,
                                             const struct settings *overrides)
{
    struct group_config group = {0};
    for (size_t i = 0; i < group_keys.count; i++) {
        const struct key *key = &group_keys.keys[i];
        if (key->has_member) {
            struct resolved resolved = layers_resolve(broker, overrides, SCOPE_GROUP, key);
            key_store(key, &resolved.value, &group);
        }
    }
    return group;
}

struct group_config group_config_resolve(const struct broker_config *broker,
                                         const struct settings *overrides)
{
    struct group_config group = resolve_unbounded(broker, overrides);
    struct bounds bounds = bounds_of(broker, &group);
    for (size_t i = 0; i < COUNT_OF(bounds.items); i++) {
        const struct bounded *bounded = &bounds.items[i];
        *bounded->value = MAX(bounded->min, MIN(*bounded->value, bounded->max));
    }
    return group;
}

int group_config_check(const struct broker_config *broker, const struct settings *overrides,
                       struct error *error)
{
    const char *prefix = overrides != NULL ? "consumer" : "group.consumer";
    struct group_config group = resolve_unbounded(broker, overrides);
    struct bounds bounds = bounds_of(broker, &group);
    for (size_t i = 0; i < COUNT_OF(bounds.items); i++) {
        const struct bounded *bounded = &bounds.items[i];
        if (*bounded->value < bounded->min || *bounded->value > bounded->max) {
            return error_set(error, -EINVAL,
                             "%s.%s cannot be %d: it must be from %d (group.consumer.min.%s) to %d "
                             "(group.consumer.max.%s)",
                             prefix, bounded->name, *bounded->value, bounded->min, bounded->name,
                             bounded->max, bounded->name);
        }
    }
    if (group.consumer_heartbeat_interval_ms >= group.consumer_session_timeout_ms) {
        return error_set(error, -EINVAL,
                         "%s.heartbeat.interval.ms (%d) must be below %s.session.timeout.ms (%d)",
                         prefix, group.consumer_heartbeat_interval_ms, prefix,
                         group.consumer_session_timeout_ms);
    }
    return 0;
}

int group_config_admit(const struct broker_config *broker, struct settings *overrides,
                       struct error *error)
{
    int rc = layers_admit(broker, SCOPE_GROUP, NULL, overrides, error);
    return rc < 0 ? rc : group_config_check(broker, overrides, error);
}
