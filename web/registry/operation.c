/* web/registry/operation.c: owns the registry, and moves operations from step to step. */
#include "web/registry/operation.h"

#include "protocol/security/openssl.h"
#include "web/authentication.h"
#include "web/registry/journal.h"
#include "web/registry/registry.h"
#include "web/registry/requests.h"

enum { MAX_QUERY_RESTARTS = 3 };

struct registry {
    struct journal journal;
    struct list queries;
    struct list changes; /* Only the first is under way. */
    struct timer turn;
};

static void finish(struct operation *operation)
{
    struct exchange *exchange = operation->exchange;
    list_remove(&operation->link);
    if (operation->registry != NULL && operation->is_change) {
        timer_start(&operation->registry->turn, 0);
    }
    study_free(operation->study);
    buffer_fini(&operation->change.batch);
    free(operation);
    if (exchange != NULL) {
        if (exchange->reply == REPLY_IS_DUE) {
            exchange_reply_json(exchange, 200);
        }
        exchange->on_gone = NULL;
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

static void on_written(struct journal *journal, enum kafka_error outcome)
{
    struct registry *registry = CONTAINER_OF(journal, struct registry, journal);
    struct operation *operation = LIST_FIRST(&registry->changes, struct operation, link);
    if (outcome != KAFKA_NONE && operation->exchange != NULL) {
        bool is_too_large =
            outcome == KAFKA_MESSAGE_TOO_LARGE || outcome == KAFKA_RECORD_LIST_TOO_LARGE;
        exchange_fail(operation->exchange, is_too_large ? ERROR_TOO_LARGE : ERROR_STORE,
                      "the change could not be written to %.*s: %s",
                      STR_ARG(journal->site->broker->config->http.schemas_topic),
                      kafka_error_name(outcome));
    }
    finish(operation);
}

static void take_step(struct operation *operation, void (*step)(struct operation *operation))
{
    struct journal *journal = &operation->registry->journal;
    struct change *change = &operation->change;

    if (registry_catalog(operation->exchange) != NULL) {
        /* A query may answer from a moment ago, so that a stream of changes cannot starve it. */
        bool is_stale = operation->revision != journal->revision &&
                        (operation->is_change || operation->restarts++ < MAX_QUERY_RESTARTS);
        operation->revision = journal->revision;
        change->timestamp_ms = clock_wall_ms(journal->site->runtime->clock);
        (is_stale ? operation->first_step : step)(operation);
    }
    if (!operation->is_busy && change->batch.size > 0) {
        operation->is_busy = true;
        journal_write(journal, batch_builder_finish(&change->builder, NULL).bytes, on_written);
    }
    if (!operation->is_busy) {
        finish(operation);
    }
}

static void on_turn(struct timer *timer)
{
    struct registry *registry = CONTAINER_OF(timer, struct registry, turn);
    struct operation *first = LIST_FIRST(&registry->changes, struct operation, link);
    if (first != NULL && !first->is_busy) {
        take_step(first, first->first_step);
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
        take_step(operation, operation->next_step);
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
    operation->is_busy = true;
    operation->job = (struct job){.work = run_study, .done = on_studied};
    executor_submit(operation->exchange->site->runtime->executor, LANE_BACKGROUND, &operation->job);
}

static struct operation *operation_new(struct exchange *exchange,
                                       void (*step)(struct operation *operation))
{
    struct operation *operation = NEW(struct operation);
    operation->exchange = exchange;
    operation->registry = exchange->site->registry;
    operation->catalog = &operation->registry->journal.catalog;
    operation->first_step = step;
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
    take_step(operation, step);
}

void operation_change(struct exchange *exchange, void (*step)(struct operation *operation))
{
    struct str topic = exchange->site->broker->config->http.schemas_topic;
    if (!exchange_may(exchange, ACL_WRITE, ACL_TOPIC, topic)) {
        return;
    }
    struct operation *operation = operation_new(exchange, step);
    operation->is_change = true;
    list_append(&operation->registry->changes, &operation->link);
    timer_start(&operation->registry->turn, 0);
}

struct catalog *registry_catalog(struct exchange *exchange)
{
    struct journal *journal = &exchange->site->registry->journal;
    struct error error;
    if (openssl_load(&error) < 0 || journal_catch_up(journal, &error) < 0) {
        exchange_fail(exchange, ERROR_STORE, "%s", error.message);
        return NULL;
    }
    return &journal->catalog;
}

struct registry *registry_new(struct site *site)
{
    struct registry *registry = NEW(struct registry);
    journal_init(&registry->journal, site);
    list_init(&registry->queries);
    list_init(&registry->changes);
    timer_init(&registry->turn, site->runtime->scheduler, on_turn);
    return registry;
}

void registry_free(struct registry *registry)
{
    journal_fini(&registry->journal);
    timer_stop(&registry->turn);
    list_splice(&registry->queries, &registry->changes);
    struct operation *operation;
    while ((operation = LIST_POP(&registry->queries, struct operation, link)) != NULL) {
        bool is_on_worker =
            operation->change.batch.size == 0 && !timer_is_running(&operation->resumption);
        operation->registry = NULL;
        timer_stop(&operation->resumption);
        if (!is_on_worker) {
            finish(operation);
        }
    }
    free(registry);
}
