/* Live groups that change their protocol. */
#include "tests/unit/group/fixture.h"

/* What a cooperative consumer does when a heartbeat tells it to. */
static void follow(struct classic_client *client)
{
    EXPECT_ERROR(classic_beat(client), KAFKA_REBALANCE_IN_PROGRESS);
    EXPECT_OK(classic_join_now(client)->error);
    EXPECT_OK(classic_sync(client));
}

Test(migration, a_group_goes_there_and_back_with_crashes_between)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct classic_client old = classic_client(t, NULL);
    struct consumer_client new = consumer_client(t, "new");
    classic_form(&old, 1);
    EXPECT_OK(commit_as(t, old.id, old.generation, "t", 7));

    EXPECT_OK(consumer_beat(&new));
    test_broker_crash(t);
    follow(&old);
    EXPECT_HOLDS(old, "t0");
    EXPECT_OK(consumer_beat(&new));
    EXPECT_HOLDS(new, "");
    follow(&old);
    EXPECT_OK(consumer_beat(&new));
    EXPECT_HOLDS(new, "t1");
    EXPECT_STATE(t, "consumer Stable");

    EXPECT_OK(consumer_leave(&new, EPOCH_LEAVING));
    EXPECT_STATE(t, "classic PreparingRebalance");
    classic_form(&old, 1);
    test_broker_crash(t);
    EXPECT_STATE(t, "classic Stable");
    EXPECT_OK(classic_sync(&old));
    EXPECT_HOLDS(old, "t0 t1");
    cr_assert_eq(committed(t, "t"), 7);
    test_broker_free(t);
}

Test(migration, a_crash_just_after_a_downgrade_leaves_no_partition_behind)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client new = consumer_client(t, "new");
    struct classic_client old = classic_client(t, NULL);
    EXPECT_OK(consumer_beat(&new));
    EXPECT_OK(classic_join_now(&old)->error);
    EXPECT_OK(classic_sync(&old));
    EXPECT_OK(consumer_leave(&new, EPOCH_LEAVING));

    test_broker_crash(t);
    EXPECT_ERROR(classic_beat(&old), KAFKA_REBALANCE_IN_PROGRESS);
    classic_form(&old, 1);
    EXPECT_HOLDS(old, "t0 t1");
    test_broker_free(t);
}

Test(migration, a_session_that_ends_downgrades_too)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client new = consumer_client(t, "new");
    struct classic_client old = classic_client(t, NULL);
    EXPECT_OK(consumer_beat(&new));
    test_broker_pass(t, 1);
    EXPECT_OK(classic_join_now(&old)->error);
    EXPECT_OK(classic_sync(&old));
    test_broker_pass(t, SESSION_MS - 1);
    EXPECT_STATE(t, "classic PreparingRebalance");
    test_broker_free(t);
}

Test(migration, a_group_that_is_too_large_to_downgrade_still_lets_members_leave)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client new = consumer_client(t, "new");
    EXPECT_OK(consumer_beat(&new));
    t->client_id = arena_format(&t->arena, "%0*d", MESSAGE_MAX_STRING_BYTES, 0);
    for (int i = 0; i < 40; i++) {
        struct classic_client old = classic_client(t, NULL);
        EXPECT_OK(classic_join_now(&old)->error);
    }
    EXPECT_OK(consumer_leave(&new, EPOCH_LEAVING));
    EXPECT_STATE(t, "consumer Assigning");
    test_broker_free(t);
}

Test(migration, the_policy_may_allow_one_direction)
{
    struct test_broker *t = broker_with_topic(1, "group.consumer.migration.policy=downgrade");
    struct classic_client old = classic_client(t, NULL);
    struct consumer_client new = consumer_client(t, "new");
    classic_form(&old, 1);
    EXPECT_ERROR(consumer_beat(&new), KAFKA_GROUP_ID_NOT_FOUND);
    EXPECT_OK(classic_beat(&old));
    test_broker_free(t);

    t = broker_with_topic(1, "group.consumer.migration.policy=upgrade");
    old = classic_client(t, NULL);
    new = consumer_client(t, "new");
    classic_form(&old, 1);
    EXPECT_OK(consumer_beat(&new));
    EXPECT_OK(consumer_leave(&new, EPOCH_LEAVING));
    follow(&old);
    EXPECT_STATE(t, "consumer Stable");

    EXPECT_OK(topic_grow(topic_named(t, "t"), 2, NULL));
    follow(&old);
    EXPECT_HOLDS(old, "t0 t1");
    test_broker_free(t);
}

