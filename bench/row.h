/* bench/row.h: a workload, what it measures, and the targets for that. */
#ifndef BENCH_ROW_H
#define BENCH_ROW_H

#include "bench/calls.h"

enum { ROW_MAX_METRICS = 2, METRIC_MAX_TARGETS = 3 };

enum unit { PER_SECOND, BYTES_PER_SECOND, SECONDS, BYTES_HELD, SECONDS_PER_GB, FACTOR };

static inline bool unit_is_rate(enum unit unit)
{
    return unit == PER_SECOND || unit == BYTES_PER_SECOND;
}

enum warm_up {
    WARM_UP_FULLY,
    WARM_UP_ONCE, /* One sample is long enough. */
    WARM_UP_NONE, /* Each sample starts a server of its own. */
};

/* klamm is to be `factor` times as good as the other. Against KLAMM, the factor is a plain bound.
 */
struct target {
    enum contender_kind other;
    double factor; /* 0: no target. */
    bool is_upper_bound;
};

struct metric {
    const char *title; /* NULL: not reported. */
    enum unit unit;
    struct target targets[METRIC_MAX_TARGETS];
};

struct sample {
    double values[ROW_MAX_METRICS];
};

struct row {
    const char *name; /* For choosing rows on the command line. */
    struct sample (*measure)(const struct row *row, const struct contender *contender);
    unsigned contenders; /* A bit for each kind. */
    enum warm_up warm_up;
    bool uses_tls;
    bool is_close; /* A target is within the machine's noise, so it gets more rounds. */
    struct metric metrics[ROW_MAX_METRICS];

    /* For the workloads that have use for them. */
    size_t batch_bytes;
    enum codec codec;
    bool has_varied_records;
    int64_t later_batches; /* In each partition, past those that are fetched. */
    int connections;
    int in_flight;
    int32_t partitions;
    const char *topic_config;
    bool uses_consumer_protocol;
};

/* Ends with a row without a name. */
extern const struct row rows[];

/* How long one sample of a rate runs, unless it reaches the size first. */
#define SAMPLE_S 1.0
#define SAMPLE_BYTES (INT64_C(1) << 30)

/* The workloads, each with its metrics. */

/* Time to the first record produced and fetched, and resident memory afterwards. */
struct sample measure_start(const struct row *row, const struct contender *unstarted);

/* Bytes a second, before compression; and processor time for each GB, or with many partitions,
 * resident memory. */
struct sample measure_produce(const struct row *row, const struct contender *contender);

/* Bytes a second, and processor time for each GB. */
struct sample measure_fetch(const struct row *row, const struct contender *contender);

/* The median and the 99th percentile of the time from a Produce to the end of a waiting Fetch. */
struct sample measure_latency(const struct row *row, const struct contender *contender);

/* Its time, and the 99th percentile of produce latency meanwhile over that of a quiet broker. */
struct sample measure_compaction(const struct row *row, const struct contender *contender);

/* Each a rate. */
struct sample measure_transactions(const struct row *row, const struct contender *contender);
struct sample measure_commits(const struct row *row, const struct contender *contender);

/* Each a time. */
struct sample measure_join(const struct row *row, const struct contender *contender);
struct sample measure_topic_life(const struct row *row, const struct contender *contender);

/* With real clients: bytes a second, and the broker's processor time for each GB. */
struct sample measure_java_producer(const struct row *row, const struct contender *contender);
struct sample measure_java_consumer(const struct row *row, const struct contender *contender);
struct sample measure_rdkafka_producer(const struct row *row, const struct contender *contender);
struct sample measure_rdkafka_consumer(const struct row *row, const struct contender *contender);

/* The rate of schema lookups over that of health checks. */
struct sample measure_schema_lookup(const struct row *row, const struct contender *contender);

#endif
