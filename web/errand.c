/* web/errand.c: takes an exchange to a worker and back. */
#include "web/errand.h"

struct errand {
    struct exchange *exchange;
    void *context;
    void (*work)(struct exchange *exchange, void *context);
    void (*then)(struct exchange *exchange, void *context);
    struct job job;
    /* It leaves once the caller is done with the arena. It comes back in a turn of the loop too, as
     * a job may end inside a store that is closing. */
    struct timer turn;
    bool is_done;
};

static void run(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    errand->work(errand->exchange, errand->context);
}

static void on_done(struct job *job)
{
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    errand->is_done = true;
    if (exchange_is_gone(errand->exchange)) {
        exchange_release(errand->exchange);
    } else {
        timer_start(&errand->turn, 0);
    }
}

static void on_turn(struct timer *timer)
{
    struct errand *errand = CONTAINER_OF(timer, struct errand, turn);
    struct exchange *exchange = errand->exchange;
    if (!errand->is_done) {
        executor_submit(exchange->site->runtime->executor, LANE_BACKGROUND, &errand->job);
        return;
    }
    exchange->state = NULL;
    exchange->on_gone = NULL;
    errand->then(exchange, errand->context);
    exchange_release(exchange);
}

/* A worker that has the errand keeps the exchange until it is done. */
static void on_gone(struct exchange *exchange)
{
    struct errand *errand = exchange->state;
    if (timer_is_running(&errand->turn)) {
        timer_stop(&errand->turn);
        exchange_release(exchange);
    }
}

void errand_run(struct exchange *exchange, size_t size_bytes, void *context,
                void (*work)(struct exchange *exchange, void *context),
                void (*then)(struct exchange *exchange, void *context))
{
    if (size_bytes < ERRAND_MIN_BYTES) {
        work(exchange, context);
        then(exchange, context);
        return;
    }
    struct errand *errand = ARENA_NEW(exchange->arena, struct errand);
    *errand = (struct errand){exchange, context, work, then, {.work = run, .done = on_done}};
    timer_init(&errand->turn, exchange->site->runtime->scheduler, on_turn);
    timer_start(&errand->turn, 0);
    exchange->state = errand;
    exchange->on_gone = on_gone;
    exchange_hold(exchange);
}
