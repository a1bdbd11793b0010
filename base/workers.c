/* base/workers.c: a queue and a few threads for each lane, and one queue back to the loop. */
#include "base/workers.h"

#include <signal.h>

#include "base/alloc.h"

struct worker_lane {
    struct workers *workers;
    struct list queue;
    uv_cond_t has_work;
    int unfinished; /* Queued or running. */
    int thread_count;
    int max_threads; /* Only the loop thread touches it. */
    uv_thread_t threads[WORKERS_MAX_THREADS];
};

struct workers {
    struct executor executor;
    uv_async_t wakeup;
    size_t outstanding; /* Submitted and not yet done. Only the loop thread touches it. */

    uv_mutex_t mutex; /* Guards everything below. */
    uv_cond_t has_finished;
    struct list finished;
    struct worker_lane lanes[LANE_COUNT];
    bool stopping;
};

static struct workers *workers_of(struct executor *executor)
{
    return CONTAINER_OF(executor, struct workers, executor);
}

/* Called and returns with the mutex held. */
static void run_job(struct worker_lane *lane, struct job *job)
{
    struct workers *workers = lane->workers;

    uv_mutex_unlock(&workers->mutex);
    job->work(job);
    uv_mutex_lock(&workers->mutex);

    lane->unfinished--;
    list_append(&workers->finished, &job->link);
    uv_cond_signal(&workers->has_finished);
    uv_async_send(&workers->wakeup);
}

static void worker_main(void *argument)
{
    struct worker_lane *lane = argument;
    struct workers *workers = lane->workers;

    uv_mutex_lock(&workers->mutex);
    while (!workers->stopping) {
        struct job *job = LIST_POP(&lane->queue, struct job, link);
        if (job != NULL) {
            run_job(lane, job);
        } else {
            uv_cond_wait(&lane->has_work, &workers->mutex);
        }
    }
    uv_mutex_unlock(&workers->mutex);
}

/* The new thread inherits a mask that leaves all signals to the loop thread. */
static void add_thread(struct worker_lane *lane)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (uv_thread_create(&lane->threads[lane->thread_count], worker_main, lane) == 0) {
        lane->thread_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void submit(struct executor *executor, enum lane which, struct job *job)
{
    struct workers *workers = workers_of(executor);
    struct worker_lane *lane = &workers->lanes[which];
    workers->outstanding++;

    uv_mutex_lock(&workers->mutex);
    lane->unfinished++;
    if (lane->thread_count < MIN(lane->unfinished, lane->max_threads)) {
        add_thread(lane);
    }
    if (lane->thread_count > 0) {
        list_append(&lane->queue, &job->link);
    } else {
        /* The system refuses threads. Stalling the loop is better than never syncing. */
        run_job(lane, job);
    }
    uv_mutex_unlock(&workers->mutex);
    uv_cond_signal(&lane->has_work);
}

static void widen(struct executor *executor, enum lane which, int thread_count)
{
    struct worker_lane *lane = &workers_of(executor)->lanes[which];
    lane->max_threads = MAX(lane->max_threads, MIN(thread_count, WORKERS_MAX_THREADS));
}

/* Takes one job at a time, because a `done` may itself wait for others. */
static bool finish_one(struct workers *workers, bool block)
{
    uv_mutex_lock(&workers->mutex);
    while (block && list_is_empty(&workers->finished)) {
        uv_cond_wait(&workers->has_finished, &workers->mutex);
    }
    struct job *job = LIST_POP(&workers->finished, struct job, link);
    uv_mutex_unlock(&workers->mutex);

    if (job == NULL) {
        return false;
    }
    workers->outstanding--;
    job->done(job);
    return true;
}

static bool wait_for_one(struct executor *executor)
{
    struct workers *workers = workers_of(executor);
    return workers->outstanding > 0 && finish_one(workers, true);
}

static void on_wakeup(uv_async_t *wakeup)
{
    struct workers *workers = wakeup->data;

    /* Bounded, so that jobs that submit their successors cannot starve the sockets. */
    for (size_t left = workers->outstanding; left > 0 && finish_one(workers, false); left--) {
    }
}

int workers_open(uv_loop_t *loop, const int threads[static LANE_COUNT], struct executor **executor,
                 struct error *error)
{
    struct workers *workers = NEW(struct workers);
    int rc = uv_async_init(loop, &workers->wakeup, on_wakeup);
    if (rc < 0) {
        free(workers);
        return error_system(error, rc, "starting the workers");
    }
    workers->wakeup.data = workers;
    workers->executor = (struct executor){.submit = submit, .wait = wait_for_one, .widen = widen};
    ASSERT(uv_mutex_init(&workers->mutex) == 0);
    ASSERT(uv_cond_init(&workers->has_finished) == 0);
    list_init(&workers->finished);

    for (enum lane which = 0; which < LANE_COUNT; which++) {
        struct worker_lane *lane = &workers->lanes[which];
        ASSERT(threads[which] >= 1);
        lane->workers = workers;
        lane->max_threads = MIN(threads[which], WORKERS_MAX_THREADS);
        list_init(&lane->queue);
        ASSERT(uv_cond_init(&lane->has_work) == 0);
    }
    *executor = &workers->executor;
    return 0;
}

static void on_closed(uv_handle_t *wakeup)
{
    free(wakeup->data);
}

void workers_close(struct executor *executor)
{
    struct workers *workers = workers_of(executor);
    executor_drain(executor);

    uv_mutex_lock(&workers->mutex);
    workers->stopping = true;
    uv_mutex_unlock(&workers->mutex);

    for (enum lane which = 0; which < LANE_COUNT; which++) {
        struct worker_lane *lane = &workers->lanes[which];
        uv_cond_broadcast(&lane->has_work);
        for (int i = 0; i < lane->thread_count; i++) {
            uv_thread_join(&lane->threads[i]);
        }
        uv_cond_destroy(&lane->has_work);
    }
    uv_cond_destroy(&workers->has_finished);
    uv_mutex_destroy(&workers->mutex);
    uv_close((uv_handle_t *)&workers->wakeup, on_closed);
}
