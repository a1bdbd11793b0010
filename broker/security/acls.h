/* broker/security/acls.h: the set of ACLs, and what it says about an action. */
#ifndef BROKER_SECURITY_ACLS_H
#define BROKER_SECURITY_ACLS_H

#include "base/map.h"
#include "broker/broker.h"
#include "broker/security/acl.h"
#include "protocol/messages/security_records.h"

enum { ACLS_MAX = 100000, ACLS_MAX_PER_REQUEST = 10000 };

/* The ACLs that share a resource type, a pattern type and a name. */
struct acl_group {
    struct str name;
    VEC(struct acl_key) acls;
};

/* A zeroed set is empty. */
struct acls {
    struct map groups[ACL_USER + 1][2]; /* By resource type, literal or prefixed, and name. */
    size_t count;
    uint64_t revision; /* Rises with every change, for those who remember verdicts. */
};

void acls_fini(struct acls *acls);

/* Adds a copy of an ACL or removes it, unless that is already so. */
void acls_apply(struct acls *acls, const struct acl_key *acl, bool exists);

/* Stores and applies such a change. Fails only with KAFKA_STORAGE_ERROR. */
enum kafka_error acls_store(struct broker *broker, const struct acl_key *acl, bool exists);

/* Whether every number in an ACL or a filter means something. */
bool acl_is_understood(const struct acl_key *acl);

/* Whether the host of an ACL, if it is written as a range of addresses, is a valid one. */
bool acl_host_is_valid(struct str host);

/* Copies of the ACLs that pass a filter, in which ACL_ANY and null let everything pass. Those of
 * one group are adjacent. */
struct acl_key_array acls_select(const struct acls *acls, const struct acl_key *filter,
                                 struct arena *arena);

struct action {
    struct str principal;
    struct str host; /* An address, as Java writes it. */
    enum acl_operation operation;
    enum acl_resource resource;
    struct str name;
};

/* A later one overrides an earlier one. */
enum acl_verdict {
    ACL_NONE_FOUND, /* No ACL is about the resource. */
    ACL_NOT_GRANTED,
    ACL_GRANTED,
    ACL_DENIED,
};

enum acl_verdict acls_judge(const struct acls *acls, const struct action *action);

/* Whether the action is granted, and not denied, on some resource of its type, whatever its name.
 */
bool acls_grant_any(const struct acls *acls, const struct action *action);

#endif
