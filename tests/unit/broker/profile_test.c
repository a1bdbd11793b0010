/* Each rule of each profile, as a client meets it. */
#include "tests/unit/broker/fixture.h"

TestSuite(profile, .fini = stop);

/* Where dev and kafka differ. The rules about a shrinking in-sync set are in replica_test.c. */

Test(profile, only_dev_takes_more_replicas_than_there_are_brokers)
{
    start("kafka");
    assert_error(create_topic("t", 1, 3, ""), KAFKA_INVALID_REPLICATION_FACTOR);

    start("dev");
    assert_error(create_topic("t", 1, 3, "min.insync.replicas=2"), KAFKA_NONE);
    test_broker_restart(t);
    assert_text(ids_text(metadata_of("t")->partitions.items[0].replicas), "1");
    append("a");
    configure("min.insync.replicas=4");
    assert_error(produce(BATCH("b"))->error, KAFKA_NOT_ENOUGH_REPLICAS);
}

Test(profile, only_kafka_lowers_the_minimum_to_the_replica_count)
{
    start("kafka");
    test_create_topic(t, "t", 1, "min.insync.replicas=2");
    append("a");

    start("dev");
    test_create_topic(t, "t", 1, "min.insync.replicas=2");
    assert_error(produce(BATCH("a"))->error, KAFKA_NOT_ENOUGH_REPLICAS);
}

static struct test_call *join(int32_t session_timeout_ms)
{
    struct join_group_req req = join_group_req_defaults;
    req.group_id = STR("g");
    req.session_timeout_ms = req.rebalance_timeout_ms = session_timeout_ms;
    req.protocol_type = STR("consumer");
    req.protocols = join_group_req_protocol_array(&t->arena, 1);
    req.protocols.items[0].name = STR("range");
    return test_send(t, API_JOIN_GROUP, 3, &req);
}

static enum kafka_error join_error(const struct test_call *call)
{
    cr_assert_not_null(call->resp);
    return ((const struct join_group_resp *)call->resp)->error;
}

Test(profile, in_dev_a_group_forms_at_once_and_sessions_may_be_short)
{
    start("dev");
    assert_error(join_error(join(200)), KAFKA_NONE);

    start("kafka");
    assert_error(join_error(join(200)), KAFKA_INVALID_SESSION_TIMEOUT);
    struct test_call *call = join(10 * SECOND_MS);
    cr_assert_not(call->is_complete);
    test_broker_pass(t, 3 * SECOND_MS);
    assert_error(join_error(call), KAFKA_NONE);
}

static const struct metadata_resp_topic *offsets_topic(void)
{
    test_call(t, API_FIND_COORDINATOR, 3, &(struct find_coordinator_req){.key = STR("g")});
    return metadata_of("__consumer_offsets");
}

Test(profile, in_dev_the_internal_topics_fit_the_brokers)
{
    start("dev", "klamm.brokers=2", "offsets.topic.replication.factor=3");
    assert_number(offsets_topic()->partitions.count, 2);
    assert_number(offsets_topic()->partitions.items[0].replicas.count, 2);

    start("kafka");
    assert_number(offsets_topic()->partitions.count, 50);
}

Test(profile, only_dev_takes_loose_words_small_segments_and_old_configs)
{
    static const char *const configs[] = {
        "cleanup.policy=Compact,Delete",
        "compression.type=Producer",
        "segment.bytes=1024",
        "message.format.version=3.0",
        "message.downconversion.enable=false",
        "message.timestamp.difference.max.ms=5",
    };
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        start("kafka");
        assert_error(create_topic("t", 1, 1, configs[i]), KAFKA_INVALID_CONFIG);
        start("dev");
        assert_error(create_topic("t", 1, 1, configs[i]), KAFKA_NONE);
    }
    assert_error(alter(RESOURCE_TOPIC, "t", "segment.bytes=1023"), KAFKA_INVALID_CONFIG);
}

