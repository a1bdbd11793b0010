/* librdkafka's transactional producer, which speaks the protocol from before transactions v2. */
#include "tests/integration/rdkafka.h"

static struct live_broker *start(void)
{
    return live_broker_new("--topic", "t:2");
}

static struct producer *begin(const struct live_broker *broker, int timeout_ms)
{
    struct producer *producer = producer_new(
        broker, "transactional.id=txn", scratch_format("transaction.timeout.ms=%d", timeout_ms));
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    return producer;
}

static struct consumer *read_committed(const struct live_broker *broker, int32_t partition)
{
    struct consumer *consumer = consumer_new(broker, "isolation.level=read_committed");
    consumer_assign(consumer, "t", partition);
    return consumer;
}

static void expect_committed(const struct live_broker *broker, int32_t partition, int count)
{
    struct consumer *consumer = read_committed(broker, partition);
    consumer_expect(consumer, 0, count);
    consumer_free(consumer);
}

static void send_to_both(struct producer *producer, int from, int to)
{
    producer_queue(producer, "t", 0, from, to);
    producer_send(producer, "t", 1, from, to);
}

Test(transaction, aborted_records_reach_only_those_who_ask_for_them)
{
    struct live_broker *broker = start();
    struct producer *producer = begin(broker, PATIENCE_MS);
    send_to_both(producer, 0, 5);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    send_to_both(producer, 100, 105);
    EXPECT_SUCCESS(rd_kafka_abort_transaction(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    send_to_both(producer, 5, 10);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    producer_free(producer);
    expect_committed(broker, 0, 10);

    live_broker_kill(broker);
    live_broker_start(broker);
    expect_committed(broker, 1, 10);
    struct consumer *everything = consumer_new(broker, "isolation.level=read_uncommitted");
    consumer_assign(everything, "t", 1);
    consumer_expect(everything, 0, 5);
    consumer_expect(everything, 100, 105);
    consumer_expect(everything, 5, 10);
    consumer_free(everything);
    live_broker_free(broker);
}

static int64_t stable_offset(struct consumer *consumer)
{
    int64_t start;
    int64_t end;
    EXPECT_NO_ERROR(
        rd_kafka_query_watermark_offsets(consumer->handle, "t", 0, &start, &end, PATIENCE_MS));
    return end;
}

Test(transaction, an_open_one_stays_open_across_a_kill_and_then_commits)
{
    struct live_broker *broker = start();
    struct producer *producer = begin(broker, PATIENCE_MS);
    send_to_both(producer, 0, 5);
    live_broker_kill(broker);
    live_broker_start(broker);

    struct consumer *consumer = read_committed(broker, 0);
    send_to_both(producer, 5, 10);
    cr_assert_eq(stable_offset(consumer), 0);
    cr_assert_null(consumer_poll(consumer));
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    consumer_expect(consumer, 0, 10);
    consumer_free(consumer);
    producer_free(producer);
    live_broker_free(broker);
}

Test(transaction, a_new_producer_aborts_and_fences_the_old)
{
    struct live_broker *broker = start();
    struct producer *old = begin(broker, PATIENCE_MS);
    send_to_both(old, 100, 105);
    struct producer *new = begin(broker, PATIENCE_MS);
    send_to_both(new, 0, 5);

    rd_kafka_error_t *error = rd_kafka_commit_transaction(old->handle, PATIENCE_MS);
    expect_code(rd_kafka_error_code(error), RD_KAFKA_RESP_ERR__FENCED, "the old one's commit");
    rd_kafka_error_destroy(error);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(new->handle, PATIENCE_MS));
    expect_committed(broker, 0, 5);
    producer_free(old);
    producer_free(new);
    live_broker_free(broker);
}

static int64_t committed_offset(struct consumer *member)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, "t", 0);
    EXPECT_NO_ERROR(rd_kafka_committed(member->handle, list, PATIENCE_MS));
    int64_t offset = list->elems[0].offset;
    rd_kafka_topic_partition_list_destroy(list);
    return offset;
}

static void send_offset(struct producer *producer, struct consumer *member, int64_t offset)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, "t", 0)->offset = offset;
    rd_kafka_consumer_group_metadata_t *group = rd_kafka_consumer_group_metadata(member->handle);
    EXPECT_SUCCESS(
        rd_kafka_send_offsets_to_transaction(producer->handle, list, group, PATIENCE_MS));
    rd_kafka_consumer_group_metadata_destroy(group);
    rd_kafka_topic_partition_list_destroy(list);
}

Test(transaction, offsets_count_only_if_their_transaction_commits)
{
    struct live_broker *broker = start();
    struct consumer *member = consumer_new(broker, NULL);
    consumer_subscribe(member, "t");
    struct producer *producer = begin(broker, PATIENCE_MS);
    AWAIT(consumer_poll(member) == NULL && member->owned_mask != 0, "the member has not joined");

    send_offset(producer, member, 3);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    cr_assert_eq(committed_offset(member), 3);
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    send_offset(producer, member, 7);
    EXPECT_SUCCESS(rd_kafka_abort_transaction(producer->handle, PATIENCE_MS));
    cr_assert_eq(committed_offset(member), 3);
    producer_free(producer);
    consumer_free(member);
    live_broker_free(broker);
}
