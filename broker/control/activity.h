/* broker/control/activity.h: the broker's load from the first records that moved to the latest.
 *
 * Reading the load takes as long as several requests, and would show in the clients' latency. So it
 * is read when records begin to move and when they pause, and never in between. */
#ifndef BROKER_CONTROL_ACTIVITY_H
#define BROKER_CONTROL_ACTIVITY_H

#include "base/scheduler.h"
#include "broker/control/metrics.h"

enum { ACTIVITY_PAUSE_MS = 20 };

struct activity {
    struct load_reading first; /* Zero until records move. */
    struct load_reading at_pause;
    int64_t latest_ns;
    int64_t watched_ns; /* What `latest_ns` was when `watch` was started. */
    struct timer watch; /* Runs until they pause. */
};

void activity_init(struct activity *activity, struct scheduler *scheduler);

/* Back to before the first records. Call it before freeing the activity, too. */
void activity_forget(struct activity *activity);

/* Call whenever records have moved. */
void activity_note(struct activity *activity, int64_t now_ns);

/* All zero until the first records and the latest are ACTIVITY_PAUSE_MS apart. */
struct load_reading activity_load(const struct activity *activity);

#endif
