#include "broker/group/offsets.h"

#include "broker/group/expiry.h"
#include "broker/store.h"
#include "protocol/codec.h"

enum {
    /* Well below the usual max.message.bytes, and above the largest single key. */
    TOMBSTONE_BATCH_BYTES = 64 << 10,
    TOMBSTONE_OVERHEAD_BYTES = 24,
};

/* Exists while it has pending offsets. */
struct open_transaction {
    int64_t producer_id;
    struct list offsets;
};

struct pending_offset {
    struct stored_offset stored;
    struct partition_offset *partition;
    struct open_transaction *transaction;
    struct list partition_link;
    struct list transaction_link;
};

struct topic_offsets *offsets_of_topic(const struct group *group, struct str name)
{
    return group != NULL ? map_get(&group->topics, str_bytes(name)) : NULL;
}

struct partition_offset *offset_of_partition(const struct topic_offsets *topic, int32_t index)
{
    return topic != NULL ? map_get(&topic->partitions, BYTES_OF(index)) : NULL;
}

static struct partition_offset *obtain_offset(struct group *group, struct str name, int32_t index)
{
    struct topic_offsets *topic = offsets_of_topic(group, name);
    if (topic == NULL) {
        topic = NEW(struct topic_offsets);
        topic->group = group;
        topic->name = str_clone(name);
        map_put(&group->topics, str_bytes(topic->name), topic);
    }
    struct partition_offset *offset = offset_of_partition(topic, index);
    if (offset == NULL) {
        offset = NEW(struct partition_offset);
        offset->topic = topic;
        offset->index = index;
        list_init(&offset->pending);
        map_put(&topic->partitions, BYTES_OF(offset->index), offset);
    }
    return offset;
}

static struct pending_offset *obtain_pending(struct partition_offset *offset, int64_t producer_id)
{
    LIST_FOR_EACH (&offset->pending, struct pending_offset, partition_link, pending) {
        if (pending->transaction->producer_id == producer_id) {
            return pending;
        }
    }
    struct map *transactions = &offset->topic->group->home->transactions;
    struct open_transaction *transaction = map_get(transactions, BYTES_OF(producer_id));
    if (transaction == NULL) {
        transaction = NEW(struct open_transaction);
        transaction->producer_id = producer_id;
        list_init(&transaction->offsets);
        map_put(transactions, BYTES_OF(transaction->producer_id), transaction);
    }
    struct pending_offset *pending = NEW(struct pending_offset);
    pending->partition = offset;
    pending->transaction = transaction;
    list_append(&offset->pending, &pending->partition_link);
    list_append(&transaction->offsets, &pending->transaction_link);
    return pending;
}

static void free_pending(struct group_shard *home, struct pending_offset *pending)
{
    struct open_transaction *transaction = pending->transaction;
    list_remove(&pending->partition_link);
    list_remove(&pending->transaction_link);
    str_free(&pending->stored.value.metadata);
    free(pending);

    if (list_is_empty(&transaction->offsets)) {
        map_remove(&home->transactions, BYTES_OF(transaction->producer_id));
        free(transaction);
    }
}

static void free_offset(struct partition_offset *offset)
{
    struct topic_offsets *topic = offset->topic;
    LIST_FOR_EACH_SAFE (&offset->pending, struct pending_offset, partition_link, pending) {
        free_pending(topic->group->home, pending);
    }
    map_remove(&topic->partitions, BYTES_OF(offset->index));
    str_free(&offset->committed.value.metadata);
    free(offset);
}

static void free_topic(struct topic_offsets *topic)
{
    MAP_FOR_EACH (&topic->partitions, struct partition_offset, offset) {
        free_offset(offset);
    }
    map_remove(&topic->group->topics, str_bytes(topic->name));
    map_fini(&topic->partitions);
    str_free(&topic->name);
    free(topic);
}

void offsets_fini(struct group *group)
{
    MAP_FOR_EACH (&group->topics, struct topic_offsets, topic) {
        free_topic(topic);
    }
    map_fini(&group->topics);
}

static void drop_offset(struct partition_offset *offset)
{
    if (offset->topic->partitions.count == 1) {
        free_topic(offset->topic);
    } else {
        free_offset(offset);
    }
}

static void store(struct stored_offset *stored, const struct offset_value *value,
                  int64_t record_offset)
{
    /* Most clients commit the same metadata every time, which then costs no allocation. */
    struct str metadata = stored->value.metadata;
    if (metadata.data == NULL || !str_equal(metadata, value->metadata)) {
        str_assign(&metadata, value->metadata);
    }
    *stored = (struct stored_offset){*value, record_offset};
    stored->value.metadata = metadata;
}

