#include "broker/group/classic/join.h"

#include "broker/group/classic/member.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/rebalance.h"
#include "broker/group/classic/record.h"
#include "broker/group/limits.h"
#include "protocol/codec.h"

enum {
    FIRST_WITH_REBALANCE_TIMEOUT = 1,
    FIRST_WITH_INVITATION = 4,
    FIRST_WITH_SKIP_ASSIGNMENT = 9,

    /* A client that gives up on its first join leaves a member that it cannot name. */
    FIRST_JOIN_TIMEOUT_MS = 5 * 60 * 1000,
    MEMBER_ID_MAX_PREFIX_BYTES = MESSAGE_MAX_STRING_BYTES - sizeof(struct uuid_text),
};

int32_t join_rebalance_timeout_ms(const struct request *request, const struct join_group_req *req)
{
    return request->version >= FIRST_WITH_REBALANCE_TIMEOUT ? req->rebalance_timeout_ms
                                                            : req->session_timeout_ms;
}

bool join_needs_invitation(const struct request *request, const struct join_group_req *req)
{
    return req->instance_id.data == NULL && request->version >= FIRST_WITH_INVITATION;
}

static struct str new_member_id(struct request *request, const struct join_group_req *req)
{
    struct str prefix = req->instance_id.data != NULL ? req->instance_id : request->client_id;
    size_t size = MIN(prefix.size, MEMBER_ID_MAX_PREFIX_BYTES);
    struct uuid id = uuid_random(request->broker->runtime->random);
    return arena_format(request->arena, "%.*s-%s", STR_ARG(str_slice(prefix, 0, size)),
                        uuid_hex(id).text);
}

static bool has_room_for(const struct classic_group *classic, const struct join_group_req *req)
{
    size_t max_size = (size_t)classic->group->home->config->group_max_size;
    const struct classic_member *member = member_find(classic, req->member_id);

    if (req->member_id.size == 0 && member_of_instance(classic, req->instance_id) == NULL &&
        classic->members.count + classic->invited.count >= GROUP_MAX_MEMBERS) {
        return false;
    }
    /* In a rebalance the places go to those who join first, which shrinks an oversized group. */
    if (classic->state == CLASSIC_PREPARING) {
        return (member != NULL && member->join != NULL) || classic->joined_count < max_size;
    }
    return member != NULL || classic->members.count < max_size;
}

static void update(struct classic_member *member, const struct request *request,
                   const struct join_group_req *req)
{
    member->session_timeout_ms = req->session_timeout_ms;
    member->rebalance_timeout_ms = join_rebalance_timeout_ms(request, req);
    protocols_assign(member, req->protocols);
}

static void join_as_new(struct classic_group *classic, struct str id, struct request *request,
                        const struct join_group_req *req)
{
    if (classic->members.count == 0) {
        str_assign(&classic->protocol_type, req->protocol_type);
    }
    struct classic_member *member =
        member_add(classic, id, req->instance_id, request->client_id, request->origin.client_host);
    member->is_new = true;
    timer_start(&member->session, FIRST_JOIN_TIMEOUT_MS);
    update(member, request, req);
    member_park_join(member, request);

    /* As in Kafka, only a group's very first rebalance is drawn out by those who come. */
    classic->has_newcomers = classic->generation == 0;
    classic_rebalance(classic, "a member joined");
}

/* The generation goes on, so a returning leader must not assign. Before there was a flag for that,
 * it is shown its previous id as the leader's. */
static enum kafka_error resume_generation(struct classic_member *member, struct request *request,
                                          struct str previous_id)
{
    struct classic_group *classic = member->classic;
    enum kafka_error error = classic_record_write(classic);
    if (error != KAFKA_NONE) {
        return error;
    }
    struct join_group_resp *resp = request->resp;
    rebalance_answer_join(member, request);
    if (member == classic->leader && request->version >= FIRST_WITH_SKIP_ASSIGNMENT) {
        resp->skip_assignment = true;
    } else if (member == classic->leader) {
        resp->leader = previous_id;
        resp->members.count = 0;
    }
    request_await_shard(request, classic->group->home->shard, NULL);
    return KAFKA_NONE;
}

