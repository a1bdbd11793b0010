/* broker/control/stats.h: the report for people who benchmark a client: was the broker the limit?
 */
#ifndef BROKER_CONTROL_STATS_H
#define BROKER_CONTROL_STATS_H

#include "base/json.h"
#include "broker/control/control.h"

/* The figures at one moment. */
struct stats_mark;

struct stats_mark *stats_mark_new(const struct control *control);
void stats_mark_free(struct stats_mark *mark);

/* Writes the object that docs/openapi.json calls Stats, for the time since `mark`. With NULL that
 * is the time since the start or the last reset, and a client's rates are then over the time from
 * its first records to its last. Call it on the loop's thread. */
void stats_write(struct json *json, const struct control *control, const struct stats_mark *mark);

#endif
