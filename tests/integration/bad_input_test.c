/* Bad frames and bad batches cost their sender, and nobody else. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/random.h"
#include "protocol/header.h"
#include "tests/integration/wire.h"

static int local_port(int socket)
{
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    cr_assert_eq(getsockname(socket, (struct sockaddr *)&address, &size), 0);
    return ntohs(address.sin_port);
}

static bool is_closed_without_a_reply(int socket)
{
    uint8_t byte;
    ssize_t received = recv(socket, &byte, 1, 0);
    return received == 0 || (received < 0 && errno == ECONNRESET);
}

/* The rest of the line that names the connection. */
static const char *logged_about(const struct live_broker *broker, int socket)
{
    const char *peer = scratch_format("127.0.0.1:%d", local_port(socket));
    live_broker_await_log(broker, peer);
    const char *line = strstr(live_broker_log(broker), peer);
    return scratch_format("%.*s", (int)strcspn(line, "\n"), line);
}

/* The rest of a request's header: a correlation id, and a null client id. */
#define HEADER_END "\0\0\0\1\xff\xff"

Test(bad_input, a_bad_frame_closes_its_connection_with_a_logged_reason)
{
    const struct {
        struct bytes sent;
        const char *reason;
        bool hangs_up;
    } frames[] = {
        {BYTES("\xff\xff\xff\xfe"), "-2"},
        {BYTES("\x06\x40\x00\x01"), "socket.request.max.bytes"},
        {BYTES("\0\0\0\0"), "header"},
        {BYTES("\0\0\0\3\0\3\0"), "header"},
        {BYTES("\0\0\0\x0a\0\3\0\1\0\0\0\1\x7f\xff"), "header"},
        {BYTES("\0\0\0\x0a\x27\x0f\0\0" HEADER_END), "9999"},
        {BYTES("\0\0\0\x0a\0\3\0\x63" HEADER_END), "99"},
        {BYTES("\0\0\0\x0c\0\3\0\1" HEADER_END "\0\0"), "topics"},
        {BYTES("\0\0\0\x0e\0\3\0\1" HEADER_END "\x7f\xff\xff\xff"), "topics"},
        {BYTES("\0\0\0\x11\0\3\0\1" HEADER_END "\0\0\0\1\0\x09t"), "name"},
        {BYTES("\0\0\0\x11\0\3\0\x09" HEADER_END "\0\xff\xff\xff\xff\xff\xff"), "topics"},
        {BYTES("GET / HTTP/1.1\r\n\r\n"), "HTTP"},
        {BYTES("\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03"), "TLS"},
        {BYTES("\0\0\0\x64\0\3\0\1"), "middle of a frame", .hangs_up = true},
    };
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        struct live_broker *broker = live_broker_new("--topic", "t");
        struct client *bystander = live_broker_connect(broker);
        int socket = connect_loopback(broker->port);
        wire_write(socket, frames[i].sent);
        if (frames[i].hangs_up) {
            shutdown(socket, SHUT_WR);
        }
        cr_assert(is_closed_without_a_reply(socket), "frame %zu", i);
        const char *logged = logged_about(broker, socket);
        cr_expect_not_null(strstr(logged, frames[i].reason), "frame %zu: %s", i, logged);
        close(socket);
        cr_assert_eq(wire_end_offset(bystander, "t"), 0);
        client_close(bystander);
        live_broker_free(broker);
    }
}

Test(bad_input, a_produce_that_is_cut_off_stores_nothing)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct bytes frame =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION,
                   wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 2, 9, 1)));
    for (size_t size = 1; size < frame.size; size++) {
        int socket = connect_loopback(broker->port);
        wire_write(socket, bytes_slice(frame, 0, size));
        shutdown(socket, SHUT_WR);
        cr_assert(is_closed_without_a_reply(socket), "after %zu bytes", size);
        close(socket);
    }
    struct client *client = live_broker_connect(broker);
    cr_assert_eq(wire_end_offset(client, "t"), 0);
    client_close(client);
    live_broker_free(broker);
}

