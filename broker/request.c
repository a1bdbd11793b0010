/* broker/request.c: a request's memory, its holds, and the waits that any handler may need. */
#include "broker/control/control.h"
#include "broker/dispatch.h"
#include "storage/log.h"

/* A Produce or a commit for one partition fits, with its reply. */
enum { INLINE_ARENA_BYTES = 640 };

struct request_block {
    struct request request;
    struct arena arena;
    _Alignas(max_align_t) uint8_t memory[INLINE_ARENA_BYTES];
};

_Static_assert(sizeof(struct request_block) <= 1024, "glibc's fastest cache ends at 1 KiB");

struct held_range {
    struct log_range range;
    struct held_range *next;
};

struct sync_wait {
    struct log_waiter waiter;
    struct request *request;
    enum kafka_error *error;
};

struct delay {
    struct timer timer;
    struct request *request;
    void (*resume)(void *context); /* May be NULL. */
    void *context;
};

struct request *request_new(struct broker *broker, const struct origin *origin)
{
    struct request_block *block = xmalloc(sizeof *block);
    struct request *request = &block->request;

    arena_init(&block->arena, block->memory, sizeof block->memory);
    *request = (struct request){
        .broker = broker, .origin = *origin, .arena = &block->arena, .client_id = STR("")};
    request->origin.principal = arena_copy_str(request->arena, origin->principal);
    request->origin.client_host = arena_copy_str(request->arena, origin->client_host);
    request->origin.local_host = arena_copy_str(request->arena, origin->local_host);
    return request;
}

bool request_drop_ranges(struct request *request)
{
    bool had_any = request->ranges != NULL;
    for (; request->ranges != NULL; request->ranges = request->ranges->next) {
        log_range_release(&request->ranges->range);
    }
    return had_any;
}

void request_free(struct request *request)
{
    ASSERT(request->holds == 0);
    (void)request_drop_ranges(request);
    arena_fini(request->arena);
    free(CONTAINER_OF(request, struct request_block, request));
}

void request_abandon(struct request *request)
{
    request->is_abandoned = true;
    if (request->on_abandon != NULL) {
        request->on_abandon(request);
    }
}

void request_hold(struct request *request)
{
    request->holds++;
}

void request_release(struct request *request)
{
    ASSERT(request->holds > 0);
    if (UNLIKELY(request->on_worked != NULL) && request->holds == 1) {
        void (*on_worked)(struct request *) = request->on_worked;
        request->on_worked = NULL;
        on_worked(request);
    }
    if (--request->holds == 0) {
        request->on_complete(request);
    }
}

static void end_delay(struct request *request)
{
    timer_stop(&((struct delay *)request->waiter)->timer);
    request->on_abandon = NULL;
    request_release(request);
}

static void on_delay_over(struct timer *timer)
{
    struct delay *delay = CONTAINER_OF(timer, struct delay, timer);
    delay->request->on_abandon = NULL;
    if (delay->resume != NULL) {
        delay->resume(delay->context);
    }
    request_release(delay->request);
}

void request_delay(struct request *request, int64_t delay_ms)
{
    struct delay *delay = ARENA_NEW(request->arena, struct delay);
    delay->request = request;
    request->waiter = delay;
    request->on_abandon = end_delay;
    request_hold(request);
    timer_init(&delay->timer, request->broker->runtime->scheduler, on_delay_over);
    timer_start(&delay->timer, delay_ms);
}

void request_yield(struct request *request, void (*resume)(void *context), void *context)
{
    request_delay(request, 0);
    struct delay *delay = request->waiter;
    delay->resume = resume;
    delay->context = context;
}

void request_fail(struct request *request, enum kafka_error error)
{
    request->resp = message_new(&request->api->schema->response, request->arena);
    request->api->fail(request, error);
}

void request_hang_up(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    request->hang_up_reason = arena_vformat(request->arena, format, arguments);
    va_end(arguments);
    request->outcome = REQUEST_HANGS_UP;
}

static void on_synced(struct log_waiter *waiter, int rc)
{
    struct sync_wait *wait = CONTAINER_OF(waiter, struct sync_wait, waiter);
    if (rc < 0) {
        *wait->error = rc == -ENOENT ? KAFKA_NOT_LEADER_OR_FOLLOWER : KAFKA_STORAGE_ERROR;
    }
    request_release(wait->request);
}

void request_await_sync(struct request *request, struct log *log, enum kafka_error *error)
{
    struct sync_wait *wait = ARENA_NEW(request->arena, struct sync_wait);
    wait->waiter.done = on_synced;
    wait->request = request;
    wait->error = error;
    request_hold(request);
    log_await_sync(log, &wait->waiter);
}

void request_await_flush(struct request *request, struct log *log, enum kafka_error *error)
{
    if (log_needs_sync(log)) {
        request_await_sync(request, log, error);
    }
}

struct records request_attach_range(struct request *request, struct log_range *range)
{
    if (range->segment == NULL) {
        return records_in_memory(BYTES(""));
    }
    struct held_range *held = arena_take(request->arena, sizeof *held);
    *held = (struct held_range){*range, request->ranges};
    *range = (struct log_range){0};
    request->ranges = held;
    return records_in_file(&held->range, held->range.position, held->range.size_bytes);
}

struct endpoint request_endpoint(const struct request *request, const struct node *node)
{
    const struct broker *broker = request->broker;
    const struct listener_config *listener = &broker->config->listeners[request->origin.listener];
    int32_t position = (int32_t)(node - broker->nodes.items);

    const struct advertisement *replacement =
        advertised_find(&broker->control->advertised, node, request->origin.listener);
    if (replacement != NULL) {
        return (struct endpoint){arena_copy_str(request->arena, replacement->host),
                                 replacement->port};
    }
    return (struct endpoint){
        .host = listener->advertised_host.data != NULL
                    ? arena_copy_str(request->arena, listener->advertised_host)
                    : request->origin.local_host,
        .port = listener->advertised_port != 0 ? listener->advertised_port + position
                                               : node->ports[request->origin.listener],
    };
}
