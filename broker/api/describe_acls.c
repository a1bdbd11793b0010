/* DescribeAcls (key 29): lists the ACLs that pass a filter. */
#include "protocol/messages/describe_acls.h"

#include "broker/admin/wording.h"
#include "broker/api/handlers.h"
#include "broker/security/access.h"
#include "broker/security/acl_wire.h"
#include "broker/store.h"

static bool share_resource(const struct acl_key *a, const struct acl_key *b)
{
    return a->resource_type == b->resource_type && a->pattern_type == b->pattern_type &&
           str_equal(a->resource_name, b->resource_name);
}

void handle_describe_acls(struct request *request, const struct describe_acls_req *req,
                          struct describe_acls_resp *resp)
{
    struct acl_key filter = ACL_FROM(req);
    if (hang_up_on_unknown(request, &filter)) {
        return;
    }
    if (!request->broker->config->has_authorizer) {
        resp->error = KAFKA_SECURITY_DISABLED;
        resp->error_message = STR(NO_AUTHORIZER);
        return;
    }
    struct acl_key_array found =
        acls_select(&request->broker->store->access->acls, &filter, request->arena);
    struct describe_acls_resp_acl *rows =
        describe_acls_resp_acl_array(request->arena, found.count).items;

    resp->resources.items = describe_acls_resp_resource_array(request->arena, found.count).items;
    for (int32_t i = 0; i < found.count; i++) {
        const struct acl_key *acl = &found.items[i];
        if (i == 0 || !share_resource(acl, acl - 1)) {
            resp->resources.items[resp->resources.count++] = (struct describe_acls_resp_resource){
                acl->resource_type, acl->resource_name, acl->pattern_type, {&rows[i], 0}};
        }
        rows[i] = (struct describe_acls_resp_acl){acl->principal, acl->host, acl->operation,
                                                  acl->permission};
        resp->resources.items[resp->resources.count - 1].acls.count++;
    }
}

void fail_describe_acls(struct request *request, const struct describe_acls_req *req,
                        struct describe_acls_resp *resp, enum kafka_error error)
{
    (void)request, (void)req;
    resp->error = error;
    resp->error_message = wording_of_code(error);
}
