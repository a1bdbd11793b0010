/* tests/support/test_broker.c: drives a broker through its wire layer, without sockets. */
#include "tests/support/test_broker.h"

#include <criterion/criterion.h>

#include "broker/cluster/append.h"
#include "broker/cluster/replication.h"
#include "broker/control/control.h"
#include "broker/wire.h"
#include "protocol/messages/create_topics.h"
#include "tests/support/memfs.h"
#include "tests/support/test_config.h"

enum { FIRST_PORT = 9092, MAX_SETTINGS = 32 };

static void start(struct test_broker *t)
{
    struct error error;
    int rc = broker_open(&t->simulation.runtime, &t->disk->fs, t->config, &t->broker, &error);
    cr_assert_eq(rc, 0, "%s", error.message);
    for (int32_t i = 0; i < t->broker->nodes.count; i++) {
        t->broker->nodes.items[i].ports[0] = (uint16_t)(FIRST_PORT + i);
    }
    test_broker_pass(t, 0);
}

struct test_broker *test_broker_open(const char *const *profile_and_settings)
{
    const char *all[MAX_SETTINGS] = {profile_and_settings[0], "log.dirs=" TEST_BROKER_DIRECTORY};
    for (size_t i = 1; profile_and_settings[i] != NULL; i++) {
        ASSERT(i + 2 < MAX_SETTINGS);
        all[i + 1] = profile_and_settings[i];
    }

    struct test_broker *t = NEW(struct test_broker);
    simulation_init(&t->simulation, 1);
    t->disk = memfs_new(1);
    t->config = test_broker_config_of(all);
    t->node_id = t->config->node_id;
    t->client_id = STR("test");
    list_init(&t->calls);
    start(t);
    return t;
}

/* The frame of the reply, with the ranges of logs copied in; null if one cannot be read. */
static struct bytes encode_reply(const struct request *request, struct arena *arena)
{
    struct buffer encoded = {0};
    struct buffer whole = {0};
    struct file_ranges ranges = {0};
    struct error error;
    size_t from = 0;
    int rc = 0;

    wire_encode(request, &encoded, &ranges);
    for (size_t i = 0; rc == 0 && i < ranges.count; i++) {
        struct file_range range = ranges.items[i];
        buffer_append(&whole, encoded.data + from, range.at - from);
        rc = log_range_read(range.file, 0, buffer_extend(&whole, range.size), range.size, &error);
        from = range.at;
    }
    buffer_append(&whole, encoded.data + from, encoded.size - from);

    struct bytes frame = arena_copy_bytes(arena, buffer_bytes(&whole));
    VEC_FINI(&ranges);
    buffer_fini(&whole);
    buffer_fini(&encoded);
    return rc < 0 ? BYTES_NULL
                  : bytes_slice(frame, FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES);
}

static void complete(struct test_broker *t, struct test_call *call)
{
    struct request *request = call->request;
    const struct api *schema = request->api->schema;

    call->is_complete = true;
    call->outcome = request->outcome;
    struct bytes frame =
        call->outcome == REQUEST_REPLIES ? encode_reply(request, &t->arena) : BYTES_NULL;
    if (call->outcome == REQUEST_REPLIES && frame.data == NULL) {
        call->outcome = REQUEST_HANGS_UP; /* As a connection does. */
    }
    if (call->outcome == REQUEST_REPLIES) {
        void *resp = message_new(&schema->response, &t->arena);
        int32_t correlation_id;
        struct error error;

        int rc = response_header_decode(&frame, schema, request->version, &correlation_id, &error);
        if (rc == 0) {
            rc =
                message_decode(&schema->response, request->version, frame, &t->arena, resp, &error);
        }
        cr_assert_eq(rc, 0, "%s", error.message);
        call->resp = resp;
    }
    list_remove(&call->link);
    request_free(request);
    call->request = NULL;
}

static void collect(struct test_broker *t)
{
    LIST_FOR_EACH_SAFE (&t->calls, struct test_call, link, call) {
        if (request_is_complete(call->request)) {
            complete(t, call);
        }
    }
}

void test_broker_pass(struct test_broker *t, int64_t duration_ms)
{
    simulation_pass(&t->simulation, duration_ms);
    collect(t);
}

