/* config/broker_config.h: the effective settings of a broker.
 *
 * Members are named after their keys, which docs/configuration.md describes; our own keys drop
 * their "klamm." prefix. A profile is only a set of defaults for these: code reads the member and
 * never asks which profile is in use. Some members change while the broker runs, so read them
 * when they are needed, on the loop thread. */
#ifndef CONFIG_BROKER_CONFIG_H
#define CONFIG_BROKER_CONFIG_H

#include "base/arena.h"
#include "base/logger.h"
#include "config/topic_config.h"

enum { CONFIG_MAX_BROKERS = 64, CONFIG_MAX_LISTENERS = 16, CONFIG_MAX_PARTITIONS = 1000000 };

struct profile;

/* A listener. Controller listeners are left out. Texts are terminated, and an IPv6
 * address has no brackets. Simulated broker i adds i to each port that is not 0. */
struct listener_config {
    struct str name;            /* In upper case. */
    struct str host;            /* Empty: every interface. */
    int32_t port;               /* 0: any free one. */
    struct str advertised_host; /* Null: the address that the connection arrived on. */
    int32_t advertised_port;    /* 0: the port that was bound. */
    bool has_tls;
    bool has_sasl;
    bool asks_certificate;
    bool needs_certificate;
};

struct http_config {
    bool is_enabled;
    bool is_default; /* Nobody asked for this address, so it is no error if it is taken. */
    struct str host; /* As a listener's. */
    int32_t port;
    struct str *allowed_hosts; /* Terminated. */
    int32_t allowed_host_count;
    struct str schemas_topic;
};

enum consumer_migration_policy {
    CONSUMER_MIGRATION_DISABLED,
    CONSUMER_MIGRATION_UPGRADE,   /* From the classic protocol to the consumer protocol only. */
    CONSUMER_MIGRATION_DOWNGRADE, /* The other way only. */
    CONSUMER_MIGRATION_BIDIRECTIONAL,
};

enum consumer_assignor_kind { CONSUMER_ASSIGNOR_UNIFORM, CONSUMER_ASSIGNOR_RANGE };

/* The words of a list, as the values of an enum, in the order given and each at most once. */
struct config_words {
    int32_t count;
    int32_t items[8];
};

struct broker_config {
    /* Identity. Texts are terminated, and stay valid as long as the config. */
    int32_t node_id;       /* Of the first broker; simulated broker i has node_id + i. */
    int32_t brokers;       /* From 1 to CONFIG_MAX_BROKERS. */
    struct str *racks;     /* One for each broker; null for none. */
    struct str cluster_id; /* Null: the data directory's, or a random one for a new directory. */
    struct str data_dir;
    enum logger_level log_level;

    /* Network. There is at least one listener. */
    struct listener_config listeners[CONFIG_MAX_LISTENERS];
    int32_t listener_count;
    struct http_config http;
    int64_t rest_instance_timeout_ms;
    int32_t socket_request_max_bytes;
    int32_t socket_send_buffer_bytes;    /* -1: leave it to the system. */
    int32_t socket_receive_buffer_bytes; /* -1: leave it to the system. */
    int32_t socket_listen_backlog_size;
    int32_t max_connections;
    int32_t max_connections_per_ip;
    struct str max_connections_per_ip_overrides; /* See config/host_limits.h. */
    int64_t queued_max_request_bytes;            /* Up to 0: klamm's default. */
    int64_t max_held_bytes;
    int64_t connections_max_idle_ms; /* Negative: never closed. */

    /* Security. config/security.h reads what differs by listener. */
    bool secure;
    int32_t sasl_server_max_receive_size;
    int32_t connection_failed_authentication_delay_ms;
    bool has_authorizer; /* authorizer.class.name is set. */
    bool allow_everyone_if_no_acl_found;
    int32_t quota_window_num;
    int32_t quota_window_size_seconds;
    int32_t controller_quota_window_num;
    int32_t controller_quota_window_size_seconds;

    /* Requests. */
    int32_t fetch_max_bytes;
    int32_t max_incremental_fetch_session_cache_slots;
    int32_t max_request_partition_size_limit; /* Partitions in a DescribeTopicPartitions reply. */
    bool legacy_requests;                     /* Serve the versions that Kafka 4 dropped. */

    /* Topics. */
    struct topic_config topic_defaults; /* Of a topic with no overrides. */
    bool auto_create_topics_enable;
    bool delete_topic_enable;
    int32_t num_partitions;
    int32_t default_replication_factor;
    int32_t max_partitions;    /* In all topics but the internal ones. */
    int32_t min_segment_bytes; /* The least segment.bytes that is accepted. */
    bool lenient_values;       /* Words in values ignore case. */
    bool legacy_topic_configs; /* Accept the topic configs that Kafka 4 dropped. */
    bool prompt_cleanup;       /* Code reads the member of struct topic_config instead. */

