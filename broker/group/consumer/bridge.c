#include "broker/group/consumer/bridge.h"

#include "broker/group/classic/join.h"
#include "broker/group/consumer/embedded.h"
#include "broker/group/consumer/membership.h"
#include "broker/group/consumer/migration.h"
#include "broker/group/consumer/reconcile.h"
#include "broker/group/consumer/roster.h"
#include "broker/group/consumer/target.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/sync_group.h"

static bool has_common_protocol(const struct consumer_group *consumer,
                                const struct join_group_req *req)
{
    for (int32_t i = 0; i < req->protocols.count; i++) {
        if (embedded_is_common(consumer, req->protocols.items[i].name)) {
            return true;
        }
    }
    return false;
}

/* Gives the member that the join continues, or NULL for a new one. */
static enum kafka_error admit_join(const struct consumer_group *consumer,
                                   const struct join_group_req *req, struct consumer_member **known)
{
    *known = req->instance_id.data != NULL ? roster_find_instance(consumer, req->instance_id)
                                           : roster_find(consumer, req->member_id);
    bool is_classic_already = *known != NULL && (*known)->details.classic != NULL;
    bool may_mix = consumer->group->home->config->group_consumer_migration_policy !=
                   CONSUMER_MIGRATION_DISABLED;
    if (!may_mix && !is_classic_already) {
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    }
    if (!membership_has_room(consumer, req->member_id, req->instance_id)) {
        return KAFKA_GROUP_MAX_SIZE_REACHED;
    }
    if (!str_equal(req->protocol_type, CONSUMER_PROTOCOL_TYPE) ||
        !has_common_protocol(consumer, req)) {
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    }
    if (req->instance_id.data != NULL && req->member_id.size > 0) {
        return roster_identify(consumer, req->member_id, req->instance_id, known);
    }
    return KAFKA_NONE;
}

static enum kafka_error enrol(struct consumer_group *consumer, struct request *request,
                              const struct consumer_member *known, struct str id,
                              struct share *owned)
{
    const struct join_group_req *req = request->req;
    struct consumer_member_value details = known != NULL ? known->details : roster_blank_details();
    if (!embedded_read_subscription(consumer_cluster(consumer), req->protocols, request->arena,
                                    &details, owned)) {
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    }
    if (req->instance_id.data != NULL) {
        details.instance_id = req->instance_id;
    }
    details.client_id = request->client_id;
    details.client_host = request->origin.client_host;
    details.rebalance_timeout_ms = join_rebalance_timeout_ms(request, req);
    details.classic->session_timeout_ms = req->session_timeout_ms;
    return membership_enrol(consumer, id, &details, req->member_id.size == 0 ? known : NULL);
}

static enum kafka_error take_step(struct consumer_member *member, const struct request *request,
                                  const struct share *owned)
{
    bool is_reassigned;
    membership_renew_session(member);
    membership_start_deadline(member); /* Its sync is due. */
    enum kafka_error error = target_refresh(member->consumer, request);
    return error != KAFKA_NONE ? error : reconcile(member, owned, &is_reassigned);
}

/* The last member of the consumer protocol has come back speaking the classic one. If the write
 * fails, the group works on as it is. */
static void downgrade_on_return(struct consumer_group *consumer, struct request *request,
                                const struct join_group_req *req, struct join_group_resp *resp)
{
    struct group_shard *home = consumer->group->home;
    if (consumer->classic_count == consumer->members.count &&
        migration_may_downgrade(consumer, consumer->members.count) &&
        migration_downgrade(consumer) == KAFKA_NONE) {
        const struct classic_group *classic = classic_of(group_find(home, req->group_id));
        resp->protocol_name = arena_copy_str(request->arena, classic->protocol_name);
    }
}

static enum kafka_error join(struct consumer_group *consumer, struct request *request,
                             const struct join_group_req *req, struct join_group_resp *resp)
{
    struct consumer_member *known;
    enum kafka_error error = admit_join(consumer, req, &known);
    if (error != KAFKA_NONE) {
        return error;
    }
    bool is_new_id = req->member_id.size == 0;
    struct str id = is_new_id ? group_new_member_id(request) : req->member_id;
    if (is_new_id && join_needs_invitation(request, req)) {
        resp->member_id = id;
        return KAFKA_MEMBER_ID_REQUIRED;
    }

    bool replaces_member = is_new_id && known != NULL;
    struct share owned = {0};
    error = enrol(consumer, request, known, id, &owned);
    struct consumer_member *member = roster_find(consumer, id);
    if (error == KAFKA_NONE) {
        error = take_step(member, request, &owned);
    }
    VEC_FINI(&owned);
    if (error != KAFKA_NONE) {
        return error;
    }
    resp->member_id = id;
    resp->generation = member->standing.epoch;
    resp->protocol_type = CONSUMER_PROTOCOL_TYPE;
    resp->protocol_name = req->protocols.items[0].name;
    if (replaces_member) {
        downgrade_on_return(consumer, request, req, resp);
    }
    return KAFKA_NONE;
}

