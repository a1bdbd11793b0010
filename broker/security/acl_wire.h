/* broker/security/acl_wire.h: ACLs and filters as the three ACL APIs carry them. */
#ifndef BROKER_SECURITY_ACL_WIRE_H
#define BROKER_SECURITY_ACL_WIRE_H

#include "broker/request.h"
#include "broker/security/acls.h"

#define NO_AUTHORIZER "ACLs are off; set authorizer.class.name to turn them on"

/* From any struct that has these fields, of which the messages have three. */
#define ACL_FROM(wire)                                                                    \
    ((struct acl_key){(wire)->resource_type, (wire)->pattern_type, (wire)->resource_name, \
                      (wire)->principal, (wire)->host, (wire)->operation, (wire)->permission})

/* Kafka takes the number 0, which stands for UNKNOWN, for a malformed request. Hangs up and returns
 * true if the ACL has one. */
static inline bool hang_up_on_unknown(struct request *request, const struct acl_key *acl)
{
    bool has_unknown = acl->resource_type == ACL_UNKNOWN || acl->pattern_type == ACL_UNKNOWN ||
                       acl->operation == ACL_UNKNOWN || acl->permission == ACL_UNKNOWN;
    if (has_unknown) {
        request_hang_up(request, "it sent an ACL whose resource type, pattern type, operation or "
                                 "permission is UNKNOWN");
    }
    return has_unknown;
}

#endif
