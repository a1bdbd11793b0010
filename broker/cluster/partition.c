/* broker/cluster/partition.c: a partition's lifetime, and the way to its log. */
#include "broker/cluster/internal.h"
#include "broker/cluster/replication.h"
#include "broker/control/faults.h"
#include "broker/store.h"

/* There is one copy of the data, so no replica starts behind. A stopped one starts outside the
 * in-sync set, unless that would leave nobody to lead. */
struct partition *partition_new(struct topic *topic, int32_t index,
                                const struct topic_value_partition *stored)
{
    struct node *nodes = topic->cluster->broker->nodes.items;
    struct partition *partition = NEW(struct partition);

    partition->topic = topic;
    partition->index = index;
    partition->leader_epoch =
        MAX(stored->leader_epoch, topic->cluster->broker->store->floors.leader_epoch);
    partition->missing_replicas = stored->missing_replicas;
    partition->replicas.items = xcalloc((size_t)stored->replicas.count, sizeof(struct replica));
    partition->replicas.capacity = (size_t)stored->replicas.count;
    for (int32_t i = 0; i < stored->replicas.count; i++) {
        struct node *node = &nodes[stored->replicas.items[i]];
        VEC_PUSH(&partition->replicas,
                 (struct replica){.node = node,
                                  .in_sync = node_is_up(node) || stored->leader == NO_NODE,
                                  .end_offset = FOLLOWS_LEADER,
                                  .behind_at_ms = -1});
        if (stored->replicas.items[i] == stored->leader) {
            partition->leader = node;
        }
    }
    list_init(&partition->watchers);
    list_init(&partition->staged);
    replication_init(partition);

    partition->log =
        log_open(topic->cluster->storage, topic->name, index, topic->id, &topic->config);
    log_begin_epoch(partition->log, partition->leader_epoch);
    return partition;
}

/* A reassignment is stored as finished, which a start would make it at once. */
struct topic_value_partition partition_to_stored(const struct partition *partition,
                                                 struct arena *arena)
{
    const struct node *nodes = partition->topic->cluster->broker->nodes.items;
    struct topic_value_partition stored = {
        .leader = (int8_t)(partition->leader != NULL ? partition->leader - nodes : NO_NODE),
        .leader_epoch = partition->leader_epoch,
        .replicas = int8_array(arena, (int32_t)partition->replicas.count),
        .missing_replicas = partition->missing_replicas,
    };
    stored.replicas.count = 0;
    for (size_t i = 0; i < partition->replicas.count; i++) {
        const struct replica *replica = &partition->replicas.items[i];
        if (!replica->is_removing) {
            stored.replicas.items[stored.replicas.count++] = (int8_t)(replica->node - nodes);
        }
    }
    return stored;
}

void partition_stop(struct partition *partition)
{
    ASSERT(list_is_empty(&partition->staged));
    timer_stop(&partition->lag_timer);
    for (struct partition_watcher *watcher;
         (watcher = LIST_POP(&partition->watchers, struct partition_watcher, link)) != NULL;) {
        watcher->notify(watcher, PARTITION_GONE);
    }
}

void partition_free(struct partition *partition)
{
    partition_tally_fini(&partition->tally);
    VEC_FINI(&partition->replicas);
    free(partition);
}

void partition_notify(struct partition *partition, enum partition_event event)
{
    LIST_FOR_EACH_SAFE (&partition->watchers, struct partition_watcher, link, watcher) {
        watcher->notify(watcher, event);
    }
}

enum kafka_error partition_report(struct partition *partition, const struct error *error)
{
    if (!partition->is_failing) {
        partition->is_failing = true;
        logger_error(partition->topic->cluster->broker->runtime->logger, "cannot use %s: %s",
                     log_name(partition->log), error->message);
    }
    return KAFKA_STORAGE_ERROR;
}

enum kafka_error partition_load_log(struct partition *partition)
{
    struct error error;
    if (UNLIKELY(log_load(partition->log, &error) < 0)) {
        return partition_report(partition, &error);
    }
    if (UNLIKELY(!partition->is_loaded)) {
        partition->is_loaded = true;
        partition->high_watermark = log_high_watermark(partition->log);
        /* A crash can come between a change of leader and its record. */
        if (log_leader_epoch(partition->log) > partition->leader_epoch) {
            partition->leader_epoch = log_leader_epoch(partition->log);
            topic_store_soon(partition->topic);
        }
        partition_settle(partition);
    }
    return KAFKA_NONE;
}

enum kafka_error partition_load(struct partition *partition)
{
    return partition->leader != NULL ? partition_load_log(partition) : KAFKA_NOT_LEADER_OR_FOLLOWER;
}

enum kafka_error partition_admit(struct partition *partition, const struct request *request,
                                 int32_t leader_epoch, bool any_replica)
{
    enum kafka_error injected = fault_for_topic(request, partition->topic->name, partition->index);
    if (injected != KAFKA_NONE) {
        return injected;
    }
    const struct node *node =
        request->origin.node != NULL ? request->origin.node : partition->leader;
    bool leads = node != NULL && node == partition->leader;

    if (!leads && partition_replica(partition, node) == NULL) {
        return KAFKA_NOT_LEADER_OR_FOLLOWER;
    }
    if (leader_epoch != ANY_EPOCH && leader_epoch != partition->leader_epoch) {
        return leader_epoch < partition->leader_epoch ? KAFKA_FENCED_LEADER_EPOCH
                                                      : KAFKA_UNKNOWN_LEADER_EPOCH;
    }
    return leads || any_replica ? partition_load_log(partition) : KAFKA_NOT_LEADER_OR_FOLLOWER;
}

enum kafka_error partition_for(const struct request *request, struct str topic, int32_t index,
                               int32_t leader_epoch, struct partition **partition)
{
    *partition = topic_partition(cluster_topic(request->broker->store->cluster, topic), index);
    return *partition != NULL ? partition_admit(*partition, request, leader_epoch, false)
                              : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

struct replica *partition_replica(const struct partition *partition, const struct node *node)
{
    for (size_t i = 0; i < partition->replicas.count; i++) {
        if (partition->replicas.items[i].node == node) {
            return &partition->replicas.items[i];
        }
    }
    return NULL;
}

int32_t partition_in_sync_count(const struct partition *partition)
{
    int32_t count = 0;
    for (size_t i = 0; i < partition->replicas.count; i++) {
        count += partition->replicas.items[i].in_sync;
    }
    return count;
}

bool partition_has_enough_replicas(const struct partition *partition)
{
    const struct topic *topic = partition->topic;
    int32_t minimum = topic->config.min_insync_replicas;
    if (!topic->cluster->broker->config->strict_min_insync_replicas) {
        minimum = MIN(minimum, (int32_t)partition->replicas.count + partition->missing_replicas);
    }
    return partition_in_sync_count(partition) >= MAX(minimum - partition->missing_replicas, 1);
}

int64_t partition_last_stable_offset(const struct partition *partition)
{
    return log_last_stable_offset(partition->log);
}

int64_t partition_replica_end(const struct partition *partition, const struct replica *replica)
{
    return replica->end_offset == FOLLOWS_LEADER ? log_end_offset(partition->log)
                                                 : replica->end_offset;
}

void partition_advance_start(struct partition *partition, int64_t offset)
{
    ASSERT(offset <= partition->high_watermark);
    log_advance_start(partition->log, offset);
    partition_notify(partition, PARTITION_ADVANCED);
}