void bridge_join(struct group *group, struct request *request, const struct join_group_req *req,
                 struct join_group_resp *resp)
{
    struct shard *shard = group->home->shard;
    resp->member_id = STR("");
    resp->error = join(group->membership, request, req, resp);
    if (resp->error == KAFKA_NONE) {
        request_await_shard(request, shard, NULL);
    }
}

static enum kafka_error identify(const struct consumer_group *consumer, struct str id,
                                 struct str instance_id, int32_t generation,
                                 struct consumer_member **member)
{
    enum kafka_error error = roster_identify(consumer, id, instance_id, member);
    if (error != KAFKA_NONE) {
        return error;
    }
    if ((*member)->details.classic == NULL) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    return generation == (*member)->standing.epoch ? KAFKA_NONE : KAFKA_ILLEGAL_GENERATION;
}

static enum kafka_error admit_sync(const struct consumer_member *member,
                                   const struct sync_group_req *req)
{
    if ((req->protocol_type.data != NULL &&
         !str_equal(req->protocol_type, CONSUMER_PROTOCOL_TYPE)) ||
        (req->protocol_name.data != NULL &&
         embedded_metadata(member, req->protocol_name).data == NULL)) {
        return KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    }
    /* One that is revoking must first learn what it keeps. */
    bool is_behind = member->standing.epoch != member->consumer->target_epoch &&
                     member->standing.state != MEMBER_REVOKING;
    return is_behind ? KAFKA_REBALANCE_IN_PROGRESS : KAFKA_NONE;
}

void bridge_sync(struct group *group, struct request *request, const struct sync_group_req *req,
                 struct sync_group_resp *resp)
{
    struct consumer_member *member;
    resp->error =
        identify(group->membership, req->member_id, req->instance_id, req->generation, &member);
    if (resp->error == KAFKA_NONE) {
        resp->error = admit_sync(member, req);
    }
    if (resp->error != KAFKA_NONE) {
        return;
    }
    timer_stop(&member->deadline);
    membership_renew_session(member);
    resp->protocol_type = req->protocol_type;
    resp->protocol_name = req->protocol_name;
    resp->assignment = embedded_write_assignment(member, request->arena);
    request_await_shard(request, group->home->shard, NULL);
}

enum kafka_error bridge_heartbeat(struct group *group, const struct heartbeat_req *req)
{
    struct consumer_group *consumer = group->membership;
    struct consumer_member *member;
    enum kafka_error error =
        identify(consumer, req->member_id, req->instance_id, req->generation, &member);
    if (error != KAFKA_NONE) {
        return error;
    }
    membership_renew_session(member);
    /* Only a leader watches its topics, and here no classic member is one. */
    error = target_notice_topics(consumer);
    if (error != KAFKA_NONE) {
        return error;
    }

    /* It waits for the next target, unless only a classic member's join can have that computed. */
    bool are_all_classic = consumer->classic_count == consumer->members.count;
    const struct standing *standing = &member->standing;
    if (standing->epoch == (are_all_classic ? consumer->epoch : consumer->target_epoch) &&
        (standing->state == MEMBER_STABLE ||
         (standing->state == MEMBER_WAITING && reconcile_is_blocked(member)))) {
        return KAFKA_NONE;
    }
    if (!timer_is_running(&member->deadline)) {
        membership_start_deadline(member); /* Its join is due. */
    }
    return KAFKA_REBALANCE_IN_PROGRESS;
}

enum kafka_error bridge_leave(struct group *group, struct leave_group_resp_member_array leavers)
{
    struct consumer_group *consumer = group->membership;
    VEC(struct consumer_member *) leaving = {0};

    for (int32_t i = 0; i < leavers.count; i++) {
        struct leave_group_resp_member *leaver = &leavers.items[i];
        /* An administrator removes a static member by its instance id alone. */
        struct consumer_member *member = roster_find_instance(consumer, leaver->instance_id);
        leaver->error =
            member != NULL && leaver->member_id.size == 0
                ? KAFKA_NONE
                : roster_identify(consumer, leaver->member_id, leaver->instance_id, &member);
        if (leaver->error == KAFKA_NONE) {
            VEC_PUSH(&leaving, member);
        }
    }
    enum kafka_error error =
        leaving.count > 0 ? membership_remove(consumer, leaving.items, leaving.count) : KAFKA_NONE;
    VEC_FINI(&leaving);
    return error;
}
