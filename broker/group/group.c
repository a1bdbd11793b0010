#include "broker/group/group.h"

#include "broker/group/classic/classic.h"
#include "broker/group/expiry.h"
#include "broker/group/groups.h"
#include "broker/group/limits.h"
#include "broker/group/offsets.h"
#include "broker/store.h"
#include "protocol/codec.h"

enum kafka_error group_shard_for(const struct request *request, struct str group_id,
                                 struct group_shard **home)
{
    struct coordinator *coordinator = groups_coordinator(request->broker->store->groups);
    struct shard *shard;
    enum kafka_error error = coordinator_shard(coordinator, request->origin.node, group_id, &shard);
    *home = error == KAFKA_NONE ? shard->state : NULL;
    return error;
}

enum kafka_error group_for(const struct request *request, struct str group_id,
                           enum kafka_error missing, struct group **group)
{
    *group = NULL;
    if (group_id.size == 0) {
        return KAFKA_INVALID_GROUP_ID;
    }
    struct group_shard *home;
    enum kafka_error error = group_shard_for(request, group_id, &home);
    if (error != KAFKA_NONE) {
        return error;
    }
    *group = group_find(home, group_id);
    return *group != NULL ? KAFKA_NONE : missing;
}

bool group_reply_fits(struct request *request)
{
    if (request->arena->used_bytes <= GROUP_MAX_REPLY_BYTES) {
        return true;
    }
    request_hang_up(request, "the reply would be larger than %d MiB", GROUP_MAX_REPLY_BYTES >> 20);
    return false;
}

struct str group_new_member_id(struct request *request)
{
    struct uuid id = uuid_random(request->broker->runtime->random);
    return arena_format(request->arena, "%s", uuid_base64(id).text);
}

enum kafka_error group_shard_admit(const struct group_shard *home)
{
    if (home->groups.count < SHARD_MAX_GROUPS) {
        return KAFKA_NONE;
    }
    logger_warn(home->runtime->logger,
                "refusing a new group: __consumer_offsets-%d already holds %d groups",
                home->shard->partition->index, SHARD_MAX_GROUPS);
    return KAFKA_POLICY_VIOLATION;
}

/* Every string in a record has come through the decoder, or was made to fit. */
static size_t encode(struct group_shard *home, const struct message_layout *layout, int16_t version,
                     const void *message)
{
    bool fits = message_encode_prefixed(layout, version, message, &home->scratch);
    ASSERT(fits);
    return home->scratch.size;
}

void group_put(struct group_shard *home, const struct message_layout *key_layout, const void *key,
               const struct message_layout *value_layout, int16_t version, const void *value)
{
    home->scratch.size = 0;
    size_t key_size = encode(home, key_layout, 0, key);
    size_t value_size = encode(home, value_layout, version, value) - key_size;

    struct bytes both = buffer_bytes(&home->scratch);
    shard_put(home->shard, bytes_slice(both, 0, key_size), bytes_slice(both, key_size, value_size));
}

void group_put_tombstone(struct group_shard *home, const struct message_layout *key_layout,
                         const void *key)
{
    home->scratch.size = 0;
    encode(home, key_layout, 0, key);
    shard_put(home->shard, buffer_bytes(&home->scratch), BYTES_NULL);
}

enum kafka_error group_delete(struct group *group)
{
    struct partition_offset_vec all = {0};
    MAP_FOR_EACH (&group->topics, struct topic_offsets, topic) {
        MAP_FOR_EACH (&topic->partitions, struct partition_offset, offset) {
            offset_doom(offset, &all);
        }
    }
    enum kafka_error error = offsets_remove(group->home, &all);
    if (error != KAFKA_NONE) {
        return error;
    }
    group->kind->put_tombstones(group);
    return shard_write(group->home->shard);
}

struct group *group_obtain(struct group_shard *home, struct str id)
{
    struct group *group = group_find(home, id);
    if (group == NULL) {
        group = NEW(struct group);
        group->home = home;
        group->id = str_clone(id);
        map_put(&home->groups, str_bytes(group->id), group);
        expiry_init(group);
        group_become(group, &classic_kind);
    }
    return group;
}

void group_become(struct group *group, const struct group_kind *kind)
{
    if (group->kind != NULL) {
        group->kind->destroy(group, KAFKA_REBALANCE_IN_PROGRESS);
    }
    group->kind = kind;
    group->membership = kind->create(group);
    expiry_review(group);
}

void group_forget(struct group *group)
{
    if (group->topics.count > 0) {
        group_become(group, &classic_kind);
    } else {
        group_free(group, KAFKA_REBALANCE_IN_PROGRESS);
    }
}

void group_free(struct group *group, enum kafka_error error)
{
    group->kind->destroy(group, error);
    offsets_fini(group);
    timer_stop(&group->expiry);
    map_remove(&group->home->groups, str_bytes(group->id));
    str_free(&group->id);
    free(group);
}
