/* broker/control/advance.h: moves the broker's clock, and waits for all that then falls due. */
#ifndef BROKER_CONTROL_ADVANCE_H
#define BROKER_CONTROL_ADVANCE_H

#include "broker/broker.h"
#include "storage/log.h"

#define ADVANCE_MAX_MS (INT64_C(100) * 365 * 24 * 60 * 60 * 1000)

/* Each makes ages slower to work out. A reset or a restore forgets them. */
enum { ADVANCES_MAX = 10000 };

/* Embed it. It must stay valid until `done` is called. */
struct advance {
    /* `rc` is 0, -ECANCELED if the store was replaced meanwhile, or a failure of the cleaner. */
    void (*done)(struct advance *advance, int rc);

    struct broker *broker;
    int64_t store_generation;
    int64_t left_ms;
    int32_t steps_left;
    int32_t rounds_left;
    int rc;
    struct timer timer;
    struct log_waiter cleaning;
};

/* Whether the clock has been moved ADVANCES_MAX times. */
bool advance_is_exhausted(const struct broker *broker);

void advance_start(struct advance *advance, struct broker *broker, int64_t by_ms,
                   void (*done)(struct advance *advance, int rc));

/* Moves the clock the rest of the way at once. `done` is not called. */
void advance_abandon(struct advance *advance);

#endif
