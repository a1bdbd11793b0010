/* What the broker tells about its topics and itself. */
#include "broker/admin/creation.h"
#include "tests/unit/broker/fixture.h"

TestSuite(describe, .fini = stop);

Test(describe, metadata_finds_topics_by_id_and_each_once)
{
    start("dev");
    struct uuid id = test_create_topic(t, "t", 2)->id;
    struct metadata_req req = {MANY(struct metadata_req_topic, {id}, {{{9}}}, {id})};

    const struct metadata_resp *resp = test_call(t, API_METADATA, 12, &req);
    assert_number(resp->topics.count, 2);
    cr_assert(str_is(resp->topics.items[0].name, "t"));
    assert_number(resp->topics.items[0].partitions.count, 2);
    assert_error(resp->topics.items[1].error, KAFKA_UNKNOWN_TOPIC_ID);
    assert_number(resp->topics.items[1].id.bytes[0], 9);

    resp = test_call(t, API_METADATA, 11, &req);
    assert_error(resp->topics.items[0].error, KAFKA_INVALID_REQUEST);
}

Test(describe, metadata_creates_an_internal_topic_in_its_own_shape)
{
    start("kafka", "offsets.topic.num.partitions=3");
    struct metadata_req req = {ONE(metadata_req_topic, .name = OFFSETS_TOPIC), true};
    test_call(t, API_METADATA, 12, &req);

    cr_assert(metadata_of("__consumer_offsets")->is_internal);
    assert_number(metadata_of("__consumer_offsets")->partitions.count, 3);
    assert_error(grow_topic("__consumer_offsets", 4), KAFKA_INVALID_TOPIC_EXCEPTION);
}

Test(describe, the_oldest_metadata_leaves_out_stopped_replicas)
{
    start("dev", "klamm.brokers=2");
    assert_error(create_on("1,2", ""), KAFKA_NONE);
    test_set_node_state(t, 2, NODE_STOPPED);

    const struct metadata_resp *resp = test_call(t, API_METADATA, 0, &(struct metadata_req){0});
    assert_text(ids_text(resp->topics.items[0].partitions.items[0].replicas), "1");
    assert_error(resp->topics.items[0].partitions.items[0].error, KAFKA_REPLICA_NOT_AVAILABLE);
}

/* Follows the cursors, and gives "a0 a1 | b0 ". */
static const char *pages(struct describe_topic_partitions_req req)
{
    const char *text = "";
    for (;;) {
        const struct describe_topic_partitions_resp *resp =
            test_call(t, API_DESCRIBE_TOPIC_PARTITIONS, 0, &req);
        for (int32_t i = 0; i < resp->topics.count; i++) {
            const struct describe_topic_partitions_resp_topic *topic = &resp->topics.items[i];
            if (topic->error != KAFKA_NONE) {
                text = arena_format(&t->arena, "%s%s ", text, kafka_error_name(topic->error)).data;
            }
            for (int32_t p = 0; p < topic->partitions.count; p++) {
                text = arena_format(&t->arena, "%s%.*s%d ", text, STR_ARG(topic->name),
                                    topic->partitions.items[p].index)
                           .data;
            }
        }
        if (resp->next_cursor == NULL) {
            return text;
        }
        req.cursor = describe_topic_partitions_req_cursor_new(&t->arena);
        *req.cursor = (struct describe_topic_partitions_req_cursor){resp->next_cursor->topic,
                                                                    resp->next_cursor->index};
        text = arena_format(&t->arena, "%s| ", text).data;
    }
}

Test(describe, pages_show_every_partition_once_and_in_order_of_name)
{
    start("dev");
    test_create_topic(t, "c", 1);
    test_create_topic(t, "a", 3);
    test_create_topic(t, "b", 1);
    struct describe_topic_partitions_req all = {.partition_limit = 2};
    assert_text(pages(all), "a0 a1 | a2 b0 | c0 ");

    struct describe_topic_partitions_req some = {
        MANY(struct describe_topic_partitions_req_topic, {STR("z")}, {STR("a")}, {STR("a")}), 2};
    assert_text(pages(some), "a0 a1 | a2 UNKNOWN_TOPIC_OR_PARTITION ");

    struct describe_topic_partitions_req astray = {
        ONE(describe_topic_partitions_req_topic, STR("a")), 2,
        &(struct describe_topic_partitions_req_cursor){STR("b")}};
    assert_text(pages(astray), "INVALID_REQUEST ");
}

