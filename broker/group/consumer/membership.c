#include "broker/group/consumer/membership.h"

#include "broker/group/consumer/assignor.h"
#include "broker/group/consumer/migration.h"
#include "broker/group/consumer/records.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/subscription.h"
#include "broker/group/consumer/target.h"
#include "broker/group/limits.h"

enum { REMOVAL_RETRY_MS = 1000 };

bool membership_has_room(const struct consumer_group *consumer, struct str member_id,
                         struct str instance_id)
{
    int32_t max_size = consumer->group->home->config->group_consumer_max_size;
    return consumer->members.count < (size_t)MIN(max_size, GROUP_MAX_MEMBERS) ||
           roster_find(consumer, member_id) != NULL ||
           roster_find_instance(consumer, instance_id) != NULL;
}

static bool classic_details_equal(const struct consumer_member_value_classic *a,
                                  const struct consumer_member_value_classic *b)
{
    if (a == NULL || b == NULL) {
        return a == b;
    }
    bool is_equal =
        a->session_timeout_ms == b->session_timeout_ms && a->protocols.count == b->protocols.count;
    for (int32_t i = 0; is_equal && i < a->protocols.count; i++) {
        is_equal = str_equal(a->protocols.items[i].name, b->protocols.items[i].name) &&
                   bytes_equal(a->protocols.items[i].metadata, b->protocols.items[i].metadata);
    }
    return is_equal;
}

static bool details_equal(const struct consumer_member_value *a,
                          const struct consumer_member_value *b)
{
    return str_equal(a->instance_id, b->instance_id) && str_equal(a->rack, b->rack) &&
           str_equal(a->client_id, b->client_id) && str_equal(a->client_host, b->client_host) &&
           a->rebalance_timeout_ms == b->rebalance_timeout_ms &&
           str_equal(a->assignor, b->assignor) && subscription_equal(a, b) &&
           classic_details_equal(a->classic, b->classic);
}

static bool changes_assignment(const struct consumer_group *consumer,
                               const struct consumer_member_value *before,
                               const struct consumer_member_value *after)
{
    const struct broker_config *config = consumer->group->home->config;
    struct assignor_votes votes = consumer->votes;
    assignor_votes_remove(&votes, before->assignor);
    assignor_votes_add(&votes, after->assignor);
    return !subscription_equal(before, after) ||
           assignor_elect(config, &votes) != assignor_elect(config, &consumer->votes);
}

static void put_succession(const struct consumer_member *predecessor, struct str id)
{
    struct group *group = predecessor->consumer->group;
    struct standing standing = predecessor->standing;
    standing.epoch = EPOCH_JOINING;
    standing.previous_epoch = EPOCH_JOINING;

    records_put_member_tombstones(predecessor);
    records_put_target(group, id, &predecessor->target);
    records_put_standing(group, id, &standing);
}

enum kafka_error membership_enrol(struct consumer_group *consumer, struct str id,
                                  const struct consumer_member_value *details,
                                  const struct consumer_member *predecessor)
{
    struct group *group = consumer->group;
    const struct consumer_member *member = roster_find(consumer, id);
    if (predecessor == NULL && member != NULL && details_equal(&member->details, details)) {
        return KAFKA_NONE;
    }

    struct consumer_member_value before = member != NULL ? member->details : roster_blank_details();
    bool absorbs_member = false;
    if (predecessor != NULL) {
        before = predecessor->details;
        absorbs_member = member != NULL && member != predecessor;
        put_succession(predecessor, id);
    }
    records_put_details(group, id, details);
    if (absorbs_member || changes_assignment(consumer, &before, details)) {
        records_put_epoch(group->home, group->id, target_next_epoch(consumer),
                          consumer->topics_hash);
    }
    enum kafka_error error = records_write(group->home, group->id);
    if (error == KAFKA_NONE) {
        membership_renew_session(roster_find(consumer, id));
    }
    return error;
}

