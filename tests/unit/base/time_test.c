/* The clock's advances, and the scheduler. */
#include <criterion/criterion.h>

#include "base/scheduler.h"

static int64_t now_ms = 1000;
static struct timer *fired[8];
static size_t fired_count;

static int64_t read_now(const struct clock *clock)
{
    (void)clock;
    return now_ms;
}

static void note(struct timer *timer)
{
    fired[fired_count++] = timer;
}

Test(clock, an_advance_ages_only_what_came_before_it)
{
    struct clock clock = {read_now, read_now};
    clock_advance(&clock, 500);
    now_ms += 10;
    cr_expect_eq(clock_age_ms(&clock, 900), 610);
    cr_expect_eq(clock_age_ms(&clock, 1005), 5);
    cr_expect_eq(clock_cutoff_ms(&clock, 610), 900);
    cr_expect_eq(clock_cutoff_ms(&clock, 100), 1000);
    clock_fini(&clock);
}

Test(scheduler, timers_fire_by_deadline_and_then_in_the_order_started)
{
    struct clock clock = {read_now, read_now};
    struct scheduler scheduler;
    scheduler_init(&scheduler, &clock);
    struct timer timers[4];
    const int64_t delays_ms[] = {20, 10, 20, 5};
    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        timer_init(&timers[i], &scheduler, note);
        timer_start(&timers[i], delays_ms[i]);
    }
    timer_stop(&timers[3]);
    cr_expect_eq(scheduler_delay_ms(&scheduler), 10);
    cr_expect_not(scheduler_run_due(&scheduler));

    now_ms += 20;
    cr_expect(scheduler_run_due(&scheduler));
    cr_assert_eq(fired_count, 3);
    cr_expect(fired[0] == &timers[1] && fired[1] == &timers[0] && fired[2] == &timers[2]);
    cr_expect_eq(scheduler_delay_ms(&scheduler), -1);
    scheduler_fini(&scheduler);
}

Test(scheduler, an_advance_fires_expiries_and_leaves_waits_alone)
{
    struct clock clock = {read_now, read_now};
    struct scheduler scheduler;
    scheduler_init(&scheduler, &clock);
    struct timer wait;
    struct timer expiry;
    timer_init(&wait, &scheduler, note);
    timer_init(&expiry, &scheduler, note);
    timer_start(&wait, 100);
    timer_start_at_age(&expiry, now_ms, 100);

    clock_advance(&clock, 100);
    scheduler_run_due(&scheduler);
    cr_expect(fired_count == 1 && fired[0] == &expiry);
    timer_stop(&wait);
    scheduler_fini(&scheduler);
    clock_fini(&clock);
}
