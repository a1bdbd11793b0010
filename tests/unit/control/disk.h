/* tests/unit/control/disk.h: what the tests of snapshots on a disk in memory share. */
#ifndef TESTS_UNIT_CONTROL_DISK_H
#define TESTS_UNIT_CONTROL_DISK_H

#include "broker/control/control.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

#define THE_START STR_NULL

enum { LARGE_RECORD_BYTES = SNAPSHOT_COPIED_BYTES + 1, NO_TOPIC = -1 };

struct snapshots *snapshots_of(const struct test_broker *t);

/* One record with the key "key-0", to partition 0. */
enum kafka_error try_append(struct test_broker *t, const char *topic, size_t value_bytes);
void append(struct test_broker *t, const char *topic, size_t value_bytes);

/* Reads all of partition 0, and returns the number of its records, or NO_TOPIC. */
int64_t records_in(struct test_broker *t, const char *topic);

int try_save(struct test_broker *t, struct str name);
int try_restore(struct test_broker *t, struct str name);

/* A clean restart, to which a reset then comes back. */
void start_again(struct test_broker *t);

/* Checks that a clean stop leaves no litter, and frees the broker. */
void finish(struct test_broker *t);

#endif
