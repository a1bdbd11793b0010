#include "broker/group/consumer/migration.h"

#include "broker/group/classic/record.h"
#include "broker/group/consumer/embedded.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/records.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/subscription.h"
#include "broker/store.h"

static bool allows(const struct broker_config *config, enum consumer_migration_policy direction)
{
    return config->group_consumer_migration_policy == direction ||
           config->group_consumer_migration_policy == CONSUMER_MIGRATION_BIDIRECTIONAL;
}

/* Returns NULL, or why the member cannot be carried over. */
static const char *put_upgraded_member(const struct classic_member *member, struct arena *arena)
{
    struct group *group = member->classic->group;
    const struct cluster *cluster = group->home->shard->broker->store->cluster;
    int32_t generation = member->classic->generation;
    struct consumer_member_value details = roster_blank_details();
    struct standing standing = {.epoch = generation, .previous_epoch = generation};

    if (!embedded_read_subscription(cluster, member->protocols, arena, &details,
                                    &standing.assigned)) {
        return "a member's subscription is malformed";
    }
    /* In the middle of a rebalance there is only the member's word for what it holds. */
    if (member->assignment.size > 0) {
        VEC_FINI(&standing.assigned);
        switch (embedded_read_assignment(cluster, member->assignment, &standing.assigned)) {
        case EMBEDDED_MALFORMED:
            return "a member's assignment is malformed";
        case EMBEDDED_HAS_USER_DATA:
            return "its assignor passes data of its own to the members";
        case EMBEDDED_READ:
            break;
        }
    }
    for (size_t i = 0; i < standing.assigned.count; i++) {
        standing.assigned.items[i].since_epoch = generation;
    }
    details.instance_id = member->instance_id;
    details.client_id = member->client_id;
    details.client_host = member->client_host;
    details.rebalance_timeout_ms = member->rebalance_timeout_ms;
    details.classic->session_timeout_ms = member->session_timeout_ms;

    records_put_details(group, member->id, &details);
    records_put_target(group, member->id, &standing.assigned);
    records_put_standing(group, member->id, &standing);
    VEC_FINI(&standing.assigned);
    return NULL;
}

/* Returns NULL, or why the group cannot be upgraded. */
static const char *put_upgraded_group(const struct classic_group *classic, struct arena *arena)
{
    struct group *group = classic->group;
    if (!allows(group->home->config, CONSUMER_MIGRATION_UPGRADE)) {
        return "group.consumer.migration.policy forbids it";
    }
    if (!str_equal(classic->protocol_type, CONSUMER_PROTOCOL_TYPE)) {
        return "its members are not consumers";
    }
    if (classic->members.count > (size_t)group->home->config->group_consumer_max_size) {
        return "it has more members than group.consumer.max.size";
    }
    int32_t epoch = MAX(classic->generation, FIRST_GROUP_EPOCH);
    classic_record_put_tombstone(group);
    records_put_epoch(group->home, group->id, epoch, 0);
    records_put_target_epoch(group->home, group->id, epoch, 0);

    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        const char *obstacle = put_upgraded_member(member, arena);
        if (obstacle != NULL) {
            return obstacle;
        }
    }
    return NULL;
}

enum kafka_error migration_upgrade(struct classic_group *classic, const char **reason)
{
    struct group_shard *home = classic->group->home;
    struct arena arena = {0};
    struct str group_id = arena_copy_str(&arena, classic->group->id);
    bool was_stable = classic->state == CLASSIC_STABLE;

    *reason = put_upgraded_group(classic, &arena);
    enum kafka_error error =
        *reason == NULL ? records_write(home, group_id) : KAFKA_GROUP_ID_NOT_FOUND;
    shard_discard(home->shard);

    if (error == KAFKA_NONE) {
        struct consumer_group *consumer = consumer_of(group_find(home, group_id));
        membership_start_timers(consumer);
        /* Without the hash, the next heartbeat assigns anew, as an unfinished rebalance needs. */
        if (was_stable) {
            records_put_epoch(home, group_id, consumer->epoch, subscriptions_hash(consumer));
            (void)records_write(home, group_id);
        }
    }
    arena_fini(&arena);
    return error;
}

bool migration_may_downgrade(const struct consumer_group *consumer, size_t member_count)
{
    const struct broker_config *config = consumer->group->home->config;
    return allows(config, CONSUMER_MIGRATION_DOWNGRADE) && member_count > 0 &&
           member_count <= (size_t)config->group_max_size;
}

/* The member's favourite among those that all offer. Joining keeps one in common. */
static struct str common_protocol(const struct consumer_member *member)
{
    struct consumer_member_value_protocol_array protocols = member->details.classic->protocols;
    for (int32_t i = 0; i < protocols.count; i++) {
        if (embedded_is_common(member->consumer, protocols.items[i].name)) {
            return protocols.items[i].name;
        }
    }
    return STR("");
}

static struct classic_group_value describe_as_classic(const struct consumer_group *consumer,
                                                      struct arena *arena)
{
    struct classic_group_value value = {
        .protocol_type = CONSUMER_PROTOCOL_TYPE,
        .generation = consumer->epoch,
        .state_time_ms = clock_wall_ms(consumer->group->home->runtime->clock),
        .members = classic_group_value_member_array(arena, (int32_t)consumer->members.count),
    };
    value.members.count = 0;

    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        if (member->is_leaving) {
            continue;
        }
        if (value.members.count == 0) {
            value.protocol_name = common_protocol(member);
        }
        value.members.items[value.members.count++] = (struct classic_group_value_member){
            .member_id = member->id,
            .instance_id = member->details.instance_id,
            .client_id = member->details.client_id,
            .client_host = member->details.client_host,
            .rebalance_timeout_ms = member->details.rebalance_timeout_ms,
            .session_timeout_ms = member->details.classic->session_timeout_ms,
            .subscription = embedded_metadata(member, value.protocol_name),
            .assignment = embedded_write_assignment(member, arena),
        };
    }
    return value;
}

enum kafka_error migration_downgrade(struct consumer_group *consumer)
{
    struct group_shard *home = consumer->group->home;
    struct arena arena = {0};
    struct str group_id = arena_copy_str(&arena, consumer->group->id);
    struct classic_group_value value = describe_as_classic(consumer, &arena);
    bool is_settled =
        (size_t)value.members.count == consumer->members.count && consumer_is_settled(consumer);
    /* Without a leader, the rebalance is also held after a restart. */
    value.leader = is_settled ? value.members.items[0].member_id : STR_NULL;

    records_put_group_tombstones(consumer);
    classic_record_put(home, group_id, &value);
    enum kafka_error error = records_write(home, group_id);
    if (error == KAFKA_NONE && !is_settled) {
        classic_rebalance(classic_of(group_find(home, group_id)), "it is a classic group again");
    }
    arena_fini(&arena);
    return error;
}