static const struct describe_quorum_resp_partition *quorum_of(struct str topic)
{
    struct describe_quorum_req req = {
        ONE(describe_quorum_req_topic, topic, ONE(describe_quorum_req_partition, 0))};
    const struct describe_quorum_resp *resp = test_call(t, API_DESCRIBE_QUORUM, 2, &req);
    return &resp->topics.items[0].partitions.items[0];
}

Test(describe, the_quorum_is_the_controller_with_the_running_brokers_as_observers)
{
    start("dev", "klamm.brokers=3");
    const struct describe_quorum_resp_partition *before = quorum_of(METADATA_TOPIC);
    assert_number(before->leader_id, 1);
    assert_number(before->observers.count, 2);

    test_set_node_state(t, 1, NODE_STOPPED);
    t->node_id = 3;
    test_create_topic(t, "t", 1);
    const struct describe_quorum_resp_partition *after = quorum_of(METADATA_TOPIC);
    assert_number(after->voters.items[0].id, 2);
    assert_number(after->observers.count, 1);
    assert_number(after->observers.items[0].id, 3);
    assert_number(after->high_watermark, before->high_watermark + 1);
    assert_error(quorum_of(STR("t"))->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
}

/* "TYPE:NAME " for each, or the error's name. */
static const char *resources(int16_t version, struct int8_array types)
{
    const struct list_config_resources_resp *resp = test_call(
        t, API_LIST_CONFIG_RESOURCES, version, &(struct list_config_resources_req){types});
    const char *text = resp->error != KAFKA_NONE ? kafka_error_name(resp->error) : "";
    for (int32_t i = 0; i < resp->resources.count; i++) {
        text = arena_format(&t->arena, "%s%d:%.*s ", text, resp->resources.items[i].type,
                            STR_ARG(resp->resources.items[i].name))
                   .data;
    }
    return text;
}

Test(describe, a_group_is_a_config_resource_while_it_has_settings)
{
    start("dev");
    struct int8_array groups = MANY(int8_t, RESOURCE_GROUP);
    test_create_topic(t, "t", 1);
    assert_error(alter(RESOURCE_GROUP, "g", "consumer.session.timeout.ms=9000"), KAFKA_NONE);
    assert_text(resources(1, (struct int8_array){0}), "32:g 8:1 4:1 2:t ");
    assert_text(resources(1, groups), "32:g ");
    assert_text(resources(0, groups), "");
    assert_text(resources(1, (struct int8_array)MANY(int8_t, 3)), "UNSUPPORTED_VERSION");

    assert_error(alter(RESOURCE_GROUP, "g", "consumer.session.timeout.ms"), KAFKA_NONE);
    assert_text(resources(1, groups), "");
}

Test(describe, each_simulated_broker_has_its_own_id_and_rack_and_speaks_only_for_itself)
{
    start("dev", "klamm.brokers=2");
    t->node_id = 2;
    cr_assert(str_is(describe(RESOURCE_BROKER, "2", "node.id")->value, "2"));
    cr_assert(str_is(describe(RESOURCE_BROKER, "2", "broker.rack")->value, "rack-2"));
    cr_assert(describe(RESOURCE_LOGGER, "2", "root")->read_only);
    assert_error(alter(RESOURCE_BROKER, "1", "num.io.threads=4"), KAFKA_INVALID_REQUEST);
    assert_error(alter(RESOURCE_BROKER, "2", "message.max.bytes=9"), KAFKA_INVALID_REQUEST);
    cr_assert(strstr(refusal_message, "share their settings"), "%s", refusal_message);
}

static enum kafka_error greet(const char *software, struct str cluster_id, int32_t node_id)
{
    struct api_versions_req req = {str_from(software), STR("1.0"), cluster_id, node_id};
    return ((const struct api_versions_resp *)test_call(t, API_API_VERSIONS, 5, &req))->error;
}

Test(describe, a_client_that_meant_another_broker_is_sent_back_to_its_bootstrap)
{
    start("dev");
    struct str id = t->broker->store->cluster->id;
    assert_error(greet("a-b", id, 1), KAFKA_NONE);
    assert_error(greet("a-b", id, 2), KAFKA_REBOOTSTRAP_REQUIRED);
    assert_error(greet("a-b", STR("other"), 1), KAFKA_REBOOTSTRAP_REQUIRED);
    assert_error(greet("a-b", id, NO_NODE), KAFKA_INVALID_REQUEST);
    assert_error(greet("a-", id, 1), KAFKA_INVALID_REQUEST);
}
