/* storage/cleaner/cleaner.c: decides when each log is examined, and shares out the workers.
 *
 * Whatever may give a log something to do, an event or its alarm, enrols it in a rota. Each rota
 * ticks at its own pace, but only while it has members, and then makes them due. Examining a due
 * log does its retention, starts its compaction and sets its alarm. */
#include "storage/cleaner/cleaner.h"

#include "storage/cleaner/compaction.h"
#include "storage/cleaner/policy.h"
#include "storage/cleaner/retention.h"
#include "storage/internal.h"

enum {
    PROMPT_INTERVAL_MS = 200,
    LOGS_PER_TURN = 64, /* Examining one may load it, and the sockets must not wait long. */
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 600000,
    /* A pass that only removes tombstones reads the whole log, and another may be due at once. This
     * holds such passes to a tenth of a worker's time. */
    REST_PER_BUSY_MS = 9,
    /* One stamps the tombstones, and one removes them. More would be for records that came later.
     */
    COMPACTIONS_TO_CATCH_UP = 2,
};

enum pace { PACE_PROMPT, PACE_COMPACTION, PACE_RETENTION, PACE_COUNT };

struct rota {
    struct cleaner *cleaner;
    struct list members;
    struct timer tick;
};

struct cleaner {
    struct storage_observer observer;
    struct storage *storage;
    int64_t started_ms;

    struct rota rotas[PACE_COUNT];
    struct list due;
    struct timer turn; /* Examines those, and completes waiters. */
    struct list queue; /* Logs that wait for a worker. */
    int32_t running_count;

    struct list catch_up_waiters;
    size_t behind_count;
    int catch_up_rc;
    struct list orphans; /* Waiters whose log has closed. */
};

struct cleaner_log {
    struct cleaner *cleaner;
    struct log *log;  /* NULL once it has closed, while a compaction winds down. */
    struct list link; /* In a rota, or due. */
    struct list queue_link;
    struct timer alarm;

    struct compaction *compaction;
    int64_t rest_until_ms;
    int64_t retry_ms; /* The pause after the last failure; 0 if that has been overcome. */
    int64_t retry_at_ms;

    struct list requests; /* Of cleaner_compact_now, for the next compaction. */
    struct list served;   /* For the running one. */
    bool behind;          /* cleaner_catch_up waits for it. */
    int catch_up_compactions;
};

static int64_t now_ms(const struct cleaner *cleaner)
{
    return clock_monotonic_ms(cleaner->storage->runtime->clock);
}

static int32_t worker_count(const struct broker_config *config)
{
    return config->log_cleaner_enable ? config->log_cleaner_threads : 0;
}

static bool is_compacted(const struct log *log)
{
    return log->config->cleanup_compact && worker_count(log->storage->config) > 0;
}

/* A waiter may start waiting again, or cancel another. */
static void complete(struct list *waiters, int rc)
{
    struct list taken;
    list_init(&taken);
    list_splice(&taken, waiters);
    for (struct log_waiter *waiter; (waiter = LIST_POP(&taken, struct log_waiter, link)) != NULL;) {
        waiter->done(waiter, rc);
    }
}

/* Rotas */

static void request_turn(struct cleaner *cleaner)
{
    if (!cleaner->storage->closing) {
        timer_start(&cleaner->turn, 0);
    }
}

static void make_due(struct cleaner_log *entry)
{
    list_remove(&entry->link);
    list_append(&entry->cleaner->due, &entry->link);
    request_turn(entry->cleaner);
}

static enum pace pace_of(const struct log *log)
{
    if (log->config->prompt_cleanup) {
        return PACE_PROMPT;
    }
    /* As in Kafka, this is also the pace of their retention. */
    return is_compacted(log) ? PACE_COMPACTION : PACE_RETENTION;
}

/* The ticks keep to the times they would have if they never paused. */
static int64_t until_tick_ms(const struct cleaner *cleaner, enum pace pace)
{
    const struct broker_config *config = cleaner->storage->config;
    int64_t elapsed_ms = now_ms(cleaner) - cleaner->started_ms;
    int64_t interval_ms = PROMPT_INTERVAL_MS;

    if (pace == PACE_COMPACTION) {
        interval_ms = MAX(config->log_cleaner_backoff_ms, 1);
    } else if (pace == PACE_RETENTION) {
        interval_ms = config->log_retention_check_interval_ms;
        elapsed_ms -= config->log_initial_task_delay_ms;
    }
    return elapsed_ms < 0 ? -elapsed_ms : interval_ms - elapsed_ms % interval_ms;
}

