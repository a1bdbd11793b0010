/* broker/control/histogram.h: how measurements are spread, in buckets a quarter wide or less. */
#ifndef BROKER_CONTROL_HISTOGRAM_H
#define BROKER_CONTROL_HISTOGRAM_H

#include "base/macros.h"

/* Up to 8 each value has a bucket, and then each doubling has four. The last takes all the rest. */
enum { HISTOGRAM_BUCKETS = 112 };

/* A zeroed one is empty. */
struct histogram {
    int64_t count;
    int64_t sum;
    int64_t buckets[HISTOGRAM_BUCKETS];
};

/* Each power of two is the top of a bucket. */
static inline size_t histogram_bucket_of(int64_t value)
{
    uint64_t below = (uint64_t)MAX(value, 1) - 1;
    if (below < 8) {
        return below;
    }
    size_t shift = 61 - (size_t)__builtin_clzll(below);
    return MIN(shift * 4 + (below >> shift), HISTOGRAM_BUCKETS - 1);
}

static inline void histogram_add(struct histogram *histogram, int64_t value)
{
    histogram->count++;
    histogram->sum += value;
    histogram->buckets[histogram_bucket_of(value)]++;
}

/* Takes out an earlier state of the same histogram. */
void histogram_subtract(struct histogram *histogram, const struct histogram *earlier);

/* How many values are at most `limit`, which is a power of two. */
int64_t histogram_count_up_to(const struct histogram *histogram, int64_t limit);

/* The top of the bucket that holds this percentile; 0 if there are no values. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

#endif
