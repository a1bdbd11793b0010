/* storage/recovery_progress.h: a line each second while a recovery lasts, and none for a quick one.
 */
#ifndef STORAGE_RECOVERY_PROGRESS_H
#define STORAGE_RECOVERY_PROGRESS_H

#include <pthread.h>

#include "base/runtime.h"

/* The loop is blocked meanwhile, so the workers themselves read the clock and write the lines. */
struct recovery_progress {
    const struct runtime *runtime;
    size_t log_count;
    int64_t started_ms;

    pthread_mutex_t lock; /* For the rest. */
    size_t logs_done;
    int64_t bytes_read;
    int64_t reported_ms;
};

void recovery_progress_init(struct recovery_progress *progress, const struct runtime *runtime,
                            size_t log_count);
/* Any thread. Accepts NULL. */
void recovery_progress_add(struct recovery_progress *progress, size_t logs, int64_t bytes);
void recovery_progress_finish(struct recovery_progress *progress);

#endif
