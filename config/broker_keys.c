/* config/broker_keys.c: the table of Kafka's broker keys for the network, topics and logs. */
#include "config/host_limits.h"
#include "config/tables.h"

#define MEMBER(member) KEY_MEMBER(struct broker_config, member)

static bool is_empty(const struct key_value *value, bool loose)
{
    (void)loose;
    return value->text.size == 0;
}

static bool is_replica_selector(const struct key_value *value, bool loose)
{
    return is_empty(value, loose) || str_is(value->text, RACK_AWARE_SELECTOR);
}

static void store_replica_selector(void *config, const struct key_value *value)
{
    ((struct broker_config *)config)->rack_aware_fetch = value->text.size > 0;
}

/* The text is that of a setting, and every change of the settings stores it again. */
static void store_host_limits(void *config, const struct key_value *value)
{
    ((struct broker_config *)config)->max_connections_per_ip_overrides = value->text;
}

static const struct key keys[] = {
    /* Identity. Keys without a member are read by name. */
    {
        .name = "node.id",
        MEMBER(node_id),
        KEY_BETWEEN(0, INT32_MAX - CONFIG_MAX_BROKERS),
        .fallback = "1",
        .help = "The id of the first broker.",
    },
    {
        .name = "broker.id",
        .type = KEY_INT,
        .alias_of = "node.id",
        .help = "Another name for node.id.",
    },
    {
        .name = "broker.rack",
        .type = KEY_STRING,
        .help = "The rack of every broker, unless klamm.racks is set.",
    },
    {
        .name = "rack.id",
        .type = KEY_STRING,
        .alias_of = "broker.rack",
        .flags = KEY_UNLISTED,
        .help = "Another name for broker.rack.",
    },
    {
        .name = "log.dirs",
        .type = KEY_LIST,
        .fallback = "klamm-data",
        .help = "The data directory. Of several, only the first is used.",
    },
    {
        .name = "log.dir",
        .type = KEY_LIST,
        .alias_of = "log.dirs",
        .help = "Another name for log.dirs.",
    },

    /* Network. */
    {
        .name = "listeners",
        .type = KEY_LIST,
        .fallback = "PLAINTEXT://localhost:9092",
        .help = "Where to listen, as NAME://HOST:PORT. No host means every interface, and port 0 "
                "a free one.",
    },
    {
        .name = "advertised.listeners",
        .type = KEY_LIST,
        .help = "The address that clients of each listener are told to use. By default, the one "
                "that their connection arrived on.",
    },
    {
        .name = "listener.security.protocol.map",
        .type = KEY_STRING,
        .fallback = "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT",
        .help = "The protocol of each listener, as NAME:PROTOCOL: PLAINTEXT, SSL, "
                "SASL_PLAINTEXT or SASL_SSL.",
    },
    {
        .name = "controller.listener.names",
        .type = KEY_LIST,
        .fallback = "CONTROLLER",
        .help = "Listeners that are not opened, because klamm needs no controller.",
    },
    {
        .name = "socket.request.max.bytes",
        MEMBER(socket_request_max_bytes),
        KEY_AT_LEAST(1),
        .fallback = "104857600",
        .help = "Size of the largest request. A larger one closes its connection.",
    },
    {
        .name = "socket.send.buffer.bytes",
        MEMBER(socket_send_buffer_bytes),
        KEY_AT_LEAST(-1),
        .fallback = "-1",
        .help = "Size of a connection's send buffer; -1 lets the system tune it.",
    },
    {
        .name = "socket.receive.buffer.bytes",
        MEMBER(socket_receive_buffer_bytes),
        KEY_AT_LEAST(-1),
        .fallback = "-1",
        .help = "Size of a connection's receive buffer; -1 lets the system tune it.",
    },
    {
        .name = "socket.listen.backlog.size",
        MEMBER(socket_listen_backlog_size),
        KEY_AT_LEAST(1),
        .fallback = "1024",
        .help = "How many connections may wait to be accepted.",
    },
    {
        .name = "max.connections",
        MEMBER(max_connections),
        KEY_AT_LEAST(0),
        .flags = KEY_DYNAMIC,
        .fallback = "2147483647",
        .help = "How many connections may be open at once.",
    },
    {
        .name = "max.connections.per.ip",
        MEMBER(max_connections_per_ip),
        KEY_AT_LEAST(0),
        .flags = KEY_DYNAMIC,
        .fallback = "2147483647",
        .help = "How many connections one address may have open at once.",
    },
    {
        .name = "max.connections.per.ip.overrides",
        .type = KEY_STRING,
        .check = host_limits_are_valid,
        .allowed = "a list of HOST:COUNT",
        .store = store_host_limits,
        .flags = KEY_DYNAMIC,
        .fallback = "",
        .help = "Takes the place of max.connections.per.ip for these addresses. Host names are "
                "looked up when the broker starts.",
    },
    {
        .name = "queued.max.request.bytes",
        MEMBER(queued_max_request_bytes),
        .fallback = "-1",
        .help = "Memory for the large requests that are arriving, and as much again for HTTP. "
                "Others wait for their turn. -1 means 512 MiB.",
    },
    {
        .name = "connections.max.idle.ms",
        MEMBER(connections_max_idle_ms),
        .fallback = "600000",
        .help = "A connection that is idle for this long is closed; -1 keeps it open.",
    },

    /* Requests. */
    {
        .name = "fetch.max.bytes",
        MEMBER(fetch_max_bytes),
        KEY_AT_LEAST(1024),
        .fallback = "57671680",
        .help = "The most bytes of records in a Fetch reply, past its first batch.",
    },
    {
        .name = "max.incremental.fetch.session.cache.slots",
        MEMBER(max_incremental_fetch_session_cache_slots),
        KEY_AT_LEAST(0),
        .fallback = "1000",
        .help = "How many fetch sessions are kept.",
    },
    {
        .name = "max.request.partition.size.limit",
        MEMBER(max_request_partition_size_limit),
        KEY_AT_LEAST(1),
        .fallback = "2000",
        .help = "The most partitions in a DescribeTopicPartitions reply.",
    },

    /* Topics. */
    {
        .name = "auto.create.topics.enable",
        MEMBER(auto_create_topics_enable),
        .fallback = "true",
        .help = "Whether a client that asks for a missing topic creates it.",
    },
    {
        .name = "delete.topic.enable",
        MEMBER(delete_topic_enable),
        .fallback = "true",
        .help = "Whether topics can be deleted.",
    },
    {
        .name = "num.partitions",
        MEMBER(num_partitions),
        KEY_AT_LEAST(1),
        .fallback = "1",
        .help = "Partitions of a topic that is created without a number.",
    },
    {
        .name = "default.replication.factor",
        MEMBER(default_replication_factor),
        KEY_BETWEEN(1, INT16_MAX),
        .fallback = "1",
        .help = "Replicas of a topic that is created without a number.",
    },
    {
        .name = "log.retention.minutes",
        .type = KEY_INT,
        .help = "log.retention.ms in minutes, where that is not set.",
    },
    {
        .name = "log.retention.hours",
        .type = KEY_INT,
        .fallback = "168",
        .help = "log.retention.ms in hours, where neither that nor the minutes are set.",
    },
    {
        .name = "log.roll.hours",
        .type = KEY_INT,
        KEY_AT_LEAST(1),
        .fallback = "168",
        .help = "log.roll.ms in hours, where that is not set.",
    },
    {
        .name = "log.roll.jitter.hours",
        .type = KEY_INT,
        KEY_AT_LEAST(0),
        .fallback = "0",
        .help = "log.roll.jitter.ms in hours, where that is not set.",
    },
    {
        .name = "log.segment.ms",
        .type = KEY_LONG,
        .alias_of = "log.roll.ms",
        .flags = KEY_UNLISTED,
        .help = "Another name for log.roll.ms.",
    },
    {
        .name = "log.flush.scheduler.interval.ms",
        .type = KEY_LONG,
        KEY_AT_LEAST(0),
        .fallback = "9223372036854775807",
        .help = "Takes the place of log.flush.interval.ms, where that is not set.",
    },

    /* Logs. */
    {
        .name = "log.retention.check.interval.ms",
        MEMBER(log_retention_check_interval_ms),
        KEY_AT_LEAST(1),
        .fallback = "300000",
        .help = "How often retention is applied to topics that klamm.prompt.cleanup does not "
                "cover.",
    },
    {
        .name = "log.initial.task.delay.ms",
        MEMBER(log_initial_task_delay_ms),
        KEY_AT_LEAST(0),
        .flags = KEY_UNLISTED,
        .fallback = "30000",
        .help = "How long after the start retention is first applied to those topics.",
    },
    {
        .name = "log.flush.offset.checkpoint.interval.ms",
        MEMBER(log_flush_offset_checkpoint_interval_ms),
        KEY_AT_LEAST(0),
        .fallback = "60000",
        .help = "How long after a write the logs are synced and checkpointed, which bounds the "
                "work of recovery.",
    },
    {
        .name = "num.recovery.threads.per.data.dir",
        MEMBER(num_recovery_threads_per_data_dir),
        KEY_AT_LEAST(1),
        .flags = KEY_DYNAMIC,
        .fallback = "2",
        .help = "Threads that recover logs after a crash.",
    },
    {
        .name = "producer.id.expiration.ms",
        MEMBER(producer_id_expiration_ms),
        KEY_AT_LEAST(1),
        .flags = KEY_DYNAMIC,
        .fallback = "86400000",
        .help = "How long a partition remembers an idempotent producer after its last batch.",
    },
    {
        .name = "producer.id.expiration.check.interval.ms",
        MEMBER(producer_id_expiration_check_interval_ms),
        KEY_AT_LEAST(1),
        .flags = KEY_UNLISTED,
        .fallback = "600000",
        .help = "How often such producers are looked for.",
    },
    {
        .name = "log.cleaner.enable",
        MEMBER(log_cleaner_enable),
        .fallback = "true",
        .help = "Whether compaction runs.",
    },
    {
        .name = "log.cleaner.threads",
        MEMBER(log_cleaner_threads),
        KEY_AT_LEAST(0),
        .flags = KEY_DYNAMIC,
        .fallback = "1",
        .help = "How many partitions are compacted at once.",
    },
    {
        .name = "log.cleaner.backoff.ms",
        MEMBER(log_cleaner_backoff_ms),
        KEY_AT_LEAST(0),
        .flags = KEY_DYNAMIC,
        .fallback = "15000",
        .help = "How long compaction waits on topics that klamm.prompt.cleanup does not cover.",
    },
    {
        .name = "log.cleaner.dedupe.buffer.size",
        MEMBER(log_cleaner_dedupe_buffer_size),
        KEY_AT_LEAST(1024),
        .flags = KEY_DYNAMIC,
        .fallback = "134217728",
        .help = "The most memory that compaction uses for keys. More keys take more passes.",
    },
    {
        .name = "log.cleaner.io.buffer.load.factor",
        MEMBER(log_cleaner_io_buffer_load_factor),
        KEY_BETWEEN(0, 1),
        .flags = KEY_DYNAMIC,
        .fallback = "0.9",
        .help = "How full that memory may get.",
    },

    /* Replicas. */
    {
        .name = "replica.lag.time.max.ms",
        MEMBER(replica_lag_time_max_ms),
        KEY_AT_LEAST(0),
        .fallback = "30000",
        .help = "A follower that is behind for this long is no longer in sync.",
    },
    {
        .name = "auto.leader.rebalance.enable",
        MEMBER(auto_leader_rebalance_enable),
        .fallback = "true",
        .help = "Whether leadership returns to each partition's preferred replica.",
    },
    {
        .name = "leader.imbalance.check.interval.seconds",
        MEMBER(leader_imbalance_check_interval_seconds),
        KEY_BETWEEN(1, INT32_MAX),
        .fallback = "300",
        .help = "How long it takes to do so.",
    },
    {
        .name = "replica.selector.class",
        .type = KEY_STRING,
        .store = store_replica_selector,
        .check = is_replica_selector,
        .allowed = "empty, or " RACK_AWARE_SELECTOR,
        .help = "With the rack-aware selector, consumers that set client.rack fetch from a "
                "replica in their rack.",
    },
};

const struct key_table broker_keys = {keys, COUNT_OF(keys)};
