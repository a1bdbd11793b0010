/* bench/calls.c: see calls.h. */
#include "bench/calls.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "config/settings.h"
#include "protocol/header.h"
#include "protocol/records/builder.h"
#include "protocol/security/tls.h"

enum { TIMEOUT_MS = 120000, MAX_ATTEMPTS = 200000, IN_FLIGHT = 5, RESOURCE_TOPIC = 2 };

/* Links */

struct link *link_open(const struct contender *contender)
{
    struct client_options options = {.host = "127.0.0.1",
                                     .port = contender->port,
                                     .client_id = "bench",
                                     .timeout_ms = TIMEOUT_MS};
    struct link *link = NEW(struct link);
    struct error error;

    if (contender->uses_tls) { /* The context lasts as long as the process. */
        require(tls_context_new(&(struct tls_options){0}, &options.tls, &error), &error);
    }
    require(client_open(&options, &link->client, &error), &error);
    link_clear(link);
    return link;
}

void link_close(struct link *link)
{
    client_close(link->client);
    arena_fini(&link->arena);
    free(link);
}

void link_clear(struct link *link)
{
    arena_fini(&link->arena);
    arena_init(&link->arena, link->memory, sizeof link->memory);
}

void link_send(struct link *link, const struct api *api, int version, const void *req)
{
    struct error error;
    require(client_send(link->client, api, version, req, &error), &error);
}

void link_send_frame(struct link *link, const struct api *api, struct bytes frame)
{
    struct error error;
    require(client_send_frame(link->client, api, frame, &error), &error);
}

void *link_receive(struct link *link, const struct api *api)
{
    void *resp = message_new(&api->response, &link->arena);
    struct error error;
    require(client_receive_borrowed(link->client, &link->arena, resp, &error), &error);
    return resp;
}

void *link_call(struct link *link, const struct api *api, int version, const void *req)
{
    void *resp = message_new(&api->response, &link->arena);
    struct error error;
    require(client_call(link->client, api, version, req, &link->arena, resp, &error), &error);
    return resp;
}

static bool serves(const struct link *link, const struct api *api)
{
    struct error ignored;
    return client_version(link->client, api, &ignored) >= 0;
}

void expect_success(enum kafka_error error, const char *what)
{
    if (error != KAFKA_NONE) {
        give_up("%s failed with %s", what, kafka_error_name(error));
    }
}

bool must_retry(enum kafka_error error, int *attempts, const char *what)
{
    bool passes =
        error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION || error == KAFKA_NOT_LEADER_OR_FOLLOWER ||
        error == KAFKA_COORDINATOR_NOT_AVAILABLE || error == KAFKA_NOT_COORDINATOR ||
        error == KAFKA_COORDINATOR_LOAD_IN_PROGRESS || error == KAFKA_CONCURRENT_TRANSACTIONS ||
        error == KAFKA_INVALID_REPLICATION_FACTOR;
    if (!passes || ++*attempts > MAX_ATTEMPTS) {
        expect_success(error, what);
        return false;
    }
    pause_s(100e-6);
    return true;
}

/* Topics */

struct str fresh_name(void)
{
    return str_from(xformat("bench-%d-%.0f", getpid(), now_s() * 1e9));
}

static int32_t count_words(const char *const *words)
{
    int32_t count = 0;
    while (words != NULL && words[count] != NULL) {
        count++;
    }
    return count;
}

struct str topic_make(struct link *link, int32_t partition_count, const char *const *configs)
{
    struct str name = fresh_name();

    if (serves(link, &create_topics_api)) {
        struct create_topics_req req = create_topics_req_defaults;
        req.topics = create_topics_req_topic_array(&link->arena, 1);
        struct create_topics_req_topic *topic = req.topics.items;
        topic->name = name;
        topic->partition_count = partition_count;
        topic->replication_factor = 1;
        topic->configs = create_topics_req_config_array(&link->arena, count_words(configs));
        for (int32_t i = 0; i < topic->configs.count; i++) {
            setting_split(str_from(configs[i]), &topic->configs.items[i].name,
                          &topic->configs.items[i].value);
        }
        const struct create_topics_resp *resp;
        int attempts = 0;
        do {
            resp = link_call(link, &create_topics_api, 4, &req);
        } while (must_retry(resp->topics.items->error, &attempts, "CreateTopics"));
    } else {
        struct metadata_req req = metadata_req_defaults;
        req.topics = metadata_req_topic_array(&link->arena, 1);
        req.topics.items->name = name;
        link_call(link, &metadata_api, 2, &req);
    }
    if (topic_record_count(link, name, partition_count) != 0) {
        give_up("a new topic has records");
    }
    return name;
}

