/* Classic groups over time, across restarts and at their limits. */
#include "broker/group/limits.h"
#include "tests/support/memfs.h"
#include "tests/unit/group/fixture.h"

Test(classic, an_empty_group_waits_for_as_long_as_members_keep_coming)
{
    struct test_broker *t = broker_with_topic(2, "group.initial.rebalance.delay.ms=3000");
    struct classic_client a = classic_client(t, NULL);
    struct classic_client b = classic_client(t, NULL);
    classic_start_join(&a);
    test_broker_pass(t, 2999);
    classic_start_join(&b);
    test_broker_pass(t, 3000);
    cr_assert_not(a.join->is_complete);

    test_broker_pass(t, 1);
    cr_assert_eq(classic_finish_join(&a)->members.count, 2);
    cr_assert_eq(classic_finish_join(&b)->members.count, 0);
    cr_assert_eq(b.generation, 1);
    test_broker_free(t);
}

Test(classic, a_session_ends_unless_a_heartbeat_or_a_commit_renews_it)
{
    struct test_broker *t = broker_with_topic(3, NULL);
    struct classic_client c[] = {classic_client(t, NULL), classic_client(t, NULL),
                                 classic_client(t, "silent")};
    classic_form(c, 3);
    test_broker_pass(t, SESSION_MS - 1);
    EXPECT_OK(classic_beat(&c[0]));
    EXPECT_OK(commit_as(t, c[1].id, c[1].generation, "t", 1));

    test_broker_pass(t, 1);
    EXPECT_ERROR(classic_beat(&c[0]), KAFKA_REBALANCE_IN_PROGRESS);
    EXPECT_ERROR(classic_beat(&c[1]), KAFKA_REBALANCE_IN_PROGRESS);
    EXPECT_ERROR(classic_beat(&c[2]), KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}

Test(classic, the_rebalance_timeout_drops_absent_members_unless_they_are_static)
{
    struct test_broker *t = broker_with_topic(3, NULL);
    struct classic_client c[] = {classic_client(t, NULL), classic_client(t, NULL),
                                 classic_client(t, "static")};
    classic_form(c, 3);
    classic_start_join(&c[0]);
    test_broker_pass(t, REBALANCE_MS - 1);
    cr_assert_not(c[0].join->is_complete);

    test_broker_pass(t, 1);
    struct join_group_resp_member_array members = classic_finish_join(&c[0])->members;
    cr_assert_eq(members.count, 2);
    cr_assert(str_equal(members.items[1].member_id, c[2].id));
    EXPECT_ERROR(classic_beat(&c[1]), KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}

Test(classic, a_leader_that_never_assigns_is_dropped)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct classic_client leader = classic_client(t, NULL);
    struct classic_client follower = classic_client(t, NULL);
    classic_join_now(&leader);
    classic_start_join(&follower);
    classic_join_now(&leader);
    classic_finish_join(&follower);
    struct test_call *sync =
        classic_start_sync(&follower, (struct join_group_resp_member_array){0});

    test_broker_pass(t, REBALANCE_MS);
    EXPECT_ERROR(classic_finish_sync(&follower, sync), KAFKA_REBALANCE_IN_PROGRESS);
    cr_assert(str_equal(classic_join_now(&follower)->leader, follower.id));
    test_broker_free(t);
}

Test(classic, a_stable_group_survives_a_restart_and_a_crash)
{
    struct test_broker *t = broker_with_topic(4, NULL);
    struct classic_client c[] = {classic_client(t, NULL), classic_client(t, "static")};
    classic_form(c, 2);

    void (*const restarts[])(struct test_broker *) = {test_broker_crash, test_broker_restart};
    for (size_t i = 0; i < COUNT_OF(restarts); i++) {
        struct classic_client replaced = c[1];
        c[1].id = STR("");
        EXPECT_OK(classic_join_now(&c[1])->error);
        restarts[i](t);

        EXPECT_STATE(t, "classic Stable");
        EXPECT_ERROR(classic_beat(&replaced), KAFKA_FENCED_INSTANCE_ID);
        EXPECT_OK(classic_beat(&c[0]));
        EXPECT_OK(classic_sync(&c[1]));
        EXPECT_HOLDS(c[1], "t1 t3");
    }
    test_broker_pass(t, SESSION_MS + REBALANCE_MS);
    EXPECT_STATE(t, "classic Empty");
    test_broker_free(t);
}

Test(classic, a_crash_in_a_rebalance_brings_back_the_last_generation)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct classic_client a = classic_client(t, NULL);
    struct classic_client b = classic_client(t, NULL);
    classic_form(&a, 1);
    classic_start_join(&b);
    test_broker_crash(t);

    EXPECT_OK(classic_beat(&a));
    EXPECT_ERROR(classic_join_now(&b)->error, KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}

Test(classic, an_assignment_that_cannot_be_stored_is_given_to_nobody)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct classic_client a = classic_client(t, NULL);
    struct join_group_resp_member_array members = classic_join_now(&a)->members;
    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    EXPECT_ERROR(classic_finish_sync(&a, classic_start_sync(&a, members)), KAFKA_NOT_COORDINATOR);

    members = classic_join_now(&a)->members;
    EXPECT_OK(classic_finish_sync(&a, classic_start_sync(&a, members)));
    EXPECT_HOLDS(a, "t0 t1");
    test_broker_free(t);
}

