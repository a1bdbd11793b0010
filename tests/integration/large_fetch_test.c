/* A fetch that is too large for the socket's buffers is still being sent while its segment goes. */
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/messages/delete_records.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "tests/integration/wire.h"

enum { BATCHES = 24, RECORDS_PER_BATCH = 10, VALUE_BYTES = 100000 };

struct stalled_fetch {
    struct live_broker *broker;
    struct client *client;
    const char *segment_path;
    struct str segment; /* As it was when the fetch began. */
    int socket;
};

/* Fills one segment with records that share ten keys, starts the next, and asks for the first. */
static struct stalled_fetch stall(void)
{
    struct stalled_fetch fetch = {0};
    fetch.broker = live_broker_new("--topic", "t:1:segment.bytes=24500000:file.delete.delay.ms=0"
                                              ":retention.ms=86400000");
    fetch.client = live_broker_connect(fetch.broker);
    for (uint64_t i = 0; i <= BATCHES; i++) {
        struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, RECORDS_PER_BATCH, VALUE_BYTES, i);
        cr_assert_eq(wire_produce(fetch.client, "t", batch).error, KAFKA_NONE);
    }
    fetch.segment_path = live_broker_path(fetch.broker, "t-0/" FIRST_SEGMENT ".log");
    fetch.segment = scratch_read(fetch.segment_path);
    cr_assert_eq(fetch.segment.size / (RECORDS_PER_BATCH * VALUE_BYTES), BATCHES);

    fetch.socket = connect_loopback(fetch.broker->port);
    wire_write(fetch.socket, wire_frame(&fetch_api, WIRE_FETCH_VERSION,
                                        wire_fetch_req("t", 0, (int32_t)fetch.segment.size)));
    wire_await_response(fetch.socket);
    return fetch;
}

static bool is_gone_or_smaller(const struct stalled_fetch *fetch)
{
    struct stat status;
    return stat(fetch->segment_path, &status) < 0 || (size_t)status.st_size < fetch->segment.size;
}

static void expect_the_old_bytes(struct stalled_fetch *fetch)
{
    AWAIT(is_gone_or_smaller(fetch), "the segment is still there");
    const struct fetch_resp *resp =
        wire_read_response(fetch->socket, &fetch_api, WIRE_FETCH_VERSION);
    struct bytes got = records_bytes(resp->topics.items[0].partitions.items[0].records);
    cr_assert(bytes_equal(got, str_bytes(fetch->segment)));
    close(fetch->socket);
    client_close(fetch->client);
    live_broker_free(fetch->broker);
}

Test(large_fetch, outlives_the_deletion_of_its_records)
{
    struct stalled_fetch fetch = stall();
    struct delete_records_req_partition partition = {.offset = -1};
    struct delete_records_req_topic topic = {.name = STR("t"), .partitions = {&partition, 1}};
    struct delete_records_req req = {.topics = {&topic, 1}, .timeout_ms = PATIENCE_MS};
    const struct delete_records_resp *resp = wire_call(fetch.client, &delete_records_api, 2, &req);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
    expect_the_old_bytes(&fetch);
}

Test(large_fetch, outlives_the_deletion_of_its_topic)
{
    struct stalled_fetch fetch = stall();
    struct delete_topics_req req = {.names = {&STR("t"), 1}, .timeout_ms = PATIENCE_MS};
    const struct delete_topics_resp *resp = wire_call(fetch.client, &delete_topics_api, 5, &req);
    cr_assert_eq(resp->topics.items[0].error, KAFKA_NONE);
    expect_the_old_bytes(&fetch);
}

static void outlives_setting(struct str name, struct str value)
{
    enum { TOPIC_RESOURCE = 2 };
    struct stalled_fetch fetch = stall();
    struct incremental_alter_configs_req_config config = {.name = name, .value = value};
    struct incremental_alter_configs_req_resource resource = {
        .type = TOPIC_RESOURCE, .name = STR("t"), .configs = {&config, 1}};
    struct incremental_alter_configs_req req = {.resources = {&resource, 1}};
    const struct incremental_alter_configs_resp *resp =
        wire_call(fetch.client, &incremental_alter_configs_api, 1, &req);
    cr_assert_eq(resp->resources.items[0].error, KAFKA_NONE);
    expect_the_old_bytes(&fetch);
}

Test(large_fetch, outlives_retention)
{
    outlives_setting(STR("retention.bytes"), STR("1"));
}

Test(large_fetch, outlives_compaction)
{
    outlives_setting(STR("cleanup.policy"), STR("compact"));
}

Test(large_fetch, may_be_abandoned)
{
    struct stalled_fetch fetch = stall();
    close(fetch.socket);
    cr_assert_eq(wire_end_offset(fetch.client, "t"), (BATCHES + 1) * RECORDS_PER_BATCH);
    client_close(fetch.client);
    live_broker_free(fetch.broker);
}

Test(large_fetch, does_not_hold_up_a_stop)
{
    struct stalled_fetch fetch = stall();
    live_broker_free(fetch.broker);
    close(fetch.socket);
    client_close(fetch.client);
}
