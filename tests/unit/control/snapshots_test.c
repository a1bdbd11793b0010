/* `klamm reset` and `klamm snapshot`, against the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>

#include "protocol/messages/all.h"
#include "tests/integration/rdkafka.h"
#include "tests/integration/wire.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

#define steer(broker, ...) succeed(klamm_steer(broker, __VA_ARGS__))

static const char *succeed(struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    return outcome.output;
}

static void send_records(const struct live_broker *broker, const char *topic, int from, int to)
{
    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, topic, 0, from, to);
    producer_free(producer);
}

struct counters {
    int64_t producer_id;
    int32_t leader_epoch;
    struct uuid topic_id;
    const char *cluster_id;
    int32_t topic_count;
};

static struct counters read_counters(const struct live_broker *broker)
{
    struct client *client = live_broker_connect(broker);
    const struct init_producer_id_resp *init =
        wire_call(client, &init_producer_id_api, 4,
                  &(struct init_producer_id_req){.producer_id = -1, .producer_epoch = -1});
    const struct metadata_resp *metadata = wire_metadata(client);
    client_close(client);
    return (struct counters){
        init->producer_id, metadata->topics.items[0].partitions.items[0].leader_epoch,
        metadata->topics.items[0].id, scratch_format("%.*s", STR_ARG(metadata->cluster_id)),
        metadata->topics.count};
}

Test(snapshots, a_reset_goes_back_to_the_start_but_no_counter_does)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    send_records(broker, "orders", 0, 5);
    send_records(broker, "later", 0, 5);
    steer(broker, "broker", "restart", "1", "--downtime", "0");
    struct counters before = read_counters(broker);
    cr_assert_eq(before.topic_count, 2);
    steer(broker, "clock", "advance", "1h");
    steer(broker, "fault", "add", "--disconnect");
    steer(broker, "broker", "stop", "1");

    cr_assert_str_eq(steer(broker, "reset"), "The broker is as it started.\n");
    live_broker_kill(broker);
    live_broker_start(broker);
    for (int round = 0; round < 2; round++) {
        struct counters after = read_counters(broker);
        cr_assert_eq(after.topic_count, 1);
        cr_assert(uuid_equal(after.topic_id, before.topic_id));
        cr_assert_str_eq(after.cluster_id, before.cluster_id);
        cr_assert_gt(after.producer_id, before.producer_id);
        cr_assert_gt(after.leader_epoch, before.leader_epoch);
        send_records(broker, "orders", 0, 2);
        expect_partition(broker, "orders", 0, 2);

        before = after;
        steer(broker, "clock", "advance", "1h");
        steer(broker, "fault", "add", "--disconnect");
        steer(broker, "broker", "stop", "1");
        steer(broker, "reset");
        cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/clock", NULL), "advanced_ms"),
                         "0");
    }
    live_broker_free(broker);
}

Test(snapshots, a_reset_keeps_what_was_there_at_the_start)
{
    struct live_broker *broker = live_http_broker("--topic", "orders:101");
    send_records(broker, "orders", 0, 5);
    live_broker_stop(broker);
    live_broker_start(broker);
    send_records(broker, "orders", 5, 9);
    steer(broker, "reset");
    expect_partition(broker, "orders", 0, 5);

    struct producer *producer = producer_new(broker, NULL);
    for (int32_t partition = 1; partition <= 100; partition++) {
        producer_queue(producer, "orders", partition, 0, 1);
    }
    EXPECT_NO_ERROR(producer_flush(producer));
    producer_free(producer);
    live_broker_kill(broker);
    live_broker_start(broker);
    send_records(broker, "orders", 5, 9);
    steer(broker, "reset");
    expect_partition(broker, "orders", 0, 5);
    expect_partition(broker, "orders", 100, 1);
    live_broker_kill(broker);
    live_broker_free(broker);
}

Test(snapshots, a_restore_brings_back_records_settings_offsets_and_open_transactions)
{
    struct live_broker *broker =
        live_http_broker("--topic", "orders", "--topic", "pending", "--topic", "doomed");
    send_records(broker, "orders", 0, 20000);
    send_records(broker, "doomed", 0, 3);
    steer(broker, "group", "reset-offsets", "g", "--topic", "orders", "--to-offset", "7");
    steer(broker, "topic", "update", "orders", "--retention-ms", "123456789");
    struct producer *producer = producer_new(broker, "transactional.id=t");
    EXPECT_SUCCESS(rd_kafka_init_transactions(producer->handle, PATIENCE_MS));
    EXPECT_SUCCESS(rd_kafka_begin_transaction(producer->handle));
    producer_send(producer, "pending", 0, 0, 2);

    cr_assert_str_eq(steer(broker, "snapshot", "save", "seeded"), "Saved snapshot seeded.\n");
    struct stat status;
    cr_assert_eq(stat(live_broker_path(broker, "orders-0/" FIRST_SEGMENT ".log"), &status), 0);
    cr_assert_eq(status.st_nlink, 2);
    EXPECT_SUCCESS(rd_kafka_commit_transaction(producer->handle, PATIENCE_MS));
    producer_free(producer);

    for (int round = 0; round < 2; round++) {
        send_records(broker, "orders", 20000, 20010);
        send_records(broker, "doomed", 3, 5);
        steer(broker, "group", "reset-offsets", "g", "--topic", "orders", "--to-offset", "9");
        steer(broker, "topic", "update", "orders", "--retention-ms", "987654321");
        steer(broker, "topic", "delete", "doomed");

        steer(broker, "snapshot", "restore", "seeded");
        expect_partition(broker, "orders", 0, 20000);
        expect_partition(broker, "doomed", 0, 3);
        cr_assert(strstr(steer(broker, "topic", "describe", "orders"), "123456789"));
        cr_assert(strstr(klamm_steer(broker, "wait", "caught-up", "g", "--timeout", "0").errors,
                         "at offset 7 of"));
        cr_assert(
            strstr(klamm_steer(broker, "wait", "records", "pending", "1", "--timeout", "0").errors,
                   "an open transaction hides more"));
    }
    cr_assert_null(strstr(live_broker_log(broker), "rebuilt"), "%s", live_broker_log(broker));
    live_broker_free(broker);
}

Test(snapshots, librdkafka_goes_on_after_a_restore)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer =
        producer_new(broker, "reconnect.backoff.ms=5", "retry.backoff.ms=5");
    struct consumer *consumer =
        consumer_new(broker, "group.id=g", "heartbeat.interval.ms=50", "reconnect.backoff.ms=5",
                     "fetch.wait.max.ms=10", "fetch.error.backoff.ms=10");
    producer_send(producer, "orders", 0, 0, 3);
    steer(broker, "snapshot", "save", "three");
    producer_send(producer, "orders", 0, 3, 8);
    consumer_subscribe(consumer, "orders");
    consumer_expect(consumer, 0, 8);
    EXPECT_NO_ERROR(rd_kafka_commit(consumer->handle, NULL, 0));

    steer(broker, "snapshot", "restore", "three");
    producer_send(producer, "orders", 0, 3, 4);
    expect_partition(broker, "orders", 0, 4);

    /* The group has lost its offsets and its member, which joins again and starts over. */
    for (int64_t offset = -1; offset != 0 || consumer->assignments < 2;) {
        rd_kafka_message_t *message = NULL;
        AWAIT((message = consumer_poll(consumer)) != NULL, "the consumer is stuck");
        offset = message->err == RD_KAFKA_RESP_ERR_NO_ERROR ? message->offset : -1;
        rd_kafka_message_destroy(message);
    }
    consumer_expect(consumer, 1, 4);
    consumer_free(consumer);
    producer_free(producer);
    live_broker_free(broker);
}

