/* storage/start_marker.c: writes one mark at a time, so that other jobs get workers too.
 */
#include "storage/start_marker.h"

#include "storage/checkpointer.h"
#include "storage/start_mark.h"

struct start_marker {
    struct storage *storage;
    struct list waiting;
    bool is_running;
    struct job job;
    struct start_mark mark;
};

static void start_next(struct start_marker *marker)
{
    while (!marker->is_running && !marker->storage->closing && !list_is_empty(&marker->waiting)) {
        struct log *log = LIST_POP(&marker->waiting, struct log, start_marker_link);
        if (log->retired.count == 0) {
            continue;
        }
        /* A checkpoint finds out whether the disk is still full, and if so makes room at once. */
        marker->is_running = !marker->storage->is_full && start_mark_prepare(&marker->mark, log);
        if (marker->is_running) {
            storage_submit(marker->storage, LANE_BACKGROUND, &marker->job);
        } else {
            checkpointer_hurry(log);
        }
    }
}

static void run_on_worker(struct job *job)
{
    start_mark_run(&CONTAINER_OF(job, struct start_marker, job)->mark);
}

static void on_job_done(struct job *job)
{
    struct start_marker *marker = CONTAINER_OF(job, struct start_marker, job);
    struct log *log = log_hold(marker->mark.flush.log);
    struct error error;

    /* The checkpointer reports a failure that lasts, and tries again. */
    if (start_mark_finish(&marker->mark, &error) < 0 && log->usable) {
        logger_debug(marker->storage->runtime->logger, "%s", error.message);
        checkpointer_hurry(log);
    }
    log_release(log);
    marker->is_running = false;
    start_next(marker);
    storage_job_finished(marker->storage);
}

struct start_marker *start_marker_new(struct storage *storage)
{
    struct start_marker *marker = NEW(struct start_marker);
    marker->storage = storage;
    marker->job = (struct job){.work = run_on_worker, .done = on_job_done};
    list_init(&marker->waiting);
    return marker;
}

void start_marker_free(struct start_marker *marker)
{
    ASSERT(!marker->is_running);
    free(marker);
}

void start_marker_enrol(struct log *log)
{
    struct start_marker *marker = log->storage->start_marker;
    if (!list_is_linked(&log->start_marker_link)) {
        list_append(&marker->waiting, &log->start_marker_link);
    }
    start_next(marker);
}
