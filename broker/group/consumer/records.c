#include "broker/group/consumer/records.h"

#include "broker/group/consumer/roster.h"
#include "broker/group/expiry.h"

/* Writing */

void records_put_epoch(struct group_shard *home, struct str group_id, int32_t epoch,
                       int64_t topics_hash)
{
    struct consumer_group_key key = {group_id};
    struct consumer_group_value value = {epoch, topics_hash};
    group_put(home, &consumer_group_key_layout, &key, &consumer_group_value_layout, 0, &value);
}

void records_put_target_epoch(struct group_shard *home, struct str group_id, int32_t epoch,
                              int64_t time_ms)
{
    struct consumer_target_epoch_key key = {group_id};
    struct consumer_target_epoch_value value = {epoch, time_ms};
    group_put(home, &consumer_target_epoch_key_layout, &key, &consumer_target_epoch_value_layout, 0,
              &value);
}

void records_put_details(struct group *group, struct str member_id,
                         const struct consumer_member_value *details)
{
    struct consumer_member_key key = {group->id, member_id};
    group_put(group->home, &consumer_member_key_layout, &key, &consumer_member_value_layout, 0,
              details);
}

void records_put_target(struct group *group, struct str member_id, const struct share *target)
{
    struct arena arena = {0};
    struct consumer_target_key key = {group->id, member_id};
    struct consumer_target_value value = {
        consumer_target_value_topic_array(&arena, share_topic_count(target))};
    struct consumer_target_value_topic *topic = value.topics.items;
    for (struct share_run run = {0}; share_next_run(target, &run); topic++) {
        topic->id = run.topic;
        topic->partitions = share_run_indexes(run, &arena);
    }
    group_put(group->home, &consumer_target_key_layout, &key, &consumer_target_value_layout, 0,
              &value);
    arena_fini(&arena);
}

static struct consumer_current_value_topic_array list_holdings(const struct share *share,
                                                               struct arena *arena)
{
    struct consumer_current_value_topic_array topics =
        consumer_current_value_topic_array(arena, share_topic_count(share));
    struct consumer_current_value_topic *topic = topics.items;
    for (struct share_run run = {0}; share_next_run(share, &run); topic++) {
        topic->id = run.topic;
        topic->partitions = share_run_indexes(run, arena);
        topic->epochs = int32_array(arena, run.count);
        for (int32_t i = 0; i < run.count; i++) {
            topic->epochs.items[i] = run.items[i].since_epoch;
        }
    }
    return topics;
}

void records_put_standing(struct group *group, struct str member_id,
                          const struct standing *standing)
{
    struct arena arena = {0};
    struct consumer_current_key key = {group->id, member_id};
    struct consumer_current_value value = {
        .member_epoch = standing->epoch,
        .previous_epoch = standing->previous_epoch,
        .state = (int8_t)standing->state,
        .assigned = list_holdings(&standing->assigned, &arena),
        .revoking = list_holdings(&standing->revoking, &arena),
    };
    group_put(group->home, &consumer_current_key_layout, &key, &consumer_current_value_layout, 0,
              &value);
    arena_fini(&arena);
}

void records_put_member_tombstones(const struct consumer_member *member)
{
    const struct group *group = member->consumer->group;
    group_put_tombstone(group->home, &consumer_current_key_layout,
                        &(struct consumer_current_key){group->id, member->id});
    group_put_tombstone(group->home, &consumer_target_key_layout,
                        &(struct consumer_target_key){group->id, member->id});
    group_put_tombstone(group->home, &consumer_member_key_layout,
                        &(struct consumer_member_key){group->id, member->id});
}

void records_put_group_tombstones(const struct consumer_group *consumer)
{
    const struct group *group = consumer->group;
    MAP_FOR_EACH (&consumer->members, struct consumer_member, member) {
        records_put_member_tombstones(member);
    }
    group_put_tombstone(group->home, &consumer_target_epoch_key_layout,
                        &(struct consumer_target_epoch_key){group->id});
    group_put_tombstone(group->home, &consumer_group_key_layout,
                        &(struct consumer_group_key){group->id});
}

enum kafka_error records_write(struct group_shard *home, struct str group_id)
{
    enum kafka_error error = shard_write(home->shard);
    if (error != KAFKA_MESSAGE_TOO_LARGE) {
        return error;
    }
    logger_warn(home->runtime->logger,
                "cannot store a change to group %.*s: it exceeds max.message.bytes of "
                "__consumer_offsets",
                STR_ARG(group_id));
    return KAFKA_UNKNOWN_SERVER_ERROR;
}

/* Applying */

/* A record with its key decoded. Every key names the group, and perhaps then a member. */
struct change {
    struct group_shard *home;
    int16_t type;
    struct str group_id;
    struct str member_id;
    struct bytes value;
    struct arena arena;
};

static bool decode_key(struct change *change, struct bytes key)
{
    struct bytes fields = bytes_slice(key, sizeof(int16_t), key.size - sizeof(int16_t));
    struct consumer_member_key of_member = {0};
    struct consumer_group_key of_group = {0};
    struct error error;

    if (change->type == CONSUMER_GROUP_KEY_TYPE || change->type == CONSUMER_TARGET_EPOCH_KEY_TYPE) {
        int rc = message_decode(&consumer_group_key_layout, 0, fields, &change->arena, &of_group,
                                &error);
        change->group_id = of_group.group_id;
        return rc == 0;
    }
    int rc =
        message_decode(&consumer_member_key_layout, 0, fields, &change->arena, &of_member, &error);
    change->group_id = of_member.group_id;
    change->member_id = of_member.member_id;
    return rc == 0;
}

