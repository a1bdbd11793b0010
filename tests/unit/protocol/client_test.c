/* The client talks to a listener of the test's own. Small replies fit the socket's buffer, so the
 * test writes them ahead of the requests and needs no broker. */
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/client.h"
#include "protocol/header.h"
#include "protocol/messages/api_versions.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/sync_group.h"
#include "tests/unit/protocol/fixture.h"

static int listener = -1;
static int peer = -1;
static struct client_options options = {.host = "127.0.0.1", .client_id = "t"};
static struct client *client;
static struct buffer replies; /* Not yet written. */

static void bind_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    cr_assert_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    options.port = ntohs(address.sin_port);
}

static void release(void)
{
    client_close(client);
    close(peer);
    close(listener);
    buffer_fini(&replies);
    release_scratch();
}

TestSuite(client, .init = bind_loopback, .fini = release, .timeout = 120);

static void *write_replies(void *unused)
{
    (void)unused;
    if (peer < 0) {
        peer = accept(listener, NULL, NULL);
    }
    ASSERT(send(peer, replies.data, replies.size, 0) == (ssize_t)replies.size);
    replies.size = 0;
    return NULL;
}

static int open_client(void)
{
    pthread_t thread;
    cr_assert_eq(listen(listener, 1), 0);
    cr_assert_eq(pthread_create(&thread, NULL, write_replies, NULL), 0);
    int rc = client_open(&options, &client, &failure);
    pthread_join(thread, NULL);
    return rc;
}

static void reply_versions(int16_t version, int32_t correlation_id, enum kafka_error error)
{
    struct api_versions_resp_api apis[] = {
        {API_API_VERSIONS, 0, 2},
        {API_HEARTBEAT, 0, 99},
        {API_SYNC_GROUP, 1, 3},
        {API_FETCH, 90, 99},
    };
    struct api_versions_resp response = {.error = error, .apis = {apis, COUNT_OF(apis)}};
    response_frame_encode(&api_versions_api, version, correlation_id, &response, &replies, NULL);
}

static void reply_assignment(int32_t correlation_id, struct bytes assignment)
{
    struct sync_group_resp response = {.assignment = assignment};
    response_frame_encode(&sync_group_api, 3, correlation_id, &response, &replies, NULL);
}

/* The first request takes correlation id 0. */
static void connect_client(void)
{
    reply_versions(api_versions_api.max_version, 0, KAFKA_NONE);
    cr_assert_eq(open_client(), 0, "%s", failure.message);
}

static void send_sync(void)
{
    cr_assert_eq(client_send(client, &sync_group_api, 3, &sync_group_req_defaults, &failure), 0);
}

static struct request_header read_request(void)
{
    uint8_t prefix[FRAME_SIZE_BYTES];
    cr_assert_eq(recv(peer, prefix, sizeof prefix, MSG_WAITALL), (ssize_t)sizeof prefix);
    size_t size = (size_t)(prefix[2] << 8 | prefix[3]);
    uint8_t *data = arena_take(&scratch, size);
    cr_assert_eq(recv(peer, data, size, MSG_WAITALL), (ssize_t)size);

    struct request_header header;
    cr_assert_eq(request_header_decode(&(struct bytes){data, size}, &header, &failure), 0);
    return header;
}

Test(client, picks_the_highest_version_that_both_have)
{
    connect_client();
    cr_expect(str_is(read_request().client_id, "t"));
    cr_expect_eq(client_version(client, &heartbeat_api, &failure), heartbeat_api.max_version);
    cr_expect_eq(client_version(client, &sync_group_api, &failure), 3);
    cr_expect_eq(client_version(client, &fetch_api, &failure), -ENOTSUP);
    cr_expect_eq(client_version(client, &produce_api, &failure), -ENOTSUP);
    expect_failure_says("serves no version of Produce");
}

Test(client, asks_an_older_broker_again_in_its_version)
{
    reply_versions(0, 0, KAFKA_UNSUPPORTED_VERSION);
    reply_versions(2, 1, KAFKA_NONE);
    cr_assert_eq(open_client(), 0, "%s", failure.message);
    cr_expect_eq(read_request().version, api_versions_api.max_version);
    cr_expect_eq(read_request().version, 2);
}

Test(client, does_not_open_when_versions_are_refused)
{
    reply_versions(api_versions_api.max_version, 0, KAFKA_INVALID_REQUEST);
    cr_expect_eq(open_client(), -EPROTO);
    cr_expect_null(client);
    expect_failure_says("answered ApiVersions with INVALID_REQUEST");
}

