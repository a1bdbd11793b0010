/* What tools ask about transactions, and how they end one that hangs. */
#include "protocol/messages/all.h"
#include "tests/unit/txn/fixture.h"

static const struct describe_producers_resp_partition *
producers_of(struct test_broker *t, const char *topic, int32_t index)
{
    struct describe_producers_req req = {
        ONE(describe_producers_req_topic, str_from(topic), {&index, 1})};
    const struct describe_producers_resp *resp = test_call(t, API_DESCRIBE_PRODUCERS, 0, &req);
    return &resp->topics.items[0].partitions.items[0];
}

static enum kafka_error abort_in(struct test_broker *t, int32_t index,
                                 struct producer_identity producer)
{
    struct write_txn_markers_req req = {
        ONE(write_txn_markers_req_marker, producer.id, producer.epoch, false,
            ONE(write_txn_markers_req_topic, STR("t"), {&index, 1}))};
    const struct write_txn_markers_resp *resp = test_call(t, API_WRITE_TXN_MARKERS, 1, &req);
    return resp->markers.items[0].topics.items[0].partitions.items[0].error;
}

Test(tools, an_open_transaction_is_found_and_aborted_in_one_partition)
{
    struct test_broker *t = broker_with_topic("log.flush.interval.messages=1");
    struct producer producer = producer_new(t, "p", TRANSACTION_PROTOCOL_OLD);
    write_plain(t, 0, "before");
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write(&producer, 0, "b"));
    write_plain(t, 0, "after");
    EXPECT_RECORDS(read_committed(t, 0), "before");

    struct describe_producers_resp_producer_array found = producers_of(t, "t", 0)->producers;
    cr_assert_eq(found.count, 1);
    cr_assert_eq(found.items[0].producer_id, producer.identity.id);
    cr_assert_eq(found.items[0].last_sequence, 1);
    cr_assert_eq(found.items[0].txn_start_offset, 1);

    EXPECT_ERROR(abort_in(t, PARTITIONS, producer.identity), KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    EXPECT_ERROR(abort_in(t, 0, (struct producer_identity){PRODUCER_NONE}), KAFKA_INVALID_REQUEST);
    EXPECT_OK(abort_in(t, 0, producer.identity));
    test_broker_power_cut(t);
    EXPECT_RECORDS(read_committed(t, 0), "before after");
    cr_assert_eq(producers_of(t, "t", 0)->producers.items[0].txn_start_offset, -1);

    EXPECT_ERROR(producers_of(t, "t", PARTITIONS)->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    EXPECT_ERROR(producers_of(t, "missing", 0)->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    EXPECT_ERROR(producers_of(t, "no/name", 0)->error, KAFKA_INVALID_TOPIC_EXCEPTION);
    test_broker_free(t);
}

/* Asks about two partitions, as one of Kafka's brokers asks another. */
static const struct add_partitions_to_txn_resp_partition *
add_two(const struct producer *producer, int32_t first, int32_t second, bool verify_only)
{
    struct add_partitions_to_txn_req req = {
        ONE(add_partitions_to_txn_req_transaction, str_from(producer->name), producer->identity.id,
            producer->identity.epoch, verify_only,
            ONE(add_partitions_to_txn_req_topic, STR("t"), MANY(int32_t, first, second)))};
    const struct add_partitions_to_txn_resp *resp =
        test_call(producer->t, API_ADD_PARTITIONS_TO_TXN, 5, &req);
    return resp->transactions.items[0].topics.items[0].partitions.items;
}

Test(tools, partitions_are_added_all_or_none_and_verifying_adds_none)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "p", TRANSACTION_PROTOCOL_OLD);

    const struct add_partitions_to_txn_resp_partition *answers = add_two(&producer, 0, 9, false);
    EXPECT_ERROR(answers[0].error, KAFKA_OPERATION_NOT_ATTEMPTED);
    EXPECT_ERROR(answers[1].error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    EXPECT_STATE(&producer, "Empty");

    EXPECT_OK(producer_add(&producer, 0));
    answers = add_two(&producer, 0, 1, true);
    EXPECT_OK(answers[0].error);
    EXPECT_ERROR(answers[1].error, KAFKA_TRANSACTION_ABORTABLE);
    EXPECT_ERROR(producer_send(&producer, 1, "a"), KAFKA_TRANSACTION_ABORTABLE);
    test_broker_free(t);
}

/* The ids that pass, or the error's name. */
static const char *listed(struct test_broker *t, struct list_transactions_req req)
{
    req.min_duration_ms = req.min_duration_ms > 0 ? req.min_duration_ms : -1;
    const struct list_transactions_resp *resp = test_call(t, API_LIST_TRANSACTIONS, 2, &req);
    const char *text = resp->error != KAFKA_NONE ? kafka_error_name(resp->error) : "";
    for (int32_t i = 0; i < resp->transactions.count; i++) {
        text = arena_format(&t->arena, "%s%.*s;", text,
                            STR_ARG(resp->transactions.items[i].transactional_id))
                   .data;
    }
    return text;
}
#define EXPECT_LISTED(wanted, ...) \
    cr_assert_str_eq(listed(t, (struct list_transactions_req){__VA_ARGS__}), wanted)

Test(tools, transactions_are_listed_by_state_producer_age_and_pattern)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer old = producer_new(t, "old", TRANSACTION_PROTOCOL_V2);
    struct producer done = producer_new(t, "done", TRANSACTION_PROTOCOL_V2);
    EXPECT_OK(producer_write(&old, 0, "a"));
    test_broker_pass(t, 5000);
    EXPECT_OK(producer_write(&done, 0, "b"));
    EXPECT_OK(producer_commit(&done));

    EXPECT_LISTED("old;", .states = MANY(struct str, STR("Ongoing"), STR("Nonsense")));
    EXPECT_LISTED("done;", .producer_ids = {&done.identity.id, 1});
    EXPECT_LISTED("old;", .min_duration_ms = 4999);
    EXPECT_LISTED("", .min_duration_ms = 5000);
    EXPECT_LISTED("done;", .id_pattern = STR("d.*"));
    EXPECT_LISTED("INVALID_REGULAR_EXPRESSION", .id_pattern = STR("("));
    test_broker_free(t);
}
