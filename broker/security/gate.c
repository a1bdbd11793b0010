/* broker/security/gate.c: for each API, what Kafka demands before it looks at the items. */
#include "broker/security/gate.h"

#include "broker/dispatch.h"
#include "protocol/messages/all.h"

enum { FIRST_ADD_PARTITIONS_OF_BROKERS = 4 };

static enum kafka_error on_cluster(const struct request *request, enum acl_operation operation)
{
    return request_may_on_cluster(request, operation) ? KAFKA_NONE
                                                      : KAFKA_CLUSTER_AUTHORIZATION_FAILED;
}

static enum kafka_error on_group(const struct request *request, enum acl_operation operation,
                                 struct str id)
{
    return request_may(request, operation, ACL_GROUP, id) ? KAFKA_NONE
                                                          : KAFKA_GROUP_AUTHORIZATION_FAILED;
}

static enum kafka_error on_transaction(const struct request *request, struct str id)
{
    return request_may(request, ACL_WRITE, ACL_TRANSACTIONAL_ID, id)
               ? KAFKA_NONE
               : KAFKA_TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
}

static enum kafka_error on_both(const struct request *request, struct str transactional_id,
                                struct str group_id)
{
    enum kafka_error refusal = on_transaction(request, transactional_id);
    return refusal != KAFKA_NONE ? refusal : on_group(request, ACL_READ, group_id);
}

static enum kafka_error check_new_producer(const struct request *request, struct str id)
{
    if (id.data != NULL) {
        return on_transaction(request, id);
    }
    return request_could_on_some(request, ACL_WRITE, ACL_TOPIC)
               ? KAFKA_NONE
               : on_cluster(request, ACL_IDEMPOTENT_WRITE);
}

static enum kafka_error check_heartbeat(const struct request *request,
                                        const struct consumer_group_heartbeat_req *req)
{
    enum kafka_error refusal = on_group(request, ACL_READ, req->group_id);
    for (int32_t i = 0; refusal == KAFKA_NONE && i < req->topic_names.count; i++) {
        if (!request_may(request, ACL_DESCRIBE, ACL_TOPIC, req->topic_names.items[i])) {
            refusal = KAFKA_TOPIC_AUTHORIZATION_FAILED;
        }
    }
    return refusal;
}

static enum kafka_error check_follower(const struct request *request, const struct fetch_req *req)
{
    bool is_follower = req->replica_id >= 0 || req->replica.id >= 0;
    return !is_follower || request_may_on_cluster(request, ACL_CLUSTER_ACTION)
               ? KAFKA_NONE
               : KAFKA_TOPIC_AUTHORIZATION_FAILED;
}

#define REQ(api) ((const struct api##_req *)request->req)

enum kafka_error gate_check(const struct request *request)
{
    switch (request->api->schema->key) {
    case API_PRODUCE:
        return REQ(produce)->transactional_id.data != NULL
                   ? on_transaction(request, REQ(produce)->transactional_id)
                   : KAFKA_NONE;
    case API_FETCH:
        return check_follower(request, request->req);

    case API_JOIN_GROUP:
        return on_group(request, ACL_READ, REQ(join_group)->group_id);
    case API_SYNC_GROUP:
        return on_group(request, ACL_READ, REQ(sync_group)->group_id);
    case API_HEARTBEAT:
        return on_group(request, ACL_READ, REQ(heartbeat)->group_id);
    case API_LEAVE_GROUP:
        return on_group(request, ACL_READ, REQ(leave_group)->group_id);
    case API_OFFSET_COMMIT:
        return on_group(request, ACL_READ, REQ(offset_commit)->group_id);
    case API_OFFSET_DELETE:
        return on_group(request, ACL_DELETE, REQ(offset_delete)->group_id);
    case API_CONSUMER_GROUP_HEARTBEAT:
        return check_heartbeat(request, request->req);

    case API_INIT_PRODUCER_ID:
        return check_new_producer(request, REQ(init_producer_id)->transactional_id);
    case API_ADD_PARTITIONS_TO_TXN:
        return request->version < FIRST_ADD_PARTITIONS_OF_BROKERS
                   ? on_transaction(request, REQ(add_partitions_to_txn)->transactional_id)
                   : on_cluster(request, ACL_CLUSTER_ACTION);
    case API_ADD_OFFSETS_TO_TXN:
        return on_both(request, REQ(add_offsets_to_txn)->transactional_id,
                       REQ(add_offsets_to_txn)->group_id);
    case API_TXN_OFFSET_COMMIT:
        return on_both(request, REQ(txn_offset_commit)->transactional_id,
                       REQ(txn_offset_commit)->group_id);
    case API_END_TXN:
        return on_transaction(request, REQ(end_txn)->transactional_id);
    case API_WRITE_TXN_MARKERS:
        return request_could_on_cluster(request, ACL_ALTER)
                   ? KAFKA_NONE
                   : on_cluster(request, ACL_CLUSTER_ACTION);

    case API_DESCRIBE_ACLS:
    case API_DESCRIBE_LOG_DIRS:
    case API_DESCRIBE_QUORUM:
    case API_DESCRIBE_USER_SCRAM_CREDENTIALS:
    case API_LIST_PARTITION_REASSIGNMENTS:
        return on_cluster(request, ACL_DESCRIBE);
    case API_CREATE_ACLS:
    case API_DELETE_ACLS:
    case API_ALTER_PARTITION_REASSIGNMENTS:
    case API_ALTER_USER_SCRAM_CREDENTIALS:
    case API_ELECT_LEADERS:
        return on_cluster(request, ACL_ALTER);
    case API_DESCRIBE_CLIENT_QUOTAS:
    case API_LIST_CONFIG_RESOURCES:
        return on_cluster(request, ACL_DESCRIBE_CONFIGS);
    case API_ALTER_CLIENT_QUOTAS:
        return on_cluster(request, ACL_ALTER_CONFIGS);

    /* These are for everyone. */
    case API_API_VERSIONS:
    case API_DESCRIBE_CLUSTER:
    case API_SASL_AUTHENTICATE:
    case API_SASL_HANDSHAKE:
    /* The handlers of these check each item. */
    case API_ALTER_CONFIGS:
    case API_CONSUMER_GROUP_DESCRIBE:
    case API_CREATE_PARTITIONS:
    case API_CREATE_TOPICS:
    case API_DELETE_GROUPS:
    case API_DELETE_RECORDS:
    case API_DELETE_TOPICS:
    case API_DESCRIBE_CONFIGS:
    case API_DESCRIBE_GROUPS:
    case API_DESCRIBE_PRODUCERS:
    case API_DESCRIBE_TOPIC_PARTITIONS:
    case API_DESCRIBE_TRANSACTIONS:
    case API_FIND_COORDINATOR:
    case API_INCREMENTAL_ALTER_CONFIGS:
    case API_LIST_GROUPS:
    case API_LIST_OFFSETS:
    case API_LIST_TRANSACTIONS:
    case API_METADATA:
    case API_OFFSET_FETCH:
    case API_OFFSET_FOR_LEADER_EPOCH:
        return KAFKA_NONE;

    default: /* An API that has been forgotten here is not left open. */
        return on_cluster(request, ACL_CLUSTER_ACTION);
    }
}
