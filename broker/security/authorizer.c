/* broker/security/authorizer.c: weighs super users, ACLs and the default. */
#include "broker/security/authorizer.h"

#include "broker/dispatch.h"
#include "broker/security/access.h"
#include "broker/security/security.h"
#include "broker/store.h"

static struct str address_of(const struct origin *origin)
{
    struct str host = origin->client_host;
    return str_has_prefix(host, STR("/")) ? str_slice(host, 1, host.size - 1) : host;
}

bool origin_may(const struct broker *broker, const struct origin *origin,
                enum acl_operation operation, enum acl_resource resource, struct str name)
{
    if (security_is_super_user(broker->security, origin->principal)) {
        return true;
    }
    struct action action = {origin->principal, address_of(origin), operation, resource, name};
    enum acl_verdict verdict = acls_judge(&broker->store->access->acls, &action);
    return verdict == ACL_GRANTED ||
           (verdict == ACL_NONE_FOUND && broker->config->allow_everyone_if_no_acl_found);
}

void log_denial(const struct request *request, enum acl_operation operation,
                enum acl_resource resource, struct str name)
{
    logger_info(request->broker->runtime->logger, "%.*s at %.*s is denied %s on %s %.*s, in %s",
                STR_ARG(request->origin.principal), STR_ARG(address_of(&request->origin)),
                acl_word(ACL_OPERATIONS, (int)operation), acl_word(ACL_RESOURCES, (int)resource),
                STR_ARG(name), request->api->schema->name);
}

bool request_could_on_some(const struct request *request, enum acl_operation operation,
                           enum acl_resource resource)
{
    /* No resource has an empty name, so that one stands for those that no ACL names. */
    struct action action = {request->origin.principal, address_of(&request->origin), operation,
                            resource, STR("")};
    return request_could(request, operation, resource, action.name) ||
           acls_grant_any(&request->broker->store->access->acls, &action);
}

int32_t request_operations(const struct request *request, enum acl_resource resource,
                           struct str name)
{
    enum {
        COMMON = 1 << ACL_DESCRIBE | 1 << ACL_DESCRIBE_CONFIGS | 1 << ACL_ALTER_CONFIGS,
        OF_GROUP = COMMON | 1 << ACL_READ | 1 << ACL_DELETE,
        OF_TOPIC = OF_GROUP | 1 << ACL_WRITE | 1 << ACL_CREATE | 1 << ACL_ALTER,
        OF_CLUSTER = COMMON | 1 << ACL_CREATE | 1 << ACL_ALTER | 1 << ACL_CLUSTER_ACTION |
                     1 << ACL_IDEMPOTENT_WRITE,
    };
    int32_t set = resource == ACL_TOPIC ? OF_TOPIC : resource == ACL_GROUP ? OF_GROUP : OF_CLUSTER;

    for (enum acl_operation operation = ACL_READ; operation <= ACL_IDEMPOTENT_WRITE; operation++) {
        if ((set & 1 << operation) != 0 && !request_could(request, operation, resource, name)) {
            set &= ~(1 << operation);
        }
    }
    return set;
}
