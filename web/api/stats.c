/* GET /api/v1/stats: the figures of each client id, since the start or for the next while. */
#include "broker/control/stats.h"

#include "web/api/common.h"
#include "web/input.h"
#include "web/routes.h"

enum { MAX_WINDOW_MS = 3600000 };

static void reply(struct exchange *exchange, void *mark)
{
    stats_write(&exchange->json, exchange->site->broker->control, mark);
    exchange_reply_json(exchange, 200);
}

static void free_mark(void *mark)
{
    stats_mark_free(mark);
}

static void get_stats(struct exchange *exchange)
{
    int64_t window_ms = 0;
    if (!input_query_int(exchange, "window_ms", 1, MAX_WINDOW_MS, &window_ms)) {
        return;
    }
    if (window_ms == 0) {
        reply(exchange, NULL);
        return;
    }
    struct stats_mark *mark = stats_mark_new(exchange->site->broker->control);
    exchange_defer(exchange, free_mark, mark);
    exchange_pause(exchange, window_ms, reply, mark);
}

static const struct route routes[] = {
    {"GET", "/api/v1/stats", get_stats, "window_ms"},
};

const struct route_table stats_routes = {ROUTES(routes)};