static const char *old_record_after(const char *profile, const char *configs, int64_t wait_ms)
{
    start(profile);
    test_broker_pass(t, MINUTE_MS); /* Past the first check, which comes sooner. */
    assert_error(create_topic("t", 1, 1, configs), KAFKA_NONE);
    append("a", 1);
    test_broker_pass(t, wait_ms);
    return log_text();
}

Test(profile, dev_cleans_up_promptly_where_a_topic_sets_its_own_limits)
{
    assert_text(old_record_after("dev", "retention.ms=1000", 2 * SECOND_MS), "");
    assert_text(old_record_after("dev", "", MINUTE_MS), "0:a");
    assert_text(old_record_after("dev", "", 5 * MINUTE_MS), "");
    assert_text(old_record_after("kafka", "retention.ms=1000", MINUTE_MS), "0:a");
    assert_text(old_record_after("kafka", "retention.ms=1000", 5 * MINUTE_MS), "");
}

Test(profile, kafka_leaves_an_idle_topic_uncompacted)
{
    start("kafka");
    test_create_topic(t, "t", 1, "cleanup.policy=compact", "max.compaction.lag.ms=1000");
    append("k=a k=b");
    test_broker_pass(t, HOUR_MS);
    assert_text(log_text(), "0:k=a 1:k=b");
    append("l=c");
    test_broker_pass(t, MINUTE_MS);
    assert_text(log_text(), "1:k=b 2:l=c");
}

static int16_t oldest_fetch_version(void)
{
    const struct api_versions_resp *resp =
        test_call(t, API_API_VERSIONS, 0, &api_versions_req_defaults);
    assert_number(resp->apis.items[API_FETCH].key, API_FETCH);
    return resp->apis.items[API_FETCH].min_version;
}

Test(profile, only_dev_serves_old_versions_and_records_from_the_future)
{
    start("dev");
    test_create_topic(t, "t", 1);
    assert_number(oldest_fetch_version(), 0);
    append("a", now() + HOUR_MS + 1);

    start("kafka");
    test_create_topic(t, "t", 1);
    assert_number(oldest_fetch_version(), 4);
    assert_error(produce(BATCH("a", now() + HOUR_MS + 1))->error, KAFKA_INVALID_TIMESTAMP);
}

/* The hosted services */

struct trial {
    const char *config;
    const char *refusal; /* Words of the message; NULL if the config is allowed. */
};

/* Both when a topic is created and when it is changed. */
static void try_configs(const char *profile, const struct trial *trials, size_t count)
{
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        start(profile);
        test_create_topic(t, "t", 1);
        for (int is_change = 0; is_change <= 1; is_change++) {
            enum kafka_error error = is_change ? alter(RESOURCE_TOPIC, "t", trial->config)
                                               : create_topic("new", 1, -1, trial->config);
            cr_assert_eq(error, trial->refusal != NULL ? KAFKA_POLICY_VIOLATION : KAFKA_NONE,
                         "%s, %s: %s", profile, trial->config, kafka_error_name(error));
            cr_assert(trial->refusal == NULL || strstr(refusal_message, trial->refusal) != NULL,
                      "%s", refusal_message);
        }
    }
}

Test(profile, each_service_has_its_replicas_and_retention)
{
    static const struct {
        const char *profile;
        int16_t factor;
        const char *minimum;
        const char *retention_ms;
    } services[] = {
        {"openshift-streams", 3, "2", "604800000"},
        {"openshift-streams-trial", 1, "1", "604800000"},
        {"ibm-standard", 3, "2", "86400000"},
        {"ibm-enterprise", 3, "2", "86400000"},
    };
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        start(services[i].profile);
        assert_error(create_topic("t", 1, 2, ""), KAFKA_POLICY_VIOLATION);
        assert_error(create_topic("same", 1, services[i].factor, ""), KAFKA_NONE);
        assert_number(topic_replication_factor(test_create_topic(t, "t", 1)), services[i].factor);
        assert_text(config_value("min.insync.replicas"), services[i].minimum);
        assert_text(config_value("retention.ms"), services[i].retention_ms);
        append("a");
        assert_error(offsets_topic()->error, KAFKA_NONE); /* The rules are not for the broker. */
    }
}

