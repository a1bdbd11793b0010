/* Administrators' requests that name several things, or the same thing twice. */
#include "tests/unit/broker/fixture.h"

TestSuite(admin, .fini = stop);

#define REPLICAS_KEY "leader.replication.throttled.replicas"

static enum kafka_error change(const char *key, int8_t operation, const char *value)
{
    struct incremental_alter_configs_req req = {
        ONE(incremental_alter_configs_req_resource, RESOURCE_TOPIC, STR("t"),
            ONE(incremental_alter_configs_req_config, str_from(key), operation, str_from(value)))};
    const struct incremental_alter_configs_resp *resp =
        test_call(t, API_INCREMENTAL_ALTER_CONFIGS, 1, &req);
    return resp->resources.items[0].error;
}

Test(admin, a_list_gains_and_loses_items_in_order_and_holds_each_once)
{
    start("dev");
    test_create_topic(t, "t", 1, REPLICAS_KEY "=2:1,0:1");
    assert_error(change(REPLICAS_KEY, CONFIG_APPEND, "1:1, 0:1,1:1,3:1"), KAFKA_NONE);
    assert_text(config_value(REPLICAS_KEY), "2:1,0:1,1:1,3:1");
    assert_error(change(REPLICAS_KEY, CONFIG_SUBTRACT, "1:1,9:1,2:1"), KAFKA_NONE);
    assert_text(config_value(REPLICAS_KEY), "0:1,3:1");

    assert_error(change("retention.ms", CONFIG_APPEND, "1"), KAFKA_INVALID_CONFIG);
    assert_error(change("no.such.key", CONFIG_APPEND, "1"), KAFKA_INVALID_CONFIG);
    assert_error(change(REPLICAS_KEY, CONFIG_SET, NULL), KAFKA_INVALID_REQUEST);
    assert_error(change(REPLICAS_KEY, CONFIG_SUBTRACT + 1, "0:1"), KAFKA_INVALID_REQUEST);
    assert_text(config_value(REPLICAS_KEY), "0:1,3:1");
}

Test(admin, a_resource_or_key_that_is_named_twice_is_left_alone)
{
    start("dev");
    test_create_topic(t, "t", 1);
    struct alter_configs_req_resource ask = {
        RESOURCE_TOPIC, STR("t"), ONE(alter_configs_req_config, STR("retention.ms"), STR("5"))};
    struct alter_configs_req req = {MANY(struct alter_configs_req_resource, ask, ask)};
    const struct alter_configs_resp *resp = test_call(t, API_ALTER_CONFIGS, 2, &req);

    assert_error(resp->resources.items[0].error, KAFKA_INVALID_REQUEST);
    assert_error(resp->resources.items[1].error, KAFKA_INVALID_REQUEST);
    assert_error(alter(RESOURCE_TOPIC, "t", "retention.ms=5 retention.ms=6"),
                 KAFKA_INVALID_REQUEST);
    assert_text(config_value("retention.ms"), "604800000");
}

