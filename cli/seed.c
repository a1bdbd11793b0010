/* cli/seed.c: creates the topics that must exist at the start. */
#include "cli/seed.h"

#include "broker/cluster/cluster.h"
#include "broker/dispatch.h"
#include "broker/store.h"
#include "protocol/messages/create_topics.h"

struct request *seed_ask(struct broker *broker, int16_t key, int16_t version, const void *req)
{
    struct origin origin = {
        .node = key == API_CREATE_TOPICS ? nodes_controller(&broker->nodes) : NULL,
        .principal = STR("User:ANONYMOUS"),
        .client_host = STR("/127.0.0.1"),
        .local_host = STR("127.0.0.1"),
        .is_operator = true,
    };
    return dispatch_now(broker, &origin, key, version, req);
}

static bool satisfies(const struct topic *topic, const struct topic_spec *spec)
{
    for (size_t i = 0; i < spec->settings.count; i++) {
        const struct setting *setting = &spec->settings.items[i];
        if (!settings_hold(&topic->settings, setting->key, setting->value)) {
            return false;
        }
    }
    return spec->partition_count == TOPIC_SPEC_DEFAULT ||
           (size_t)spec->partition_count == topic->partitions.count;
}

static void fill_topic(struct create_topics_req_topic *topic, const struct topic_spec *spec,
                       struct arena *arena)
{
    topic->name = spec->name;
    topic->partition_count = spec->partition_count;
    topic->replication_factor = (int16_t)spec->replication_factor;
    topic->configs = create_topics_req_config_array(arena, (int32_t)spec->settings.count);
    for (int32_t i = 0; i < topic->configs.count; i++) {
        topic->configs.items[i].name = spec->settings.items[i].key;
        topic->configs.items[i].value = spec->settings.items[i].value;
    }
}

static int create_topic(struct broker *broker, const struct topic_spec *spec, struct error *error)
{
    struct arena arena = {0};
    struct create_topics_req req = create_topics_req_defaults;
    req.topics = create_topics_req_topic_array(&arena, 1);
    fill_topic(&req.topics.items[0], spec, &arena);

    struct request *request =
        seed_ask(broker, API_CREATE_TOPICS, create_topics_api.max_version, &req);
    const struct create_topics_resp *resp = request->resp;
    const struct create_topics_resp_topic *answer = &resp->topics.items[0];
    int rc = 0;
    if (answer->error != KAFKA_NONE) {
        rc = error_set(error, -EINVAL, "creating topic %.*s: %.*s (%s)", STR_ARG(spec->name),
                       STR_ARG(answer->error_message), kafka_error_name(answer->error));
    }
    request_free(request);
    arena_fini(&arena);
    return rc;
}

int seed_topics(struct broker *broker, const struct topic_specs *topics, struct error *error)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < topics->count; i++) {
        const struct topic_spec *spec = &topics->items[i];
        const struct topic *topic = cluster_topic(broker->store->cluster, spec->name);
        if (topic == NULL) {
            rc = create_topic(broker, spec, error);
        } else if (!satisfies(topic, spec)) {
            logger_warn(broker->runtime->logger,
                        "topic %s exists with other partitions or configs, and keeps them: change "
                        "it with klamm topic update",
                        topic->name.data);
        }
    }
    return rc;
}
