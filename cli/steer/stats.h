/* cli/steer/stats.h: the report of `klamm stats`, for a broker in this process. */
#ifndef CLI_STEER_STATS_H
#define CLI_STEER_STATS_H

#include "base/buffer.h"
#include "broker/broker.h"

/* Appends the figures since the start, as a table for people. Call it on the loop's thread. */
void stats_report(const struct broker *broker, struct buffer *out);

#endif
