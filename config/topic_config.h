/* config/topic_config.h: the effective settings of one topic.
 *
 * Members are named after Kafka's keys, which docs/configuration.md describes. The struct holds no
 * pointers: copy it to hand it to a worker. Limits in time and size use INT64_MAX for "never",
 * except the two retention limits, which keep Kafka's -1. */
#ifndef CONFIG_TOPIC_CONFIG_H
#define CONFIG_TOPIC_CONFIG_H

#include "base/error.h"
#include "config/settings.h"

struct broker_config;

/* The first five are the codec ids in a record batch's attributes. */
enum topic_codec {
    TOPIC_CODEC_UNCOMPRESSED,
    TOPIC_CODEC_GZIP,
    TOPIC_CODEC_SNAPPY,
    TOPIC_CODEC_LZ4,
    TOPIC_CODEC_ZSTD,
    TOPIC_CODEC_PRODUCER, /* Keep whatever the producer used. */
};

enum topic_timestamp_type { TOPIC_CREATE_TIME, TOPIC_LOG_APPEND_TIME };

struct topic_config {
    /* Messages. */
    int32_t max_message_bytes;
    int32_t max_decompressed_message_bytes;
    enum topic_timestamp_type message_timestamp_type;
    int64_t message_timestamp_before_max_ms; /* message.timestamp.difference.max.ms is folded */
    int64_t message_timestamp_after_max_ms;  /* into these two. */
    bool message_downconversion_enable;
    enum topic_codec compression_type;
    int32_t compression_gzip_level; /* -1 is zlib's default. */
    int32_t compression_lz4_level;
    int32_t compression_zstd_level;

    /* Replication. */
    int32_t min_insync_replicas;
    bool unclean_leader_election_enable;

    /* Segments. */
    int32_t segment_bytes; /* internal.segment.bytes, where that is set. */
    int64_t segment_ms;
    int64_t segment_jitter_ms;
    int32_t segment_index_bytes;
    int32_t index_interval_bytes;
    bool preallocate;
    int64_t file_delete_delay_ms;
    int64_t flush_messages;
    int64_t flush_ms;

    /* Retention and compaction. An empty cleanup.policy leaves both booleans false. */
    bool cleanup_delete;
    bool cleanup_compact;
    int64_t retention_ms;    /* Negative: no limit. */
    int64_t retention_bytes; /* Negative: no limit. */
    int64_t delete_retention_ms;
    double min_cleanable_dirty_ratio;
    int64_t min_compaction_lag_ms;
    int64_t max_compaction_lag_ms;

    /* Rolling, retention and compaction act within about a second of being due, also while the
     * topic is idle. Otherwise they keep Kafka's schedule. True under klamm.prompt.cleanup for a
     * topic that is compacted or sets its own limits. */
    bool prompt_cleanup;
};

/* The broker's defaults with `overrides`, which may be NULL, on top. This never fails, so that a
 * topic made under one profile opens under any other: a value that cannot be read is passed over.
 */
struct topic_config topic_config_resolve(const struct broker_config *broker,
                                         const struct settings *overrides);

/* Checks that the members agree with each other. Returns 0 or -EINVAL. */
int topic_config_check(const struct topic_config *topic, struct error *error);

/* Checks a topic's whole set of overrides before it is stored, and rewrites values that were
 * written loosely ("Compact, Delete") or that the profile replaces. What is already in `current`,
 * which is NULL for a new topic, is not judged again.
 *
 * Returns 0, or with a message that names the key, the value and what is allowed:
 *   -EINVAL  Kafka would refuse it (INVALID_CONFIG);
 *   -EPERM   a rule of the profile refuses it (POLICY_VIOLATION). */
int topic_config_admit(const struct broker_config *broker, const struct settings *current,
                       struct settings *overrides, struct error *error);

#endif
