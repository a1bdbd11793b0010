/* broker/control/histogram.c: reads a histogram. */
#include "broker/control/histogram.h"

void histogram_subtract(struct histogram *histogram, const struct histogram *earlier)
{
    histogram->count -= earlier->count;
    histogram->sum -= earlier->sum;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        histogram->buckets[i] -= earlier->buckets[i];
    }
}

int64_t histogram_count_up_to(const struct histogram *histogram, int64_t limit)
{
    int64_t count = 0;
    for (size_t i = 0; i <= histogram_bucket_of(limit); i++) {
        count += histogram->buckets[i];
    }
    return count;
}

static int64_t top_of(size_t bucket)
{
    return bucket < 8 ? (int64_t)bucket + 1 : (int64_t)(bucket % 4 + 5) << (bucket / 4 - 1);
}

int64_t histogram_percentile(const struct histogram *histogram, int percent)
{
    int64_t left = (histogram->count * percent + 99) / 100;
    for (size_t i = 0; left > 0 && i < HISTOGRAM_BUCKETS; i++) {
        left -= histogram->buckets[i];
        if (left <= 0) {
            return top_of(i);
        }
    }
    return 0;
}
