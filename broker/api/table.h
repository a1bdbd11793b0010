/* broker/api/table.h: every API that is served, with its versions.
 *
 * Each row has a file of the same name in this folder. The three versions are the lowest that
 * Kafka 3.9 serves, the lowest that Kafka 4.4 serves, and the highest. */
#ifndef BROKER_API_TABLE_H
#define BROKER_API_TABLE_H

#define API_TABLE(ROW)                                                             \
    ROW(produce, PRODUCE, 0, 3, 13)                                                \
    ROW(fetch, FETCH, 0, 4, 18)                                                    \
    ROW(list_offsets, LIST_OFFSETS, 0, 1, 11)                                      \
    ROW(metadata, METADATA, 0, 0, 13)                                              \
    ROW(offset_commit, OFFSET_COMMIT, 0, 2, 10)                                    \
    ROW(offset_fetch, OFFSET_FETCH, 0, 1, 10)                                      \
    ROW(find_coordinator, FIND_COORDINATOR, 0, 0, 6)                               \
    ROW(join_group, JOIN_GROUP, 0, 0, 9)                                           \
    ROW(heartbeat, HEARTBEAT, 0, 0, 4)                                             \
    ROW(leave_group, LEAVE_GROUP, 0, 0, 5)                                         \
    ROW(sync_group, SYNC_GROUP, 0, 0, 5)                                           \
    ROW(describe_groups, DESCRIBE_GROUPS, 0, 0, 6)                                 \
    ROW(list_groups, LIST_GROUPS, 0, 0, 5)                                         \
    ROW(sasl_handshake, SASL_HANDSHAKE, 0, 0, 1)                                   \
    ROW(api_versions, API_VERSIONS, 0, 0, 5)                                       \
    ROW(create_topics, CREATE_TOPICS, 0, 2, 7)                                     \
    ROW(delete_topics, DELETE_TOPICS, 0, 1, 6)                                     \
    ROW(delete_records, DELETE_RECORDS, 0, 0, 2)                                   \
    ROW(init_producer_id, INIT_PRODUCER_ID, 0, 0, 5)                               \
    ROW(offset_for_leader_epoch, OFFSET_FOR_LEADER_EPOCH, 0, 2, 4)                 \
    ROW(add_partitions_to_txn, ADD_PARTITIONS_TO_TXN, 0, 0, 5)                     \
    ROW(add_offsets_to_txn, ADD_OFFSETS_TO_TXN, 0, 0, 4)                           \
    ROW(end_txn, END_TXN, 0, 0, 5)                                                 \
    ROW(write_txn_markers, WRITE_TXN_MARKERS, 0, 1, 2)                             \
    ROW(txn_offset_commit, TXN_OFFSET_COMMIT, 0, 0, 6)                             \
    ROW(describe_acls, DESCRIBE_ACLS, 0, 1, 3)                                     \
    ROW(create_acls, CREATE_ACLS, 0, 1, 3)                                         \
    ROW(delete_acls, DELETE_ACLS, 0, 1, 3)                                         \
    ROW(describe_configs, DESCRIBE_CONFIGS, 0, 1, 4)                               \
    ROW(alter_configs, ALTER_CONFIGS, 0, 0, 2)                                     \
    ROW(describe_log_dirs, DESCRIBE_LOG_DIRS, 0, 1, 5)                             \
    ROW(sasl_authenticate, SASL_AUTHENTICATE, 0, 0, 2)                             \
    ROW(create_partitions, CREATE_PARTITIONS, 0, 0, 3)                             \
    ROW(delete_groups, DELETE_GROUPS, 0, 0, 3)                                     \
    ROW(elect_leaders, ELECT_LEADERS, 0, 0, 2)                                     \
    ROW(incremental_alter_configs, INCREMENTAL_ALTER_CONFIGS, 0, 0, 1)             \
    ROW(alter_partition_reassignments, ALTER_PARTITION_REASSIGNMENTS, 0, 0, 1)     \
    ROW(list_partition_reassignments, LIST_PARTITION_REASSIGNMENTS, 0, 0, 0)       \
    ROW(offset_delete, OFFSET_DELETE, 0, 0, 0)                                     \
    ROW(describe_client_quotas, DESCRIBE_CLIENT_QUOTAS, 0, 0, 1)                   \
    ROW(alter_client_quotas, ALTER_CLIENT_QUOTAS, 0, 0, 1)                         \
    ROW(describe_user_scram_credentials, DESCRIBE_USER_SCRAM_CREDENTIALS, 0, 0, 0) \
    ROW(alter_user_scram_credentials, ALTER_USER_SCRAM_CREDENTIALS, 0, 0, 0)       \
    ROW(describe_quorum, DESCRIBE_QUORUM, 0, 0, 2)                                 \
    ROW(describe_cluster, DESCRIBE_CLUSTER, 0, 0, 2)                               \
    ROW(describe_producers, DESCRIBE_PRODUCERS, 0, 0, 0)                           \
    ROW(describe_transactions, DESCRIBE_TRANSACTIONS, 0, 0, 0)                     \
    ROW(list_transactions, LIST_TRANSACTIONS, 0, 0, 2)                             \
    ROW(consumer_group_heartbeat, CONSUMER_GROUP_HEARTBEAT, 0, 0, 1)               \
    ROW(consumer_group_describe, CONSUMER_GROUP_DESCRIBE, 0, 0, 1)                 \
    ROW(list_config_resources, LIST_CONFIG_RESOURCES, 0, 0, 1)                     \
    ROW(describe_topic_partitions, DESCRIBE_TOPIC_PARTITIONS, 0, 0, 0)

#endif
