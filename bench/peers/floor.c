/* bench/peers/floor.c: the least that a broker could do: read, checksum and append; and sendfile.
 *
 * It has one file, and trusts its client to be one of the benchmark's: one batch in each Produce,
 * all of one size if they are to be fetched, and one group on each connection. It walks no records,
 * keeps no index, and reads only the fields that it needs. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/platform.h"
#include "bench/member.h"
#include "broker/net/address.h"
#include "protocol/header.h"
#include "protocol/records/crc32c.h"

enum {
    READ_BYTES = 256 << 10,
    RESERVED_BYTES = 32 << 20,
    SENDFILE_BYTES = 32 << 10,
    MAX_SOCKETS = 1024,
    /* As in klamm, a lone producer with several requests in flight is read without polling. */
    LONE_TURNS = 16,
    LONE_READS = 8,
};

struct slice_request {
    int socket; /* 0 where there is no request. */
    int32_t correlation_id;
    int64_t offset;
    int32_t max_bytes;
};

struct floor {
    int port;
    char *path;
    struct str topic; /* As it was last named in a Fetch. */
    int file;
    int64_t size_bytes;
    int64_t reserved_bytes;
    int64_t end_offset;
    int32_t batch_bytes;
    int32_t batch_records;

    struct buffer inputs[MAX_SOCKETS];
    struct buffer output;
    VEC(struct iovec) batches;
    ssize_t unwritten_bytes;
    struct buffer produce_reply;

    int last_socket;
    int64_t lone_turns;
    bool is_streaming;

    struct slice_request waiting;
    struct buffer slice_output;
    int64_t committed_offsets[MAX_SOCKETS];
};

static void send_output(struct buffer *output, int socket, bool more)
{
    struct iovec piece = {output->data, output->size};
    if (piece.iov_len > 0 && platform_send(socket, &piece, 1, more) != (ssize_t)piece.iov_len) {
        give_up("sending: %s", strerror(errno));
    }
    output->size = 0;
}

static void write_batches(struct floor *floor)
{
    ssize_t size = floor->unwritten_bytes;
    if (floor->size_bytes + size > floor->reserved_bytes) {
        (void)platform_reserve(floor->file, floor->reserved_bytes, RESERVED_BYTES);
        floor->reserved_bytes += RESERVED_BYTES;
    }
    if (size > 0 && platform_write_at(floor->file, floor->size_bytes, floor->batches.items,
                                      (int)floor->batches.count) != size) {
        give_up("writing: %s", strerror(errno));
    }
    floor->size_bytes += size;
    floor->batches.count = 0;
    floor->unwritten_bytes = 0;
}

/* Skips a null transactional id, the acks, the timeout, one topic and one partition. */
static void take_produce(struct floor *floor, int32_t correlation_id, struct bytes body)
{
    size_t start = 2 + 2 + 4 + 4;
    start += 2 + (size_t)load_be16(body.data + start) + 4 + 4 + 4;
    uint8_t *batch = (uint8_t *)body.data + start;
    size_t size = body.size - start;

    if (crc32c((struct bytes){batch + BATCH_AT_ATTRIBUTES, size - BATCH_AT_ATTRIBUTES}) !=
        (uint32_t)load_be32(batch + BATCH_AT_CRC)) {
        give_up("a checksum is wrong");
    }
    batch_set_base_offset(batch, floor->end_offset);
    floor->batch_bytes = (int32_t)size;
    floor->batch_records = load_be32(batch + BATCH_AT_RECORD_COUNT);
    floor->end_offset += floor->batch_records;
    floor->unwritten_bytes += (ssize_t)size;
    VEC_PUSH(&floor->batches, (struct iovec){batch, size});

    store_be32(floor->produce_reply.data + FRAME_SIZE_BYTES, correlation_id);
    buffer_append(&floor->output, floor->produce_reply.data, floor->produce_reply.size);
}

static void take_fetch(struct floor *floor, int socket, struct request_header header,
                       struct bytes body, struct arena *arena)
{
    struct fetch_req req;
    struct error error;
    require(message_decode(&fetch_api.request, header.version, body, arena, &req, &error), &error);

    const struct fetch_req_partition *ask = req.topics.items->partitions.items;
    if (!str_equal(floor->topic, req.topics.items->name)) {
        str_assign(&floor->topic, req.topics.items->name);
    }
    floor->waiting =
        (struct slice_request){socket, header.correlation_id, ask->offset, ask->max_bytes};
}

