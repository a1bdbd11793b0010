/* Heartbeat (key 12): keeps a member's session alive, and tells it when to join again. */
#include "protocol/messages/heartbeat.h"

#include "broker/api/handlers.h"
#include "broker/group/group.h"

void handle_heartbeat(struct request *request, const struct heartbeat_req *req,
                      struct heartbeat_resp *resp)
{
    struct group *group;
    resp->error = group_for(request, req->group_id, KAFKA_UNKNOWN_MEMBER_ID, &group);
    if (resp->error == KAFKA_NONE) {
        resp->error = group->kind->heartbeat(group, req);
    }
}

void fail_heartbeat(struct request *request, const struct heartbeat_req *req,
                    struct heartbeat_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
