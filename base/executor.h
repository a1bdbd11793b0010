/* base/executor.h: the seam through which blocking work leaves the event loop. */
#ifndef BASE_EXECUTOR_H
#define BASE_EXECUTOR_H

#include "base/list.h"

/* Lanes do not wait for each other. Within one, jobs start in order but may overlap. */
enum lane {
    LANE_SYNC,       /* What a reply may be waiting for: fsyncs, and one password at a time. */
    LANE_BACKGROUND, /* Unlinking, checkpoints, compaction, recovery. */
    LANE_COUNT,
};

/* Embed it, and find the owner with CONTAINER_OF. It must stay valid until `done` is called. */
struct job {
    /* On a worker. Touches only what the job owns or what nobody changes meanwhile. */
    void (*work)(struct job *job);
    /* On the loop thread, afterwards; never from inside executor_submit. May free the job. */
    void (*done)(struct job *job);
    struct list link;
};

struct executor {
    void (*submit)(struct executor *executor, enum lane lane, struct job *job);
    bool (*wait)(struct executor *executor);
    void (*widen)(struct executor *executor, enum lane lane, int thread_count); /* May be NULL. */
};

static inline void executor_submit(struct executor *executor, enum lane lane, struct job *job)
{
    executor->submit(executor, lane, job);
}

/* From now on the lane may run at least this many jobs at once, if it has threads at all. */
static inline void executor_widen(struct executor *executor, enum lane lane, int thread_count)
{
    if (executor->widen != NULL) {
        executor->widen(executor, lane, thread_count);
    }
}

/* Blocks until at least one job has finished and its `done` has run. Returns false at once if no
 * job is outstanding. For opening and closing only: it stalls the loop. */
static inline bool executor_wait(struct executor *executor)
{
    return executor->wait(executor);
}

/* Finishes every job, also those that are submitted meanwhile. */
static inline void executor_drain(struct executor *executor)
{
    while (executor_wait(executor)) {
    }
}

#endif
