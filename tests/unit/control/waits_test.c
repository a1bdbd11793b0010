/* `klamm wait`, with librdkafka as the application. */
#include <criterion/criterion.h>

#include "tests/integration/rdkafka.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

/* What a wait that may not wait says. */
static const char *finding(const struct live_broker *broker, const char *target)
{
    return reply_at(
        http_ask(broker, "GET", scratch_format("/api/v1/wait/%stimeout_ms=0", target), NULL),
        "message");
}

Test(waits, ready_outlasts_a_broker_that_has_not_started)
{
    struct live_broker *broker = live_http_broker(NULL);
    live_broker_stop(broker);
    struct outcome outcome = klamm_steer(broker, "wait", "ready", "--timeout", "20ms");
    cr_assert_eq(outcome.status, 1);
    cr_assert(strstr(outcome.errors, "timed out: connecting to"), "%s", outcome.errors);

    struct process waiter = klamm_steer_start(broker, WORDS("wait", "ready", "--timeout", "2m"));
    live_broker_start(broker);
    cr_assert_str_eq(process_wait(&waiter).output, "1 of 1 broker is up\n");

    http_ok(broker, "POST", "/api/v1/brokers/1/stop", NULL);
    cr_assert_str_eq(finding(broker, "ready?"), "timed out: 0 of 1 broker is up");
    live_broker_free(broker);
}

Test(waits, ready_needs_no_login)
{
    struct live_broker *broker =
        live_http_broker("--user", "ann:pencil", "--set", "super.users=User:ann");
    cr_assert_str_eq(klamm_steer(broker, "wait", "ready").output, "a broker is up\n");
    cr_assert_eq(klamm_steer(broker, "wait", "records", "orders", "0").status, 1);

    cr_assert_eq(klamm_steer(broker, "broker", "stop", "1", "--user", "ann:pencil").status, 0);
    struct outcome outcome = klamm_steer(broker, "wait", "ready", "--timeout", "20ms");
    cr_assert_eq(outcome.status, 1);
    cr_assert(strstr(outcome.errors, "timed out: every broker is stopped"), "%s", outcome.errors);
    live_broker_free(broker);
}

Test(waits, records_wakes_for_a_topic_that_comes_later)
{
    struct live_broker *broker = live_http_broker("--set", "num.partitions=2");
    struct http_link link = http_link_open(broker->http_port);
    http_link_send(&link, "GET", "/api/v1/wait/records/orders?count=7&timeout_ms=3600000", NULL);
    cr_assert_str_eq(finding(broker, "records/orders?"), "timed out: topic orders does not exist");

    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, "orders", 0, 0, 3);
    producer_send(producer, "orders", 1, 0, 3);
    struct outcome outcome =
        klamm_steer(broker, "wait", "records", "orders", "7", "--timeout", "1ms");
    cr_assert_eq(outcome.status, 1);
    cr_assert_str_eq(outcome.errors, "klamm: timed out: topic orders has 6 of 7 records\n");

    producer_send(producer, "orders", 1, 3, 4);
    cr_assert_eq(http_link_receive(&link).status, 200);
    cr_assert_eq(klamm_steer(broker, "wait", "records", "orders", "many").status, 2);

    /* One is still waiting when the broker ends. */
    http_link_send(&link, "GET", "/api/v1/wait/records/orders?count=8&timeout_ms=3600000", NULL);
    producer_free(producer);
    live_broker_free(broker);
    http_link_close(&link);
}

Test(waits, records_counts_more_batches_than_one_turn_reads)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer = producer_new(broker, "batch.num.messages=1", "linger.ms=0");
    producer_send(producer, "orders", 0, 0, 12000);
    cr_assert_str_eq(finding(broker, "records/orders?count=12001&"),
                     "timed out: topic orders has 12000 of 12001 records");
    producer_free(producer);
    live_broker_free(broker);
}

