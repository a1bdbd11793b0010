#include "broker/group/classic/rebalance.h"

#include "broker/group/classic/member.h"
#include "broker/group/classic/protocols.h"
#include "broker/group/classic/record.h"
#include "broker/group/expiry.h"
#include "protocol/messages/sync_group.h"

static void enter(struct classic_group *classic, enum classic_state state)
{
    classic->state = state;
    classic->state_time_ms = clock_wall_ms(classic->group->home->runtime->clock);
    if (state == CLASSIC_EMPTY || state == CLASSIC_STABLE) {
        expiry_review(classic->group);
    }
}

static int32_t rebalance_timeout_ms(const struct classic_group *classic)
{
    int32_t longest_ms = 0;
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        longest_ms = MAX(longest_ms, member->rebalance_timeout_ms);
    }
    return longest_ms;
}

static struct join_group_resp_member_array list_members(const struct classic_group *classic,
                                                        struct arena *arena)
{
    struct join_group_resp_member_array list =
        join_group_resp_member_array(arena, (int32_t)classic->members.count);
    struct join_group_resp_member *entry = list.items;

    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        entry->member_id = arena_copy_str(arena, member->id);
        entry->instance_id = arena_copy_str(arena, member->instance_id);
        entry->metadata =
            arena_copy_bytes(arena, classic_member_metadata(member, classic->protocol_name));
        entry++;
    }
    return list;
}

void rebalance_answer_join(const struct classic_member *member, struct request *request)
{
    const struct classic_group *classic = member->classic;
    struct join_group_resp *resp = request->resp;

    resp->generation = classic->generation;
    resp->protocol_type = arena_copy_str(request->arena, classic->protocol_type);
    resp->protocol_name = arena_copy_str(request->arena, classic->protocol_name);
    resp->leader = arena_copy_str(request->arena, classic->leader->id);
    resp->member_id = arena_copy_str(request->arena, member->id);
    if (member == classic->leader) {
        resp->members = list_members(classic, request->arena);
    }
}

void rebalance_answer_sync(const struct classic_member *member, struct request *request)
{
    const struct classic_group *classic = member->classic;
    struct sync_group_resp *resp = request->resp;

    resp->protocol_type = arena_copy_str(request->arena, classic->protocol_type);
    resp->protocol_name = arena_copy_str(request->arena, classic->protocol_name);
    resp->assignment = arena_copy_bytes(request->arena, member->assignment);
    request_await_shard(request, classic->group->home->shard, NULL);
}

static void begin_generation(struct classic_group *classic, struct str protocol_name,
                             enum classic_state state)
{
    /* After two billion rebalances; a negative generation would mean an outsider. */
    classic->generation = classic->generation < INT32_MAX ? classic->generation + 1 : 1;
    str_assign(&classic->protocol_name, protocol_name);
    protocols_read_topics(classic);
    enter(classic, state);
    logger_debug(classic->group->home->runtime->logger, "group %.*s: generation %d has %zu members",
                 STR_ARG(classic->group->id), classic->generation, classic->members.count);
}

static void begin_empty_generation(struct classic_group *classic)
{
    timer_stop(&classic->deadline);
    begin_generation(classic, STR_NULL, CLASSIC_EMPTY);
    /* If this fails, a restart brings the last members back until their sessions run out. */
    (void)classic_record_write(classic);
}

static void begin_led_generation(struct classic_group *classic)
{
    begin_generation(classic, protocols_elect(classic), CLASSIC_COMPLETING);

    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        struct request *request = member_take_join(member);
        if (request != NULL) {
            rebalance_answer_join(member, request);
            request_release(request);
        }
        member->is_new = false;
        member_set_owes_sync(member, true);
        member_renew_session(member);
    }
    timer_start(&classic->deadline, rebalance_timeout_ms(classic));
}

/* The leader stays if it has joined again. False if nobody has. */
static bool elect_leader(struct classic_group *classic)
{
    if (classic->leader != NULL && classic->leader->join != NULL) {
        return true;
    }
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        if (member->join != NULL) {
            classic->leader = member;
            return true;
        }
    }
    return false;
}

