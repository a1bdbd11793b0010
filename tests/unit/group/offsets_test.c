/* Committed offsets: what keeps them, and what removes them. */
#include "tests/support/memfs.h"
#include "tests/unit/group/fixture.h"

enum { RETENTION_MS = 10 * MINUTE_MS, CHECK_MS = 1000 };
#define SHORT_RETENTION "offsets.retention.minutes=10", "offsets.retention.check.interval.ms=1000"

static void commit(struct test_broker *t, const char *topic, int64_t offset)
{
    EXPECT_OK(commit_as(t, STR(""), -1, topic, offset));
}

static void keep_alive(struct classic_client *client, int64_t duration_ms)
{
    for (int64_t passed_ms = 0; passed_ms < duration_ms; passed_ms += SESSION_MS / 2) {
        test_broker_pass(client->t, SESSION_MS / 2);
        EXPECT_OK(classic_beat(client));
    }
}

Test(offsets, an_acknowledged_commit_survives_a_crash_at_any_step)
{
    for (size_t step = 0; step < 12; step++) {
        struct test_broker *t = broker_with_topic(1, "offsets.topic.segment.bytes=1048576");
        int64_t acknowledged = -1;
        memfs_stop_after(t->disk, step);
        while (commit_as(t, STR(""), -1, "t", acknowledged + 1) == KAFKA_NONE) {
            acknowledged++;
        }
        test_broker_crash(t);
        int64_t found = committed(t, "t");
        cr_assert(found == acknowledged || found == acknowledged + 1, "step %zu", step);
        test_broker_free(t);
    }
}

Test(offsets, a_commit_that_cannot_be_written_changes_nothing)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    commit(t, "t", 1);
    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    EXPECT_ERROR(commit_as(t, STR(""), -1, "t", 2), KAFKA_NOT_COORDINATOR);
    cr_assert_eq(committed(t, "t"), 1);
    commit(t, "t", 3);
    test_broker_crash(t);
    cr_assert_eq(committed(t, "t"), 3);
    test_broker_free(t);
}

Test(offsets, an_outsiders_offsets_expire_each_from_its_commit)
{
    struct test_broker *t = broker_with_topic(1, SHORT_RETENTION);
    test_create_topic(t, "u", 1);
    commit(t, "t", 1);
    test_broker_pass(t, MINUTE_MS);
    commit(t, "u", 2);
    test_broker_pass(t, RETENTION_MS - MINUTE_MS - 1);
    cr_assert_eq(committed(t, "t"), 1);

    test_broker_pass(t, CHECK_MS + 1);
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_restart(t);
    cr_assert_eq(committed(t, "u"), 2);
    test_broker_pass(t, MINUTE_MS + CHECK_MS);
    EXPECT_STATE(t, "");
    test_broker_crash(t);
    EXPECT_STATE(t, "");
    test_broker_free(t);
}

Test(offsets, a_classic_group_keeps_what_it_reads_until_it_has_been_empty_for_long)
{
    struct test_broker *t = broker_with_topic(1, SHORT_RETENTION);
    test_create_topic(t, "unread", 1);
    commit(t, "t", 1);
    commit(t, "unread", 2);
    struct classic_client a = classic_client(t, NULL);
    classic_form(&a, 1);
    keep_alive(&a, 2 * RETENTION_MS);
    cr_assert_eq(committed(t, "unread"), -1);

    EXPECT_OK(classic_leave(&a));
    test_broker_pass(t, RETENTION_MS / 2);
    test_broker_crash(t);
    test_broker_pass(t, RETENTION_MS / 2 - 1);
    cr_assert_eq(committed(t, "t"), 1);
    test_broker_pass(t, CHECK_MS + 1);
    cr_assert_eq(committed(t, "t"), -1);
    EXPECT_STATE(t, "");
    test_broker_free(t);
}

Test(offsets, a_consumer_group_keeps_what_a_name_or_a_pattern_subscribes_to)
{
    struct test_broker *t = broker_with_topic(1, SHORT_RETENTION);
    test_create_topic(t, "matched", 1);
    commit(t, "t", 1);
    commit(t, "matched", 2);
    struct consumer_client a = consumer_client(t, "a");
    a.pattern = STR("mat.*");
    for (int64_t passed_ms = 0; passed_ms < 2 * RETENTION_MS; passed_ms += SESSION_MS / 2) {
        EXPECT_OK(consumer_beat(&a));
        test_broker_pass(t, SESSION_MS / 2);
    }
    cr_assert_eq(committed(t, "matched"), 2);

    a.pattern = STR("");
    EXPECT_OK(consumer_beat(&a));
    test_broker_pass(t, CHECK_MS);
    cr_assert_eq(committed(t, "matched"), -1);
    cr_assert_eq(committed(t, "t"), 1);

    EXPECT_OK(consumer_leave(&a, EPOCH_LEAVING));
    test_broker_pass(t, CHECK_MS);
    EXPECT_STATE(t, "");
    test_broker_free(t);
}

