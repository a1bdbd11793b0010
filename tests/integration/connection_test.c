/* The life of a connection: the limits on opening one, and what its end leaves behind. */
#include <sys/socket.h>
#include <unistd.h>

#include "broker/admin/resource.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "tests/integration/wire.h"

static void expect_limit(const char *key, const char *value)
{
    struct live_broker *broker = live_broker_new("--set", scratch_format("%s=%s", key, value));
    int first = connect_loopback(broker->port);
    int second = connect_loopback(broker->port);
    cr_assert(wire_is_served(first) && wire_is_served(second));

    cr_assert_not(wire_serves_a_newcomer(broker));
    live_broker_await_log(broker, scratch_format("%s has been reached", key));
    close(first);
    AWAIT(wire_serves_a_newcomer(broker), "the place is not given back");
    close(second);
    live_broker_free(broker);
}

Test(connection, one_past_max_connections_is_closed)
{
    expect_limit("max.connections", "2");
}

Test(connection, one_past_the_limit_of_its_address_is_closed)
{
    expect_limit("max.connections.per.ip", "2");
}

Test(connection, an_override_goes_by_address_or_by_name)
{
    expect_limit("max.connections.per.ip.overrides", "127.0.0.2:9, 127.0.0.1:2, ::1:9");
    expect_limit("max.connections.per.ip.overrides", "localhost:2");
}

Test(connection, an_override_may_be_above_the_limit_and_may_change)
{
    struct live_broker *broker = live_broker_new("--set", "max.connections.per.ip=0", "--set",
                                                 "max.connections.per.ip.overrides=127.0.0.1:1");
    struct client *client = live_broker_connect(broker);
    wire_metadata(client);
    cr_assert_not(wire_serves_a_newcomer(broker));

    struct incremental_alter_configs_req_config change = {STR("max.connections.per.ip.overrides")};
    struct incremental_alter_configs_req_resource brokers = {
        RESOURCE_BROKER, STR(""), {&change, 1}};
    struct incremental_alter_configs_req req = {{&brokers, 1}};
    const char *const values[] = {"127.0.0.1", "127.0.0.1:2"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        change.value = str_from(values[i]);
        const struct incremental_alter_configs_resp *resp =
            wire_call(client, &incremental_alter_configs_api, 1, &req);
        cr_assert_eq(resp->resources.items[0].error == KAFKA_NONE, i == 1);
        cr_assert_eq(wire_serves_a_newcomer(broker), i == 1);
    }
    client_close(client);
    live_broker_free(broker);
}

static struct bytes patient_fetch(void)
{
    struct fetch_req req = *wire_fetch_req("t", 0, 1 << 20);
    req.min_bytes = 1;
    req.max_wait_ms = INT32_MAX;
    return wire_frame(&fetch_api, WIRE_FETCH_VERSION, &req);
}

Test(connection, an_idle_one_is_closed_and_one_that_waits_for_records_is_not)
{
    struct live_broker *broker =
        live_broker_new("--topic", "t", "--set", "connections.max.idle.ms=2000");
    struct bytes fetch = patient_fetch();
    struct bytes produce =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION,
                   wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1)));
    int waiting = connect_loopback(broker->port);
    wire_write(waiting, fetch);
    int idle = connect_loopback(broker->port);
    cr_assert(wire_is_served(idle));

    uint8_t rest[4096];
    ssize_t received;
    while ((received = recv(idle, rest, sizeof rest, 0)) > 0) {
    }
    cr_assert_eq(received, 0, "%s", strerror(errno));

    int producer = connect_loopback(broker->port);
    wire_write(producer, produce);
    const struct fetch_resp *resp = wire_read_response(waiting, &fetch_api, WIRE_FETCH_VERSION);
    cr_assert_gt(resp->topics.items[0].partitions.items[0].records.size, 0);
    close(waiting);
    close(idle);
    close(producer);
    live_broker_free(broker);
}

/* The fetch holds the rest back until the close, and its reply then meets a reset. */
Test(connection, what_was_sent_without_acks_before_a_close_is_stored)
{
    enum { BATCHES = 300 };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct produce_req req = *wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1));
    req.acks = 0;
    struct bytes fetch = patient_fetch();
    struct bytes produce = wire_frame(&produce_api, WIRE_PRODUCE_VERSION, &req);
    struct buffer all = {0};
    buffer_append(&all, fetch.data, fetch.size);
    for (int i = 0; i < BATCHES; i++) {
        buffer_append(&all, produce.data, produce.size);
    }
    int socket = connect_loopback(broker->port);
    wire_write(socket, buffer_bytes(&all));
    close(socket);

    struct client *client = live_broker_connect(broker);
    AWAIT(wire_end_offset(client, "t") == BATCHES, "records are missing");
    client_close(client);
    buffer_fini(&all);
    live_broker_free(broker);
}

