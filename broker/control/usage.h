/* broker/control/usage.h: for each day, what a hosted service would bill for.
 *
 * Internal topics do not count. A message is one unit for each started RECORD_UNIT_BYTES. */
#ifndef BROKER_CONTROL_USAGE_H
#define BROKER_CONTROL_USAGE_H

#include "broker/cluster/cluster.h"
#include "broker/control/surcharges.h"
#include "protocol/messages/control_records.h"

enum {
    USAGE_MAX_DAYS = 3660,
    USAGE_STORE_DELAY_MS = 5000, /* What a crash can lose. */
    MS_PER_DAY = 24 * 60 * 60 * 1000,
};

/* Must not move after usage_init. */
struct usage {
    struct broker *broker;
    VEC(struct usage_file_day)
    days; /* Oldest first. Days on which nothing happened are left out. */

    struct map large; /* The partitions that have surcharges. */
    struct cluster_observer observer;
    char *path;
    bool has_changed;
    bool is_storing;
    struct timer store_timer;
};

void usage_init(struct usage *usage, struct broker *broker);

/* Goes on from the data directory's file, and keeps that up to date from now on. Without this call
 * the figures stay in memory. A file that cannot be read is reported, and begun afresh. */
void usage_open_file(struct usage *usage);

/* Writes what has changed, and stops keeping the file. Call it while the store is open. */
void usage_close_file(struct usage *usage);

void usage_fini(struct usage *usage);

/* While the store is open. */
void usage_attach(struct usage *usage);
void usage_detach(struct usage *usage);

/* Makes sure that today is among the days. */
void usage_visit_today(struct usage *usage);

/* `batch` has the offsets of what was appended. */
void usage_count_in(struct usage *usage, const struct partition *partition, struct surcharge batch);
void usage_count_out(struct usage *usage, const struct partition *partition, int64_t offset,
                     int64_t end_offset);

/* Between usage.c and usage_file.c. */

struct partition_key {
    struct uuid topic_id;
    int32_t index;
};

struct large_partition {
    struct partition_key key;
    struct surcharges surcharges;
};

/* Finds it, or adds one without surcharges. */
struct large_partition *usage_add_large(struct usage *usage, struct partition_key key);
void usage_remove_large(struct usage *usage, struct large_partition *large);
void usage_store_now(struct timer *timer);

#endif
