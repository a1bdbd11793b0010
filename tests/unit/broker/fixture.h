/* tests/unit/broker/fixture.h: requests to the broker of the running test, in a word each.
 *
 * Unless a function takes a topic, it works on partition 0 of topic "t". Requests go to the broker
 * that `t->node_id` names. All results live until the test ends. */
#ifndef TESTS_UNIT_BROKER_FIXTURE_H
#define TESTS_UNIT_BROKER_FIXTURE_H

#include <criterion/criterion.h>

#include "broker/admin/alteration.h"
#include "broker/admin/resource.h"
#include "broker/cluster/ack.h"
#include "protocol/messages/all.h"
#include "protocol/records/builder.h"
#include "tests/support/expect.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

#define FOLDER TEST_BROKER_DIRECTORY "/t-0"

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS, HOUR_MS = 60 * MINUTE_MS };

extern struct test_broker *t;

/* Takes a profile and settings, and replaces the broker that there is. Each suite's `fini` is
 * `stop`. */
#define start(...) (stop(), t = test_broker_new(__VA_ARGS__))
void stop(void);

#define assert_error(actual, expected) EXPECT_ERROR(actual, expected)

#define assert_number(actual, expected)                                  \
    do {                                                                 \
        long long actual_ = (long long)(actual);                         \
        cr_assert_eq(actual_, expected, "%s is %lld", #actual, actual_); \
    } while (0)

#define assert_text(actual, expected)                                          \
    do {                                                                       \
        const char *actual_ = (actual);                                        \
        cr_assert_str_eq(actual_, expected, "%s is \"%s\"", #actual, actual_); \
    } while (0)

/* The wall time. */
int64_t now(void);

/* "1,2,3" and back. */
const char *ids_text(struct int32_array ids);
struct int32_array ids_of(const char *text);

/* Topics and configs. A list of configs is "key=value" pairs with spaces between them. */

/* The message of the last refusal of one of these. */
extern const char *refusal_message;

enum kafka_error create_topic(const char *name, int32_t partition_count, int16_t factor,
                              const char *configs);
enum kafka_error create_on(const char *node_ids, const char *configs);
enum kafka_error grow_topic(const char *name, int32_t partition_count);
enum kafka_error delete_topic(const char *name);

/* A pair without "=value" deletes its key. */
enum kafka_error alter(enum resource_type type, const char *name, const char *configs);
#define configure(configs) assert_error(alter(RESOURCE_TOPIC, "t", configs), KAFKA_NONE)

/* NULL if the key is not listed. */
const struct describe_configs_resp_config *describe(enum resource_type type, const char *name,
                                                    const char *key);
const char *config_value(const char *key);

const struct metadata_resp_topic *metadata_of(const char *name);

/* Records */

struct draft {
    const char *records;  /* "value", "key=value" or "key=", with spaces between them. */
    int64_t timestamp_ms; /* 0 for now. */
    size_t padding_bytes; /* Dots that are added to each value. */
    enum codec codec;
    const struct batch_producer *producer;
};

#define BATCH(...) batch_of((struct draft){__VA_ARGS__})
struct bytes batch_of(struct draft draft);

struct test_call *send_batch(struct bytes batch, enum acks acks, int32_t timeout_ms);
const struct produce_resp_partition *written(const struct test_call *call);

/* With acks=all, which must be answered at once. */
const struct produce_resp_partition *produce(struct bytes batch);
#define append(...) assert_error(produce(BATCH(__VA_ARGS__))->error, KAFKA_NONE)

/* By name and id, without a session and without waiting. */
struct fetch_req *fetch_request(int64_t offset);
const struct fetch_resp_partition *fetched(const struct test_call *call);
const struct fetch_resp_partition *fetch(int64_t offset);

/* "0:value 1:key=value", without padding. */
const char *records_text(struct records records);

/* The same for all that a consumer can read. */
const char *log_text(void);

struct batch_header first_header(void);

enum { LATEST = -1, EARLIEST = -2 };
const struct list_offsets_resp_partition *list_offset(int64_t timestamp);

enum kafka_error delete_records(int64_t offset);

int64_t new_producer_id(void);

#endif
