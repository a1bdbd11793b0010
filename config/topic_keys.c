/* config/topic_keys.c: the table of topic configs. */
#include "config/tables.h"

#include <ctype.h>

#define MEMBER(member) KEY_MEMBER(struct topic_config, member)
#define NEVER "9223372036854775807"

enum { POLICY_COMPACT, POLICY_DELETE };

static void store_cleanup_policy(void *config, const struct key_value *value)
{
    struct topic_config *topic = config;
    for (int32_t i = 0; i < value->words.count; i++) {
        topic->cleanup_compact |= value->words.items[i] == POLICY_COMPACT;
        topic->cleanup_delete |= value->words.items[i] == POLICY_DELETE;
    }
}

static bool is_gzip_level(const struct key_value *value, bool loose)
{
    (void)loose;
    return value->integer != 0;
}

static bool is_false(const struct key_value *value, bool loose)
{
    (void)loose;
    return !value->boolean;
}

static bool is_digits(struct str text)
{
    int64_t number;
    return text.size > 0 && isdigit((unsigned char)text.data[0]) && str_to_int64(text, &number);
}

static bool is_replica_list(const struct key_value *value, bool loose)
{
    (void)loose;
    if (str_is(value->text, "*")) {
        return true;
    }
    struct str item;
    for (struct str rest = key_list(value->text); key_list_next(&rest, &item);) {
        struct str broker = item;
        struct str partition;
        str_split(&broker, ':', &partition);
        if (item.size > 0 && !(is_digits(partition) && is_digits(broker))) {
            return false;
        }
    }
    return true;
}

/* The releases up to Kafka 3, each with the number of "-IV" steps that it had. */
static const struct {
    const char *name;
    int64_t steps;
} releases[] = {
    {"0.8.0", 0},  {"0.8.1", 0},  {"0.8.2", 0}, {"0.9.0", 0}, {"0.10.0", 2}, {"0.10.1", 3},
    {"0.10.2", 1}, {"0.11.0", 3}, {"1.0", 1},   {"1.1", 1},   {"2.0", 2},    {"2.1", 3},
    {"2.2", 2},    {"2.3", 2},    {"2.4", 2},   {"2.5", 1},   {"2.6", 1},    {"2.7", 3},
    {"2.8", 2},    {"3.0", 2},    {"3.1", 1},   {"3.2", 1},   {"3.3", 4},    {"3.4", 1},
    {"3.5", 3},    {"3.6", 3},    {"3.7", 5},   {"3.8", 1},   {"3.9", 1},
};

/* A release may be followed by a patch level (2.8.1) or by one of its steps (3.0-IV1). */
static bool is_release_suffix(struct str suffix, int64_t steps, bool loose)
{
    if (str_has_prefix(suffix, STR("."))) {
        return is_digits(str_slice(suffix, 1, suffix.size - 1));
    }
    if (suffix.size != strlen("-IV0")) {
        return suffix.size == 0;
    }
    struct str mark = str_slice(suffix, 0, strlen("-IV"));
    int step = suffix.data[mark.size] - '0';
    return (loose ? str_is_folded(mark, "-IV") : str_is(mark, "-IV")) && step >= 0 && step < steps;
}

static bool is_kafka_version(const struct key_value *value, bool loose)
{
    struct str text = value->text;
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        struct str name = str_from(releases[i].name);
        if (str_has_prefix(text, name) &&
            is_release_suffix(str_slice(text, name.size, text.size - name.size), releases[i].steps,
                              loose)) {
            return true;
        }
    }
    return false;
}

#define REPLICA_LIST \
    .check = is_replica_list, .allowed = "* or a list of PARTITION:BROKER pairs", .fallback = ""

