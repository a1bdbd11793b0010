/* The classic kind of membership: its answers to all that a group asks, joins and records apart. */
#include "broker/group/classic/classic.h"

#include "broker/group/classic/join.h"
#include "broker/group/classic/member.h"
#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/record.h"
#include "broker/group/commit.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/sync_group.h"

static void *create(struct group *group)
{
    struct classic_group *classic = NEW(struct classic_group);
    classic->group = group;
    rebalance_init(classic);
    return classic;
}

static void destroy(struct group *group, enum kafka_error error)
{
    struct classic_group *classic = group->membership;
    members_fini(classic, error);
    timer_stop(&classic->deadline);
    map_fini(&classic->topics);
    arena_fini(&classic->topic_names);
    str_free(&classic->protocol_type);
    str_free(&classic->protocol_name);
    free(classic);
}

static void loaded(struct group *group)
{
    struct classic_group *classic = group->membership;
    if (classic->members.count > (size_t)group->home->config->group_max_size) {
        classic_rebalance(classic, "it has more members than group.max.size");
    } else if (classic->members.count > 0 && classic->leader == NULL) {
        classic_rebalance(classic, "it was stored without a leader");
    }
}

static const char *state_name(const struct group *group)
{
    static const char *const names[] = {
        [CLASSIC_EMPTY] = "Empty",
        [CLASSIC_PREPARING] = "PreparingRebalance",
        [CLASSIC_COMPLETING] = "CompletingRebalance",
        [CLASSIC_STABLE] = "Stable",
    };
    const struct classic_group *classic = group->membership;
    return names[classic->state];
}

static struct str protocol_type(const struct group *group)
{
    const struct classic_group *classic = group->membership;
    return classic->protocol_type.data != NULL ? classic->protocol_type : STR("");
}

static bool is_empty(const struct group *group)
{
    const struct classic_group *classic = group->membership;
    return classic->state == CLASSIC_EMPTY;
}

static bool is_subscribed(const struct group *group, struct str topic)
{
    const struct classic_group *classic = group->membership;
    if (classic->knows_topics) {
        return map_get(&classic->topics, str_bytes(topic)) != NULL;
    }
    return str_equal(classic->protocol_type, CONSUMER_PROTOCOL_TYPE);
}

static int64_t retention_start_ms(const struct group *group)
{
    const struct classic_group *classic = group->membership;
    if (classic->protocol_type.data == NULL) {
        return RETAINED_FROM_COMMIT;
    }
    if (classic->state == CLASSIC_EMPTY) {
        return classic->state_time_ms >= 0 ? classic->state_time_ms : RETAINED_FROM_COMMIT;
    }
    bool is_settled = classic->state == CLASSIC_STABLE && classic->knows_topics;
    return is_settled ? RETAINED_FROM_COMMIT : RETAINED_FOR_NOW;
}

static enum kafka_error admit_commit(struct group *group, const struct commit *commit)
{
    const struct classic_group *classic = group->membership;
    if (commit->generation < 0 && classic->state == CLASSIC_EMPTY) {
        return KAFKA_NONE;
    }
    /* Older transactional producers cannot name the member that they commit for. */
    if (commit->generation < 0 && commit->member_id.size == 0 && commit->instance_id.data == NULL) {
        return commit->is_transactional ? KAFKA_NONE : KAFKA_UNKNOWN_MEMBER_ID;
    }
    struct classic_member *member;
    enum kafka_error error = member_of_generation(classic, commit->member_id, commit->instance_id,
                                                  commit->generation, &member);
    if (error != KAFKA_NONE || commit->is_transactional) {
        return error;
    }
    if (classic->state == CLASSIC_COMPLETING) {
        return KAFKA_REBALANCE_IN_PROGRESS;
    }
    member_renew_session(member);
    return KAFKA_NONE;
}

static enum kafka_error admit_fetch(const struct group *group, struct str member_id, int32_t epoch)
{
    (void)group;
    (void)member_id;
    (void)epoch;
    return KAFKA_NONE; /* Anyone may read the offsets of a classic group. */
}

static bool contradicts(struct str claimed, struct str actual)
{
    return claimed.data != NULL && !str_equal(claimed, actual);
}

