/* broker/control/metrics.c: keeps the counts, and reads the process's own time. */
#include "broker/control/metrics.h"

#include "base/platform.h"

void metrics_fini(struct metrics *metrics)
{
    for (size_t i = 0; i < metrics->apis.count; i++) {
        if (metrics->apis.items[i] != NULL) {
            VEC_FINI(&metrics->apis.items[i]->errors);
            free(metrics->apis.items[i]);
        }
    }
    VEC_FINI(&metrics->apis);
}

struct api_metrics *metrics_begin(struct metrics *metrics, int16_t key)
{
    while (metrics->apis.count <= (size_t)key) {
        VEC_PUSH(&metrics->apis, NULL);
    }
    return metrics->apis.items[key] = NEW(struct api_metrics);
}

void metrics_count_error(struct api_metrics *metrics, enum kafka_error error)
{
    for (size_t i = 0; i < metrics->errors.count; i++) {
        if (metrics->errors.items[i].error == error) {
            metrics->errors.items[i].count++;
            return;
        }
    }
    VEC_PUSH(&metrics->errors, (struct error_count){error, 1});
}

struct load_reading load_read(void)
{
    return (struct load_reading){stopwatch_ns(CLOCK_MONOTONIC),
                                 stopwatch_ns(CLOCK_THREAD_CPUTIME_ID),
                                 stopwatch_ns(CLOCK_PROCESS_CPUTIME_ID), platform_queued_ns()};
}

struct load_reading load_between(struct load_reading earlier, struct load_reading later)
{
    bool knows_queue = earlier.queued_ns >= 0 && later.queued_ns >= 0;
    return (struct load_reading){later.elapsed_ns - earlier.elapsed_ns,
                                 later.loop_ns - earlier.loop_ns,
                                 later.process_ns - earlier.process_ns,
                                 knows_queue ? later.queued_ns - earlier.queued_ns : 0};
}
