/* broker/cluster/replay.c: builds the cluster from its metadata log at the start. */
#include "broker/cluster/internal.h"
#include "broker/security/access.h"
#include "broker/store.h"
#include "protocol/codec.h"

struct stored_topic {
    struct topic_key key;
    struct topic_value value;
};

struct replay {
    struct cluster *cluster;
    struct metadata_snapshot snapshot;
    struct cluster_value identity; /* The id is empty in a new directory. */
    struct map topics;             /* By name. */
    struct map deleted_ids;
};

static int decode(struct replay *replay, const struct message_layout *layout, struct bytes stored,
                  void *message, struct error *error)
{
    return message_decode_prefixed(layout, stored, &replay->snapshot.arena, message, error);
}

static int take_topic(struct replay *replay, const struct metadata_entry *entry,
                      struct error *error)
{
    struct stored_topic *topic = ARENA_NEW(&replay->snapshot.arena, struct stored_topic);
    int rc = decode(replay, &topic_key_layout, entry->key, &topic->key, error);
    if (rc == 0 && entry->value.data == NULL) {
        map_put(&replay->deleted_ids, BYTES_OF(topic->key.id), topic);
    } else if (rc == 0) {
        rc = decode(replay, &topic_value_layout, entry->value, &topic->value, error);
        if (rc == 0) {
            /* If damage has taken a deletion, the later topic of that name is the one. */
            map_put(&replay->topics, str_bytes(topic->value.name), topic);
        }
    }
    return rc;
}

static int take_settings(struct replay *replay, const struct metadata_entry *entry,
                         struct error *error)
{
    struct settings_key key;
    struct settings_value value;

    int rc = decode(replay, &settings_key_layout, entry->key, &key, error);
    if (rc == 0 && entry->value.data != NULL &&
        (rc = decode(replay, &settings_value_layout, entry->value, &value, error)) == 0) {
        cluster_apply_settings(replay->cluster, &key, &value);
    }
    return rc;
}

static int take_entry(struct replay *replay, const struct metadata_entry *entry,
                      struct error *error)
{
    struct producer_ids_value producer_ids;
    struct schema_ids_value schema_ids;
    int rc;

    switch (message_prefix(entry->key)) {
    case CLUSTER_KEY_TYPE:
        return decode(replay, &cluster_value_layout, entry->value, &replay->identity, error);
    case TOPIC_KEY_TYPE:
        return take_topic(replay, entry, error);
    case SETTINGS_KEY_TYPE:
        return take_settings(replay, entry, error);
    case SCHEMA_IDS_KEY_TYPE:
        rc = decode(replay, &schema_ids_value_layout, entry->value, &schema_ids, error);
        replay->cluster->stored_schema_id = rc == 0 ? schema_ids.highest : 0;
        return rc;
    case PRODUCER_IDS_KEY_TYPE:
        rc = decode(replay, &producer_ids_value_layout, entry->value, &producer_ids, error);
        if (rc == 0) {
            replay->cluster->next_producer_id = producer_ids.limit;
            replay->cluster->producer_id_limit = producer_ids.limit;
        }
        return rc;
    default:
        return access_replay(replay->cluster->broker->store->access, entry, &replay->snapshot.arena,
                             error);
    }
}

static int settle_identity(struct replay *replay, struct error *error)
{
    struct cluster *cluster = replay->cluster;
    const struct broker_config *config = cluster->broker->config;
    struct cluster_value identity = replay->identity;
    const char *path = storage_path(cluster->storage);
    struct uuid_text random_id = uuid_base64(uuid_random(cluster->broker->runtime->random));

    if (identity.id.size == 0) {
        identity.id =
            config->cluster_id.data != NULL ? config->cluster_id : str_from(random_id.text);
    } else if (config->cluster_id.data != NULL && !str_equal(identity.id, config->cluster_id)) {
        return error_set(error, -EINVAL,
                         "%s belongs to cluster %.*s, not %s; leave the cluster id out, or choose "
                         "another --data-dir",
                         path, STR_ARG(identity.id), config->cluster_id.data);
    }
    if (config->brokers < identity.broker_count) {
        return error_set(
            error, -EINVAL,
            "%s has replicas on %d brokers; start with --brokers %d or more, or choose "
            "another --data-dir",
            path, identity.broker_count, identity.broker_count);
    }
    cluster->id = str_clone(identity.id);
    if (config->brokers == identity.broker_count) {
        return 0;
    }
    identity.broker_count = config->brokers;
    return metadata_log_write(cluster->metadata,
                              (struct metadata_record){&cluster_key_layout, &cluster_key_defaults,
                                                       &cluster_value_layout, &identity},
                              error);
}

static int check_topic(const struct cluster *cluster, const struct topic_value *value,
                       struct error *error)
{
    bool is_sound = topic_name_problem(value->name) == NULL && value->partitions.count > 0;
    for (int32_t p = 0; is_sound && p < value->partitions.count; p++) {
        struct int8_array replicas = value->partitions.items[p].replicas;
        is_sound = replicas.count > 0;
        for (int32_t r = 0; r < replicas.count; r++) {
            is_sound &= replicas.items[r] >= 0 && replicas.items[r] < cluster->broker->nodes.count;
        }
    }
    return is_sound ? 0
                    : error_set(error, -EBADMSG,
                                "the metadata of topic %.*s does not fit %d brokers; try a larger "
                                "--brokers",
                                STR_ARG(value->name), cluster->broker->nodes.count);
}

static bool was_deleted(void *context, struct uuid topic_id)
{
    return map_get(context, BYTES_OF(topic_id)) != NULL;
}

int cluster_replay(struct cluster *cluster, struct error *error)
{
    struct replay replay = {.cluster = cluster};

    int rc = metadata_log_read(cluster->metadata, &replay.snapshot, error);
    MAP_FOR_EACH (&replay.snapshot.entries, struct metadata_entry, entry) {
        rc = rc < 0 ? rc : take_entry(&replay, entry, error);
    }
    if (rc < 0) {
        error_prefix(error, "reading the metadata in %s", storage_path(cluster->storage));
        goto out;
    }
    rc = settle_identity(&replay, error);
    if (rc == 0 && cluster_claim_schema_id(cluster, cluster->stored_schema_id) != KAFKA_NONE) {
        rc = error_set(error, -EIO, "the highest schema id could not be stored");
    }
    MAP_FOR_EACH (&replay.topics, struct stored_topic, topic) {
        if (rc == 0 && (rc = check_topic(cluster, &topic->value, error)) == 0) {
            topic_apply(cluster, topic->key.id, &topic->value);
        }
    }
    if (rc == 0) {
        rc = storage_reconcile(cluster->storage,
                               (struct deleted_topics){was_deleted, &replay.deleted_ids}, error);
    }

out:
    map_fini(&replay.topics);
    map_fini(&replay.deleted_ids);
    metadata_snapshot_fini(&replay.snapshot);
    return rc;
}
