/* Clients that ask for much and take nothing hold little memory, and delay nobody. */
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/integration/wire.h"

enum { GREEDY_CLIENTS = 8, LITTLE_MEMORY_BYTES = 16 << 20 };

struct crowd {
    struct live_broker *broker;
    struct client *bystander;
    int64_t memory_before_bytes;
    int sockets[GREEDY_CLIENTS];
};

static int64_t memory_bytes(const struct live_broker *broker)
{
    const char *status = scratch_read(scratch_format("/proc/%d/status", broker->process.pid)).data;
    const char *line = strstr(status, "RssAnon:");
    cr_assert_not_null(line);
    return strtoll(line + strlen("RssAnon:"), NULL, 10) * 1024;
}

static struct crowd gather(void)
{
    struct crowd crowd = {0};
    /* Under ASan, freed memory would otherwise count as held. */
    crowd.broker = live_broker_open(
        (struct live_broker_options){.arguments = WORDS("--topic", "t", "--topic", "wide:500"),
                                     .environment = WORDS("ASAN_OPTIONS=quarantine_size_mb=0")});
    crowd.bystander = live_broker_connect(crowd.broker);
    for (uint64_t i = 0; i < 100; i++) {
        struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 1, 10000, i);
        cr_assert_eq(wire_produce(crowd.bystander, "t", batch).error, KAFKA_NONE);
    }
    crowd.memory_before_bytes = memory_bytes(crowd.broker);
    for (size_t i = 0; i < GREEDY_CLIENTS; i++) {
        crowd.sockets[i] = connect_loopback(crowd.broker->port);
    }
    return crowd;
}

static void expect_no_harm(struct crowd *crowd)
{
    /* Each round trip also gives the broker a turn for the others' connections. */
    for (int turn = 0; turn < 100; turn++) {
        cr_assert_eq(wire_end_offset(crowd->bystander, "t"), 100);
    }
    int64_t held_bytes = memory_bytes(crowd->broker) - crowd->memory_before_bytes;
    cr_assert_lt(held_bytes, LITTLE_MEMORY_BYTES, "they hold %lld bytes", (long long)held_bytes);
    for (size_t i = 0; i < GREEDY_CLIENTS; i++) {
        close(crowd->sockets[i]);
    }
    cr_assert_eq(wire_end_offset(crowd->bystander, "t"), 100);
    client_close(crowd->bystander);
    live_broker_free(crowd->broker);
}

Test(greedy_client, announces_100_mb_and_sends_nothing)
{
    struct crowd crowd = gather();
    for (size_t i = 0; i < GREEDY_CLIENTS; i++) {
        wire_write(crowd.sockets[i], BYTES("\x05\xf5\xe1\x00\0\0"));
    }
    expect_no_harm(&crowd);
}

/* Each client repeats a request until the broker and the kernel take no more, and reads nothing. */
static void never_read(struct crowd *crowd, struct bytes frame)
{
    enum { BURST_BYTES = 1 << 16, HOPELESS_BYTES = 64 << 20 };
    struct buffer burst = {0};
    while (burst.size < BURST_BYTES) {
        buffer_append(&burst, frame.data, frame.size);
    }
    for (size_t i = 0; i < GREEDY_CLIENTS; i++) {
        size_t total = 0;
        ssize_t sent;
        while ((sent = send(crowd->sockets[i], burst.data + total % frame.size,
                            burst.size - frame.size, MSG_DONTWAIT | MSG_NOSIGNAL)) > 0) {
            total += (size_t)sent;
            cr_assert_lt(total, HOPELESS_BYTES, "the broker keeps reading");
        }
        cr_assert_eq(errno, EAGAIN, "%s", strerror(errno));
        wire_await_response(crowd->sockets[i]);
    }
    buffer_fini(&burst);
    expect_no_harm(crowd);
}

Test(greedy_client, never_reads_its_large_fetches)
{
    struct crowd crowd = gather();
    never_read(&crowd, wire_frame(&fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("t", 0, 1 << 20)));
}

Test(greedy_client, never_reads_its_small_fetches)
{
    struct crowd crowd = gather();
    never_read(&crowd, wire_frame(&fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("t", 0, 25000)));
}

Test(greedy_client, never_reads_its_metadata)
{
    struct crowd crowd = gather();
    never_read(&crowd, wire_frame(&metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req));
}

Test(greedy_client, takes_every_descriptor_for_a_while)
{
    enum { DESCRIPTORS = 64 };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct client *bystander = live_broker_connect(broker);
    struct rlimit limit = {DESCRIPTORS, DESCRIPTORS};
    cr_assert_eq(prlimit(broker->process.pid, RLIMIT_NOFILE, &limit, NULL), 0);
    int sockets[2 * DESCRIPTORS];
    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        sockets[i] = connect_loopback(broker->port);
    }
    live_broker_await_log(broker, "out of file descriptors");
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1);
    cr_assert_eq(wire_produce(bystander, "t", batch).error, KAFKA_NONE);

    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        close(sockets[i]);
    }
    AWAIT(wire_serves_a_newcomer(broker), "the descriptors are not given back");
    struct client *newcomer = live_broker_connect(broker);
    AWAIT(wire_produce(newcomer, "t", batch).error == KAFKA_NONE, "the broker does not recover");
    client_close(newcomer);
    client_close(bystander);
    live_broker_free(broker);
}