enum kafka_error membership_suspend(struct consumer_member *member)
{
    struct group *group = member->consumer->group;
    struct standing standing = {
        .epoch = EPOCH_AWAY,
        .previous_epoch = member->standing.previous_epoch,
        .state = member->standing.state,
    };
    /* The successor starts at epoch 0, and has held these from its start. */
    for (size_t i = 0; i < member->standing.assigned.count; i++) {
        struct partition_id id = member->standing.assigned.items[i].id;
        share_add(&standing.assigned, id.topic, id.index, EPOCH_JOINING);
    }
    records_put_standing(group, member->id, &standing);
    VEC_FINI(&standing.assigned);

    enum kafka_error error = records_write(group->home, group->id);
    if (error == KAFKA_NONE) {
        timer_stop(&member->deadline);
    }
    return error;
}

static enum kafka_error write_removal(struct consumer_group *consumer,
                                      struct consumer_member *const *members, size_t count,
                                      bool empties_group)
{
    struct group *group = consumer->group;
    int32_t epoch = target_next_epoch(consumer);
    for (size_t i = 0; i < count; i++) {
        records_put_member_tombstones(members[i]);
    }
    records_put_epoch(group->home, group->id, epoch, empties_group ? 0 : consumer->topics_hash);
    if (empties_group) {
        records_put_target_epoch(group->home, group->id, epoch, 0);
    }
    return records_write(group->home, group->id);
}

enum kafka_error membership_remove(struct consumer_group *consumer,
                                   struct consumer_member *const *members, size_t count)
{
    size_t staying = consumer->members.count;
    size_t staying_classic = consumer->classic_count;
    for (size_t i = 0; i < count; i++) {
        if (!members[i]->is_leaving) {
            members[i]->is_leaving = true;
            staying--;
            staying_classic -= members[i]->details.classic != NULL;
        }
    }
    /* A group that is too large for the one record of a classic group stays as it is. */
    if (staying == staying_classic && migration_may_downgrade(consumer, staying) &&
        migration_downgrade(consumer) == KAFKA_NONE) {
        return KAFKA_NONE;
    }
    enum kafka_error error = write_removal(consumer, members, count, staying == 0);
    for (size_t i = 0; error != KAFKA_NONE && i < count; i++) {
        members[i]->is_leaving = false;
    }
    return error;
}

static void expel(struct consumer_member *member, struct timer *timer, const char *reason)
{
    const struct group *group = member->consumer->group;
    logger_debug(group->home->runtime->logger, "group %.*s: removing %.*s, as %s",
                 STR_ARG(group->id), STR_ARG(member->id), reason);
    if (membership_remove(member->consumer, &member, 1) != KAFKA_NONE) {
        timer_start(timer, REMOVAL_RETRY_MS);
    }
}

static void on_session_end(struct timer *timer)
{
    expel(CONTAINER_OF(timer, struct consumer_member, session), timer, "its session ran out");
}

static void on_deadline(struct timer *timer)
{
    expel(CONTAINER_OF(timer, struct consumer_member, deadline), timer,
          "it did not follow a rebalance in time");
}

static void restart(const struct consumer_member *member, struct timer *timer,
                    void (*fire)(struct timer *), int32_t delay_ms)
{
    if (!timer_is_running(timer)) {
        timer_init(timer, member->consumer->group->home->runtime->scheduler, fire);
    }
    timer_start(timer, MAX(delay_ms, 0));
}

void membership_renew_session(struct consumer_member *member)
{
    const struct consumer_member_value_classic *classic = member->details.classic;
    restart(member, &member->session, on_session_end,
            classic != NULL ? classic->session_timeout_ms
                            : consumer_config(member->consumer).consumer_session_timeout_ms);
}

void membership_start_deadline(struct consumer_member *member)
{
    restart(member, &member->deadline, on_deadline, member->details.rebalance_timeout_ms);
}

void membership_start_timers(struct consumer_group *consumer)
{
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        membership_renew_session(member);
        if (member->standing.revoking.count > 0) {
            membership_start_deadline(member);
        }
    }
}
