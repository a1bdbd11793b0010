/* storage/checkpointer.c: one checkpoint job at a time, periodic or urgent. */
#include "storage/checkpointer.h"

#include "storage/checkpoint.h"

enum { RETRY_DELAY_MS = 5000 };

struct checkpointer {
    struct storage *storage;
    struct list changed; /* Logs that can wait for `period`. */
    struct list urgent;
    struct timer period;
    struct timer prompt;

    struct job job;
    struct checkpoint *running; /* NULL between jobs. */
    size_t running_count;
};

static void prepare(struct checkpointer *checkpointer)
{
    size_t count = 0;
    LIST_FOR_EACH (&checkpointer->urgent, struct log, checkpoint_link, log) {
        count++;
    }
    checkpointer->running = xcalloc(count, sizeof *checkpointer->running);
    checkpointer->running_count = count;
    for (size_t i = 0; i < count; i++) {
        struct log *log = LIST_POP(&checkpointer->urgent, struct log, checkpoint_link);
        checkpoint_prepare(&checkpointer->running[i], log, FLUSH_INDEXES_TOO);
    }
}

/* Returns the first failure, and how many there were. Their logs are enrolled again. */
static int finish(struct checkpointer *checkpointer, size_t *failures, struct error *error)
{
    int first_rc = 0;

    *failures = 0;
    for (size_t i = 0; i < checkpointer->running_count; i++) {
        struct log *log = log_hold(checkpointer->running[i].flush.log);
        struct error cause;
        int rc = checkpoint_finish(&checkpointer->running[i], &cause);
        if (rc < 0 && (*failures)++ == 0) {
            first_rc = rc;
            *error = cause;
        }
        if (rc < 0 && log->usable) {
            checkpointer_enrol(log);
        }
        log_release(log);
    }
    free(checkpointer->running);
    checkpointer->running = NULL;
    return first_rc;
}

static void run_on_worker(struct job *job)
{
    struct checkpointer *checkpointer = CONTAINER_OF(job, struct checkpointer, job);
    checkpoints_run(checkpointer->running, checkpointer->running_count);
}

static void on_job_done(struct job *job)
{
    struct checkpointer *checkpointer = CONTAINER_OF(job, struct checkpointer, job);
    struct error error;
    size_t failures;

    if (finish(checkpointer, &failures, &error) < 0) {
        logger_warn(checkpointer->storage->runtime->logger, "%s (logs affected: %zu)",
                    error.message, failures);
        timer_start(&checkpointer->period, RETRY_DELAY_MS);
    }
    if (!list_is_empty(&checkpointer->urgent)) {
        timer_start(&checkpointer->prompt, 0);
    }
    storage_job_finished(checkpointer->storage);
}

static void start(struct checkpointer *checkpointer)
{
    if (checkpointer->running == NULL && !list_is_empty(&checkpointer->urgent)) {
        prepare(checkpointer);
        storage_submit(checkpointer->storage, LANE_BACKGROUND, &checkpointer->job);
    }
}

static void on_prompt(struct timer *timer)
{
    start(CONTAINER_OF(timer, struct checkpointer, prompt));
}

static void on_period(struct timer *timer)
{
    struct checkpointer *checkpointer = CONTAINER_OF(timer, struct checkpointer, period);
    list_splice(&checkpointer->urgent, &checkpointer->changed);
    start(checkpointer);
}

struct checkpointer *checkpointer_new(struct storage *storage)
{
    struct checkpointer *checkpointer = NEW(struct checkpointer);
    checkpointer->storage = storage;
    checkpointer->job = (struct job){.work = run_on_worker, .done = on_job_done};
    list_init(&checkpointer->changed);
    list_init(&checkpointer->urgent);
    timer_init(&checkpointer->period, storage->runtime->scheduler, on_period);
    timer_init(&checkpointer->prompt, storage->runtime->scheduler, on_prompt);
    return checkpointer;
}

void checkpointer_free(struct checkpointer *checkpointer)
{
    ASSERT(checkpointer->running == NULL);
    timer_stop(&checkpointer->period);
    timer_stop(&checkpointer->prompt);
    free(checkpointer);
}

void checkpointer_enrol(struct log *log)
{
    struct checkpointer *checkpointer = log->storage->checkpointer;
    if (list_is_linked(&log->checkpoint_link)) {
        return;
    }
    list_append(&checkpointer->changed, &log->checkpoint_link);
    if (!timer_is_running(&checkpointer->period)) {
        timer_start(&checkpointer->period,
                    log->storage->config->log_flush_offset_checkpoint_interval_ms);
    }
}

void checkpointer_hurry(struct log *log)
{
    struct checkpointer *checkpointer = log->storage->checkpointer;
    list_remove(&log->checkpoint_link);
    list_append(&checkpointer->urgent, &log->checkpoint_link);
    timer_start(&checkpointer->prompt, 0);
}

int checkpointer_write_all(struct checkpointer *checkpointer, struct error *error)
{
    size_t failures;

    ASSERT(checkpointer->running == NULL);
    list_splice(&checkpointer->urgent, &checkpointer->changed);
    prepare(checkpointer);
    checkpoints_run(checkpointer->running, checkpointer->running_count);
    return finish(checkpointer, &failures, error);
}
