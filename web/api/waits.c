/* GET /api/v1/wait/...: answers once a condition holds, or says at the timeout what holds instead.
 */
#include "broker/control/control.h"
#include "broker/control/wait.h"
#include "web/input.h"
#include "web/routes.h"

enum { DEFAULT_TIMEOUT_MS = 30000, MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000 };

/* Not 408, which browsers and some clients answer by asking again. */
enum { STATUS_TIMED_OUT = 504 };

struct waiter {
    struct exchange *exchange;
    struct wait wait;
    int64_t started_ms;
    bool is_overdue;
    struct control_watcher watcher;
    struct timer deadline;
    struct timer nudge; /* Keeps the loop turning while there is more to read. */
};

static void finish(struct exchange *exchange)
{
    struct waiter *waiter = exchange->state;
    list_remove(&waiter->watcher.link);
    timer_stop(&waiter->deadline);
    timer_stop(&waiter->nudge);
    wait_fini(&waiter->wait);
    exchange->on_gone = NULL;
    exchange_release(exchange);
}

static void look(struct control_watcher *watcher)
{
    struct waiter *waiter = CONTAINER_OF(watcher, struct waiter, watcher);
    struct exchange *exchange = waiter->exchange;
    enum wait_verdict verdict = wait_look(&waiter->wait);
    const char *finding = buffer_text(&waiter->wait.finding);

    if (verdict == WAIT_NEEDS_TIME) {
        timer_start(&waiter->nudge, 0);
    } else if (verdict == WAIT_IS_MET) {
        json_begin_object(&exchange->json, NULL);
        json_put_text(&exchange->json, "message", finding);
        json_put_int(&exchange->json, "waited_ms",
                     clock_monotonic_ms(exchange->site->runtime->clock) - waiter->started_ms);
        json_end_object(&exchange->json);
        exchange_reply_json(exchange, 200);
        finish(exchange);
    } else if (waiter->is_overdue) {
        exchange_fail(exchange, STATUS_TIMED_OUT, "timed out: %s", finding);
        finish(exchange);
    }
}

/* Watchers look after every round of timers. */
static void on_nudge(struct timer *timer)
{
    (void)timer;
}

static void on_deadline(struct timer *timer)
{
    CONTAINER_OF(timer, struct waiter, deadline)->is_overdue = true;
}

static void start(struct exchange *exchange, enum wait_kind kind, struct str name, int64_t count)
{
    struct site *site = exchange->site;
    int64_t timeout_ms = DEFAULT_TIMEOUT_MS;
    if (!input_query_int(exchange, "timeout_ms", 0, MAX_TIMEOUT_MS, &timeout_ms)) {
        return;
    }
    struct waiter *waiter = ARENA_NEW(exchange->arena, struct waiter);
    waiter->exchange = exchange;
    waiter->wait = (struct wait){site->broker, kind, name, count};
    waiter->started_ms = clock_monotonic_ms(site->runtime->clock);
    waiter->watcher.look = look;
    timer_init(&waiter->nudge, site->runtime->scheduler, on_nudge);
    timer_init(&waiter->deadline, site->runtime->scheduler, on_deadline);
    timer_start(&waiter->deadline, timeout_ms);
    list_append(&site->broker->control->watchers, &waiter->watcher.link);
    exchange->state = waiter;
    exchange->on_gone = finish;
    exchange_hold(exchange);
}

static void wait_ready(struct exchange *exchange)
{
    start(exchange, WAIT_READY, STR_NULL, 0);
}

static void wait_records(struct exchange *exchange)
{
    int64_t count = 1;
    if (input_query_int(exchange, "count", 0, INT64_MAX, &count)) {
        start(exchange, WAIT_RECORDS, exchange_parameter(exchange, "topic"), count);
    }
}

static void wait_assigned(struct exchange *exchange)
{
    int64_t members = 1;
    if (input_query_int(exchange, "members", 1, INT32_MAX, &members)) {
        start(exchange, WAIT_ASSIGNED, exchange_parameter(exchange, "group"), members);
    }
}

static void wait_caught_up(struct exchange *exchange)
{
    start(exchange, WAIT_CAUGHT_UP, exchange_parameter(exchange, "group"), 0);
}

static const struct route routes[] = {
    {"GET", "/api/v1/wait/ready", wait_ready, "timeout_ms"},
    {"GET", "/api/v1/wait/records/{topic}", wait_records, "count timeout_ms"},
    {"GET", "/api/v1/wait/assigned/{group}", wait_assigned, "members timeout_ms"},
    {"GET", "/api/v1/wait/caught-up/{group}", wait_caught_up, "timeout_ms"},
};

const struct route_table wait_routes = {ROUTES(routes)};