static void enrol(struct cleaner_log *entry)
{
    if (LIKELY(list_is_linked(&entry->link))) {
        return;
    }
    enum pace pace = pace_of(entry->log);
    struct rota *rota = &entry->cleaner->rotas[pace];

    list_append(&rota->members, &entry->link);
    if (!timer_is_running(&rota->tick)) {
        timer_start(&rota->tick, until_tick_ms(entry->cleaner, pace));
    }
}

static void on_tick(struct timer *timer)
{
    struct rota *rota = CONTAINER_OF(timer, struct rota, tick);
    list_splice(&rota->cleaner->due, &rota->members);
    request_turn(rota->cleaner);
}

static void on_alarm(struct timer *timer)
{
    enrol(CONTAINER_OF(timer, struct cleaner_log, alarm));
}

/* Outcomes */

static bool is_awaited(const struct cleaner_log *entry)
{
    return entry->behind || !list_is_empty(&entry->requests);
}

static void mark_caught_up(struct cleaner_log *entry, int rc)
{
    struct cleaner *cleaner = entry->cleaner;
    if (entry->behind) {
        entry->behind = false;
        cleaner->behind_count--;
        cleaner->catch_up_rc = cleaner->catch_up_rc < 0 ? cleaner->catch_up_rc : rc;
        request_turn(cleaner);
    }
}

/* A log that went offline has said so itself, and stays so. */
static void note_failure(struct cleaner_log *entry, int rc, const struct error *error)
{
    mark_caught_up(entry, rc);
    if (entry->log->offline) {
        return;
    }
    int64_t doubled_ms = MAX(entry->retry_ms * 2, FIRST_RETRY_MS);
    entry->retry_ms = MIN(doubled_ms, LONGEST_RETRY_MS);
    entry->retry_at_ms = now_ms(entry->cleaner) + entry->retry_ms;
    logger_warn(entry->cleaner->storage->runtime->logger,
                "cannot clean %s, and will try again in %lld s: %s", entry->log->name,
                (long long)(entry->retry_ms / 1000), error->message);
}

/* Compacting */

static void on_compacted(struct compaction *compaction, int rc)
{
    struct cleaner_log *entry = compaction->context;
    struct cleaner *cleaner = entry->cleaner;

    entry->compaction = NULL;
    cleaner->running_count--;
    request_turn(cleaner);
    if (entry->log == NULL) {
        free(compaction);
        free(entry);
        return;
    }

    int64_t busy_ms = now_ms(cleaner) - compaction->started_ms;
    entry->rest_until_ms = now_ms(cleaner) + busy_ms * REST_PER_BUSY_MS;
    if (rc == 0) {
        entry->retry_ms = 0;
    } else if (rc == -ECANCELED) {
        entry->catch_up_compactions++;
        list_splice(&entry->requests, &entry->served);
    } else {
        note_failure(entry, rc, &compaction->error);
    }
    make_due(entry); /* Its retention has been held back. */
    free(compaction);
    complete(&entry->served, rc);
}

static bool has_free_worker(const struct cleaner *cleaner)
{
    return cleaner->running_count < worker_count(cleaner->storage->config);
}

static void start_compaction(struct cleaner_log *entry, int64_t end_offset)
{
    const struct broker_config *config = entry->cleaner->storage->config;
    double budget_bytes = (double)config->log_cleaner_dedupe_buffer_size *
                          config->log_cleaner_io_buffer_load_factor / worker_count(config);

    entry->cleaner->running_count++;
    /* With one to spare, so that compactions never hold up a checkpoint. */
    executor_widen(entry->cleaner->storage->runtime->executor, LANE_BACKGROUND,
                   entry->cleaner->running_count + 1);
    entry->catch_up_compactions -= entry->behind;
    list_splice(&entry->served, &entry->requests);

    entry->compaction = NEW(struct compaction);
    entry->compaction->done = on_compacted;
    entry->compaction->context = entry;
    compaction_start(entry->compaction, entry->log, end_offset, (size_t)budget_bytes);
}

static bool wants_compaction(struct cleaner_log *entry, struct prospect prospect,
                             struct alarm *alarm)
{
    int64_t now = now_ms(entry->cleaner);

