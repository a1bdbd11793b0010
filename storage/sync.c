/* storage/sync.c: one sync at a time for each log, shared by all who wait. */
#include "storage/sync.h"

#include "storage/checkpointer.h"
#include "storage/flush.h"

enum { RETRY_DELAY_MS = 1000 }; /* After a failure that has lost nothing. */

struct sync {
    struct job job;
    struct flush flush;
    struct list waiters;
};

static void run_on_worker(struct job *job)
{
    flush_run(&CONTAINER_OF(job, struct sync, job)->flush);
}

static void start(struct log *log);

static void finish(struct job *job)
{
    struct sync *sync = CONTAINER_OF(job, struct sync, job);
    struct log *log = log_hold(sync->flush.log);
    struct storage *storage = log->storage;

    int rc = sync->flush.rc;

    flush_finish(&sync->flush);
    if (rc < 0 && log->usable) {
        logger_error(storage->runtime->logger, "cannot sync %s: %s", log->name,
                     sync->flush.error.message);
    }
    storage_finish_waiters(storage, &sync->waiters, log->closed ? -ENOENT : rc);
    free(sync);

    log->running_sync = NULL;
    if (log->usable && (log->sync_again || !list_is_empty(&log->sync_waiters))) {
        start(log);
    } else if (log->usable && rc < 0) {
        timer_start(&log->flush_timer, RETRY_DELAY_MS);
    }
    log_release(log);
    storage_job_finished(storage);
}

static void start(struct log *log)
{
    struct sync *sync = NEW(struct sync);
    sync->job = (struct job){.work = run_on_worker, .done = finish};
    list_init(&sync->waiters);
    list_splice(&sync->waiters, &log->sync_waiters);
    flush_prepare(&sync->flush, log, FLUSH_BATCHES);
    log->sync_again = false;
    timer_stop(&log->flush_timer);

    if (flush_is_empty(&sync->flush)) {
        flush_finish(&sync->flush);
        storage_finish_waiters(log->storage, &sync->waiters, 0);
        free(sync);
        return;
    }
    log->running_sync = sync;
    storage_submit(log->storage, LANE_SYNC, &sync->job);
}

static void on_flush_timer(struct timer *timer)
{
    struct log *log = CONTAINER_OF(timer, struct log, flush_timer);
    if (log->running_sync != NULL) {
        log->sync_again = true;
    } else {
        start(log);
    }
}

void sync_init(struct log *log)
{
    list_init(&log->sync_waiters);
    list_init(&log->checkpoint_waiters);
    timer_init(&log->flush_timer, log->storage->runtime->scheduler, on_flush_timer);
}

bool log_needs_sync(const struct log *log)
{
    return log->state.end_offset - log->synced_offset >= log->config->flush_messages;
}

void sync_schedule(struct log *log)
{
    if (log_needs_sync(log)) {
        timer_start(&log->flush_timer, 0);
    } else if (log->config->flush_ms != INT64_MAX && !timer_is_running(&log->flush_timer) &&
               log->synced_offset < log->state.end_offset) {
        timer_start(&log->flush_timer, log->config->flush_ms);
    }
}

void sync_abandon(struct log *log, int rc)
{
    timer_stop(&log->flush_timer);
    storage_finish_waiters(log->storage, &log->sync_waiters, rc);
    storage_finish_waiters(log->storage, &log->checkpoint_waiters, rc);
}

bool log_is_synced(const struct log *log)
{
    return log->synced_offset >= log->state.end_offset;
}

void log_await_sync(struct log *log, struct log_waiter *waiter)
{
    if (!log->usable) {
        list_append(&log->sync_waiters, &waiter->link);
        sync_abandon(log, -EIO);
    } else if (log->start_revision > log->checkpointed_revision) {
        list_append(&log->checkpoint_waiters, &waiter->link);
        checkpointer_hurry(log);
    } else {
        /* Through the timer, so that everyone who asks in this turn of the loop shares it. */
        list_append(&log->sync_waiters, &waiter->link);
        timer_start(&log->flush_timer, 0);
    }
}

int log_sync_now(struct log *log, struct error *error)
{
    struct flush flush;

    flush_prepare(&flush, log, FLUSH_BATCHES);
    flush_run(&flush);
    flush_finish(&flush);
    if (flush.rc < 0) {
        *error = flush.error;
    }
    return flush.rc;
}

void log_cancel_wait(struct log_waiter *waiter)
{
    list_remove(&waiter->link);
}
