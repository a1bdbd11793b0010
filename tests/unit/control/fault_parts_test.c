/* A rule about one topic or group, in each API that changes several at once. */
#include <criterion/criterion.h>

#include "broker/cluster/cluster.h"
#include "broker/control/control.h"
#include "broker/group/offsets.h"
#include "protocol/messages/all.h"
#include "tests/support/test_broker.h"

#define INJECTED KAFKA_POLICY_VIOLATION
#define HIT STR("hit")
#define SPARED STR("spared")
#define GROUP STR("group")

/* An array of a request, with its items in place. */
#define ITEMS(type, ...)                                                                \
    {                                                                                   \
        (struct type[]){__VA_ARGS__}, (int32_t)COUNT_OF(((struct type[]){__VA_ARGS__})) \
    }

enum { RESOURCE_OF_TOPIC = 2 };

static struct test_broker *t;
static int32_t zero = 0;

static void start(void)
{
    t = test_broker_new("dev", "klamm.brokers=2");
    test_create_topic(t, "hit", 1);
    test_create_topic(t, "spared", 1);
}

static void stop(void)
{
    test_broker_free(t);
}

TestSuite(fault_parts, .init = start, .fini = stop);

static void add_rule(struct str topic, struct str group)
{
    faults_add(&t->broker->control->faults,
               &(struct fault_plan){
                   .selector = {.topic = topic, .group = group, .partition = NO_PARTITION},
                   .action = FAULT_ERROR,
                   .error = INJECTED,
                   .count = 1,
                   .probability = 1,
               });
}

struct verdicts {
    enum kafka_error hit;
    enum kafka_error spared;
    enum kafka_error whole;
};

static void note(void *context, const struct mention *mention)
{
    struct verdicts *verdicts = context;
    struct str name = mention->topic.data != NULL ? mention->topic : mention->group;
    if (mention->error != NULL) {
        *(name.data == NULL           ? &verdicts->whole
          : str_has_prefix(name, HIT) ? &verdicts->hit
                                      : &verdicts->spared) = *mention->error;
    }
}

/* Returns the error of the part that the rule spares. */
static enum kafka_error send(int16_t key, int16_t version, const void *req)
{
    struct verdicts verdicts = {KAFKA_NONE, KAFKA_UNKNOWN_SERVER_ERROR, KAFKA_NONE};
    message_visit(&api_find(key)->schema->response, version, test_call(t, key, version, req), note,
                  &verdicts);
    cr_assert_eq(verdicts.hit, INJECTED);
    cr_assert_eq(verdicts.whole, KAFKA_NONE);
    return verdicts.spared;
}

static void expect_one_part_to_fail(struct str topic, int16_t key, int16_t version, const void *req)
{
    add_rule(topic, STR_NULL);
    cr_assert_eq(send(key, version, req), KAFKA_NONE);
}

static struct topic *topic_named(const char *name)
{
    return cluster_topic(t->broker->store->cluster, str_from(name));
}

Test(fault_parts, create_topics)
{
    struct create_topics_req req = {
        ITEMS(create_topics_req_topic, {STR("hit2"), 1, 1}, {STR("spared2"), 1, 1})};
    expect_one_part_to_fail(STR("hit2"), API_CREATE_TOPICS, 7, &req);
    cr_assert(topic_named("hit2") == NULL && topic_named("spared2") != NULL);
}

Test(fault_parts, metadata_creates_no_topic_that_it_refuses)
{
    struct metadata_req req = {
        ITEMS(metadata_req_topic, {.name = STR("hit2")}, {.name = STR("spared2")}), true};
    add_rule(STR("hit2"), STR_NULL);
    cr_assert_neq(send(API_METADATA, 12, &req), INJECTED);
    cr_assert(topic_named("hit2") == NULL && topic_named("spared2") != NULL);
}

Test(fault_parts, delete_topics_by_the_names_of_old_versions)
{
    struct delete_topics_req req = {.names = ITEMS(str, HIT, SPARED)};
    expect_one_part_to_fail(HIT, API_DELETE_TOPICS, 4, &req);
    cr_assert(topic_named("hit") != NULL && topic_named("spared") == NULL);
}

