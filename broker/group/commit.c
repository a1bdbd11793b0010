#include "broker/group/commit.h"

#include "broker/control/faults.h"
#include "broker/store.h"
#include "protocol/messages/offset_records.h"

enum {
    OFFSET_VALUE_VERSION = 4,
    EXPIRING_OFFSET_VALUE_VERSION = 1, /* The only one with an expiry time. */
};

const struct topic *commit_topic(const struct request *request, bool by_id, struct str name,
                                 struct uuid id)
{
    const struct cluster *cluster = request->broker->store->cluster;
    return by_id ? cluster_topic_by_id(cluster, id) : cluster_topic(cluster, name);
}

struct commit_target commit_find_target(const struct request *request, bool by_id, struct str name,
                                        struct uuid id)
{
    const struct topic *topic = commit_topic(request, by_id, name, id);
    return (struct commit_target){
        .request = request,
        .topic = topic,
        .name = topic != NULL ? topic->name : name,
        .by_id = by_id,
        .is_denied = commit_topic_is_denied(request, ACL_READ, topic, by_id, name),
    };
}

void commit_add(struct commit *commit, const struct commit_target *target,
                struct commit_entry entry)
{
    enum kafka_error refusal = target->is_denied
                                   ? KAFKA_TOPIC_AUTHORIZATION_FAILED
                                   : fault_for_topic(target->request, target->name, entry.index);
    entry.topic = target->topic;
    if (refusal != KAFKA_NONE) {
        *entry.error = refusal;
    } else if (topic_partition(entry.topic, entry.index) != NULL) {
        commit->entries[commit->count++] = entry;
    } else if (entry.topic == NULL && target->by_id) {
        *entry.error = KAFKA_UNKNOWN_TOPIC_ID;
    } else {
        *entry.error = KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
}

void commit_refuse(const struct commit *commit, enum kafka_error error)
{
    for (int32_t i = 0; i < commit->count; i++) {
        *commit->entries[i].error = error;
    }
}

static enum kafka_error admit(struct group_shard *home, const struct commit *commit)
{
    struct group *group = group_find(home, commit->group_id);
    if (group != NULL) {
        return group->kind->admit_commit(group, commit);
    }
    if (commit->generation < 0) {
        return group_shard_admit(home);
    }
    return commit->knows_member_epochs ? KAFKA_GROUP_ID_NOT_FOUND : KAFKA_ILLEGAL_GENERATION;
}

/* Whatever the setting is called, Kafka measures metadata in UTF-16 units. */
static bool is_too_long(struct str text, int32_t limit)
{
    if (text.size <= (size_t)limit) {
        return false;
    }
    int32_t units = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        units += ((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return units > limit;
}

static void put_entry(struct group_shard *home, const struct commit *commit,
                      const struct commit_entry *entry, int64_t now_ms)
{
    bool expires = commit->retention_ms != -1;
    struct offset_key key = {
        .group_id = commit->group_id,
        .topic = entry->topic->name,
        .index = entry->index,
    };
    struct offset_value value = {
        .offset = entry->offset,
        .leader_epoch = entry->leader_epoch,
        .metadata = entry->metadata,
        .commit_time_ms = entry->time_ms != -1 ? entry->time_ms : now_ms,
        .expire_time_ms = expires ? saturating_add(now_ms, commit->retention_ms) : -1,
        .topic_id = entry->topic->id,
    };
    group_put(home, &offset_key_layout, &key, &offset_value_layout,
              expires ? EXPIRING_OFFSET_VALUE_VERSION : OFFSET_VALUE_VERSION, &value);
}

static enum kafka_error write_entries(struct group_shard *home, const struct commit *commit)
{
    int64_t now_ms = clock_wall_ms(home->runtime->clock);
    for (int32_t i = 0; i < commit->count; i++) {
        const struct commit_entry *entry = &commit->entries[i];
        if (is_too_long(entry->metadata, home->config->offset_metadata_max_bytes)) {
            *entry->error = KAFKA_OFFSET_METADATA_TOO_LARGE;
        } else {
            put_entry(home, commit, entry, now_ms);
        }
    }
    enum kafka_error error =
        commit->is_transactional
            ? shard_write_in_transaction(home->shard, commit->producer_id, commit->producer_epoch)
            : shard_write(home->shard);
    return error == KAFKA_MESSAGE_TOO_LARGE ? KAFKA_INVALID_COMMIT_OFFSET_SIZE : error;
}

void commit_run(struct request *request, struct group_shard *home, const struct commit *commit)
{
    enum kafka_error error = admit(home, commit);
    if (error == KAFKA_NONE) {
        error = write_entries(home, commit);
    }
    if (error != KAFKA_NONE) {
        commit_refuse(commit, error);
        return;
    }
    request_await_shard(request, home->shard, NULL);
}
