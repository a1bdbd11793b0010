/* The group coordinator as a state machine: where each record and each event goes. */
#include "broker/group/groups.h"

#include "broker/group/classic/classic.h"
#include "broker/group/consumer/consumer.h"
#include "broker/group/expiry.h"
#include "broker/group/offsets.h"
#include "broker/store.h"
#include "protocol/codec.h"

struct groups {
    struct coordinator *coordinator;
    struct cluster_observer observer;
};

static const struct group_kind *const kinds[] = {&classic_kind, &consumer_kind};

static struct internal_topic describe_topic(const struct broker_config *config)
{
    return (struct internal_topic){
        .partition_count = config->offsets_topic_num_partitions,
        .replication_factor = (int16_t)config->offsets_topic_replication_factor,
        .segment_bytes = config->offsets_topic_segment_bytes,
    };
}

static void *create(struct shard *shard)
{
    struct group_shard *home = NEW(struct group_shard);
    home->shard = shard;
    home->runtime = shard->broker->runtime;
    home->config = shard->broker->config;
    return home;
}

static void destroy(void *state)
{
    struct group_shard *home = state;
    MAP_FOR_EACH (&home->groups, struct group, group) {
        group_free(group, KAFKA_NOT_COORDINATOR);
    }
    ASSERT(home->transactions.count == 0);
    map_fini(&home->groups);
    map_fini(&home->transactions);
    buffer_fini(&home->scratch);
    free(home);
}

static bool apply(void *state, const struct shard_record *record)
{
    int16_t key_type = message_prefix(record->key);
    if (offsets_own_record(key_type)) {
        return offsets_apply(state, record);
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->owns_record(key_type)) {
            return kinds[i]->apply(state, record);
        }
    }
    return false;
}

static void apply_marker(void *state, int64_t producer_id, bool commits)
{
    offsets_apply_marker(state, producer_id, commits);
}

/* If the write fails, the orphans stay hidden from clients and expiry tries again. */
static void remove_orphans(struct group_shard *home, struct partition_offset_vec *orphans)
{
    for (size_t i = 0; i < orphans->count; i++) {
        expiry_review(orphans->items[i]->topic->group);
    }
    enum kafka_error error = offsets_remove(home, orphans);
    if (error != KAFKA_NONE) {
        logger_warn(home->runtime->logger, "cannot remove the offsets of a deleted topic yet: %s",
                    kafka_error_name(error));
    }
}

static void loaded(void *state)
{
    struct group_shard *home = state;
    struct partition_offset_vec orphans = {0};

    MAP_FOR_EACH (&home->groups, struct group, group) {
        group->kind->loaded(group);
        MAP_FOR_EACH (&group->topics, struct topic_offsets, topic) {
            offsets_collect_orphans(topic, &orphans);
        }
    }
    remove_orphans(home, &orphans);
}

static const struct state_machine machine = {
    .topic = "__consumer_offsets",
    .replication_key = "offsets.topic.replication.factor",
    .describe_topic = describe_topic,
    .create = create,
    .apply = apply,
    .apply_marker = apply_marker,
    .loaded = loaded,
    .destroy = destroy,
};

static void tell_shard(struct group_shard *home, const struct topic *topic, enum topic_event event)
{
    struct partition_offset_vec orphans = {0};

    MAP_FOR_EACH (&home->groups, struct group, group) {
        if (group->kind->topic_changed != NULL) {
            group->kind->topic_changed(group, topic, event);
        }
        if (event == TOPIC_DELETED) {
            offsets_collect_orphans(offsets_of_topic(group, topic->name), &orphans);
        }
    }
    remove_orphans(home, &orphans);
}

static void on_topic_event(struct cluster_observer *observer, const struct topic *topic,
                           enum topic_event event)
{
    /* The shards come and go with their own topic. */
    if (str_equal(topic->name, OFFSETS_TOPIC)) {
        return;
    }
    struct coordinator *coordinator = CONTAINER_OF(observer, struct groups, observer)->coordinator;
    struct shard *shard = NULL;
    while ((shard = coordinator_next_shard(coordinator, NULL, shard)) != NULL) {
        tell_shard(shard->state, topic, event);
    }
}

struct groups *groups_new(struct broker *broker)
{
    struct groups *groups = NEW(struct groups);
    groups->coordinator = coordinator_new(broker, &machine);
    groups->observer.notify = on_topic_event;
    cluster_observe(broker->store->cluster, &groups->observer);
    return groups;
}

void groups_free(struct groups *groups)
{
    list_remove(&groups->observer.link);
    coordinator_free(groups->coordinator);
    free(groups);
}

struct coordinator *groups_coordinator(struct groups *groups)
{
    return groups->coordinator;
}
