/* base/times.h: durations and moments as people type them. */
#ifndef BASE_TIMES_H
#define BASE_TIMES_H

#include "base/bytes.h"

/* One or more whole numbers, each with a unit: ms, s, m, h or d. "0" needs none. */
bool duration_parse(struct str text, int64_t *duration_ms);

/* A moment from 1970 on, written as one of:
 *   - an ISO 8601 date, perhaps with a time and an offset. Without an offset it is in UTC;
 *   - milliseconds since 1970;
 *   - a duration, for that long before `now_ms`. */
bool moment_parse(struct str text, int64_t now_ms, int64_t *moment_ms);

/* The system's clocks, for clients and commands. A broker asks its struct clock instead. */
int64_t time_monotonic_ms(void);
int64_t time_wall_ms(void);

#endif