static enum kafka_error join_as_successor(struct classic_member *member, struct request *request,
                                          const struct join_group_req *req)
{
    struct classic_group *classic = member->classic;
    struct str previous_id = arena_copy_str(request->arena, member->id);

    member_rename(member, new_member_id(request, req));
    update(member, request, req);
    member_renew_session(member);

    if (classic->state == CLASSIC_STABLE &&
        str_equal(protocols_elect(classic), classic->protocol_name)) {
        return resume_generation(member, request, previous_id);
    }
    member_park_join(member, request);
    classic_rebalance(classic, "a static member came back");
    return KAFKA_NONE;
}

static enum kafka_error join_without_id(struct classic_group *classic, struct request *request,
                                        const struct join_group_req *req,
                                        struct join_group_resp *resp)
{
    struct classic_member *predecessor = member_of_instance(classic, req->instance_id);
    if (predecessor != NULL) {
        return join_as_successor(predecessor, request, req);
    }
    struct str id = new_member_id(request, req);
    if (join_needs_invitation(request, req)) {
        invitation_add(classic, id, req->session_timeout_ms);
        resp->member_id = id;
        return KAFKA_MEMBER_ID_REQUIRED;
    }
    join_as_new(classic, id, request, req);
    return KAFKA_NONE;
}

/* Whether the member has only missed the reply that began this generation. A leader that joins a
 * stable group wants a rebalance, as when a topic has grown. */
static bool repeats_join(const struct classic_member *member, const struct join_group_req *req)
{
    const struct classic_group *classic = member->classic;
    bool may_repeat = classic->state == CLASSIC_COMPLETING ||
                      (classic->state == CLASSIC_STABLE && member != classic->leader);
    return may_repeat && protocols_are_unchanged(member, req->protocols);
}

static enum kafka_error join_with_id(struct classic_group *classic, struct request *request,
                                     const struct join_group_req *req)
{
    if (req->instance_id.data == NULL && invitation_remove(classic, req->member_id)) {
        join_as_new(classic, req->member_id, request, req);
        return KAFKA_NONE;
    }
    struct classic_member *member;
    enum kafka_error error = member_identify(classic, req->member_id, req->instance_id, &member);
    if (error != KAFKA_NONE) {
        return error;
    }
    if (repeats_join(member, req)) {
        rebalance_answer_join(member, request);
        return KAFKA_NONE;
    }
    update(member, request, req);
    member_park_join(member, request);
    classic_rebalance(classic, "a member joined again");
    return KAFKA_NONE;
}

static void turn_away(struct classic_group *classic, const struct join_group_req *req,
                      struct join_group_resp *resp)
{
    resp->error = KAFKA_GROUP_MAX_SIZE_REACHED;
    resp->member_id = STR("");

    struct classic_member *member = member_find(classic, req->member_id);
    if (member != NULL) {
        member_remove(member, KAFKA_UNKNOWN_MEMBER_ID);
        rebalance_advance(classic);
    }
}

void classic_join(struct group *group, struct request *request, const struct join_group_req *req,
                  struct join_group_resp *resp)
{
    struct classic_group *classic = group->membership;
    enum kafka_error error = KAFKA_NONE;

    if (!has_room_for(classic, req)) {
        turn_away(classic, req, resp);
    } else if (!protocols_are_acceptable(classic, req->protocol_type, req->protocols)) {
        error = KAFKA_INCONSISTENT_GROUP_PROTOCOL;
    } else if (req->member_id.size == 0) {
        error = join_without_id(classic, request, req, resp);
    } else {
        error = join_with_id(classic, request, req);
    }
    if (error != KAFKA_NONE) {
        resp->error = error;
    }
}