static void apply_value(struct group_shard *home, const struct offset_key *key,
                        const struct offset_value *value, const struct shard_record *record)
{
    struct group *group = group_obtain(home, key->group_id);
    struct partition_offset *offset = obtain_offset(group, key->topic, key->index);
    if (record->producer_id >= 0) {
        store(&obtain_pending(offset, record->producer_id)->stored, value, record->offset);
    } else {
        store(&offset->committed, value, record->offset);
        offset->is_committed = true;
    }
    expiry_review(group);
}

static void apply_tombstone(struct group_shard *home, const struct offset_key *key)
{
    struct group *group = group_find(home, key->group_id);
    struct partition_offset *offset =
        offset_of_partition(offsets_of_topic(group, key->topic), key->index);
    if (offset != NULL) {
        drop_offset(offset);
        expiry_review(group);
    }
}

bool offsets_own_record(int16_t key_type)
{
    return key_type == OFFSET_KEY_TYPE || key_type == LEGACY_OFFSET_KEY_TYPE;
}

bool offsets_apply(struct group_shard *home, const struct shard_record *record)
{
    struct arena unused = {0}; /* These records have no arrays. */
    struct error error;
    struct offset_key key;
    struct offset_value value;

    /* The two types of key have the same fields. */
    struct bytes fields =
        bytes_slice(record->key, sizeof(int16_t), record->key.size - sizeof(int16_t));
    if (message_decode(&offset_key_layout, 0, fields, &unused, &key, &error) < 0) {
        return false;
    }
    if (record->value.data == NULL) {
        apply_tombstone(home, &key);
        return true;
    }
    if (message_decode_prefixed(&offset_value_layout, record->value, &unused, &value, &error) < 0) {
        return false;
    }
    apply_value(home, &key, &value, record);
    return true;
}

static void settle(struct group_shard *home, struct pending_offset *pending, bool commits)
{
    struct partition_offset *offset = pending->partition;
    const struct stored_offset *stored = &pending->stored;

    bool is_overtaken =
        offset->is_committed && offset->committed.record_offset > stored->record_offset;
    if (commits && !is_overtaken) {
        store(&offset->committed, &stored->value, stored->record_offset);
        offset->is_committed = true;
    }
    free_pending(home, pending);
    expiry_review(offset->topic->group);
    if (!offset->is_committed && !offset_is_pending(offset)) {
        drop_offset(offset);
    }
}

void offsets_apply_marker(struct group_shard *home, int64_t producer_id, bool commits)
{
    /* The transaction is freed with its last offset. */
    struct open_transaction *transaction;
    while ((transaction = map_get(&home->transactions, BYTES_OF(producer_id))) != NULL) {
        settle(home, LIST_FIRST(&transaction->offsets, struct pending_offset, transaction_link),
               commits);
    }
}

bool offset_is_orphan(const struct partition_offset *offset, const struct topic *topic)
{
    const struct pending_offset *newest =
        LIST_LAST(&offset->pending, struct pending_offset, partition_link);
    struct uuid id = offset->is_committed || newest == NULL ? offset->committed.value.topic_id
                                                            : newest->stored.value.topic_id;
    /* A commit with its own retention is stored in a format that has no topic id. */
    return topic == NULL || (!uuid_is_zero(id) && !uuid_equal(id, topic->id));
}

void offset_doom(struct partition_offset *offset, struct partition_offset_vec *doomed)
{
    if (!offset->is_doomed) {
        offset->is_doomed = true;
        VEC_PUSH(doomed, offset);
    }
}

void offsets_collect_orphans(const struct topic_offsets *topic, struct partition_offset_vec *doomed)
{
    if (topic == NULL) {
        return;
    }
    const struct cluster *cluster = topic->group->home->shard->broker->store->cluster;
    const struct topic *present = cluster_topic(cluster, topic->name);
    MAP_FOR_EACH (&topic->partitions, struct partition_offset, offset) {
        if (offset_is_orphan(offset, present)) {
            offset_doom(offset, doomed);
        }
    }
}

enum kafka_error offsets_remove(struct group_shard *home, struct partition_offset_vec *doomed)
{
    enum kafka_error error = KAFKA_NONE;
    size_t batch_bytes = 0;

    for (size_t i = 0; i < doomed->count; i++) {
        struct partition_offset *offset = doomed->items[i];
        offset->is_doomed = false;
        if (error != KAFKA_NONE) {
            continue;
        }
        struct offset_key key = {
            .group_id = offset->topic->group->id,
            .topic = offset->topic->name,
            .index = offset->index,
        };
        group_put_tombstone(home, &offset_key_layout, &key);
        batch_bytes += key.group_id.size + key.topic.size + TOMBSTONE_OVERHEAD_BYTES;
        if (batch_bytes >= TOMBSTONE_BATCH_BYTES || i + 1 == doomed->count) {
            error = shard_write(home->shard);
            batch_bytes = 0;
        }
    }
    VEC_FINI(doomed);
    return error;
}
