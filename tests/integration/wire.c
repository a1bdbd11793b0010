/* tests/integration/wire.c: see wire.h. */
#include "tests/integration/wire.h"

#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "protocol/header.h"

struct arena *wire_arena(void)
{
    static struct arena arena;
    return &arena;
}

static struct bytes keep(struct buffer *buffer)
{
    struct bytes copy = arena_copy_bytes(wire_arena(), buffer_bytes(buffer));
    buffer_fini(buffer);
    return copy;
}

static void fill_with_noise(struct random *random, uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t noise = random_next(random);
        memcpy(data + at, &noise, MIN(sizeof noise, size - at));
    }
}

struct bytes wire_batch(struct batch_options options, int record_count, size_t value_bytes,
                        uint64_t seed)
{
    struct buffer out = {0};
    struct codecs codecs = {0};
    struct random random = {seed};
    uint8_t *value = xmalloc(value_bytes);
    struct batch_builder builder;
    batch_builder_init(&builder, &out, options);
    for (int i = 0; i < record_count; i++) {
        fill_with_noise(&random, value, value_bytes);
        batch_builder_add(&builder, (int64_t)time(NULL) * 1000,
                          str_bytes(str_from(scratch_format("key-%d", i))),
                          (struct bytes){value, value_bytes});
    }
    batch_builder_finish(&builder, &codecs);
    codecs_fini(&codecs);
    free(value);
    return keep(&out);
}

const struct produce_req *wire_produce_req(const char *topic, struct bytes batch)
{
    struct produce_req *req = produce_req_new(wire_arena());
    req->acks = -1;
    req->timeout_ms = PATIENCE_MS;
    req->topics = produce_req_topic_array(wire_arena(), 1);
    req->topics.items->name = str_from(topic);
    req->topics.items->partitions = produce_req_partition_array(wire_arena(), 1);
    req->topics.items->partitions.items->records = records_in_memory(batch);
    return req;
}

const struct fetch_req *wire_fetch_req(const char *topic, int64_t offset, int32_t max_bytes)
{
    struct fetch_req *req = fetch_req_new(wire_arena());
    req->topics = fetch_req_topic_array(wire_arena(), 1);
    req->topics.items->name = str_from(topic);
    req->topics.items->partitions = fetch_req_partition_array(wire_arena(), 1);
    req->topics.items->partitions.items->offset = offset;
    req->topics.items->partitions.items->max_bytes = max_bytes;
    return req;
}

const void *wire_call(struct client *client, const struct api *api, int version,
                      const void *request)
{
    void *response = message_new(&api->response, wire_arena());
    struct error error;
    int rc = client_call(client, api, version, request, wire_arena(), response, &error);
    cr_assert_eq(rc, 0, "%s", error.message);
    return response;
}

struct produce_resp_partition wire_produce(struct client *client, const char *topic,
                                           struct bytes batch)
{
    const struct produce_resp *resp =
        wire_call(client, &produce_api, WIRE_PRODUCE_VERSION, wire_produce_req(topic, batch));
    return resp->topics.items[0].partitions.items[0];
}

const struct metadata_req wire_all_topics_req = {.topics = {NULL, 0}};

const struct metadata_resp *wire_metadata(struct client *client)
{
    return wire_call(client, &metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
}

int64_t wire_end_offset(struct client *client, const char *topic)
{
    const struct fetch_resp *resp =
        wire_call(client, &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req(topic, 0, 1));
    const struct fetch_resp_partition *partition = &resp->topics.items[0].partitions.items[0];
    cr_assert_eq(partition->error, KAFKA_NONE, "%s", kafka_error_name(partition->error));
    return partition->high_watermark;
}

struct bytes wire_frame(const struct api *api, int version, const void *request)
{
    struct buffer frame = {0};
    cr_assert(request_frame_encode(api, (int16_t)version, 1, STR("wire"), request, &frame));
    return keep(&frame);
}

void wire_write(int socket, struct bytes bytes)
{
    ssize_t sent = send(socket, bytes.data, bytes.size, MSG_NOSIGNAL);
    cr_assert_eq(sent, (ssize_t)bytes.size, "sending: %s", strerror(errno));
}

static void receive(int socket, void *into, size_t size, int flags)
{
    ssize_t received = recv(socket, into, size, MSG_WAITALL | flags);
    cr_assert_eq(received, (ssize_t)size, "received %zd of %zu bytes", received, size);
}

void wire_await_response(int socket)
{
    uint8_t first;
    receive(socket, &first, sizeof first, MSG_PEEK);
}

const void *wire_read_response(int socket, const struct api *api, int version)
{
    uint8_t prefix[FRAME_SIZE_BYTES];
    receive(socket, prefix, sizeof prefix, 0);
    int32_t size = load_be32(prefix);
    cr_assert(size > 0 && size <= CLIENT_MAX_RESPONSE_BYTES, "a response of %d bytes", size);
    uint8_t *data = arena_take(wire_arena(), (size_t)size);
    receive(socket, data, (size_t)size, 0);

    struct bytes frame = {data, (size_t)size};
    void *response = message_new(&api->response, wire_arena());
    int32_t correlation_id;
    struct error error;
    int rc = response_header_decode(&frame, api, (int16_t)version, &correlation_id, &error);
    if (rc == 0) {
        rc =
            message_decode(&api->response, (int16_t)version, frame, wire_arena(), response, &error);
    }
    cr_assert_eq(rc, 0, "%s", error.message);
    return response;
}

bool wire_is_served(int socket)
{
    struct bytes frame = wire_frame(&metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
    uint8_t byte;
    return send(socket, frame.data, frame.size, MSG_NOSIGNAL) == (ssize_t)frame.size &&
           recv(socket, &byte, 1, 0) == 1;
}

bool wire_serves_a_newcomer(const struct live_broker *broker)
{
    int socket = connect_loopback(broker->port);
    bool served = wire_is_served(socket);
    close(socket);
    return served;
}
