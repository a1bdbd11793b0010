/* tests/support/simulation.h: a runtime whose time and workers move only when a test says so. */
#ifndef TESTS_SUPPORT_SIMULATION_H
#define TESTS_SUPPORT_SIMULATION_H

#include "base/buffer.h"
#include "base/runtime.h"

#define SIMULATION_EPOCH_MS INT64_C(1700000000000) /* The wall time at the start. */

/* Must not move after simulation_init. */
struct simulation {
    struct runtime runtime;
    int64_t elapsed_ms;
    struct buffer logged; /* Every log line, each ended by a newline. */

    struct clock clock;
    struct scheduler scheduler;
    struct executor executor;
    struct logger logger;
    struct random random;
    struct list queued; /* Jobs whose `work` has not run. */
    struct list worked; /* Jobs whose `done` has not run. */
};

void simulation_init(struct simulation *simulation, uint64_t seed);

/* No job may be outstanding and no timer running. */
void simulation_fini(struct simulation *simulation);

/* Run the `work` of the oldest queued job, and the `done` of the oldest worked one. Between the
 * two, a test can do what the loop would do while a worker is busy. False if there is no job. */
bool simulation_work(struct simulation *simulation);
bool simulation_finish(struct simulation *simulation);

/* Runs jobs and due timers until nothing is left to do at the present time. */
void simulation_settle(struct simulation *simulation);

/* Lets time pass, settling at each deadline on the way and at the end. */
void simulation_pass(struct simulation *simulation, int64_t duration_ms);

bool simulation_logged(struct simulation *simulation, const char *text);

#endif