static void send_slice(struct floor *floor, struct slice_request ask)
{
    int64_t position = ask.offset / floor->batch_records * floor->batch_bytes;
    size_t left = (size_t)MIN(ask.max_bytes, floor->size_bytes - position);
    struct fetch_resp_partition partition = fetch_resp_partition_defaults;
    struct fetch_resp resp = {
        .topics = {&(struct fetch_resp_topic){floor->topic, .partitions = {&partition, 1}}, 1}};
    struct buffer *output = &floor->slice_output;
    struct file_ranges ranges = {0};

    partition.high_watermark = floor->end_offset;
    partition.records = records_in_file(floor, position, left);
    response_frame_encode(&fetch_api, FETCH_VERSION, ask.correlation_id, &resp, output, &ranges);
    VEC_FINI(&ranges);
    if (left < SENDFILE_BYTES) {
        if (pread(floor->file, buffer_extend(output, left), left, position) != (ssize_t)left) {
            give_up("reading: %s", strerror(errno));
        }
        left = 0;
    }
    send_output(output, ask.socket, left > 0);
    for (ssize_t sent; left > 0; left -= (size_t)sent, position += sent) {
        if ((sent = platform_sendfile(ask.socket, floor->file, position, left)) <= 0) {
            give_up("sendfile: %s", strerror((int)-sent));
        }
    }
}

/* The request itself serves as the record of the commit. */
static void take_commit(struct floor *floor, int socket, struct request_header header,
                        struct bytes body, struct arena *arena)
{
    struct offset_commit_req req;
    struct offset_commit_resp_topic topic = {
        .partitions = {&(struct offset_commit_resp_partition){0}, 1}};
    struct error error;

    require(message_decode(&offset_commit_api.request, header.version, body, arena, &req, &error),
            &error);
    if (pwrite(floor->file, body.data, body.size, floor->size_bytes) != (ssize_t)body.size) {
        give_up("writing: %s", strerror(errno));
    }
    floor->size_bytes += (int64_t)body.size;
    floor->committed_offsets[socket] = req.topics.items->partitions.items->offset;
    response_frame_encode(&offset_commit_api, header.version, header.correlation_id,
                          &(struct offset_commit_resp){.topics = {&topic, 1}}, &floor->output,
                          NULL);
}

