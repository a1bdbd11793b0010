/* SyncGroup (key 14): the leader hands in a generation's assignment, and members get their part. */
#include "protocol/messages/sync_group.h"

#include "broker/api/handlers.h"
#include "broker/group/group.h"

enum { FIRST_WITH_PROTOCOL = 5 };

void handle_sync_group(struct request *request, const struct sync_group_req *req,
                       struct sync_group_resp *resp)
{
    if (request->version >= FIRST_WITH_PROTOCOL &&
        (req->protocol_type.data == NULL || req->protocol_name.data == NULL)) {
        resp->error = KAFKA_INCONSISTENT_GROUP_PROTOCOL;
        return;
    }
    struct group *group;
    resp->error = group_for(request, req->group_id, KAFKA_UNKNOWN_MEMBER_ID, &group);
    if (resp->error == KAFKA_NONE) {
        group->kind->sync(group, request, req, resp);
    }
}

void fail_sync_group(struct request *request, const struct sync_group_req *req,
                     struct sync_group_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
