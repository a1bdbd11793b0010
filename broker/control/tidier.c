/* broker/control/tidier.c: one job at a time. */
#include "broker/control/tidier.h"

#include "broker/store.h"
#include "storage/files.h"
#include "storage/trash.h"

struct tidying {
    struct job job;
    struct tidier *tidier;
    char *synced_path; /* The data directory, or NULL. */
    struct fs_names trash;
};

static void tidy(struct job *job)
{
    struct tidying *tidying = CONTAINER_OF(job, struct tidying, job);
    const struct broker *broker = tidying->tidier->broker;
    struct error error;

    for (size_t i = 0; i < tidying->trash.count; i++) {
        if (directory_remove_tree(broker->fs, tidying->trash.items[i], &error) < 0) {
            logger_warn(broker->runtime->logger, "%s", error.message);
        }
    }
    if (tidying->synced_path != NULL &&
        storage_sync_everything(broker->fs, tidying->synced_path, &error) < 0) {
        logger_warn(broker->runtime->logger, "snapshots may not be durable: %s", error.message);
    }
}

/* This may run while the store is closing, so more work waits for a timer. */
static void on_tidied(struct job *job)
{
    struct tidying *tidying = CONTAINER_OF(job, struct tidying, job);
    struct tidier *tidier = tidying->tidier;
    tidier->is_busy = false;
    if (tidier->runs_again && !timer_is_running(&tidier->timer)) {
        timer_start(&tidier->timer, 0);
    }
    fs_names_fini(&tidying->trash);
    free(tidying->synced_path);
    free(tidying);
}

void tidier_run(struct tidier *tidier)
{
    tidier->runs_again = tidier->is_busy;
    if (tidier->is_busy) {
        return;
    }
    const struct storage *storage = tidier->broker->store->storage;
    struct fs_names trash = trash_list(storage);
    bool syncs = tidier->needs_sync && !timer_is_running(&tidier->timer);
    if (trash.count == 0 && !syncs) {
        return;
    }
    struct tidying *tidying = NEW(struct tidying);
    *tidying = (struct tidying){{tidy, on_tidied}, tidier, .trash = trash};
    if (syncs) {
        tidying->synced_path = xstrdup(storage_path(storage));
        tidier->needs_sync = false;
    }
    tidier->is_busy = true;
    executor_submit(tidier->broker->runtime->executor, LANE_BACKGROUND, &tidying->job);
}

static void on_timer(struct timer *timer)
{
    tidier_run(CONTAINER_OF(timer, struct tidier, timer));
}

void tidier_init(struct tidier *tidier, struct broker *broker)
{
    *tidier = (struct tidier){.broker = broker};
    timer_init(&tidier->timer, broker->runtime->scheduler, on_timer);
}

void tidier_sync_soon(struct tidier *tidier)
{
    if (!tidier->needs_sync) {
        tidier->needs_sync = true;
        timer_start(&tidier->timer, TIDIER_SYNC_DELAY_MS);
    }
}

static void await_worker(struct tidier *tidier)
{
    while (tidier->is_busy) {
        ASSERT(executor_wait(tidier->broker->runtime->executor));
    }
    timer_stop(&tidier->timer);
}

void tidier_finish(struct tidier *tidier)
{
    await_worker(tidier);
    tidier_run(tidier);
    await_worker(tidier);
}

void tidier_fini(struct tidier *tidier)
{
    await_worker(tidier);
}