void topic_set(struct link *link, struct str topic, const char *const *configs)
{
    struct incremental_alter_configs_req req = {
        .resources = incremental_alter_configs_req_resource_array(&link->arena, 1)};
    struct incremental_alter_configs_req_resource *resource = req.resources.items;

    resource->type = RESOURCE_TOPIC;
    resource->name = topic;
    resource->configs =
        incremental_alter_configs_req_config_array(&link->arena, count_words(configs));
    for (int32_t i = 0; i < resource->configs.count; i++) {
        setting_split(str_from(configs[i]), &resource->configs.items[i].name,
                      &resource->configs.items[i].value);
    }
    const struct incremental_alter_configs_resp *resp =
        link_call(link, &incremental_alter_configs_api, 1, &req);
    expect_success(resp->resources.items->error, "IncrementalAlterConfigs");
}

void topic_remove(struct link *link, struct str topic)
{
    if (serves(link, &delete_topics_api)) {
        struct delete_topics_req req = {.names = {&topic, 1}, .timeout_ms = TIMEOUT_MS};
        const struct delete_topics_resp *resp = link_call(link, &delete_topics_api, 3, &req);
        expect_success(resp->topics.items->error, "DeleteTopics");
    }
}

int64_t topic_record_count(struct link *link, struct str topic, int32_t partition_count)
{
    for (int attempts = 0;;) {
        struct list_offsets_req req = {.replica_id = -1,
                                       .topics = list_offsets_req_topic_array(&link->arena, 1)};
        req.topics.items->name = topic;
        req.topics.items->partitions =
            list_offsets_req_partition_array(&link->arena, partition_count);
        for (int32_t i = 0; i < partition_count; i++) {
            req.topics.items->partitions.items[i].index = i;
            req.topics.items->partitions.items[i].timestamp = -1;
        }

        const struct list_offsets_resp *resp = link_call(link, &list_offsets_api, 2, &req);
        struct list_offsets_resp_partition_array answers = resp->topics.items->partitions;
        enum kafka_error error = KAFKA_NONE;
        int64_t count = 0;
        for (int32_t i = 0; i < answers.count; i++) {
            error = error != KAFKA_NONE ? error : answers.items[i].error;
            count += answers.items[i].offset;
        }
        link_clear(link);
        if (!must_retry(error, &attempts, "ListOffsets")) {
            return count;
        }
    }
}

void await_coordinator(struct link *link, int8_t key_type, struct str key)
{
    struct find_coordinator_req req = {.key = key, .key_type = key_type};
    const struct find_coordinator_resp *resp;
    int attempts = 0;
    do {
        resp = link_call(link, &find_coordinator_api, 2, &req);
    } while (must_retry(resp->error, &attempts, "FindCoordinator"));
}

/* Producing */

/* It compresses to about a third, as events in JSON do. */
static struct bytes make_value(struct random *random, struct buffer *text)
{
    static const char *const words[] = {"order",  "payment", "shipped", "basket",
                                        "berlin", "mobile",  "search",  "refund"};
    text->size = 0;
    while (text->size < RECORD_VALUE_BYTES) {
        buffer_format(
            text, "{\"event\":\"%s\",\"customer\":%u,\"channel\":\"%s\",\"amount\":%u}",
            words[random_below(random, COUNT_OF(words))], (unsigned)random_below(random, 100000000),
            words[random_below(random, COUNT_OF(words))], (unsigned)random_below(random, 100000));
    }
    return bytes_slice(buffer_bytes(text), 0, RECORD_VALUE_BYTES);
}

/* The key and the header take their bytes from the value, which also loses some at random. */
static void vary(struct record *record, struct random *random, struct buffer *storage)
{
    enum { KEPT_BYTES = 100, TRACE_BYTES = 16 };
    struct bytes text = record->value;
    struct record_header trace = {STR("trace"), bytes_slice(text, 0, TRACE_BYTES)};

    record->timestamp_ms += record->offset / 4;
    record->key = bytes_slice(text, 0, 8 + random_below(random, 8));
    record->value = bytes_slice(text, 0, KEPT_BYTES + random_below(random, 90));
    record->headers = record_headers_encode(&trace, 1, storage);
}

static struct batch make_batch(size_t plain_bytes, enum codec codec, bool is_varied)
{
    enum { RECORD_FRAMING_BYTES = 10 };
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    struct random random = {1};
    struct buffer out = {0};
    struct buffer text = {0};
    struct buffer storage = {0};
    struct codecs codecs = {0};
    struct batch_builder builder;
    int64_t offset = 0;
    int64_t now_ms = time(NULL) * 1000;

