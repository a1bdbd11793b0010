/* config/coordinator_keys.c: the table of Kafka's broker keys for groups and transactions. */
#include "config/tables.h"

#define MEMBER(member) KEY_MEMBER(struct broker_config, member)
#define SHORT_MEMBER(member) \
    .has_member = true, .offset = offsetof(struct broker_config, member), .type = KEY_SHORT

enum { MAX_INTERNAL_PARTITIONS = 10000, PROTOCOL_CONSUMER = 1, MINUTE_MS = 60 * 1000 };

static bool has_a_word(const struct key_value *value, bool loose)
{
    (void)loose;
    return value->words.count > 0;
}

static void store_protocols(void *config, const struct key_value *value)
{
    struct broker_config *broker = config;
    for (int32_t i = 0; i < value->words.count; i++) {
        broker->group_consumer_enable |= value->words.items[i] == PROTOCOL_CONSUMER;
    }
}

static void store_offsets_retention(void *config, const struct key_value *value)
{
    ((struct broker_config *)config)->offsets_retention_ms = value->integer * MINUTE_MS;
}

static const struct key keys[] = {
    /* Groups. */
    {
        .name = "group.coordinator.rebalance.protocols",
        .type = KEY_LIST,
        .store = store_protocols,
        KEY_WORDS("classic", [PROTOCOL_CONSUMER] = "consumer", "share", "streams"),
        .fallback = "classic,consumer",
        .help = "Without consumer, only the classic protocol is served. share and streams have "
                "no effect.",
    },
    {
        .name = "group.initial.rebalance.delay.ms",
        MEMBER(group_initial_rebalance_delay_ms),
        KEY_AT_LEAST(0),
        .fallback = "3000",
        .help = "How long an empty classic group waits for more members before its first "
                "rebalance.",
    },
    {
        .name = "group.min.session.timeout.ms",
        MEMBER(group_min_session_timeout_ms),
        .fallback = "6000",
        .help = "The shortest session timeout that a classic member may ask for.",
    },
    {
        .name = "group.max.session.timeout.ms",
        MEMBER(group_max_session_timeout_ms),
        .fallback = "1800000",
        .help = "The longest session timeout that a classic member may ask for.",
    },
    {
        .name = "group.max.size",
        MEMBER(group_max_size),
        KEY_AT_LEAST(1),
        .fallback = "2147483647",
        .help = "The most members in a classic group.",
    },
    {
        .name = "group.consumer.session.timeout.ms",
        MEMBER(group_consumer_session_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "45000",
        .help = "The default of consumer.session.timeout.ms.",
    },
    {
        .name = "group.consumer.min.session.timeout.ms",
        MEMBER(group_consumer_min_session_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "45000",
        .help = "The least consumer.session.timeout.ms.",
    },
    {
        .name = "group.consumer.max.session.timeout.ms",
        MEMBER(group_consumer_max_session_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "60000",
        .help = "The greatest consumer.session.timeout.ms.",
    },
    {
        .name = "group.consumer.heartbeat.interval.ms",
        MEMBER(group_consumer_heartbeat_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "5000",
        .help = "The default of consumer.heartbeat.interval.ms.",
    },
    {
        .name = "group.consumer.min.heartbeat.interval.ms",
        MEMBER(group_consumer_min_heartbeat_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "5000",
        .help = "The least consumer.heartbeat.interval.ms.",
    },
    {
        .name = "group.consumer.max.heartbeat.interval.ms",
        MEMBER(group_consumer_max_heartbeat_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "15000",
        .help = "The greatest consumer.heartbeat.interval.ms.",
    },
    {
        .name = "group.consumer.assignment.interval.ms",
        MEMBER(group_consumer_assignment_interval_ms),
        KEY_AT_LEAST(0),
        .flags = KEY_DYNAMIC,
        .fallback = "1000",
        .help = "The default of consumer.assignment.interval.ms.",
    },
    {
        .name = "group.consumer.min.assignment.interval.ms",
        MEMBER(group_consumer_min_assignment_interval_ms),
        KEY_AT_LEAST(0),
        .fallback = "0",
        .help = "The least consumer.assignment.interval.ms.",
    },
    {
        .name = "group.consumer.max.assignment.interval.ms",
        MEMBER(group_consumer_max_assignment_interval_ms),
        KEY_AT_LEAST(0),
        .fallback = "15000",
        .help = "The greatest consumer.assignment.interval.ms.",
    },
    {
        .name = "group.consumer.max.size",
        MEMBER(group_consumer_max_size),
        KEY_AT_LEAST(1),
        .fallback = "2147483647",
        .help = "The most members in a group of the consumer protocol.",
    },
    {
        .name = "group.consumer.assignors",
        MEMBER(group_consumer_assignors),
        KEY_WORDS("uniform", "range"),
        .check = has_a_word,
        .allowed = "a list of one or both of uniform, range",
        .fallback = "uniform,range",
        .help = "The assignors that members may choose. The first is the default.",
    },
    {
        .name = "group.consumer.migration.policy",
        MEMBER(group_consumer_migration_policy),
        KEY_WORDS("disabled", "upgrade", "downgrade", "bidirectional"),
        .flags = KEY_LOOSE,
        .fallback = "bidirectional",
        .help = "Whether a group with members may move to the consumer protocol (upgrade), and "
                "back.",
    },

    /* Committed offsets. */
    {
        .name = "offset.metadata.max.bytes",
        MEMBER(offset_metadata_max_bytes),
        KEY_AT_LEAST(0),
        .fallback = "4096",
        .help = "Size of the largest text that is committed with an offset.",
    },
    {
        .name = "offsets.commit.timeout.ms",
        MEMBER(offsets_commit_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "5000",
        .help = "How long a commit waits for the replicas.",
    },
    {
        .name = "offsets.retention.minutes",
        .type = KEY_INT,
        .store = store_offsets_retention,
        KEY_AT_LEAST(1),
        .fallback = "10080",
        .help = "How long offsets are kept once their group is empty.",
    },
    {
        .name = "offsets.retention.check.interval.ms",
        MEMBER(offsets_retention_check_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "600000",
        .help = "How often expired offsets are removed.",
    },
    {
        .name = "offsets.topic.num.partitions",
        MEMBER(offsets_topic_num_partitions),
        KEY_BETWEEN(1, MAX_INTERNAL_PARTITIONS),
        .fallback = "50",
        .help = "Partitions of __consumer_offsets, when it is created.",
    },
    {
        .name = "offsets.topic.replication.factor",
        SHORT_MEMBER(offsets_topic_replication_factor),
        KEY_AT_LEAST(1),
        .fallback = "3",
        .help = "Replicas of __consumer_offsets, when it is created.",
    },
    {
        .name = "offsets.topic.segment.bytes",
        MEMBER(offsets_topic_segment_bytes),
        KEY_AT_LEAST(1),
        .fallback = "104857600",
        .help = "Segment size of __consumer_offsets, when it is created.",
    },

    /* Transactions. */
    {
        .name = "transaction.max.timeout.ms",
        MEMBER(transaction_max_timeout_ms),
        KEY_AT_LEAST(1),
        .fallback = "900000",
        .help = "The longest transaction timeout that a producer may ask for.",
    },
    {
        .name = "transactional.id.expiration.ms",
        MEMBER(transactional_id_expiration_ms),
        KEY_AT_LEAST(1),
        .fallback = "604800000",
        .help = "How long an unused transactional id is remembered.",
    },
    {
        .name = "transaction.abort.timed.out.transaction.cleanup.interval.ms",
        MEMBER(transaction_abort_timed_out_transaction_cleanup_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "10000",
        .help = "How often overdue transactions are aborted, unless klamm.prompt.cleanup is on.",
    },
    {
        .name = "transaction.remove.expired.transaction.cleanup.interval.ms",
        MEMBER(transaction_remove_expired_transaction_cleanup_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "3600000",
        .help = "How often unused transactional ids are forgotten, unless klamm.prompt.cleanup "
                "is on.",
    },
    {
        .name = "transaction.partition.verification.enable",
        MEMBER(transaction_partition_verification_enable),
        .flags = KEY_DYNAMIC,
        .fallback = "true",
        .help = "Whether a transactional write is refused for a partition that is not in the "
                "transaction.",
    },
    {
        .name = "transaction.state.log.num.partitions",
        MEMBER(transaction_state_log_num_partitions),
        KEY_BETWEEN(1, MAX_INTERNAL_PARTITIONS),
        .fallback = "50",
        .help = "Partitions of __transaction_state, when it is created.",
    },
    {
        .name = "transaction.state.log.replication.factor",
        SHORT_MEMBER(transaction_state_log_replication_factor),
        KEY_AT_LEAST(1),
        .fallback = "3",
        .help = "Replicas of __transaction_state, when it is created.",
    },
    {
        .name = "transaction.state.log.min.isr",
        MEMBER(transaction_state_log_min_isr),
        KEY_AT_LEAST(1),
        .fallback = "2",
        .help = "min.insync.replicas of __transaction_state, when it is created.",
    },
    {
        .name = "transaction.state.log.segment.bytes",
        MEMBER(transaction_state_log_segment_bytes),
        KEY_AT_LEAST(1),
        .fallback = "104857600",
        .help = "Segment size of __transaction_state, when it is created.",
    },
};

const struct key_table coordinator_keys = {keys, COUNT_OF(keys)};
