#include "broker/group/classic/member.h"

#include "broker/group/classic/protocols.h"
#include "broker/group/classic/rebalance.h"
#include "protocol/messages/sync_group.h"

struct invitation {
    struct classic_group *classic;
    struct str id;
    struct timer timer;
};

struct classic_member *member_find(const struct classic_group *classic, struct str id)
{
    return map_get(&classic->members, str_bytes(id));
}

struct classic_member *member_of_instance(const struct classic_group *classic,
                                          struct str instance_id)
{
    return instance_id.data != NULL ? map_get(&classic->instances, str_bytes(instance_id)) : NULL;
}

enum kafka_error member_identify(const struct classic_group *classic, struct str id,
                                 struct str instance_id, struct classic_member **member)
{
    *member = instance_id.data != NULL ? member_of_instance(classic, instance_id)
                                       : member_find(classic, id);
    if (*member == NULL) {
        return KAFKA_UNKNOWN_MEMBER_ID;
    }
    return str_equal((*member)->id, id) ? KAFKA_NONE : KAFKA_FENCED_INSTANCE_ID;
}

enum kafka_error member_of_generation(const struct classic_group *classic, struct str id,
                                      struct str instance_id, int32_t generation,
                                      struct classic_member **member)
{
    enum kafka_error error = member_identify(classic, id, instance_id, member);
    if (error == KAFKA_NONE && generation != classic->generation) {
        return KAFKA_ILLEGAL_GENERATION;
    }
    return error;
}

static void on_session_end(struct timer *timer)
{
    struct classic_member *member = CONTAINER_OF(timer, struct classic_member, session);
    struct classic_group *classic = member->classic;

    /* A client cannot send heartbeats while it waits for us. The reply renews its session. */
    if (!member->is_new && (member->join != NULL || member->sync != NULL)) {
        return;
    }
    logger_debug(classic->group->home->runtime->logger, "group %.*s: the session of %.*s ran out",
                 STR_ARG(classic->group->id), STR_ARG(member->id));
    member_remove(member, KAFKA_UNKNOWN_MEMBER_ID);
    classic_rebalance(classic, "a session ran out");
}

void member_renew_session(struct classic_member *member)
{
    timer_start(&member->session, member->session_timeout_ms);
}

struct classic_member *member_add(struct classic_group *classic, struct str id,
                                  struct str instance_id, struct str client_id,
                                  struct str client_host)
{
    struct classic_member *member = NEW(struct classic_member);
    member->classic = classic;
    member->id = str_clone(id);
    member->instance_id = str_clone(instance_id);
    member->client_id = str_clone(client_id);
    member->client_host = str_clone(client_host);
    timer_init(&member->session, classic->group->home->runtime->scheduler, on_session_end);

    map_put(&classic->members, str_bytes(member->id), member);
    if (instance_id.data != NULL) {
        map_put(&classic->instances, str_bytes(member->instance_id), member);
    }
    return member;
}

struct request *member_take_join(struct classic_member *member)
{
    struct request *request = member->join;
    if (request != NULL) {
        member->join = NULL;
        member->classic->joined_count--;
    }
    return request;
}

struct request *member_take_sync(struct classic_member *member)
{
    struct request *request = member->sync;
    member->sync = NULL;
    return request;
}

static void refuse_join(struct classic_member *member, enum kafka_error error)
{
    struct request *request = member_take_join(member);
    if (request != NULL) {
        struct join_group_resp *resp = request->resp;
        resp->error = error;
        resp->member_id =
            error == KAFKA_UNKNOWN_MEMBER_ID ? STR("") : arena_copy_str(request->arena, member->id);
        request_release(request);
    }
}

void member_refuse_sync(struct classic_member *member, enum kafka_error error)
{
    struct request *request = member_take_sync(member);
    if (request != NULL) {
        struct sync_group_resp *resp = request->resp;
        resp->error = error;
        request_release(request);
    }
}

void member_park_join(struct classic_member *member, struct request *request)
{
    refuse_join(member, KAFKA_REBALANCE_IN_PROGRESS);
    request_hold(request);
    member->join = request;
    member->classic->joined_count++;
}

void member_park_sync(struct classic_member *member, struct request *request)
{
    member_refuse_sync(member, KAFKA_REBALANCE_IN_PROGRESS);
    request_hold(request);
    member->sync = request;
}

void member_set_owes_sync(struct classic_member *member, bool owes_sync)
{
    member->classic->owing_count -= member->owes_sync;
    member->classic->owing_count += owes_sync;
    member->owes_sync = owes_sync;
}

void member_rename(struct classic_member *member, struct str id)
{
    refuse_join(member, KAFKA_FENCED_INSTANCE_ID);
    member_refuse_sync(member, KAFKA_FENCED_INSTANCE_ID);

    map_remove(&member->classic->members, str_bytes(member->id));
    str_assign(&member->id, id);
    map_put(&member->classic->members, str_bytes(member->id), member);
}

void member_remove(struct classic_member *member, enum kafka_error error)
{
    struct classic_group *classic = member->classic;

    refuse_join(member, error);
    member_refuse_sync(member, error);
    member_set_owes_sync(member, false);
    protocols_assign(member, (struct join_group_req_protocol_array){0});
    timer_stop(&member->session);

    if (classic->leader == member) {
        classic->leader = NULL;
    }
    if (member->instance_id.data != NULL) {
        map_remove(&classic->instances, str_bytes(member->instance_id));
    }
    map_remove(&classic->members, str_bytes(member->id));

    str_free(&member->id);
    str_free(&member->instance_id);
    str_free(&member->client_id);
    str_free(&member->client_host);
    bytes_free(&member->assignment);
    free(member);
}

static void free_invitation(struct invitation *invitation)
{
    map_remove(&invitation->classic->invited, str_bytes(invitation->id));
    timer_stop(&invitation->timer);
    str_free(&invitation->id);
    free(invitation);
}

static void on_invitation_end(struct timer *timer)
{
    struct invitation *invitation = CONTAINER_OF(timer, struct invitation, timer);
    struct classic_group *classic = invitation->classic;
    free_invitation(invitation);
    rebalance_advance(classic);
}

void invitation_add(struct classic_group *classic, struct str id, int32_t timeout_ms)
{
    struct invitation *invitation = NEW(struct invitation);
    invitation->classic = classic;
    invitation->id = str_clone(id);
    map_put(&classic->invited, str_bytes(invitation->id), invitation);
    timer_init(&invitation->timer, classic->group->home->runtime->scheduler, on_invitation_end);
    timer_start(&invitation->timer, timeout_ms);
}

bool invitation_remove(struct classic_group *classic, struct str id)
{
    struct invitation *invitation = map_get(&classic->invited, str_bytes(id));
    if (invitation == NULL) {
        return false;
    }
    free_invitation(invitation);
    return true;
}

void members_fini(struct classic_group *classic, enum kafka_error error)
{
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        member_remove(member, error);
    }
    MAP_FOR_EACH (&classic->invited, struct invitation, invitation) {
        free_invitation(invitation);
    }
    map_fini(&classic->members);
    map_fini(&classic->instances);
    map_fini(&classic->invited);
    map_fini(&classic->support);
}
