/* base/clock.h: the only source of time.
 *
 * There are three times. Monotonic time drives sessions and waits. Wall time is what clients put
 * in records, and the only one that is ever stored. Moved time is wall time plus every advance,
 * and drives expiry. Call everything here from the loop thread; give workers cutoffs instead. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

#include "base/vec.h"

struct clock_advance {
    int64_t wall_ms; /* When it was made. */
    int64_t by_ms;
};

struct clock {
    int64_t (*monotonic_ms)(const struct clock *clock);
    int64_t (*wall_ms)(const struct clock *clock);
    VEC(struct clock_advance) advances; /* Oldest first. */
};

void clock_init_system(struct clock *clock);
void clock_fini(struct clock *clock);

static inline int64_t clock_monotonic_ms(const struct clock *clock)
{
    return clock->monotonic_ms(clock);
}

static inline int64_t clock_wall_ms(const struct clock *clock)
{
    return clock->wall_ms(clock);
}

int64_t clock_moved_ms(const struct clock *clock);

/* The sum of the advances. */
int64_t clock_advanced_ms(const struct clock *clock);

/* Forgets every advance. No timer may be waiting for an age. */
void clock_rewind(struct clock *clock);

/* Ages everything that is stamped with the present or an earlier wall time. */
void clock_advance(struct clock *clock, int64_t by_ms);

/* How old something stamped with this wall time is: the time since, plus the advances made since.
 * Clients' clocks do not move, so an advance must not age what comes after it. Every expiry is
 * decided through this function or the next. */
int64_t clock_age_ms(const struct clock *clock, int64_t timestamp_ms);

/* The latest timestamp that is at least `age_ms` old. */
int64_t clock_cutoff_ms(const struct clock *clock, int64_t age_ms);

/* A fine reading of one of the system's clocks, for figures. No deadline may depend on it. */
static inline int64_t stopwatch_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif
