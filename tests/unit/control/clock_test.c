/* `klamm clock advance` and `klamm topic compact`. Nothing here waits after either returns. */
#include <criterion/criterion.h>

#include "tests/integration/rdkafka.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

static void advance(const struct live_broker *broker, const char *duration)
{
    struct outcome outcome = klamm_steer(broker, "clock", "advance", duration);
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
}

static void expect_records(const struct live_broker *broker, const char *topic, int count)
{
    const char *target = scratch_format("/api/v1/wait/records/%s?count=999&timeout_ms=0", topic);
    cr_assert_str_eq(reply_at(http_ask(broker, "GET", target, NULL), "message"),
                     scratch_format("timed out: topic %s has %d of 999 records", topic, count));
}

Test(clock, retention_takes_what_was_there_and_not_what_comes_after)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, "orders", 0, 0, 5);
    advance(broker, "6d");
    producer_send(producer, "orders", 0, 5, 6);
    expect_records(broker, "orders", 6);
    advance(broker, "8d");
    expect_records(broker, "orders", 0);

    producer_send(producer, "orders", 0, 6, 9);
    advance(broker, "1d");
    expect_records(broker, "orders", 3);
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/clock", NULL), "advanced_ms"),
                     "1296000000");
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/hints", NULL), "hints.#"), "0");
    cr_assert_eq(klamm_steer(broker, "clock", "advance", "8").status, 2);
    producer_free(producer);
    live_broker_free(broker);
}

static void send_updates_and_a_tombstone(struct producer *producer)
{
    producer_send(producer, "users", 0, 0, 4);
    producer_send(producer, "users", 0, 0, 4);
    EXPECT_NO_ERROR(rd_kafka_producev(producer->handle, RD_KAFKA_V_TOPIC("users"),
                                      RD_KAFKA_V_KEY("key-0", 5), RD_KAFKA_V_END));
    EXPECT_NO_ERROR(producer_flush(producer));
}

Test(clock, one_advance_rolls_compacts_and_removes_tombstones)
{
    struct live_broker *broker =
        live_http_broker("--topic", "users:1:cleanup.policy=compact:segment.ms=86400000");
    struct producer *producer = producer_new(broker, NULL);
    send_updates_and_a_tombstone(producer);
    expect_records(broker, "users", 9);
    advance(broker, "8d");
    expect_records(broker, "users", 3);
    producer_free(producer);
    live_broker_free(broker);
}

Test(clock, compacting_now_keeps_the_tombstone_until_its_time)
{
    struct live_broker *broker =
        live_http_broker("--topic", "users:2:cleanup.policy=compact", "--topic", "plain");
    struct producer *producer = producer_new(broker, NULL);
    send_updates_and_a_tombstone(producer);
    struct outcome outcome = klamm_steer(broker, "topic", "compact", "users");
    cr_assert(strstr(outcome.output, "Compacted topic users from"), "%s", outcome.errors);
    expect_records(broker, "users", 4);
    advance(broker, "25h");
    expect_records(broker, "users", 3);

    cr_assert(strstr(klamm_steer(broker, "topic", "compact", "--name", "plain").errors,
                     "does not include compact"));
    cr_assert_eq(http_ask(broker, "POST", "/api/v1/topics/none/compact", NULL).status, 404);
    producer_free(producer);
    live_broker_free(broker);
}

static bool has_offsets(const struct live_broker *broker, const char *group)
{
    return strstr(http_ok(broker, "GET", "/metrics", NULL).body,
                  scratch_format("klamm_group_lag{group=\"%s\"", group)) != NULL;
}

Test(clock, offsets_expire_and_transactions_time_out_while_members_stay)
{
    struct live_broker *broker = live_http_broker("--topic", "orders:1:retention.ms=-1");
    struct producer *producer =
        producer_new(broker, "transactional.id=t", "transaction.timeout.ms=900000");
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    producer_send(producer, "orders", 0, 0, 1);

    struct consumer *consumers[2];
    for (int i = 0; i < 2; i++) {
        consumers[i] = consumer_new(broker, i == 0 ? "group.id=gone" : "group.id=live",
                                    "isolation.level=read_uncommitted", "fetch.wait.max.ms=10");
        consumer_subscribe(consumers[i], "orders");
        consumer_expect(consumers[i], 0, 1);
        EXPECT_NO_ERROR(rd_kafka_commit(consumers[i]->handle, NULL, 0));
    }
    consumer_free(consumers[0]);

    advance(broker, "16m");
    expect_records(broker, "orders", 0); /* And none is said to be hidden. */
    cr_assert(has_offsets(broker, "gone"));
    advance(broker, "7d");
    cr_assert_not(has_offsets(broker, "gone"));
    cr_assert(has_offsets(broker, "live"));
    http_ok(broker, "GET", "/api/v1/wait/assigned/live", NULL);
    cr_assert_eq(consumers[1]->assignments, 1);

    consumer_free(consumers[1]);
    producer_free(producer);
    live_broker_free(broker);
}