Test(classic, the_group_moves_with_its_coordinator)
{
    struct test_broker *t =
        broker_with_topic(2, "klamm.brokers=3", "offsets.topic.replication.factor=3");
    struct find_coordinator_req find = {.key = STR("g")};
    const struct find_coordinator_resp *first = test_call(t, API_FIND_COORDINATOR, 3, &find);
    t->node_id = first->node_id % 3 + 1;
    struct classic_client a = classic_client(t, NULL);
    struct classic_client b = classic_client(t, NULL);
    EXPECT_ERROR(classic_join_now(&a)->error, KAFKA_NOT_COORDINATOR);

    t->node_id = first->node_id;
    classic_form(&a, 1);
    EXPECT_OK(commit_as(t, a.id, a.generation, "t", 7));
    classic_start_join(&b);
    test_set_node_state(t, first->node_id, NODE_STOPPED);
    EXPECT_ERROR(classic_finish_join(&b)->error, KAFKA_NOT_COORDINATOR);

    t->node_id = first->node_id % 3 + 1;
    const struct find_coordinator_resp *next = test_call(t, API_FIND_COORDINATOR, 3, &find);
    cr_assert_neq(next->node_id, first->node_id);
    t->node_id = next->node_id;
    EXPECT_OK(classic_beat(&a));
    cr_assert_eq(committed(t, "t"), 7);
    test_broker_free(t);
}

Test(classic, a_full_group_turns_members_away)
{
    struct test_broker *t = broker_with_topic(2, "group.max.size=2");
    struct classic_client c[] = {classic_client(t, NULL), classic_client(t, NULL),
                                 classic_client(t, NULL)};
    classic_form(c, 2);
    EXPECT_ERROR(classic_join_now(&c[2])->error, KAFKA_GROUP_MAX_SIZE_REACHED);
    EXPECT_STATE(t, "classic Stable");
    test_broker_free(t);
}

Test(classic, a_join_with_too_many_protocols_is_refused)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct classic_client a = classic_client(t, "a");
    struct join_group_req req = classic_join_request(&a);
    req.protocols = join_group_req_protocol_array(&t->arena, MEMBER_MAX_PROTOCOLS + 1);
    const struct join_group_resp *resp = test_call(t, API_JOIN_GROUP, 9, &req);
    EXPECT_ERROR(resp->error, KAFKA_INVALID_REQUEST);
    EXPECT_STATE(t, "");

    req.protocols.count--;
    resp = test_call(t, API_JOIN_GROUP, 9, &req);
    EXPECT_OK(resp->error);
    test_broker_free(t);
}

Test(classic, the_longest_client_id_still_makes_a_member_id)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    t->client_id = arena_format(&t->arena, "%0*d", MESSAGE_MAX_STRING_BYTES, 0);
    struct classic_client a = classic_client(t, NULL);
    classic_form(&a, 1);
    test_broker_crash(t);
    EXPECT_OK(classic_beat(&a));
    test_broker_free(t);
}

Test(classic, a_rebalance_of_500_members_writes_one_record)
{
    enum { COUNT = 500 };
    struct test_broker *t = broker_with_topic(COUNT, NULL);
    struct classic_client *clients = ARENA_ARRAY(&t->arena, struct classic_client, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        clients[i] = classic_client(t, NULL);
    }
    classic_form(clients, COUNT);
    EXPECT_HOLDS(clients[COUNT - 1], "t499");
    cr_assert_eq(records_written(t), 2, "one more creates the group");
    test_broker_free(t);
}