    if (!list_is_empty(&entry->requests)) {
        return true;
    }
    if (entry->behind) {
        if (entry->catch_up_compactions > 0 && (prospect.dirty_enough || prospect.horizon_passed)) {
            return true;
        }
        mark_caught_up(entry, 0);
    }
    /* Kafka removes tombstones only in passing. */
    bool for_tombstones = prospect.horizon_passed && entry->log->config->prompt_cleanup;
    if (!prospect.dirty_enough && !for_tombstones) {
        return false;
    }
    int64_t ready_ms = MAX(entry->retry_at_ms, prospect.dirty_enough ? 0 : entry->rest_until_ms);
    if (now < ready_ms) {
        alarm_after(alarm, ready_ms - now);
    }
    return now >= ready_ms;
}

/* Examining */

static void consider_compaction(struct cleaner_log *entry, struct alarm *alarm)
{
    struct cleaner *cleaner = entry->cleaner;
    struct prospect prospect = policy_assess(entry->log, alarm);

    if (!wants_compaction(entry, prospect, alarm)) {
        return;
    }
    if (has_free_worker(cleaner)) {
        start_compaction(entry, prospect.end_offset);
    } else if (!list_is_linked(&entry->queue_link)) {
        list_append(&cleaner->queue, &entry->queue_link);
    }
}

static int apply_retention(struct cleaner_log *entry, struct alarm *alarm, struct error *error)
{
    struct log *log = entry->log;

    int rc = log_load(log, error);
    if (rc < 0) {
        return rc;
    }
    /* On a full disk the roll fails, and deleting is what helps. */
    int roll_rc = log->config->prompt_cleanup || entry->behind
                      ? retention_roll_overdue(log, alarm, error)
                      : 0;
    rc = log->usable ? retention_apply(log, alarm, error) : 0;
    return rc < 0 ? rc : roll_rc;
}

static void examine(struct cleaner_log *entry)
{
    struct alarm alarm = alarm_new(entry->cleaner->storage->runtime->clock);
    struct error error;

    /* Retention must wait, or it could undo every attempt at compacting a busy log. */
    if (entry->compaction != NULL) {
        list_remove(&entry->link);
        return;
    }
    int rc = apply_retention(entry, &alarm, &error);
    list_remove(&entry->link); /* Only now, so that what it just did does not enrol it again. */

    if (rc < 0) {
        int64_t now = now_ms(entry->cleaner);
        if (is_awaited(entry) || now >= entry->retry_at_ms) {
            note_failure(entry, rc, &error);
        }
        if (!entry->log->offline) {
            alarm_after(&alarm, entry->retry_at_ms - now);
        }
    } else if (is_compacted(entry->log)) {
        consider_compaction(entry, &alarm);
    } else {
        entry->retry_ms = 0;
        mark_caught_up(entry, 0);
        rc = -EINVAL;
    }
    alarm_set(&alarm, &entry->alarm);
    if (rc < 0) {
        complete(&entry->requests, rc);
    }
}

/* Those that have queued for a worker come first, also when compaction has been turned off. */
static struct cleaner_log *next_to_examine(struct cleaner *cleaner)
{
    bool moves = has_free_worker(cleaner) || worker_count(cleaner->storage->config) == 0;
    if (moves && !list_is_empty(&cleaner->queue)) {
        return LIST_POP(&cleaner->queue, struct cleaner_log, queue_link);
    }
    return LIST_FIRST(&cleaner->due, struct cleaner_log, link);
}

static void on_turn(struct timer *timer)
{
    struct cleaner *cleaner = CONTAINER_OF(timer, struct cleaner, turn);
    int left = LOGS_PER_TURN;

    for (struct cleaner_log *entry; left > 0 && (entry = next_to_examine(cleaner)) != NULL;
         left--) {
        examine(entry);
    }
    if (left == 0) {
        request_turn(cleaner);
    }
    complete(&cleaner->orphans, -ENOENT);
    if (cleaner->behind_count == 0) {
        int rc = cleaner->catch_up_rc;
        cleaner->catch_up_rc = 0;
        complete(&cleaner->catch_up_waiters, rc);
    }
}

/* Following the logs */

static void follow(struct cleaner *cleaner, struct log *log)
{
    struct cleaner_log *entry = NEW(struct cleaner_log);
    entry->cleaner = cleaner;
    entry->log = log;
    timer_init(&entry->alarm, cleaner->storage->runtime->scheduler, on_alarm);
    list_init(&entry->requests);
    list_init(&entry->served);
    log->cleaner = entry;
    enrol(entry);
}

