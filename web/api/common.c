/* web/api/common.c: addresses as text, and replies that come later. */
#include "web/api/common.h"

#include "broker/net/address.h"
#include "broker/request.h"

struct str joined_address(struct exchange *exchange, struct str host, int port)
{
    char *joined = address_join(arena_copy_str(exchange->arena, host).data, port);
    struct str address = arena_copy_str(exchange->arena, str_from(joined));
    free(joined);
    return address;
}

struct str advertised_address(struct exchange *exchange, const struct node *node, size_t listener)
{
    const struct origin origin = {.listener = listener, .local_host = exchange->peer.local_host};
    struct request *request = request_new(exchange->site->broker, &origin);
    struct endpoint endpoint = request_endpoint(request, node);
    struct str address = joined_address(exchange, endpoint.host, endpoint.port);
    request_free(request);
    return address;
}

struct pause {
    struct exchange *exchange;
    void (*proceed)(struct exchange *exchange, void *context);
    void *context;
    struct timer timer;
};

static void end_pause(struct exchange *exchange)
{
    struct pause *pause = exchange->state;
    exchange->on_gone = NULL;
    timer_stop(&pause->timer);
    pause->proceed(exchange, pause->context);
    exchange_release(exchange);
}

static void on_pause_over(struct timer *timer)
{
    end_pause(CONTAINER_OF(timer, struct pause, timer)->exchange);
}

void exchange_pause(struct exchange *exchange, int64_t delay_ms,
                    void (*proceed)(struct exchange *exchange, void *context), void *context)
{
    struct pause *pause = ARENA_NEW(exchange->arena, struct pause);
    *pause = (struct pause){exchange, proceed, context};
    timer_init(&pause->timer, exchange->site->runtime->scheduler, on_pause_over);
    timer_start(&pause->timer, delay_ms);
    exchange->state = pause;
    exchange->on_gone = end_pause;
    exchange_hold(exchange);
}
