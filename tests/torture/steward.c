/* tests/torture/steward.c: counts upwards in topic names, a setting and a committed offset.
 *
 * Each new connection begins by reading all of them back, before a write could hide a loss. */
#include "protocol/client.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/delete_topics.h"
#include "protocol/messages/describe_configs.h"
#include "protocol/messages/incremental_alter_configs.h"
#include "protocol/messages/metadata.h"
#include "protocol/messages/offset_commit.h"
#include "protocol/messages/offset_fetch.h"
#include "tests/support/process.h"
#include "tests/torture/workload.h"

#define GROUP STR("steward")
#define SETTING STR("retention.ms")
#define TOPIC_PREFIX "made-"
#define SET_TOPIC STR("settings")

enum { RESOURCE_IS_TOPIC = 2 };
enum counter { CREATED, DELETED, SET, COMMITTED, COUNTER_COUNT };

struct steward {
    struct actor *actor;
    struct client *client;
    struct arena arena;
    int64_t acknowledged[COUNTER_COUNT];
};

/* False if the broker has gone. */
static bool ask(struct steward *steward, const struct api *api, int version, const void *req,
                void *resp)
{
    struct error ignored;
    return client_call(steward->client, api, version, req, &steward->arena, resp, &ignored) == 0;
}

/* A repeat may find its work done. */
static bool accept_code(enum kafka_error code, enum kafka_error if_repeated)
{
    if (code != KAFKA_NONE && code != if_repeated) {
        give_up("the steward", kafka_error_name(code));
    }
    return true;
}

static bool create_topic(struct steward *steward, int64_t number)
{
    struct create_topics_req_topic topic = {
        arena_format(&steward->arena, TOPIC_PREFIX "%lld", (long long)number), 1, 1};
    struct create_topics_req req = {.topics = {&topic, 1}, .timeout_ms = PATIENCE_MS};
    struct create_topics_resp resp;
    return ask(steward, &create_topics_api, 7, &req, &resp) &&
           accept_code(resp.topics.items[0].error, KAFKA_TOPIC_ALREADY_EXISTS);
}

static bool delete_previous_topic(struct steward *steward, int64_t number)
{
    struct str name = arena_format(&steward->arena, TOPIC_PREFIX "%lld", (long long)number - 1);
    struct delete_topics_req req = {.names = {&name, 1}, .timeout_ms = PATIENCE_MS};
    struct delete_topics_resp resp;
    return ask(steward, &delete_topics_api, 5, &req, &resp) &&
           accept_code(resp.topics.items[0].error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
}

static bool set(struct steward *steward, int64_t number)
{
    struct incremental_alter_configs_req_config config = {
        SETTING, .value = arena_format(&steward->arena, "%lld", (long long)number)};
    struct incremental_alter_configs_req_resource resource = {
        RESOURCE_IS_TOPIC, SET_TOPIC, {&config, 1}};
    struct incremental_alter_configs_req req = {{&resource, 1}};
    struct incremental_alter_configs_resp resp;
    return ask(steward, &incremental_alter_configs_api, 1, &req, &resp) &&
           accept_code(resp.resources.items[0].error, KAFKA_NONE);
}

static bool commit(struct steward *steward, int64_t number)
{
    struct offset_commit_req_partition partition = {.offset = number, .leader_epoch = -1};
    struct offset_commit_req_topic topic = {SET_TOPIC, .partitions = {&partition, 1}};
    struct offset_commit_req req = {GROUP, .generation = -1, .topics = {&topic, 1}};
    struct offset_commit_resp resp;
    return ask(steward, &offset_commit_api, 8, &req, &resp) &&
           accept_code(resp.topics.items[0].partitions.items[0].error, KAFKA_NONE);
}

static void note(struct steward *steward, enum counter counter, int64_t found)
{
    static const char *const names[COUNTER_COUNT] = {"the newest topic", "the oldest topic",
                                                     "the setting", "the committed offset"};
    if (steward->acknowledged[counter] > 0) {
        VEC_PUSH(&steward->actor->probes,
                 (struct probe){names[counter], steward->acknowledged[counter], found});
    }
}

static bool probe_topics(struct steward *steward)
{
    struct metadata_req req = {0};
    struct metadata_resp resp;
    const size_t skipped = strlen(TOPIC_PREFIX);
    int64_t newest = 0;
    int64_t oldest = INT64_MAX;

    if (!ask(steward, &metadata_api, 12, &req, &resp)) {
        return false;
    }
    for (int32_t i = 0; i < resp.topics.count; i++) {
        struct str name = resp.topics.items[i].name;
        int64_t number;
        if (str_has_prefix(name, STR(TOPIC_PREFIX)) &&
            str_to_int64(str_slice(name, skipped, name.size - skipped), &number)) {
            newest = MAX(newest, number);
            oldest = MIN(oldest, number);
        }
    }
    note(steward, CREATED, newest);
    note(steward, DELETED, oldest);
    return true;
}

static bool probe_setting(struct steward *steward)
{
    struct str key = SETTING;
    struct describe_configs_req_resource resource = {RESOURCE_IS_TOPIC, SET_TOPIC, {&key, 1}};
    struct describe_configs_req req = {{&resource, 1}};
    struct describe_configs_resp resp;
    int64_t found;

    if (!ask(steward, &describe_configs_api, 4, &req, &resp)) {
        return false;
    }
    accept_code(resp.resources.items[0].error, KAFKA_NONE);
    ASSERT(str_to_int64(resp.resources.items[0].configs.items[0].value, &found));
    note(steward, SET, found);
    return true;
}

static bool probe_offset(struct steward *steward)
{
    struct offset_fetch_req_topic topic = {SET_TOPIC, .partitions = {&(int32_t){0}, 1}};
    struct offset_fetch_req req = {GROUP, .topics = {&topic, 1}};
    struct offset_fetch_resp resp;

    if (!ask(steward, &offset_fetch_api, 7, &req, &resp)) {
        return false;
    }
    accept_code(resp.error, KAFKA_NONE);
    note(steward, COMMITTED, resp.topics.items[0].partitions.items[0].offset);
    return true;
}

static bool advance(struct steward *steward)
{
    static bool (*const steps[COUNTER_COUNT])(struct steward *,
                                              int64_t) = {[CREATED] = create_topic,
                                                          [DELETED] = delete_previous_topic,
                                                          [SET] = set,
                                                          [COMMITTED] = commit};
    int64_t number = steward->acknowledged[COMMITTED] + 1;

    arena_fini(&steward->arena);
    steward->arena = (struct arena){0};
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (!steps[counter](steward, number)) {
            return false;
        }
        steward->acknowledged[counter] = number;
        steward->actor->workload->progress[PROGRESS_CHANGES]++;
    }
    return true;
}

void *run_steward(void *context)
{
    struct steward steward = {.actor = context};
    struct workload *workload = steward.actor->workload;
    struct client_options options = {"127.0.0.1", workload->port, .timeout_ms = PATIENCE_MS};
    struct error ignored;

    while (!atomic_load(&workload->is_ending)) {
        bool is_served = client_open(&options, &steward.client, &ignored) == 0 &&
                         probe_topics(&steward) && probe_setting(&steward) &&
                         probe_offset(&steward);
        do {
            pause_ms(2);
        } while (is_served && !atomic_load(&workload->is_ending) && advance(&steward));
        client_close(steward.client);
    }
    arena_fini(&steward.arena);
    return NULL;
}
