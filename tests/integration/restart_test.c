/* What the real binary keeps across a clean stop and across kill -9. */
#include <glob.h>
#include <unistd.h>

#include "protocol/messages/init_producer_id.h"
#include "tests/integration/rdkafka.h"
#include "tests/integration/wire.h"

static struct init_producer_id_resp new_producer_id(struct client *client)
{
    struct init_producer_id_req req = init_producer_id_req_defaults;
    req.transactional_id = STR_NULL;
    const struct init_producer_id_resp *resp = wire_call(client, &init_producer_id_api, 4, &req);
    cr_assert_eq(resp->error, KAFKA_NONE);
    return *resp;
}

static struct produce_resp_partition send_three(struct client *client, int64_t id, int32_t sequence)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.producer = (struct batch_producer){.id = id, .base_sequence = sequence};
    return wire_produce(client, "t", wire_batch(options, 3, 200, (uint64_t)sequence));
}

static void duplicates_are_known_after(void (*end)(struct live_broker *))
{
    /* Each batch gets a segment of its own. */
    struct live_broker *broker = live_broker_new("--topic", "t:1:segment.bytes=1024");
    struct client *client = live_broker_connect(broker);
    int64_t id = new_producer_id(client).producer_id;
    for (int32_t sequence = 0; sequence < 18; sequence += 3) {
        cr_assert_eq(send_three(client, id, sequence).base_offset, sequence);
    }
    client_close(client);
    end(broker);
    live_broker_start(broker);

    client = live_broker_connect(broker);
    for (int32_t sequence = 3; sequence < 18; sequence += 3) {
        struct produce_resp_partition answer = send_three(client, id, sequence);
        cr_assert_eq(answer.error, KAFKA_NONE);
        cr_assert_eq(answer.base_offset, sequence);
    }
    cr_assert_eq(send_three(client, id, 19).error, KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    cr_assert_eq(wire_end_offset(client, "t"), 18);
    cr_assert_eq(send_three(client, id, 18).base_offset, 18);
    cr_assert_gt(new_producer_id(client).producer_id, id);
    client_close(client);
    live_broker_free(broker);
}

Test(restart, duplicates_are_known_after_a_clean_stop)
{
    duplicates_are_known_after(live_broker_stop);
}

Test(restart, duplicates_are_known_after_a_kill)
{
    duplicates_are_known_after(live_broker_kill);
}

Test(restart, an_idempotent_producer_loses_and_repeats_nothing_under_kills)
{
    enum { KILLS = 4, ROUND = 3000 };
    struct live_broker *broker = live_broker_new("--topic", "t:1:segment.bytes=100000");
    struct producer *producer =
        producer_new(broker, "enable.idempotence=true", "batch.num.messages=3", "linger.ms=0");
    for (int round = 0; round < KILLS; round++) {
        producer_queue(producer, "t", 0, round * ROUND, (round + 1) * ROUND);
        /* The kill then finds most of the round unsent, and some of it unacknowledged. */
        AWAIT(rd_kafka_poll(producer->handle, 0) >= 0 && producer->delivered > round * ROUND,
              "nothing of round %d is delivered", round);
        live_broker_kill(broker);
        live_broker_start(broker);
    }
    EXPECT_NO_ERROR(producer_flush(producer));
    producer_free(producer);
    expect_partition(broker, "t", 0, KILLS * ROUND);
    live_broker_free(broker);
}

/* Applies `change` to every file of the partition with this ending, or only to the last. */
static void change_files(const struct live_broker *broker, const char *ending, bool only_last,
                         void (*change)(const char *path))
{
    glob_t found;
    const char *pattern = live_broker_path(broker, scratch_format("t-0/*%s", ending));
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "no file matches %s", pattern);
    for (size_t i = only_last ? found.gl_pathc - 1 : 0; i < found.gl_pathc; i++) {
        change(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void append_to(const char *path, struct bytes tail)
{
    struct buffer contents = {0};
    struct str before = scratch_read(path);
    buffer_append(&contents, before.data, before.size);
    buffer_append(&contents, tail.data, tail.size);
    scratch_write(path, buffer_bytes(&contents));
    buffer_fini(&contents);
}

enum { ACKNOWLEDGED = 1000 };

static struct bytes unacknowledged_batch(void)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.base_offset = ACKNOWLEDGED;
    options.leader_epoch = 0;
    return wire_batch(options, 5, 100, 1);
}

static void append_half_a_batch(const char *path)
{
    struct bytes batch = unacknowledged_batch();
    append_to(path, bytes_slice(batch, 0, batch.size / 2));
}

static void append_a_batch_with_a_hole(const char *path)
{
    struct bytes batch = unacknowledged_batch();
    memset((uint8_t *)batch.data + batch.size / 2, 0, batch.size / 4);
    append_to(path, batch);
}

static void append_zeros(const char *path)
{
    static const uint8_t page[4096];
    append_to(path, BYTES_OF(page));
}

static void remove_file(const char *path)
{
    cr_assert_eq(unlink(path), 0);
}

static void recovers_from(void (*tear)(const char *path))
{
    struct live_broker *broker = live_broker_new("--topic", "t:1:segment.bytes=30000");
    struct producer *producer = producer_new(broker, "batch.num.messages=10");
    producer_send(producer, "t", 0, 0, ACKNOWLEDGED);
    live_broker_kill(broker);
    change_files(broker, ".log", true, tear);
    change_files(broker, "index", false, remove_file);
    live_broker_start(broker);

    producer_send(producer, "t", 0, ACKNOWLEDGED, ACKNOWLEDGED + 10);
    producer_free(producer);
    expect_partition(broker, "t", 0, ACKNOWLEDGED + 10);
    live_broker_stop(broker);
    cr_assert_gt(scratch_read(live_broker_path(broker, "t-0/" FIRST_SEGMENT ".index")).size, 0);
    live_broker_free(broker);
}

Test(restart, a_tail_that_is_cut_off_goes_and_the_indexes_come_back)
{
    recovers_from(append_half_a_batch);
}

Test(restart, a_tail_with_a_hole_goes_and_the_indexes_come_back)
{
    recovers_from(append_a_batch_with_a_hole);
}

Test(restart, a_tail_of_zeros_goes_and_the_indexes_come_back)
{
    recovers_from(append_zeros);
}

Test(restart, the_cluster_and_its_topics_keep_their_ids)
{
    struct live_broker *broker = live_broker_new("--topic", "t:4");
    const struct metadata_resp *seen[2];
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        struct client *client = live_broker_connect(broker);
        seen[i] = wire_metadata(client);
        cr_assert_eq(seen[i]->topics.count, 1);
        cr_assert_eq(seen[i]->topics.items[0].partitions.count, 4);
        client_close(client);
        live_broker_kill(broker);
        broker->options.arguments = NULL;
        live_broker_start(broker);
    }
    cr_assert(seen[0]->cluster_id.size > 0 && str_equal(seen[0]->cluster_id, seen[1]->cluster_id));
    cr_assert(uuid_equal(seen[0]->topics.items[0].id, seen[1]->topics.items[0].id));
    live_broker_free(broker);
}

Test(restart, a_second_broker_on_the_same_directory_is_refused)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct client *client = live_broker_connect(broker);
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1);
    cr_assert_eq(wire_produce(client, "t", batch).base_offset, 0);

    struct outcome second = klamm_run("serve", "--data-dir", broker->data_dir, "--listen",
                                      "127.0.0.1:0", "--http", "off");
    cr_assert_eq(second.status, 1);
    cr_assert_not_null(strstr(second.errors, broker->data_dir), "%s", second.errors);

    cr_assert_eq(wire_produce(client, "t", batch).base_offset, 1);
    client_close(client);
    live_broker_free(broker);
}
