/* base/runtime.h: the services that one broker's parts share, in place of globals.
 *
 * Tests fill it with a clock and an executor that they step by hand. */
#ifndef BASE_RUNTIME_H
#define BASE_RUNTIME_H

#include "base/clock.h"
#include "base/executor.h"
#include "base/logger.h"
#include "base/random.h"
#include "base/scheduler.h"

/* Only the logger may be used from a worker. */
struct runtime {
    struct clock *clock;
    struct scheduler *scheduler;
    struct executor *executor;
    struct logger *logger;
    struct random *random;
};

#endif
