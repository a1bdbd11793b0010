/* tests/support/test_log.h: a storage with one log, on a disk in memory and a stepped clock.
 *
 *     struct test_log *t = test_log_new("dev", "segment.bytes=1024");
 *     test_log_add(t, "a=1 b=2");
 *     cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=2");
 *     test_log_free(t);
 *
 * In such a text, `key` alone is a tombstone and `=value` has no key. */
#ifndef TESTS_SUPPORT_TEST_LOG_H
#define TESTS_SUPPORT_TEST_LOG_H

#include <criterion/criterion.h>

#include "config/broker_config.h"
#include "protocol/records/builder.h"
#include "protocol/records/marker.h"
#include "storage/internal.h"
#include "tests/support/memfs.h"
#include "tests/support/simulation.h"

#define TEST_LOG_DIRECTORY "/data"
#define TEST_LOG_FOLDER TEST_LOG_DIRECTORY "/orders-0"
#define TEST_LOG_TOPIC_ID ((struct uuid){{7}})

/* For calls that fill `t->error`. */
#define assert_ok(t, call) cr_assert_eq(call, 0, "%s", (t)->error.message)

struct test_log {
    struct simulation simulation;
    struct memfs *disk;
    struct broker_config *broker;
    struct topic_config config; /* Call log_config_changed after changing it. */
    struct storage *storage;    /* NULL while it is closed. */
    struct log *log;
    struct error error;
    struct log_receipt receipt; /* Of the batch that was staged last. */
    bool holds_watermark;       /* Otherwise it follows every commit. */

    struct codecs codecs;
    VEC(struct buffer) staged;
    struct buffer text;
};

/* A profile's name, then any number of "key=value" for the topic. Those that start with "log.",
 * "klamm." or "producer." are the broker's. */
#define test_log_new(...) test_log_open(1, (const char *[]){__VA_ARGS__, NULL})
struct test_log *test_log_open(uint64_t seed, const char *const *profile_and_settings);
void test_log_free(struct test_log *t);

/* The two halves of a restart. A start that fails leaves the storage closed. */
int test_log_stop(struct test_log *t);
int test_log_start(struct test_log *t);

/* Stop, start and settle: cleanly, like kill -9, and losing what was not synced. */
void test_log_restart(struct test_log *t);
void test_log_crash(struct test_log *t);
void test_log_power_cut(struct test_log *t);
/* Like kill -9, with no start. */
void test_log_kill(struct test_log *t);

void test_log_pass(struct test_log *t, int64_t duration_ms);
int64_t test_log_now_ms(const struct test_log *t);

struct test_batch {
    const char *records;
    int64_t timestamp_ms; /* Of the first record; 0 for the present. */
    int64_t step_ms;      /* From each record to the next. */
    size_t padding_bytes; /* In a header of each record. */
    enum codec codec;
    int64_t producer_id; /* 0 for none. */
    int16_t epoch;
    int32_t sequence;
    bool transactional;
    int32_t skipped_offsets; /* After the last record. */
    enum log_origin origin;
};

/* Takes the records, and any other members of a struct test_batch. */
#define test_log_stage(t, ...) test_log_stage_batch(t, (struct test_batch){.records = __VA_ARGS__})
enum kafka_error test_log_stage_batch(struct test_log *t, struct test_batch plan);
enum kafka_error test_log_stage_marker(struct test_log *t, int64_t producer_id, int16_t epoch,
                                       struct marker marker, enum log_origin origin);
int test_log_commit(struct test_log *t);

/* These stage and commit, which must succeed. */
#define test_log_add(t, ...) test_log_add_batch(t, (struct test_batch){.records = __VA_ARGS__})
void test_log_add_batch(struct test_log *t, struct test_batch batch);
void test_log_end_transaction(struct test_log *t, int64_t producer_id, int16_t epoch, bool commit);
/* Adds batches of one record and TEST_FILLER_BYTES, so that two fill a segment of 1 KiB. */
enum { TEST_FILLER_BYTES = 500 };
void test_log_fill(struct test_log *t, int count);
void test_log_roll(struct test_log *t);

/* Zeroed, it has not been told anything. */
struct test_waiter {
    struct log_waiter waiter;
    bool is_done;
    int rc;
};

struct log_waiter *test_waiter_init(struct test_waiter *waiter);

/* These settle, and return what the waiter was told. */
int test_log_sync(struct test_log *t);
int test_log_compact(struct test_log *t);

/* Replaces the contents of `batches` with all from the one that holds `offset`, as a consumer that
 * asks for `max_bytes` at a time gets them. */
int test_log_read(struct test_log *t, int64_t offset, size_t max_bytes, struct buffer *batches);

/* Valid until the next of these calls. In the first, markers are "commit" and "abort", and a batch
 * without records is "empty", at its last offset. */
const char *test_log_text(struct test_log *t);
const char *test_log_bases(struct test_log *t); /* Of the segments: "0 2 4". */
const char *test_log_path(struct test_log *t, int64_t base_offset, const char *suffix);

/* The bytes of a segment's file, which must exist. */
struct buffer *test_log_file(struct test_log *t, int64_t base_offset, const char *suffix);
/* Of the batch that holds `offset`, or the next. */
struct batch_header test_log_header(struct test_log *t, int64_t offset);

#endif
