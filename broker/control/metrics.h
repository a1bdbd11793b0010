/* broker/control/metrics.h: counts of clients' requests, by API. */
#ifndef BROKER_CONTROL_METRICS_H
#define BROKER_CONTROL_METRICS_H

#include "broker/control/histogram.h"
#include "broker/dispatch.h"

struct error_count {
    enum kafka_error error;
    int64_t count;
};

struct api_metrics {
    int64_t request_bytes;
    struct histogram duration_us; /* From decoding to the reply, waits included. */
    VEC(struct error_count) errors;
};

/* A zeroed one has counted nothing. */
struct metrics {
    VEC(struct api_metrics *) apis; /* By key; NULL until the first request. */
};

void metrics_fini(struct metrics *metrics);

struct api_metrics *metrics_begin(struct metrics *metrics, int16_t key);

/* NULL if there has been no such request. */
static inline struct api_metrics *metrics_find(const struct metrics *metrics, int16_t key)
{
    return (size_t)key < metrics->apis.count ? metrics->apis.items[key] : NULL;
}

static inline struct api_metrics *metrics_of(struct metrics *metrics, int16_t key)
{
    struct api_metrics *found = metrics_find(metrics, key);
    return LIKELY(found != NULL) ? found : metrics_begin(metrics, key);
}

void metrics_count_error(struct api_metrics *metrics, enum kafka_error error);

/* The time that has passed, and how much of it was spent computing. Read it on the loop thread. */
struct load_reading {
    int64_t elapsed_ns;
    int64_t loop_ns;
    int64_t process_ns; /* With the workers. */
    int64_t queued_ns;  /* The loop had work, and others had the processors. Negative if unknown. */
};

struct load_reading load_read(void);
struct load_reading load_between(struct load_reading earlier, struct load_reading later);

#endif