Test(snapshots, an_idempotent_librdkafka_producer_survives_a_reset_but_not_a_gap)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    struct producer *producer =
        producer_new(broker, "enable.idempotence=true", "reconnect.backoff.ms=5");
    producer_send(producer, "orders", 0, 0, 3);
    steer(broker, "reset");
    producer_send(producer, "orders", 0, 0, 2);
    steer(broker, "snapshot", "save", "two");
    producer_send(producer, "orders", 0, 2, 4);

    steer(broker, "snapshot", "restore", "two");
    producer_queue(producer, "orders", 0, 2, 3);
    cr_assert_neq(producer_flush(producer), RD_KAFKA_RESP_ERR_NO_ERROR);
    cr_assert_eq(rd_kafka_fatal_error(producer->handle, NULL, 0),
                 RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER);
    expect_partition(broker, "orders", 0, 2);
    producer_free(producer);
    live_broker_free(broker);
}

Test(snapshots, a_member_whose_group_has_gone_is_told_to_join_again)
{
    struct live_broker *broker = live_http_broker(NULL);
    struct consumer_group_heartbeat_req req = consumer_group_heartbeat_req_defaults;
    req.group_id = STR("billing");
    req.member_id = STR("member");
    req.member_epoch = 1;

    static const enum kafka_error answers[] = {KAFKA_GROUP_ID_NOT_FOUND, KAFKA_UNKNOWN_MEMBER_ID};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct client *client = live_broker_connect(broker);
        const struct consumer_group_heartbeat_resp *resp =
            wire_call(client, &consumer_group_heartbeat_api, 1, &req);
        cr_assert_eq(resp->error, answers[i]);
        client_close(client);
        steer(broker, "reset");
    }
    live_broker_free(broker);
}

