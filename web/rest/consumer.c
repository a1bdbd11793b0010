/* web/rest/consumer.c: the lifetime of consumer instances, and the order of their work. */
#include "web/rest/consumer.h"

#include "broker/control/control.h"
#include "protocol/messages/find_coordinator.h"
#include "web/rest/rest.h"

static struct str key_of(struct arena *arena, struct str group, struct str name)
{
    return arena_format(arena, "%zu:%.*s%.*s", group.size, STR_ARG(group), STR_ARG(name));
}

struct task *consumer_task(const struct consumer *consumer)
{
    return LIST_FIRST(&consumer->tasks, struct task, link);
}

static void postpone_expiry(struct consumer *consumer)
{
    timer_start(&consumer->expiry, consumer->site->broker->config->rest_instance_timeout_ms);
}

void task_finish(struct task *task)
{
    struct consumer *consumer = task->consumer;
    /* The answer to a call of this task must not be taken for the next one's. */
    if (task == consumer_task(consumer) && !consumer->must_leave &&
        !(consumer->must_join && task->is_poll)) {
        consumer_interrupt(consumer);
    }
    list_remove(&task->link);
    timer_stop(&task->deadline);
    postpone_expiry(consumer);
    task->exchange->on_gone = NULL;
    exchange_release(task->exchange);
}

void task_acknowledge(struct task *task)
{
    exchange_reply(task->exchange, 204, NULL, BYTES_NULL);
    task_finish(task);
}

static void on_deadline(struct timer *timer)
{
    struct task *task = CONTAINER_OF(timer, struct task, deadline);
    if (task->is_poll) {
        json_put_raw(&task->exchange->json, NULL, STR("[]"));
        exchange_reply_json(task->exchange, 200);
    } else {
        rest_fail(task->exchange, KAFKA_REQUEST_TIMED_OUT, task->consumer->group, STR_NULL);
    }
    task_finish(task);
}

static void on_gone(struct exchange *exchange)
{
    task_finish(exchange->state);
}

struct task *task_add(struct consumer *consumer, struct exchange *exchange, int64_t timeout_ms,
                      void (*step)(struct task *task))
{
    struct runtime *runtime = consumer->site->runtime;
    struct task *task = ARENA_NEW(exchange->arena, struct task);
    *task = (struct task){.consumer = consumer, .exchange = exchange, .step = step};
    timer_init(&task->deadline, runtime->scheduler, on_deadline);
    timer_start(&task->deadline, timeout_ms);
    list_append(&consumer->tasks, &task->link);
    exchange->state = task;
    exchange->on_gone = on_gone;
    exchange_hold(exchange);
    consumer_resume(consumer, 0);
    return task;
}

void consumer_resume(struct consumer *consumer, int64_t delay_ms)
{
    timer_start(&consumer->resumption, delay_ms);
}

void consumer_interrupt(struct consumer *consumer)
{
    if (consumer->call != NULL) {
        kafka_call_cancel(consumer->call);
        consumer->call = NULL;
    }
    consumer_resume(consumer, 0);
}

struct kafka_call *consumer_side_call(struct consumer *consumer, int16_t key, int16_t version)
{
    struct kafka_call *call =
        kafka_call_new(consumer->site, consumer->peer, consumer->principal, key, version);
    call->context = consumer;
    call->is_client = true;
    return call;
}

struct kafka_call *consumer_call(struct consumer *consumer, int16_t key, int16_t version)
{
    ASSERT(consumer->call == NULL);
    consumer->call = consumer_side_call(consumer, key, version);
    return consumer->call;
}

struct consumer *consumer_answered(struct kafka_call *call)
{
    struct consumer *consumer = call->context;
    consumer->call = NULL;
    consumer_resume(consumer, 0);
    if (call->resp == NULL) {
        consumer_accepts(consumer, KAFKA_NETWORK_EXCEPTION, STR_NULL);
    }
    return consumer;
}

bool consumer_accepts(struct consumer *consumer, enum kafka_error error, struct str about)
{
    struct task *task = consumer_task(consumer);
    if (error == KAFKA_NONE) {
        return true;
    }
    if (rest_is_retriable(error)) {
        consumer->coordinator = NO_NODE;
        consumer->has_metadata = false;
    } else if (task != NULL && !consumer->must_leave) {
        rest_fail(task->exchange, error, about, STR_NULL);
        task_finish(task);
    }
    /* Leaving is tried once. If it fails, the session runs out. */
    if (consumer->must_leave && error != KAFKA_NOT_COORDINATOR) {
        consumer->has_uncommitted = false;
        str_free(&consumer->member_id);
    }
    consumer_resume(consumer, REST_RETRY_MS);
    return false;
}

static void on_coordinator(struct kafka_call *call)
{
    struct consumer *consumer = consumer_answered(call);
    const struct find_coordinator_resp *resp = call->resp;
    if (resp != NULL && consumer_accepts(consumer, resp->error, consumer->group)) {
        consumer->coordinator = resp->node_id;
    }
}

bool consumer_has_coordinator(struct consumer *consumer)
{
    if (consumer->coordinator == NO_NODE) {
        struct kafka_call *call = consumer_call(consumer, API_FIND_COORDINATOR, 3);
        ((struct find_coordinator_req *)call->req)->key =
            arena_copy_str(call->arena, consumer->group);
        kafka_call_start(call, ANY_NODE, on_coordinator);
    }
    return consumer->coordinator != NO_NODE;
}

bool consumer_is_outdated(const struct consumer *consumer)
{
    return consumer->store_generation != consumer->site->broker->control->store_generation;
}

