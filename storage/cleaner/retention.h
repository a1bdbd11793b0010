/* storage/cleaner/retention.h: deletes the oldest segments of a log, and rolls an idle one.
 *
 * Both need a usable log, and tell `alarm` when time alone will give them more to do. */
#ifndef STORAGE_CLEANER_RETENTION_H
#define STORAGE_CLEANER_RETENTION_H

#include "base/error.h"
#include "storage/cleaner/alarm.h"

struct log;

/* Rolls an active segment that is past segment.ms or max.compaction.lag.ms, as an append would. */
int retention_roll_overdue(struct log *log, struct alarm *alarm, struct error *error);

/* Deletes the segments below the start offset, and those past retention.bytes or retention.ms.
 * Fails only if the active segment is among them and no new one can be made; the others are
 * deleted even so. */
int retention_apply(struct log *log, struct alarm *alarm, struct error *error);

#endif
