/* How many jobs real threads run at once. */
#include "base/workers.h"

#include <criterion/criterion.h>

static uv_barrier_t meeting;

static void meet(struct job *job)
{
    (void)job;
    uv_barrier_wait(&meeting);
}

static size_t done_count;

static void count(struct job *job)
{
    (void)job;
    done_count++;
}

/* The jobs wait for each other, so with too few threads they never end. */
Test(workers, a_lane_can_be_widened_while_it_is_open, .timeout = 60)
{
    struct job jobs[3];
    uv_loop_t loop;
    struct executor *executor;
    struct error error;
    cr_assert(uv_loop_init(&loop) == 0 && uv_barrier_init(&meeting, COUNT_OF(jobs)) == 0);
    cr_assert_eq(workers_open(&loop, (int[LANE_COUNT]){1, 1}, &executor, &error), 0);

    executor_widen(executor, LANE_BACKGROUND, COUNT_OF(jobs));
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (struct job){meet, count};
        executor_submit(executor, LANE_BACKGROUND, &jobs[i]);
    }
    workers_close(executor);
    cr_assert_eq(done_count, COUNT_OF(jobs));
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_barrier_destroy(&meeting);
    cr_assert_eq(uv_loop_close(&loop), 0);
}
