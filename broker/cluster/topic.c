/* broker/cluster/topic.c: each change to a topic is written as its whole record, then applied. */
#include "broker/cluster/internal.h"
#include "broker/cluster/placement.h"
#include "broker/cluster/replication.h"

enum { MAX_NAME_BYTES = 249, STORE_RETRY_MS = 5000 };

/* Names */

const char *topic_name_problem(struct str name)
{
    if (name.size == 0) {
        return "A topic's name cannot be empty.";
    }
    if (str_is(name, ".") || str_is(name, "..")) {
        return "A topic cannot be named '.' or '..'.";
    }
    if (name.size > MAX_NAME_BYTES) {
        return "A topic's name has at most 249 characters.";
    }
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z') && !(c >= '0' && c <= '9') &&
            c != '.' && c != '_' && c != '-') {
            return "A topic's name may hold only ASCII letters, digits, '.', '_' and '-'.";
        }
    }
    return str_equal(name, METADATA_LOG_TOPIC) ? "That name is reserved for the broker." : NULL;
}

bool topic_name_is_internal(struct str name)
{
    return str_equal(name, OFFSETS_TOPIC) || str_equal(name, TRANSACTIONS_TOPIC);
}

static struct str fold(struct str name, char folded[static MAX_NAME_BYTES])
{
    ASSERT(name.size <= MAX_NAME_BYTES);
    for (size_t i = 0; i < name.size; i++) {
        folded[i] = (char)(name.data[i] == '.' ? '_' : name.data[i]);
    }
    return (struct str){folded, name.size};
}

struct topic *cluster_colliding_topic(const struct cluster *cluster, struct str name)
{
    char folded[MAX_NAME_BYTES];
    return map_get(&cluster->topics_by_folded_name, str_bytes(fold(name, folded)));
}

/* Applying */

static struct topic *topic_new(struct cluster *cluster, struct uuid id, struct str name)
{
    char folded[MAX_NAME_BYTES];
    struct topic *topic = NEW(struct topic);
    topic->cluster = cluster;
    topic->name = str_clone(name);
    topic->folded_name = str_clone(fold(name, folded));
    topic->id = id;
    topic->is_internal = topic_name_is_internal(name);
    map_put(&cluster->topics, str_bytes(topic->name), topic);
    map_put(&cluster->topics_by_id, BYTES_OF(topic->id), topic);
    map_put(&cluster->topics_by_folded_name, str_bytes(topic->folded_name), topic);
    return topic;
}

void topic_free(struct topic *topic)
{
    for (size_t i = 0; i < topic->partitions.count; i++) {
        partition_free(topic->partitions.items[i]);
    }
    VEC_FINI(&topic->partitions);
    list_remove(&topic->changed_link);
    settings_fini(&topic->settings);
    str_free(&topic->folded_name);
    str_free(&topic->name);
    free(topic);
}

void topic_reconfigure(struct topic *topic)
{
    topic->config = topic_config_resolve(topic->cluster->broker->config, &topic->settings);
    for (size_t i = 0; i < topic->partitions.count; i++) {
        log_config_changed(topic->partitions.items[i]->log);
        partition_settle(topic->partitions.items[i]);
    }
}

/* The partitions that exist are left alone: their record was made from them. */
struct topic *topic_apply(struct cluster *cluster, struct uuid id, const struct topic_value *value)
{
    struct topic *topic = cluster_topic_by_id(cluster, id);
    if (topic == NULL) {
        topic = topic_new(cluster, id, value->name);
    }
    struct settings settings = settings_from_stored(value->settings);
    settings_fini(&topic->settings);
    topic->settings = settings;
    topic_reconfigure(topic);

    for (int32_t i = (int32_t)topic->partitions.count; i < value->partitions.count; i++) {
        struct partition *partition = partition_new(topic, i, &value->partitions.items[i]);
        VEC_PUSH(&topic->partitions, partition);
        cluster->partition_count += !topic->is_internal;
        partition_settle(partition);
    }
    return topic;
}

static void tell_observers(const struct topic *topic, enum topic_event event)
{
    LIST_FOR_EACH (&topic->cluster->observers, struct cluster_observer, link, observer) {
        observer->notify(observer, topic, event);
    }
}

/* Changing */

static enum kafka_error store(struct cluster *cluster, struct uuid id,
                              const struct topic_value *value)
{
    return metadata_log_store(cluster->metadata,
                              (struct metadata_record){&topic_key_layout, &(struct topic_key){id},
                                                       &topic_value_layout, value});
}

/* With room for `partition_count` partitions. */
static struct topic_value describe(const struct topic *topic, int32_t partition_count,
                                   struct arena *arena)
{
    struct topic_value value = {
        .name = topic->name,
        .settings = settings_to_stored(&topic->settings, arena),
        .partitions = topic_value_partition_array(arena, partition_count),
    };
    for (size_t i = 0; i < topic->partitions.count; i++) {
        value.partitions.items[i] = partition_to_stored(topic->partitions.items[i], arena);
    }
    return value;
}

