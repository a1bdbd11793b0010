/* tests/unit/txn/producer.c: the writing half of fixture.h. */
#include "protocol/messages/add_offsets_to_txn.h"
#include "protocol/messages/add_partitions_to_txn.h"
#include "protocol/messages/end_txn.h"
#include "protocol/messages/find_coordinator.h"
#include "protocol/messages/init_producer_id.h"
#include "protocol/messages/produce.h"
#include "protocol/messages/txn_offset_commit.h"
#include "protocol/records/builder.h"
#include "tests/unit/txn/fixture.h"

struct test_broker *with_topic(struct test_broker *t)
{
    test_create_topic(t, "t", PARTITIONS);
    return t;
}

int32_t leader_of(struct test_broker *t, int32_t partition)
{
    return topic_partition(cluster_topic(t->broker->store->cluster, STR("t")), partition)
        ->leader->id;
}

int32_t find_coordinator(struct test_broker *t, enum coordinator_kind kind, const char *key)
{
    struct find_coordinator_req req = {.key = str_from(key), .key_type = (int8_t)kind};
    t->node_id = nodes_controller(&t->broker->nodes)->id;
    const struct find_coordinator_resp *resp = test_call(t, API_FIND_COORDINATOR, 3, &req);
    EXPECT_OK(resp->error);
    return resp->node_id;
}

int32_t coordinator_of(struct producer *producer)
{
    return find_coordinator(producer->t, COORDINATOR_OF_TRANSACTION, producer->name);
}

static bool is_v2(const struct producer *producer)
{
    return producer->protocol == TRANSACTION_PROTOCOL_V2;
}

static const void *ask_coordinator(struct producer *producer, int16_t key, int16_t version,
                                   const void *req)
{
    producer->t->node_id = coordinator_of(producer);
    return test_call(producer->t, key, version, req);
}

static void take_on(struct producer *producer, int64_t id, int16_t epoch)
{
    producer->identity = (struct producer_identity){id, epoch};
    memset(producer->sequences, 0, sizeof producer->sequences);
}

struct producer producer_unclaimed(struct test_broker *t, const char *name,
                                   enum transaction_protocol protocol)
{
    return (struct producer){t, name, protocol, TIMEOUT_MS, {PRODUCER_NONE, PRODUCER_NONE}};
}

struct producer producer_new(struct test_broker *t, const char *name,
                             enum transaction_protocol protocol)
{
    struct producer producer = producer_unclaimed(t, name, protocol);
    EXPECT_OK(producer_claim(&producer));
    return producer;
}

enum kafka_error producer_claim(struct producer *producer)
{
    struct init_producer_id_req req = {.transactional_id = str_from(producer->name),
                                       .timeout_ms = producer->timeout_ms,
                                       .producer_id = producer->identity.id,
                                       .producer_epoch = producer->identity.epoch};
    const struct init_producer_id_resp *resp =
        ask_coordinator(producer, API_INIT_PRODUCER_ID, 5, &req);
    if (resp->error == KAFKA_NONE) {
        take_on(producer, resp->producer_id, resp->producer_epoch);
    }
    return resp->error;
}

struct test_call *producer_start_end(struct producer *producer, bool commits)
{
    struct end_txn_req req = {.transactional_id = str_from(producer->name),
                              .producer_id = producer->identity.id,
                              .producer_epoch = producer->identity.epoch,
                              .commit = commits};
    producer->t->node_id = coordinator_of(producer);
    return test_send(producer->t, API_END_TXN, is_v2(producer) ? 5 : 4, &req);
}

enum kafka_error producer_finish_end(struct producer *producer, const struct test_call *call)
{
    const struct end_txn_resp *resp = call->resp;
    cr_assert_not_null(resp, "EndTxn has no reply");
    if (resp->error == KAFKA_NONE && is_v2(producer)) {
        take_on(producer, resp->producer_id, resp->producer_epoch);
    }
    return resp->error;
}

enum kafka_error producer_commit(struct producer *producer)
{
    return producer_finish_end(producer, producer_start_end(producer, true));
}

enum kafka_error producer_abort(struct producer *producer)
{
    return producer_finish_end(producer, producer_start_end(producer, false));
}

enum kafka_error producer_add(struct producer *producer, int32_t partition)
{
    struct add_partitions_to_txn_req_topic topic = {STR("t"), {&partition, 1}};
    struct add_partitions_to_txn_req req = {.transactional_id = str_from(producer->name),
                                            .producer_id = producer->identity.id,
                                            .producer_epoch = producer->identity.epoch,
                                            .topics = {&topic, 1}};
    const struct add_partitions_to_txn_resp *resp =
        ask_coordinator(producer, API_ADD_PARTITIONS_TO_TXN, 3, &req);
    return resp->topics.items[0].partitions.items[0].error;
}

