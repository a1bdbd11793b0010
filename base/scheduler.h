/* base/scheduler.h: every deadline of a broker.
 *
 * The scheduler does no waiting itself. Its owner asks how long it may sleep and then runs what is
 * due: the event loop does so around each poll, and tests do so after stepping their clock. */
#ifndef BASE_SCHEDULER_H
#define BASE_SCHEDULER_H

#include "base/clock.h"

enum time_base { TIME_MONOTONIC, TIME_MOVED, TIME_BASE_COUNT };

/* Embed it, and find the owner with CONTAINER_OF. Stop it before freeing it. */
struct timer {
    struct scheduler *scheduler;
    void (*fire)(struct timer *timer);
    int64_t deadline_ms;
    uint64_t sequence; /* Timers with the same deadline fire in the order they were started. */
    size_t slot;       /* 0 while stopped, else one more than its index in the heap. */
    enum time_base base;
};

struct timer_heap VEC_OF(struct timer *);

struct scheduler {
    struct clock *clock;
    struct timer_heap heaps[TIME_BASE_COUNT];
    uint64_t next_sequence;
};

void scheduler_init(struct scheduler *scheduler, struct clock *clock);

/* Every timer must be stopped. */
void scheduler_fini(struct scheduler *scheduler);

/* Milliseconds until the next deadline: 0 if one is due, -1 if there is none. */
int64_t scheduler_delay_ms(const struct scheduler *scheduler);

/* Fires the timers that are due, and returns whether there were any. A timer that is started
 * meanwhile waits for the next call, so one that restarts itself cannot starve the loop. */
bool scheduler_run_due(struct scheduler *scheduler);

void timer_init(struct timer *timer, struct scheduler *scheduler, void (*fire)(struct timer *));

/* Fires once, after `delay_ms` of monotonic time. A running timer is moved. With a delay of 0 it
 * fires before the loop next sleeps, which is the way to defer work out of a callback. */
void timer_start(struct timer *timer, int64_t delay_ms);

/* Fires once, when clock_age_ms(timestamp_ms) reaches `age_ms`: for everything that expires. */
void timer_start_at_age(struct timer *timer, int64_t timestamp_ms, int64_t age_ms);

/* Accepts a stopped or zeroed timer. */
void timer_stop(struct timer *timer);

static inline bool timer_is_running(const struct timer *timer)
{
    return timer->slot != 0;
}

#endif
