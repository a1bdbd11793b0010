/* Groups of the consumer protocol over time, across restarts and at scale. */
#include "broker/security/acls.h"
#include "tests/support/memfs.h"
#include "tests/unit/group/fixture.h"

Test(consumer, a_partition_moves_only_once_its_owner_has_let_go)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client a = consumer_client(t, "a");
    struct consumer_client b = consumer_client(t, "b");
    EXPECT_OK(consumer_beat(&a));
    EXPECT_OK(consumer_beat(&b));
    EXPECT_OK(consumer_beat(&a));
    EXPECT_HOLDS(a, "t0");

    EXPECT_OK(consumer_idle(&a));
    test_broker_crash(t);
    EXPECT_OK(consumer_beat(&b));
    EXPECT_HOLDS(b, "");
    EXPECT_STATE(t, "consumer Reconciling");

    EXPECT_OK(consumer_beat(&a));
    EXPECT_OK(consumer_idle(&b));
    EXPECT_HOLDS(b, "t1");
    EXPECT_STATE(t, "consumer Stable");
    test_broker_free(t);
}

Test(consumer, a_member_that_does_not_let_go_in_time_is_removed)
{
    for (int crashes = 0; crashes <= 1; crashes++) {
        struct test_broker *t = broker_with_topic(2, NULL);
        struct consumer_client a = consumer_client(t, "a");
        struct consumer_client b = consumer_client(t, "b");
        EXPECT_OK(consumer_beat(&a));
        EXPECT_OK(consumer_beat(&b));
        EXPECT_OK(consumer_idle(&a));
        if (crashes) {
            test_broker_crash(t);
        }
        test_broker_pass(t, REBALANCE_MS - 1);
        EXPECT_OK(consumer_idle(&a));

        test_broker_pass(t, 1);
        EXPECT_ERROR(consumer_idle(&a), KAFKA_UNKNOWN_MEMBER_ID);
        EXPECT_OK(consumer_idle(&b));
        EXPECT_HOLDS(b, "t0 t1");
        test_broker_free(t);
    }
}

Test(consumer, the_groups_own_settings_time_its_members)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct settings settings = {0};
    settings_put(&settings, STR("consumer.session.timeout.ms"), STR("2000"));
    settings_put(&settings, STR("consumer.heartbeat.interval.ms"), STR("70"));
    EXPECT_OK(cluster_configure(t->broker->store->cluster, SETTINGS_OF_GROUP, STR("g"), &settings));
    settings_fini(&settings);

    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));
    cr_assert_eq(a.last->heartbeat_interval_ms, 70);
    test_broker_restart(t);
    test_broker_pass(t, 1999);
    EXPECT_STATE(t, "consumer Stable");
    test_broker_pass(t, 1);
    EXPECT_STATE(t, "consumer Empty");
    test_broker_free(t);
}

Test(consumer, changes_within_the_assignment_interval_share_one_assignment)
{
    struct test_broker *t = broker_with_topic(3, "group.consumer.assignment.interval.ms=1000");
    struct consumer_client c[] = {consumer_client(t, "a"), consumer_client(t, "b"),
                                  consumer_client(t, "c")};
    consumer_settle(c, 3);
    test_broker_pass(t, 999);
    consumer_settle(c, 3);
    EXPECT_HOLDS(c[0], "t0 t1 t2");
    EXPECT_STATE(t, "consumer Assigning");

    test_broker_pass(t, 1);
    consumer_settle(c, 3);
    cr_assert(c[0].held.count == 1 && c[1].held.count == 1 && c[2].held.count == 1);
    test_broker_free(t);
}

Test(consumer, members_that_flock_into_a_large_group_share_one_assignment)
{
    enum { MEMBERS = 300 };
    struct test_broker *t = broker_with_topic(MEMBERS, NULL);
    struct consumer_client *c = ARENA_ARRAY(&t->arena, struct consumer_client, MEMBERS);
    for (int i = 0; i < MEMBERS; i++) {
        c[i] = consumer_client(t, arena_format(&t->arena, "m%d", i).data);
        EXPECT_OK(consumer_beat(&c[i]));
    }
    cr_assert_eq(c[98].epoch, c[97].epoch + 1, "a small group assigns at every join");
    cr_assert_eq(c[MEMBERS - 1].epoch, c[98].epoch);

    test_broker_pass(t, 2);
    EXPECT_OK(consumer_beat(&c[0]));
    EXPECT_STATE(t, "consumer Assigning");
    test_broker_pass(t, 1);
    consumer_settle(c, MEMBERS);
    EXPECT_STATE(t, "consumer Stable");
    for (int i = 0; i < MEMBERS; i++) {
        cr_assert_eq(c[i].held.count, 1);
    }
    test_broker_free(t);
}

