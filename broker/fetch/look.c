/* broker/fetch/look.c: finds what each partition of a fetch has to offer. */
#include "broker/cluster/cluster.h"
#include "broker/fetch/fetch.h"
#include "broker/security/authorizer.h"
#include "broker/security/throttle.h"
#include "broker/store.h"

enum {
    FIRST_WITH_BATCHES = 4,
    FIRST_WITH_FOLLOWERS = 11,
};

struct look {
    const struct fetch *fetch;
    size_t room_bytes;
    size_t found_bytes;
    bool is_urgent; /* Waiting would not help. */

    struct bytes topic_key; /* Of the last lookup, which the next entry often repeats. */
    struct topic *topic;
};

static struct topic *find_topic(struct look *look, const struct fetch_entry *entry)
{
    const struct cluster *cluster = look->fetch->request->broker->store->cluster;
    struct bytes key = fetch_entry_topic(entry);

    if (look->topic_key.data == NULL || !bytes_equal(key, look->topic_key)) {
        look->topic_key = key;
        look->topic = map_get(
            entry->session->uses_topic_ids ? &cluster->topics_by_id : &cluster->topics, key);
    }
    return look->topic;
}

/* A session goes on knowing a topic id by its name after the topic has been deleted. */
static enum kafka_error check_topic_id(const struct look *look, struct fetch_entry *entry,
                                       const struct topic *topic)
{
    if (topic != NULL) {
        if (entry->session->id != 0 && entry->topic_name.data == NULL) {
            entry->topic_name = str_clone(topic->name);
        }
        return KAFKA_NONE;
    }
    if (entry->topic_name.data == NULL) {
        return KAFKA_UNKNOWN_TOPIC_ID;
    }
    return cluster_topic(look->fetch->request->broker->store->cluster, entry->topic_name) != NULL
               ? KAFKA_INCONSISTENT_TOPIC_ID
               : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

/* Where the addressed broker's copy ends. */
static int64_t local_end(const struct request *request, const struct partition *partition)
{
    const struct replica *replica = partition_replica(partition, request->origin.node);
    return replica != NULL ? partition_replica_end(partition, replica)
                           : log_end_offset(partition->log);
}

/* NO_NODE unless a follower stands in the client's rack and the leader does not. */
static int32_t nearer_replica(const struct fetch *fetch, const struct partition *partition,
                              int64_t offset)
{
    const struct request *request = fetch->request;
    struct str rack = fetch->req->rack;

    if (rack.size == 0 || !request->broker->config->rack_aware_fetch || partition->leader == NULL ||
        request->origin.node != partition->leader || str_equal(partition->leader->rack, rack) ||
        offset < log_start_offset(partition->log)) {
        return NO_NODE;
    }
    int32_t best_id = NO_NODE;
    int64_t best_end_offset = offset - 1;
    for (size_t i = 0; i < partition->replicas.count; i++) {
        const struct replica *replica = &partition->replicas.items[i];
        int64_t end_offset = partition_replica_end(partition, replica);
        if (replica->in_sync && str_equal(replica->node->rack, rack) &&
            end_offset > best_end_offset) {
            best_id = replica->node->id;
            best_end_offset = end_offset;
        }
    }
    return best_id;
}

/* A client that has read records which a new leader has dropped learns where the logs part. */
static enum kafka_error check_divergence(struct fetch_entry *entry)
{
    const struct fetch_req_partition *ask = &entry->ask;
    const struct log *log = entry->finding.partition->log;
    if (ask->last_fetched_epoch < 0) {
        return KAFKA_NONE;
    }
    struct log_epoch_end end = log_end_of_epoch(log, ask->last_fetched_epoch);
    if (end.end_offset < 0 || ask->offset < log_start_offset(log)) {
        return KAFKA_OFFSET_OUT_OF_RANGE;
    }
    if (end.epoch < ask->last_fetched_epoch || end.end_offset < ask->offset) {
        entry->finding.answer.diverging_epoch =
            (struct fetch_resp_epoch_end){end.epoch, end.end_offset};
    }
    return KAFKA_NONE;
}

static enum kafka_error read_records(struct look *look, struct fetch_entry *entry)
{
    const struct fetch *fetch = look->fetch;
    struct fetch_finding *finding = &entry->finding;
    struct error error;

    struct log_query query = {
        .offset = entry->ask.offset,
        .end_offset = fetch->req->isolation_level == ISOLATION_COMMITTED
                          ? finding->answer.last_stable_offset
                          : finding->answer.high_watermark,
        .max_bytes = MIN((size_t)MAX(entry->ask.max_bytes, 0), look->room_bytes),
        .at_least_one = look->found_bytes == 0,
    };
    if (log_read(finding->partition->log, query, &finding->range, &error) < 0) {
        return partition_report(finding->partition, &error);
    }
    look->found_bytes += finding->range.size_bytes;
    look->room_bytes -= MIN(finding->range.size_bytes, look->room_bytes);
    look->is_urgent |=
        finding->range.size_bytes > 0 && finding->range.end_offset < query.end_offset;
    return KAFKA_NONE;
}

static enum kafka_error look_at(struct look *look, struct fetch_entry *entry)
{
    const struct request *request = look->fetch->request;
    const struct fetch_req_partition *ask = &entry->ask;
    struct fetch_resp_partition *answer = &entry->finding.answer;

    struct topic *topic = find_topic(look, entry);
    enum kafka_error refusal =
        entry->session->uses_topic_ids ? check_topic_id(look, entry, topic) : KAFKA_NONE;
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (!request_may(request, ACL_READ, ACL_TOPIC,
                     topic != NULL ? topic->name : bytes_str(fetch_entry_topic(entry)))) {
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    }
    struct partition *partition = entry->finding.partition = topic_partition(topic, ask->index);
    if (partition == NULL) {
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
    refusal = partition_admit(partition, request, MAX(ask->current_leader_epoch, ANY_EPOCH),
                              request->version >= FIRST_WITH_FOLLOWERS);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (request->version < FIRST_WITH_BATCHES && !topic->config.message_downconversion_enable) {
        return KAFKA_UNSUPPORTED_VERSION;
    }

    int64_t end_offset = local_end(request, partition);
    answer->high_watermark = MIN(partition->high_watermark, end_offset);
    answer->last_stable_offset = MIN(partition_last_stable_offset(partition), end_offset);
    answer->log_start_offset = log_start_offset(partition->log);
    answer->preferred_replica = nearer_replica(look->fetch, partition, ask->offset);
    refusal = check_divergence(entry);
    if (refusal != KAFKA_NONE || answer->preferred_replica != NO_NODE ||
        answer->diverging_epoch.end_offset >= 0) {
        look->is_urgent = true;
        return refusal;
    }
    if (ask->offset < answer->log_start_offset || ask->offset > end_offset) {
        return KAFKA_OFFSET_OUT_OF_RANGE;
    }
    return read_records(look, entry);
}

bool fetch_look(const struct fetch *fetch)
{
    const struct fetch_req *req = fetch->req;
    int32_t limit_bytes = MIN(req->max_bytes, fetch->request->broker->config->fetch_max_bytes);
    if (UNLIKELY(throttle_is_needed(fetch->request->broker))) {
        int32_t allowed_bytes = throttle_fetch_limit(fetch->request);
        limit_bytes = MIN(limit_bytes, allowed_bytes);
    }
    struct look look = {
        .fetch = fetch,
        .room_bytes = (size_t)MAX(limit_bytes, 0),
        .is_urgent = list_is_empty(&fetch->session->entries),
    };

    LIST_FOR_EACH (&fetch->session->entries, struct fetch_entry, link, entry) {
        struct fetch_resp_partition *answer = &entry->finding.answer;
        entry->finding.partition = NULL;
        *answer = fetch_resp_partition_defaults;

        enum kafka_error refusal = look_at(&look, entry);
        if (refusal != KAFKA_NONE) {
            *answer = fetch_resp_partition_defaults;
            answer->error = refusal;
            answer->high_watermark = -1;
            look.is_urgent = true;
        }
        answer->index = entry->ask.index;
    }
    return look.is_urgent || (int64_t)look.found_bytes >= MIN(req->min_bytes, limit_bytes);
}
