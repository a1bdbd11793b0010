/* Produce (key 0): validates batches and stages them. The sender's cluster_commit writes them. */
#include "protocol/messages/produce.h"

#include "broker/admin/hints.h"
#include "broker/api/handlers.h"
#include "broker/cluster/ack.h"
#include "broker/cluster/append.h"
#include "broker/control/traffic.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "broker/txn/transactions.h"
#include "protocol/records/validate.h"

enum {
    FIRST_WITH_STORAGE_ERROR = 4,
    FIRST_WITH_LEADER_HINTS = 10,
    FIRST_WITH_ABORTABLE = 11,
    FIRST_WITH_TRANSACTIONS_V2 = 12,
    FIRST_WITH_TOPIC_IDS = 13,
};

struct produce {
    struct request *request;
    const struct produce_req *req;
    int64_t now_ms;
    bool has_added_partition; /* To a transaction. */
    struct leader_hints hints;
};

/* One partition's batch, from staging to its answer. */
struct write {
    struct append append;
    struct request *request;
    struct partition *partition;
    struct produce_resp_partition *answer;
    struct produced produced;
};

struct write_ack {
    struct ack ack;
    struct write *write;
};

static void refuse(struct request *request, struct produce_resp_partition *answer,
                   enum kafka_error error)
{
    const struct produce_req *req = request->req;
    bool is_understood =
        error != KAFKA_STORAGE_ERROR || request->version >= FIRST_WITH_STORAGE_ERROR;

    answer->error = is_understood ? error : KAFKA_NOT_LEADER_OR_FOLLOWER;
    if (req->acks == ACKS_NONE) {
        /* Nothing else would make the client look at its metadata again. */
        request_hang_up(request, "a Produce with acks=0 failed with %s", kafka_error_name(error));
    }
}

/* The records are in the log whatever the outcome, so the offset stays in the answer. */
static void on_acked(struct ack *ack, enum kafka_error error)
{
    struct write *write = CONTAINER_OF(ack, struct write_ack, ack)->write;
    if (error != KAFKA_NONE) {
        refuse(write->request, write->answer, error);
    }
    request_release(write->request);
}

static void on_committed(struct append *append, enum kafka_error error)
{
    struct write *write = CONTAINER_OF(append, struct write, append);
    struct request *request = write->request;
    const struct produce_req *req = request->req;

    if (UNLIKELY(error != KAFKA_NONE)) {
        refuse(request, write->answer, error);
        request_release(request);
        return;
    }
    if (!append->is_duplicate) {
        traffic_note_append(request, write->partition, append->base_offset, &write->produced);
    }
    write->answer->base_offset = append->base_offset;
    write->answer->append_time_ms = append->append_time_ms;
    write->answer->log_start_offset = log_start_offset(write->partition->log);

    if (req->acks == ACKS_NONE || ack_is_ready(write->partition, append->end_offset, req->acks)) {
        request_release(request);
        return;
    }
    struct write_ack *wait = ARENA_NEW(request->arena, struct write_ack);
    wait->write = write;
    ack_start(&wait->ack, write->partition, append->end_offset, req->acks, req->timeout_ms,
              on_acked);
}

static struct produce_rules rules_for(const struct produce *produce,
                                      const struct topic_config *config)
{
    struct produce_rules rules = {
        .request_version = produce->request->version,
        .compacted = config->cleanup_compact,
        .append_time = config->message_timestamp_type == TOPIC_LOG_APPEND_TIME,
        .now_ms = produce->now_ms,
        .before_max_ms = config->message_timestamp_before_max_ms,
        .after_max_ms = config->message_timestamp_after_max_ms,
        .max_batch_bytes = config->max_message_bytes,
        .max_decompressed_bytes = config->max_decompressed_message_bytes,
        .recompress = config->compression_type != TOPIC_CODEC_PRODUCER,
    };
    if (rules.recompress) {
        const int32_t levels[TOPIC_CODEC_PRODUCER] = {
            [TOPIC_CODEC_GZIP] = config->compression_gzip_level,
            [TOPIC_CODEC_LZ4] = config->compression_lz4_level,
            [TOPIC_CODEC_ZSTD] = config->compression_zstd_level,
        };
        rules.target = (struct compression){(enum codec)config->compression_type,
                                            levels[config->compression_type]};
    }
    return rules;
}

