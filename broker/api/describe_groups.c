/* DescribeGroups (key 15): shows the members of classic groups. */
#include "protocol/messages/describe_groups.h"

#include "broker/api/handlers.h"
#include "broker/group/classic/classic.h"
#include "broker/security/authorizer.h"

enum { FIRST_WITH_NOT_FOUND = 6 };

static void describe_member(struct arena *arena, const struct classic_member *member,
                            struct describe_groups_resp_member *answer)
{
    const struct classic_group *classic = member->classic;
    answer->member_id = arena_copy_str(arena, member->id);
    answer->instance_id = arena_copy_str(arena, member->instance_id);
    answer->client_id = arena_copy_str(arena, member->client_id);
    answer->client_host = arena_copy_str(arena, member->client_host);
    if (classic->state == CLASSIC_STABLE) {
        answer->metadata =
            arena_copy_bytes(arena, classic_member_metadata(member, classic->protocol_name));
    }
    answer->assignment = arena_copy_bytes(arena, member->assignment);
}

static void describe_classic(struct arena *arena, const struct classic_group *classic,
                             struct describe_groups_resp_group *answer)
{
    answer->state = str_from(classic_kind.state_name(classic->group));
    answer->protocol_type = arena_copy_str(arena, classic->protocol_type);
    if (classic->state == CLASSIC_STABLE) {
        answer->protocol_name = arena_copy_str(arena, classic->protocol_name);
    }
    answer->members = describe_groups_resp_member_array(arena, (int32_t)classic->members.count);
    struct describe_groups_resp_member *entry = answer->members.items;
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        describe_member(arena, member, entry++);
    }
}

static enum kafka_error describe(struct request *request, struct describe_groups_resp_group *answer)
{
    if (!request_may(request, ACL_DESCRIBE, ACL_GROUP, answer->group_id)) {
        return KAFKA_GROUP_AUTHORIZATION_FAILED;
    }
    struct group_shard *home;
    enum kafka_error error = group_shard_for(request, answer->group_id, &home);
    if (error != KAFKA_NONE) {
        return error;
    }
    const struct group *group = group_find(home, answer->group_id);
    const struct classic_group *classic = classic_of(group);
    if (classic != NULL) {
        describe_classic(request->arena, classic, answer);
        return KAFKA_NONE;
    }
    answer->state = STR("Dead");
    if (request->version < FIRST_WITH_NOT_FOUND) {
        return KAFKA_NONE;
    }
    answer->error_message =
        group == NULL ? STR("The group does not exist.") : STR("The group is not a classic group.");
    return KAFKA_GROUP_ID_NOT_FOUND;
}

void handle_describe_groups(struct request *request, const struct describe_groups_req *req,
                            struct describe_groups_resp *resp)
{
    resp->groups = describe_groups_resp_group_array(request->arena, req->group_ids.count);
    for (int32_t i = 0; i < req->group_ids.count && group_reply_fits(request); i++) {
        struct describe_groups_resp_group *answer = &resp->groups.items[i];
        answer->group_id = req->group_ids.items[i];
        answer->error = describe(request, answer);
        if (answer->error == KAFKA_NONE && req->want_group_ops) {
            answer->group_ops = request_operations(request, ACL_GROUP, answer->group_id);
        }
    }
}

void fail_describe_groups(struct request *request, const struct describe_groups_req *req,
                          struct describe_groups_resp *resp, enum kafka_error error)
{
    resp->groups = describe_groups_resp_group_array(request->arena, req->group_ids.count);
    for (int32_t i = 0; i < req->group_ids.count; i++) {
        resp->groups.items[i].group_id = req->group_ids.items[i];
        resp->groups.items[i].error = error;
    }
}
