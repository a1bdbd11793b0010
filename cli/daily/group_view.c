/* cli/daily/group_view.c: gathers what is known of a group. */
#include "cli/daily/group_view.h"

#include "protocol/messages/consumer_group_describe.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/describe_groups.h"

static void assign(struct member_view *member, struct str topic, struct int32_array partitions)
{
    for (int32_t i = 0; i < partitions.count; i++) {
        places_add(&member->assigned, topic, partitions.items[i]);
    }
}

/* Returns -ENOTSUP if the group is not of the consumer protocol. */
static int describe_modern(struct session *session, int32_t coordinator, struct group_view *view,
                           struct error *error)
{
    struct consumer_group_describe_req req = {.group_ids = {&view->id, 1}};
    struct consumer_group_describe_resp resp;
    int rc = session_call(session, coordinator, &consumer_group_describe_api, &req, &resp, error);
    if (rc < 0) {
        return rc;
    }
    const struct consumer_group_describe_resp_group *group = resp.groups.items;
    if (resp.groups.count == 0 || group->error == KAFKA_GROUP_ID_NOT_FOUND ||
        group->error == KAFKA_UNSUPPORTED_VERSION) {
        return -ENOTSUP;
    }
    rc = session_check(group->error, group->error_message, error, "describing group %.*s",
                       STR_ARG(view->id));
    if (rc < 0) {
        return rc;
    }
    *view = (struct group_view){view->id, true, "consumer", group->state, group->assignor};
    for (int32_t m = 0; m < group->members.count; m++) {
        const struct consumer_group_describe_resp_member *member = &group->members.items[m];
        VEC_PUSH(&view->members, (struct member_view){member->member_id, member->instance_id,
                                                      member->client_id, member->client_host});
        for (int32_t t = 0; t < member->assignment.topics.count; t++) {
            assign(&VEC_LAST(&view->members), member->assignment.topics.items[t].name,
                   member->assignment.topics.items[t].partitions);
        }
    }
    return 0;
}

static int describe_classic(struct session *session, int32_t coordinator, struct group_view *view,
                            struct error *error)
{
    struct describe_groups_req req = {.group_ids = {&view->id, 1}};
    struct describe_groups_resp resp;
    int rc = session_call(session, coordinator, &describe_groups_api, &req, &resp, error);
    if (rc < 0) {
        return rc;
    }
    const struct describe_groups_resp_group *group = resp.groups.items;
    if (resp.groups.count == 0 || group->error == KAFKA_GROUP_ID_NOT_FOUND ||
        (group->error == KAFKA_NONE && str_is(group->state, "Dead"))) {
        return 0;
    }
    rc = session_check(group->error, group->error_message, error, "describing group %.*s",
                       STR_ARG(view->id));
    if (rc < 0) {
        return rc;
    }
    *view = (struct group_view){view->id, true, "classic", group->state, group->protocol_name};
    for (int32_t m = 0; m < group->members.count; m++) {
        const struct describe_groups_resp_member *member = &group->members.items[m];
        VEC_PUSH(&view->members, (struct member_view){member->member_id, member->instance_id,
                                                      member->client_id, member->client_host});
        /* Connect's workers are assigned other things, and during a rebalance nobody has any. */
        struct consumer_assignment given;
        struct error ignored;
        bool is_readable = str_is(group->protocol_type, "consumer") &&
                           message_decode_prefixed(&consumer_assignment_layout, member->assignment,
                                                   &session->arena, &given, &ignored) == 0;
        for (int32_t t = 0; is_readable && t < given.topics.count; t++) {
            assign(&VEC_LAST(&view->members), given.topics.items[t].name,
                   given.topics.items[t].partitions);
        }
    }
    return 0;
}

static int try_describe(struct session *session, struct group_view *view, struct error *error)
{
    int coordinator = session_coordinator(session, view->id, error);
    if (coordinator < 0) {
        return coordinator;
    }
    int rc = describe_modern(session, coordinator, view, error);
    return rc == -ENOTSUP ? describe_classic(session, coordinator, view, error) : rc;
}

int group_view_read(struct session *session, struct str id, struct group_view *view,
                    struct error *error)
{
    *view = (struct group_view){.id = id};
    struct retry retry = {0};
    int rc;
    do {
        rc = try_describe(session, view, error);
    } while (session_retries(session, &retry, rc, error));
    if (rc < 0 || !view->exists) {
        return rc;
    }
    for (size_t m = 0; m < view->members.count; m++) {
        const struct places *assigned = &view->members.items[m].assigned;
        for (size_t i = 0; i < assigned->count; i++) {
            places_add(&view->committed, assigned->items[i].topic, assigned->items[i].partition);
        }
    }
    rc = places_read_committed(session, id, false, &view->committed, error);
    view->ends = places_blank(&view->committed);
    struct place_query query = {PLACE_AT_END, .is_lenient = true};
    return rc < 0 ? rc : places_locate(session, &view->ends, query, error);
}

void group_view_fini(struct group_view *view)
{
    for (size_t i = 0; i < view->members.count; i++) {
        VEC_FINI(&view->members.items[i].assigned);
    }
    VEC_FINI(&view->members);
    VEC_FINI(&view->committed);
    VEC_FINI(&view->ends);
}

int64_t group_view_lag(const struct group_view *view, size_t index)
{
    int64_t committed = view->committed.items[index].offset;
    int64_t end = view->ends.items[index].offset;
    return committed < 0 || end < 0 ? PLACE_UNKNOWN : MAX(end - committed, 0);
}

int64_t group_view_total_lag(const struct group_view *view)
{
    int64_t total = PLACE_UNKNOWN;
    for (size_t i = 0; i < view->committed.count; i++) {
        int64_t lag = group_view_lag(view, i);
        total = lag < 0 ? total : saturating_add(MAX(total, 0), lag);
    }
    return total;
}

const struct member_view *group_view_owner(const struct group_view *view, size_t index)
{
    const struct place *place = &view->committed.items[index];
    for (size_t i = 0; i < view->members.count; i++) {
        if (places_find(&view->members.items[i].assigned, place->topic, place->partition)) {
            return &view->members.items[i];
        }
    }
    return NULL;
}
