#include "broker/group/expiry.h"

#include "broker/group/offsets.h"
#include "broker/store.h"

#define NEVER INT64_MAX

/* The least time between two sweeps of a group, which bounds what a busy one spends on them. */
static int64_t check_interval_ms(const struct group *group)
{
    const struct broker_config *config = group->home->config;
    return MIN(config->offsets_retention_check_interval_ms, config->offsets_retention_ms);
}

static void sweep_after(struct group *group, int64_t delay_ms)
{
    /* The present already has an age if the clock was advanced in this very millisecond. */
    const struct clock *clock = group->home->runtime->clock;
    int64_t now_ms = clock_wall_ms(clock);
    timer_start_at_age(&group->expiry, now_ms,
                       saturating_add(clock_age_ms(clock, now_ms), delay_ms));
}

void expiry_review(struct group *group)
{
    if (!group->awaits_review) {
        group->awaits_review = true;
        sweep_after(group, check_interval_ms(group));
    }
}

/* Zero or less if the offset has expired. `start_ms` is the kind's retention_start_ms. */
static int64_t time_left_ms(const struct partition_offset *offset, int64_t start_ms)
{
    if (start_ms == RETAINED_FOR_NOW || offset_is_pending(offset)) {
        return NEVER;
    }
    const struct group_shard *home = offset->topic->group->home;
    const struct offset_value *value = &offset->committed.value;
    int64_t retention_ms = home->config->offsets_retention_ms;

    if (value->expire_time_ms != -1) {
        start_ms = value->commit_time_ms;
        retention_ms = saturating_subtract(value->expire_time_ms, start_ms);
    } else if (start_ms == RETAINED_FROM_COMMIT) {
        start_ms = value->commit_time_ms;
    }
    return saturating_subtract(retention_ms, clock_age_ms(home->runtime->clock, start_ms));
}

/* Adds what has expired to `doomed`, and returns the time until the next of the rest does. */
static int64_t collect_expired(const struct topic_offsets *topic,
                               struct partition_offset_vec *doomed)
{
    const struct group *group = topic->group;
    const struct topic *present =
        cluster_topic(group->home->shard->broker->store->cluster, topic->name);
    int64_t start_ms = group->kind->is_subscribed(group, topic->name)
                           ? RETAINED_FOR_NOW
                           : group->kind->retention_start_ms(group);
    int64_t soonest_ms = NEVER;

    MAP_FOR_EACH (&topic->partitions, struct partition_offset, offset) {
        int64_t left_ms = offset_is_orphan(offset, present) ? 0 : time_left_ms(offset, start_ms);
        if (left_ms <= 0) {
            offset_doom(offset, doomed);
        } else {
            soonest_ms = MIN(soonest_ms, left_ms);
        }
    }
    return soonest_ms;
}

static void sweep(struct timer *timer)
{
    struct group *group = CONTAINER_OF(timer, struct group, expiry);
    struct partition_offset_vec doomed = {0};
    int64_t soonest_ms = NEVER;

    MAP_FOR_EACH (&group->topics, struct topic_offsets, topic) {
        int64_t left_ms = collect_expired(topic, &doomed);
        soonest_ms = MIN(soonest_ms, left_ms);
    }
    group->awaits_review = true; /* So that these removals do not ask for another sweep. */
    enum kafka_error error = offsets_remove(group->home, &doomed);

    if (error == KAFKA_NONE && group->topics.count == 0 && group->kind->is_empty(group)) {
        error = group_delete(group);
        if (error == KAFKA_NONE) {
            return;
        }
    }
    group->awaits_review = false;
    if (error != KAFKA_NONE || soonest_ms <= check_interval_ms(group)) {
        expiry_review(group);
    } else if (soonest_ms != NEVER) {
        sweep_after(group, soonest_ms);
    }
}

void expiry_init(struct group *group)
{
    timer_init(&group->expiry, group->home->runtime->scheduler, sweep);
}