Test(admin, values_are_judged_before_the_topic_is_looked_for)
{
    start("dev");
    assert_error(alter(RESOURCE_TOPIC, "t", "retention.ms=soon"), KAFKA_INVALID_CONFIG);
    assert_error(alter(RESOURCE_TOPIC, "t", "retention.ms=5"), KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    assert_error(alter(RESOURCE_TOPIC, "t/", "retention.ms=5"), KAFKA_INVALID_TOPIC_EXCEPTION);
}

static enum kafka_error grow_onto(int32_t partition_count, const char *node_ids)
{
    struct create_partitions_req req = {
        ONE(create_partitions_req_topic, STR("t"), partition_count,
            ONE(create_partitions_req_assignment, ids_of(node_ids)))};
    const struct create_partitions_resp *resp = test_call(t, API_CREATE_PARTITIONS, 3, &req);
    return resp->topics.items[0].error;
}

Test(admin, a_new_partition_goes_to_the_brokers_that_are_named_if_they_fit)
{
    start("dev", "klamm.brokers=4");
    assert_error(grow_onto(2, "3,2"), KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    assert_error(create_on("1,2", ""), KAFKA_NONE);
    test_set_node_state(t, 3, NODE_STOPPED);
    test_set_node_state(t, 4, NODE_STOPPED);

    static const char *const misfits[] = {"1", "1,1", "1,5", "3,4"};
    for (size_t i = 0; i < COUNT_OF(misfits); i++) {
        assert_error(grow_onto(2, misfits[i]), KAFKA_INVALID_REPLICA_ASSIGNMENT);
    }
    assert_error(grow_onto(3, "3,2"), KAFKA_INVALID_REPLICA_ASSIGNMENT);
    assert_error(grow_onto(2, "3,2"), KAFKA_NONE);
    assert_text(ids_text(metadata_of("t")->partitions.items[1].replicas), "3,2");
    assert_number(metadata_of("t")->partitions.items[1].leader_id, 2);
}

Test(admin, a_topic_that_is_named_by_name_and_by_id_is_not_deleted)
{
    start("dev");
    struct uuid id = test_create_topic(t, "t", 1)->id;
    struct uuid other_id = test_create_topic(t, "u", 1)->id;
    struct delete_topics_req req = {MANY(struct delete_topics_req_topic, {STR("t")}, {.id = id},
                                         {.id = other_id}, {.id = {{9}}}, {STR("t"), id})};
    const struct delete_topics_resp *resp = test_call(t, API_DELETE_TOPICS, 6, &req);

    assert_number(resp->topics.count, 4);
    assert_error(resp->topics.items[0].error, KAFKA_INVALID_REQUEST);
    assert_error(resp->topics.items[1].error, KAFKA_NONE);
    assert_error(resp->topics.items[2].error, KAFKA_UNKNOWN_TOPIC_ID);
    assert_error(resp->topics.items[3].error, KAFKA_INVALID_REQUEST);
    cr_assert_not_null(cluster_topic_by_id(t->broker->store->cluster, id));
    cr_assert_null(cluster_topic_by_id(t->broker->store->cluster, other_id));
}

Test(admin, an_election_for_all_partitions_reports_those_that_needed_one)
{
    start("dev", "klamm.brokers=2");
    assert_error(create_on("1,2", ""), KAFKA_NONE);
    assert_error(grow_onto(2, "2,1"), KAFKA_NONE);
    test_set_node_state(t, 2, NODE_STOPPED);
    test_set_node_state(t, 2, NODE_RUNNING);
    assert_number(metadata_of("t")->partitions.items[1].leader_id, 1);

    const struct elect_leaders_resp *resp =
        test_call(t, API_ELECT_LEADERS, 2, &(struct elect_leaders_req){0});
    assert_number(resp->topics.items[0].partitions.count, 1);
    assert_number(resp->topics.items[0].partitions.items[0].index, 1);
    assert_number(metadata_of("t")->partitions.items[1].leader_id, 2);
}

Test(admin, offsets_are_listed_once_for_each_partition)
{
    start("dev");
    test_create_topic(t, "t", 3);
    append("a b");
    struct list_offsets_req req = {
        -1, .topics = ONE(list_offsets_req_topic, STR("t"),
                          MANY(struct list_offsets_req_partition, {3, -1, LATEST}, {1, -1, LATEST},
                               {0, -1, LATEST}, {1, -1, EARLIEST}, {2, -1, -3}))};
    const struct list_offsets_resp *resp = test_call(t, API_LIST_OFFSETS, 6, &req);
    struct list_offsets_resp_partition_array answers = resp->topics.items[0].partitions;

    assert_number(answers.count, 4);
    assert_number(answers.items[0].offset, 2);
    assert_error(answers.items[1].error, KAFKA_INVALID_REQUEST);
    assert_error(answers.items[2].error, KAFKA_UNSUPPORTED_VERSION);
    assert_error(answers.items[3].error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
}
