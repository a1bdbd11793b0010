/* Transactions on several brokers, some of which stop or fall behind. */
#include "tests/unit/txn/fixture.h"

#define THREE_BROKERS "klamm.brokers=3", "transaction.state.log.replication.factor=3"

TEST_BOTH(failover, the_next_coordinator_commits_what_the_last_one_opened)
{
    struct test_broker *t = broker_with_topic(THREE_BROKERS, "default.replication.factor=3");
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write_offset(&producer, 7));
    int32_t first = coordinator_of(&producer);
    test_set_node_state(t, first, NODE_STOPPED);
    cr_assert_neq(coordinator_of(&producer), first);

    EXPECT_OK(producer_write(&producer, 1, "b"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_RECORDS(read_committed(t, 0), "a");
    EXPECT_RECORDS(read_committed(t, 1), "b");
    cr_assert_eq(stable_group_offset(t), 7);
    test_broker_free(t);
}

TEST_BOTH(failover, a_marker_waits_for_its_partitions_leader)
{
    struct test_broker *t = broker_with_topic(THREE_BROKERS, "default.replication.factor=1");
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write(&producer, 1, "b"));
    int32_t away = leader_of(t, 1);
    test_set_node_state(t, away, NODE_STOPPED);

    EXPECT_OK(producer_commit(&producer));
    test_broker_pass(t, 2 * TIMEOUT_MS);
    EXPECT_STATE(&producer, "PrepareCommit");
    struct int32_array outstanding = producer_describe(&producer)->topics.items[0].partitions;
    cr_assert(outstanding.count == 1 && outstanding.items[0] == 1);
    EXPECT_RECORDS(read_committed(t, 0), "a");
    EXPECT_ERROR(producer_write(&producer, 0, "early"), KAFKA_CONCURRENT_TRANSACTIONS);
    EXPECT_ERROR(producer_claim(&producer), KAFKA_CONCURRENT_TRANSACTIONS);

    test_set_node_state(t, away, NODE_RUNNING);
    EXPECT_STATE(&producer, "CompleteCommit");
    EXPECT_RECORDS(read_committed(t, 1), "b");
    test_broker_free(t);
}

TEST_BOTH(failover, no_marker_is_written_before_the_decision_is_replicated)
{
    struct test_broker *t = broker_with_topic(THREE_BROKERS, "default.replication.factor=1");
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    int32_t follower = coordinator_of(&producer) % 3 + 1;
    test_set_node_state(t, follower, NODE_PAUSED);

    const struct test_call *end = producer_start_end(&producer, true);
    cr_assert_not(end->is_complete);
    cr_assert_eq(read_uncommitted(t, 0).markers, 0);
    test_set_node_state(t, follower, NODE_RUNNING);
    EXPECT_OK(producer_finish_end(&producer, end));
    EXPECT_RECORDS(read_committed(t, 0), "a");
    test_broker_free(t);
}
