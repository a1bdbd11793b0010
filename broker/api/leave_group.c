/* LeaveGroup (key 13): removes members from a group. */
#include "protocol/messages/leave_group.h"

#include "broker/api/handlers.h"
#include "broker/group/group.h"

enum { FIRST_WITH_MEMBERS = 3 };

/* Each is unknown until a group says otherwise. */
static struct leave_group_resp_member_array list_leavers(struct request *request,
                                                         const struct leave_group_req *req)
{
    struct leave_group_req_member only = {.member_id = req->member_id};
    struct leave_group_req_member_array asked =
        request->version >= FIRST_WITH_MEMBERS ? req->members
                                               : (struct leave_group_req_member_array){&only, 1};

    struct leave_group_resp_member_array leavers =
        leave_group_resp_member_array(request->arena, asked.count);
    for (int32_t i = 0; i < asked.count; i++) {
        leavers.items[i].member_id = asked.items[i].member_id;
        leavers.items[i].instance_id = asked.items[i].instance_id;
        leavers.items[i].error = KAFKA_UNKNOWN_MEMBER_ID;
    }
    return leavers;
}

void handle_leave_group(struct request *request, const struct leave_group_req *req,
                        struct leave_group_resp *resp)
{
    struct leave_group_resp_member_array leavers = list_leavers(request, req);
    struct group *group;
    struct shard *shard = NULL;

    resp->error = group_for(request, req->group_id, KAFKA_NONE, &group);
    if (group != NULL) {
        shard = group->home->shard;
        resp->error = group->kind->leave(group, leavers);
    }
    if (resp->error != KAFKA_NONE) {
        return;
    }
    if (request->version >= FIRST_WITH_MEMBERS) {
        resp->members = leavers;
    } else {
        resp->error = leavers.items[0].error;
    }
    if (shard != NULL) {
        request_await_shard(request, shard, NULL);
    }
}

void fail_leave_group(struct request *request, const struct leave_group_req *req,
                      struct leave_group_resp *resp, enum kafka_error error)
{
    (void)request;
    (void)req;
    resp->error = error;
}
