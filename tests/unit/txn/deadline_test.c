/* Transactions that time out, and ids that expire. */
#include "tests/unit/txn/fixture.h"

enum { EXPIRY_MS = 500000 };
#define EXPIRY_SETTING "transactional.id.expiration.ms=500000"

Test(deadline, a_timeout_must_be_positive_and_within_the_limit)
{
    struct test_broker *t = broker_with_topic("transaction.max.timeout.ms=5000");
    const int32_t refused[] = {-1, 0, 5001};
    struct producer producer = producer_unclaimed(t, "x", TRANSACTION_PROTOCOL_OLD);
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        producer.timeout_ms = refused[i];
        EXPECT_ERROR(producer_claim(&producer), KAFKA_INVALID_TRANSACTION_TIMEOUT);
    }
    producer.timeout_ms = 5000;
    EXPECT_OK(producer_claim(&producer));
    test_broker_free(t);
}

TEST_BOTH(deadline, the_timeout_counts_from_the_first_write_and_across_a_crash)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    test_broker_pass(t, 2 * TIMEOUT_MS);
    EXPECT_OK(producer_write(&producer, 0, "overdue"));
    write_plain(t, 0, "plain");
    test_broker_pass(t, TIMEOUT_MS / 2);
    EXPECT_OK(producer_write_offset(&producer, 5));
    test_broker_crash(t);
    test_broker_pass(t, TIMEOUT_MS / 2);
    EXPECT_RECORDS(read_committed(t, 0), "");

    /* No request has reached the coordinator since the crash. */
    test_broker_pass(t, 1);
    EXPECT_RECORDS(read_committed(t, 0), "plain");
    cr_assert_eq(stable_group_offset(t), NO_OFFSET);
    cr_assert(simulation_logged(&t->simulation, "aborted transaction x"));
    test_broker_free(t);
}

TEST_BOTH(deadline, a_producer_that_timed_out_goes_on_after_a_claim)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "overdue"));
    test_broker_pass(t, TIMEOUT_MS + 1);
    EXPECT_ERROR(producer_send(&producer, 0, "late"), KAFKA_INVALID_PRODUCER_EPOCH);
    EXPECT_ERROR(producer_commit(&producer), protocol == TRANSACTION_PROTOCOL_V2
                                                 ? KAFKA_INVALID_TXN_STATE
                                                 : KAFKA_PRODUCER_FENCED);
    EXPECT_OK(producer_claim(&producer));
    EXPECT_OK(producer_write(&producer, 0, "again"));
    EXPECT_OK(producer_commit(&producer));
    test_broker_pass(t, 2 * TIMEOUT_MS);
    EXPECT_RECORDS(read_committed(t, 0), "again");
    cr_assert_eq(read_committed(t, 0).markers, 2);
    test_broker_free(t);
}

TEST_BOTH(deadline, an_idle_id_expires_for_good)
{
    struct test_broker *t = broker_with_topic(EXPIRY_SETTING);
    struct producer producer = producer_new(t, "x", protocol);
    test_broker_pass(t, EXPIRY_MS - 1);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_commit(&producer));
    test_broker_pass(t, EXPIRY_MS - 1);
    EXPECT_STATE(&producer, "CompleteCommit");
    test_broker_pass(t, 1);
    EXPECT_STATE(&producer, "TRANSACTIONAL_ID_NOT_FOUND");
    test_broker_crash(t);
    EXPECT_ERROR(producer_write(&producer, 0, "b"), KAFKA_INVALID_PRODUCER_ID_MAPPING);

    int64_t expired_id = producer.identity.id;
    EXPECT_OK(producer_claim(&producer));
    cr_assert_gt(producer.identity.id, expired_id);
    test_broker_free(t);
}

Test(deadline, an_id_with_an_open_transaction_does_not_expire)
{
    struct test_broker *t =
        broker_with_topic("transactional.id.expiration.ms=1000", "producer.id.expiration.ms=1000",
                          "producer.id.expiration.check.interval.ms=100");
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_V2);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    test_broker_pass(t, TIMEOUT_MS);
    cr_assert_eq(read_committed(t, 0).stable_offset, 0);
    EXPECT_OK(producer_write(&producer, 0, "b"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_RECORDS(read_committed(t, 0), "a b");
    test_broker_free(t);
}

Test(deadline, moving_the_clock_times_out_only_what_was_open)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer early = producer_new(t, "early", TRANSACTION_PROTOCOL_V2);
    struct producer late = producer_new(t, "late", TRANSACTION_PROTOCOL_V2);
    EXPECT_OK(producer_write(&early, 0, "a"));
    test_broker_pass(t, 1);
    clock_advance(&t->simulation.clock, 2 * TIMEOUT_MS);
    test_broker_pass(t, 1);
    EXPECT_OK(producer_write(&late, 0, "b"));
    test_broker_pass(t, 1);
    EXPECT_STATE(&early, "CompleteAbort");
    EXPECT_STATE(&late, "Ongoing");
    test_broker_free(t);
}

Test(deadline, in_the_kafka_profile_both_wait_for_the_next_sweep)
{
    enum { ABORT_SWEEP_MS = 10000, EXPIRY_SWEEP_MS = 1000000 };
    struct test_broker *t = with_topic(
        test_broker_new("kafka", EXPIRY_SETTING,
                        "transaction.remove.expired.transaction.cleanup.interval.ms=1000000"));
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_V2);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    test_broker_pass(t, TIMEOUT_MS + ABORT_SWEEP_MS - 1);
    EXPECT_STATE(&producer, "Ongoing");
    test_broker_pass(t, 1);
    EXPECT_STATE(&producer, "CompleteAbort");

    test_broker_pass(t, EXPIRY_SWEEP_MS - t->simulation.elapsed_ms - 1);
    EXPECT_STATE(&producer, "CompleteAbort");
    test_broker_pass(t, 1);
    EXPECT_STATE(&producer, "TRANSACTIONAL_ID_NOT_FOUND");
    test_broker_free(t);
}
