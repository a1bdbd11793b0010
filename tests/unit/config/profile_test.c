/* The rules of the hosted services' profiles. */
#include "config/profile.h"
#include "tests/support/process.h"
#include "tests/support/test_config.h"

Test(profile, each_limit_holds_at_its_edge)
{
    static const struct {
        const char *profile;
        const char *allowed;
        const char *refused;
    } cases[] = {
        {"openshift-streams", "segment.bytes=52428800", "segment.bytes=52428799"},
        {"openshift-streams", "segment.ms=600000", "segment.ms=599999"},
        {"openshift-streams", "min.insync.replicas=2", "min.insync.replicas=1"},
        {"openshift-streams", "compression.type=Producer", "compression.type=lz4"},
        {"openshift-streams", "message.format.version=3.0", "message.format.version=2.8"},
        {"openshift-streams-trial", "min.insync.replicas=1", "min.insync.replicas=2"},
        {"ibm-standard", "retention.ms=3600000", "retention.ms=3600001"},
        {"ibm-standard", "retention.ms=2592000000", "retention.ms=2595600000"},
        {"ibm-standard", "cleanup.policy=delete", "retention.bytes=-1"},
        {"ibm-enterprise", "retention.ms=1", "flush.ms=1"},
        {"ibm-enterprise", "retention.bytes=1000001", "retention.bytes=1000000"},
        {"ibm-enterprise", "segment.bytes=100001", "segment.bytes=100000"},
        {"ibm-enterprise", "segment.index.bytes=2000000000", "segment.index.bytes=99999"},
        {"ibm-enterprise", "segment.ms=300000", "segment.ms=2592000001"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct broker_config *broker = test_broker_config(cases[i].profile);
        struct settings allowed = test_settings(cases[i].allowed);
        struct settings refused = test_settings(cases[i].refused);
        struct error error = {0};
        cr_expect_eq(topic_config_admit(broker, NULL, &allowed, &error), 0, "%s", error.message);
        cr_expect_eq(topic_config_admit(broker, NULL, &refused, &error), -EPERM, "%s",
                     cases[i].refused);
        cr_expect(strstr(error.message, cases[i].profile) &&
                      strstr(error.message, refused.items[0].key.data),
                  "%s", error.message);
        settings_fini(&allowed);
        settings_fini(&refused);
        broker_config_free(broker);
    }
}

Test(profile, each_has_its_defaults_and_its_rules_for_names_and_replicas)
{
    static const struct {
        const char *profile;
        int32_t replicas, in_sync, partitions, retention_hours;
        bool takes_dots, takes_two_replicas;
    } cases[] = {
        {"dev", 1, 1, 1000000, 168, true, true},
        {"kafka", 1, 1, 1000000, 168, true, true},
        {"openshift-streams", 3, 2, 1500, 168, false, false},
        {"openshift-streams-trial", 1, 1, 100, 168, false, false},
        {"ibm-standard", 3, 2, 1000000, 24, true, false},
        {"ibm-enterprise", 3, 2, 1000000, 24, true, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct broker_config *broker = test_broker_config(cases[i].profile);
        struct error error;
        cr_expect_eq(broker->default_replication_factor, cases[i].replicas);
        cr_expect_eq(broker->topic_defaults.min_insync_replicas, cases[i].in_sync);
        cr_expect_eq(broker->max_partitions, cases[i].partitions);
        cr_expect_eq(broker->topic_defaults.retention_ms, cases[i].retention_hours * 3600000L);
        cr_expect_eq(profile_admit_name(broker, STR("a.b"), &error) == 0, cases[i].takes_dots);
        cr_expect_eq(profile_admit_replicas(broker, 2, &error) == 0, cases[i].takes_two_replicas);
        cr_expect_eq(profile_admit_replicas(broker, cases[i].replicas, &error), 0);
        broker_config_free(broker);
    }
}

Test(profile, ibm_bounds_a_compacted_topic_for_as_long_as_it_is_compacted)
{
    struct broker_config *broker = test_broker_config("ibm-standard");
    struct settings compacted = test_settings("cleanup.policy=compact");
    struct error error;
    cr_assert_eq(topic_config_admit(broker, NULL, &compacted, &error), 0);
    struct topic_config topic = topic_config_resolve(broker, &compacted);
    cr_expect(topic.cleanup_compact && topic.cleanup_delete);
    cr_expect_eq(topic.retention_ms, -1);
    cr_expect_eq(topic.retention_bytes, 1 << 30);

    struct settings plain = settings_clone(&compacted);
    settings_put(&plain, STR("cleanup.policy"), STR("delete"));
    cr_assert_eq(topic_config_admit(broker, &compacted, &plain, &error), 0);
    cr_expect_eq(plain.count, 1);

    settings_fini(&plain);
    settings_fini(&compacted);
    broker_config_free(broker);
}
