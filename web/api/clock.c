/* /api/v1/clock: shows and moves the broker's clock. */
#include "broker/control/advance.h"
#include "web/input.h"
#include "web/routes.h"

struct mover {
    struct advance advance;
    struct exchange *exchange;
};

static void get_clock(struct exchange *exchange)
{
    const struct clock *clock = exchange->site->runtime->clock;
    int64_t advanced_ms = clock_advanced_ms(clock);
    json_begin_object(&exchange->json, NULL);
    json_put_int(&exchange->json, "time_ms", saturating_add(clock_wall_ms(clock), advanced_ms));
    json_put_int(&exchange->json, "advanced_ms", advanced_ms);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

static void on_advanced(struct advance *advance, int rc)
{
    struct exchange *exchange = CONTAINER_OF(advance, struct mover, advance)->exchange;
    if (rc == -ECANCELED) {
        exchange_fail(exchange, 409, "the broker was reset or restored meanwhile");
    } else if (rc < 0) {
        exchange_fail(exchange, 500, "the clock has moved, but cleaning a log failed: %s",
                      strerror(-rc));
    } else {
        get_clock(exchange);
    }
    exchange_release(exchange);
}

static void on_gone(struct exchange *exchange)
{
    struct mover *mover = exchange->state;
    advance_abandon(&mover->advance);
    exchange_release(exchange);
}

static void advance_clock(struct exchange *exchange)
{
    int64_t by_ms;
    json_t *body = input_body(exchange);
    if (body == NULL || !input_has_only(exchange, body, "by_ms") ||
        !input_int(exchange, body, "by_ms", INPUT_REQUIRED, 0, ADVANCE_MAX_MS, &by_ms)) {
        return;
    }
    if (advance_is_exhausted(exchange->site->broker)) {
        exchange_fail(exchange, 409,
                      "the clock has been moved %d times; reset or restart the broker",
                      ADVANCES_MAX);
        return;
    }
    struct mover *mover = ARENA_NEW(exchange->arena, struct mover);
    mover->exchange = exchange;
    exchange->state = mover;
    exchange->on_gone = on_gone;
    exchange_hold(exchange);
    advance_start(&mover->advance, exchange->site->broker, by_ms, on_advanced);
}

static const struct route routes[] = {
    {"GET", "/api/v1/clock", get_clock},
    {"POST", "/api/v1/clock/advance", advance_clock},
};

const struct route_table clock_routes = {ROUTES(routes)};
