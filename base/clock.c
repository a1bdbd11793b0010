/* base/clock.c: the system's clocks, and ages under advances. */
#include "base/clock.h"

#include "base/times.h"

static int64_t system_monotonic_ms(const struct clock *clock)
{
    (void)clock;
    return time_monotonic_ms();
}

static int64_t system_wall_ms(const struct clock *clock)
{
    (void)clock;
    return time_wall_ms();
}

void clock_init_system(struct clock *clock)
{
    *clock = (struct clock){.monotonic_ms = system_monotonic_ms, .wall_ms = system_wall_ms};
}

void clock_fini(struct clock *clock)
{
    VEC_FINI(&clock->advances);
}

void clock_advance(struct clock *clock, int64_t by_ms)
{
    ASSERT(by_ms >= 0);
    VEC_PUSH(&clock->advances, (struct clock_advance){clock_wall_ms(clock), by_ms});
}

static int64_t advanced_since_ms(const struct clock *clock, int64_t timestamp_ms)
{
    int64_t total_ms = 0;
    for (size_t i = clock->advances.count; i > 0; i--) {
        const struct clock_advance *advance = &clock->advances.items[i - 1];
        if (advance->wall_ms < timestamp_ms) {
            break;
        }
        total_ms = saturating_add(total_ms, advance->by_ms);
    }
    return total_ms;
}

int64_t clock_advanced_ms(const struct clock *clock)
{
    return advanced_since_ms(clock, INT64_MIN);
}

void clock_rewind(struct clock *clock)
{
    clock->advances.count = 0;
}

int64_t clock_moved_ms(const struct clock *clock)
{
    return saturating_add(clock_wall_ms(clock), clock_advanced_ms(clock));
}

int64_t clock_age_ms(const struct clock *clock, int64_t timestamp_ms)
{
    return saturating_add(saturating_subtract(clock_wall_ms(clock), timestamp_ms),
                          advanced_since_ms(clock, timestamp_ms));
}

int64_t clock_cutoff_ms(const struct clock *clock, int64_t age_ms)
{
    int64_t cutoff_ms = saturating_subtract(clock_wall_ms(clock), age_ms);
    int64_t moved_cutoff_ms = cutoff_ms;

    /* Each advance, newest first, brings the cutoff forward, but never past itself. */
    for (size_t i = clock->advances.count; i > 0; i--) {
        const struct clock_advance *advance = &clock->advances.items[i - 1];
        moved_cutoff_ms = saturating_add(moved_cutoff_ms, advance->by_ms);
        int64_t reach_ms = MIN(moved_cutoff_ms, advance->wall_ms);
        cutoff_ms = MAX(cutoff_ms, reach_ms);
    }
    return cutoff_ms;
}
