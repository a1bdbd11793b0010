/* DescribeProducers (key 61): the producers that partitions remember. */
#include "protocol/messages/describe_producers.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "protocol/codec.h"
#include "storage/log.h"

static struct describe_producers_resp_producer_array list_producers(struct arena *arena,
                                                                    struct log *log)
{
    struct log_producer_list known = {0};
    log_list_producers(log, &known);

    struct describe_producers_resp_producer_array producers =
        describe_producers_resp_producer_array(arena, (int32_t)known.count);
    for (size_t i = 0; i < known.count; i++) {
        const struct log_producer *producer = &known.items[i];
        producers.items[i] = (struct describe_producers_resp_producer){
            .producer_id = producer->id,
            .producer_epoch = producer->epoch,
            .last_sequence = producer->last_sequence,
            .last_timestamp = producer->last_timestamp_ms,
            .coordinator_epoch = producer->coordinator_epoch,
            .txn_start_offset = producer->transaction_first_offset,
        };
    }
    VEC_FINI(&known);
    return producers;
}

static enum kafka_error describe(struct request *request, struct str name,
                                 struct describe_producers_resp_partition *answer)
{
    const char *problem = topic_name_problem(name);
    if (problem != NULL) {
        answer->error_message = str_from(problem);
        return KAFKA_INVALID_TOPIC_EXCEPTION;
    }
    if (!request_may(request, ACL_READ, ACL_TOPIC, name)) {
        answer->error_message = STR(WORDING_OF_DENIAL);
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    }
    struct topic *topic = cluster_topic(request->broker->store->cluster, name);
    if (topic == NULL) {
        answer->error_message = STR("There is no such topic.");
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
    /* Naming one crowded partition many times must not make a reply without bounds. */
    if (request->arena->used_bytes > 2 * (size_t)MESSAGE_MAX_ARENA_BYTES) {
        answer->error_message = STR("The reply is full: ask for fewer partitions at a time.");
        return KAFKA_INVALID_REQUEST;
    }

    struct partition *partition = topic_partition(topic, answer->index);
    enum kafka_error refusal = partition != NULL
                                   ? partition_admit(partition, request, ANY_EPOCH, true)
                                   : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    if (refusal == KAFKA_NONE) {
        answer->producers = list_producers(request->arena, partition->log);
    }
    return refusal;
}

void handle_describe_producers(struct request *request, const struct describe_producers_req *req,
                               struct describe_producers_resp *resp)
{
    fail_describe_producers(request, req, resp, KAFKA_NONE);

    for (int32_t t = 0; t < resp->topics.count; t++) {
        struct describe_producers_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            struct describe_producers_resp_partition *slot = &topic->partitions.items[p];
            slot->error = describe(request, topic->name, slot);
        }
    }
}

void fail_describe_producers(struct request *request, const struct describe_producers_req *req,
                             struct describe_producers_resp *resp, enum kafka_error error)
{
    resp->topics = describe_producers_resp_topic_array(request->arena, req->topics.count);

    for (int32_t t = 0; t < req->topics.count; t++) {
        struct int32_array indexes = req->topics.items[t].partitions;
        struct describe_producers_resp_topic *topic = &resp->topics.items[t];
        topic->name = req->topics.items[t].name;
        topic->partitions = describe_producers_resp_partition_array(request->arena, indexes.count);
        for (int32_t p = 0; p < indexes.count; p++) {
            topic->partitions.items[p].index = indexes.items[p];
            topic->partitions.items[p].error = error;
        }
    }
}
