/* Resolving and checking the settings of a topic. */
#include <criterion/criterion.h>

#include "tests/support/test_config.h"

/* Returns the code, and leaves the message in `error`. */
static int admit(const char *profile, const char *pair, struct error *error)
{
    struct broker_config *broker = test_broker_config(profile);
    struct settings overrides = test_settings(pair);
    int rc = topic_config_admit(broker, NULL, &overrides, error);
    settings_fini(&overrides);
    broker_config_free(broker);
    return rc;
}

static struct topic_config resolve(struct broker_config *broker, struct settings overrides)
{
    struct topic_config topic = topic_config_resolve(broker, &overrides);
    settings_fini(&overrides);
    broker_config_free(broker);
    return topic;
}

Test(topic_config, defaults_are_kafkas)
{
    struct topic_config topic = test_topic_config("kafka");
    cr_expect_eq(topic.max_message_bytes, 1048588);
    cr_expect_eq(topic.message_timestamp_type, TOPIC_CREATE_TIME);
    cr_expect_eq(topic.message_timestamp_before_max_ms, INT64_MAX);
    cr_expect_eq(topic.message_timestamp_after_max_ms, 3600000);
    cr_expect_eq(topic.compression_type, TOPIC_CODEC_PRODUCER);
    cr_expect_eq(topic.min_insync_replicas, 1);
    cr_expect_eq(topic.segment_bytes, 1073741824);
    cr_expect_eq(topic.segment_ms, 604800000);
    cr_expect_eq(topic.flush_ms, INT64_MAX);
    cr_expect(topic.cleanup_delete && !topic.cleanup_compact);
    cr_expect_eq(topic.retention_ms, 604800000);
    cr_expect_eq(topic.retention_bytes, -1);
    cr_expect_eq(topic.min_cleanable_dirty_ratio, 0.5);
    cr_expect_not(topic.prompt_cleanup);
}

Test(topic_config, words_become_members)
{
    struct topic_config topic =
        test_topic_config("kafka", "cleanup.policy=delete , compact", "compression.type=zstd",
                          "message.timestamp.type=LogAppendTime", "preallocate=TRUE");
    cr_expect(topic.cleanup_delete && topic.cleanup_compact);
    cr_expect_eq(topic.compression_type, TOPIC_CODEC_ZSTD);
    cr_expect_eq(topic.message_timestamp_type, TOPIC_LOG_APPEND_TIME);
    cr_expect(topic.preallocate);

    topic = test_topic_config("kafka", "cleanup.policy=");
    cr_expect(!topic.cleanup_delete && !topic.cleanup_compact);
}