static void report_validation(struct request *request, const struct validation *validation,
                              struct produce_resp_partition *answer)
{
    answer->error_message = validation->message;
    answer->record_errors =
        produce_resp_rejection_array(request->arena, validation->record_error_count);
    for (int32_t i = 0; i < validation->record_error_count; i++) {
        answer->record_errors.items[i] = (struct produce_resp_rejection){
            validation->record_errors[i].index, validation->record_errors[i].message};
    }
}

static enum kafka_error join_transaction(struct produce *produce, struct partition *partition,
                                         struct batch_producer producer)
{
    int16_t version = produce->request->version;
    enum admission admission = ADMISSION_VERIFY;
    if (produce->req->transactional_id.data == NULL && !request_is_unrestricted(produce->request)) {
        return KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
    }
    if (version >= FIRST_WITH_ABORTABLE) {
        admission =
            version >= FIRST_WITH_TRANSACTIONS_V2 ? ADMISSION_ADD : ADMISSION_VERIFY_ABORTABLE;
    }
    enum kafka_error refusal = transactions_admit(produce->request->broker->store->transactions,
                                                  produce->req->transactional_id, producer.id,
                                                  producer.epoch, partition, admission);
    produce->has_added_partition |= refusal == KAFKA_NONE && admission == ADMISSION_ADD;
    return refusal;
}

static enum kafka_error stage(struct produce *produce, struct partition *partition,
                              const struct validation *valid, struct produce_resp_partition *answer)
{
    struct request *request = produce->request;
    enum log_origin origin = LOG_FROM_CLIENT;
    struct error error;

    if (batch_is_transactional(&valid->header)) {
        enum kafka_error refusal = join_transaction(produce, partition, valid->header.producer);
        if (refusal != KAFKA_NONE) {
            answer->error_message = admission_refusal_text(refusal);
            return refusal;
        }
        origin = request->version >= FIRST_WITH_TRANSACTIONS_V2 ? LOG_FROM_CLIENT_V2 : origin;
    }

    struct write *write = arena_take(request->arena, sizeof *write);
    *write = (struct write){{.committed = on_committed}, request, partition, answer};
    write->produced = (struct produced){valid->header.record_count, valid->header.size_bytes,
                                        valid->plain_bytes, valid->extra_units};
    enum kafka_error refusal =
        partition_stage(partition, valid->batch, &valid->header, origin, &write->append, &error);
    if (refusal == KAFKA_NONE) {
        request_hold(request);
    } else if (refusal != KAFKA_RECORD_LIST_TOO_LARGE) {
        answer->log_start_offset = log_start_offset(partition->log);
        answer->error_message = arena_copy_str(request->arena, str_from(error.message));
    }
    return refusal;
}

static enum kafka_error write_partition(struct produce *produce, struct partition *partition,
                                        struct records records,
                                        struct produce_resp_partition *answer)
{
    struct request *request = produce->request;
    int16_t acks = produce->req->acks;
    if (partition == NULL) {
        return KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
    }
    if (acks != ACKS_ALL && acks != ACKS_NONE && acks != ACKS_LEADER) {
        return KAFKA_INVALID_REQUIRED_ACKS;
    }
    if (partition->topic->is_internal) {
        return KAFKA_INVALID_TOPIC_EXCEPTION;
    }
    enum kafka_error refusal = partition_admit(partition, request, ANY_EPOCH, false);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    if (acks == ACKS_ALL && !partition_has_enough_replicas(partition)) {
        answer->log_start_offset = log_start_offset(partition->log);
        return KAFKA_NOT_ENOUGH_REPLICAS;
    }

    struct produce_rules rules = rules_for(produce, &partition->topic->config);
    struct validation validation;
    refusal = validate_records((uint8_t *)records.data, records.size, &rules,
                               &request->broker->codecs, request->arena, &validation);
    if (refusal != KAFKA_NONE) {
        report_validation(request, &validation, answer);
        answer->log_start_offset =
            validation.reports_log_start ? log_start_offset(partition->log) : -1;
        return refusal;
    }
    return validation.batch != NULL ? stage(produce, partition, &validation, answer) : KAFKA_NONE;
}

