/* storage/cleaner/alarm.h: tests ages against limits, and remembers the next limit to be reached.
 *
 * One reading of the clock decides both whether something is due and how long to sleep if it is
 * not, so no deadline can slip between the two. */
#ifndef STORAGE_CLEANER_ALARM_H
#define STORAGE_CLEANER_ALARM_H

#include "base/scheduler.h"

struct alarm {
    const struct clock *clock;
    int64_t left_ms; /* Until the nearest limit; INT64_MAX for none. */
    int64_t timestamp_ms;
    int64_t age_ms;
};

static inline struct alarm alarm_new(const struct clock *clock)
{
    return (struct alarm){.clock = clock, .left_ms = INT64_MAX};
}

/* Whether something with this timestamp is at least `age_ms` old. INT64_MAX is never reached. */
static inline bool alarm_reached(struct alarm *alarm, int64_t timestamp_ms, int64_t age_ms)
{
    if (age_ms == INT64_MAX) {
        return false;
    }
    int64_t left_ms = saturating_subtract(age_ms, clock_age_ms(alarm->clock, timestamp_ms));
    if (left_ms > 0 && left_ms < alarm->left_ms) {
        *alarm = (struct alarm){alarm->clock, left_ms, timestamp_ms, age_ms};
    }
    return left_ms <= 0;
}

/* Whether it is older than that. */
static inline bool alarm_exceeded(struct alarm *alarm, int64_t timestamp_ms, int64_t age_ms)
{
    return alarm_reached(alarm, timestamp_ms, saturating_add(age_ms, 1));
}

/* Adds a limit that lies this far ahead. */
static inline void alarm_after(struct alarm *alarm, int64_t delay_ms)
{
    if (delay_ms < alarm->left_ms) {
        int64_t now_ms = clock_wall_ms(alarm->clock);
        int64_t age_ms = saturating_add(clock_age_ms(alarm->clock, now_ms), delay_ms);
        *alarm = (struct alarm){alarm->clock, delay_ms, now_ms, age_ms};
    }
}

/* Has the timer fire at the nearest limit, or stops it. */
static inline void alarm_set(const struct alarm *alarm, struct timer *timer)
{
    if (alarm->left_ms == INT64_MAX) {
        timer_stop(timer);
    } else {
        timer_start_at_age(timer, alarm->timestamp_ms, alarm->age_ms);
    }
}

#endif
