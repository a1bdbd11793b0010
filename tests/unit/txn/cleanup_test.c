/* Compaction and retention, on logs with open and aborted transactions. */
#include "tests/unit/txn/fixture.h"

/* Long enough for a segment to be due and for the cleaner to come round; well within a timeout. */
enum { ROUND_MS = 5000 };

#define EAGER_CLEANER \
    "log.roll.ms=1000", "log.cleaner.backoff.ms=100", "log.cleaner.min.cleanable.ratio=0"

/* Closes the active segment with a record whose key is always the same, and lets the cleaner run.
 */
static void clean(struct test_broker *t)
{
    test_broker_pass(t, ROUND_MS);
    write_plain(t, 0, "=");
    test_broker_pass(t, ROUND_MS);
}

TEST_BOTH(cleanup, an_aborted_record_goes_and_replaces_nothing)
{
    struct test_broker *t = broker_with_topic("log.cleanup.policy=compact", EAGER_CLEANER);
    struct producer producer = producer_new(t, "x", protocol);
    write_plain(t, 0, "k=1");
    EXPECT_OK(producer_write(&producer, 0, "k=2"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_OK(producer_write(&producer, 0, "k=aborted"));
    EXPECT_OK(producer_abort(&producer));
    clean(t);
    EXPECT_RECORDS(read_uncommitted(t, 0), "k=2 =");
    test_broker_crash(t);
    EXPECT_RECORDS(read_committed(t, 0), "k=2 =");
    test_broker_free(t);
}

TEST_BOTH(cleanup, compaction_stops_at_an_open_transaction)
{
    struct test_broker *t = broker_with_topic("log.cleanup.policy=compact", EAGER_CLEANER);
    struct producer producer = producer_new(t, "x", protocol);
    write_plain(t, 0, "k=1");
    write_plain(t, 0, "k=2");
    test_broker_pass(t, ROUND_MS);
    EXPECT_OK(producer_write(&producer, 0, "k=open"));
    write_plain(t, 0, "j=1");
    write_plain(t, 0, "j=2");
    clean(t);
    EXPECT_RECORDS(read_uncommitted(t, 0), "k=2 k=open j=1 j=2 =");

    EXPECT_OK(producer_commit(&producer));
    test_broker_pass(t, ROUND_MS / 10);
    cr_assert_eq(strncmp(read_committed(t, 0).records, "k=open j=2", 10), 0, "%s",
                 read_committed(t, 0).records);
    test_broker_free(t);
}

TEST_BOTH(cleanup, a_marker_goes_only_after_its_records_and_the_delete_retention)
{
    struct test_broker *t = broker_with_topic("log.cleanup.policy=compact", EAGER_CLEANER,
                                              "log.cleaner.delete.retention.ms=100000");
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "k=aborted"));
    EXPECT_OK(producer_abort(&producer));
    EXPECT_OK(producer_write(&producer, 0, "k=replaced"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_OK(producer_write(&producer, 0, "k=kept"));
    EXPECT_OK(producer_commit(&producer));
    clean(t);
    clean(t);
    cr_assert_eq(read_committed(t, 0).markers, 3);

    test_broker_pass(t, 100000);
    clean(t);
    cr_assert_eq(read_committed(t, 0).markers, 1);
    EXPECT_RECORDS(read_committed(t, 0), "k=kept =");
    test_broker_crash(t);
    EXPECT_RECORDS(read_committed(t, 0), "k=kept =");
    cr_assert_eq(read_committed(t, 0).stable_offset, 9);
    test_broker_free(t);
}

TEST_BOTH(cleanup, retention_takes_the_start_of_an_open_transaction)
{
    struct test_broker *t =
        broker_with_topic("log.roll.ms=1000", "log.retention.ms=8000",
                          "log.retention.check.interval.ms=100", "log.initial.task.delay.ms=0");
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "old"));
    test_broker_pass(t, ROUND_MS);
    EXPECT_OK(producer_write(&producer, 0, "young"));
    write_plain(t, 0, "plain");
    test_broker_pass(t, ROUND_MS);
    test_broker_crash(t);

    struct view view = read_committed(t, 0);
    EXPECT_RECORDS(view, "");
    cr_assert_eq(view.start_offset, 1);
    cr_assert_eq(view.stable_offset, 1);
    EXPECT_OK(producer_abort(&producer));
    EXPECT_RECORDS(read_committed(t, 0), "plain");
    EXPECT_RECORDS(read_uncommitted(t, 0), "young plain");
    test_broker_free(t);
}

static int64_t stored_bytes(struct test_broker *t, const char *topic)
{
    struct partition *partition =
        topic_partition(cluster_topic(t->broker->store->cluster, str_from(topic)), 0);
    EXPECT_OK(partition_load(partition));
    return log_size_bytes(partition->log);
}

TEST_BOTH(cleanup, the_coordinators_logs_shrink_and_still_load)
{
    struct test_broker *t = broker_with_topic(
        "transaction.state.log.num.partitions=1", "transaction.state.log.segment.bytes=2000",
        "offsets.topic.num.partitions=1", "offsets.topic.segment.bytes=2000", EAGER_CLEANER,
        "log.cleaner.delete.retention.ms=1");
    struct producer open = producer_new(t, "open", protocol);
    EXPECT_OK(producer_write(&open, 0, "a"));
    struct producer busy = producer_new(t, "busy", protocol);
    for (int64_t offset = 0; offset < 200; offset++) {
        EXPECT_OK(producer_write_offset(&busy, offset));
        EXPECT_OK(offset < 150 ? producer_commit(&busy) : producer_abort(&busy));
        test_broker_pass(t, 50);
    }
    test_broker_pass(t, ROUND_MS);
    cr_assert_lt(stored_bytes(t, "__transaction_state"), 5000);
    cr_assert_lt(stored_bytes(t, "__consumer_offsets"), 8000);

    test_broker_crash(t);
    cr_assert_eq(stable_group_offset(t), 149);
    EXPECT_STATE(&busy, "CompleteAbort");
    EXPECT_OK(producer_commit(&open));
    EXPECT_RECORDS(read_committed(t, 0), "a");
    test_broker_free(t);
}
