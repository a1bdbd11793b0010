/* broker/control/wait.c: looks whether a condition holds, and says what holds instead. */
#include "broker/control/wait.h"

#include <inttypes.h>

#include "broker/control/control.h"
#include "broker/control/seating.h"
#include "broker/group/group.h"
#include "broker/group/offsets.h"
#include "broker/store.h"
#include "storage/log.h"

enum { BATCHES_PER_LOOK = 5000 };

PRINTF_LIKE(3, 4)
static enum wait_verdict find(struct wait *wait, bool is_met, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wait->finding.size = 0;
    buffer_vformat(&wait->finding, format, arguments);
    va_end(arguments);
    return is_met ? WAIT_IS_MET : WAIT_IS_UNMET;
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static enum wait_verdict look_for_brokers(struct wait *wait)
{
    const struct nodes *nodes = &wait->broker->nodes;
    int32_t up = nodes_count_up(nodes);
    return find(wait, up > 0, "%d of %d broker%s up", up, nodes->count,
                nodes->count == 1 ? " is" : "s are");
}

/* Records */

static void begin_censuses(struct wait *wait, const struct topic *topic)
{
    int64_t generation = wait->broker->control->store_generation;
    if (wait->store_generation != generation || !uuid_equal(wait->topic_id, topic->id)) {
        wait->store_generation = generation;
        wait->topic_id = topic->id;
        wait->censuses.count = 0;
    }
    while (wait->censuses.count < topic->partitions.count) {
        VEC_PUSH(&wait->censuses, (struct census){0});
    }
}

static enum wait_verdict look_for_records(struct wait *wait)
{
    const struct topic *topic = cluster_topic(wait->broker->store->cluster, wait->name);
    if (topic == NULL) {
        return find(wait, false, "topic %s does not exist", wait->name.data);
    }
    begin_censuses(wait, topic);

    int64_t budget = BATCHES_PER_LOOK;
    int64_t records = 0;
    bool is_whole = true;
    bool has_open_transaction = false;
    for (size_t i = 0; i < topic->partitions.count; i++) {
        struct partition *partition = topic->partitions.items[i];
        struct census *census = &wait->censuses.items[i];
        if (partition_load_log(partition) != KAFKA_NONE) {
            continue;
        }
        if (census->next_offset > log_end_offset(partition->log)) {
            *census = (struct census){0}; /* It was truncated. */
        }
        is_whole &= census_continue(census, partition, wait->count - records, &budget);
        records += census->records;
        has_open_transaction |= partition_last_stable_offset(partition) < partition->high_watermark;
    }
    if (records >= wait->count) {
        return find(wait, true, "topic %s has at least %" PRId64 " record%s", wait->name.data,
                    wait->count, plural(wait->count));
    }
    (void)find(wait, false, "topic %s has %" PRId64 " of %" PRId64 " record%s%s", wait->name.data,
               records, wait->count, plural(wait->count),
               has_open_transaction ? ", and an open transaction hides more" : "");
    return is_whole ? WAIT_IS_UNMET : WAIT_NEEDS_TIME;
}

/* Assignments */

/* Many clients keep their library's default id, so that of a fetch may not tell its group. */
static bool shares_client_id(const struct broker *broker, const struct told_member *member)
{
    MAP_FOR_EACH (&broker->control->members.by_id, struct told_member, other) {
        if (other->client_hash == member->client_hash &&
            !str_equal(other->group_id, member->group_id)) {
            const struct group *group = seating_find_group(broker, other->group_id);
            if (group != NULL && !group->kind->is_empty(group)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_fetched(const struct wait *wait, const struct seat *seat)
{
    const struct told_member *member =
        members_find(&wait->broker->control->members, seat->member_id);
    const struct partition_tally *tally = &seat->partition->tally;
    uint64_t hash = client_hash(seat->client_id);

    bool has_older_reader = false;
    for (size_t i = 0; i < tally->readers.count; i++) {
        const struct reader *reader = &tally->readers.items[i];
        if (reader->client_hash != hash ||
            reader->latest_ns < (member != NULL ? member->latest_ns : wait->first_look_ns)) {
            continue;
        }
        if (member == NULL || reader->first_ns >= member->first_ns) {
            return true;
        }
        has_older_reader = true;
    }
    return has_older_reader && !shares_client_id(wait->broker, member);
}

/* Between the two rounds of a cooperative rebalance, a group is stable with some left over. */
static int64_t count_unassigned(const struct seating *seating)
{
    struct map topics = {0};
    int64_t partitions = 0;
    for (size_t i = 0; i < seating->seats.count; i++) {
        struct topic *topic = seating->seats.items[i].partition->topic;
        if (map_put(&topics, str_bytes(topic->name), topic) == NULL) {
            partitions += (int64_t)topic->partitions.count;
        }
    }
    map_fini(&topics);
    return partitions - (int64_t)seating->seats.count;
}

static enum wait_verdict judge_assignment(struct wait *wait, const struct seating *seating)
{
    const char *group = wait->name.data;
    int32_t members = seating->member_count;
    if (!str_is(seating->state, "Stable") || members < wait->count) {
        return find(wait, false, "group %s is %.*s, with %d of %" PRId64 " member%s", group,
                    STR_ARG(seating->state.data != NULL ? seating->state : STR("changing")),
                    members, wait->count, plural(wait->count));
    }
    if (seating->has_consumers && seating->seats.count == 0) {
        return find(wait, false, "group %s has %d member%s and no partitions; do its topics exist?",
                    group, members, plural(members));
    }
    int64_t unassigned = count_unassigned(seating);
    if (unassigned > 0) {
        return find(wait, false, "group %s has left %" PRId64 " partition%s without a member",
                    group, unassigned, plural(unassigned));
    }
    for (size_t i = 0; i < seating->seats.count; i++) {
        const struct seat *seat = &seating->seats.items[i];
        if (!has_fetched(wait, seat)) {
            return find(wait, false, "member %.*s of group %s has not fetched %s",
                        STR_ARG(seat->member_id), group, log_name(seat->partition->log));
        }
    }
    return find(wait, true, "group %s is stable, and its %d member%s fetching", group, members,
                members == 1 ? " is" : "s are");
}

/* Offsets */

static enum wait_verdict judge_partition(struct wait *wait, const struct group *group,
                                         struct partition *partition, int64_t *budget)
{
    if (partition_load_log(partition) != KAFKA_NONE) {
        return find(wait, false, "%s cannot be read", log_name(partition->log));
    }
    const struct partition_offset *offset =
        offset_of_partition(offsets_of_topic(group, partition->topic->name), partition->index);
    bool has_offset = offset != NULL && offset->is_committed &&
                      offset->committed.value.offset >= 0 &&
                      !offset_is_orphan(offset, partition->topic);
    struct census census = {has_offset ? offset->committed.value.offset : 0};

    (void)census_continue(&census, partition, 1, budget);
    if (census.records == 0) {
        return WAIT_IS_MET;
    }
    if (!has_offset) {
        return find(wait, false, "group %s has committed no offset for %s, which ends at %" PRId64,
                    wait->name.data, log_name(partition->log), partition->high_watermark);
    }
    return find(wait, false, "group %s is at offset %" PRId64 " of %s, which ends at %" PRId64,
                wait->name.data, offset->committed.value.offset, log_name(partition->log),
                partition->high_watermark);
}

static enum wait_verdict judge_offsets(struct wait *wait, const struct group *group,
                                       const struct seating *seating)
{
    struct map topics = {0};
    MAP_FOR_EACH (&group->topics, struct topic_offsets, offsets) {
        struct topic *topic = cluster_topic(wait->broker->store->cluster, offsets->name);
        /* Offsets may linger for a topic that the members have left. */
        if (topic != NULL &&
            (group->kind->is_empty(group) || group->kind->is_subscribed(group, topic->name))) {
            map_put(&topics, str_bytes(topic->name), topic);
        }
    }
    for (size_t i = 0; i < seating->seats.count; i++) {
        struct topic *topic = seating->seats.items[i].partition->topic;
        map_put(&topics, str_bytes(topic->name), topic);
    }

    enum wait_verdict verdict =
        find(wait, topics.count > 0, "group %s %s", wait->name.data,
             topics.count > 0 ? "has caught up" : "has neither partitions nor offsets");
    int64_t budget = INT64_MAX; /* Each count ends at its first record. */
    MAP_FOR_EACH (&topics, struct topic, topic) {
        for (size_t i = 0; verdict == WAIT_IS_MET && i < topic->partitions.count; i++) {
            verdict = judge_partition(wait, group, topic->partitions.items[i], &budget);
        }
    }
    map_fini(&topics);
    return verdict;
}

static enum wait_verdict look_at_group(struct wait *wait)
{
    const struct group *group = seating_find_group(wait->broker, wait->name);
    if (group == NULL) {
        return find(wait, false, "group %s does not exist, or has no coordinator", wait->name.data);
    }
    struct seating seating;
    seating_take(&seating, wait->broker, group);
    enum wait_verdict verdict = wait->kind == WAIT_ASSIGNED ? judge_assignment(wait, &seating)
                                                            : judge_offsets(wait, group, &seating);
    seating_fini(&seating);
    return verdict;
}

enum wait_verdict wait_look(struct wait *wait)
{
    if (wait->first_look_ns == 0) {
        wait->first_look_ns = stopwatch_ns(CLOCK_MONOTONIC);
    }
    if (wait->kind == WAIT_READY) {
        return look_for_brokers(wait);
    }
    return wait->kind == WAIT_RECORDS ? look_for_records(wait) : look_at_group(wait);
}

void wait_fini(struct wait *wait)
{
    buffer_fini(&wait->finding);
    VEC_FINI(&wait->censuses);
}
