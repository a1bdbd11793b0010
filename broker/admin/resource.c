/* broker/admin/resource.c: finds a resource, and replaces its configs. */
#include "broker/admin/resource.h"

#include "broker/admin/wording.h"
#include "broker/control/faults.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "config/catalog.h"
#include "config/group_config.h"

bool resource_type_is_known(int8_t type)
{
    return type == RESOURCE_TOPIC || type == RESOURCE_BROKER || type == RESOURCE_LOGGER ||
           type == RESOURCE_CLIENT_METRICS || type == RESOURCE_GROUP;
}

static enum kafka_error find_node(const struct request *request, struct resource *resource,
                                  struct error *error)
{
    const struct node *addressed = request->origin.node;
    int64_t id;

    if (str_to_int64(resource->name, &id) && id >= 0 && id <= INT32_MAX) {
        resource->node = nodes_find(&request->broker->nodes, (int32_t)id);
    }
    if (resource->node == NULL || (addressed != NULL && resource->node != addressed)) {
        return error_set(error, KAFKA_INVALID_REQUEST,
                         "\"%.*s\" is not the id of the broker that was asked.",
                         STR_ARG(resource->name));
    }
    return KAFKA_NONE;
}

static enum kafka_error find_topic(const struct request *request, struct resource *resource,
                                   struct error *error)
{
    const char *problem = topic_name_problem(resource->name);
    if (problem != NULL) {
        return error_set(error, KAFKA_INVALID_TOPIC_EXCEPTION, "%s", problem);
    }
    resource->topic = cluster_topic(request->broker->store->cluster, resource->name);
    return resource->topic != NULL
               ? KAFKA_NONE
               : error_set(error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION, "There is no such topic.");
}

enum kafka_error resource_authorize(const struct request *request, enum acl_operation operation,
                                    int8_t type, struct str name, struct error *error)
{
    enum kafka_error refusal =
        type == RESOURCE_TOPIC ? fault_for_topic(request, name, NO_PARTITION) : KAFKA_NONE;
    if (refusal != KAFKA_NONE) {
        return error_set(error, refusal, WORDING_OF_FAULT);
    }
    if (type == RESOURCE_TOPIC   ? request_may(request, operation, ACL_TOPIC, name)
        : type == RESOURCE_GROUP ? request_may(request, operation, ACL_GROUP, name)
                                 : request_may_on_cluster(request, operation)) {
        return KAFKA_NONE;
    }
    error_format(error, WORDING_OF_DENIAL);
    return type == RESOURCE_TOPIC   ? KAFKA_TOPIC_AUTHORIZATION_FAILED
           : type == RESOURCE_GROUP ? KAFKA_GROUP_AUTHORIZATION_FAILED
                                    : KAFKA_CLUSTER_AUTHORIZATION_FAILED;
}

enum kafka_error resource_find(const struct request *request, int8_t type, struct str name,
                               struct resource *resource, struct error *error)
{
    *resource = (struct resource){.type = (enum resource_type)type, .name = name};
    switch (type) {
    case RESOURCE_TOPIC:
        return find_topic(request, resource, error);
    case RESOURCE_BROKER:
        return name.size == 0 ? KAFKA_NONE : find_node(request, resource, error);
    case RESOURCE_LOGGER:
        return find_node(request, resource, error);
    case RESOURCE_CLIENT_METRICS:
    case RESOURCE_GROUP:
        return name.size > 0 ? KAFKA_NONE
                             : error_set(error, KAFKA_INVALID_REQUEST, "The name is empty.");
    default:
        return error_set(error, KAFKA_INVALID_REQUEST, "There is no resource type %d.", type);
    }
}

/* "01" names broker 1 too. */
static struct str stored_name(const struct request *request, const struct resource *resource)
{
    return resource->node != NULL ? arena_format(request->arena, "%d", resource->node->id)
                                  : resource->name;
}

const struct settings *resource_settings(const struct request *request,
                                         const struct resource *resource)
{
    static const struct settings none;
    const struct cluster *cluster = request->broker->store->cluster;

    switch (resource->type) {
    case RESOURCE_TOPIC:
        return &resource->topic->settings;
    case RESOURCE_BROKER:
        return resource->node == NULL
                   ? &request->broker->config->cluster
                   : cluster_settings(cluster, SETTINGS_OF_BROKER, stored_name(request, resource));
    case RESOURCE_GROUP:
        return cluster_settings(cluster, SETTINGS_OF_GROUP, resource->name);
    default:
        return &none;
    }
}

static enum kafka_error admit_for_broker(const struct broker *broker,
                                         const struct resource *resource, struct settings *settings,
                                         struct error *error)
{
    int rc = broker_config_admit(
        broker->config, resource->node != NULL ? SETTING_BROKER : SETTING_CLUSTER, settings, error);
    if (rc < 0) {
        return rc == -EROFS ? KAFKA_INVALID_REQUEST : KAFKA_INVALID_CONFIG;
    }
    for (size_t i = 0; resource->node != NULL && broker->nodes.count > 1 && i < settings->count;
         i++) {
        if (!catalog_ignores(broker->config, settings->items[i].key)) {
            return error_set(error, KAFKA_INVALID_REQUEST,
                             "Simulated brokers share their settings: set %s for the cluster.",
                             settings->items[i].key.data);
        }
    }
    return KAFKA_NONE;
}

static enum kafka_error admit(const struct request *request, const struct resource *resource,
                              struct settings *settings, struct error *error)
{
    const struct broker_config *config = request->broker->config;
    int rc;

    switch (resource->type) {
    case RESOURCE_TOPIC:
        rc = topic_config_admit(config, &resource->topic->settings, settings, error);
        if (rc == -EPERM) {
            return request->origin.is_internal ? KAFKA_NONE : KAFKA_POLICY_VIOLATION;
        }
        return rc < 0 ? KAFKA_INVALID_CONFIG : KAFKA_NONE;
    case RESOURCE_BROKER:
        return admit_for_broker(request->broker, resource, settings, error);
    case RESOURCE_GROUP:
        return group_config_admit(config, settings, error) < 0 ? KAFKA_INVALID_CONFIG : KAFKA_NONE;
    default:
        return error_set(error, KAFKA_INVALID_REQUEST, "klamm collects no metrics from clients.");
    }
}

enum kafka_error resource_configure(const struct request *request, const struct resource *resource,
                                    struct settings *settings, bool validate_only,
                                    struct error *error)
{
    enum kafka_error refusal = admit(request, resource, settings, error);
    if (refusal != KAFKA_NONE || validate_only) {
        return refusal;
    }
    refusal = resource->type == RESOURCE_TOPIC
                  ? topic_configure(resource->topic, settings)
                  : cluster_configure(request->broker->store->cluster,
                                      (enum settings_scope)resource->type,
                                      stored_name(request, resource), settings);
    return refusal == KAFKA_NONE ? refusal : error_set(error, refusal, WORDING_OF_METADATA_FAILURE);
}
