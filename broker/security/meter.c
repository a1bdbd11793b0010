/* broker/security/meter.c: sliding windows and buckets of tokens. */
#include "broker/security/meter.h"

#include "base/alloc.h"

enum { SWEEP_INTERVAL_MS = 10000 };

struct window {
    bool is_used;
    int64_t start_ms;
    int64_t last_ms;
    double amount;
};

/* A bucket has one window, with the tokens that it lacks. */
struct meter {
    struct meter_key key;
    int64_t blank_ms; /* From then on it is as good as a new one. */
    int32_t current;
    struct window windows[];
};

void meters_fini(struct meters *meters)
{
    MAP_FOR_EACH (&meters->by_key, struct meter, meter) {
        free(meter);
    }
    map_fini(&meters->by_key);
}

static void sweep(struct meters *meters, int64_t now_ms)
{
    meters->next_sweep_ms = now_ms + SWEEP_INTERVAL_MS;
    MAP_FOR_EACH (&meters->by_key, struct meter, meter) {
        if (now_ms >= meter->blank_ms) {
            free(map_remove(&meters->by_key, BYTES_OF(meter->key)));
        }
    }
}

static struct meter *meter_of(struct meters *meters, struct meter_key key, size_t window_count,
                              int64_t now_ms)
{
    if (now_ms >= meters->next_sweep_ms) {
        sweep(meters, now_ms);
    }
    struct meter *meter = map_get(&meters->by_key, BYTES_OF(key));
    if (meter == NULL && meters->by_key.count >= METERS_MAX) {
        key.spender = 0;
        meter = map_get(&meters->by_key, BYTES_OF(key));
    }
    if (meter == NULL) {
        meter = xcalloc(1, sizeof *meter + window_count * sizeof(struct window));
        meter->key = key;
        map_put(&meters->by_key, BYTES_OF(meter->key), meter);
    }
    return meter;
}

static int32_t whole_ms(double duration_ms)
{
    return duration_ms <= 0           ? 0
           : duration_ms >= INT32_MAX ? INT32_MAX
                                      : (int32_t)(duration_ms + 0.5);
}

int32_t meters_add(struct meters *meters, struct meter_key key, struct allowance allowance,
                   int64_t now_ms, double amount)
{
    struct meter *meter = meter_of(meters, key, (size_t)allowance.window_count, now_ms);
    struct window *window = &meter->windows[meter->current];
    int64_t memory_ms = allowance.window_ms * allowance.window_count;

    if (!window->is_used || (amount > 0 && now_ms - window->start_ms >= allowance.window_ms)) {
        meter->current = (meter->current + 1) % allowance.window_count;
        window = &meter->windows[meter->current];
        *window = (struct window){.is_used = true, .start_ms = now_ms};
    }
    window->last_ms = now_ms;
    window->amount += amount;
    meter->blank_ms = now_ms + memory_ms;

    double total = 0;
    int64_t elapsed_ms = 0;
    for (window = meter->windows; window < meter->windows + allowance.window_count; window++) {
        if (window->is_used && now_ms - window->last_ms < memory_ms) {
            total += window->amount;
            elapsed_ms = MAX(elapsed_ms, now_ms - window->start_ms);
        }
    }
    if (elapsed_ms < memory_ms - allowance.window_ms) {
        elapsed_ms = memory_ms - allowance.window_ms + elapsed_ms % allowance.window_ms;
    }
    return whole_ms(total * 1000 / allowance.per_second - (double)elapsed_ms);
}

int32_t meters_take_tokens(struct meters *meters, struct meter_key key, struct allowance allowance,
                           int64_t now_ms, double tokens)
{
    struct meter *meter = meter_of(meters, key, 1, now_ms);
    struct window *lack = meter->windows;
    double refill = (double)(now_ms - lack->last_ms) * allowance.per_second / 1000;

    lack->amount = (lack->amount > refill ? lack->amount - refill : 0) + tokens;
    lack->last_ms = now_ms;

    double until_full_ms = lack->amount * 1000 / allowance.per_second;
    meter->blank_ms = now_ms + whole_ms(until_full_ms);
    return whole_ms(until_full_ms - (double)allowance.window_ms * allowance.window_count);
}
