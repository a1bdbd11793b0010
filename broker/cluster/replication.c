/* broker/cluster/replication.c: what brokers that copy from each other would do, without copying.
 */
#include "broker/cluster/replication.h"

#include "broker/cluster/internal.h"

static const struct broker *broker_of(const struct partition *partition)
{
    return partition->topic->cluster->broker;
}

static int64_t now_ms(const struct partition *partition)
{
    return clock_monotonic_ms(broker_of(partition)->runtime->clock);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
#define FOR_EACH_REPLICA(partition, replica)                    \
    for (struct replica *replica = (partition)->replicas.items; \
         (replica) < (partition)->replicas.items + (partition)->replicas.count; (replica)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The watermark */

static bool watermark_is_frozen(const struct partition *partition)
{
    return !broker_of(partition)->config->advance_watermark_below_min_insync &&
           !partition_has_enough_replicas(partition);
}

/* Returns whether it moved. Also starts the clock of each in-sync replica that is now behind. */
static bool move_watermark(struct partition *partition)
{
    int64_t end_offset = log_end_offset(partition->log);
    int64_t watermark = end_offset;

    FOR_EACH_REPLICA (partition, replica) {
        if (replica->in_sync && replica->end_offset != FOLLOWS_LEADER &&
            replica->end_offset < end_offset) {
            watermark = MIN(watermark, replica->end_offset);
            if (replica->behind_at_ms < 0) {
                replica->behind_at_ms = now_ms(partition);
            }
            if (!timer_is_running(&partition->lag_timer)) {
                timer_start(&partition->lag_timer, 0);
            }
        }
    }
    if (watermark <= partition->high_watermark || watermark_is_frozen(partition)) {
        return false;
    }
    partition->high_watermark = watermark;
    log_set_high_watermark(partition->log, watermark);
    return true;
}

void partition_advance(struct partition *partition)
{
    move_watermark(partition);
    partition_notify(partition, PARTITION_ADVANCED);
}

/* The in-sync set */

static bool follows(const struct partition *partition, const struct replica *replica)
{
    return partition->leader != NULL &&
           (replica->node == partition->leader || replica->node->state == NODE_RUNNING);
}

/* Nothing is appended to a partition before it is loaded, and loading settles it again. */
static void freeze_idle_replicas(struct partition *partition)
{
    FOR_EACH_REPLICA (partition, replica) {
        if (partition->is_loaded && !follows(partition, replica)) {
            replica->end_offset = partition_replica_end(partition, replica);
        }
    }
}

static int64_t lag_left_ms(const struct partition *partition, const struct replica *replica)
{
    if (!replica->in_sync || replica->behind_at_ms < 0 || partition->leader == NULL) {
        return INT64_MAX;
    }
    return broker_of(partition)->config->replica_lag_time_max_ms -
           (now_ms(partition) - replica->behind_at_ms);
}

/* Returns whether it changed, like the next. */
static bool shrink_in_sync(struct partition *partition)
{
    bool keeps_last = broker_of(partition)->config->advance_watermark_below_min_insync;
    bool changed = false;

    FOR_EACH_REPLICA (partition, replica) {
        if (replica->in_sync &&
            (!node_is_up(replica->node) || lag_left_ms(partition, replica) <= 0) &&
            !(keeps_last && partition_in_sync_count(partition) == 1)) {
            replica->in_sync = false;
            replica->is_eligible = true;
            changed = true;
        }
    }
    return changed;
}

static bool expand_in_sync(struct partition *partition)
{
    bool changed = false;
    FOR_EACH_REPLICA (partition, replica) {
        if (follows(partition, replica)) {
            changed |= !replica->in_sync;
            replica->in_sync = true;
            replica->is_eligible = false;
            replica->end_offset = FOLLOWS_LEADER;
            replica->behind_at_ms = -1;
        }
    }
    return changed;
}

/* A replica that has left is sure to have every committed record only while none is committed. */
static void review_eligible(struct partition *partition)
{
    if (!watermark_is_frozen(partition)) {
        FOR_EACH_REPLICA (partition, replica) {
            replica->is_eligible = false;
        }
    }
}

static void time_lag(struct partition *partition)
{
    int64_t delay_ms = INT64_MAX;
    FOR_EACH_REPLICA (partition, replica) {
        delay_ms = MIN(delay_ms, lag_left_ms(partition, replica));
    }
    timer_stop(&partition->lag_timer);
    if (delay_ms != INT64_MAX) {
        timer_start(&partition->lag_timer, MAX(delay_ms, 1));
    }
}

/* Leaders */

static void begin_epoch(struct partition *partition)
{
    log_begin_epoch(partition->log, ++partition->leader_epoch);
    topic_store_soon(partition->topic);
}

/* What the new leader lacks is lost, for the other replicas too. */
static void truncate_to(struct partition *partition, const struct replica *leader)
{
    struct log *log = partition->log;
    struct error error;
    if (leader->end_offset == FOLLOWS_LEADER || !partition->is_loaded ||
        leader->end_offset >= log_end_offset(log)) {
        return;
    }

    logger_warn(
        broker_of(partition)->runtime->logger,
        "broker %d now leads %s without the records from offset %lld to %lld, which are lost",
        leader->node->id, log_name(log), (long long)leader->end_offset,
        (long long)log_end_offset(log) - 1);
    if (log_load(log, &error) < 0 || log_truncate(log, leader->end_offset, &error) < 0) {
        (void)partition_report(partition, &error);
    }
    partition->high_watermark = log_high_watermark(log);
    FOR_EACH_REPLICA (partition, replica) {
        replica->end_offset = MIN(replica->end_offset, log_end_offset(log));
    }
}

/* NULL takes the partition offline. */
static void set_leader(struct partition *partition, struct replica *leader)
{
    struct node *node = leader != NULL ? leader->node : NULL;
    if (node == partition->leader) {
        return;
    }
    FOR_EACH_REPLICA (partition, replica) {
        replica->led_last =
            leader == NULL && replica->node == partition->leader && !replica->in_sync;
    }
    partition->leader = NULL;
    freeze_idle_replicas(partition);
    if (leader != NULL && !leader->in_sync) {
        FOR_EACH_REPLICA (partition, replica) {
            replica->in_sync = false;
            replica->is_eligible &= leader->is_eligible;
        }
    }
    if (leader != NULL) {
        truncate_to(partition, leader);
    }
    partition->leader = node;
    begin_epoch(partition);
}

enum claim { NO_CLAIM, CLAIM_UNCLEAN, CLAIM_ELIGIBLE, CLAIM_PAUSED, CLAIM_IN_SYNC };

static enum claim claim_of(const struct replica *replica)
{
    if (!node_is_up(replica->node)) {
        return NO_CLAIM;
    }
    if (replica->in_sync) {
        return replica->node->state == NODE_RUNNING ? CLAIM_IN_SYNC : CLAIM_PAUSED;
    }
    return replica->is_eligible ? CLAIM_ELIGIBLE : CLAIM_UNCLEAN;
}

static struct replica *choose_leader(const struct partition *partition, bool may_be_unclean)
{
    enum claim best_claim = may_be_unclean ? NO_CLAIM : CLAIM_UNCLEAN;
    struct replica *best = NULL;

    FOR_EACH_REPLICA (partition, replica) {
        if (claim_of(replica) > best_claim) {
            best_claim = claim_of(replica);
            best = replica;
        }
    }
    return best;
}

static void elect_if_needed(struct partition *partition)
{
    if (partition->leader == NULL || !node_is_up(partition->leader) ||
        partition_replica(partition, partition->leader) == NULL) {
        set_leader(
            partition,
            choose_leader(partition, partition->topic->config.unclean_leader_election_enable));
    }
}

static void plan_rebalance(const struct partition *partition)
{
    struct cluster *cluster = partition->topic->cluster;
    const struct broker_config *config = cluster->broker->config;
    const struct replica *preferred = &partition->replicas.items[0];

    if (config->auto_leader_rebalance_enable && preferred->node != partition->leader &&
        claim_of(preferred) == CLAIM_IN_SYNC && !timer_is_running(&cluster->rebalance_timer)) {
        int64_t interval_s = MIN(config->leader_imbalance_check_interval_seconds, INT64_MAX / 1000);
        timer_start(&cluster->rebalance_timer, interval_s * 1000);
    }
}

/* Reassignment */

bool partition_is_reassigning(const struct partition *partition)
{
    FOR_EACH_REPLICA (partition, replica) {
        if (replica->is_adding || replica->is_removing) {
            return true;
        }
    }
    return false;
}

/* Keeps the old replicas or the new ones, and ends the reassignment. */
static void conclude_reassignment(struct partition *partition, bool keeps_new)
{
    size_t kept = 0;
    FOR_EACH_REPLICA (partition, replica) {
        if (!(keeps_new ? replica->is_removing : replica->is_adding)) {
            replica->is_adding = false;
            replica->is_removing = false;
            partition->replicas.items[kept++] = *replica;
        }
    }
    bool has_shrunk = kept < partition->replicas.count;
    int32_t leader_epoch = partition->leader_epoch;

    partition->replicas.count = kept;
    elect_if_needed(partition);
    if (has_shrunk && partition->leader_epoch == leader_epoch) {
        begin_epoch(partition);
    }
    topic_store_soon(partition->topic);
}

static bool finish_reassignment(struct partition *partition)
{
    bool has_in_sync_target = false;
    FOR_EACH_REPLICA (partition, replica) {
        if (replica->is_adding && !replica->in_sync) {
            return false;
        }
        has_in_sync_target |= !replica->is_removing && claim_of(replica) >= CLAIM_PAUSED;
    }
    if (!has_in_sync_target || !partition_is_reassigning(partition)) {
        return false;
    }
    conclude_reassignment(partition, true);
    expand_in_sync(partition);
    return true;
}

/* Settling */

/* `has_moved` tells of a change that the caller has made. */
static void settle(struct partition *partition, bool has_moved)
{
    int32_t leader_epoch = partition->leader_epoch;

    freeze_idle_replicas(partition);
    has_moved |= shrink_in_sync(partition);
    review_eligible(partition);
    elect_if_needed(partition);
    has_moved |= expand_in_sync(partition);
    has_moved |= finish_reassignment(partition);
    review_eligible(partition);

    bool has_advanced =
        partition->is_loaded && partition->leader != NULL && move_watermark(partition);
    time_lag(partition);
    plan_rebalance(partition);
    if (has_moved || partition->leader_epoch != leader_epoch) {
        partition_notify(partition, PARTITION_MOVED);
    }
    if (has_advanced) {
        partition_notify(partition, PARTITION_ADVANCED);
    }
}

void partition_settle(struct partition *partition)
{
    settle(partition, false);
}

static void on_lag_timer(struct timer *timer)
{
    partition_settle(CONTAINER_OF(timer, struct partition, lag_timer));
}

void replication_init(struct partition *partition)
{
    timer_init(&partition->lag_timer, broker_of(partition)->runtime->scheduler, on_lag_timer);
}

void cluster_set_node_state(struct cluster *cluster, struct node *node, enum node_state state)
{
    node->state = state;
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        for (size_t i = 0; i < topic->partitions.count; i++) {
            partition_settle(topic->partitions.items[i]);
        }
    }
}

enum kafka_error partition_elect_preferred(struct partition *partition)
{
    struct replica *preferred = &partition->replicas.items[0];
    if (preferred->node == partition->leader) {
        return KAFKA_ELECTION_NOT_NEEDED;
    }
    if (claim_of(preferred) < CLAIM_PAUSED) {
        return KAFKA_PREFERRED_LEADER_NOT_AVAILABLE;
    }
    set_leader(partition, preferred);
    settle(partition, true);
    return KAFKA_NONE;
}

enum kafka_error partition_elect_unclean(struct partition *partition)
{
    if (partition->leader != NULL) {
        return KAFKA_ELECTION_NOT_NEEDED;
    }
    struct replica *leader = choose_leader(partition, true);
    if (leader == NULL) {
        return KAFKA_ELIGIBLE_LEADERS_NOT_AVAILABLE;
    }
    set_leader(partition, leader);
    settle(partition, true);
    return KAFKA_NONE;
}

void cluster_rebalance_leaders(struct cluster *cluster)
{
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        for (size_t i = 0; i < topic->partitions.count; i++) {
            struct partition *partition = topic->partitions.items[i];
            if (claim_of(&partition->replicas.items[0]) == CLAIM_IN_SYNC) {
                (void)partition_elect_preferred(partition);
            }
        }
    }
}