/* As when its connections close: the calls that are still parked never complete. */
static int stop(struct test_broker *t, struct error *error)
{
    for (struct test_call *call; (call = LIST_POP(&t->calls, struct test_call, link)) != NULL;) {
        if (request_is_complete(call->request)) {
            request_free(call->request);
        } else {
            call->request->on_complete = request_free;
        }
        call->request = NULL;
    }
    return broker_close(t->broker, error);
}

static void stop_cleanly(struct test_broker *t)
{
    struct error error;
    cr_assert_eq(stop(t, &error), 0, "%s", error.message);
}

void test_broker_free(struct test_broker *t)
{
    struct error ignored; /* A test may have broken the disk. */
    (void)stop(t, &ignored);
    simulation_fini(&t->simulation);
    memfs_free(t->disk);
    broker_config_free(t->config);
    arena_fini(&t->arena);
    free(t);
}

void test_broker_restart(struct test_broker *t)
{
    stop_cleanly(t);
    start(t);
}

static void kill_and_start(struct test_broker *t, void (*aftermath)(struct memfs *))
{
    struct error ignored;
    memfs_stop_after(t->disk, 0);
    (void)stop(t, &ignored);
    aftermath(t->disk);
    start(t);
}

void test_broker_crash(struct test_broker *t)
{
    kill_and_start(t, memfs_heal);
}

void test_broker_power_cut(struct test_broker *t)
{
    kill_and_start(t, memfs_power_cut);
}

static void ignore_completion(struct request *request)
{
    (void)request;
}

struct test_call *test_send(struct test_broker *t, int16_t key, int16_t version, const void *req)
{
    struct origin origin = {
        .node = nodes_find(&t->broker->nodes, t->node_id),
        .principal = STR("User:ANONYMOUS"),
        .client_host = STR("/127.0.0.1"),
        .local_host = STR("127.0.0.1"),
    };
    struct test_call *call = ARENA_NEW(&t->arena, struct test_call);
    struct buffer frame = {0};
    struct error error;

    cr_assert(request_frame_encode(api_find(key)->schema, version, 1, t->client_id, req, &frame));
    call->request = wire_decode(
        t->broker, &origin,
        bytes_slice(buffer_bytes(&frame), FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES), &error);
    cr_assert_not_null(call->request, "%s", error.message);
    call->request->on_complete = ignore_completion;
    list_append(&t->calls, &call->link);

    faults_dispatch(&t->broker->control->faults, call->request);
    cluster_commit(t->broker->store->cluster);
    buffer_fini(&frame);
    test_broker_pass(t, 0);
    return call;
}

const void *test_call(struct test_broker *t, int16_t key, int16_t version, const void *req)
{
    const struct test_call *call = test_send(t, key, version, req);
    cr_assert_not_null(call->resp, "%s v%d got no reply", api_find(key)->schema->name, version);
    return call->resp;
}

struct topic *test_create_topic_with(struct test_broker *t, const char *name,
                                     int32_t partition_count, ...)
{
    struct create_topics_req req = create_topics_req_defaults;
    req.topics = create_topics_req_topic_array(&t->arena, 1);
    struct create_topics_req_topic *topic = req.topics.items;
    topic->name = str_from(name);
    topic->partition_count = partition_count;
    topic->replication_factor = -1;
    topic->configs = create_topics_req_config_array(&t->arena, MAX_SETTINGS);
    topic->configs.count = 0;

    va_list pairs;
    va_start(pairs, partition_count);
    for (const char *pair; (pair = va_arg(pairs, const char *)) != NULL;) {
        ASSERT(topic->configs.count < MAX_SETTINGS);
        struct create_topics_req_config *config = &topic->configs.items[topic->configs.count++];
        ASSERT(setting_split(str_from(pair), &config->name, &config->value));
    }
    va_end(pairs);

    const struct create_topics_resp *resp = test_call(t, API_CREATE_TOPICS, 7, &req);
    cr_assert_eq(resp->topics.items[0].error, KAFKA_NONE, "%.*s",
                 STR_ARG(resp->topics.items[0].error_message));
    return cluster_topic(t->broker->store->cluster, topic->name);
}

void test_set_node_state(struct test_broker *t, int32_t node_id, enum node_state state)
{
    cluster_set_node_state(t->broker->store->cluster, nodes_find(&t->broker->nodes, node_id),
                           state);
    test_broker_pass(t, 0);
}
