/* storage/cleaner/policy.h: how much of a log may be compacted, and whether that is due. */
#ifndef STORAGE_CLEANER_POLICY_H
#define STORAGE_CLEANER_POLICY_H

#include "storage/cleaner/alarm.h"

struct log;

struct prospect {
    int64_t end_offset;  /* The base of the first segment that compaction must leave alone. */
    bool dirty_enough;   /* By min.cleanable.dirty.ratio or max.compaction.lag.ms. */
    bool horizon_passed; /* A tombstone or marker that an earlier pass stamped may go. */
};

/* For a usable log. Tells `alarm` when time alone will change the answer. */
struct prospect policy_assess(const struct log *log, struct alarm *alarm);

/* The first offset whose key has not been compared with the records before it. */
int64_t policy_first_dirty_offset(const struct log *log);

#endif
