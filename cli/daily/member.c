/* cli/daily/member.c: JoinGroup, SyncGroup, Heartbeat and LeaveGroup, from the client's side. */
#include "cli/daily/member.h"

#include "protocol/embedded.h"
#include "protocol/messages/consumer_protocol.h"
#include "protocol/messages/heartbeat.h"
#include "protocol/messages/join_group.h"
#include "protocol/messages/leave_group.h"
#include "protocol/messages/sync_group.h"

enum {
    SESSION_TIMEOUT_MS = 10000,
    REBALANCE_TIMEOUT_MS = 60000,
    LONGEST_JOIN_MS = 300000, /* Other members' usual max.poll.interval.ms. */
};

static bool subscribes(const struct consumer_subscription *subscription, struct str topic)
{
    for (int32_t i = 0; i < subscription->topics.count; i++) {
        if (str_equal(subscription->topics.items[i], topic)) {
            return true;
        }
    }
    return false;
}

/* Of the members that read a topic, each gets an equal run of its partitions, in their order. */
static int assign_range(struct session *session, const struct consumer_subscription *subscriptions,
                        int32_t member_count, int32_t member, struct consumer_protocol_topic *share,
                        struct error *error)
{
    const struct metadata_resp_topic *topic;
    int rc = session_topic(session, share->name, false, &topic, error);
    if (rc < 0) {
        return rc == -EAGAIN ? rc : 0; /* Another member's missing topic is not our failure. */
    }
    int64_t rank = 0;
    int64_t readers = 1;
    for (int32_t i = 0; i < member_count; i++) {
        bool reads = i != member && subscribes(&subscriptions[i], share->name);
        readers += reads;
        rank += reads && i < member;
    }
    int32_t first = (int32_t)((topic->partitions.count * rank + readers - 1) / readers);
    int32_t end = (int32_t)((topic->partitions.count * (rank + 1) + readers - 1) / readers);
    share->partitions = int32_array(&session->arena, end - first);
    for (int32_t i = first; i < end; i++) {
        share->partitions.items[i - first] = i;
    }
    return 0;
}

static int compare_members(const void *a, const void *b)
{
    return str_compare(((const struct join_group_resp_member *)a)->member_id,
                       ((const struct join_group_resp_member *)b)->member_id);
}

/* Only the leader is told the members. */
static int assign(struct session *session, struct join_group_resp_member_array members,
                  struct sync_group_req *sync, struct error *error)
{
    struct arena *arena = &session->arena;
    sort_items(members.items, (size_t)members.count, sizeof *members.items, compare_members);
    struct consumer_subscription *subscriptions =
        consumer_subscription_array(arena, members.count).items;
    int rc = 0;
    for (int32_t i = 0; rc == 0 && i < members.count; i++) {
        rc = message_decode_prefixed(&consumer_subscription_layout, members.items[i].metadata,
                                     arena, &subscriptions[i], error);
    }
    sync->assignments = sync_group_req_assignment_array(arena, members.count);
    for (int32_t i = 0; rc == 0 && i < members.count; i++) {
        struct str_array topics = subscriptions[i].topics;
        struct consumer_assignment given = {consumer_protocol_topic_array(arena, topics.count)};
        for (int32_t t = 0; rc == 0 && t < topics.count; t++) {
            given.topics.items[t].name = topics.items[t];
            rc = assign_range(session, subscriptions, members.count, i, &given.topics.items[t],
                              error);
        }
        sync->assignments.items[i].member_id = members.items[i].member_id;
        sync->assignments.items[i].assignment =
            message_embed(&consumer_assignment_layout, 0, &given, arena);
    }
    return rc;
}

/* The verdicts that only ask for another join are -ESTALE. */
static int judge(struct member *member, enum kafka_error verdict, struct error *error)
{
    int rc = session_check(verdict, STR_NULL, error, "taking part in group %.*s",
                           STR_ARG(member->identity.group));
    if (verdict == KAFKA_UNKNOWN_MEMBER_ID) {
        member->identity.member_id = STR_NULL;
    }
    bool is_stale = verdict == KAFKA_UNKNOWN_MEMBER_ID || verdict == KAFKA_MEMBER_ID_REQUIRED ||
                    verdict == KAFKA_ILLEGAL_GENERATION || verdict == KAFKA_REBALANCE_IN_PROGRESS;
    return is_stale ? -ESTALE : rc;
}

