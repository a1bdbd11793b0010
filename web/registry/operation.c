/* web/registry/operation.c: owns the registry, and moves operations from step to step. */
#include "web/registry/operation.h"

#include "protocol/security/openssl.h"
#include "web/authentication.h"
#include "web/registry/journal.h"
#include "web/registry/registry.h"
#include "web/registry/requests.h"

enum { MAX_QUERY_RESTARTS = 3 };

struct registry {
    struct follower follower;
    struct journal journal;
    struct list queries;
    struct list changes; /* Only the first is under way. */
    struct timer turn;
};

static void finish(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    void (*successor)(struct exchange * exchange) = operation->successor;
    void *context = operation->context;
    list_remove(&operation->link);
    list_remove(&operation->waiter.link);
    if (operation->registry != NULL && operation->is_change) {
        timer_start(&operation->registry->turn, 0);
    }
    study_free(operation->study);
    buffer_fini(&operation->change.batch);
    free(operation);
    if (exchange != NULL) {
        exchange->state = context;
        exchange->on_gone = NULL;
        if (exchange->reply == REPLY_IS_DUE && successor != NULL) {
            successor(exchange);
        } else if (exchange->reply == REPLY_IS_DUE) {
            exchange_reply_json(exchange, 200);
        }
        exchange_release(exchange);
    }
}

static void on_gone(struct exchange *exchange)
{
    struct operation *operation = exchange->state;
    operation->exchange = NULL;
    if (!operation->is_busy) {
        finish(operation);
    }
    exchange_release(exchange);
}

static void await_catalog(struct operation *operation,
                          void (*resume)(struct follower_waiter *waiter,
                                         const struct error *failure))
{
    operation->is_busy = true;
    operation->waiter.resume = resume;
    follower_await(&operation->registry->follower, &operation->waiter);
}

/* The change is stored, even if it could not be read back yet. */
static void on_read_back(struct follower_waiter *waiter, const struct error *failure)
{
    (void)failure;
    finish(CONTAINER_OF(waiter, struct operation, waiter));
}

/* A change is read back before its reply, so that the lookups after it need no broker. */
static void on_written(struct journal *journal, enum kafka_error outcome, struct str cause)
{
    struct registry *registry = CONTAINER_OF(journal, struct registry, journal);
    struct operation *operation = LIST_FIRST(&registry->changes, struct operation, link);
    if (outcome == KAFKA_NONE) {
        await_catalog(operation, on_read_back);
        return;
    }
    if (operation->exchange != NULL) {
        bool is_too_large =
            outcome == KAFKA_MESSAGE_TOO_LARGE || outcome == KAFKA_RECORD_LIST_TOO_LARGE;
        exchange_fail(operation->exchange, is_too_large ? ERROR_TOO_LARGE : ERROR_STORE,
                      "the change could not be written to %.*s: %.*s",
                      STR_ARG(journal_topic(journal->site)), STR_ARG(cause));
    }
    finish(operation);
}

/* A write that timed out may still come to count, and this change was decided without it. */
static void write_change(struct operation *operation)
{
    struct registry *registry = operation->registry;
    if (follower_expects_more(&registry->follower)) {
        exchange_fail(operation->exchange, ERROR_STORE,
                      "an earlier write to %.*s has not reached its replicas yet",
                      STR_ARG(journal_topic(registry->journal.site)));
        return;
    }
    operation->is_busy = true;
    journal_write(&registry->journal, batch_builder_finish(&operation->change.builder, NULL).bytes,
                  on_written);
}

static void run_step(struct operation *operation)
{
    const struct follower *follower = &operation->registry->follower;

    /* A query may answer from a moment ago, so that a stream of changes cannot starve it. */
    bool is_stale = operation->revision != follower->revision &&
                    (operation->is_change || operation->restarts++ < MAX_QUERY_RESTARTS);
    operation->revision = follower->revision;
    operation->change.timestamp_ms = clock_wall_ms(follower->site->runtime->clock);
    (is_stale ? operation->first_step : operation->next_step)(operation);

    if (!operation->is_busy && operation->change.batch.size > 0) {
        write_change(operation);
    }
    if (!operation->is_busy) {
        finish(operation);
    }
}

static void take_step(struct operation *operation);

static void on_caught_up(struct follower_waiter *waiter, const struct error *failure)
{
    struct operation *operation = CONTAINER_OF(waiter, struct operation, waiter);
    operation->is_busy = false;
    if (operation->exchange == NULL) {
        finish(operation);
    } else if (failure != NULL) {
        exchange_fail(operation->exchange, ERROR_STORE, "%s", failure->message);
        finish(operation);
    } else if (operation->is_change) {
        take_step(operation); /* It must know of what has come meanwhile, too. */
    } else {
        run_step(operation);
    }
}

