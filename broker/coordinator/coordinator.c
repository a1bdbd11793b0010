/* broker/coordinator/coordinator.c: an internal topic, and the shard that each key belongs to. */
#include "base/utf8.h"
#include "broker/coordinator/internal.h"
#include "broker/store.h"

struct coordinator {
    struct broker *broker;
    struct cluster *cluster;
    const struct state_machine *machine;
    VEC(struct shard *) shards; /* Empty until the topic exists. */
    struct cluster_observer observer;
    bool has_explained_refusal;
};

/* Keys stay where they are if the topic grows, until the next start: so it is in Kafka. */
static void attach(struct coordinator *coordinator, const struct topic *topic)
{
    for (size_t i = 0; topic != NULL && i < topic->partitions.count; i++) {
        struct shard *shard = shard_new(coordinator->machine, topic->partitions.items[i]);
        VEC_PUSH(&coordinator->shards, shard);
    }
}

static void detach(struct coordinator *coordinator)
{
    for (size_t i = 0; i < coordinator->shards.count; i++) {
        shard_free(coordinator->shards.items[i]);
    }
    VEC_FINI(&coordinator->shards);
}

static void on_topic_event(struct cluster_observer *observer, const struct topic *topic,
                           enum topic_event event)
{
    struct coordinator *coordinator = CONTAINER_OF(observer, struct coordinator, observer);
    if (!str_is(topic->name, coordinator->machine->topic)) {
        return;
    }
    if (event == TOPIC_CREATED) {
        attach(coordinator, topic);
    } else if (event == TOPIC_DELETED) {
        detach(coordinator);
    }
}

struct coordinator *coordinator_new(struct broker *broker, const struct state_machine *machine)
{
    struct coordinator *coordinator = NEW(struct coordinator);
    coordinator->broker = broker;
    coordinator->cluster = broker->store->cluster;
    coordinator->machine = machine;
    coordinator->observer.notify = on_topic_event;
    cluster_observe(coordinator->cluster, &coordinator->observer);
    attach(coordinator, cluster_topic(coordinator->cluster, str_from(machine->topic)));
    return coordinator;
}

void coordinator_free(struct coordinator *coordinator)
{
    list_remove(&coordinator->observer.link);
    detach(coordinator);
    free(coordinator);
}

/* Java's String.hashCode, which is over UTF-16. */
static uint32_t java_hash(struct str text)
{
    uint32_t hash = 0;
    while (text.size > 0) {
        int32_t character = utf8_next(&text);
        uint32_t code = character < 0 ? UTF8_REPLACEMENT : (uint32_t)character;
        if (code >= 0x10000) {
            hash = hash * 31 + 0xd800 + ((code - 0x10000) >> 10);
            code = 0xdc00 + (code & 0x3ff);
        }
        hash = hash * 31 + code;
    }
    return hash;
}

int32_t coordinator_partition_index(const struct coordinator *coordinator, struct str key)
{
    uint32_t count = (uint32_t)coordinator->shards.count;
    if (count == 0) {
        count = (uint32_t)coordinator->machine->describe_topic(coordinator->broker->config)
                    .partition_count;
    }
    uint32_t hash = java_hash(key);
    uint32_t magnitude = (hash > INT32_MAX ? 0 - hash : hash) & INT32_MAX;
    return (int32_t)(magnitude % count);
}

static void put_number(struct settings *settings, struct str key, int32_t number)
{
    char *text = xformat("%d", number);
    settings_put(settings, key, str_from(text));
    free(text);
}

static struct settings topic_settings(struct internal_topic shape)
{
    struct settings settings = {0};
    settings_put(&settings, STR("cleanup.policy"), STR("compact"));
    settings_put(&settings, STR("compression.type"), STR("producer"));
    put_number(&settings, STR("segment.bytes"), shape.segment_bytes);
    if (shape.min_insync_replicas > 0) {
        settings_put(&settings, STR("compression.type"), STR("uncompressed"));
        settings_put(&settings, STR("unclean.leader.election.enable"), STR("false"));
        put_number(&settings, STR("min.insync.replicas"), shape.min_insync_replicas);
    }
    return settings;
}

static bool ensure_topic(struct coordinator *coordinator)
{
    if (LIKELY(coordinator->shards.count > 0)) {
        return true;
    }
    const struct broker *broker = coordinator->broker;
    struct internal_topic shape = coordinator->machine->describe_topic(broker->config);
    if (shape.replication_factor > broker->nodes.count &&
        !broker->config->allow_oversized_replication) {
        if (!coordinator->has_explained_refusal) {
            logger_error(broker->runtime->logger,
                         "%s cannot be created, so clients get COORDINATOR_NOT_AVAILABLE: its "
                         "replication factor is %d, and there are %d brokers; lower %s, or raise "
                         "--brokers",
                         coordinator->machine->topic, shape.replication_factor, broker->nodes.count,
                         coordinator->machine->replication_key);
        }
        coordinator->has_explained_refusal = true;
        return false;
    }

    struct settings settings = topic_settings(shape);
    struct topic_plan plan = {
        .name = str_from(coordinator->machine->topic),
        .id = cluster_new_topic_id(coordinator->cluster),
        .partition_count = shape.partition_count,
        .replication_factor = shape.replication_factor,
        .settings = &settings,
    };
    struct topic *topic;
    enum kafka_error refusal = topic_create(coordinator->cluster, &plan, &topic);
    settings_fini(&settings);
    return refusal == KAFKA_NONE;
}

static struct shard *shard_of(const struct coordinator *coordinator, struct str key)
{
    return coordinator->shards.items[coordinator_partition_index(coordinator, key)];
}

enum kafka_error coordinator_find(struct coordinator *coordinator, struct str key,
                                  struct node **node)
{
    *node = ensure_topic(coordinator) ? shard_of(coordinator, key)->partition->leader : NULL;
    return *node != NULL ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

static bool is_served_by(const struct shard *shard, const struct node *node)
{
    return shard->partition->leader != NULL && (node == NULL || shard->partition->leader == node);
}

enum kafka_error coordinator_shard(struct coordinator *coordinator, const struct node *node,
                                   struct str key, struct shard **shard)
{
    if (!ensure_topic(coordinator)) {
        return KAFKA_COORDINATOR_NOT_AVAILABLE;
    }
    *shard = shard_of(coordinator, key);
    if (!is_served_by(*shard, node)) {
        return KAFKA_NOT_COORDINATOR;
    }
    return shard_load(*shard) ? KAFKA_NONE : KAFKA_COORDINATOR_NOT_AVAILABLE;
}

struct shard *coordinator_next_shard(struct coordinator *coordinator, const struct node *node,
                                     const struct shard *previous)
{
    size_t first = previous != NULL ? (size_t)previous->partition->index + 1 : 0;
    for (size_t i = first; i < coordinator->shards.count; i++) {
        struct shard *shard = coordinator->shards.items[i];
        if (is_served_by(shard, node) && shard_load(shard)) {
            return shard;
        }
    }
    return NULL;
}
