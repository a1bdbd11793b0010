/* config/host_limits.h: reads max.connections.per.ip.overrides, a list of HOST:COUNT. */
#ifndef CONFIG_HOST_LIMITS_H
#define CONFIG_HOST_LIMITS_H

#include "config/key.h"

enum { HOST_LIMIT_MAX_HOST_BYTES = 255 };

struct host_limit {
    char host[HOST_LIMIT_MAX_HOST_BYTES + 1]; /* A name or an address, without brackets. */
    int32_t connection_count;
};

/* False if this item of the list is malformed. */
bool host_limit_parse(struct str item, struct host_limit *limit);

/* For the key's row. */
bool host_limits_are_valid(const struct key_value *value, bool loose);

#endif