    options.compression.codec = codec;
    batch_builder_init(&builder, &out, options);
    do {
        struct record record = {offset++, now_ms, .value = make_value(&random, &text)};
        if (is_varied) {
            vary(&record, &random, &storage);
        }
        batch_builder_add_record(&builder, &record);
    } while (batch_builder_size(&builder) + RECORD_VALUE_BYTES + RECORD_FRAMING_BYTES <=
             plain_bytes);

    struct batch batch = batch_builder_finish(&builder, &codecs);
    buffer_fini(&text);
    buffer_fini(&storage);
    codecs_fini(&codecs);
    return batch;
}

struct batch batch_make(size_t plain_bytes, enum codec codec)
{
    return make_batch(plain_bytes, codec, false);
}

struct batch batch_make_varied(size_t plain_bytes, enum codec codec)
{
    return make_batch(plain_bytes, codec, true);
}

struct produce_req produce_request(struct arena *arena, struct str topic, int32_t partition_count,
                                   struct bytes batch)
{
    struct produce_req req = {
        .acks = -1, .timeout_ms = TIMEOUT_MS, .topics = produce_req_topic_array(arena, 1)};
    req.topics.items->name = topic;
    req.topics.items->partitions = produce_req_partition_array(arena, partition_count);
    for (int32_t i = 0; i < partition_count; i++) {
        req.topics.items->partitions.items[i] =
            (struct produce_req_partition){i, records_in_memory(batch)};
    }
    return req;
}

struct bytes produce_frame(struct str topic, int32_t partition_count, struct bytes batch)
{
    struct arena arena = {0};
    struct buffer frame = {0};
    struct produce_req req = produce_request(&arena, topic, partition_count, batch);

    request_frame_encode(&produce_api, PRODUCE_VERSION, 0, STR("bench"), &req, &frame);
    arena_fini(&arena);
    return buffer_bytes(&frame);
}

void produce_receive(struct link *link)
{
    const struct produce_resp *resp = link_receive(link, &produce_api);
    for (int32_t i = 0; i < resp->topics.items->partitions.count; i++) {
        expect_success(resp->topics.items->partitions.items[i].error, "Produce");
    }
    link_clear(link);
}

void produce_repeatedly(struct link *link, struct bytes frame, int64_t count)
{
    for (int64_t sent = 0; sent < count || client_outstanding(link->client) > 0;) {
        if (sent < count && client_outstanding(link->client) < IN_FLIGHT) {
            link_send_frame(link, &produce_api, frame);
            sent++;
        } else {
            produce_receive(link);
        }
    }
}

/* Fetching */

struct fetch_req fetch_request(struct arena *arena, struct str topic, int32_t partition_count,
                               int64_t offset, int32_t partition_bytes)
{
    struct fetch_req req = fetch_req_defaults;
    req.max_wait_ms = 10000;
    req.min_bytes = 1;
    req.max_bytes = 50 << 20;
    req.topics = fetch_req_topic_array(arena, 1);
    req.topics.items->name = topic;
    req.topics.items->partitions = fetch_req_partition_array(arena, partition_count);
    for (int32_t i = 0; i < partition_count; i++) {
        struct fetch_req_partition *ask = &req.topics.items->partitions.items[i];
        ask->index = i;
        ask->offset = offset;
        ask->max_bytes = partition_bytes;
    }
    return req;
}

struct fetched fetch_receive(struct link *link)
{
    const struct fetch_resp *resp = link_receive(link, &fetch_api);
    struct fetched fetched = {.next_offset = INT64_MAX};

    expect_success(resp->error, "Fetch");
    for (int32_t i = 0; i < resp->topics.items->partitions.count; i++) {
        const struct fetch_resp_partition *answer = &resp->topics.items->partitions.items[i];
        int64_t next_offset = -1;
        struct batch batch;

        expect_success(answer->error, "Fetch");
        for (struct bytes rest = records_bytes(answer->records);
             batch_next(&rest, &batch) == BATCH_OK;) {
            fetched.size_bytes += batch.header.size_bytes;
            next_offset = batch_last_offset(&batch.header) + 1;
        }
        if (next_offset < 0) {
            give_up("a fetch brought no records");
        }
        fetched.next_offset = MIN(fetched.next_offset, next_offset);
    }
    link_clear(link);
    return fetched;
}

struct fetched fetch_first_partition(struct link *link, struct str topic, int64_t offset,
                                     int32_t size_bytes)
{
    struct fetch_req req = fetch_request(&link->arena, topic, 1, offset, size_bytes);
    link_send(link, &fetch_api, FETCH_VERSION, &req);
    return fetch_receive(link);
}
