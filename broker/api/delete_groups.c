/* DeleteGroups (key 42): removes empty groups with their offsets. */
#include "protocol/messages/delete_groups.h"

#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/group/group.h"
#include "broker/security/authorizer.h"

static void delete_one(struct request *request, struct delete_groups_resp_group *answer)
{
    if (!request_may(request, ACL_DELETE, ACL_GROUP, answer->group_id)) {
        answer->error = KAFKA_GROUP_AUTHORIZATION_FAILED;
        return;
    }
    struct group_shard *home = NULL;
    answer->error = fault_for_group(request, answer->group_id);
    if (answer->error == KAFKA_NONE) {
        answer->error = group_shard_for(request, answer->group_id, &home);
    }
    if (answer->error != KAFKA_NONE) {
        return;
    }
    struct group *group = group_find(home, answer->group_id);
    if (group == NULL) {
        answer->error = KAFKA_GROUP_ID_NOT_FOUND;
    } else if (!group->kind->is_empty(group)) {
        answer->error = KAFKA_NON_EMPTY_GROUP;
    } else {
        answer->error = group_delete(group);
    }
    if (answer->error == KAFKA_NONE) {
        request_await_shard(request, home->shard, &answer->error);
    }
}

void handle_delete_groups(struct request *request, const struct delete_groups_req *req,
                          struct delete_groups_resp *resp)
{
    struct map seen = {0};
    resp->groups = delete_groups_resp_group_array(request->arena, req->group_ids.count);
    resp->groups.count = 0;

    for (int32_t i = 0; i < req->group_ids.count; i++) {
        struct str *id = &req->group_ids.items[i];
        if (map_put(&seen, str_bytes(*id), id) == NULL) {
            struct delete_groups_resp_group *answer = &resp->groups.items[resp->groups.count++];
            answer->group_id = *id;
            delete_one(request, answer);
        }
    }
    map_fini(&seen);
}

void fail_delete_groups(struct request *request, const struct delete_groups_req *req,
                        struct delete_groups_resp *resp, enum kafka_error error)
{
    resp->groups = delete_groups_resp_group_array(request->arena, req->group_ids.count);
    for (int32_t i = 0; i < req->group_ids.count; i++) {
        resp->groups.items[i].group_id = req->group_ids.items[i];
        resp->groups.items[i].error = error;
    }
}
