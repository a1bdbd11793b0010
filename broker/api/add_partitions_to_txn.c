/* AddPartitionsToTxn (key 24): adds partitions to a transaction, or checks that they were added.
 *
 * Producers send up to v3. Later versions are what Kafka's brokers send each other. */
#include "protocol/messages/add_partitions_to_txn.h"

#include "broker/api/handlers.h"
#include "broker/control/faults.h"
#include "broker/security/authorizer.h"
#include "broker/store.h"
#include "broker/txn/transitions.h"

enum { FIRST_WITH_FENCED = 2, FIRST_BROKER_VERSION = 4 };

static struct partition_set asked_partitions(struct arena *arena,
                                             struct add_partitions_to_txn_req_topic_array topics)
{
    struct transaction_value_topic_array same = transaction_value_topic_array(arena, topics.count);
    for (int32_t t = 0; t < topics.count; t++) {
        same.items[t].name = topics.items[t].name;
        same.items[t].partitions = topics.items[t].partitions;
    }
    return partition_set_from_topics(arena, same);
}

/* An answer of the request's shape, with the same error for every partition. */
static struct add_partitions_to_txn_resp_topic_array
answer_all(struct request *request, struct add_partitions_to_txn_req_topic_array topics,
           enum kafka_error error)
{
    struct add_partitions_to_txn_resp_topic_array answers =
        add_partitions_to_txn_resp_topic_array(request->arena, topics.count);

    for (int32_t t = 0; t < topics.count; t++) {
        struct int32_array indexes = topics.items[t].partitions;
        struct add_partitions_to_txn_resp_topic *answer = &answers.items[t];
        answer->name = topics.items[t].name;
        answer->partitions =
            add_partitions_to_txn_resp_partition_array(request->arena, indexes.count);
        for (int32_t p = 0; p < indexes.count; p++) {
            answer->partitions.items[p].index = indexes.items[p];
            answer->partitions.items[p].error =
                fenced_error_for(error, request->version, FIRST_WITH_FENCED);
        }
    }
    return answers;
}

static enum kafka_error check_partition(const struct request *request, struct partition_name name)
{
    if (request->version < FIRST_BROKER_VERSION &&
        (topic_name_is_internal(name.topic) ||
         !request_may(request, ACL_WRITE, ACL_TOPIC, name.topic))) {
        return KAFKA_TOPIC_AUTHORIZATION_FAILED;
    }
    struct topic *topic = cluster_topic(request->broker->store->cluster, name.topic);
    return topic_partition(topic, name.index) != NULL
               ? fault_for_topic(request, name.topic, name.index)
               : KAFKA_UNKNOWN_TOPIC_OR_PARTITION;
}

/* One bad partition keeps all out. Gives each its error, and returns whether there was one. */
static bool refuse_partitions(const struct request *request,
                              struct add_partitions_to_txn_resp_topic_array answers)
{
    bool is_refused = false;
    for (int32_t t = 0; t < answers.count; t++) {
        struct add_partitions_to_txn_resp_topic *topic = &answers.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            struct add_partitions_to_txn_resp_partition *slot = &topic->partitions.items[p];
            enum kafka_error refusal =
                check_partition(request, (struct partition_name){topic->name, slot->index});
            if (refusal != KAFKA_NONE) {
                slot->error = refusal;
                is_refused = true;
            }
        }
    }
    return is_refused;
}

static void verify(const struct transaction *transaction, struct producer_identity producer,
                   struct add_partitions_to_txn_resp_topic_array answers)
{
    for (int32_t t = 0; t < answers.count; t++) {
        struct add_partitions_to_txn_resp_topic *topic = &answers.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            struct add_partitions_to_txn_resp_partition *slot = &topic->partitions.items[p];
            slot->error = transaction_verify(transaction, producer,
                                             (struct partition_name){topic->name, slot->index});
        }
    }
}

static struct add_partitions_to_txn_resp_topic_array
serve(struct request *request, const struct add_partitions_to_txn_req_transaction *ask)
{
    struct add_partitions_to_txn_resp_topic_array answers =
        answer_all(request, ask->topics, KAFKA_OPERATION_NOT_ATTEMPTED);
    if (refuse_partitions(request, answers)) {
        return answers;
    }

    struct transaction *transaction;
    enum kafka_error refusal =
        transaction_for(request->broker, request->origin.node, ask->transactional_id, &transaction);
    if (refusal != KAFKA_NONE) {
        return answer_all(request, ask->topics, refusal);
    }

    struct producer_identity producer = {ask->producer_id, ask->producer_epoch};
    if (ask->verify_only) {
        verify(transaction, producer, answers);
        return answers;
    }
    refusal = transaction_add(transaction, producer, asked_partitions(request->arena, ask->topics),
                              request->version >= FIRST_BROKER_VERSION ? TRANSACTION_PROTOCOL_V2
                                                                       : TRANSACTION_PROTOCOL_OLD);
    if (refusal == KAFKA_NONE) {
        request_await_shard(request, transaction->ledger->shard, NULL);
    }
    return answer_all(request, ask->topics, refusal);
}

void handle_add_partitions_to_txn(struct request *request,
                                  const struct add_partitions_to_txn_req *req,
                                  struct add_partitions_to_txn_resp *resp)
{
    if (request->version < FIRST_BROKER_VERSION) {
        struct add_partitions_to_txn_req_transaction only = {
            .transactional_id = req->transactional_id,
            .producer_id = req->producer_id,
            .producer_epoch = req->producer_epoch,
            .topics = req->topics,
        };
        resp->topics = serve(request, &only);
        return;
    }

    resp->transactions =
        add_partitions_to_txn_resp_transaction_array(request->arena, req->transactions.count);
    for (int32_t i = 0; i < req->transactions.count; i++) {
        resp->transactions.items[i].transactional_id = req->transactions.items[i].transactional_id;
        resp->transactions.items[i].topics = serve(request, &req->transactions.items[i]);
    }
}

void fail_add_partitions_to_txn(struct request *request,
                                const struct add_partitions_to_txn_req *req,
                                struct add_partitions_to_txn_resp *resp, enum kafka_error error)
{
    if (request->version < FIRST_BROKER_VERSION) {
        resp->topics = answer_all(request, req->topics, error);
    } else {
        resp->error = error;
    }
}
