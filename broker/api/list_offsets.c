/* ListOffsets (key 2): the first and last offsets of partitions, and the offset of a time. */
#include "protocol/messages/list_offsets.h"

#include "broker/admin/selection.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "storage/log.h"

enum special_time {
    TIME_LATEST = -1,
    TIME_EARLIEST = -2,
    TIME_LARGEST = -3,
    TIME_EARLIEST_LOCAL = -4, /* These three are about tiered storage, where nothing is. */
    TIME_LATEST_TIERED = -5,
    TIME_EARLIEST_TO_UPLOAD = -6,
};

enum { REPLICA_CONSUMER = -1, REPLICA_DEBUGGER = -2 }; /* A debugger may ask a follower. */

enum { FIRST_WITH_OFFSET_NOT_AVAILABLE = 5 };

/* Searches by time read records. After this much, other clients have their turn. */
enum { TURN_BYTES = 8 << 20 };

struct listing {
    struct request *request;
    struct selection selection;
    int32_t topic; /* These two say what is answered next. */
    int32_t partition;
    size_t examined_bytes; /* In this turn. */
};

static const struct log_match no_match = {-1, -1, -1};

static bool is_understood(int64_t timestamp, int16_t version)
{
    static const int16_t first_versions[] = {
        [-TIME_LARGEST] = 7,
        [-TIME_EARLIEST_LOCAL] = 8,
        [-TIME_LATEST_TIERED] = 9,
        [-TIME_EARLIEST_TO_UPLOAD] = 11,
    };
    return timestamp >= 0 ||
           (timestamp >= TIME_EARLIEST_TO_UPLOAD && version >= first_versions[-timestamp]);
}

/* The offset at which the log ends for whoever asks. */
static int64_t visible_end(const struct request *request, const struct list_offsets_req *req,
                           const struct partition *partition)
{
    if (req->replica_id != REPLICA_CONSUMER) {
        const struct replica *replica = partition_replica(partition, request->origin.node);
        return replica != NULL ? partition_replica_end(partition, replica)
                               : log_end_offset(partition->log);
    }
    return req->isolation_level == ISOLATION_COMMITTED ? partition_last_stable_offset(partition)
                                                       : partition->high_watermark;
}

/* Until a new leader's watermark has reached its own epoch, its predecessor may have shown a later
 * end, and consumers must never see the end move back. */
static bool is_end_in_doubt(const struct partition *partition)
{
    return partition->leader_epoch > 0 &&
           partition->high_watermark <
               log_end_of_epoch(partition->log, partition->leader_epoch - 1).end_offset;
}

static enum kafka_error search(const struct request *request, struct log *log, int64_t timestamp,
                               struct log_match *match)
{
    struct error error;
    int rc = timestamp == TIME_LARGEST ? log_find_max_timestamp(log, match, &error)
                                       : log_find_time(log, timestamp, match, &error);
    if (rc < 0) {
        logger_error(request->broker->runtime->logger, "searching %s by time: %s", log_name(log),
                     error.message);
        return KAFKA_STORAGE_ERROR;
    }
    return KAFKA_NONE;
}

static enum kafka_error look_up(struct listing *listing, const struct partition *partition,
                                int64_t timestamp, struct log_match *found)
{
    const struct request *request = listing->request;
    const struct list_offsets_req *req = request->req;
    if (timestamp == TIME_EARLIEST || timestamp == TIME_EARLIEST_LOCAL) {
        found->offset = log_start_offset(partition->log);
        found->leader_epoch = log_epoch_at(partition->log, found->offset);
        return KAFKA_NONE;
    }

    int64_t end = visible_end(request, req, partition);
    if (timestamp >= 0 || timestamp == TIME_LARGEST) {
        struct log_match match = no_match;
        enum kafka_error failure = search(request, partition->log, timestamp, &match);
        listing->examined_bytes += match.examined_bytes;
        if (failure != KAFKA_NONE) {
            return failure;
        }
        if (match.offset >= 0 && match.offset < end) {
            *found = match;
            return KAFKA_NONE;
        }
    }

    if (req->replica_id == REPLICA_CONSUMER && is_end_in_doubt(partition)) {
        return request->version >= FIRST_WITH_OFFSET_NOT_AVAILABLE ? KAFKA_OFFSET_NOT_AVAILABLE
                                                                   : KAFKA_LEADER_NOT_AVAILABLE;
    }
    if (timestamp == TIME_LATEST) {
        found->offset = end;
        found->leader_epoch = partition->leader_epoch;
    }
    return KAFKA_NONE;
}

/* Version 0 is from before records had timestamps. It lists the offsets at which segments begin,
 * and the end, going back from the last segment that was finished by the time. */