static void start_new_file(struct floor *floor)
{
    (void)close(floor->file);
    (void)unlink(floor->path);
    floor->file = open(floor->path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    floor->size_bytes = floor->reserved_bytes = floor->end_offset = 0;
}

/* Every topic that is asked for has one partition, and this server leads it. */
static void take_metadata(struct floor *floor, struct request_header header, struct bytes body,
                          struct arena *arena)
{
    struct metadata_req req;
    struct error error;
    require(message_decode(&metadata_api.request, header.version, body, arena, &req, &error),
            &error);

    struct metadata_resp_broker broker = {.host = STR("127.0.0.1"), .port = floor->port};
    struct metadata_resp resp = {.brokers = {&broker, 1},
                                 .topics = metadata_resp_topic_array(arena, req.topics.count)};
    for (int32_t i = 0; i < req.topics.count; i++) {
        resp.topics.items[i].name = req.topics.items[i].name;
        resp.topics.items[i].partitions = metadata_resp_partition_array(arena, 1);
    }
    response_frame_encode(&metadata_api, header.version, header.correlation_id, &resp,
                          &floor->output, NULL);
}

static struct api_versions_resp_api_array
list_versions(struct arena *arena, const struct api *const *others, size_t other_count)
{
    enum { METADATA_VERSION = 4 };
    const struct api_versions_resp_api limited[] = {{API_PRODUCE, 0, PRODUCE_VERSION},
                                                    {API_FETCH, 0, FETCH_VERSION},
                                                    {API_METADATA, 0, METADATA_VERSION}};
    struct api_versions_resp_api_array list =
        api_versions_resp_api_array(arena, (int32_t)(other_count + COUNT_OF(limited)));
    for (size_t i = 0; i < other_count; i++) {
        list.items[i] = (struct api_versions_resp_api){others[i]->key, 0, others[i]->max_version};
    }
    memcpy(list.items + other_count, limited, sizeof limited);
    return list;
}

/* The few requests that the load generator makes around its work. */
static void answer_other(struct floor *floor, int socket, struct request_header header,
                         struct arena *arena)
{
    static const struct api *const served[] = {&api_versions_api,     &list_offsets_api,
                                               &create_topics_api,    &delete_topics_api,
                                               &find_coordinator_api, &offset_fetch_api};
    struct api_versions_resp versions = {.apis = list_versions(arena, served, COUNT_OF(served))};
    struct list_offsets_resp offsets = {.topics = list_offsets_resp_topic_array(arena, 1)};
    struct create_topics_resp created = {.topics = create_topics_resp_topic_array(arena, 1)};
    struct delete_topics_resp deleted = {.topics = delete_topics_resp_topic_array(arena, 1)};
    struct find_coordinator_resp found = {0};
    struct offset_fetch_resp committed = {.topics = offset_fetch_resp_topic_array(arena, 1)};
    const void *const responses[] = {&versions, &offsets, &created, &deleted, &found, &committed};

    offsets.topics.items->partitions = list_offsets_resp_partition_array(arena, 1);
    offsets.topics.items->partitions.items->offset = floor->end_offset;
    committed.topics.items->partitions = offset_fetch_resp_partition_array(arena, 1);
    committed.topics.items->partitions.items->offset = floor->committed_offsets[socket];
    if (header.key == API_DELETE_TOPICS) {
        start_new_file(floor);
    }
    for (size_t i = 0; i < COUNT_OF(served); i++) {
        if (served[i]->key == header.key) {
            response_frame_encode(served[i], header.version, header.correlation_id, responses[i],
                                  &floor->output, NULL);
        }
    }
}

static void take_frame(struct floor *floor, int socket, struct bytes frame)
{
    struct request_header header;
    max_align_t memory[64];
    struct arena arena;
    struct error error;

    arena_init(&arena, memory, sizeof memory);
    require(request_header_decode(&frame, &header, &error), &error);
    if (header.key == API_PRODUCE) {
        take_produce(floor, header.correlation_id, frame);
    } else if (header.key == API_FETCH) {
        take_fetch(floor, socket, header, frame, &arena);
    } else if (header.key == API_OFFSET_COMMIT) {
        take_commit(floor, socket, header, frame, &arena);
    } else if (header.key == API_METADATA) {
        take_metadata(floor, header, frame, &arena);
    } else {
        answer_other(floor, socket, header, &arena);
    }
    arena_fini(&arena);
}

/* One read and its replies. Returns whether more is likely to have arrived. */
static bool exchange(struct floor *floor, int socket)
{
    struct buffer *input = &floor->inputs[socket];
    size_t frame_bytes =
        input->size >= FRAME_SIZE_BYTES ? FRAME_SIZE_BYTES + (size_t)load_be32(input->data) : 0;
    size_t wanted =
        frame_bytes > READ_BYTES ? frame_bytes + FRAME_SIZE_BYTES - input->size : READ_BYTES;

    ssize_t got = recv(socket, buffer_reserve(input, wanted), wanted, MSG_DONTWAIT);
    if (got < 0 && errno == EAGAIN) {
        floor->is_streaming = false;
        return false;
    }
    if (got <= 0) {
        input->size = 0;
        floor->waiting.socket = floor->waiting.socket != socket ? floor->waiting.socket : 0;
        (void)close(socket);
        return false;
    }
    input->size += (size_t)got;

    size_t taken = 0;
    while (input->size - taken >= FRAME_SIZE_BYTES) {
        struct bytes frame = {input->data + taken + FRAME_SIZE_BYTES,
                              (size_t)load_be32(input->data + taken)};
        if (input->size - taken - FRAME_SIZE_BYTES < frame.size) {
            break;
        }
        take_frame(floor, socket, frame);
        taken += FRAME_SIZE_BYTES + frame.size;
    }
    floor->is_streaming = floor->batches.count > (floor->is_streaming ? 0 : 1);
    write_batches(floor);
    if (floor->waiting.socket != 0 && floor->waiting.offset < floor->end_offset) {
        send_slice(floor, floor->waiting);
        floor->waiting.socket = 0;
    }
    send_output(&floor->output, socket, false);
    buffer_consume(input, taken);
    return floor->is_streaming && input->size == 0;
}

static void serve(struct floor *floor, int socket)
{
    floor->lone_turns = socket == floor->last_socket ? floor->lone_turns + 1 : 0;
    floor->last_socket = socket;
    for (int reads = floor->lone_turns >= LONE_TURNS ? LONE_READS : 1;
         reads > 0 && exchange(floor, socket); reads--) {
    }
}

static void watch(int epoll, int socket)
{
    if (socket < 0 || socket >= MAX_SOCKETS ||
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}}) <
            0) {
        give_up("watching a socket: %s", strerror(errno));
    }
}

void floor_serve(int port, const char *directory)
{
    struct floor *floor = NEW(struct floor);
    struct arena arena = {0};
    struct produce_resp reply = {.topics = produce_resp_topic_array(&arena, 1)};

    reply.topics.items->partitions = produce_resp_partition_array(&arena, 1);
    response_frame_encode(&produce_api, PRODUCE_VERSION, 0, &reply, &floor->produce_reply, NULL);
    floor->port = port;
    floor->path = xformat("%s/floor.log", directory);
    floor->file = -1;
    start_new_file(floor);

    union address address = {.v4 = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int epoll = epoll_create1(0);
    watch(epoll, listener);
    platform_tune_loopback(listener);
    if (bind(listener, &address.any, sizeof address.v4) < 0 || listen(listener, SOMAXCONN) < 0) {
        give_up("listening: %s", strerror(errno));
    }
    for (;;) {
        struct epoll_event events[16];
        int count = epoll_wait(epoll, events, COUNT_OF(events), -1);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == listener) {
                watch(epoll, accept(listener, NULL, NULL));
            } else {
                serve(floor, events[i].data.fd);
            }
        }
    }
}