Test(consumer, a_static_member_keeps_its_partitions_for_one_session)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client c[] = {consumer_client(t, "first"), consumer_client(t, "other")};
    c[0].instance_id = STR("i");
    consumer_settle(c, 2);
    int32_t epoch = c[1].epoch;

    EXPECT_OK(consumer_leave(&c[0], EPOCH_AWAY));
    test_broker_crash(t);
    c[0].id = STR("second");
    consumer_settle(c, 2);
    EXPECT_HOLDS(c[0], "t0");
    cr_assert_eq(c[1].epoch, epoch);

    EXPECT_OK(consumer_leave(&c[0], EPOCH_AWAY));
    test_broker_pass(t, SESSION_MS - 1);
    EXPECT_OK(consumer_beat(&c[1]));
    EXPECT_HOLDS(c[1], "t1");
    test_broker_pass(t, 1);
    EXPECT_OK(consumer_beat(&c[1]));
    EXPECT_HOLDS(c[1], "t0 t1");
    test_broker_free(t);
}

Test(consumer, a_pattern_follows_topics_and_matches_whole_names)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    consumer_subscribe(&a, "");
    a.pattern = STR("t|in-[a-z]");
    test_create_topic(t, "main-a", 1);
    EXPECT_OK(consumer_beat(&a));
    EXPECT_HOLDS(a, "t0");

    test_create_topic(t, "in-a", 1);
    EXPECT_OK(consumer_idle(&a));
    EXPECT_HOLDS(a, "in-a0 t0");
    int32_t epoch = a.epoch;
    test_create_topic(t, "in-ab", 1);
    test_broker_crash(t);
    EXPECT_OK(consumer_idle(&a));
    cr_assert_eq(a.epoch, epoch);

    delete_topic(t, "t");
    EXPECT_OK(topic_grow(topic_named(t, "in-a"), 2, NULL));
    consumer_settle(&a, 1);
    EXPECT_HOLDS(a, "in-a0 in-a1");
    test_broker_free(t);
}

static void deny_topic(struct test_broker *t, const char *name, bool is_denied)
{
    struct acl_key acl = {
        .resource_type = ACL_TOPIC,
        .resource_name = str_from(name),
        .pattern_type = ACL_LITERAL,
        .principal = STR("User:*"),
        .host = STR("*"),
        .operation = ACL_DESCRIBE,
        .permission = ACL_DENY,
    };
    EXPECT_OK(acls_store(t->broker, &acl, is_denied));
}

Test(consumer, a_pattern_matches_only_topics_that_the_client_may_describe)
{
    struct test_broker *t = broker_with_topic(
        2, "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found=true");
    struct consumer_client c[] = {consumer_client(t, "a"), consumer_client(t, "b")};
    for (size_t i = 0; i < COUNT_OF(c); i++) {
        consumer_subscribe(&c[i], "");
        c[i].pattern = STR("[a-z]");
    }
    deny_topic(t, "s", true);
    consumer_settle(c, 2);
    int32_t epoch = c[0].epoch;
    test_create_topic(t, "s", 2);
    consumer_settle(c, 2);
    test_broker_crash(t);
    consumer_settle(c, 2);
    EXPECT_HOLDS(c[0], "t0");
    cr_assert_eq(c[0].epoch, epoch);

    deny_topic(t, "s", false);
    deny_topic(t, "t", true);
    EXPECT_OK(consumer_leave(&c[1], EPOCH_LEAVING));
    consumer_settle(c, 1);
    EXPECT_HOLDS(c[0], "s0 s1");
    deny_topic(t, "t", false);
    EXPECT_OK(consumer_idle(&c[0]));
    EXPECT_HOLDS(c[0], "s0 s1 t0 t1");
    test_broker_free(t);
}

Test(consumer, a_topic_that_changed_just_before_a_crash_is_noticed_after_it)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));
    delete_topic(t, "t");
    test_create_topic(t, "t", 1);
    test_broker_crash(t);
    EXPECT_HOLDS(a, "?0");
    consumer_settle(&a, 1);
    EXPECT_HOLDS(a, "t0");
    test_broker_free(t);
}

Test(consumer, a_pattern_that_backtracks_without_end_is_stopped)
{
    const char *trap = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-b";
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client early = consumer_client(t, "early");
    early.pattern = STR("(a|aa)+b");
    EXPECT_OK(consumer_beat(&early));
    test_create_topic(t, trap, 1);
    EXPECT_OK(consumer_beat(&early));
    EXPECT_HOLDS(early, "t0");
    cr_assert(simulation_logged(&t->simulation, "does not get topic aaaa"));

    struct consumer_client late = consumer_client(t, "late");
    late.group_id = STR("other");
    late.pattern = early.pattern;
    EXPECT_ERROR(consumer_beat(&late), KAFKA_INVALID_REGULAR_EXPRESSION);
    cr_assert_str_empty(group_state(t, "other"));
    test_broker_free(t);
}

