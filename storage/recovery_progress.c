/* storage/recovery_progress.c: counts what the workers have recovered. */
#include "storage/recovery_progress.h"

enum { INTERVAL_MS = 1000, MEGABYTE = 1000000 };

void recovery_progress_init(struct recovery_progress *progress, const struct runtime *runtime,
                            size_t log_count)
{
    int64_t now_ms = clock_monotonic_ms(runtime->clock);

    *progress = (struct recovery_progress){runtime, log_count, now_ms, .reported_ms = now_ms};
    ASSERT(pthread_mutex_init(&progress->lock, NULL) == 0);
}

void recovery_progress_add(struct recovery_progress *progress, size_t logs, int64_t bytes)
{
    if (progress == NULL) {
        return;
    }
    pthread_mutex_lock(&progress->lock);
    int64_t now_ms = clock_monotonic_ms(progress->runtime->clock);
    progress->logs_done += logs;
    progress->bytes_read += bytes;
    if (now_ms - progress->reported_ms >= INTERVAL_MS) {
        progress->reported_ms = now_ms;
        logger_info(progress->runtime->logger,
                    "recovering after a crash: %zu of %zu logs done, %lld MB read",
                    progress->logs_done, progress->log_count,
                    (long long)(progress->bytes_read / MEGABYTE));
    }
    pthread_mutex_unlock(&progress->lock);
}

void recovery_progress_finish(struct recovery_progress *progress)
{
    if (progress->reported_ms > progress->started_ms) {
        logger_info(
            progress->runtime->logger, "recovered %zu logs in %lld ms", progress->log_count,
            (long long)(clock_monotonic_ms(progress->runtime->clock) - progress->started_ms));
    }
    pthread_mutex_destroy(&progress->lock);
}
