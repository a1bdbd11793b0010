/* CreateTopics (key 19): makes topics, which are ready for use when the reply leaves. */
#include "protocol/messages/create_topics.h"

#include "broker/admin/config_report.h"
#include "broker/admin/creation.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/security/authorizer.h"
#include "broker/security/throttle.h"
#include "broker/store.h"

static void describe_plan(struct request *request, const struct topic_plan *plan,
                          struct create_topics_resp_topic *answer)
{
    answer->id = plan->id;
    if (!request_could(request, ACL_DESCRIBE_CONFIGS, ACL_TOPIC, answer->name)) {
        answer->config_error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        return;
    }
    answer->partition_count = plan->partition_count;
    answer->replication_factor = plan->replication_factor;

    struct config_report report = {request->broker->config, SCOPE_TOPIC, plan->settings,
                                   .is_of_new_topic = true};
    struct describe_configs_resp_config_array configs = config_report(&report, request->arena);
    answer->configs = create_topics_resp_config_array(request->arena, configs.count);
    for (int32_t i = 0; i < configs.count; i++) {
        const struct describe_configs_resp_config *config = &configs.items[i];
        answer->configs.items[i] = (struct create_topics_resp_config){
            config->name, config->value, config->read_only, config->source, config->is_sensitive};
    }
}

/* Returns the number of partitions that passed the checks but were not created. */
static int32_t create_one(struct request *request, const struct create_topics_req_topic *ask,
                          bool validate_only, int64_t pending_partitions,
                          struct create_topics_resp_topic *answer)
{
    struct topic_plan plan;
    struct settings settings = {0};
    struct error error = {0};

    if (!request_may_create_topic(request, ask->name)) {
        answer->error = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        answer->error_message = STR(WORDING_OF_DENIAL);
        return 0;
    }
    answer->error = fault_for_topic(request, ask->name, NO_PARTITION);
    if (answer->error != KAFKA_NONE) {
        answer->error_message = STR(WORDING_OF_FAULT);
        return 0;
    }
    answer->error = creation_plan(request, ask, pending_partitions, &plan, &settings, &error);
    if (answer->error == KAFKA_NONE && !throttle_admit_mutation(request, plan.partition_count)) {
        answer->error = error_set(&error, KAFKA_THROTTLING_QUOTA_EXCEEDED, WORDING_OF_THROTTLING);
    }
    if (answer->error == KAFKA_NONE && !validate_only) {
        struct topic *topic;
        answer->error = topic_create(request->broker->store->cluster, &plan, &topic);
        error_format(&error, WORDING_OF_METADATA_FAILURE);
    }

    bool passed = answer->error == KAFKA_NONE;
    answer->error_message = passed ? STR_NULL : wording_of(request, &error);
    if (passed) {
        describe_plan(request, &plan, answer);
    }
    if (passed && !validate_only) {
        request_await_metadata(request, &answer->error);
    }
    settings_fini(&settings);
    return passed && validate_only ? plan.partition_count : 0;
}

static void refuse_all(struct request *request, const struct create_topics_req *req,
                       struct create_topics_resp *resp, enum kafka_error error, struct str message)
{
    resp->topics = create_topics_resp_topic_array(request->arena, req->topics.count);
    for (int32_t i = 0; i < req->topics.count; i++) {
        resp->topics.items[i].name = req->topics.items[i].name;
        resp->topics.items[i].error = error;
        resp->topics.items[i].error_message = message;
    }
}

static bool is_too_large(const struct broker_config *config, const struct create_topics_req *req)
{
    int64_t total = 0;
    for (int32_t i = 0; i < req->topics.count; i++) {
        total += MAX(creation_partition_count(config, &req->topics.items[i]), 1);
    }
    return total > CREATION_MAX_PARTITIONS;
}

void handle_create_topics(struct request *request, const struct create_topics_req *req,
                          struct create_topics_resp *resp)
{
    if (is_too_large(request->broker->config, req)) {
        refuse_all(request, req, resp, KAFKA_POLICY_VIOLATION,
                   arena_format(request->arena, "One request may add at most %d partitions.",
                                CREATION_MAX_PARTITIONS));
        return;
    }

    struct map answers = {0};
    resp->topics = create_topics_resp_topic_array(request->arena, req->topics.count);
    resp->topics.count = 0;
    for (int32_t i = 0; i < req->topics.count; i++) {
        struct str name = req->topics.items[i].name;
        struct create_topics_resp_topic *answer = map_get(&answers, str_bytes(name));
        if (answer != NULL) {
            answer->error = KAFKA_INVALID_REQUEST;
            answer->error_message = STR(WORDING_OF_REPEATED_TOPIC);
        } else {
            answer = &resp->topics.items[resp->topics.count++];
            answer->name = name;
            map_put(&answers, str_bytes(name), answer);
        }
    }

    int64_t pending_partitions = 0;
    for (int32_t i = 0; i < req->topics.count; i++) {
        const struct create_topics_req_topic *ask = &req->topics.items[i];
        struct create_topics_resp_topic *answer = map_get(&answers, str_bytes(ask->name));
        if (answer->error == KAFKA_NONE) {
            pending_partitions +=
                create_one(request, ask, req->validate_only, pending_partitions, answer);
        }
    }
    map_fini(&answers);
}

void fail_create_topics(struct request *request, const struct create_topics_req *req,
                        struct create_topics_resp *resp, enum kafka_error error)
{
    refuse_all(request, req, resp, error, wording_of_code(error));
}