static void write_topic(struct produce *produce, const struct produce_req_topic *ask,
                        struct produce_resp_topic *answers)
{
    struct request *request = produce->request;
    const struct cluster *cluster = request->broker->store->cluster;
    bool by_id = request->version >= FIRST_WITH_TOPIC_IDS;
    struct topic *topic =
        by_id ? cluster_topic_by_id(cluster, ask->id) : cluster_topic(cluster, ask->name);
    enum kafka_error verdict =
        topic == NULL && by_id ? KAFKA_UNKNOWN_TOPIC_ID
        : request_may(request, ACL_WRITE, ACL_TOPIC, by_id ? topic->name : ask->name)
            ? KAFKA_NONE
            : KAFKA_TOPIC_AUTHORIZATION_FAILED;

    for (int32_t p = 0; p < ask->partitions.count; p++) {
        struct produce_resp_partition *answer = &answers->partitions.items[p];
        struct partition *partition = topic_partition(topic, answer->index);
        enum kafka_error refusal =
            verdict != KAFKA_NONE
                ? verdict
                : write_partition(produce, partition, ask->partitions.items[p].records, answer);
        if (LIKELY(refusal == KAFKA_NONE)) {
            continue;
        }
        refuse(request, answer, refusal);
        if (request->version >= FIRST_WITH_LEADER_HINTS &&
            leader_hints_add(&produce->hints, partition, refusal)) {
            answer->current_leader =
                (struct produce_resp_leader){leader_id_of(partition), partition->leader_epoch};
        }
    }
}

static void list_asked(struct request *request, const struct produce_req *req,
                       struct produce_resp *resp)
{
    resp->topics = produce_resp_topic_array(request->arena, req->topics.count);
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct produce_req_topic *ask = &req->topics.items[t];
        struct produce_resp_topic *topic = &resp->topics.items[t];

        topic->name = ask->name;
        topic->id = ask->id;
        topic->partitions = produce_resp_partition_array(request->arena, ask->partitions.count);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            topic->partitions.items[p].index = ask->partitions.items[p].index;
            topic->partitions.items[p].base_offset = -1;
        }
    }
    if (req->acks == ACKS_NONE) {
        request->outcome = REQUEST_IS_SILENT;
    }
}

static void list_endpoints(struct request *request, const struct leader_hints *hints,
                           struct produce_resp *resp)
{
    resp->endpoints = produce_resp_endpoint_array(request->arena, hints->count);
    for (int32_t i = 0; i < hints->count; i++) {
        const struct node *node = hints->leaders[i];
        struct endpoint endpoint = request_endpoint(request, node);
        resp->endpoints.items[i] =
            (struct produce_resp_endpoint){node->id, endpoint.host, endpoint.port, node->rack};
    }
}

void handle_produce(struct request *request, const struct produce_req *req,
                    struct produce_resp *resp)
{
    struct produce produce; /* Not cleared as a whole, as the hints are large and seldom used. */
    produce.request = request;
    produce.req = req;
    produce.now_ms = clock_wall_ms(request->broker->runtime->clock);
    produce.has_added_partition = false;
    produce.hints.count = 0;

    list_asked(request, req, resp);
    for (int32_t t = 0; t < req->topics.count; t++) {
        write_topic(&produce, &req->topics.items[t], &resp->topics.items[t]);
    }
    if (produce.hints.count > 0) {
        list_endpoints(request, &produce.hints, resp);
    }
    if (produce.has_added_partition) {
        request_await_admission(request, req->transactional_id);
    }
}

void fail_produce(struct request *request, const struct produce_req *req, struct produce_resp *resp,
                  enum kafka_error error)
{
    list_asked(request, req, resp);
    for (int32_t t = 0; t < resp->topics.count; t++) {
        for (int32_t p = 0; p < resp->topics.items[t].partitions.count; p++) {
            refuse(request, &resp->topics.items[t].partitions.items[p], error);
        }
    }
}