Test(migration, a_classic_member_that_heartbeats_but_never_joins_is_removed)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct classic_client old = classic_client(t, NULL);
    struct consumer_client new = consumer_client(t, "new");
    classic_form(&old, 1);
    EXPECT_OK(consumer_beat(&new));
    for (int i = 0; i < 2; i++) {
        EXPECT_ERROR(classic_beat(&old), KAFKA_REBALANCE_IN_PROGRESS);
        test_broker_pass(t, REBALANCE_MS / 2);
    }
    EXPECT_ERROR(classic_beat(&old), KAFKA_UNKNOWN_MEMBER_ID);
    EXPECT_OK(consumer_beat(&new));
    EXPECT_HOLDS(new, "t0 t1");
    test_broker_free(t);
}

static struct leave_group_resp_member_array
remove_members(struct test_broker *t, struct leave_group_req_member_array members)
{
    const struct leave_group_resp *resp =
        test_call(t, API_LEAVE_GROUP, 5, &(struct leave_group_req){STR("g"), .members = members});
    EXPECT_OK(resp->error);
    return resp->members;
}

Test(migration, classic_members_leave_a_consumer_group_by_id_or_by_instance)
{
    struct test_broker *t = broker_with_topic(3, NULL);
    struct consumer_client new = consumer_client(t, "new");
    struct classic_client old[] = {classic_client(t, NULL), classic_client(t, "i")};
    EXPECT_OK(consumer_beat(&new));
    EXPECT_OK(classic_join_now(&old[0])->error);
    EXPECT_OK(classic_join_now(&old[1])->error);
    consumer_settle(&new, 1);
    cr_assert_eq(new.held.count, 1);

    struct leave_group_resp_member_array left =
        remove_members(t, (struct leave_group_req_member_array)MANY(
                              struct leave_group_req_member, {STR("impostor"), STR("i")},
                              {old[0].id}, {STR(""), STR("i")}, {old[0].id}, {STR("nobody")}));
    EXPECT_ERROR(left.items[0].error, KAFKA_FENCED_INSTANCE_ID);
    EXPECT_OK(left.items[1].error);
    EXPECT_OK(left.items[2].error);
    EXPECT_ERROR(left.items[4].error, KAFKA_UNKNOWN_MEMBER_ID);

    test_broker_crash(t);
    EXPECT_ERROR(classic_beat(&old[0]), KAFKA_UNKNOWN_MEMBER_ID);
    EXPECT_ERROR(classic_beat(&old[1]), KAFKA_UNKNOWN_MEMBER_ID);
    consumer_settle(&new, 1);
    EXPECT_HOLDS(new, "t0 t1 t2");
    test_broker_free(t);
}

Test(migration, the_last_static_member_downgrades_by_returning_as_a_classic_one)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client new = consumer_client(t, "new");
    struct classic_client old = classic_client(t, "i");
    new.instance_id = STR("i");
    EXPECT_OK(consumer_beat(&new));
    EXPECT_OK(consumer_leave(&new, EPOCH_AWAY));

    const struct join_group_resp *joined = classic_join_now(&old);
    EXPECT_OK(joined->error);
    cr_assert(str_is(joined->protocol_name, "cooperative-sticky"));
    EXPECT_STATE(t, "classic Stable");
    EXPECT_OK(classic_sync(&old));
    EXPECT_HOLDS(old, "t0 t1");
    test_broker_free(t);
}

static enum kafka_error join_with(struct test_broker *t, const struct join_group_req *req)
{
    return ((const struct join_group_resp *)test_call(t, API_JOIN_GROUP, 3, req))->error;
}

Test(migration, a_consumer_group_turns_away_classic_members_that_do_not_fit)
{
    struct test_broker *t = broker_with_topic(2, "group.consumer.max.size=3");
    struct consumer_client new = consumer_client(t, "new");
    struct classic_client old = classic_client(t, NULL);
    EXPECT_OK(consumer_beat(&new));
    struct join_group_req req = classic_join_request(&old);
    struct join_group_req_protocol fitting = req.protocols.items[0];
    EXPECT_OK(join_with(t, &req));

    req.protocols.items[0].name = STR("range");
    EXPECT_ERROR(join_with(t, &req), KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    req.protocols.items[0] = (struct join_group_req_protocol){fitting.name, BYTES("garbage")};
    EXPECT_ERROR(join_with(t, &req), KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    req.protocols.items[0] = fitting;
    req.protocol_type = STR("connect");
    EXPECT_ERROR(join_with(t, &req), KAFKA_INCONSISTENT_GROUP_PROTOCOL);
    req.protocol_type = STR("consumer");
    EXPECT_OK(join_with(t, &req));
    EXPECT_ERROR(join_with(t, &req), KAFKA_GROUP_MAX_SIZE_REACHED);
    test_broker_free(t);
}
