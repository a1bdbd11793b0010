/* Who may commit, read and delete a group's offsets. */
#include "tests/unit/group/fixture.h"

static const struct offset_delete_resp *delete_offset(struct test_broker *t, const char *topic,
                                                      int32_t index)
{
    struct offset_delete_req req = {STR("g"), ONE(offset_delete_req_topic, str_from(topic),
                                                  ONE(offset_delete_req_partition, index))};
    return test_call(t, API_OFFSET_DELETE, 0, &req);
}

static enum kafka_error deletion_of(struct test_broker *t, const char *topic, int32_t index)
{
    const struct offset_delete_resp *resp = delete_offset(t, topic, index);
    EXPECT_OK(resp->error);
    return resp->topics.items[0].partitions.items[0].error;
}

Test(admission, only_the_offsets_of_topics_that_nobody_reads_can_be_deleted)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct classic_client client = classic_client(t, NULL);
    test_create_topic(t, "u", 1);
    EXPECT_ERROR(delete_offset(t, "t", 0)->error, KAFKA_GROUP_ID_NOT_FOUND);
    classic_form(&client, 1);
    EXPECT_OK(commit_as(t, client.id, client.generation, "t", 7));
    EXPECT_OK(commit_as(t, client.id, client.generation, "u", 8));

    EXPECT_ERROR(deletion_of(t, "t", 0), KAFKA_GROUP_SUBSCRIBED_TO_TOPIC);
    EXPECT_ERROR(deletion_of(t, "u", 1), KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    EXPECT_OK(deletion_of(t, "u", 0));
    test_broker_crash(t);
    cr_assert_eq(committed(t, "t"), 7);
    cr_assert_eq(committed(t, "u"), -1);

    EXPECT_OK(classic_leave(&client));
    EXPECT_OK(deletion_of(t, "t", 0));
    cr_assert_eq(committed(t, "t"), -1);
    test_broker_free(t);
}

Test(admission, a_live_group_of_others_than_consumers_keeps_its_offsets_and_its_protocol)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct classic_client client = classic_client(t, "i");
    struct consumer_client newcomer = consumer_client(t, "new");
    struct join_group_req req = classic_join_request(&client);
    req.protocol_type = STR("connect");
    client.join = test_send(t, API_JOIN_GROUP, 9, &req);
    EXPECT_OK(classic_finish_join(&client)->error);

    EXPECT_ERROR(delete_offset(t, "t", 0)->error, KAFKA_NON_EMPTY_GROUP);
    EXPECT_ERROR(consumer_beat(&newcomer), KAFKA_GROUP_ID_NOT_FOUND);
    cr_assert(str_has_suffix(newcomer.last->error_message, STR("not consumers.")));

    struct delete_groups_req deletion = {MANY(struct str, STR("g"), STR("g"), STR("other"))};
    const struct delete_groups_resp *resp = test_call(t, API_DELETE_GROUPS, 2, &deletion);
    cr_assert_eq(resp->groups.count, 2);
    EXPECT_ERROR(resp->groups.items[0].error, KAFKA_NON_EMPTY_GROUP);
    EXPECT_ERROR(resp->groups.items[1].error, KAFKA_GROUP_ID_NOT_FOUND);
    test_broker_free(t);
}

static enum kafka_error commit_in_epoch(const struct consumer_client *client, int16_t version,
                                        int32_t epoch, int32_t index)
{
    struct offset_commit_req req = commit_request(client->t, "t", 1);
    req.member_id = client->id;
    req.generation = epoch;
    req.topics.items[0].partitions.items[0].index = index;
    return commit_with(client->t, version, &req);
}