Test(profile, openshift_streams_lets_only_some_configs_differ)
{
    static const struct trial trials[] = {
        {"retention.ms=1 retention.bytes=1 cleanup.policy=compact delete.retention.ms=1"},
        {"min.compaction.lag.ms=1 max.compaction.lag.ms=2 message.downconversion.enable=false"},
        {"segment.bytes=52428800 segment.ms=600000"},
        {"segment.bytes=52428799", "at least 52428800"},
        {"segment.ms=599999", "at least 600000"},
        {"max.message.bytes=1048588 compression.type=producer message.format.version=3.0"},
        {"max.message.bytes=1048589", "1048588"},
        {"compression.type=gzip", "producer"},
        {"min.insync.replicas=3", "min.insync.replicas"},
        {"message.timestamp.type=LogAppendTime", "CreateTime"},
        {"unclean.leader.election.enable=true", "false"},
        {"flush.messages=1", "flush.messages"},
    };
    try_configs("openshift-streams", trials, COUNT_OF(trials));
    try_configs("openshift-streams-trial", trials, COUNT_OF(trials));
}

static void try_instance(const char *profile, int32_t limit)
{
    start(profile);
    assert_error(create_topic("a.b", 1, -1, ""), KAFKA_POLICY_VIOLATION);
    offsets_topic();
    test_create_topic(t, "t", limit - 1);
    assert_error(create_topic("more", 2, -1, ""), KAFKA_POLICY_VIOLATION);
    cr_assert_not_null(strstr(refusal_message, arena_format(&t->arena, "is %d", limit).data));
    assert_error(grow_topic("t", limit + 1), KAFKA_TOPIC_AUTHORIZATION_FAILED);
    assert_error(grow_topic("t", limit), KAFKA_NONE);
    assert_error(delete_topic("t"), KAFKA_NONE);
    assert_error(create_topic("more", 2, -1, ""), KAFKA_NONE);
}

Test(profile, openshift_streams_limits_names_and_partitions)
{
    try_instance("openshift-streams", 1500);
    try_instance("openshift-streams-trial", 100);
}

Test(profile, ibm_standard_takes_a_policy_and_whole_hours)
{
    static const struct trial trials[] = {
        {"retention.ms=3600000 cleanup.policy=compact,delete"},
        {"retention.ms=2592000000"},
        {"retention.ms=3600001", "whole hours"},
        {"retention.ms=0", "whole hours"},
        {"retention.ms=2595600000", "30 days"},
        {"retention.bytes=2000000", "cleanup.policy, retention.ms"},
        {"compression.type=producer", "compression.type"},
    };
    try_configs("ibm-standard", trials, COUNT_OF(trials));
}

Test(profile, ibm_enterprise_takes_sizes_within_bounds)
{
    static const struct trial trials[] = {
        {"retention.ms=1 retention.bytes=1000001 segment.bytes=100001"},
        {"segment.index.bytes=100000 segment.ms=300000"},
        {"segment.index.bytes=2000000000 segment.ms=2592000000"},
        {"retention.bytes=1000000", "above 1 MB"},
        {"segment.bytes=100000", "above 100 kB"},
        {"segment.index.bytes=99999", "from 100 kB"},
        {"segment.index.bytes=2000000001", "to 2 GB"},
        {"segment.ms=299999", "from 5 minutes"},
        {"segment.ms=2592000001", "to 30 days"},
        {"flush.ms=1", "flush.ms"},
    };
    try_configs("ibm-enterprise", trials, COUNT_OF(trials));
}

Test(profile, ibm_bounds_a_compacted_topic_by_size)
{
    static const char *const profiles[] = {"ibm-standard", "ibm-enterprise"};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        start(profiles[i]);
        test_create_topic(t, "t", 1, "cleanup.policy=compact");
        assert_text(config_value("cleanup.policy"), "compact,delete");
        assert_text(config_value("retention.ms"), "-1");
        assert_text(config_value("retention.bytes"), "1073741824");
        configure("cleanup.policy=delete");
        assert_text(config_value("retention.ms"), "86400000");
    }
}