Test(snapshots, an_export_is_a_data_directory_of_its_own)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    const char *backup = scratch_path("backups/monday");
    send_records(broker, "orders", 0, 20000);
    steer(broker, "snapshot", "save", "nightly");
    steer(broker, "snapshot", "export", "nightly", backup);
    cr_assert(strstr(klamm_steer(broker, "snapshot", "export", "nightly", backup).errors,
                     "is not empty"));
    /* Like a mount point, a path that ends in "." cannot be renamed over. */
    cr_assert_eq(mkdir(scratch_path("empty"), 0700), 0);
    steer(broker, "snapshot", "export", "nightly", scratch_path("empty/."));
    steer(broker, "log", "verify", scratch_path("empty"));
    live_broker_stop(broker);

    broker->options.arguments = WORDS("--data-dir", backup);
    live_broker_start(broker);
    send_records(broker, "orders", 20000, 20001);
    expect_partition(broker, "orders", 0, 20001);
    cr_assert(strstr(live_broker_log(broker), backup));
    live_broker_free(broker);
}

Test(snapshots, names_are_listed_replaced_and_checked)
{
    struct live_broker *broker = live_http_broker("--topic", "orders");
    steer(broker, "snapshot", "save", "b");
    steer(broker, "snapshot", "save", "a-1");
    send_records(broker, "orders", 0, 2);
    steer(broker, "snapshot", "save", "b");
    steer(broker, "reset");
    const char *listing = steer(broker, "snapshot", "list", "--output", "json");
    cr_assert_str_eq(json_text_at(listing, "snapshots.0.name"), "a-1");
    cr_assert_str_eq(json_text_at(listing, "snapshots.#"), "2");

    steer(broker, "snapshot", "restore", "b");
    steer(broker, "snapshot", "delete", "b");
    expect_partition(broker, "orders", 0, 2);
    cr_assert_str_eq(klamm_steer(broker, "snapshot", "restore", "b").errors,
                     "klamm: there is no snapshot b\n");
    cr_assert_eq(klamm_steer(broker, "snapshot", "save", "../up").status, 2);
    cr_assert_eq(http_ask(broker, "DELETE", "/api/v1/snapshots/%2E%2E", NULL).status, 400);
    cr_assert_eq(
        http_ask(broker, "GET", "/api/v1/snapshots/a-1/files/../../klamm.format", NULL).status,
        404);
    cr_assert_eq(http_ask(broker, "GET", "/api/v1/snapshots/a-1/files/klamm.format", NULL).status,
                 200);
    live_broker_free(broker);
}