static void take_step(struct operation *operation)
{
    struct error error;
    if (openssl_load(&error) < 0) {
        exchange_fail(operation->exchange, ERROR_STORE, "%s", error.message);
        finish(operation);
    } else if (follower_is_current(&operation->registry->follower)) {
        run_step(operation);
    } else {
        await_catalog(operation, on_caught_up);
    }
}

static void on_turn(struct timer *timer)
{
    struct registry *registry = CONTAINER_OF(timer, struct registry, turn);
    struct operation *first = LIST_FIRST(&registry->changes, struct operation, link);
    if (first != NULL && !first->is_busy) {
        take_step(first);
    }
}

static void run_study(struct job *job)
{
    study_run(CONTAINER_OF(job, struct operation, job)->study);
}

/* A store that closes waits for all jobs, so the next step is left to a turn of the loop. */
static void on_studied(struct job *job)
{
    struct operation *operation = CONTAINER_OF(job, struct operation, job);
    operation->is_on_worker = false;
    if (operation->registry != NULL) {
        timer_start(&operation->resumption, 0);
    } else {
        finish(operation);
    }
}

static void resume(struct timer *timer)
{
    struct operation *operation = CONTAINER_OF(timer, struct operation, resumption);
    operation->is_busy = false;
    study_record(operation->study);
    if (operation->exchange != NULL) {
        take_step(operation);
    } else {
        finish(operation);
    }
}

void operation_study(struct operation *operation, struct study *study,
                     void (*step)(struct operation *operation))
{
    study_free(operation->study);
    operation->study = study;
    operation->next_step = step;
    operation->is_busy = operation->is_on_worker = true;
    operation->job = (struct job){.work = run_study, .done = on_studied};
    executor_submit(operation->exchange->site->runtime->executor, LANE_BACKGROUND, &operation->job);
}

static struct operation *operation_new(struct exchange *exchange,
                                       void (*step)(struct operation *operation))
{
    struct operation *operation = NEW(struct operation);
    operation->exchange = exchange;
    operation->registry = exchange->site->registry;
    operation->catalog = &operation->registry->follower.catalog;
    operation->context = exchange->state;
    operation->first_step = operation->next_step = step;
    timer_init(&operation->resumption, exchange->site->runtime->scheduler, resume);
    exchange->state = operation;
    exchange->on_gone = on_gone;
    exchange_hold(exchange);
    return operation;
}

void operation_query(struct exchange *exchange, void (*step)(struct operation *operation))
{
    struct operation *operation = operation_new(exchange, step);
    list_append(&operation->registry->queries, &operation->link);
    take_step(operation);
}

void operation_change(struct exchange *exchange, void (*step)(struct operation *operation))
{
    struct str topic = journal_topic(exchange->site);
    if (!exchange_may(exchange, ACL_WRITE, ACL_TOPIC, topic)) {
        return;
    }
    struct operation *operation = operation_new(exchange, step);
    operation->is_change = true;
    list_append(&operation->registry->changes, &operation->link);
    timer_start(&operation->registry->turn, 0);
}

static void do_nothing(struct operation *operation)
{
    (void)operation;
}

void registry_await(struct exchange *exchange, void (*then)(struct exchange *exchange))
{
    struct operation *operation = operation_new(exchange, do_nothing);
    operation->successor = then;
    list_append(&operation->registry->queries, &operation->link);
    take_step(operation);
}

const struct catalog *registry_catalog(const struct exchange *exchange)
{
    return &exchange->site->registry->follower.catalog;
}

struct registry *registry_new(struct site *site)
{
    struct registry *registry = NEW(struct registry);
    follower_init(&registry->follower, site);
    registry->journal.site = site;
    list_init(&registry->queries);
    list_init(&registry->changes);
    timer_init(&registry->turn, site->runtime->scheduler, on_turn);
    return registry;
}

void registry_free(struct registry *registry)
{
    journal_fini(&registry->journal);
    follower_fini(&registry->follower);
    timer_stop(&registry->turn);
    list_splice(&registry->queries, &registry->changes);
    struct operation *operation;
    while ((operation = LIST_POP(&registry->queries, struct operation, link)) != NULL) {
        operation->registry = NULL;
        timer_stop(&operation->resumption);
        if (!operation->is_on_worker) {
            finish(operation);
        }
    }
    free(registry);
}
