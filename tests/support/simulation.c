/* tests/support/simulation.c: a stepped clock, a stepped executor and a recording logger. */
#include "tests/support/simulation.h"

static int64_t monotonic_ms(const struct clock *clock)
{
    return CONTAINER_OF(clock, const struct simulation, clock)->elapsed_ms;
}

static int64_t wall_ms(const struct clock *clock)
{
    return SIMULATION_EPOCH_MS + monotonic_ms(clock);
}

static void submit(struct executor *executor, enum lane lane, struct job *job)
{
    (void)lane;
    list_append(&CONTAINER_OF(executor, struct simulation, executor)->queued, &job->link);
}

static bool wait_for_one(struct executor *executor)
{
    struct simulation *simulation = CONTAINER_OF(executor, struct simulation, executor);
    return simulation_finish(simulation) ||
           (simulation_work(simulation) && simulation_finish(simulation));
}

static void record_line(struct logger *logger, enum logger_level level, const char *line)
{
    (void)level;
    buffer_format(&CONTAINER_OF(logger, struct simulation, logger)->logged, "%s\n", line);
}

void simulation_init(struct simulation *simulation, uint64_t seed)
{
    *simulation = (struct simulation){
        .runtime = {&simulation->clock, &simulation->scheduler, &simulation->executor,
                    &simulation->logger, &simulation->random},
        .clock = {.monotonic_ms = monotonic_ms, .wall_ms = wall_ms},
        .executor = {.submit = submit, .wait = wait_for_one},
        .logger = {.level = LOGGER_INFO, .write = record_line},
        .random = {seed},
    };
    scheduler_init(&simulation->scheduler, &simulation->clock);
    list_init(&simulation->queued);
    list_init(&simulation->worked);
}

void simulation_fini(struct simulation *simulation)
{
    ASSERT(list_is_empty(&simulation->queued) && list_is_empty(&simulation->worked));
    scheduler_fini(&simulation->scheduler);
    clock_fini(&simulation->clock);
    buffer_fini(&simulation->logged);
}

bool simulation_work(struct simulation *simulation)
{
    struct job *job = LIST_POP(&simulation->queued, struct job, link);
    if (job == NULL) {
        return false;
    }
    job->work(job);
    list_append(&simulation->worked, &job->link);
    return true;
}

bool simulation_finish(struct simulation *simulation)
{
    struct job *job = LIST_POP(&simulation->worked, struct job, link);
    if (job == NULL) {
        return false;
    }
    job->done(job);
    return true;
}

void simulation_settle(struct simulation *simulation)
{
    while (scheduler_run_due(&simulation->scheduler) || executor_wait(&simulation->executor)) {
    }
}

void simulation_pass(struct simulation *simulation, int64_t duration_ms)
{
    int64_t end_ms = simulation->elapsed_ms + duration_ms;

    simulation_settle(simulation);
    while (simulation->elapsed_ms < end_ms) {
        int64_t left_ms = end_ms - simulation->elapsed_ms;
        int64_t delay_ms = scheduler_delay_ms(&simulation->scheduler);
        simulation->elapsed_ms += delay_ms < 0 ? left_ms : MIN(delay_ms, left_ms);
        simulation_settle(simulation);
    }
}

bool simulation_logged(struct simulation *simulation, const char *text)
{
    return strstr(buffer_text(&simulation->logged), text) != NULL;
}
