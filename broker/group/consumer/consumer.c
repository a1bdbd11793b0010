/* The consumer kind of membership: its answers to what a group asks. */
#include "broker/group/consumer/consumer.h"

#include "broker/group/classic/classic.h"
#include "broker/group/commit.h"
#include "broker/group/consumer/bridge.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/records.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/subscription.h"
#include "broker/store.h"

struct cluster *consumer_cluster(const struct consumer_group *consumer)
{
    return consumer->group->home->shard->broker->store->cluster;
}

struct group_config consumer_config(const struct consumer_group *consumer)
{
    const struct group *group = consumer->group;
    return group_config_resolve(
        group->home->config,
        cluster_settings(consumer_cluster(consumer), SETTINGS_OF_GROUP, group->id));
}

bool consumer_is_settled(const struct consumer_group *consumer)
{
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        if (member->standing.state != MEMBER_STABLE || member->standing.epoch != consumer->epoch) {
            return false;
        }
    }
    return true;
}

static void *create(struct group *group)
{
    struct consumer_group *consumer = NEW(struct consumer_group);
    consumer->group = group;
    consumer->epoch = FIRST_GROUP_EPOCH;
    consumer->target_epoch = FIRST_GROUP_EPOCH;
    return consumer;
}

static void destroy(struct group *group, enum kafka_error error)
{
    (void)error; /* No request is ever parked here. */
    roster_fini(group->membership);
    free(group->membership);
}

static void loaded(struct group *group)
{
    membership_start_timers(group->membership);
}

static void topic_changed(struct group *group, const struct topic *topic, enum topic_event event)
{
    subscriptions_note_topic(group->membership, topic, event);
}

static void put_tombstones(struct group *group)
{
    records_put_group_tombstones(group->membership);
}

static bool is_empty(const struct group *group)
{
    const struct consumer_group *consumer = group->membership;
    return consumer->members.count == 0;
}

static const char *state_name(const struct group *group)
{
    const struct consumer_group *consumer = group->membership;
    if (is_empty(group)) {
        return "Empty";
    }
    if (consumer->epoch != consumer->target_epoch) {
        return "Assigning";
    }
    return consumer_is_settled(consumer) ? "Stable" : "Reconciling";
}

static struct str protocol_type(const struct group *group)
{
    (void)group;
    return CONSUMER_PROTOCOL_TYPE;
}

static bool is_subscribed(const struct group *group, struct str topic)
{
    return subscriptions_include(group->membership, topic);
}

static int64_t retention_start_ms(const struct group *group)
{
    (void)group;
    return RETAINED_FROM_COMMIT;
}

/* A commit that crosses a heartbeat has an earlier epoch. It is good for the partitions that the
 * member has held since then. */
static bool is_current(const struct standing *standing, const struct commit *commit)
{
    if (commit->generation >= standing->epoch) {
        return commit->generation == standing->epoch;
    }
    for (int32_t i = 0; i < commit->count; i++) {
        struct partition_id id = {commit->entries[i].topic->id, commit->entries[i].index};
        const struct holding *held = share_find(&standing->assigned, id);
        held = held != NULL ? held : share_find(&standing->revoking, id);
        if (held == NULL || held->since_epoch > commit->generation) {
            return false;
        }
    }
    return true;
}

static enum kafka_error admit_commit(struct group *group, const struct commit *commit)
{
    if (commit->generation < 0 && is_empty(group)) {
        return KAFKA_NONE;
    }
    /* Older transactional producers cannot name the member that they commit for. */
    if (commit->is_transactional && commit->generation == -1 && commit->member_id.size == 0 &&
        commit->instance_id.data == NULL) {
        return KAFKA_NONE;
    }
    const struct consumer_member *member = roster_find(group->membership, commit->member_id);
    if (member == NULL) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    bool is_classic = member->details.classic != NULL;
    if (!is_classic && !commit->knows_member_epochs && !commit->is_transactional) {
        return KAFKA_UNSUPPORTED_VERSION;
    }
    if (is_current(&member->standing, commit)) {
        return KAFKA_NONE;
    }
    return !is_classic && commit->knows_member_epochs ? KAFKA_STALE_MEMBER_EPOCH
                                                      : KAFKA_ILLEGAL_GENERATION;
}

static enum kafka_error admit_fetch(const struct group *group, struct str member_id, int32_t epoch)
{
    if (member_id.data == NULL && epoch < 0) {
        return KAFKA_NONE;
    }
    const struct consumer_member *member = roster_find(group->membership, member_id);
    if (member == NULL) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    if (epoch == member->standing.epoch) {
        return KAFKA_NONE;
    }
    return member->details.classic != NULL ? KAFKA_ILLEGAL_GENERATION : KAFKA_STALE_MEMBER_EPOCH;
}

const struct group_kind consumer_kind = {
    .name = "consumer",
    .create = create,
    .destroy = destroy,
    .owns_record = records_own_type,
    .apply = records_apply,
    .loaded = loaded,
    .topic_changed = topic_changed,
    .put_tombstones = put_tombstones,
    .state_name = state_name,
    .protocol_type = protocol_type,
    .is_empty = is_empty,
    .is_subscribed = is_subscribed,
    .retention_start_ms = retention_start_ms,
    .admit_commit = admit_commit,
    .admit_fetch = admit_fetch,
    .join = bridge_join,
    .sync = bridge_sync,
    .heartbeat = bridge_heartbeat,
    .leave = bridge_leave,
};