Test(offsets, a_commit_may_bring_its_own_retention)
{
    struct test_broker *t = broker_with_topic(1, SHORT_RETENTION);
    struct offset_commit_req req = commit_request(t, "t", 1);
    req.retention_ms = 3 * (int64_t)RETENTION_MS;
    EXPECT_OK(commit_with(t, 4, &req));
    test_broker_crash(t);
    test_broker_pass(t, req.retention_ms - 1);
    cr_assert_eq(committed(t, "t"), 1);
    test_broker_pass(t, CHECK_MS + 1);
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_free(t);
}

Test(offsets, moving_the_clock_expires_only_what_was_there)
{
    struct test_broker *t = broker_with_topic(1, SHORT_RETENTION);
    test_create_topic(t, "u", 1);
    commit(t, "t", 1);
    clock_advance(&t->simulation.clock, RETENTION_MS);
    test_broker_pass(t, 1);
    cr_assert_eq(committed(t, "t"), -1);
    commit(t, "u", 2);
    test_broker_pass(t, RETENTION_MS / 2);
    cr_assert_eq(committed(t, "u"), 2);
    test_broker_free(t);
}

Test(offsets, a_new_topic_does_not_inherit_those_of_its_namesake)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    commit(t, "t", 1);
    delete_topic(t, "t");
    test_create_topic(t, "t", 1);
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_crash(t);
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_free(t);
}

Test(offsets, a_commit_waits_for_a_replica_until_offsets_commit_timeout_ms)
{
    struct test_broker *t = with_topic(
        test_broker_new("dev", "klamm.brokers=2", "offsets.topic.num.partitions=1",
                        "offsets.topic.replication.factor=2", "offsets.commit.timeout.ms=700"),
        1);
    struct find_coordinator_req find = {.key = STR("g")};
    const struct find_coordinator_resp *found = test_call(t, API_FIND_COORDINATOR, 3, &find);
    t->node_id = found->node_id;
    commit(t, "t", 1);
    test_set_node_state(t, t->node_id % 2 + 1, NODE_PAUSED);

    struct offset_commit_req req = commit_request(t, "t", 2);
    const struct test_call *call = test_send(t, API_OFFSET_COMMIT, 9, &req);
    test_broker_pass(t, 699);
    cr_assert_not(call->is_complete);
    test_broker_pass(t, 1);
    cr_assert(call->is_complete);
    const struct offset_commit_resp *resp = call->resp;
    EXPECT_ERROR(resp->topics.items[0].partitions.items[0].error, KAFKA_COORDINATOR_NOT_AVAILABLE);
    test_broker_free(t);
}

Test(offsets, a_deleted_group_stays_deleted)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));
    EXPECT_OK(commit_as(t, a.id, a.epoch, "t", 1));
    EXPECT_OK(consumer_leave(&a, EPOCH_LEAVING));
    struct delete_groups_req req = {.group_ids = {&STR("g"), 1}};
    const struct delete_groups_resp *resp = test_call(t, API_DELETE_GROUPS, 2, &req);
    EXPECT_OK(resp->groups.items[0].error);

    test_broker_crash(t);
    EXPECT_STATE(t, "");
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_free(t);
}

Test(offsets, compaction_keeps_a_start_from_reading_the_history)
{
    enum { COMMITS = 3000 };
    struct test_broker *t = broker_with_topic(1, "offsets.topic.segment.bytes=16384");
    test_create_topic(t, "u", 1);
    commit(t, "u", 7);
    for (int64_t offset = 1; offset <= COMMITS; offset++) {
        commit(t, "t", offset);
    }
    test_broker_pass(t, MINUTE_MS);
    test_broker_restart(t);
    cr_assert_eq(committed(t, "t"), COMMITS);
    cr_assert_eq(committed(t, "u"), 7);
    cr_assert_lt(records_kept(t), COMMITS / 10);
    test_broker_free(t);
}