Test(consumer, a_join_can_be_repeated_after_any_of_its_writes_has_failed)
{
    bool has_failed = true;
    for (size_t step = 0; has_failed; step++) {
        struct test_broker *t = broker_with_topic(2, NULL);
        cr_assert_eq(committed(t, "t"), -1);
        struct consumer_client a = consumer_client(t, "a");
        memfs_fail_once(t->disk, MEMFS_WRITE, step, -ENOSPC);
        has_failed = consumer_beat(&a) != KAFKA_NONE;
        cr_assert(has_failed || step >= 4, "step %zu", step);
        memfs_heal(t->disk);

        EXPECT_OK(consumer_beat(&a));
        EXPECT_HOLDS(a, "t0 t1");
        test_broker_free(t);
    }
}

Test(consumer, a_session_that_cannot_be_ended_on_disk_is_ended_later)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));
    test_broker_pass(t, SESSION_MS - 1);
    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    test_broker_pass(t, 1);
    EXPECT_STATE(t, "consumer Stable");
    test_broker_pass(t, 1000);
    EXPECT_STATE(t, "consumer Empty");
    test_broker_free(t);
}

Test(consumer, a_subscription_that_is_too_large_to_store_is_refused)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));
    a.topics = str_array(&t->arena, 5000);
    for (int32_t i = 0; i < a.topics.count; i++) {
        a.topics.items[i] = arena_format(&t->arena, "%0249d", i);
    }
    EXPECT_ERROR(consumer_beat(&a), KAFKA_UNKNOWN_SERVER_ERROR);
    cr_assert(simulation_logged(&t->simulation, "exceeds max.message.bytes"));
    EXPECT_OK(consumer_idle(&a));
    EXPECT_HOLDS(a, "t0");
    test_broker_free(t);
}

Test(consumer, the_protocol_can_be_turned_off)
{
    struct test_broker *t = broker_with_topic(1, "group.coordinator.rebalance.protocols=classic");
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_ERROR(consumer_beat(&a), KAFKA_UNSUPPORTED_VERSION);
    test_broker_free(t);
}

Test(consumer, the_settings_limit_size_and_assignors)
{
    struct test_broker *t =
        broker_with_topic(4, "group.consumer.max.size=2", "group.consumer.assignors=range");
    struct consumer_client c[] = {consumer_client(t, "z"), consumer_client(t, "y"),
                                  consumer_client(t, "x")};
    consumer_settle(c, 2);
    EXPECT_HOLDS(c[0], "t2 t3");
    EXPECT_ERROR(consumer_beat(&c[2]), KAFKA_GROUP_MAX_SIZE_REACHED);
    c[0].assignor = STR("uniform");
    EXPECT_ERROR(consumer_beat(&c[0]), KAFKA_UNSUPPORTED_ASSIGNOR);
    test_broker_free(t);
}

Test(consumer, a_group_of_500_writes_only_what_changes)
{
    enum { COUNT = 500 };
    struct test_broker *t = broker_with_topic(2 * COUNT, NULL);
    struct consumer_client *clients = ARENA_ARRAY(&t->arena, struct consumer_client, COUNT);
    for (int i = 0; i < COUNT; i++) {
        clients[i] = consumer_client(t, arena_format(&t->arena, "m%d", i).data);
    }
    consumer_settle(clients, COUNT);
    test_broker_pass(t, COUNT / 100);
    consumer_settle(clients, COUNT);
    EXPECT_STATE(t, "consumer Stable");
    int64_t written = records_written(t);
    cr_assert_lt(written, 20 * (int64_t)COUNT);

    test_broker_restart(t);
    for (int i = 0; i < COUNT; i++) {
        EXPECT_OK(consumer_beat(&clients[i]));
        cr_assert_eq(clients[i].held.count, 2);
    }
    cr_assert_eq(records_written(t), written);
    test_broker_free(t);
}

Test(consumer, a_thousand_groups_write_alike_and_come_back)
{
    enum { COUNT = 1000 };
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client *clients = ARENA_ARRAY(&t->arena, struct consumer_client, COUNT);
    int64_t written_by_one = 0;
    for (int i = 0; i < COUNT; i++) {
        clients[i] = consumer_client(t, "a");
        clients[i].group_id = arena_format(&t->arena, "g%d", i);
        EXPECT_OK(consumer_beat(&clients[i]));
        written_by_one = i == 0 ? records_written(t) : written_by_one;
    }
    test_broker_crash(t);
    for (int i = 0; i < COUNT; i++) {
        EXPECT_OK(consumer_beat(&clients[i]));
        EXPECT_HOLDS(clients[i], "t0 t1");
    }
    cr_assert_eq(records_written(t), COUNT * written_by_one);
    test_broker_free(t);
}