static bool decode_value(struct change *change, const struct message_layout *layout, void *value)
{
    struct error error;
    return message_decode_prefixed(layout, change->value, &change->arena, value, &error) == 0;
}

/* After compaction, any record may be the first of its group or member. */
static struct consumer_group *obtain_group(const struct change *change)
{
    struct group *group = group_obtain(change->home, change->group_id);
    if (consumer_of(group) == NULL) {
        group_become(group, &consumer_kind);
    }
    return group->membership;
}

static struct consumer_member *obtain_member(const struct change *change)
{
    return roster_obtain(obtain_group(change), change->member_id);
}

static bool apply_epoch(struct change *change)
{
    struct consumer_group_value value;
    if (!decode_value(change, &consumer_group_value_layout, &value)) {
        return false;
    }
    struct consumer_group *consumer = obtain_group(change);
    consumer->epoch = value.epoch;
    consumer->topics_hash = value.metadata_hash;
    return true;
}

static bool apply_target_epoch(struct change *change)
{
    struct consumer_target_epoch_value value;
    if (!decode_value(change, &consumer_target_epoch_value_layout, &value)) {
        return false;
    }
    struct consumer_group *consumer = obtain_group(change);
    consumer->target_epoch = value.epoch;
    consumer->target_time_ms = value.time_ms;
    return true;
}

static bool apply_target(struct change *change)
{
    struct consumer_target_value value;
    if (!decode_value(change, &consumer_target_value_layout, &value)) {
        return false;
    }
    struct share *target = &obtain_member(change)->target;
    VEC_FINI(target);
    for (int32_t t = 0; t < value.topics.count; t++) {
        const struct consumer_target_value_topic *topic = &value.topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            share_add(target, topic->id, topic->partitions.items[p], 0);
        }
    }
    share_sort(target);
    return true;
}

static struct share read_holdings(struct consumer_current_value_topic_array topics,
                                  int32_t member_epoch)
{
    struct share share = {0};
    for (int32_t t = 0; t < topics.count; t++) {
        const struct consumer_current_value_topic *topic = &topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            share_add(&share, topic->id, topic->partitions.items[p],
                      p < topic->epochs.count ? topic->epochs.items[p] : MAX(member_epoch, 0));
        }
    }
    share_sort(&share);
    return share;
}

static bool apply_standing(struct change *change)
{
    struct consumer_current_value value;
    if (!decode_value(change, &consumer_current_value_layout, &value) ||
        value.state < MEMBER_STABLE || value.state > MEMBER_WAITING) {
        return false;
    }
    struct standing standing = {
        .epoch = value.member_epoch,
        .previous_epoch = value.previous_epoch,
        .state = (enum member_state)value.state,
        .assigned = read_holdings(value.assigned, value.member_epoch),
        .revoking = read_holdings(value.revoking, value.member_epoch),
    };
    roster_set_standing(obtain_member(change), standing);
    return true;
}

static bool apply_value(struct change *change)
{
    switch (change->type) {
    case CONSUMER_GROUP_KEY_TYPE:
        return apply_epoch(change);
    case CONSUMER_TARGET_EPOCH_KEY_TYPE:
        return apply_target_epoch(change);
    case CONSUMER_MEMBER_KEY_TYPE:
        return roster_set_details(obtain_member(change), change->value);
    case CONSUMER_TARGET_KEY_TYPE:
        return apply_target(change);
    default:
        return apply_standing(change);
    }
}

static void apply_tombstone(const struct change *change)
{
    struct consumer_group *consumer = consumer_of(group_find(change->home, change->group_id));
    if (consumer == NULL || change->type == CONSUMER_TARGET_EPOCH_KEY_TYPE) {
        return;
    }
    if (change->type == CONSUMER_GROUP_KEY_TYPE) {
        group_forget(consumer->group);
        return;
    }
    struct consumer_member *member = roster_find(consumer, change->member_id);
    if (member == NULL) {
        return;
    }
    if (change->type == CONSUMER_MEMBER_KEY_TYPE) {
        roster_remove(member);
        expiry_review(consumer->group);
    } else if (change->type == CONSUMER_TARGET_KEY_TYPE) {
        VEC_FINI(&member->target);
    } else {
        roster_set_standing(member, (struct standing){.previous_epoch = -1});
    }
}

/* Kafka also stores what subscriptions resolve to, which is a cache here. */
static bool is_cache(int16_t key_type)
{
    return key_type == CONSUMER_TOPICS_KEY_TYPE || key_type == CONSUMER_REGEX_KEY_TYPE;
}

bool records_own_type(int16_t key_type)
{
    return (key_type >= CONSUMER_GROUP_KEY_TYPE && key_type <= CONSUMER_CURRENT_KEY_TYPE) ||
           is_cache(key_type);
}

bool records_apply(struct group_shard *home, const struct shard_record *record)
{
    struct change change = {
        .home = home, .type = message_prefix(record->key), .value = record->value};
    if (is_cache(change.type)) {
        return true;
    }
    bool is_readable = decode_key(&change, record->key);
    if (is_readable && change.value.data == NULL) {
        apply_tombstone(&change);
    } else if (is_readable) {
        is_readable = apply_value(&change);
    }
    arena_fini(&change.arena);
    return is_readable;
}