static void forget(struct cleaner_log *entry)
{
    struct cleaner *cleaner = entry->cleaner;

    list_remove(&entry->link);
    list_remove(&entry->queue_link);
    timer_stop(&entry->alarm);
    mark_caught_up(entry, 0);
    list_splice(&cleaner->orphans, &entry->served);
    list_splice(&cleaner->orphans, &entry->requests);
    request_turn(cleaner);

    entry->log->cleaner = NULL;
    entry->log = NULL;
    if (entry->compaction != NULL) {
        compaction_cancel(entry->compaction);
    } else {
        free(entry);
    }
}

static void reconfigure(struct cleaner_log *entry)
{
    if (entry->compaction != NULL && !is_compacted(entry->log)) {
        compaction_cancel(entry->compaction);
    }
    if (is_awaited(entry)) {
        make_due(entry);
        return;
    }
    /* Its pace may be another now, or have another interval. */
    list_remove(&entry->link);
    timer_stop(&entry->cleaner->rotas[pace_of(entry->log)].tick);
    enrol(entry);
}

static void notify(struct storage_observer *observer, struct log *log, enum log_event event)
{
    switch (event) {
    case LOG_OPENED:
        follow(CONTAINER_OF(observer, struct cleaner, observer), log);
        break;
    case LOG_CONFIG_CHANGED:
        reconfigure(log->cleaner);
        break;
    case LOG_REWRITTEN:
        /* The keys that it has learned may be gone. */
        if (log->cleaner->compaction != NULL) {
            compaction_cancel(log->cleaner->compaction);
        }
        enrol(log->cleaner);
        break;
    case LOG_LOADED:
    case LOG_APPENDED:
    case LOG_ROLLED:
    case LOG_WATERMARK_MOVED:
    case LOG_START_MOVED:
        enrol(log->cleaner);
        break;
    case LOG_CLOSING:
        forget(log->cleaner);
        break;
    }
}

static void close_cleaner(struct storage_observer *observer)
{
    struct cleaner *cleaner = CONTAINER_OF(observer, struct cleaner, observer);

    ASSERT(cleaner->running_count == 0);
    complete(&cleaner->orphans, -ENOENT);
    complete(&cleaner->catch_up_waiters, -ENOENT);
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        timer_stop(&cleaner->rotas[pace].tick);
    }
    timer_stop(&cleaner->turn);
    free(cleaner);
}

void cleaner_attach(struct storage *storage)
{
    struct scheduler *scheduler = storage->runtime->scheduler;
    struct cleaner *cleaner = NEW(struct cleaner);

    cleaner->observer = (struct storage_observer){.notify = notify, .close = close_cleaner};
    cleaner->storage = storage;
    cleaner->started_ms = now_ms(cleaner);
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        cleaner->rotas[pace].cleaner = cleaner;
        list_init(&cleaner->rotas[pace].members);
        timer_init(&cleaner->rotas[pace].tick, scheduler, on_tick);
    }
    timer_init(&cleaner->turn, scheduler, on_turn);
    list_init(&cleaner->due);
    list_init(&cleaner->queue);
    list_init(&cleaner->catch_up_waiters);
    list_init(&cleaner->orphans);

    storage->cleaner = cleaner;
    storage_add_observer(storage, &cleaner->observer);
}

/* On demand */

int cleaner_compact_now(struct log *log, struct log_waiter *waiter, struct error *error)
{
    if (!log->config->cleanup_compact) {
        return error_set(error, -EINVAL, "the cleanup.policy of %s does not include compact",
                         log->name);
    }
    if (!is_compacted(log)) {
        return error_set(error, -ENOTSUP,
                         "compaction is turned off by log.cleaner.enable or log.cleaner.threads");
    }
    int rc = log_load(log, error);
    if (rc == 0) {
        rc = log_roll(log, error);
    }
    if (rc == 0) {
        list_append(&log->cleaner->requests, &waiter->link);
        make_due(log->cleaner);
    }
    return rc;
}

void cleaner_catch_up(struct storage *storage, struct log_waiter *waiter)
{
    struct cleaner *cleaner = storage->cleaner;

    MAP_FOR_EACH (&storage->logs, struct log, log) {
        struct cleaner_log *entry = log->cleaner;
        cleaner->behind_count += !entry->behind;
        entry->behind = true;
        entry->catch_up_compactions = COMPACTIONS_TO_CATCH_UP;
        make_due(entry);
    }
    list_append(&cleaner->catch_up_waiters, &waiter->link);
    request_turn(cleaner);
}