Test(waits, records_counts_neither_markers_nor_aborted_nor_open_transactions)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer = producer_new(broker, "transactional.id=t");
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    for (int round = 0; round < 4; round++) {
        EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
        producer_send(producer, "orders", 0, 0, 2);
        if (round == 1) {
            EXPECT_SUCCESS(rd_kafka_abort_transaction(producer->handle, PATIENCE_MS));
        } else if (round != 3) {
            EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
        }
    }
    cr_assert_str_eq(
        finding(broker, "records/orders?count=5&"),
        "timed out: topic orders has 4 of 5 records, and an open transaction hides more");
    producer_free(producer);
    live_broker_free(broker);
}

static void poll_until_ended(struct consumer *consumer, struct process *waiter)
{
    AWAIT((consumer_poll(consumer) == NULL && process_has_ended(waiter)), "the wait did not end");
    struct outcome outcome = process_wait(waiter);
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
}

/* Both keep the same client id, and the first reads on all the while. */
Test(waits, after_assigned_a_consumer_that_starts_at_the_end_misses_nothing)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer = producer_new(broker, NULL);
    struct consumer *consumers[2];
    cr_assert(strstr(finding(broker, "assigned/group-0?"), "group-0 does not exist"));

    for (int i = 0; i < 2; i++) {
        const char *group = scratch_format("group-%d", i);
        struct process waiter =
            klamm_steer_start(broker, WORDS("wait", "assigned", group, "--timeout", "2m"));
        /* Widens the gap between the assignment and the first fetch. */
        http_ok(broker, "POST", "/api/v1/faults",
                "{'api': 'ListOffsets', 'delay_ms': 200, 'count': 1}");
        consumers[i] = consumer_new(broker, scratch_format("group.id=%s", group),
                                    "auto.offset.reset=latest", "fetch.wait.max.ms=10");
        consumer_subscribe(consumers[i], "orders");
        poll_until_ended(consumers[i], &waiter);
        cr_assert(strstr(http_ok(broker, "GET", "/api/v1/clients", NULL).body, "librdkafka"));

        producer_send(producer, "orders", 0, i, i + 1);
        consumer_expect(consumers[i], i, i + 1);
    }
    cr_assert_str_eq(finding(broker, "assigned/group-0?members=2&"),
                     "timed out: group group-0 is Stable, with 1 of 2 members");
    consumer_free(consumers[0]);
    consumer_free(consumers[1]);
    producer_free(producer);
    live_broker_free(broker);
}

Test(waits, caught_up_follows_the_commits)
{
    struct live_broker *broker = live_http_broker("--topic", "orders:2");
    struct producer *producer = producer_new(broker, "transactional.id=t");
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    producer_send(producer, "orders", 0, 0, 5);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));

    struct consumer *consumer = consumer_new(broker, "group.id=g");
    consumer_subscribe(consumer, "orders");
    consumer_expect(consumer, 0, 3);
    cr_assert_str_eq(finding(broker, "caught-up/g?"),
                     "timed out: group g has committed no offset for orders-0, which ends at 6");
    EXPECT_NO_ERROR(rd_kafka_commit(consumer->handle, NULL, 0));
    cr_assert_str_eq(finding(broker, "caught-up/g?"),
                     "timed out: group g is at offset 3 of orders-0, which ends at 6");
    cr_assert(strstr(http_ok(broker, "GET", "/metrics", NULL).body,
                     "\nklamm_group_lag{group=\"g\",topic=\"orders\",partition=\"0\"} 3\n"));

    /* The commit stops short of the marker. */
    struct process waiter =
        klamm_steer_start(broker, WORDS("wait", "caught-up", "g", "--timeout", "2m"));
    consumer_expect(consumer, 3, 5);
    EXPECT_NO_ERROR(rd_kafka_commit(consumer->handle, NULL, 0));
    cr_assert_str_eq(process_wait(&waiter).output, "group g has caught up\n");
    consumer_free(consumer);
    producer_free(producer);
    live_broker_free(broker);
}
