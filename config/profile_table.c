/* config/profile_table.c: the profiles. */
#include "config/profile.h"
#include "config/tables.h"

#define PRESETS(...) .presets = ((const struct preset[]){__VA_ARGS__, {0}})
#define RULES(...) .rules = ((const struct topic_rule[]){__VA_ARGS__, {0}})

#define MINUTE_MS (60 * INT64_C(1000))
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define ONE_GIB "1073741824"

static const struct profile kafka = {
    .name = "kafka",
    .summary = "Apache Kafka 4.4, as its stock single-node server.properties sets it up.",
    PRESETS({"offsets.topic.replication.factor", "1"},
            {"transaction.state.log.replication.factor", "1"},
            {"transaction.state.log.min.isr", "1"}),
};

static const struct profile dev = {
    .name = "dev",
    .summary = "Kafka, made quick and forgiving for development and tests. The default.",
    .presets_are_defaults = true,
    PRESETS(
        {"klamm.allow.oversized.replication", "true"}, {"klamm.strict.min.insync.replicas", "true"},
        {"klamm.advance.watermark.below.min.insync", "true"}, {"klamm.fit.internal.topics", "true"},
        {"klamm.lenient.values", "true"}, {"klamm.min.segment.bytes", "1024"},
        {"klamm.prompt.cleanup", "true"}, {"klamm.legacy.topic.configs", "true"},
        {"klamm.legacy.requests", "true"}, {"group.initial.rebalance.delay.ms", "0"},
        {"group.min.session.timeout.ms", "100"}, {"group.consumer.min.session.timeout.ms", "100"},
        {"group.consumer.heartbeat.interval.ms", "500"},
        {"group.consumer.min.heartbeat.interval.ms", "10"},
        {"group.consumer.assignment.interval.ms", "0"},
        {"log.message.timestamp.after.max.ms", "9223372036854775807"},
        {"replica.selector.class", RACK_AWARE_SELECTOR}),
};

static const struct topic_policy openshift_policy = {
    RULES({"retention.ms"}, {"retention.bytes"}, {"message.downconversion.enable"},
          {"cleanup.policy"}, {"delete.retention.ms"}, {"min.compaction.lag.ms"},
          {"max.compaction.lag.ms"}, {"segment.bytes", "at least 52428800", 52428800, INT64_MAX},
          {"segment.ms", "at least 600000", 10 * MINUTE_MS, INT64_MAX}),
    .others_may_repeat_default = true,
    .refuses_dots = true,
};

static const struct profile openshift_streams = {
    .name = "openshift-streams",
    .summary = "The limits of Red Hat OpenShift Streams for Apache Kafka.",
    .base = &dev,
    PRESETS({"default.replication.factor", "3"}, {"min.insync.replicas", "2"},
            {"klamm.max.partitions", "1500"}),
    .policy = &openshift_policy,
};

static const struct profile openshift_streams_trial = {
    .name = "openshift-streams-trial",
    .summary = "The limits of a trial instance of OpenShift Streams.",
    .base = &dev,
    PRESETS({"klamm.max.partitions", "100"}),
    .policy = &openshift_policy,
};

static const struct preset ibm_presets[] = {
    {"default.replication.factor", "3"},
    {"min.insync.replicas", "2"},
    {"log.retention.ms", "86400000"},
    {0},
};

static const struct topic_policy ibm_standard_policy = {
    RULES({"cleanup.policy"},
          {"retention.ms", "whole hours from 1 hour (3600000) to 30 days (2592000000)", HOUR_MS,
           30 * DAY_MS, HOUR_MS}),
    .compacted_retention_bytes = ONE_GIB,
};

static const struct profile ibm_standard = {
    .name = "ibm-standard",
    .summary = "The limits of the Standard plan of IBM Event Streams.",
    .base = &dev,
    .presets = ibm_presets,
    .policy = &ibm_standard_policy,
};

static const struct topic_policy ibm_enterprise_policy = {
    RULES({"cleanup.policy"}, {"retention.ms"},
          {"retention.bytes", "above 1 MB (1000000)", 1000001, INT64_MAX},
          {"segment.bytes", "above 100 kB (100000)", 100001, INT64_MAX},
          {"segment.index.bytes", "from 100 kB (100000) to 2 GB (2000000000)", 100000, 2000000000},
          {"segment.ms", "from 5 minutes (300000) to 30 days (2592000000)", 5 * MINUTE_MS,
           30 * DAY_MS}),
    .compacted_retention_bytes = ONE_GIB,
};

static const struct profile ibm_enterprise = {
    .name = "ibm-enterprise",
    .summary = "The limits of the Enterprise plan of IBM Event Streams.",
    .base = &dev,
    .presets = ibm_presets,
    .policy = &ibm_enterprise_policy,
};

const struct profile *const profiles[] = {
    &dev, &kafka, &openshift_streams, &openshift_streams_trial, &ibm_standard, &ibm_enterprise,
    NULL,
};