static enum kafka_error produce(struct test_broker *t, int16_t version, struct str transactional_id,
                                int32_t index, struct batch_options options, const char *record)
{
    const char *equals = strchr(record, '=');
    struct bytes key = BYTES_NULL;
    if (equals != NULL) {
        key = (struct bytes){(const uint8_t *)record, (size_t)(equals - record)};
    }
    struct buffer batch = {0};
    struct batch_builder builder;
    batch_builder_init(&builder, &batch, options);
    batch_builder_add(&builder, clock_wall_ms(&t->simulation.clock), key,
                      str_bytes(str_from(record)));
    batch_builder_finish(&builder, NULL);

    struct produce_req_partition partition = {index, {.data = batch.data, .size = batch.size}};
    struct produce_req_topic topic = {.name = STR("t"), .partitions = {&partition, 1}};
    struct produce_req req = {transactional_id, ACKS_ALL, TIMEOUT_MS, {&topic, 1}};
    t->node_id = leader_of(t, index);
    const struct produce_resp *resp = test_call(t, API_PRODUCE, version, &req);
    buffer_fini(&batch);
    return resp->topics.items[0].partitions.items[0].error;
}

enum kafka_error producer_send(struct producer *producer, int32_t partition, const char *record)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.flags = BATCH_TRANSACTIONAL;
    options.producer = (struct batch_producer){producer->identity.id, producer->identity.epoch,
                                               producer->sequences[partition]};
    enum kafka_error error = produce(producer->t, is_v2(producer) ? 12 : 11,
                                     str_from(producer->name), partition, options, record);
    producer->sequences[partition] += error == KAFKA_NONE;
    return error;
}

void write_plain(struct test_broker *t, int32_t partition, const char *record)
{
    EXPECT_OK(produce(t, 12, STR_NULL, partition, BATCH_OPTIONS_PLAIN, record));
}

enum kafka_error producer_write(struct producer *producer, int32_t partition, const char *record)
{
    enum kafka_error error = is_v2(producer) ? KAFKA_NONE : producer_add(producer, partition);
    return error != KAFKA_NONE ? error : producer_send(producer, partition, record);
}

static enum kafka_error add_group(struct producer *producer)
{
    struct add_offsets_to_txn_req req = {str_from(producer->name), producer->identity.id,
                                         producer->identity.epoch, STR("g")};
    const struct add_offsets_to_txn_resp *resp =
        ask_coordinator(producer, API_ADD_OFFSETS_TO_TXN, 3, &req);
    return resp->error;
}

enum kafka_error producer_write_offset(struct producer *producer, int64_t offset)
{
    enum kafka_error error = is_v2(producer) ? KAFKA_NONE : add_group(producer);
    if (error != KAFKA_NONE) {
        return error;
    }
    struct txn_offset_commit_req_partition partition = {.offset = offset, .leader_epoch = -1};
    struct txn_offset_commit_req_topic topic = {.name = STR("t"), .partitions = {&partition, 1}};
    struct txn_offset_commit_req req = {.transactional_id = str_from(producer->name),
                                        .group_id = STR("g"),
                                        .producer_id = producer->identity.id,
                                        .producer_epoch = producer->identity.epoch,
                                        .generation = -1,
                                        .topics = {&topic, 1}};
    producer->t->node_id = find_coordinator(producer->t, COORDINATOR_OF_GROUP, "g");
    const struct txn_offset_commit_resp *resp =
        test_call(producer->t, API_TXN_OFFSET_COMMIT, is_v2(producer) ? 5 : 4, &req);
    return resp->topics.items[0].partitions.items[0].error;
}

const struct describe_transactions_resp_transaction *producer_describe(struct producer *producer)
{
    struct str name = str_from(producer->name);
    struct describe_transactions_req req = {{&name, 1}};
    const struct describe_transactions_resp *resp =
        ask_coordinator(producer, API_DESCRIBE_TRANSACTIONS, 0, &req);
    return resp->transactions.items;
}

const char *producer_state(struct producer *producer)
{
    const struct describe_transactions_resp_transaction *described = producer_describe(producer);
    return described->error != KAFKA_NONE
               ? kafka_error_name(described->error)
               : arena_copy_str(&producer->t->arena, described->state).data;
}