static void close_joins(struct classic_group *classic)
{
    classic->is_gathering = false;
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        if (member->join == NULL && member->instance_id.data == NULL) {
            member_remove(member, KAFKA_UNKNOWN_MEMBER_ID);
        }
    }
    if (classic->members.count == 0) {
        begin_empty_generation(classic);
    } else if (elect_leader(classic)) {
        begin_led_generation(classic);
    } else if (rebalance_timeout_ms(classic) > 0) {
        /* Only absent static members are left. They come back, or their sessions run out. */
        timer_start(&classic->deadline, rebalance_timeout_ms(classic));
    }
}

void rebalance_advance(struct classic_group *classic)
{
    if (classic->state != CLASSIC_PREPARING || classic->is_gathering) {
        return;
    }
    bool all_are_in =
        classic->joined_count == classic->members.count && classic->invited.count == 0;
    if (all_are_in || !timer_is_running(&classic->deadline)) {
        close_joins(classic);
    }
}

/* Members that start together come one by one, so an empty group waits in rounds for as long as
 * each brings more, up to the rebalance timeout. */
static void gather(struct classic_group *classic, int64_t round_ms)
{
    classic->is_gathering = true;
    classic->has_newcomers = false;
    classic->gather_left_ms = MAX(classic->gather_left_ms - round_ms, 0);
    timer_start(&classic->deadline, round_ms);
}

static void void_assignments(struct classic_group *classic, enum kafka_error error)
{
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        bytes_free(&member->assignment);
        if (member->sync != NULL) {
            member_refuse_sync(member, error);
            member_renew_session(member);
        }
    }
}

static void prepare(struct classic_group *classic, const char *reason)
{
    const struct group_shard *home = classic->group->home;
    logger_debug(home->runtime->logger, "group %.*s: rebalancing, as %s",
                 STR_ARG(classic->group->id), reason);

    if (classic->state == CLASSIC_COMPLETING) {
        void_assignments(classic, KAFKA_REBALANCE_IN_PROGRESS);
    }
    if (classic->state == CLASSIC_EMPTY) {
        classic->gather_left_ms = rebalance_timeout_ms(classic);
        gather(classic, home->config->group_initial_rebalance_delay_ms);
    } else {
        timer_start(&classic->deadline, rebalance_timeout_ms(classic));
    }
    enter(classic, CLASSIC_PREPARING);
}

void classic_rebalance(struct classic_group *classic, const char *reason)
{
    if (classic->state != CLASSIC_PREPARING) {
        prepare(classic, reason);
    }
    rebalance_advance(classic);
}

void rebalance_finish(struct classic_group *classic)
{
    enum kafka_error error = classic_record_write(classic);
    if (error != KAFKA_NONE) {
        void_assignments(classic, error);
        classic_rebalance(classic, "the assignment could not be stored");
        return;
    }
    enter(classic, CLASSIC_STABLE);
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        struct request *request = member_take_sync(member);
        if (request != NULL) {
            rebalance_answer_sync(member, request);
            request_release(request);
            member_renew_session(member);
        }
    }
}

static void drop_unsynced(struct classic_group *classic)
{
    MAP_FOR_EACH (&classic->members, struct classic_member, member) {
        if (member->owes_sync) {
            member_remove(member, KAFKA_UNKNOWN_MEMBER_ID);
        }
    }
    classic_rebalance(classic, "a member did not sync in time");
}

static void on_deadline(struct timer *timer)
{
    struct classic_group *classic = CONTAINER_OF(timer, struct classic_group, deadline);
    int64_t round_ms = classic->group->home->config->group_initial_rebalance_delay_ms;

    if (classic->state != CLASSIC_PREPARING) {
        drop_unsynced(classic);
    } else if (classic->is_gathering && classic->has_newcomers && classic->gather_left_ms > 0) {
        gather(classic, MIN(round_ms, classic->gather_left_ms));
    } else {
        close_joins(classic);
    }
}

void rebalance_init(struct classic_group *classic)
{
    timer_init(&classic->deadline, classic->group->home->runtime->scheduler, on_deadline);
    enter(classic, CLASSIC_EMPTY);
}
