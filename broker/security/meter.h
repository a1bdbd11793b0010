/* broker/security/meter.h: how much a client has used lately, measured as Kafka does.
 *
 * A meter serves as either a sliding rate or a bucket of tokens. Times are monotonic. */
#ifndef BROKER_SECURITY_METER_H
#define BROKER_SECURITY_METER_H

#include "base/map.h"

struct meter;

/* With this many, spenders that have no meter yet share one for each limit and broker. */
enum { METERS_MAX = 100000 };

/* It has no padding. */
struct meter_key {
    uint64_t spender; /* A hash, as a client id may be long. */
    int32_t limit;
    int32_t node_id;
};

/* What a meter is held to. */
struct allowance {
    double per_second;
    int64_t window_ms;
    int32_t window_count; /* The same for each use of one meter. */
};

/* A zeroed set is empty. */
struct meters {
    struct map by_key;
    int64_t next_sweep_ms;
};

void meters_fini(struct meters *meters);

/* Both make the meter if there is none, and forget those that have nothing left to remember. */

/* Adds `amount`, which is negative to take one back. Returns how much longer all that is in the
 * windows should have taken. A young meter counts as having had all but one of its windows, which
 * allows a first burst. */
int32_t meters_add(struct meters *meters, struct meter_key key, struct allowance allowance,
                   int64_t now_ms, double amount);

/* Takes tokens from a bucket that holds the allowance of all the windows, and starts full. Returns
 * how long it will be in debt. */
int32_t meters_take_tokens(struct meters *meters, struct meter_key key, struct allowance allowance,
                           int64_t now_ms, double tokens);

#endif