static void take_assignments(struct classic_group *classic, const struct sync_group_req *req)
{
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        bytes_free(&member->assignment);
    }
    for (int32_t i = 0; i < req->assignments.count; i++) {
        const struct sync_group_req_assignment *given = &req->assignments.items[i];
        struct classic_member *member = member_find(classic, given->member_id);
        if (member != NULL) {
            bytes_assign(&member->assignment, given->assignment);
        }
    }
}

static enum kafka_error admit_sync(const struct classic_group *classic,
                                   const struct sync_group_req *req, struct classic_member **member)
{
    enum kafka_error error =
        member_of_generation(classic, req->member_id, req->instance_id, req->generation, member);
    if (error != KAFKA_NONE) {
        return error;
    }
    if (contradicts(req->protocol_type, classic->protocol_type) ||
        contradicts(req->protocol_name, classic->protocol_name)) {
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    }
    return classic->state == CLASSIC_PREPARING ? KAFKA_REBALANCE_IN_PROGRESS : KAFKA_NONE;
}

static void sync_member(struct group *group, struct request *request,
                        const struct sync_group_req *req, struct sync_group_resp *resp)
{
    struct classic_group *classic = group->membership;
    struct classic_member *member;
    resp->error = admit_sync(classic, req, &member);
    if (resp->error != KAFKA_NONE) {
        return;
    }
    member_set_owes_sync(member, false);
    if (classic->owing_count == 0) {
        timer_stop(&classic->deadline);
    }

    if (classic->state == CLASSIC_STABLE) {
        member_renew_session(member);
        rebalance_answer_sync(member, request);
        return;
    }
    member_park_sync(member, request);
    if (member == classic->leader) {
        take_assignments(classic, req);
        rebalance_finish(classic);
    }
}

static enum kafka_error heartbeat(struct group *group, const struct heartbeat_req *req)
{
    const struct classic_group *classic = group->membership;
    struct classic_member *member;
    enum kafka_error error =
        member_of_generation(classic, req->member_id, req->instance_id, req->generation, &member);
    if (error != KAFKA_NONE) {
        return error;
    }
    member_renew_session(member);
    return classic->state == CLASSIC_PREPARING ? KAFKA_REBALANCE_IN_PROGRESS : KAFKA_NONE;
}

static enum kafka_error remove_leaver(struct classic_group *classic,
                                      const struct leave_group_resp_member *leaver)
{
    if (invitation_remove(classic, leaver->member_id)) {
        return KAFKA_NONE;
    }
    /* An administrator removes a static member by its instance id alone. */
    struct classic_member *member = member_of_instance(classic, leaver->instance_id);
    if (member == NULL || leaver->member_id.size > 0) {
        enum kafka_error error =
            member_identify(classic, leaver->member_id, leaver->instance_id, &member);
        if (error != KAFKA_NONE) {
            return error;
        }
    }
    member_remove(member, KAFKA_UNKNOWN_MEMBER_ID);
    return KAFKA_NONE;
}

static enum kafka_error leave(struct group *group, struct leave_group_resp_member_array leavers)
{
    struct classic_group *classic = group->membership;
    bool any_left = false;

    for (int32_t i = 0; i < leavers.count; i++) {
        leavers.items[i].error = remove_leaver(classic, &leavers.items[i]);
        any_left = any_left || leavers.items[i].error == KAFKA_NONE;
    }
    if (any_left && classic->state != CLASSIC_EMPTY) {
        classic_rebalance(classic, "a member left");
    }
    return KAFKA_NONE;
}

const struct group_kind classic_kind = {
    .name = "classic",
    .create = create,
    .destroy = destroy,
    .owns_record = classic_record_owns_type,
    .apply = classic_record_apply,
    .loaded = loaded,
    .put_tombstones = classic_record_put_tombstone,
    .state_name = state_name,
    .protocol_type = protocol_type,
    .is_empty = is_empty,
    .is_subscribed = is_subscribed,
    .retention_start_ms = retention_start_ms,
    .admit_commit = admit_commit,
    .admit_fetch = admit_fetch,
    .join = classic_join,
    .sync = sync_member,
    .heartbeat = heartbeat,
    .leave = leave,
};