Test(admission, an_earlier_epoch_commits_only_the_partitions_that_were_held_since)
{
    struct test_broker *t = broker_with_topic(2, NULL);
    struct consumer_client c[] = {consumer_client(t, "a"), consumer_client(t, "b")};
    consumer_settle(c, 2);
    EXPECT_HOLDS(c[0], "t0");
    int32_t earlier = c[0].epoch;
    EXPECT_OK(consumer_leave(&c[1], EPOCH_LEAVING));
    consumer_settle(c, 1);
    EXPECT_HOLDS(c[0], "t0 t1");

    EXPECT_OK(commit_in_epoch(&c[0], 9, earlier, 0));
    EXPECT_ERROR(commit_in_epoch(&c[0], 9, earlier, 1), KAFKA_STALE_MEMBER_EPOCH);
    EXPECT_OK(commit_in_epoch(&c[0], 9, c[0].epoch, 1));
    EXPECT_ERROR(commit_in_epoch(&c[0], 9, c[0].epoch + 1, 0), KAFKA_STALE_MEMBER_EPOCH);
    EXPECT_ERROR(commit_in_epoch(&c[0], 8, c[0].epoch, 0), KAFKA_UNSUPPORTED_VERSION);
    EXPECT_ERROR(commit_in_epoch(&c[1], 9, earlier, 1), KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}

static enum kafka_error read_as(struct test_broker *t, struct str member_id, int32_t epoch)
{
    struct offset_fetch_req req = {.groups =
                                       ONE(offset_fetch_req_group, STR("g"), member_id, epoch)};
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 9, &req);
    return resp->groups.items[0].error;
}

Test(admission, a_member_reads_offsets_only_in_its_epoch_and_an_outsider_always)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct consumer_client a = consumer_client(t, "a");
    EXPECT_OK(consumer_beat(&a));

    EXPECT_OK(read_as(t, a.id, a.epoch));
    EXPECT_OK(read_as(t, STR_NULL, -1));
    EXPECT_ERROR(read_as(t, a.id, a.epoch - 1), KAFKA_STALE_MEMBER_EPOCH);
    EXPECT_ERROR(read_as(t, STR("b"), a.epoch), KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}

static enum kafka_error commit_metadata(struct test_broker *t, const char *metadata)
{
    struct offset_commit_req req = commit_request(t, "t", 1);
    req.topics.items[0].partitions.items[0].metadata = str_from(metadata);
    return commit_with(t, 9, &req);
}

Test(admission, metadata_is_measured_in_utf16_units)
{
    struct test_broker *t = broker_with_topic(1, "offset.metadata.max.bytes=3");
    EXPECT_ERROR(commit_metadata(t, "abcd"), KAFKA_OFFSET_METADATA_TOO_LARGE);
    EXPECT_ERROR(commit_metadata(t, "\U0001F600\U0001F600"), KAFKA_OFFSET_METADATA_TOO_LARGE);
    cr_assert_eq(committed(t, "t"), -1);
    EXPECT_OK(commit_metadata(t, "\u20AC\U0001F600"));
    cr_assert_eq(committed(t, "t"), 1);
    test_broker_free(t);
}

Test(admission, a_rebalance_waits_for_an_invited_client_only_for_its_session)
{
    struct test_broker *t = broker_with_topic(1, NULL);
    struct classic_client c[] = {classic_client(t, NULL), classic_client(t, NULL)};
    classic_form(c, 1);
    struct join_group_req req = classic_join_request(&c[1]);
    req.session_timeout_ms = 1000;
    const struct join_group_resp *invited = test_call(t, API_JOIN_GROUP, 9, &req);
    EXPECT_ERROR(invited->error, KAFKA_MEMBER_ID_REQUIRED);

    classic_start_join(&c[0]);
    test_broker_pass(t, 999);
    cr_assert_not(c[0].join->is_complete);
    test_broker_pass(t, 1);
    cr_assert_eq(classic_finish_join(&c[0])->members.count, 1);
    c[1].id = invited->member_id;
    EXPECT_ERROR(classic_join_now(&c[1])->error, KAFKA_UNKNOWN_MEMBER_ID);
    test_broker_free(t);
}