static const struct key keys[] = {
    /* Messages. */
    {
        .name = "max.message.bytes",
        MEMBER(max_message_bytes),
        .inherits = {"message.max.bytes"},
        KEY_AT_LEAST(0),
        .fallback = "1048588",
        .help = "Size of the largest record batch that is accepted, as compressed.",
    },
    {
        .name = "max.decompressed.message.bytes",
        MEMBER(max_decompressed_message_bytes),
        .inherits = {"max.decompressed.message.bytes"},
        KEY_BETWEEN(1, 2147483639),
        .fallback = "2147483639",
        .help = "Size of the largest record that is accepted out of a compressed batch.",
    },
    {
        .name = "message.timestamp.type",
        MEMBER(message_timestamp_type),
        .inherits = {"log.message.timestamp.type"},
        KEY_WORDS("CreateTime", "LogAppendTime"),
        .fallback = "CreateTime",
        .help = "Whether records keep the producer's timestamp or get the broker's.",
    },
    {
        .name = "message.timestamp.before.max.ms",
        MEMBER(message_timestamp_before_max_ms),
        .inherits = {"log.message.timestamp.before.max.ms"},
        KEY_AT_LEAST(0),
        .fallback = NEVER,
        .help = "How far a producer's timestamp may lie behind the broker's clock.",
    },
    {
        .name = "message.timestamp.after.max.ms",
        MEMBER(message_timestamp_after_max_ms),
        .inherits = {"log.message.timestamp.after.max.ms"},
        KEY_AT_LEAST(0),
        .fallback = "3600000",
        .help = "How far a producer's timestamp may lie ahead of the broker's clock.",
    },
    {
        .name = "message.timestamp.difference.max.ms",
        .type = KEY_LONG,
        .inherits = {"log.message.timestamp.difference.max.ms"},
        KEY_AT_LEAST(0),
        .flags = KEY_LEGACY,
        .fallback = NEVER,
        .help = "Bounds timestamps in each direction for which no bound of its own is set.",
    },
    {
        .name = "message.format.version",
        .type = KEY_STRING,
        .inherits = {"log.message.format.version"},
        .check = is_kafka_version,
        .allowed = "a Kafka version, such as 0.10.0, 1.1, 2.8 or 3.0-IV1",
        .flags = KEY_LEGACY | KEY_INERT,
        .fallback = "3.0-IV1",
        .help = "Only checked: as in Kafka 3, the log is always written in format 2.",
    },
    {
        .name = "message.downconversion.enable",
        MEMBER(message_downconversion_enable),
        .inherits = {"log.message.downconversion.enable"},
        .flags = KEY_LEGACY,
        .fallback = "true",
        .help = "Whether Fetch v0-3 gets records converted to format 0 or 1, or "
                "UNSUPPORTED_VERSION.",
    },
    {
        .name = "compression.type",
        MEMBER(compression_type),
        .inherits = {"compression.type"},
        KEY_WORDS("uncompressed", "gzip", "snappy", "lz4", "zstd", "producer"),
        .fallback = "producer",
        .help = "The codec that batches are stored in; producer keeps the one they came in.",
    },
    {
        .name = "compression.gzip.level",
        MEMBER(compression_gzip_level),
        .inherits = {"compression.gzip.level"},
        KEY_BETWEEN(-1, 9),
        .check = is_gzip_level,
        .allowed = "from 1 to 9, or -1",
        .fallback = "-1",
        .help = "The level for recompressing to gzip; -1 is zlib's default.",
    },
    {
        .name = "compression.lz4.level",
        MEMBER(compression_lz4_level),
        .inherits = {"compression.lz4.level"},
        KEY_BETWEEN(1, 17),
        .fallback = "9",
        .help = "The level for recompressing to lz4.",
    },
    {
        .name = "compression.zstd.level",
        MEMBER(compression_zstd_level),
        .inherits = {"compression.zstd.level"},
        KEY_BETWEEN(-131072, 22),
        .fallback = "3",
        .help = "The level for recompressing to zstd.",
    },

    /* Replication. */
    {
        .name = "min.insync.replicas",
        MEMBER(min_insync_replicas),
        .inherits = {"min.insync.replicas"},
        KEY_AT_LEAST(1),
        .fallback = "1",
        .help = "With fewer replicas in sync, a write with acks=all is refused.",
    },
    {
        .name = "unclean.leader.election.enable",
        MEMBER(unclean_leader_election_enable),
        .inherits = {"unclean.leader.election.enable"},
        .fallback = "false",
        .help = "Whether a replica that is out of sync may lead, losing the records it lacks.",
    },

    /* Segments. */
    {
        .name = "segment.bytes",
        MEMBER(segment_bytes),
        .inherits = {"log.segment.bytes"},
        KEY_AT_LEAST(1),
        .flags = KEY_SEGMENT_SIZE,
        .fallback = "1073741824",
        .help = "Size at which a new segment is started.",
    },
    {
        .name = "internal.segment.bytes",
        MEMBER(segment_bytes),
        KEY_AT_LEAST(1),
        .flags = KEY_UNLISTED,
        .help = "Takes the place of segment.bytes, without its minimum. For tests.",
    },
    {
        .name = "segment.ms",
        MEMBER(segment_ms),
        .inherits = {"log.roll.ms", "log.roll.hours"},
        KEY_AT_LEAST(1),
        .fallback = "604800000",
        .help = "Age at which a new segment is started.",
    },
    {
        .name = "segment.jitter.ms",
        MEMBER(segment_jitter_ms),
        .inherits = {"log.roll.jitter.ms", "log.roll.jitter.hours"},
        KEY_AT_LEAST(0),
        .fallback = "0",
        .help = "The most that is taken off segment.ms, at random, for each segment.",
    },
    {
        .name = "segment.index.bytes",
        MEMBER(segment_index_bytes),
        .inherits = {"log.index.size.max.bytes"},
        KEY_AT_LEAST(4),
        .fallback = "10485760",
        .help = "Size of a segment's largest index. A full index starts a new segment.",
    },
    {
        .name = "index.interval.bytes",
        MEMBER(index_interval_bytes),
        .inherits = {"log.index.interval.bytes"},
        KEY_AT_LEAST(0),
        .fallback = "4096",
        .help = "Bytes of records between two entries of the offset index.",
    },
    {
        .name = "preallocate",
        MEMBER(preallocate),
        .inherits = {"log.preallocate"},
        .fallback = "false",
        .help = "Whether a new segment's space is reserved on disk.",
    },
    {
        .name = "file.delete.delay.ms",
        MEMBER(file_delete_delay_ms),
        .inherits = {"log.segment.delete.delay.ms"},
        KEY_AT_LEAST(0),
        .fallback = "60000",
        .help = "How long the files of a deleted segment stay on disk.",
    },
    {
        .name = "flush.messages",
        MEMBER(flush_messages),
        .inherits = {"log.flush.interval.messages"},
        KEY_AT_LEAST(1),
        .fallback = NEVER,
        .help = "After this many records the log is synced to disk, before the reply.",
    },
    {
        .name = "flush.ms",
        MEMBER(flush_ms),
        .inherits = {"log.flush.interval.ms", "log.flush.scheduler.interval.ms"},
        KEY_AT_LEAST(0),
        .fallback = NEVER,
        .help = "The longest that a record waits to be synced to disk.",
    },

    /* Retention and compaction. */
    {
        .name = "cleanup.policy",
        .type = KEY_LIST,
        .store = store_cleanup_policy,
        .inherits = {"log.cleanup.policy"},
        KEY_WORDS([POLICY_COMPACT] = "compact", [POLICY_DELETE] = "delete"),
        .fallback = "delete",
        .help = "delete removes old segments; compact keeps each key's latest record. An empty "
                "list keeps everything.",
    },
    {
        .name = "retention.ms",
        MEMBER(retention_ms),
        .inherits = {"log.retention.ms", "log.retention.minutes", "log.retention.hours"},
        KEY_AT_LEAST(-1),
        .fallback = "604800000",
        .help = "Age at which a segment is deleted; -1 turns the limit off.",
    },
    {
        .name = "retention.bytes",
        MEMBER(retention_bytes),
        .inherits = {"log.retention.bytes"},
        .fallback = "-1",
        .help = "Size of a partition past which its oldest segments are deleted; -1 turns the "
                "limit off.",
    },
    {
        .name = "delete.retention.ms",
        MEMBER(delete_retention_ms),
        .inherits = {"log.cleaner.delete.retention.ms"},
        KEY_AT_LEAST(0),
        .fallback = "86400000",
        .help = "How long a tombstone outlives the compaction that first saw it.",
    },
    {
        .name = "min.cleanable.dirty.ratio",
        MEMBER(min_cleanable_dirty_ratio),
        .inherits = {"log.cleaner.min.cleanable.ratio"},
        KEY_BETWEEN(0, 1),
        .fallback = "0.5",
        .help = "The share of the log that must be uncompacted for compaction to start.",
    },
    {
        .name = "min.compaction.lag.ms",
        MEMBER(min_compaction_lag_ms),
        .inherits = {"log.cleaner.min.compaction.lag.ms"},
        KEY_AT_LEAST(0),
        .fallback = "0",
        .help = "Records younger than this are not compacted.",
    },
    {
        .name = "max.compaction.lag.ms",
        MEMBER(max_compaction_lag_ms),
        .inherits = {"log.cleaner.max.compaction.lag.ms"},
        KEY_AT_LEAST(1),
        .fallback = NEVER,
        .help = "An uncompacted record older than this forces a new segment and compaction.",
    },

    /* Features that klamm lacks. */
    {
        .name = "remote.storage.enable",
        .type = KEY_BOOLEAN,
        .check = is_false,
        .allowed = "false, because klamm has no tiered storage",
        .flags = KEY_INERT,
        .fallback = "false",
        .help = "Would turn on tiered storage.",
    },
    {
        .name = "remote.log.copy.disable",
        .type = KEY_BOOLEAN,
        .flags = KEY_INERT,
        .fallback = "false",
        .help = "For tiered storage.",
    },
    {
        .name = "remote.log.delete.on.disable",
        .type = KEY_BOOLEAN,
        .flags = KEY_INERT,
        .fallback = "false",
        .help = "For tiered storage.",
    },
    {
        .name = "remote.copy.lag.ms",
        .type = KEY_LONG,
        .inherits = {"log.remote.copy.lag.ms"},
        KEY_AT_LEAST(-1),
        .flags = KEY_INERT,
        .fallback = "0",
        .help = "For tiered storage.",
    },
    {
        .name = "remote.copy.lag.bytes",
        .type = KEY_LONG,
        .inherits = {"log.remote.copy.lag.bytes"},
        KEY_AT_LEAST(-1),
        .flags = KEY_INERT,
        .fallback = "-1",
        .help = "For tiered storage.",
    },
    {
        .name = "local.retention.ms",
        .type = KEY_LONG,
        .inherits = {"log.local.retention.ms"},
        KEY_AT_LEAST(-2),
        .flags = KEY_INERT,
        .fallback = "-2",
        .help = "For tiered storage.",
    },
    {
        .name = "local.retention.bytes",
        .type = KEY_LONG,
        .inherits = {"log.local.retention.bytes"},
        KEY_AT_LEAST(-2),
        .flags = KEY_INERT,
        .fallback = "-2",
        .help = "For tiered storage.",
    },
    {
        .name = "leader.replication.throttled.replicas",
        .type = KEY_LIST,
        REPLICA_LIST,
        .flags = KEY_INERT,
        .help = "For replication throttling.",
    },
    {
        .name = "follower.replication.throttled.replicas",
        .type = KEY_LIST,
        REPLICA_LIST,
        .flags = KEY_INERT,
        .help = "For replication throttling.",
    },
    {
        .name = "errors.deadletterqueue.group.enable",
        .type = KEY_BOOLEAN,
        .flags = KEY_INERT,
        .fallback = "false",
        .help = "For share groups.",
    },
};

const struct key_table topic_keys = {keys, COUNT_OF(keys)};