Test(topic_config, the_finest_unit_that_is_set_wins)
{
    const struct {
        const char *pairs[4];
        int64_t retention_ms;
    } cases[] = {
        {{"kafka", "log.retention.hours=2"}, 7200000},
        {{"kafka", "log.retention.hours=2", "log.retention.minutes=3"}, 180000},
        {{"kafka", "log.retention.minutes=3", "log.retention.ms=4"}, 4},
        {{"kafka", "log.retention.hours=-1"}, -1},
        {{"kafka", "log.retention.hours=2147483647"}, INT64_C(2147483647) * 3600000},
        {{"ibm-standard"}, 86400000},
        {{"ibm-standard", "log.retention.hours=2"}, 7200000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct broker_config *broker = test_broker_config_of(cases[i].pairs);
        cr_expect_eq(broker->topic_defaults.retention_ms, cases[i].retention_ms, "case %zu", i);
        broker_config_free(broker);
    }
}

Test(topic_config, an_override_beats_the_broker)
{
    struct topic_config topic =
        resolve(test_broker_config("kafka", "log.roll.hours=1", "message.max.bytes=5"),
                test_settings("max.message.bytes=6"));
    cr_expect_eq(topic.segment_ms, 3600000);
    cr_expect_eq(topic.max_message_bytes, 6);
}

Test(topic_config, internal_segment_bytes_replaces_segment_bytes)
{
    struct topic_config topic =
        test_topic_config("kafka", "segment.bytes=2000000", "internal.segment.bytes=100");
    cr_expect_eq(topic.segment_bytes, 100);
}

Test(topic_config, the_timestamp_difference_bounds_directions_without_a_bound)
{
    struct topic_config topic = test_topic_config("dev", "message.timestamp.difference.max.ms=7");
    cr_expect_eq(topic.message_timestamp_before_max_ms, 7);
    cr_expect_eq(topic.message_timestamp_after_max_ms, 7);

    topic = test_topic_config("dev", "message.timestamp.difference.max.ms=7",
                              "message.timestamp.after.max.ms=9");
    cr_expect_eq(topic.message_timestamp_before_max_ms, 7);
    cr_expect_eq(topic.message_timestamp_after_max_ms, 9);

    topic = resolve(test_broker_config("dev", "log.message.timestamp.difference.max.ms=5",
                                       "log.message.timestamp.before.max.ms=6"),
                    (struct settings){0});
    cr_expect_eq(topic.message_timestamp_before_max_ms, 6);
    cr_expect_eq(topic.message_timestamp_after_max_ms, 5);
}

Test(topic_config, cleanup_is_prompt_for_topics_that_are_compacted_or_set_limits)
{
    cr_expect_not(test_topic_config("dev").prompt_cleanup);
    cr_expect_not(test_topic_config("dev", "max.message.bytes=9").prompt_cleanup);
    cr_expect(test_topic_config("dev", "retention.ms=9").prompt_cleanup);
    cr_expect(test_topic_config("dev", "retention.bytes=9").prompt_cleanup);
    cr_expect(test_topic_config("dev", "segment.ms=9").prompt_cleanup);
    cr_expect(test_topic_config("dev", "cleanup.policy=compact").prompt_cleanup);
    cr_expect_not(test_topic_config("kafka", "cleanup.policy=compact").prompt_cleanup);
}

Test(topic_config, a_topic_from_another_profile_keeps_its_settings)
{
    struct topic_config topic =
        resolve(test_broker_config("kafka"),
                test_settings("segment.bytes=1024", "retention.ms=soon", "from.the.future=1"));
    cr_expect_eq(topic.segment_bytes, 1024);
    cr_expect_eq(topic.retention_ms, 604800000);
}

Test(topic_config, only_what_changes_is_judged)
{
    struct broker_config *broker = test_broker_config("kafka");
    struct settings current = test_settings("segment.bytes=1024");
    struct settings kept = test_settings("segment.bytes=1024", "retention.ms=5");
    struct settings changed = test_settings("segment.bytes=2048");
    struct error error = {0};
    cr_expect_eq(topic_config_admit(broker, &current, &kept, &error), 0);
    cr_expect_eq(topic_config_admit(broker, &current, &changed, &error), -EINVAL);
    settings_fini(&current);
    settings_fini(&kept);
    settings_fini(&changed);
    broker_config_free(broker);
}

Test(topic_config, a_refusal_names_the_key_the_value_and_what_is_allowed)
{
    const char *const cases[][2] = {
        {"retention.ms=-2", "retention.ms cannot be \"-2\": it must be a whole number from -1 up"},
        {"retention.ms=1.5", "retention.ms cannot be \"1.5\""},
        {"retention.ms=", "retention.ms cannot be \"\""},
        {"retention.ms=9223372036854775808", "a whole number"},
        {"segment.bytes=1048575", "from 1048576 to 2147483647"},
        {"max.message.bytes=2147483648", "from 0 to 2147483647"},
        {"preallocate=yes", "true or false"},
        {"min.cleanable.dirty.ratio=1.1", "a number from 0 to 1"},
        {"min.cleanable.dirty.ratio=NaN", "a number from 0 to 1"},
        {"min.cleanable.dirty.ratio=0,5", "a number from 0 to 1"},
        {"cleanup.policy=Compact", "a list of any of compact, delete"},
        {"cleanup.policy=delete,", "a list of any of compact, delete"},
        {"compression.type=none", "one of uncompressed, gzip, snappy, lz4, zstd, producer"},
        {"compression.gzip.level=0", "from 1 to 9, or -1"},
        {"remote.storage.enable=true", "no tiered storage"},
        {"leader.replication.throttled.replicas=0:", "PARTITION:BROKER"},
        {"message.format.version=2.8", "gone from Kafka 4"},
        {"retension.ms=1", "unknown topic config \"retension.ms\"; did you mean retention.ms?"},
        {"log.roll.ms=1", "did you mean segment.ms?"},
        {"max.compaction.lag.ms=0", "from 1 up"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error = {0};
        cr_expect_eq(admit("kafka", cases[i][0], &error), -EINVAL, "%s", cases[i][0]);
        cr_expect(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
    }
}

Test(topic_config, the_compaction_lags_must_be_in_order)
{
    struct broker_config *broker = test_broker_config("dev", "log.cleaner.max.compaction.lag.ms=5");
    struct settings overrides = test_settings("min.compaction.lag.ms=6");
    struct error error = {0};
    cr_expect_eq(topic_config_admit(broker, NULL, &overrides, &error), -EINVAL);
    cr_expect_str_eq(error.message,
                     "min.compaction.lag.ms (6) cannot be above max.compaction.lag.ms (5)");
    settings_fini(&overrides);
    broker_config_free(broker);
}

Test(topic_config, dev_respells_loose_words_and_keeps_the_rest_as_written)
{
    struct broker_config *broker = test_broker_config("dev");
    struct settings overrides =
        test_settings("cleanup.policy=Compact, Delete", "compression.type=Producer",
                      "message.timestamp.type=log append time", "retention.ms=+05");
    struct settings expected =
        test_settings("cleanup.policy=compact,delete", "compression.type=producer",
                      "message.timestamp.type=LogAppendTime", "retention.ms=+05");
    struct error error = {0};
    cr_expect_eq(topic_config_admit(broker, NULL, &overrides, &error), 0, "%s", error.message);
    cr_expect(settings_equal(&overrides, &expected));
    settings_fini(&overrides);
    settings_fini(&expected);
    broker_config_free(broker);
}

Test(topic_config, dev_takes_small_segments_and_real_format_versions)
{
    const char *const good[] = {
        "segment.bytes=1024",           "message.format.version=0.10.0",
        "message.format.version=1.1",   "message.format.version=3.0",
        "message.format.version=2.8.1", "message.format.version=3.0-iv1",
    };
    const char *const bad[] = {
        "segment.bytes=1023",          "message.format.version=2",
        "message.format.version=2.9",  "message.format.version=3.0-IV7",
        "message.format.version=2.80", "message.format.version=latest",
    };
    struct error error = {0};
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        cr_expect_eq(admit("dev", good[i], &error), 0, "%s", error.message);
        cr_expect_eq(admit("dev", bad[i], &error), -EINVAL, "%s", bad[i]);
    }
}
