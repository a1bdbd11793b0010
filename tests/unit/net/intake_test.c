/* Who may read a large request when, and who is evicted. */
#include "broker/net/intake.h"

#include <criterion/criterion.h>

#include "tests/support/simulation.h"

enum { LIMIT_BYTES = 100, PATIENCE_MS = INTAKE_SLOW_ROUNDS * INTAKE_ROUND_MS };

static struct simulation simulation;
static struct intake intake;
static struct claim claims[5];
static size_t woken_count;

static void note_grant(struct claim *claim)
{
    cr_assert_eq(claim->state, CLAIM_GRANTED);
    woken_count++;
}

static void evict(struct claim *claim)
{
    intake_release(&intake, claim);
}

static void start(void)
{
    simulation_init(&simulation, 1);
    intake_init(&intake, &simulation.scheduler, LIMIT_BYTES, note_grant, evict);
}

static void stop(void)
{
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        intake_release(&intake, &claims[i]);
    }
    cr_assert(intake.granted_bytes == 0 && intake.overdraft == NULL);
    simulation_fini(&simulation);
}

TestSuite(intake, .init = start, .fini = stop);

/* A letter for each claim: granted, waiting, or "-". */
static void expect_states(const char *expected)
{
    char states[COUNT_OF(claims) + 1] = "";
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        states[i] = "-wg"[claims[i].state];
    }
    cr_assert_str_eq(states, expected);
}

Test(intake, one_claim_may_overdraw_and_small_ones_pass_those_that_wait)
{
    const size_t sizes[] = {60, 1000, 2000, 50, 40};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        intake_claim(&intake, &claims[i], sizes[i]);
    }
    expect_states("ggwwg");
    intake_release(&intake, &claims[0]);
    expect_states("-gwgg");
    intake_release(&intake, &claims[1]);
    expect_states("--ggg");
    cr_assert_eq(woken_count, 2);
}

Test(intake, a_stalled_sender_is_left_alone_until_another_waits)
{
    intake_claim(&intake, &claims[0], LIMIT_BYTES);
    intake_claim(&intake, &claims[1], LIMIT_BYTES);
    simulation_pass(&simulation, 3600000);
    intake_claim(&intake, &claims[2], LIMIT_BYTES);
    simulation_pass(&simulation, PATIENCE_MS - 1);
    expect_states("ggw--");
    simulation_pass(&simulation, 1);
    expect_states("--g--");
}

Test(intake, trickling_is_stalling_and_sending_is_not)
{
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        intake_claim(&intake, &claims[i], LIMIT_BYTES);
    }
    for (int round = 0; round < INTAKE_SLOW_ROUNDS; round++) {
        claims[0].arrived_bytes += INTAKE_ROUND_BYTES;
        claims[1].arrived_bytes += INTAKE_ROUND_BYTES - 1;
        simulation_pass(&simulation, INTAKE_ROUND_MS);
    }
    expect_states("g-gww");
}
