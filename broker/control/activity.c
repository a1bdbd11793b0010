/* broker/control/activity.c: watches for a pause in the records, and then reads the load. */
#include "broker/control/activity.h"

static void start_watch(struct activity *activity)
{
    activity->watched_ns = activity->latest_ns;
    timer_start(&activity->watch, ACTIVITY_PAUSE_MS);
}

static void on_watch(struct timer *timer)
{
    struct activity *activity = CONTAINER_OF(timer, struct activity, watch);
    if (activity->latest_ns != activity->watched_ns) {
        start_watch(activity);
    } else {
        activity->at_pause = load_read();
    }
}

void activity_init(struct activity *activity, struct scheduler *scheduler)
{
    *activity = (struct activity){0};
    timer_init(&activity->watch, scheduler, on_watch);
}

void activity_forget(struct activity *activity)
{
    timer_stop(&activity->watch);
    activity_init(activity, activity->watch.scheduler);
}

void activity_note(struct activity *activity, int64_t now_ns)
{
    activity->latest_ns = now_ns;
    if (UNLIKELY(!timer_is_running(&activity->watch))) {
        if (activity->first.elapsed_ns == 0) {
            activity->first = load_read();
        }
        start_watch(activity);
    }
}

struct load_reading activity_load(const struct activity *activity)
{
    /* The last reading comes after the latest records, and that excess would fill a short span. */
    if (activity->latest_ns - activity->first.elapsed_ns < (int64_t)ACTIVITY_PAUSE_MS * 1000000) {
        return (struct load_reading){0};
    }
    struct load_reading last =
        timer_is_running(&activity->watch) ? load_read() : activity->at_pause;
    last.elapsed_ns = activity->latest_ns;
    return load_between(activity->first, last);
}
