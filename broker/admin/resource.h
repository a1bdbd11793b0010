/* broker/admin/resource.h: the things that have configs, as requests name them. */
#ifndef BROKER_ADMIN_RESOURCE_H
#define BROKER_ADMIN_RESOURCE_H

#include "broker/cluster/cluster.h"
#include "broker/security/acl.h"

enum resource_type {
    RESOURCE_TOPIC = 2,
    RESOURCE_BROKER = 4,
    RESOURCE_LOGGER = 8,
    RESOURCE_CLIENT_METRICS = 16,
    RESOURCE_GROUP = 32,
};

struct resource {
    enum resource_type type;
    struct str name;
    struct topic *topic;     /* Of RESOURCE_TOPIC. */
    const struct node *node; /* Of a broker or its logger. NULL for the defaults of all brokers. */
};

bool resource_type_is_known(int8_t type);

/* Whether ACLs allow ACL_DESCRIBE_CONFIGS or ACL_ALTER_CONFIGS. A refusal comes with a message. */
enum kafka_error resource_authorize(const struct request *request, enum acl_operation operation,
                                    int8_t type, struct str name, struct error *error);

/* A refusal comes with a message for the client. A broker speaks only for itself. */
enum kafka_error resource_find(const struct request *request, int8_t type, struct str name,
                               struct resource *resource, struct error *error);

/* What has been set on it while running. Valid until that next changes. */
const struct settings *resource_settings(const struct request *request,
                                         const struct resource *resource);

/* Checks `settings` as all of the resource's overrides, which may respell them, and stores them
 * unless `validate_only`. Follow it with request_await_metadata. A refusal comes with a message. */
enum kafka_error resource_configure(const struct request *request, const struct resource *resource,
                                    struct settings *settings, bool validate_only,
                                    struct error *error);

#endif