/* After the first of these, the broker reads megabytes at a time, which end anywhere in a frame. */
Test(connection, requests_that_scatter_over_many_partitions_are_stored_in_order)
{
    enum { PARTITIONS = 64, REQUESTS = 48, RECORDS = 3 };
    struct live_broker *broker = live_broker_new("--topic", "t:64");
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, RECORDS, 1000, 1);
    struct produce_req req = *wire_produce_req("t", batch);
    struct buffer frames = {0};

    req.topics.items->partitions = produce_req_partition_array(wire_arena(), PARTITIONS);
    for (int32_t p = 0; p < PARTITIONS; p++) {
        req.topics.items->partitions.items[p] =
            (struct produce_req_partition){p, records_in_memory(batch)};
    }
    struct bytes frame = wire_frame(&produce_api, WIRE_PRODUCE_VERSION, &req);
    for (int i = 0; i < REQUESTS; i++) {
        buffer_append(&frames, frame.data, frame.size);
    }
    int socket = connect_loopback(broker->port);
    wire_write(socket, buffer_bytes(&frames));

    for (int64_t i = 0; i < REQUESTS; i++) {
        const struct produce_resp *resp =
            wire_read_response(socket, &produce_api, WIRE_PRODUCE_VERSION);
        cr_assert_eq(resp->topics.items->partitions.count, PARTITIONS);
        for (int32_t p = 0; p < PARTITIONS; p++) {
            cr_assert_eq(resp->topics.items->partitions.items[p].error, KAFKA_NONE);
            cr_assert_eq(resp->topics.items->partitions.items[p].base_offset, i * RECORDS);
        }
    }
    buffer_fini(&frames);
    close(socket);
    live_broker_free(broker);
}

static int64_t read_base_offset(int socket)
{
    const struct produce_resp *resp =
        wire_read_response(socket, &produce_api, WIRE_PRODUCE_VERSION);
    cr_assert_eq(resp->topics.items->partitions.items->error, KAFKA_NONE);
    return resp->topics.items->partitions.items->base_offset;
}

/* The broker reads such a producer without polling. It stops in the middle of a frame here. */
Test(connection, a_lone_streaming_producer_is_answered_in_order)
{
    enum { BURSTS = 300, BURST_REQUESTS = 3, CUT_BYTES = 40 };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct bytes frame =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION,
                   wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 1, 9, 1)));
    struct buffer burst = {0};
    int socket = connect_loopback(broker->port);
    int64_t answered = 0;

    for (int i = 0; i < BURST_REQUESTS; i++) {
        buffer_append(&burst, frame.data, frame.size);
    }
    for (int64_t sent = 0; sent < (int64_t)BURSTS * BURST_REQUESTS; sent += BURST_REQUESTS) {
        wire_write(socket, buffer_bytes(&burst));
        for (; answered < sent; answered++) {
            cr_assert_eq(read_base_offset(socket), answered);
        }
    }
    wire_write(socket, bytes_slice(frame, 0, CUT_BYTES));
    cr_assert(wire_serves_a_newcomer(broker));
    wire_write(socket, bytes_slice(frame, CUT_BYTES, frame.size - CUT_BYTES));
    for (; answered <= (int64_t)BURSTS * BURST_REQUESTS; answered++) {
        cr_assert_eq(read_base_offset(socket), answered);
    }
    buffer_fini(&burst);
    close(socket);
    live_broker_free(broker);
}

/* The two requests arrive together, so the first is not answered before the fetch has parked. */
static void park(int socket, const struct fetch_req *fetch)
{
    struct bytes frames[] = {wire_frame(&metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req),
                             wire_frame(&fetch_api, WIRE_FETCH_VERSION, fetch)};
    struct buffer both = {0};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        buffer_append(&both, frames[i].data, frames[i].size);
    }
    wire_write(socket, buffer_bytes(&both));
    wire_read_response(socket, &metadata_api, WIRE_METADATA_VERSION);
    buffer_fini(&both);
}

/* The fetch is slow to answer, as it has many partitions, and the producer does not sleep. So an
 * earlier reply would be noticed. In every other round the producer has also stopped sending. */
Test(connection, a_woken_consumer_is_answered_before_the_producer)
{
    enum { PARTITIONS = 500, MOST_TRIES = 100000 };
    struct live_broker *broker = live_broker_new("--topic", "t:500");
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 1, 9, 1);
    struct bytes frame =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION, wire_produce_req("t", batch));
    struct fetch_req fetch = *wire_fetch_req("t", 0, 1 << 20);
    int consumer = connect_loopback(broker->port);
    uint8_t byte;

    fetch.min_bytes = 1;
    fetch.max_wait_ms = INT32_MAX;
    fetch.topics.items->partitions = fetch_req_partition_array(wire_arena(), PARTITIONS);
    for (int32_t p = 0; p < PARTITIONS; p++) {
        fetch.topics.items->partitions.items[p].index = p;
        fetch.topics.items->partitions.items[p].max_bytes = 1 << 20;
    }
    for (int64_t offset = 0; offset < 20; offset++) {
        fetch.topics.items->partitions.items->offset = offset;
        park(consumer, &fetch);

        int producer = connect_loopback(broker->port);
        wire_write(producer, frame);
        cr_assert(offset % 2 == 0 || shutdown(producer, SHUT_WR) == 0);
        for (int i = 0; i < MOST_TRIES && recv(producer, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0;
             i++) {
        }
        wire_await_response(producer);
        cr_assert_eq(recv(consumer, &byte, 1, MSG_PEEK | MSG_DONTWAIT), 1);
        cr_assert_eq(read_base_offset(producer), offset);
        const struct fetch_resp *resp =
            wire_read_response(consumer, &fetch_api, WIRE_FETCH_VERSION);
        cr_assert_eq(resp->topics.items->partitions.items->high_watermark, offset + 1);
        close(producer);
    }
    close(consumer);
    live_broker_free(broker);
}