static int send_join(struct member *member, struct join_group_resp *resp, struct error *error)
{
    struct session *session = member->session;
    struct consumer_subscription subscription = {.topics = {&member->topic, 1}};
    struct join_group_req_protocol range = {
        STR("range"),
        message_embed(&consumer_subscription_layout, 0, &subscription, &session->arena)};
    struct join_group_req req = {
        .group_id = member->identity.group,
        .session_timeout_ms = SESSION_TIMEOUT_MS,
        .rebalance_timeout_ms = REBALANCE_TIMEOUT_MS,
        .member_id = member->identity.member_id,
        .protocol_type = STR("consumer"),
        .protocols = {&range, 1},
    };
    int rc = session_exchange(session, member->coordinator_id, &join_group_api, &req,
                              LONGEST_JOIN_MS, &session->arena, resp, error);
    if (rc < 0) {
        return rc;
    }
    if (resp->error == KAFKA_NONE || resp->error == KAFKA_MEMBER_ID_REQUIRED) {
        member->identity.member_id = resp->member_id;
        member->identity.generation = resp->generation;
    }
    return judge(member, resp->error, error);
}

static int send_sync(struct member *member, const struct join_group_resp *joined,
                     struct consumer_assignment *given, struct error *error)
{
    struct session *session = member->session;
    struct sync_group_req req = {
        .group_id = member->identity.group,
        .generation = joined->generation,
        .member_id = joined->member_id,
        .protocol_type = STR("consumer"),
        .protocol_name = joined->protocol_name,
    };
    session_forget_topics(session);
    int rc = assign(session, joined->members, &req, error);
    if (rc < 0) {
        return rc;
    }
    struct sync_group_resp resp;
    rc = session_exchange(session, member->coordinator_id, &sync_group_api, &req, LONGEST_JOIN_MS,
                          &session->arena, &resp, error);
    rc = rc < 0 ? rc : judge(member, resp.error, error);
    if (rc < 0 || resp.assignment.size == 0) {
        return rc;
    }
    return message_decode_prefixed(&consumer_assignment_layout, resp.assignment, &session->arena,
                                   given, error);
}

static int try_join(struct member *member, struct consumer_assignment *given, struct error *error)
{
    int rc = session_coordinator(member->session, member->identity.group, error);
    if (rc < 0) {
        return rc;
    }
    member->coordinator_id = rc;
    struct join_group_resp joined;
    rc = send_join(member, &joined, error);
    return rc < 0 ? rc : send_sync(member, &joined, given, error);
}

int member_join(struct member *member, struct places *assigned, struct error *error)
{
    struct consumer_assignment given = {0};
    struct retry retry = {0};
    int rc;
    do {
        rc = try_join(member, &given, error);
        if (rc == -ESTALE) {
            retry = (struct retry){0}; /* The group is alive, however long it rebalances. */
            rc = -EAGAIN;
        }
    } while (session_retries(member->session, &retry, rc, error));

    for (int32_t t = 0; rc == 0 && t < given.topics.count; t++) {
        const struct consumer_protocol_topic *share = &given.topics.items[t];
        for (int32_t p = 0; str_equal(share->name, member->topic) && p < share->partitions.count;
             p++) {
            places_add(assigned, member->topic, share->partitions.items[p]);
        }
    }
    return rc;
}

int member_heartbeat(struct member *member, struct error *error)
{
    struct heartbeat_req req = {
        .group_id = member->identity.group,
        .generation = member->identity.generation,
        .member_id = member->identity.member_id,
    };
    struct arena arena = {0};
    struct heartbeat_resp resp;
    int rc = session_exchange(member->session, member->coordinator_id, &heartbeat_api, &req, 0,
                              &arena, &resp, error);
    rc = rc < 0 ? rc : judge(member, resp.error, error);
    arena_fini(&arena);
    return rc == -EAGAIN ? -ESTALE : rc; /* A join finds the coordinator again. */
}

void member_leave(struct member *member)
{
    struct leave_group_req req = {.group_id = member->identity.group,
                                  .member_id = member->identity.member_id};
    struct leave_group_resp resp;
    struct error ignored;
    if (req.member_id.size > 0) {
        (void)session_call(member->session, member->coordinator_id, &leave_group_api, &req, &resp,
                           &ignored);
    }
}