Test(bad_input, a_request_may_arrive_a_byte_at_a_time)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct client *bystander = live_broker_connect(broker);
    struct bytes frame =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION,
                   wire_produce_req("t", wire_batch(BATCH_OPTIONS_PLAIN, 2, 9, 1)));
    int socket = connect_loopback(broker->port);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (size_t i = 0; i < frame.size; i++) {
        cr_assert_eq(wire_end_offset(bystander, "t"), 0);
        wire_write(socket, bytes_slice(frame, i, 1));
    }
    const struct produce_resp *resp =
        wire_read_response(socket, &produce_api, WIRE_PRODUCE_VERSION);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
    cr_assert_eq(wire_end_offset(bystander, "t"), 2);
    close(socket);
    client_close(bystander);
    live_broker_free(broker);
}

Test(bad_input, damaged_requests_never_bring_the_broker_down)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct client *bystander = live_broker_connect(broker);
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 2, 9, 1);
    const struct bytes frames[] = {
        wire_frame(&produce_api, 3, wire_produce_req("t", batch)),
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION, wire_produce_req("t", batch)),
        wire_frame(&fetch_api, 4, wire_fetch_req("t", 0, 1000)),
        wire_frame(&fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("t", 0, 1000)),
    };
    struct random random = {1};
    for (size_t round = 0; round < 1000; round++) {
        struct bytes frame = arena_copy_bytes(wire_arena(), frames[round % COUNT_OF(frames)]);
        for (int change = 0; change < 2; change++) {
            size_t at = FRAME_SIZE_BYTES + random_below(&random, frame.size - FRAME_SIZE_BYTES);
            ((uint8_t *)frame.data)[at] = (uint8_t)random_next(&random);
        }
        int socket = connect_loopback(broker->port);
        wire_write(socket, frame);
        close(socket);
        cr_assert_eq(wire_end_offset(bystander, "t") % 2, 0, "half a batch is stored");
    }
    client_close(bystander);
    live_broker_free(broker);
}

/* A sound batch with one byte changed, and perhaps with a checksum that hides it. */
static struct bytes damaged(enum codec codec, size_t at, uint8_t flipped, bool reseal)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.compression.codec = codec;
    struct bytes batch = wire_batch(options, 3, 20, 1);
    uint8_t *data = (uint8_t *)batch.data;
    data[at] ^= flipped;
    if (reseal) {
        struct batch_header header;
        cr_assert_eq(batch_header_parse(batch, &header), BATCH_OK);
        batch_seal(data, &header);
    }
    return batch;
}

Test(bad_input, a_bad_batch_gets_its_error_and_nothing_of_it_is_stored)
{
    const struct {
        struct bytes batch;
        enum kafka_error error;
    } cases[] = {
        {damaged(CODEC_NONE, BATCH_HEADER_BYTES + 15, 1, false), KAFKA_CORRUPT_MESSAGE},
        {damaged(CODEC_ZSTD, BATCH_AT_CRC, 1, false), KAFKA_CORRUPT_MESSAGE},
        {damaged(CODEC_NONE, BATCH_AT_BASE_OFFSET + 7, 1, false), KAFKA_INVALID_RECORD},
        {damaged(CODEC_NONE, BATCH_AT_RECORD_COUNT + 3, 4, true), KAFKA_INVALID_RECORD},
        {damaged(CODEC_NONE, BATCH_AT_ATTRIBUTES + 1, BATCH_CONTROL, true), KAFKA_INVALID_RECORD},
        {damaged(CODEC_NONE, BATCH_HEADER_BYTES, 2, true), KAFKA_INVALID_RECORD},
        {damaged(CODEC_GZIP, BATCH_HEADER_BYTES, 1, true), KAFKA_INVALID_RECORD},
        {wire_batch(BATCH_OPTIONS_PLAIN, 2, 600000, 1), KAFKA_MESSAGE_TOO_LARGE},
    };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct client *client = live_broker_connect(broker);
    struct bytes sound = wire_batch(BATCH_OPTIONS_PLAIN, 1, 20, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct produce_resp_partition answer = wire_produce(client, "t", cases[i].batch);
        cr_expect_eq(answer.error, cases[i].error, "batch %zu: %s", i,
                     kafka_error_name(answer.error));
        cr_assert_eq(answer.base_offset, -1);
        cr_assert_eq(wire_produce(client, "t", sound).base_offset, (int64_t)i);
    }
    client_close(client);
    live_broker_stop(broker);
    cr_assert_eq(scratch_read(live_broker_path(broker, "t-0/" FIRST_SEGMENT ".log")).size,
                 COUNT_OF(cases) * sound.size);
    live_broker_free(broker);
}
