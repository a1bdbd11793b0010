/* The life of a connection: the limits on opening one, and what its end leaves behind. */
#include <sys/socket.h>
#include <unistd.h>

#include "tests/integration/wire.h"

static bool is_served(int socket)
{
    struct bytes frame = wire_frame(&metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
    uint8_t byte;
    return send(socket, frame.data, frame.size, MSG_NOSIGNAL) == (ssize_t)frame.size &&
           recv(socket, &byte, 1, 0) == 1;
}

static bool serves_a_newcomer(const struct live_broker *broker)
{
    int socket = connect_loopback(broker->port);
    bool served = is_served(socket);
    close(socket);
    return served;
}

static void expect_limit(const char *key)
{
    struct live_broker *broker = live_broker_new("--set", scratch_format("%s=2", key));
    int first = connect_loopback(broker->port);
    int second = connect_loopback(broker->port);
    cr_assert(is_served(first) && is_served(second));

    cr_assert_not(serves_a_newcomer(broker));
    live_broker_await_log(broker, scratch_format("%s has been reached", key));
    close(first);
    AWAIT(serves_a_newcomer(broker), "the place is not given back");
    close(second);
    live_broker_free(broker);
}

Test(connection, one_past_max_connections_is_closed)
{
    expect_limit("max.connections");
}

Test(connection, one_past_the_limit_of_its_address_is_closed)
{
    expect_limit("max.connections.per.ip");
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
    cr_assert(is_served(idle));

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