static struct int64_array list_boundaries(struct request *request,
                                          const struct list_offsets_req *req,
                                          const struct partition *partition,
                                          const struct list_offsets_req_partition *ask)
{
    struct log_boundary_list boundaries = {0};
    log_list_boundaries(partition->log, &boundaries);

    size_t count = ask->timestamp == TIME_EARLIEST ? 1 : boundaries.count;
    while (ask->timestamp >= 0 && count > 0 &&
           boundaries.items[count - 1].modified_ms > ask->timestamp) {
        count--;
    }

    int64_t end = visible_end(request, req, partition);
    struct int64_array offsets = {ARENA_ARRAY(request->arena, int64_t, count), 0};
    while (count > 0 && offsets.count < ask->max_offsets) {
        count--;
        int64_t offset = MIN(boundaries.items[count].offset, end);
        if (offsets.count == 0 || offset < offsets.items[offsets.count - 1]) {
            offsets.items[offsets.count++] = offset;
        }
    }
    VEC_FINI(&boundaries);
    return offsets;
}

static enum kafka_error answer_one(struct listing *listing,
                                   const struct selected_partition *selected,
                                   struct list_offsets_resp_partition *answer)
{
    struct request *request = listing->request;
    const struct list_offsets_req *req = request->req;
    const struct list_offsets_req_partition *ask = selected->ask;
    if (!request_may(request, ACL_DESCRIBE, ACL_TOPIC, selected->topic)) {
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    }
    if (selected->is_repeated && request->version > 0) {
        return KAFKA_INVALID_REQUEST;
    }
    if (!is_understood(ask->timestamp, request->version)) {
        return KAFKA_UNSUPPORTED_VERSION;
    }
    struct topic *topic = cluster_topic(request->broker->store->cluster, selected->topic);
    struct partition *partition = topic_partition(topic, ask->index);
    if (partition == NULL) {
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
    enum kafka_error refusal = partition_admit(partition, request, ask->current_leader_epoch,
                                               req->replica_id == REPLICA_DEBUGGER);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (request->version == 0) {
        answer->offsets = list_boundaries(request, req, partition, ask);
        return KAFKA_NONE;
    }

    struct log_match found = no_match;
    refusal = look_up(listing, partition, ask->timestamp, &found);
    answer->offset = found.offset;
    answer->timestamp = found.timestamp_ms;
    answer->leader_epoch = found.leader_epoch;
    return refusal;
}

static void answer_some(void *context)
{
    struct listing *listing = context;
    struct list_offsets_resp *resp = listing->request->resp;

    listing->examined_bytes = 0;
    for (; listing->topic < listing->selection.count; listing->topic++, listing->partition = 0) {
        const struct selected_topic *selected = &listing->selection.topics[listing->topic];
        struct list_offsets_resp_topic *topic = &resp->topics.items[listing->topic];
        for (; listing->partition < selected->count; listing->partition++) {
            if (listing->examined_bytes >= TURN_BYTES) {
                request_yield(listing->request, answer_some, listing);
                return;
            }
            struct list_offsets_resp_partition *slot = &topic->partitions.items[listing->partition];
            slot->error = answer_one(listing, &selected->partitions[listing->partition], slot);
        }
    }
}

void handle_list_offsets(struct request *request, const struct list_offsets_req *req,
                         struct list_offsets_resp *resp)
{
    struct selection selection = {0};
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct list_offsets_req_topic *topic = &req->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            const struct list_offsets_req_partition *ask = &topic->partitions.items[p];
            selection_add(&selection, topic->name, ask->index, ask);
        }
    }
    selection_finish(&selection, request->arena);

    resp->topics = list_offsets_resp_topic_array(request->arena, selection.count);
    for (int32_t t = 0; t < selection.count; t++) {
        const struct selected_topic *selected = &selection.topics[t];
        struct list_offsets_resp_topic *topic = &resp->topics.items[t];
        topic->name = selected->name;
        topic->partitions = list_offsets_resp_partition_array(request->arena, selected->count);
        for (int32_t p = 0; p < selected->count; p++) {
            struct list_offsets_resp_partition *slot = &topic->partitions.items[p];
            slot->index = selected->partitions[p].index;
            slot->error = KAFKA_REQUEST_TIMED_OUT; /* It stays if the request is abandoned. */
        }
    }
    struct listing *listing = ARENA_NEW(request->arena, struct listing);
    *listing = (struct listing){request, selection};
    answer_some(listing);
}

void fail_list_offsets(struct request *request, const struct list_offsets_req *req,
                       struct list_offsets_resp *resp, enum kafka_error error)
{
    resp->topics = list_offsets_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct list_offsets_req_topic *ask = &req->topics.items[t];
        struct list_offsets_resp_topic *topic = &resp->topics.items[t];
        topic->name = ask->name;
        topic->partitions =
            list_offsets_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p].index = ask->partitions.items[p].index;
            topic->partitions.items[p].error = error;
        }
    }
}
