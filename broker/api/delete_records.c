/* DeleteRecords (key 21): moves the start offset of partitions forward. */
#include "protocol/messages/delete_records.h"

#include "broker/api/handlers.h"
#include "broker/cluster/topic.h"
#include "broker/security/authorizer.h"
#include "storage/log.h"

enum { OFFSET_MEANS_END = -1 };

static enum kafka_error trim(struct request *request, struct str topic,
                             const struct delete_records_req_partition *ask,
                             struct delete_records_resp_partition *answer)
{
    if (!request_may(request, ACL_DELETE, ACL_TOPIC, topic)) {
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    }
    struct partition *partition;
    enum kafka_error refusal = partition_for(request, topic, ask->index, ANY_EPOCH, &partition);
    if (partition == NULL) {
        return refusal;
    }
    if (partition->topic->is_internal) {
        return KAFKA_INVALID_TOPIC_EXCEPTION;
    }
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    const struct topic_config *config = &partition->topic->config;
    if (config->cleanup_compact && !config->cleanup_delete) {
        return KAFKA_POLICY_VIOLATION;
    }
    int64_t offset = ask->offset == OFFSET_MEANS_END ? partition->high_watermark : ask->offset;
    if (offset < 0 || offset > partition->high_watermark) {
        return KAFKA_OFFSET_OUT_OF_RANGE;
    }

    partition_advance_start(partition, offset);
    answer->low_watermark = log_start_offset(partition->log);
    /* Replying before the sync would let a crash bring deleted records back. */
    request_await_sync(request, partition->log, &answer->error);
    return KAFKA_NONE;
}

void handle_delete_records(struct request *request, const struct delete_records_req *req,
                           struct delete_records_resp *resp)
{
    fail_delete_records(request, req, resp, KAFKA_NONE);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct delete_records_req_topic *ask = &req->topics.items[t];
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            struct delete_records_resp_partition *answer =
                &resp->topics.items[t].partitions.items[p];
            answer->error = trim(request, ask->name, &ask->partitions.items[p], answer);
        }
    }
}

void fail_delete_records(struct request *request, const struct delete_records_req *req,
                         struct delete_records_resp *resp, enum kafka_error error)
{
    resp->topics = delete_records_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct delete_records_req_topic *ask = &req->topics.items[t];
        struct delete_records_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->partitions =
            delete_records_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p] =
                (struct delete_records_resp_partition){ask->partitions.items[p].index, -1, error};
        }
    }
}