void partition_reassign(struct partition *partition, const struct assignment *target)
{
    struct replica next[CONFIG_MAX_BROKERS];
    size_t count = 0;

    FOR_EACH_REPLICA (partition, replica) {
        replica->is_removing = true;
    }
    for (int32_t i = 0; i < target->count; i++) {
        struct node *node = nodes_find(&broker_of(partition)->nodes, target->node_ids[i]);
        struct replica *present = partition_replica(partition, node);
        if (present != NULL) {
            present->is_removing = false;
            next[count++] = *present;
        } else {
            next[count++] = (struct replica){.node = node, .is_adding = true, .behind_at_ms = -1};
        }
    }
    FOR_EACH_REPLICA (partition, replica) {
        if (replica->is_removing) {
            next[count] = *replica;
            next[count++].is_adding = false;
        }
    }

    partition->replicas.count = 0;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(&partition->replicas, next[i]);
    }
    partition->missing_replicas = 0;
    topic_store_soon(partition->topic);
    settle(partition, true);
}

enum kafka_error partition_cancel_reassignment(struct partition *partition)
{
    if (!partition_is_reassigning(partition)) {
        return KAFKA_NO_REASSIGNMENT_IN_PROGRESS;
    }
    bool may_revert = partition->topic->config.unclean_leader_election_enable;
    FOR_EACH_REPLICA (partition, replica) {
        may_revert |= !replica->is_adding && replica->in_sync;
    }
    if (!may_revert) {
        return KAFKA_INVALID_REPLICA_ASSIGNMENT;
    }
    conclude_reassignment(partition, false);
    settle(partition, true);
    return KAFKA_NONE;
}
