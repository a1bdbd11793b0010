/* DeleteAcls (key 31): removes the ACLs that pass filters. */
#include "protocol/messages/delete_acls.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/cluster/cluster.h"
#include "broker/security/access.h"
#include "broker/security/acl_wire.h"
#include "broker/store.h"

/* Lists what a filter takes, and counts it against `*room`. */
static void plan(struct request *request, const struct acl_key *filter, int32_t *room,
                 struct delete_acls_resp_result *result)
{
    if (!request->broker->config->has_authorizer) {
        *result = (struct delete_acls_resp_result){KAFKA_SECURITY_DISABLED, STR(NO_AUTHORIZER)};
        return;
    }
    struct acl_key_array found = {0};
    if (*room >= 0) {
        found = acls_select(&request->broker->store->access->acls, filter, request->arena);
        *room -= found.count;
    }
    if (*room < 0 || !acl_is_understood(filter)) {
        result->error = KAFKA_INVALID_REQUEST;
        result->error_message =
            *room < 0 ? arena_format(request->arena, "one request can remove at most %d ACLs",
                                     ACLS_MAX_PER_REQUEST)
                      : STR("the resource type, pattern type, operation or permission is unknown");
        return;
    }
    result->error_message = STR_NULL;
    result->acls = delete_acls_resp_acl_array(request->arena, found.count);
    for (int32_t i = 0; i < found.count; i++) {
        const struct acl_key *acl = &found.items[i];
        result->acls.items[i] = (struct delete_acls_resp_acl){
            .resource_type = acl->resource_type,
            .resource_name = acl->resource_name,
            .pattern_type = acl->pattern_type,
            .principal = acl->principal,
            .host = acl->host,
            .operation = acl->operation,
            .permission = acl->permission,
        };
    }
}

/* Every filter sees the ACLs as they were, so two may report the same one. */
void handle_delete_acls(struct request *request, const struct delete_acls_req *req,
                        struct delete_acls_resp *resp)
{
    int32_t room = ACLS_MAX_PER_REQUEST;

    if (req->filters.count > ACLS_MAX_PER_REQUEST) {
        fail_delete_acls(request, req, resp, KAFKA_POLICY_VIOLATION);
        return;
    }
    resp->results = delete_acls_resp_result_array(request->arena, req->filters.count);
    for (int32_t f = 0; f < req->filters.count; f++) {
        struct acl_key filter = ACL_FROM(&req->filters.items[f]);
        if (hang_up_on_unknown(request, &filter)) {
            return;
        }
        plan(request, &filter, &room, &resp->results.items[f]);
    }
    for (int32_t f = 0; f < resp->results.count; f++) {
        struct delete_acls_resp_result *result = &resp->results.items[f];
        for (int32_t i = 0; i < result->acls.count; i++) {
            struct delete_acls_resp_acl *acl = &result->acls.items[i];
            acl->error = acls_store(request->broker, &ACL_FROM(acl), false);
        }
        request_await_metadata(request, &result->error);
    }
}

void fail_delete_acls(struct request *request, const struct delete_acls_req *req,
                      struct delete_acls_resp *resp, enum kafka_error error)
{
    resp->results = delete_acls_resp_result_array(request->arena, req->filters.count);
    for (int32_t i = 0; i < resp->results.count; i++) {
        resp->results.items[i].error = error;
        resp->results.items[i].error_message = wording_of_code(error);
    }
}