Test(fault_parts, create_partitions)
{
    struct create_partitions_req req = {ITEMS(create_partitions_req_topic, {HIT, 2}, {SPARED, 2})};
    expect_one_part_to_fail(HIT, API_CREATE_PARTITIONS, 3, &req);
    cr_assert_eq(topic_named("hit")->partitions.count, 1);
    cr_assert_eq(topic_named("spared")->partitions.count, 2);
}

Test(fault_parts, alter_configs)
{
    struct incremental_alter_configs_req_config config = {STR("retention.ms"), 0, STR("5000")};
    struct incremental_alter_configs_req req = {ITEMS(incremental_alter_configs_req_resource,
                                                      {RESOURCE_OF_TOPIC, HIT, {&config, 1}},
                                                      {RESOURCE_OF_TOPIC, SPARED, {&config, 1}})};
    expect_one_part_to_fail(HIT, API_INCREMENTAL_ALTER_CONFIGS, 1, &req);
    cr_assert_neq(topic_named("hit")->config.retention_ms, 5000);
    cr_assert_eq(topic_named("spared")->config.retention_ms, 5000);
}

static bool is_led_by_first_replica(const char *name)
{
    const struct partition *partition = topic_partition(topic_named(name), 0);
    return partition->leader == partition->replicas.items[0].node;
}

/* Asks for both brokers as replicas, with the present leader last. */
static const void *reassignment(void)
{
    static const char *const names[] = {"hit", "spared"};
    struct alter_partition_reassignments_req *req =
        alter_partition_reassignments_req_new(&t->arena);
    req->topics = alter_partition_reassignments_req_topic_array(&t->arena, 2);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int32_t leader = topic_partition(topic_named(names[i]), 0)->leader->id;
        struct alter_partition_reassignments_req_topic *topic = &req->topics.items[i];
        topic->name = str_from(names[i]);
        topic->partitions = alter_partition_reassignments_req_partition_array(&t->arena, 1);
        struct int32_array replicas = topic->partitions.items->replicas = int32_array(&t->arena, 2);
        replicas.items[0] = leader == t->node_id ? leader + 1 : t->node_id;
        replicas.items[1] = leader;
    }
    return req;
}

Test(fault_parts, reassignments_and_elections)
{
    expect_one_part_to_fail(HIT, API_ALTER_PARTITION_REASSIGNMENTS, 0, reassignment());
    cr_assert(is_led_by_first_replica("hit") && !is_led_by_first_replica("spared"));

    test_call(t, API_ALTER_PARTITION_REASSIGNMENTS, 0, reassignment());
    test_broker_pass(t, 1000);
    struct elect_leaders_req req = {
        .topics = ITEMS(elect_leaders_req_topic, {HIT, {&zero, 1}}, {SPARED, {&zero, 1}})};
    expect_one_part_to_fail(HIT, API_ELECT_LEADERS, 2, &req);
    cr_assert(!is_led_by_first_replica("hit") && is_led_by_first_replica("spared"));
}

/* Also has later requests go to the coordinator. */
static void find_coordinator(int8_t type, struct str key)
{
    const struct find_coordinator_resp *resp = test_call(
        t, API_FIND_COORDINATOR, 3, &(struct find_coordinator_req){.key = key, .key_type = type});
    cr_assert_eq(resp->error, KAFKA_NONE);
    t->node_id = resp->node_id;
}

static void commit(struct str group, bool expects_fault)
{
    struct offset_commit_req_partition partition = {.offset = 7};
    struct offset_commit_req req = offset_commit_req_defaults;
    req.group_id = group;
    req.topics = (struct offset_commit_req_topic_array)ITEMS(
        offset_commit_req_topic, {.name = HIT, .partitions = {&partition, 1}},
        {.name = SPARED, .partitions = {&partition, 1}});
    if (expects_fault) {
        cr_assert_eq(send(API_OFFSET_COMMIT, 8, &req), KAFKA_NONE);
    } else {
        test_call(t, API_OFFSET_COMMIT, 8, &req);
    }
}

