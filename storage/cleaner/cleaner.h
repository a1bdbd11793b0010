/* storage/cleaner/cleaner.h: applies retention and compaction to the logs of a storage.
 *
 * The cleaner works by itself, on the schedule that docs/retention.md describes, and sleeps while
 * nothing is due. Call everything here from the loop thread. A waiter is completed later, never
 * from inside the call that it was given to, and may be cancelled with log_cancel_wait. */
#ifndef STORAGE_CLEANER_CLEANER_H
#define STORAGE_CLEANER_CLEANER_H

#include "storage/log.h"

/* For storage_open, before any log is opened. The cleaner ends with the storage. */
void cleaner_attach(struct storage *storage);

/* Rolls the log and compacts it now, whatever its dirty ratio. An open transaction, the high
 * watermark and min.compaction.lag.ms still limit how far. Nothing may be staged. The waiter gets
 * 0, -ENOENT if the log was closed first, -EINVAL if it stopped being compacted, or the failure.
 *
 * Returns 0, or without taking the waiter an error of the file system or:
 *   -EINVAL   its cleanup.policy does not include compact;
 *   -ENOTSUP  log.cleaner.enable or log.cleaner.threads turns compaction off. */
int cleaner_compact_now(struct log *log, struct log_waiter *waiter, struct error *error);

/* Does all that is due in every log now, as under klamm.prompt.cleanup: rolls, retention,
 * compaction and the removal of tombstones. The waiter gets 0, -ENOENT if the storage was closed
 * first, or the first failure; the other logs are dealt with even so. */
void cleaner_catch_up(struct storage *storage, struct log_waiter *waiter);

#endif
