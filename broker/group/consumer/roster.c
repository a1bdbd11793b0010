#include "broker/group/consumer/roster.h"

#include "broker/group/consumer/assignor.h"
#include "broker/group/consumer/subscription.h"
#include "broker/group/expiry.h"

struct consumer_member *roster_find(const struct consumer_group *consumer, struct str id)
{
    return map_get(&consumer->members, str_bytes(id));
}

struct consumer_member *roster_find_instance(const struct consumer_group *consumer,
                                             struct str instance_id)
{
    return instance_id.data != NULL ? map_get(&consumer->instances, str_bytes(instance_id)) : NULL;
}

struct consumer_member *roster_find_owner(const struct consumer_group *consumer,
                                          struct partition_id id)
{
    return map_get(&consumer->owners, BYTES_OF(id));
}

enum kafka_error roster_identify(const struct consumer_group *consumer, struct str id,
                                 struct str instance_id, struct consumer_member **member)
{
    *member = instance_id.data != NULL ? roster_find_instance(consumer, instance_id)
                                       : roster_find(consumer, id);
    if (*member == NULL) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    return str_equal((*member)->id, id) ? KAFKA_NONE : KAFKA_FENCED_INSTANCE_ID;
}

struct consumer_member_value roster_blank_details(void)
{
    return (struct consumer_member_value){.topic_regex = STR(""), .rebalance_timeout_ms = -1};
}

struct consumer_member *roster_obtain(struct consumer_group *consumer, struct str id)
{
    struct consumer_member *member = roster_find(consumer, id);
    if (member == NULL) {
        member = NEW(struct consumer_member);
        member->consumer = consumer;
        member->id = str_clone(id);
        member->details = roster_blank_details();
        member->standing.previous_epoch = -1;
        map_put(&consumer->members, str_bytes(member->id), member);
    }
    return member;
}

/* While a compacted log is replayed, a later member may have taken the entry already. */
static void remove_own_entry(struct map *map, struct bytes key,
                             const struct consumer_member *member)
{
    if (map_get(map, key) == member) {
        map_remove(map, key);
    }
}

static void index_details(struct consumer_member *member)
{
    struct consumer_group *consumer = member->consumer;
    if (member->details.instance_id.data != NULL) {
        map_put(&consumer->instances, str_bytes(member->details.instance_id), member);
    }
    consumer->classic_count += member->details.classic != NULL;
    assignor_votes_add(&consumer->votes, member->details.assignor);
    subscriptions_add(consumer, &member->details);
}

/* Leaves the subscription, so that one that goes on need not be resolved again. */
static void unindex_details(struct consumer_member *member)
{
    struct consumer_group *consumer = member->consumer;
    if (member->details.instance_id.data != NULL) {
        remove_own_entry(&consumer->instances, str_bytes(member->details.instance_id), member);
    }
    consumer->classic_count -= member->details.classic != NULL;
    assignor_votes_remove(&consumer->votes, member->details.assignor);
}

static void free_arena(struct arena *arena)
{
    if (arena != NULL) {
        arena_fini(arena);
        free(arena);
    }
}

bool roster_set_details(struct consumer_member *member, struct bytes value)
{
    struct arena *arena = NEW(struct arena);
    struct consumer_member_value details;
    struct error error;
    if (message_decode_prefixed(&consumer_member_value_layout, arena_copy_bytes(arena, value),
                                arena, &details, &error) < 0) {
        free_arena(arena);
        return false;
    }
    subscription_sort_names(&details.topic_names);

    struct consumer_member_value previous = member->details;
    unindex_details(member);
    member->details = details;
    index_details(member);
    subscriptions_remove(member->consumer, &previous);
    free_arena(member->details_arena);
    member->details_arena = arena;
    expiry_review(member->consumer->group);
    return true;
}

static void claim(struct consumer_member *member, const struct share *share)
{
    for (size_t i = 0; i < share->count; i++) {
        map_put(&member->consumer->owners, BYTES_OF(share->items[i].id), member);
    }
}

static void release(struct consumer_member *member, struct share *share)
{
    for (size_t i = 0; i < share->count; i++) {
        remove_own_entry(&member->consumer->owners, BYTES_OF(share->items[i].id), member);
    }
    VEC_FINI(share);
}

void roster_set_standing(struct consumer_member *member, struct standing standing)
{
    release(member, &member->standing.assigned);
    release(member, &member->standing.revoking);
    member->standing = standing;
    claim(member, &member->standing.assigned);
    claim(member, &member->standing.revoking);
}

void roster_remove(struct consumer_member *member)
{
    timer_stop(&member->session);
    timer_stop(&member->deadline);
    roster_set_standing(member, (struct standing){0});
    unindex_details(member);
    subscriptions_remove(member->consumer, &member->details);
    map_remove(&member->consumer->members, str_bytes(member->id));

    free_arena(member->details_arena);
    VEC_FINI(&member->target);
    str_free(&member->id);
    free(member);
}

void roster_fini(struct consumer_group *consumer)
{
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        roster_remove(member);
    }
    map_fini(&consumer->members);
    map_fini(&consumer->instances);
    map_fini(&consumer->owners);
    map_fini(&consumer->names);
    map_fini(&consumer->patterns);
}
