/* broker/security/authorizer.h: what a request's principal may do.
 *
 * Without an authorizer everything is allowed, and asking costs one test. What holds for a whole
 * request is checked before its handler runs, by the table in broker/security/gate.c. */
#ifndef BROKER_SECURITY_AUTHORIZER_H
#define BROKER_SECURITY_AUTHORIZER_H

#include "broker/request.h"
#include "broker/security/acl.h"

static inline bool request_is_unrestricted(const struct request *request)
{
    return LIKELY(!request->broker->config->has_authorizer) || request->origin.is_internal ||
           request->origin.is_operator;
}

/* For those who have no request. It needs an authorizer. */
bool origin_may(const struct broker *broker, const struct origin *origin,
                enum acl_operation operation, enum acl_resource resource, struct str name);

void log_denial(const struct request *request, enum acl_operation operation,
                enum acl_resource resource, struct str name);

/* Asks in silence, as for leaving things out of a list. */
static inline bool request_could(const struct request *request, enum acl_operation operation,
                                 enum acl_resource resource, struct str name)
{
    return request_is_unrestricted(request) ||
           origin_may(request->broker, &request->origin, operation, resource, name);
}

/* Logs a denial. */
static inline bool request_may(const struct request *request, enum acl_operation operation,
                               enum acl_resource resource, struct str name)
{
    bool is_allowed = request_could(request, operation, resource, name);
    if (!is_allowed) {
        log_denial(request, operation, resource, name);
    }
    return is_allowed;
}

static inline bool request_could_on_cluster(const struct request *request,
                                            enum acl_operation operation)
{
    return request_could(request, operation, ACL_CLUSTER, STR(ACL_CLUSTER_NAME));
}

static inline bool request_may_on_cluster(const struct request *request,
                                          enum acl_operation operation)
{
    return request_may(request, operation, ACL_CLUSTER, STR(ACL_CLUSTER_NAME));
}

/* CREATE, on the cluster or on the topic. */
static inline bool request_may_create_topic(const struct request *request, struct str name)
{
    return request_could_on_cluster(request, ACL_CREATE) ||
           request_may(request, ACL_CREATE, ACL_TOPIC, name);
}

/* Whether there is any resource of the type on which it may do that. Silent. */
bool request_could_on_some(const struct request *request, enum acl_operation operation,
                           enum acl_resource resource);

/* The "authorized operations" of a reply: a bit for each that it may do to a topic, a group or the
 * cluster. */
int32_t request_operations(const struct request *request, enum acl_resource resource,
                           struct str name);

/* Those are shown only to whoever may describe the cluster. */
static inline int32_t request_cluster_operations(const struct request *request)
{
    return request_could_on_cluster(request, ACL_DESCRIBE)
               ? request_operations(request, ACL_CLUSTER, STR(ACL_CLUSTER_NAME))
               : 0;
}

#endif