/* Fills the partitions from `first` on. */
static void place(const struct cluster *cluster, struct topic_value *value, int32_t first,
                  int32_t factor, const struct assignment *assignments, struct arena *arena)
{
    const struct nodes *nodes = &cluster->broker->nodes;
    int32_t chosen[CONFIG_MAX_BROKERS];

    for (int32_t i = first; i < value->partitions.count; i++) {
        struct topic_value_partition *partition = &value->partitions.items[i];
        struct assignment assignment = {chosen, MIN(factor, nodes->count)};
        if (assignments != NULL) {
            assignment = assignments[i - first];
        } else {
            placement_choose(nodes, cluster->partition_count + i - first, chosen, assignment.count);
        }

        partition->leader = NO_NODE;
        partition->missing_replicas = (int16_t)MAX(factor - assignment.count, 0);
        partition->replicas = int8_array(arena, assignment.count);
        for (int32_t r = 0; r < assignment.count; r++) {
            const struct node *node = nodes_find(nodes, assignment.node_ids[r]);
            partition->replicas.items[r] = (int8_t)(node - nodes->items);
            if (partition->leader == NO_NODE && node_is_up(node)) {
                partition->leader = partition->replicas.items[r];
            }
        }
    }
}

enum kafka_error topic_create(struct cluster *cluster, const struct topic_plan *plan,
                              struct topic **topic)
{
    struct arena arena = {0};
    struct topic_value value = {
        .name = plan->name,
        .settings = settings_to_stored(plan->settings, &arena),
        .partitions = topic_value_partition_array(&arena, plan->partition_count),
    };
    place(cluster, &value, 0, plan->replication_factor, plan->assignments, &arena);

    enum kafka_error refusal = store(cluster, plan->id, &value);
    *topic = refusal == KAFKA_NONE ? topic_apply(cluster, plan->id, &value) : NULL;
    arena_fini(&arena);
    if (*topic != NULL) {
        logger_debug(cluster->broker->runtime->logger, "created topic %s", (*topic)->name.data);
        tell_observers(*topic, TOPIC_CREATED);
    }
    return refusal;
}

enum kafka_error topic_grow(struct topic *topic, int32_t partition_count,
                            const struct assignment *assignments)
{
    struct arena arena = {0};
    struct topic_value value = describe(topic, partition_count, &arena);
    place(topic->cluster, &value, (int32_t)topic->partitions.count, topic_replication_factor(topic),
          assignments, &arena);

    enum kafka_error refusal = store(topic->cluster, topic->id, &value);
    if (refusal == KAFKA_NONE) {
        topic_apply(topic->cluster, topic->id, &value);
        tell_observers(topic, TOPIC_GROWN);
    }
    arena_fini(&arena);
    return refusal;
}

enum kafka_error topic_configure(struct topic *topic, const struct settings *settings)
{
    if (settings_equal(settings, &topic->settings)) {
        return KAFKA_NONE;
    }
    struct arena arena = {0};
    struct topic_value value = describe(topic, (int32_t)topic->partitions.count, &arena);
    value.settings = settings_to_stored(settings, &arena);

    enum kafka_error refusal = store(topic->cluster, topic->id, &value);
    if (refusal == KAFKA_NONE) {
        topic_apply(topic->cluster, topic->id, &value);
    }
    arena_fini(&arena);
    return refusal;
}

enum kafka_error topic_delete(struct topic *topic)
{
    struct cluster *cluster = topic->cluster;
    enum kafka_error refusal = store(cluster, topic->id, NULL);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }

    /* Otherwise a power cut could leave the topic, but take its flushed records or offsets. A
     * failure here is met again, and reported, by request_await_metadata. */
    if (log_needs_sync(cluster->metadata->log)) {
        struct error ignored;
        (void)log_sync_now(cluster->metadata->log, &ignored);
    }

    map_remove(&cluster->topics, str_bytes(topic->name));
    map_remove(&cluster->topics_by_id, BYTES_OF(topic->id));
    map_remove(&cluster->topics_by_folded_name, str_bytes(topic->folded_name));
    list_remove(&topic->changed_link);
    cluster->partition_count -= topic->is_internal ? 0 : (int64_t)topic->partitions.count;
    logger_debug(cluster->broker->runtime->logger, "deleted topic %s", topic->name.data);

    tell_observers(topic, TOPIC_DELETED);
    for (size_t i = 0; i < topic->partitions.count; i++) {
        partition_stop(topic->partitions.items[i]);
        log_delete(topic->partitions.items[i]->log);
    }
    topic_free(topic);
    return KAFKA_NONE;
}

void topic_store_soon(struct topic *topic)
{
    if (!list_is_linked(&topic->changed_link)) {
        list_append(&topic->cluster->changed, &topic->changed_link);
        timer_start(&topic->cluster->store_timer, 0);
    }
}

void cluster_store_changes(struct cluster *cluster)
{
    LIST_FOR_EACH_SAFE (&cluster->changed, struct topic, changed_link, topic) {
        struct arena arena = {0};
        struct topic_value value = describe(topic, (int32_t)topic->partitions.count, &arena);
        enum kafka_error refusal = store(cluster, topic->id, &value);
        arena_fini(&arena);
        if (refusal != KAFKA_NONE) {
            timer_start(&cluster->store_timer, STORE_RETRY_MS);
            return;
        }
        list_remove(&topic->changed_link);
    }
}

int32_t topic_replication_factor(const struct topic *topic)
{
    const struct partition *first = topic->partitions.items[0];
    int32_t factor = first->missing_replicas;
    for (size_t i = 0; i < first->replicas.count; i++) {
        factor += !first->replicas.items[i].is_removing;
    }
    return factor;
}
