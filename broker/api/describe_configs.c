/* DescribeConfigs (key 32): the effective configs of topics, brokers and groups. */
#include "broker/admin/config_report.h"
#include "broker/admin/resource.h"
#include "broker/admin/wording.h"
#include "broker/api/handlers.h"

/* A few bytes of request make kilobytes of reply. */
enum { MAX_REPLY_MEMORY_BYTES = 512 << 20 };

/* Describing a broker takes a millisecond, in which nobody else is served. */
enum { MAX_BROKER_RESOURCES = 2 * CONFIG_MAX_BROKERS };

/* The broker's config as that node would have it. */
static struct broker_config *config_of_node(const struct request *request,
                                            const struct resource *resource)
{
    struct broker_config *config = broker_config_clone(request->broker->config);
    const struct node *node = resource->node;

    broker_config_update(config, &config->cluster, resource_settings(request, resource));
    if (request->broker->nodes.count > 1) {
        struct str id = arena_format(request->arena, "%d", node->id);
        settings_add(&config->fixed, (struct setting){STR("node.id"), id, SETTING_FLAG});
        if (node->rack.data != NULL) {
            settings_add(&config->fixed,
                         (struct setting){STR("broker.rack"), node->rack, SETTING_FLAG});
        }
    }
    return config;
}

static struct describe_configs_resp_config_array describe_logger(struct request *request)
{
    static const char *const levels[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    struct describe_configs_resp_config_array configs =
        describe_configs_resp_config_array(request->arena, 1);

    configs.items[0].name = STR("root");
    configs.items[0].value = str_from(levels[request->broker->runtime->logger->level]);
    configs.items[0].source = SOURCE_LOGGER;
    configs.items[0].read_only = true;
    return configs;
}

static void describe(struct request *request, const struct resource *resource,
                     struct config_report report, struct describe_configs_resp_resource *answer)
{
    struct broker_config *own = NULL;

    switch (resource->type) {
    case RESOURCE_TOPIC:
    case RESOURCE_GROUP:
        report.scope = resource->type == RESOURCE_TOPIC ? SCOPE_TOPIC : SCOPE_GROUP;
        report.overrides = resource_settings(request, resource);
        break;
    case RESOURCE_BROKER:
        report.scope = SCOPE_BROKER;
        report.only_cluster_wide = resource->node == NULL;
        if (resource->node != NULL) {
            own = config_of_node(request, resource);
        } else {
            own = broker_config_clone(report.broker);
            broker_config_update(own, &own->cluster, NULL);
        }
        report.broker = own;
        break;
    case RESOURCE_LOGGER:
        answer->configs = describe_logger(request);
        return;
    case RESOURCE_CLIENT_METRICS:
        return;
    }
    answer->configs = config_report(&report, request->arena);
    broker_config_free(own);
}

void handle_describe_configs(struct request *request, const struct describe_configs_req *req,
                             struct describe_configs_resp *resp)
{
    for (int32_t i = 0; i < req->resources.count; i++) {
        if (!resource_type_is_known(req->resources.items[i].type)) {
            fail_describe_configs(request, req, resp, KAFKA_INVALID_REQUEST);
            return;
        }
    }
    fail_describe_configs(request, req, resp, KAFKA_NONE);
    for (int32_t i = 0, broker_count = 0; i < req->resources.count; i++) {
        const struct describe_configs_req_resource *ask = &req->resources.items[i];
        struct describe_configs_resp_resource *answer = &resp->resources.items[i];
        struct resource resource;
        struct error error;

        if (request->arena->used_bytes > MAX_REPLY_MEMORY_BYTES ||
            (ask->type == RESOURCE_BROKER && ++broker_count > MAX_BROKER_RESOURCES)) {
            answer->error = error_set(&error, KAFKA_INVALID_REQUEST, "Ask for fewer at once.");
        } else {
            answer->error =
                resource_authorize(request, ACL_DESCRIBE_CONFIGS, ask->type, ask->name, &error);
        }
        if (answer->error == KAFKA_NONE) {
            answer->error = resource_find(request, ask->type, ask->name, &resource, &error);
        }
        if (answer->error != KAFKA_NONE) {
            bool is_missing = answer->error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
            answer->error_message = is_missing ? STR("") : wording_of(request, &error);
            continue;
        }
        struct config_report report = {
            .broker = request->broker->config,
            .keys = ask->keys,
            .wants_synonyms = req->want_synonyms,
            .wants_documentation = req->want_documentation,
        };
        answer->error_message = STR("");
        describe(request, &resource, report, answer);
    }
}

void fail_describe_configs(struct request *request, const struct describe_configs_req *req,
                           struct describe_configs_resp *resp, enum kafka_error error)
{
    resp->resources = describe_configs_resp_resource_array(request->arena, req->resources.count);
    for (int32_t i = 0; i < req->resources.count; i++) {
        struct describe_configs_resp_resource *answer = &resp->resources.items[i];
        answer->type = req->resources.items[i].type;
        answer->name = req->resources.items[i].name;
        answer->error = error;
        answer->error_message = wording_of_code(error);
    }
}
