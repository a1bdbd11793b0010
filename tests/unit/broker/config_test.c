/* Describing and changing settings while the broker runs. */
#include "broker/admin/config_report.h"
#include "tests/unit/broker/fixture.h"

TestSuite(config, .fini = stop);

static void assert_size_limit(const char *value, enum config_source source)
{
    assert_text(config_value("max.message.bytes"), value);
    assert_number(describe(RESOURCE_TOPIC, "t", "max.message.bytes")->source, source);
    assert_number(cluster_topic(t->broker->store->cluster, STR("t"))->config.max_message_bytes,
                  strtol(value, NULL, 10));
}

Test(config, each_layer_covers_the_one_below_and_is_named_as_the_source)
{
    start("dev", "message.max.bytes=1000");
    test_create_topic(t, "t", 1);
    assert_size_limit("1000", SOURCE_START);
    assert_error(alter(RESOURCE_BROKER, "", "message.max.bytes=2000"), KAFKA_NONE);
    assert_size_limit("2000", SOURCE_CLUSTER);
    assert_error(alter(RESOURCE_BROKER, "1", "message.max.bytes=3000"), KAFKA_NONE);
    assert_size_limit("3000", SOURCE_BROKER);
    configure("max.message.bytes=4000");
    test_broker_crash(t);
    assert_size_limit("4000", SOURCE_TOPIC);
    assert_number(describe(RESOURCE_TOPIC, "t", "max.message.bytes")->synonyms.count, 5);

    configure("max.message.bytes");
    assert_size_limit("3000", SOURCE_BROKER);
    assert_error(alter(RESOURCE_BROKER, "1", "message.max.bytes"), KAFKA_NONE);
    assert_error(alter(RESOURCE_BROKER, "", "message.max.bytes"), KAFKA_NONE);
    test_broker_crash(t);
    assert_size_limit("1000", SOURCE_START);
}

Test(config, a_bad_value_names_key_value_and_range_and_changes_nothing)
{
    start("dev");
    test_create_topic(t, "t", 1);
    assert_error(alter(RESOURCE_TOPIC, "t", "retention.ms=5 compression.type=brotli"),
                 KAFKA_INVALID_CONFIG);
    cr_assert(strstr(refusal_message, "compression.type") && strstr(refusal_message, "brotli") &&
                  strstr(refusal_message, "zstd"),
              "%s", refusal_message);
    assert_text(config_value("retention.ms"), "604800000");

    assert_error(alter(RESOURCE_BROKER, "", "log.retention.ms=5 message.max.bytes=-1"),
                 KAFKA_INVALID_CONFIG);
    assert_text(config_value("retention.ms"), "604800000");
}

Test(config, validating_changes_nothing)
{
    start("dev");
    test_create_topic(t, "t", 1);
    struct incremental_alter_configs_req req = {
        ONE(incremental_alter_configs_req_resource, RESOURCE_TOPIC, STR("t"),
            ONE(incremental_alter_configs_req_config, STR("cleanup.policy"), CONFIG_APPEND,
                STR("compact"))),
        .validate_only = true,
    };
    test_call(t, API_INCREMENTAL_ALTER_CONFIGS, 1, &req);
    assert_text(config_value("cleanup.policy"), "delete");
    req.validate_only = false;
    test_call(t, API_INCREMENTAL_ALTER_CONFIGS, 1, &req);
    assert_text(config_value("cleanup.policy"), "delete,compact");
}

Test(config, one_request_cannot_describe_a_broker_without_end)
{
    start("dev");
    struct describe_configs_req req = {describe_configs_req_resource_array(&t->arena, 129)};
    for (int32_t i = 0; i < req.resources.count; i++) {
        req.resources.items[i] = (struct describe_configs_req_resource){RESOURCE_BROKER, STR("1")};
    }
    const struct describe_configs_resp *resp = test_call(t, API_DESCRIBE_CONFIGS, 4, &req);
    assert_error(resp->resources.items[127].error, KAFKA_NONE);
    assert_error(resp->resources.items[128].error, KAFKA_INVALID_REQUEST);
}

Test(config, log_dirs_report_the_size_of_the_files)
{
    start("dev");
    test_create_topic(t, "t", 1);
    append("a b", .padding_bytes = 1000);
    const struct describe_log_dirs_resp *resp =
        test_call(t, API_DESCRIBE_LOG_DIRS, 4, &(struct describe_log_dirs_req){0});
    assert_number(resp->dirs.items[0].topics.items[0].partitions.items[0].size_bytes,
                  (long long)memfs_contents(t->disk, FOLDER "/00000000000000000000.log")->size);
}