Test(client, names_the_address_that_refuses)
{
    cr_expect_eq(client_open(&options, &client, &failure), -ECONNREFUSED);
    expect_failure_says(arena_format(&scratch, "connecting to 127.0.0.1:%d", options.port).data);

    options.port = 65536;
    cr_expect_eq(client_open(&options, &client, &failure), -EINVAL);
}

Test(client, recognises_a_server_that_is_not_kafka)
{
    buffer_format(&replies, "HTTP/1.1 400 Bad Request\r\n\r\n");
    cr_expect_eq(open_client(), -EBADMSG);
    expect_failure_says("is it a plaintext Kafka listener?");
}

Test(client, pipelined_responses_come_in_order_and_outlive_later_ones)
{
    connect_client();
    struct bytes large = str_bytes(arena_format(&scratch, "%20000s", "large"));
    send_sync();
    send_sync();
    reply_assignment(1, BYTES("first"));
    reply_assignment(2, large);
    write_replies(NULL);
    cr_expect_eq(client_outstanding(client), 2);

    struct sync_group_resp first;
    struct sync_group_resp second;
    cr_assert_eq(client_receive(client, &scratch, &first, &failure), 0);
    cr_assert_eq(client_receive_borrowed(client, &scratch, &second, &failure), 0);
    cr_expect(bytes_equal(first.assignment, BYTES("first")));
    cr_expect(bytes_equal(second.assignment, large));
    cr_expect_eq(client_outstanding(client), 0);
}

Test(client, a_prepared_frame_can_be_sent_again)
{
    connect_client();
    struct buffer frame = {0};
    request_frame_encode(&sync_group_api, 3, 77, STR_NULL, &sync_group_req_defaults, &frame);
    read_request();

    for (int i = 0; i < 2; i++) {
        cr_assert_eq(client_send_frame(client, &sync_group_api, buffer_bytes(&frame), &failure), 0);
        cr_expect_eq(read_request().correlation_id, 77);
        reply_assignment(77, BYTES("a"));
        write_replies(NULL);
        struct sync_group_resp response;
        cr_expect_eq(client_receive(client, &scratch, &response, &failure), 0);
    }
    buffer_fini(&frame);
}

Test(client, a_produce_without_acks_awaits_nothing)
{
    connect_client();
    cr_assert_eq(client_send(client, &produce_api, 9, &(struct produce_req){.acks = 0}, &failure),
                 0);
    cr_expect_eq(client_outstanding(client), 0);
    cr_assert_eq(client_send(client, &produce_api, 9, &(struct produce_req){.acks = 1}, &failure),
                 0);
    cr_expect_eq(client_outstanding(client), 1);
}

Test(client, a_string_over_the_limit_is_not_sent)
{
    connect_client();
    struct heartbeat_req request = {.group_id = arena_format(&scratch, "%40000s", "")};
    cr_expect_eq(client_send(client, &heartbeat_api, 0, &request, &failure), -E2BIG);
    cr_expect_eq(client_outstanding(client), 0);
}

Test(client, a_receive_that_timed_out_midway_can_be_repeated)
{
    connect_client();
    send_sync();
    reply_assignment(1, BYTES("late"));
    cr_assert_eq(send(peer, replies.data, 6, 0), 6);
    buffer_consume(&replies, 6);

    struct sync_group_resp response;
    cr_assert_eq(client_set_timeout(client, 1, &failure), 0);
    cr_assert_eq(client_receive(client, &scratch, &response, &failure), -ETIMEDOUT);
    expect_failure_says("no progress in 1 ms");

    write_replies(NULL);
    cr_assert_eq(client_set_timeout(client, CLIENT_DEFAULT_TIMEOUT_MS, &failure), 0);
    cr_assert_eq(client_receive(client, &scratch, &response, &failure), 0);
    cr_expect(bytes_equal(response.assignment, BYTES("late")));
}

Test(client, reports_a_response_to_another_request)
{
    connect_client();
    reply_assignment(5, BYTES(""));
    write_replies(NULL);
    struct sync_group_resp response;
    cr_expect_eq(client_call(client, &sync_group_api, 3, &sync_group_req_defaults, &scratch,
                             &response, &failure),
                 -EBADMSG);
    expect_failure_says("the correlation id is 5, not 1");
}

Test(client, reports_a_closed_connection)
{
    connect_client();
    send_sync();
    cr_assert_eq(shutdown(peer, SHUT_RDWR), 0);
    struct sync_group_resp response;
    cr_expect_eq(client_receive(client, &scratch, &response, &failure), -ECONNRESET);
    expect_failure_says("closed the connection");
}
