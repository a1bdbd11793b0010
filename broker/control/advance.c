/* broker/control/advance.c: moves in steps, and lets the broker settle after each.
 *
 * One deadline often starts another: a segment rolls, its tombstones are compacted, and only then
 * does their own retention begin. In one jump, the second would never be reached. */
#include "broker/control/advance.h"

#include "broker/control/control.h"
#include "broker/coordinator/coordinator.h"
#include "broker/group/groups.h"
#include "broker/store.h"
#include "broker/txn/transactions.h"
#include "storage/cleaner/cleaner.h"

enum {
    STEPS = 8,
    MAX_ROUNDS = 100, /* Of timers that start timers. Busy clients would keep that up for ever. */
    /* An advance also ages what is stamped in its own millisecond, so that must be over. */
    LAST_PAUSE_MS = 2,
};

bool advance_is_exhausted(const struct broker *broker)
{
    return broker->runtime->clock->advances.count >= (size_t)ADVANCES_MAX * STEPS;
}

static bool is_cancelled(const struct advance *advance)
{
    return advance->store_generation != advance->broker->control->store_generation;
}

/* A shard that is not loaded has no deadlines. */
static void load_shards(struct coordinator *coordinator)
{
    for (struct shard *shard = NULL;
         (shard = coordinator_next_shard(coordinator, NULL, shard)) != NULL;) {
    }
}

static void on_finished(struct timer *timer)
{
    struct advance *advance = CONTAINER_OF(timer, struct advance, timer);
    advance->done(advance, is_cancelled(advance) ? -ECANCELED : advance->rc);
}

static void on_settling(struct timer *timer)
{
    struct advance *advance = CONTAINER_OF(timer, struct advance, timer);
    if (is_cancelled(advance)) {
        on_finished(timer);
    } else if (advance->rounds_left-- > 0 && scheduler_delay_ms(timer->scheduler) == 0) {
        timer_start(timer, 0);
    } else {
        cleaner_catch_up(advance->broker->store->storage, &advance->cleaning);
    }
}

static void settle(struct advance *advance)
{
    advance->rounds_left = MAX_ROUNDS;
    timer_init(&advance->timer, advance->broker->runtime->scheduler, on_settling);
    timer_start(&advance->timer, 0);
}

static void move(struct advance *advance, int64_t by_ms)
{
    if (by_ms > 0 && !is_cancelled(advance)) {
        clock_advance(advance->broker->runtime->clock, by_ms);
    }
    advance->left_ms -= by_ms;
}

static void on_cleaned(struct log_waiter *waiter, int rc)
{
    struct advance *advance = CONTAINER_OF(waiter, struct advance, cleaning);
    advance->rc = advance->rc < 0 ? advance->rc : rc;
    if (advance->steps_left > 0 && rc != -ENOENT) {
        move(advance, advance->left_ms / advance->steps_left--);
        settle(advance);
    } else {
        timer_init(&advance->timer, advance->broker->runtime->scheduler, on_finished);
        timer_start(&advance->timer, LAST_PAUSE_MS);
    }
}

void advance_start(struct advance *advance, struct broker *broker, int64_t by_ms,
                   void (*done)(struct advance *advance, int rc))
{
    *advance = (struct advance){
        .done = done,
        .broker = broker,
        .store_generation = broker->control->store_generation,
        .left_ms = by_ms,
        .steps_left = STEPS,
        .cleaning.done = on_cleaned,
    };
    load_shards(groups_coordinator(broker->store->groups));
    load_shards(transactions_coordinator(broker->store->transactions));
    settle(advance);
}

void advance_abandon(struct advance *advance)
{
    timer_stop(&advance->timer);
    log_cancel_wait(&advance->cleaning);
    move(advance, advance->left_ms);
}
