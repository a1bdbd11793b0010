/* CreateAcls (key 30): adds ACLs. */
#include "protocol/messages/create_acls.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/security/acl_wire.h"
#include "broker/store.h"

/* NULL if there is none. */
static const char *find_problem(const struct acl_key *acl)
{
    if (!acl_is_understood(acl)) {
        return "the resource type, pattern type, operation or permission is unknown";
    }
    if (acl->resource_type == ACL_ANY || acl->pattern_type < ACL_LITERAL ||
        acl->operation == ACL_ANY || acl->permission == ACL_ANY) {
        return "ANY and MATCH are only for filters";
    }
    if (acl->resource_name.size == 0) {
        return "the resource name is empty";
    }
    if (acl->resource_type == ACL_CLUSTER && !str_is(acl->resource_name, ACL_CLUSTER_NAME)) {
        return "the cluster's name is " ACL_CLUSTER_NAME;
    }
    if (acl->principal.size == 0 || memchr(acl->principal.data, ':', acl->principal.size) == NULL) {
        return "a principal is TYPE:NAME, as in User:alice";
    }
    if (acl->host.size == 0 || !acl_host_is_valid(acl->host)) {
        return "a host is *, an address, or a range such as 10.0.0.0/8";
    }
    return NULL;
}

static void create(struct request *request, const struct acl_key *acl,
                   struct create_acls_resp_result *result)
{
    const char *problem = find_problem(acl);

    if (!request->broker->config->has_authorizer) {
        *result = (struct create_acls_resp_result){KAFKA_SECURITY_DISABLED, STR(NO_AUTHORIZER)};
    } else if (problem != NULL) {
        *result = (struct create_acls_resp_result){KAFKA_INVALID_REQUEST, str_from(problem)};
    } else if (request->broker->store->access->acls.count >= ACLS_MAX) {
        result->error = KAFKA_POLICY_VIOLATION;
        result->error_message = arena_format(request->arena, "there are %d ACLs already", ACLS_MAX);
    } else {
        result->error = acls_store(request->broker, acl, true);
    }
}

void handle_create_acls(struct request *request, const struct create_acls_req *req,
                        struct create_acls_resp *resp)
{
    for (int32_t i = 0; i < req->creations.count; i++) {
        if (hang_up_on_unknown(request, &ACL_FROM(&req->creations.items[i]))) {
            return;
        }
    }
    if (req->creations.count > ACLS_MAX_PER_REQUEST) {
        fail_create_acls(request, req, resp, KAFKA_POLICY_VIOLATION);
        return;
    }
    resp->results = create_acls_resp_result_array(request->arena, req->creations.count);
    for (int32_t i = 0; i < req->creations.count; i++) {
        create(request, &ACL_FROM(&req->creations.items[i]), &resp->results.items[i]);
    }
    for (int32_t i = 0; i < req->creations.count; i++) {
        request_await_metadata(request, &resp->results.items[i].error);
    }
}

void fail_create_acls(struct request *request, const struct create_acls_req *req,
                      struct create_acls_resp *resp, enum kafka_error error)
{
    resp->results = create_acls_resp_result_array(request->arena, req->creations.count);
    for (int32_t i = 0; i < resp->results.count; i++) {
        resp->results.items[i].error = error;
        resp->results.items[i].error_message = wording_of_code(error);
    }
}