static int64_t committed(struct str group, struct str topic)
{
    struct offset_fetch_req req = {
        .group_id = group,
        .topics = ITEMS(offset_fetch_req_topic, {.name = topic, .partitions = {&zero, 1}})};
    const struct offset_fetch_resp *resp = test_call(t, API_OFFSET_FETCH, 7, &req);
    return resp->topics.items[0].partitions.items[0].offset;
}

Test(fault_parts, committing_and_deleting_offsets)
{
    find_coordinator(0, GROUP);
    add_rule(HIT, GROUP);
    commit(GROUP, true);
    cr_assert(committed(GROUP, HIT) == -1 && committed(GROUP, SPARED) == 7);

    commit(GROUP, false);
    struct offset_delete_req_partition partition = {0};
    struct offset_delete_req req = {
        GROUP, ITEMS(offset_delete_req_topic, {HIT, {&partition, 1}}, {SPARED, {&partition, 1}})};
    expect_one_part_to_fail(HIT, API_OFFSET_DELETE, 0, &req);
    cr_assert(committed(GROUP, HIT) == 7 && committed(GROUP, SPARED) == -1);
}

Test(fault_parts, committing_offsets_in_a_transaction)
{
    find_coordinator(1, STR("t"));
    const struct init_producer_id_resp *producer = test_call(
        t, API_INIT_PRODUCER_ID, 4, &(struct init_producer_id_req){STR("t"), 60000, -1, -1});
    find_coordinator(0, GROUP);

    struct txn_offset_commit_req_partition partition = {.offset = 7};
    struct txn_offset_commit_req req = txn_offset_commit_req_defaults;
    req.transactional_id = STR("t");
    req.group_id = GROUP;
    req.producer_id = producer->producer_id;
    req.producer_epoch = producer->producer_epoch;
    req.topics = (struct txn_offset_commit_req_topic_array)ITEMS(
        txn_offset_commit_req_topic, {.name = HIT, .partitions = {&partition, 1}},
        {.name = SPARED, .partitions = {&partition, 1}});
    expect_one_part_to_fail(HIT, API_TXN_OFFSET_COMMIT, 5, &req);

    find_coordinator(1, STR("t"));
    test_call(
        t, API_END_TXN, 5,
        &(struct end_txn_req){STR("t"), producer->producer_id, producer->producer_epoch, true});
    find_coordinator(0, GROUP);
    cr_assert(committed(GROUP, HIT) == -1 && committed(GROUP, SPARED) == 7);
}

Test(fault_parts, a_transaction_takes_no_partition_if_one_fails_as_in_kafka)
{
    struct add_partitions_to_txn_req req = {
        .transactional_id = STR("t"),
        .topics = ITEMS(add_partitions_to_txn_req_topic, {HIT, {&zero, 1}}, {SPARED, {&zero, 1}})};
    add_rule(HIT, STR_NULL);
    cr_assert_eq(send(API_ADD_PARTITIONS_TO_TXN, 3, &req), KAFKA_OPERATION_NOT_ATTEMPTED);
}

Test(fault_parts, one_group_of_several)
{
    test_broker_free(t);
    t = test_broker_new("dev");
    test_create_topic(t, "hit", 1);
    struct find_coordinator_req search = {.keys = ITEMS(str, HIT, SPARED)};
    add_rule(STR_NULL, HIT);
    const struct find_coordinator_resp *found = test_call(t, API_FIND_COORDINATOR, 4, &search);
    cr_assert_eq(found->coordinators.items[0].error, INJECTED);
    cr_assert_eq(found->coordinators.items[1].error, KAFKA_NONE);

    commit(HIT, false);
    commit(SPARED, false);
    add_rule(STR_NULL, HIT);
    cr_assert_eq(send(API_DESCRIBE_GROUPS, 5, &(struct describe_groups_req){search.keys}),
                 KAFKA_NONE);
    add_rule(STR_NULL, HIT);
    cr_assert_eq(send(API_DELETE_GROUPS, 2, &(struct delete_groups_req){search.keys}), KAFKA_NONE);
    cr_assert(committed(HIT, HIT) == 7 && committed(SPARED, HIT) == -1);
}