static void fail_tasks(struct consumer *consumer)
{
    for (struct task *task; (task = consumer_task(consumer)) != NULL;) {
        exchange_fail(task->exchange, REST_NO_INSTANCE, "Consumer instance not found.");
        task_finish(task);
    }
}

static void advance(struct timer *timer)
{
    struct consumer *consumer = CONTAINER_OF(timer, struct consumer, resumption);
    struct task *task = consumer_task(consumer);
    bool is_member = consumer->member_id.data != NULL;
    /* As in Kafka's consumer, it is a poll that first joins the group. */
    bool joins = consumer->must_join && (is_member || (task != NULL && task->is_poll));

    if (consumer_is_outdated(consumer)) {
        consumer_free(consumer);
        return;
    }
    if (consumer->call != NULL) {
        return;
    }
    if ((consumer->must_leave || joins) && consumer->commits_automatically &&
        consumer->has_uncommitted) {
        consumer_commit_positions(consumer);
    } else if (consumer->must_leave && is_member) {
        consumer_leave(consumer);
    } else if (consumer->must_leave) {
        consumer_assign(consumer, NULL, 0);
        consumer->must_leave = false;
        consumer_resume(consumer, 0);
    } else if (joins) {
        consumer_join(consumer);
    } else if (task != NULL) {
        task->step(task);
    } else if (consumer->is_deleted) {
        consumer_free(consumer);
    } else if (is_member) {
        consumer_has_coordinator(consumer); /* For the heartbeats. */
    }
}

void consumer_delete(struct consumer *consumer)
{
    map_remove(&consumer->site->rest->consumers, str_bytes(consumer->key));
    fail_tasks(consumer);
    consumer->is_deleted = consumer->must_leave = true;
    consumer->must_join = false;
    consumer_interrupt(consumer);
}

static void on_expiry(struct timer *timer)
{
    struct consumer *consumer = CONTAINER_OF(timer, struct consumer, expiry);
    if (consumer_task(consumer) == NULL && !consumer->is_deleted) {
        consumer_delete(consumer);
    }
}

static struct consumer *look_up(struct rest *rest, struct str key)
{
    struct consumer *consumer = map_get(&rest->consumers, str_bytes(key));
    if (consumer != NULL && consumer_is_outdated(consumer)) {
        consumer_free(consumer);
        return NULL;
    }
    return consumer;
}

struct consumer *consumer_new(struct exchange *exchange, struct str group, struct str name)
{
    struct site *site = exchange->site;
    if (look_up(site->rest, key_of(exchange->arena, group, name)) != NULL) {
        return NULL;
    }
    struct consumer *consumer = NEW(struct consumer);
    struct arena *arena = &consumer->arena;
    consumer->site = site;
    consumer->key = key_of(arena, group, name);
    consumer->group = arena_copy_str(arena, group);
    consumer->principal = arena_copy_str(arena, exchange->principal);
    consumer->peer = (struct peer){arena_copy_str(arena, exchange->peer.client_host),
                                   arena_copy_str(arena, exchange->peer.local_host)};
    consumer->store_generation = site->broker->control->store_generation;
    consumer->coordinator = NO_NODE;
    consumer->generation = -1;
    list_init(&consumer->tasks);
    timer_init(&consumer->resumption, site->runtime->scheduler, advance);
    timer_init(&consumer->heartbeat, site->runtime->scheduler, consumer_send_heartbeat);
    timer_init(&consumer->expiry, site->runtime->scheduler, on_expiry);
    postpone_expiry(consumer);
    map_put(&site->rest->consumers, str_bytes(consumer->key), consumer);
    list_append(&site->rest->all, &consumer->link);
    return consumer;
}

struct consumer *consumer_find(struct exchange *exchange)
{
    struct str key = key_of(exchange->arena, exchange_parameter(exchange, "group"),
                            exchange_parameter(exchange, "instance"));
    struct consumer *consumer = look_up(exchange->site->rest, key);
    rest_choose_media_type(exchange, FORMAT_UNSTATED);
    /* It acts with its creator's rights, so nobody else may use it. */
    if (consumer == NULL || !str_equal(consumer->principal, exchange->principal)) {
        exchange_fail(exchange, REST_NO_INSTANCE, "Consumer instance not found.");
        return NULL;
    }
    postpone_expiry(consumer);
    return consumer;
}

void consumer_free(struct consumer *consumer)
{
    if (!consumer->is_deleted) {
        map_remove(&consumer->site->rest->consumers, str_bytes(consumer->key));
    }
    list_remove(&consumer->link);
    fail_tasks(consumer);
    consumer_interrupt(consumer);
    if (consumer->heartbeat_call != NULL) {
        kafka_call_cancel(consumer->heartbeat_call);
    }
    timer_stop(&consumer->resumption);
    timer_stop(&consumer->heartbeat);
    timer_stop(&consumer->expiry);
    consumer_assign(consumer, NULL, 0);
    consumer_set_topics(consumer, NULL, 0);
    pattern_free(consumer->pattern);
    str_free(&consumer->member_id);
    arena_fini(&consumer->join_arena);
    arena_fini(&consumer->arena);
    free(consumer);
}

struct rest *rest_new(void)
{
    struct rest *rest = NEW(struct rest);
    list_init(&rest->all);
    return rest;
}

void rest_free(struct rest *rest)
{
    LIST_FOR_EACH_SAFE (&rest->all, struct consumer, link, consumer) {
        consumer_free(consumer);
    }
    map_fini(&rest->consumers);
    free(rest);
}
