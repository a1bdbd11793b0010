/* tests/unit/txn/fixture.h: a transactional producer and a read_committed consumer, one request at
 * a time.
 *
 * Everything concerns the topic "t" and the group "g". A record is "key=value" or just "value".
 * Requests go to whichever node leads or coordinates. */
#ifndef TESTS_UNIT_TXN_FIXTURE_H
#define TESTS_UNIT_TXN_FIXTURE_H

#include <criterion/criterion.h>

#include "broker/txn/ledger.h"
#include "protocol/messages/describe_transactions.h"
#include "tests/support/expect.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

enum { PARTITIONS = 2, TIMEOUT_MS = 60000, NO_OFFSET = -1 };

/* Defines a test that runs once in each protocol. */
#define TEST_BOTH(suite, name)                            \
    static void name(enum transaction_protocol protocol); \
    Test(suite, name##_in_the_old_protocol)               \
    {                                                     \
        name(TRANSACTION_PROTOCOL_OLD);                   \
    }                                                     \
    Test(suite, name##_in_v2)                             \
    {                                                     \
        name(TRANSACTION_PROTOCOL_V2);                    \
    }                                                     \
    static void name(enum transaction_protocol protocol)

/* A broker with the topic. Takes settings as "key=value", or NULL. */
#define broker_with_topic(...) with_topic(test_broker_new("dev", __VA_ARGS__))
struct test_broker *with_topic(struct test_broker *t);

struct producer {
    struct test_broker *t;
    const char *name;
    enum transaction_protocol protocol;
    int32_t timeout_ms;
    struct producer_identity identity;
    int32_t sequences[PARTITIONS];
};

/* One that has not claimed its name yet, and one that has. */
struct producer producer_unclaimed(struct test_broker *t, const char *name,
                                   enum transaction_protocol protocol);
struct producer producer_new(struct test_broker *t, const char *name,
                             enum transaction_protocol protocol);

/* Each of these takes on the identity that it is given. */
enum kafka_error producer_claim(struct producer *producer);
enum kafka_error producer_commit(struct producer *producer);
enum kafka_error producer_abort(struct producer *producer);

/* An EndTxn that may have to wait, and its result once it has one. */
struct test_call *producer_start_end(struct producer *producer, bool commits);
enum kafka_error producer_finish_end(struct producer *producer, const struct test_call *call);

/* AddPartitionsToTxn alone, and Produce alone. */
enum kafka_error producer_add(struct producer *producer, int32_t partition);
enum kafka_error producer_send(struct producer *producer, int32_t partition, const char *record);

/* These send whichever requests the protocol demands, and return the first error. */
enum kafka_error producer_write(struct producer *producer, int32_t partition, const char *record);
enum kafka_error producer_write_offset(struct producer *producer, int64_t offset);

const struct describe_transactions_resp_transaction *producer_describe(struct producer *producer);
#define EXPECT_STATE(producer, wanted) cr_assert_str_eq(producer_state(producer), wanted)
const char *producer_state(struct producer *producer);

/* A write outside any transaction. */
void write_plain(struct test_broker *t, int32_t partition, const char *record);

struct view {
    const char *records; /* Separated by spaces. */
    int markers;
    int aborted; /* The length of the aborted list in the first reply. */
    int64_t start_offset;
    int64_t stable_offset;
    int64_t high_watermark;
};

/* Reads from the start of the log as a client does: read_committed drops what the aborted list
 * names. */
struct view read_committed(struct test_broker *t, int32_t partition);
struct view read_uncommitted(struct test_broker *t, int32_t partition);
struct view read_committed_from(struct test_broker *t, int32_t partition, int64_t offset);

#define EXPECT_RECORDS(view, wanted)                                                   \
    do {                                                                               \
        const char *got = (view).records;                                              \
        cr_assert_str_eq(got, wanted, "%s is \"%s\", not \"%s\"", #view, got, wanted); \
    } while (false)

/* A read_committed fetch that waits for up to an hour. */
struct test_call *start_long_poll(struct test_broker *t, int32_t partition, int64_t offset);

/* The group's offset in partition 0, by an OffsetFetch with or without require_stable. */
enum kafka_error fetch_offset(struct test_broker *t, bool stable, int64_t *offset);

/* The same where it must succeed, with require_stable. */
int64_t stable_group_offset(struct test_broker *t);

int32_t leader_of(struct test_broker *t, int32_t partition);

enum coordinator_kind { COORDINATOR_OF_GROUP, COORDINATOR_OF_TRANSACTION };
int32_t find_coordinator(struct test_broker *t, enum coordinator_kind kind, const char *key);
int32_t coordinator_of(struct producer *producer);

#endif
