/* What readers see of open, committed and aborted transactions. */
#include "protocol/messages/fetch.h"
#include "tests/unit/txn/fixture.h"

TEST_BOTH(isolation, records_show_only_once_committed)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write(&producer, 1, "b"));
    EXPECT_STATE(&producer, "Ongoing");
    EXPECT_RECORDS(read_committed(t, 0), "");
    EXPECT_RECORDS(read_uncommitted(t, 0), "a");

    EXPECT_OK(producer_commit(&producer));
    EXPECT_STATE(&producer, "CompleteCommit");
    EXPECT_OK(producer_write(&producer, 0, "aborted"));
    EXPECT_OK(producer_abort(&producer));
    EXPECT_STATE(&producer, "CompleteAbort");
    EXPECT_OK(producer_write(&producer, 0, "c"));
    EXPECT_OK(producer_commit(&producer));

    EXPECT_RECORDS(read_committed(t, 0), "a c");
    EXPECT_RECORDS(read_uncommitted(t, 0), "a aborted c");
    EXPECT_RECORDS(read_committed(t, 1), "b");
    cr_assert_eq(read_committed(t, 1).markers, 1);
    cr_assert_eq(producer.identity.epoch, protocol == TRANSACTION_PROTOCOL_V2 ? 3 : 0);
    test_broker_free(t);
}

TEST_BOTH(isolation, the_oldest_open_transaction_holds_back_all_that_follows)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer older = producer_new(t, "older", protocol);
    struct producer newer = producer_new(t, "newer", protocol);
    struct producer newest = producer_new(t, "newest", protocol);
    write_plain(t, 0, "0");
    EXPECT_OK(producer_write(&older, 0, "1"));
    write_plain(t, 0, "2");
    EXPECT_OK(producer_write(&newer, 0, "3"));
    EXPECT_OK(producer_write(&newest, 0, "4"));
    EXPECT_OK(producer_commit(&newest));
    EXPECT_RECORDS(read_committed(t, 0), "0");
    cr_assert_eq(read_committed(t, 0).stable_offset, 1);

    EXPECT_OK(producer_abort(&older));
    EXPECT_RECORDS(read_committed(t, 0), "0 2");
    cr_assert_eq(read_committed(t, 0).stable_offset, 3);

    EXPECT_OK(producer_commit(&newer));
    EXPECT_RECORDS(read_committed(t, 0), "0 2 3 4");
    cr_assert_eq(read_committed(t, 0).stable_offset, 8);
    test_broker_free(t);
}

static void expect_no_aborted_record_from_any_offset(struct test_broker *t)
{
    /* Each round has "long", "short" and a marker, and the second "short" is committed. */
    for (int64_t offset = 0; offset <= 10; offset++) {
        EXPECT_RECORDS(read_committed_from(t, 0, offset), offset <= 4 ? "short after" : "after");
    }
}

TEST_BOTH(isolation, aborted_lists_reach_across_segments_and_restarts)
{
    struct test_broker *t = broker_with_topic("log.roll.ms=1");
    struct producer lasting = producer_new(t, "long", protocol);
    struct producer brief = producer_new(t, "short", protocol);
    for (int round = 0; round < 3; round++) {
        EXPECT_OK(producer_write(&lasting, 0, "long"));
        EXPECT_OK(producer_write(&brief, 0, "short"));
        test_broker_pass(t, 10);
        EXPECT_OK(round == 1 ? producer_commit(&brief) : producer_abort(&brief));
    }
    test_broker_pass(t, 10);
    EXPECT_OK(producer_abort(&lasting));
    write_plain(t, 0, "after");
    cr_assert_eq(memfs_count(t->disk, "/data/t-0", ".log"), 5);

    expect_no_aborted_record_from_any_offset(t);
    test_broker_crash(t);
    expect_no_aborted_record_from_any_offset(t);
    test_broker_restart(t);
    cr_assert_eq(memfs_count(t->disk, "/data/t-0", ".txnindex"), 3);
    expect_no_aborted_record_from_any_offset(t);
    test_broker_free(t);
}

Test(isolation, a_partition_that_got_nothing_gets_a_marker_and_no_aborted_entry)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_OLD);
    EXPECT_OK(producer_add(&producer, 0));
    EXPECT_OK(producer_write(&producer, 1, "a"));
    EXPECT_OK(producer_abort(&producer));
    cr_assert_eq(read_committed(t, 0).markers, 1);
    cr_assert_eq(read_committed(t, 0).aborted, 0);
    cr_assert_eq(read_committed(t, 1).aborted, 1);
    test_broker_free(t);
}

TEST_BOTH(isolation, the_end_wakes_a_waiting_fetch)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    const struct test_call *waiting = start_long_poll(t, 0, 0);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    cr_assert_not(waiting->is_complete);
    EXPECT_OK(producer_commit(&producer));
    const struct fetch_resp *resp = waiting->resp;
    cr_assert_not_null(resp);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].last_stable_offset, 2);
    test_broker_free(t);
}

TEST_BOTH(isolation, offsets_are_unstable_until_the_end)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    int64_t offset;
    EXPECT_OK(producer_write_offset(&producer, 5));
    EXPECT_ERROR(fetch_offset(t, true, &offset), KAFKA_UNSTABLE_OFFSET_COMMIT);
    EXPECT_OK(fetch_offset(t, false, &offset));
    cr_assert_eq(offset, NO_OFFSET);
    EXPECT_OK(producer_commit(&producer));
    cr_assert_eq(stable_group_offset(t), 5);

    EXPECT_OK(producer_write_offset(&producer, 9));
    test_broker_crash(t);
    EXPECT_ERROR(fetch_offset(t, true, &offset), KAFKA_UNSTABLE_OFFSET_COMMIT);
    EXPECT_OK(fetch_offset(t, false, &offset));
    cr_assert_eq(offset, 5);
    EXPECT_OK(producer_abort(&producer));
    cr_assert_eq(stable_group_offset(t), 5);
    test_broker_crash(t);
    cr_assert_eq(stable_group_offset(t), 5);
    test_broker_free(t);
}

Test(isolation, a_write_to_a_partition_that_was_not_added_cannot_hang)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_OLD);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_ERROR(producer_send(&producer, 1, "stray"), KAFKA_TRANSACTION_ABORTABLE);
    EXPECT_OK(producer_commit(&producer));
    EXPECT_ERROR(producer_send(&producer, 0, "late"), KAFKA_TRANSACTION_ABORTABLE);
    EXPECT_RECORDS(read_uncommitted(t, 0), "a");
    EXPECT_RECORDS(read_uncommitted(t, 1), "");
    test_broker_free(t);
}

Test(isolation, without_verification_such_a_write_hangs)
{
    struct test_broker *t = broker_with_topic("transaction.partition.verification.enable=false");
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_OLD);
    EXPECT_OK(producer_add(&producer, 0));
    EXPECT_OK(producer_send(&producer, 1, "stray"));
    EXPECT_OK(producer_commit(&producer));
    cr_assert_eq(read_committed(t, 1).stable_offset, 0);
    cr_assert_eq(read_committed(t, 1).high_watermark, 1);
    test_broker_free(t);
}
