/* The limits on what all connections together keep in memory, set low. */
#include <sys/socket.h>
#include <unistd.h>

#include "tests/integration/wire.h"
#include "tests/support/http.h"

enum { SENDERS = 6, LARGE_BYTES = 900000, PART_BYTES = 50000 };

static struct live_broker *broker;

static void limit_arrivals(void)
{
    broker = live_http_broker("--topic", "t", "--set", "queued.max.request.bytes=1000000");
}

static void limit_holdings(void)
{
    broker = live_http_broker("--topic", "empty", "--set", "klamm.max.held.bytes=1000000");
}

static void stop(void)
{
    live_broker_free(broker);
}

TestSuite(arriving, .init = limit_arrivals, .fini = stop);
TestSuite(held, .init = limit_holdings, .fini = stop);

static struct bytes large_produce(void)
{
    return wire_frame(&produce_api, WIRE_PRODUCE_VERSION,
                      wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 1, LARGE_BYTES, 1)));
}

/* The body is an empty object and much space. */
static struct bytes large_post(const char *target)
{
    return str_bytes(arena_format(
        wire_arena(), "%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%-*s", target,
        LARGE_BYTES, LARGE_BYTES, "{}"));
}

/* All begin before any goes on, so that most have to wait with half a request. */
static void send_side_by_side(const int *sockets, struct bytes request)
{
    size_t sent[SENDERS] = {0};
    for (size_t finished = 0; finished < SENDERS;) {
        finished = 0;
        for (size_t i = 0; i < SENDERS; i++) {
            size_t size = MIN(request.size - sent[i], PART_BYTES);
            ssize_t rc =
                send(sockets[i], request.data + sent[i], size, MSG_DONTWAIT | MSG_NOSIGNAL);
            cr_assert(rc >= 0 || errno == EAGAIN, "%s", strerror(errno));
            sent[i] += (size_t)MAX(rc, 0);
            finished += sent[i] == request.size;
        }
    }
}

static void expect_stored(int socket)
{
    const struct produce_resp *resp =
        wire_read_response(socket, &produce_api, WIRE_PRODUCE_VERSION);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
}

static bool is_closed(int socket)
{
    uint8_t byte;
    ssize_t rc = recv(socket, &byte, 1, MSG_DONTWAIT | MSG_PEEK);
    return rc == 0 || (rc < 0 && errno == ECONNRESET);
}

static void expect_closed(int socket, const char *logged)
{
    live_broker_await_log(broker, logged);
    AWAIT(is_closed(socket), "the connection stays open");
    close(socket);
}

/* Each round trip gives the broker a turn for the other connections. */
static void let_it_read(void)
{
    struct client *client = live_broker_connect(broker);
    for (int turn = 0; turn < 100; turn++) {
        wire_metadata(client);
    }
    client_close(client);
}

Test(arriving, frames_that_do_not_fit_together_take_turns)
{
    int sockets[SENDERS];
    for (size_t i = 0; i < SENDERS; i++) {
        sockets[i] = connect_loopback(broker->port);
    }
    send_side_by_side(sockets, large_produce());
    for (size_t i = 0; i < SENDERS; i++) {
        expect_stored(sockets[i]);
        close(sockets[i]);
    }
}

Test(arriving, so_do_http_bodies)
{
    struct http_link links[SENDERS];
    int sockets[SENDERS];
    for (size_t i = 0; i < SENDERS; i++) {
        links[i] = http_link_open(broker->http_port);
        sockets[i] = links[i].socket;
    }
    send_side_by_side(sockets, large_post("POST /api/v1/kafka/metadata?version=12"));
    for (size_t i = 0; i < SENDERS; i++) {
        cr_assert_eq(http_link_receive(&links[i]).status, 200);
        http_link_close(&links[i]);
    }
}

/* One takes the memory, and one the overdraft. */
static void stall_twice(int port, struct bytes request, int stalled[static 2])
{
    for (size_t i = 0; i < 2; i++) {
        stalled[i] = connect_loopback(port);
        wire_write(stalled[i], bytes_slice(request, 0, request.size - 1));
    }
    let_it_read();
    cr_assert(!is_closed(stalled[0]) && !is_closed(stalled[1]));
}

Test(arriving, stalled_frames_make_way)
{
    struct bytes frame = large_produce();
    int stalled[2];
    stall_twice(broker->port, frame, stalled);

    int socket = connect_loopback(broker->port);
    wire_write(socket, frame);
    expect_stored(socket);
    close(socket);
    expect_closed(stalled[0], "others wait for queued.max.request.bytes");
    close(stalled[1]);
}

Test(arriving, stalled_bodies_make_way)
{
    struct bytes request = large_post("POST /api/v1/kafka/metadata?version=12");
    int stalled[2];
    stall_twice(broker->http_port, request, stalled);

    struct http_link link = http_link_open(broker->http_port);
    http_link_write(&link, bytes_str(request));
    cr_assert_eq(http_link_receive(&link).status, 200);
    http_link_close(&link);
    expect_closed(stalled[0], "others wait for queued.max.request.bytes");
    close(stalled[1]);
}

static void expect_the_first_to_go(int port, struct bytes request)
{
    int first = connect_loopback(port);
    int second = connect_loopback(port);
    wire_write(first, request);
    let_it_read();
    cr_assert_not(is_closed(first));
    wire_write(second, request);
    expect_closed(first, "klamm.max.held.bytes has been reached");
    cr_assert_not(is_closed(second));
    close(second);
}

Test(held, frames_behind_a_parked_request_count)
{
    struct fetch_req req = *wire_fetch_req("empty", 0, 1 << 20);
    req.min_bytes = 1;
    req.max_wait_ms = INT32_MAX;
    struct bytes parts[] = {wire_frame(&fetch_api, WIRE_FETCH_VERSION, &req), large_produce()};
    struct buffer both = {0};
    buffer_append(&both, parts[0].data, parts[0].size);
    buffer_append(&both, parts[1].data, parts[1].size);
    expect_the_first_to_go(broker->port, buffer_bytes(&both));
    buffer_fini(&both);
}

Test(held, the_bodies_of_parked_http_requests_count)
{
    expect_the_first_to_go(broker->http_port, large_post("GET /api/v1/stats?window_ms=3600000"));
}

/* Its reply names every topic again, and is far more than the sockets take. */
Test(held, unread_replies_count)
{
    enum { TOPICS = 1000, NAME_BYTES = 30000 };
    struct metadata_req req = {metadata_req_topic_array(wire_arena(), TOPICS)};
    for (int i = 0; i < TOPICS; i++) {
        req.topics.items[i].name = arena_format(wire_arena(), "%0*d", NAME_BYTES, i);
    }
    struct bytes frame = wire_frame(&metadata_api, WIRE_METADATA_VERSION, &req);
    int sockets[2];
    for (size_t i = 0; i < 2; i++) {
        sockets[i] = connect_loopback(broker->port);
        wire_write(sockets[i], frame);
        wire_await_response(sockets[i]);
    }
    live_broker_await_log(broker, "klamm.max.held.bytes has been reached");
    const struct metadata_resp *resp =
        wire_read_response(sockets[1], &metadata_api, WIRE_METADATA_VERSION);
    cr_assert_eq(resp->topics.count, TOPICS);
    close(sockets[0]);
    close(sockets[1]);
}
