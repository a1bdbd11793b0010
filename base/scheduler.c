/* base/scheduler.c: a binary heap of timers for each time base. */
#include "base/scheduler.h"

static int64_t now_ms(const struct scheduler *scheduler, enum time_base base)
{
    return base == TIME_MOVED ? clock_moved_ms(scheduler->clock)
                              : clock_monotonic_ms(scheduler->clock);
}

static bool is_before(const struct timer *a, const struct timer *b)
{
    return a->deadline_ms != b->deadline_ms ? a->deadline_ms < b->deadline_ms
                                            : a->sequence < b->sequence;
}

static void place(struct timer_heap *heap, size_t index, struct timer *timer)
{
    heap->items[index] = timer;
    timer->slot = index + 1;
}

/* Fills the hole at `index` with `timer`, moving it up or down to where it belongs. */
static void settle(struct timer_heap *heap, size_t index, struct timer *timer)
{
    while (index > 0 && is_before(timer, heap->items[(index - 1) / 2])) {
        place(heap, index, heap->items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < heap->count; child = 2 * index + 1) {
        if (child + 1 < heap->count && is_before(heap->items[child + 1], heap->items[child])) {
            child++;
        }
        if (!is_before(heap->items[child], timer)) {
            break;
        }
        place(heap, index, heap->items[child]);
        index = child;
    }
    place(heap, index, timer);
}

void scheduler_init(struct scheduler *scheduler, struct clock *clock)
{
    *scheduler = (struct scheduler){.clock = clock};
}

void scheduler_fini(struct scheduler *scheduler)
{
    for (enum time_base base = 0; base < TIME_BASE_COUNT; base++) {
        ASSERT(scheduler->heaps[base].count == 0);
        VEC_FINI(&scheduler->heaps[base]);
    }
}

int64_t scheduler_delay_ms(const struct scheduler *scheduler)
{
    int64_t shortest_ms = -1;
    for (enum time_base base = 0; base < TIME_BASE_COUNT; base++) {
        const struct timer_heap *heap = &scheduler->heaps[base];
        if (heap->count == 0) {
            continue;
        }
        int64_t left_ms = saturating_subtract(heap->items[0]->deadline_ms, now_ms(scheduler, base));
        if (shortest_ms < 0 || left_ms < shortest_ms) {
            shortest_ms = MAX(left_ms, 0);
        }
    }
    return shortest_ms;
}

bool scheduler_run_due(struct scheduler *scheduler)
{
    uint64_t first_new = scheduler->next_sequence;
    bool fired = false;

    for (enum time_base base = 0; base < TIME_BASE_COUNT; base++) {
        const struct timer_heap *heap = &scheduler->heaps[base];
        int64_t now = heap->count > 0 ? now_ms(scheduler, base) : 0;

        while (heap->count > 0 && heap->items[0]->deadline_ms <= now &&
               heap->items[0]->sequence < first_new) {
            struct timer *timer = heap->items[0];
            timer_stop(timer);
            timer->fire(timer);
            fired = true;
        }
    }
    return fired;
}

void timer_init(struct timer *timer, struct scheduler *scheduler, void (*fire)(struct timer *))
{
    *timer = (struct timer){.scheduler = scheduler, .fire = fire};
}

static void start(struct timer *timer, enum time_base base, int64_t delay_ms)
{
    struct scheduler *scheduler = timer->scheduler;
    struct timer_heap *heap = &scheduler->heaps[base];

    timer_stop(timer);
    timer->base = base;
    timer->deadline_ms = saturating_add(now_ms(scheduler, base), MAX(delay_ms, 0));
    timer->sequence = scheduler->next_sequence++;
    VEC_PUSH(heap, timer);
    settle(heap, heap->count - 1, timer);
}

void timer_start(struct timer *timer, int64_t delay_ms)
{
    start(timer, TIME_MONOTONIC, delay_ms);
}

void timer_start_at_age(struct timer *timer, int64_t timestamp_ms, int64_t age_ms)
{
    int64_t present_age_ms = clock_age_ms(timer->scheduler->clock, timestamp_ms);
    start(timer, TIME_MOVED, saturating_subtract(age_ms, present_age_ms));
}

void timer_stop(struct timer *timer)
{
    if (!timer_is_running(timer)) {
        return;
    }
    struct timer_heap *heap = &timer->scheduler->heaps[timer->base];
    struct timer *last = heap->items[--heap->count];
    if (last != timer) {
        settle(heap, timer->slot - 1, last);
    }
    timer->slot = 0;
}
