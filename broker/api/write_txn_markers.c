/* WriteTxnMarkers (key 27): ends a transaction in some partitions, without its coordinator.
 *
 * Our own coordinator needs no request for that. This is how tools abort one that hangs. */
#include "protocol/messages/write_txn_markers.h"

#include "broker/api/handlers.h"
#include "broker/cluster/ack.h"
#include "broker/txn/ledger.h"

#include "broker/cluster/append.h"

enum { MARKER_TIMEOUT_MS = 30000 }; /* The request has no timeout of its own. */

/* A marker that is written and not yet committed. */
struct marker_wait {
    struct ack ack;
    struct request *request;
    enum kafka_error *error;
};

static void on_marker_acked(struct ack *ack, enum kafka_error error)
{
    struct marker_wait *wait = CONTAINER_OF(ack, struct marker_wait, ack);
    *wait->error = error;
    request_release(wait->request);
}

static void await_marker(struct request *request, struct partition *partition,
                         enum kafka_error *error)
{
    int64_t end_offset = log_end_offset(partition->log);
    if (!ack_is_ready(partition, end_offset, ACKS_ALL)) {
        struct marker_wait *wait = ARENA_NEW(request->arena, struct marker_wait);
        wait->request = request;
        wait->error = error;
        request_hold(request);
        ack_start(&wait->ack, partition, end_offset, ACKS_ALL, MARKER_TIMEOUT_MS, on_marker_acked);
    }
}

static enum kafka_error write_marker(struct request *request,
                                     const struct write_txn_markers_req_marker *ask,
                                     struct str topic,
                                     struct write_txn_markers_resp_partition *slot)
{
    struct partition *partition;
    enum kafka_error refusal = partition_for(request, topic, slot->index, ANY_EPOCH, &partition);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (ask->producer_id < 0 || ask->producer_epoch < 0) {
        return KAFKA_INVALID_REQUEST;
    }

    struct transaction_marker marker = {
        .producer_id = ask->producer_id,
        .producer_epoch = ask->producer_epoch,
        .coordinator_epoch = ask->coordinator_epoch,
        .commits = ask->commit,
        .bumps_epoch = ask->transaction_version >= TRANSACTION_PROTOCOL_V2,
    };
    refusal = partition_append_marker(partition, &marker);
    if (refusal == KAFKA_NONE) {
        await_marker(request, partition, &slot->error);
    }
    return refusal;
}

void handle_write_txn_markers(struct request *request, const struct write_txn_markers_req *req,
                              struct write_txn_markers_resp *resp)
{
    fail_write_txn_markers(request, req, resp, KAFKA_NONE);

    for (int32_t m = 0; m < resp->markers.count; m++) {
        struct write_txn_markers_resp_topic_array topics = resp->markers.items[m].topics;
        for (int32_t t = 0; t < topics.count; t++) {
            struct write_txn_markers_resp_topic *topic = &topics.items[t];
            for (int32_t p = 0; p < topic->partitions.count; p++) {
                struct write_txn_markers_resp_partition *slot = &topic->partitions.items[p];
                slot->error = write_marker(request, &req->markers.items[m], topic->name, slot);
            }
        }
    }
}

void fail_write_txn_markers(struct request *request, const struct write_txn_markers_req *req,
                            struct write_txn_markers_resp *resp, enum kafka_error error)
{
    struct arena *arena = request->arena;
    resp->markers = write_txn_markers_resp_marker_array(arena, req->markers.count);

    for (int32_t m = 0; m < req->markers.count; m++) {
        const struct write_txn_markers_req_marker *ask = &req->markers.items[m];
        struct write_txn_markers_resp_marker *answer = &resp->markers.items[m];
        answer->producer_id = ask->producer_id;
        answer->topics = write_txn_markers_resp_topic_array(arena, ask->topics.count);

        for (int32_t t = 0; t < ask->topics.count; t++) {
            struct int32_array indexes = ask->topics.items[t].partitions;
            struct write_txn_markers_resp_topic *topic = &answer->topics.items[t];
            topic->name = ask->topics.items[t].name;
            topic->partitions = write_txn_markers_resp_partition_array(arena, indexes.count);
            for (int32_t p = 0; p < indexes.count; p++) {
                topic->partitions.items[p].index = indexes.items[p];
                topic->partitions.items[p].error = error;
            }
        }
    }
}