    /* Logs. */
    int64_t log_retention_check_interval_ms;
    int64_t log_initial_task_delay_ms; /* Before the first retention check. */
    int32_t log_flush_offset_checkpoint_interval_ms;
    int32_t num_recovery_threads_per_data_dir;
    int32_t max_open_files; /* Segment and index files that are kept open. */
    int32_t producer_id_expiration_ms;
    int32_t producer_id_expiration_check_interval_ms;
    bool log_cleaner_enable;
    int32_t log_cleaner_threads;
    int64_t log_cleaner_backoff_ms;
    int64_t log_cleaner_dedupe_buffer_size;
    double log_cleaner_io_buffer_load_factor;

    /* Replicas. */
    int64_t replica_lag_time_max_ms;
    bool auto_leader_rebalance_enable;
    int64_t leader_imbalance_check_interval_seconds;
    bool rack_aware_fetch; /* replica.selector.class names the rack-aware selector. */
    /* A replication factor above the broker count is accepted. Each replica that is missing lowers
     * the effective minimum in sync by one. */
    bool allow_oversized_replication;
    /* min.insync.replicas is not lowered to the number of replicas that were asked for. */
    bool strict_min_insync_replicas;
    /* Otherwise the high watermark freezes there, and eligible leader replicas are kept. */
    bool advance_watermark_below_min_insync;
    /* Already applied to the partition counts, factors and minimum of the internal topics. */
    bool fit_internal_topics;

    /* Groups of the classic protocol. */
    int32_t group_initial_rebalance_delay_ms;
    int32_t group_min_session_timeout_ms;
    int32_t group_max_session_timeout_ms;
    int32_t group_max_size;

    /* Groups of the consumer protocol. struct group_config has a group's own values. */
    bool group_consumer_enable; /* group.coordinator.rebalance.protocols lists "consumer". */
    int32_t group_consumer_session_timeout_ms;
    int32_t group_consumer_min_session_timeout_ms;
    int32_t group_consumer_max_session_timeout_ms;
    int32_t group_consumer_heartbeat_interval_ms;
    int32_t group_consumer_min_heartbeat_interval_ms;
    int32_t group_consumer_max_heartbeat_interval_ms;
    int32_t group_consumer_assignment_interval_ms;
    int32_t group_consumer_min_assignment_interval_ms;
    int32_t group_consumer_max_assignment_interval_ms;
    int32_t group_consumer_max_size;
    struct config_words group_consumer_assignors; /* consumer_assignor_kind; the default first. */
    enum consumer_migration_policy group_consumer_migration_policy;

    /* Committed offsets. */
    int32_t offset_metadata_max_bytes;
    int32_t offsets_commit_timeout_ms;
    int64_t offsets_retention_ms; /* From offsets.retention.minutes. */
    int64_t offsets_retention_check_interval_ms;
    int32_t offsets_topic_num_partitions;
    int32_t offsets_topic_replication_factor;
    int32_t offsets_topic_segment_bytes;

    /* Transactions. */
    int32_t transaction_max_timeout_ms;
    int32_t transactional_id_expiration_ms;
    int32_t transaction_abort_timed_out_transaction_cleanup_interval_ms;
    int32_t transaction_remove_expired_transaction_cleanup_interval_ms;
    bool transaction_partition_verification_enable;
    int32_t transaction_state_log_num_partitions;
    int32_t transaction_state_log_replication_factor;
    int32_t transaction_state_log_min_isr;
    int32_t transaction_state_log_segment_bytes;

    /* What the members above were resolved from. */
    const struct profile *profile;
    struct settings presets; /* The profile's defaults. */
    struct settings fixed;   /* File, environment and flags. */
    struct settings cluster; /* Set while running, for every broker. */
    struct settings own;     /* Set while running, for this broker. */
    struct arena arena;
};

/* Resolves the built-in defaults, the profile that klamm.profile names and `fixed`, which is
 * copied and may be NULL. Keys that are ignored or unknown are passed over.
 *
 * Returns 0, or -EINVAL with a message that names the origin, the key and what is allowed. */
int broker_config_new(const struct settings *fixed, struct broker_config **config,
                      struct error *error);

/* A separate config with the same settings, as for another simulated broker. */
struct broker_config *broker_config_clone(const struct broker_config *config);

/* Accepts NULL. */
void broker_config_free(struct broker_config *config);

/* Replaces the settings made while running with copies of these, of which either may be NULL, and
 * resolves the members again in place. Topics and groups must then be resolved again too. This
 * never fails: a stored value that cannot be read is passed over. */
void broker_config_update(struct broker_config *config, const struct settings *cluster,
                          const struct settings *own);

/* Checks a whole set of overrides for every broker (SETTING_CLUSTER) or for one (SETTING_BROKER)
 * before it is stored, and rewrites values that were written loosely.
 *
 * Returns 0, or:
 *   -EINVAL  a value is wrong;
 *   -EROFS   a key cannot be changed while running, or not at this level. */
int broker_config_admit(const struct broker_config *config, enum setting_source level,
                        struct settings *overrides, struct error *error);

#endif
