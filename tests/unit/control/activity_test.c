/* tests/unit/control/activity_test.c: when the load is read, and which time it describes. */
#include <criterion/criterion.h>

#include "broker/control/activity.h"
#include "tests/support/simulation.h"

Test(activity, reads_the_load_at_a_pause_and_not_while_records_move)
{
    enum { STEPS = 1000, STEP_NS = 1000000 };
    struct simulation simulation;
    struct activity activity;

    simulation_init(&simulation, 1);
    activity_init(&activity, &simulation.scheduler);
    cr_assert_eq(activity_load(&activity).elapsed_ns, 0);
    activity_note(&activity, 1);
    for (int64_t step = 1; step <= STEPS; step++) {
        simulation_pass(&simulation, 1);
        activity_note(&activity, activity.first.elapsed_ns + step * STEP_NS);
    }
    cr_assert_eq(activity.at_pause.elapsed_ns, 0);
    struct load_reading moving = activity_load(&activity);
    cr_assert(moving.elapsed_ns == (int64_t)STEPS * STEP_NS && moving.loop_ns > 0);

    simulation_pass(&simulation, (int64_t)2 * ACTIVITY_PAUSE_MS);
    struct load_reading paused = activity_load(&activity);
    cr_assert(paused.elapsed_ns == moving.elapsed_ns && paused.loop_ns >= moving.loop_ns);
    cr_assert_eq(activity_load(&activity).loop_ns, paused.loop_ns);

    activity_forget(&activity);
    cr_assert_eq(activity_load(&activity).elapsed_ns, 0);
    simulation_fini(&simulation);
}

Test(activity, a_burst_that_is_shorter_than_a_pause_has_no_load)
{
    enum { BURST_NS = 100000 };
    struct simulation simulation;
    struct activity activity;

    simulation_init(&simulation, 1);
    activity_init(&activity, &simulation.scheduler);
    activity_note(&activity, 1);
    activity_note(&activity, activity.first.elapsed_ns + BURST_NS);
    cr_assert_eq(activity_load(&activity).elapsed_ns, 0);
    simulation_pass(&simulation, (int64_t)2 * ACTIVITY_PAUSE_MS);
    cr_assert_eq(activity_load(&activity).elapsed_ns, 0);

    activity_forget(&activity);
    simulation_fini(&simulation);
}
