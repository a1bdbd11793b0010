#include "broker/group/consumer/target.h"

#include "broker/group/consumer/assignor.h"
#include "broker/group/consumer/records.h"
#include "broker/group/consumer/subscription.h"

enum { MEMBERS_PER_INTERVAL_MS = 100 };

/* A group as an assignor sees it. */
struct plan {
    VEC(struct consumer_member *) members;
    VEC(struct assignor_topic *) topics;
    struct map topics_by_id;
    struct arena arena;
};

/* Static members come first and by instance id, so that a restart does not change their ranges. */
static int compare_members(const void *left, const void *right)
{
    const struct consumer_member *a = *(struct consumer_member *const *)left;
    const struct consumer_member *b = *(struct consumer_member *const *)right;
    bool is_static = a->details.instance_id.data != NULL;
    if (is_static != (b->details.instance_id.data != NULL)) {
        return is_static ? -1 : 1;
    }
    return is_static ? str_compare(a->details.instance_id, b->details.instance_id)
                     : str_compare(a->id, b->id);
}

static int compare_topics(const void *left, const void *right)
{
    const struct assignor_topic *a = *(struct assignor_topic *const *)left;
    const struct assignor_topic *b = *(struct assignor_topic *const *)right;
    return memcmp(&a->id, &b->id, sizeof a->id);
}

static struct assignor_topic *obtain_topic(struct plan *plan, const struct topic *topic)
{
    struct assignor_topic *planned = map_get(&plan->topics_by_id, BYTES_OF(topic->id));
    if (planned == NULL) {
        planned = ARENA_NEW(&plan->arena, struct assignor_topic);
        planned->id = topic->id;
        planned->partition_count = (int32_t)topic->partitions.count;
        planned->owners = ARENA_ARRAY(&plan->arena, int32_t, planned->partition_count);
        for (int32_t p = 0; p < planned->partition_count; p++) {
            planned->owners[p] = NOBODY;
        }
        map_put(&plan->topics_by_id, BYTES_OF(planned->id), planned);
        VEC_PUSH(&plan->topics, planned);
    }
    return planned;
}

/* Must follow the member's subscriptions at once, so that it is the last subscriber of each. */
static void enter_last_target(struct plan *plan, int32_t number)
{
    const struct share *target = &plan->members.items[number]->target;
    for (struct share_run run = {0}; share_next_run(target, &run);) {
        struct assignor_topic *topic = map_get(&plan->topics_by_id, BYTES_OF(run.topic));
        if (topic == NULL || VEC_LAST(&topic->subscribers) != number) {
            continue;
        }
        for (int32_t i = 0; i < run.count; i++) {
            int32_t index = run.items[i].id.index;
            if (index >= 0 && index < topic->partition_count) {
                topic->owners[index] = number;
            }
        }
    }
}

static void plan_init(struct plan *plan, const struct consumer_group *consumer)
{
    *plan = (struct plan){0};
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        VEC_PUSH(&plan->members, member);
    }
    VEC_SORT(&plan->members, compare_members);

    struct topic_vec subscribed = {0};
    for (int32_t number = 0; (size_t)number < plan->members.count; number++) {
        subscribed.count = 0;
        subscription_list_topics(plan->members.items[number], &subscribed);
        for (size_t t = 0; t < subscribed.count; t++) {
            struct assignor_topic *topic = obtain_topic(plan, subscribed.items[t]);
            VEC_PUSH(&topic->subscribers, number);
        }
        enter_last_target(plan, number);
    }
    VEC_FINI(&subscribed);
}

static void plan_fini(struct plan *plan)
{
    for (size_t t = 0; t < plan->topics.count; t++) {
        VEC_FINI(&plan->topics.items[t]->subscribers);
    }
    VEC_FINI(&plan->members);
    VEC_FINI(&plan->topics);
    map_fini(&plan->topics_by_id);
    arena_fini(&plan->arena);
}

static void put_changed_targets(struct plan *plan)
{
    struct share *targets = ARENA_ARRAY(&plan->arena, struct share, plan->members.count);
    VEC_SORT(&plan->topics, compare_topics);
    for (size_t t = 0; t < plan->topics.count; t++) {
        const struct assignor_topic *topic = plan->topics.items[t];
        for (int32_t p = 0; p < topic->partition_count; p++) {
            share_add(&targets[topic->owners[p]], topic->id, p, 0);
        }
    }
    for (size_t number = 0; number < plan->members.count; number++) {
        const struct consumer_member *member = plan->members.items[number];
        if (!share_equal(&targets[number], &member->target)) {
            records_put_target(member->consumer->group, member->id, &targets[number]);
        }
        VEC_FINI(&targets[number]);
    }
}

static enum kafka_error compute(struct consumer_group *consumer, int64_t now_ms)
{
    struct group *group = consumer->group;
    struct plan plan;
    plan_init(&plan, consumer);
    assignor_run(assignor_elect(group->home->config, &consumer->votes), plan.topics.items,
                 plan.topics.count, (int32_t)plan.members.count);
    put_changed_targets(&plan);
    plan_fini(&plan);

    int64_t topics_hash = subscriptions_hash(consumer);
    if (topics_hash != consumer->topics_hash) {
        records_put_epoch(group->home, group->id, consumer->epoch, topics_hash);
    }
    records_put_target_epoch(group->home, group->id, consumer->epoch, now_ms);
    return records_write(group->home, group->id);
}

int32_t target_next_epoch(const struct consumer_group *consumer)
{
    /* After two billion changes; lower epochs have meanings of their own. */
    return consumer->epoch < INT32_MAX ? consumer->epoch + 1 : FIRST_GROUP_EPOCH;
}

enum kafka_error target_notice_topics(struct consumer_group *consumer)
{
    if (LIKELY(consumer->knows_topics)) {
        return KAFKA_NONE;
    }
    struct group *group = consumer->group;
    if (consumer->epoch == consumer->target_epoch &&
        subscriptions_hash(consumer) != consumer->topics_hash) {
        records_put_epoch(group->home, group->id, target_next_epoch(consumer),
                          consumer->topics_hash);
    }
    enum kafka_error error = records_write(group->home, group->id);
    consumer->knows_topics = error == KAFKA_NONE;
    return error;
}

/* An assignment takes time in proportion to the group, so the pause between two grows with it.
 * Otherwise members that join one by one would cost the square of their number. */
static int64_t assignment_interval_ms(const struct consumer_group *consumer)
{
    int64_t configured_ms = consumer_config(consumer).consumer_assignment_interval_ms;
    return MAX(configured_ms, (int64_t)consumer->members.count / MEMBERS_PER_INTERVAL_MS);
}

enum kafka_error target_refresh(struct consumer_group *consumer, const struct request *request)
{
    subscriptions_screen(consumer, request);
    enum kafka_error error = target_notice_topics(consumer);
    if (error != KAFKA_NONE || consumer->epoch == consumer->target_epoch) {
        return error;
    }
    int64_t now_ms = clock_wall_ms(consumer->group->home->runtime->clock);
    int64_t passed_ms = saturating_subtract(now_ms, consumer->target_time_ms);
    if (passed_ms >= 0 && passed_ms < assignment_interval_ms(consumer)) {
        return KAFKA_NONE;
    }
    return compute(consumer, now_ms);
}
