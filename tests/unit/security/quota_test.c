/* Each kind of quota: who is held to it, and how. */
#include "broker/cluster/cluster.h"
#include "broker/security/throttle.h"
#include "protocol/messages/all.h"
#include "protocol/records/builder.h"
#include "tests/support/test_broker.h"
#include "tests/unit/security/fixture.h"

#define EVERY_USER ((struct quota_entity){{QUOTA_DEFAULT}})

Test(quotas, the_most_specific_one_holds)
{
    struct test_broker *t = test_broker_new("dev");
    static const enum quota_kind order[][2] = {
        {QUOTA_ABSENT, QUOTA_DEFAULT},  {QUOTA_ABSENT, QUOTA_NAMED},  {QUOTA_DEFAULT, QUOTA_ABSENT},
        {QUOTA_DEFAULT, QUOTA_DEFAULT}, {QUOTA_DEFAULT, QUOTA_NAMED}, {QUOTA_NAMED, QUOTA_ABSENT},
        {QUOTA_NAMED, QUOTA_DEFAULT},   {QUOTA_NAMED, QUOTA_NAMED},
    };
    struct quotas *quotas = &t->broker->store->access->quotas;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        set_quota(t->broker,
                  (struct quota_entity){{order[i][0], order[i][1]}, {STR("u"), STR("c")}},
                  QUOTA_PRODUCER_BYTE_RATE, (double)i + 1);
        cr_expect_eq(quotas_match(quotas, QUOTA_PRODUCER_BYTE_RATE, STR("u"), STR("c"))->limits[0],
                     (double)i + 1);
        cr_expect_null(quotas_match(quotas, QUOTA_CONSUMER_BYTE_RATE, STR("u"), STR("c")));
    }
    cr_expect_eq(quotas_match(quotas, QUOTA_PRODUCER_BYTE_RATE, STR("v"), STR("d"))->limits[0], 4);
    test_broker_free(t);
}

static int32_t produce(struct test_broker *t, const char *principal, const char *client_id,
                       size_t size)
{
    struct origin origin = {t->broker->nodes.items, .principal = str_from(principal)};
    struct request *request = request_new(t->broker, &origin);
    struct produce_resp resp = {0};
    request->api = api_find(API_PRODUCE);
    request->client_id = str_from(client_id);
    request->size_bytes = size;
    request->resp = &resp;
    int32_t pause_ms = throttle_charge(request, 0);
    cr_assert_eq(resp.throttle_ms, pause_ms);
    request_free(request);
    return pause_ms;
}

Test(quotas, a_client_that_obeys_its_pauses_gets_its_rate)
{
    struct test_broker *t = test_broker_new("dev");
    int64_t bytes = 0;
    set_quota(t->broker, EVERY_USER, QUOTA_PRODUCER_BYTE_RATE, 100000);
    while (t->simulation.elapsed_ms < 600000) {
        int32_t pause_ms = produce(t, "User:a", "c", 16000);
        test_broker_pass(t, MAX(pause_ms, 1));
        bytes += 16000;
    }
    cr_expect(bytes > 600 * 90000 && bytes < 600 * 110000, "%lld bytes", (long long)bytes);
    test_broker_free(t);
}

Test(quotas, a_default_is_for_each_user_and_shared_by_its_clients)
{
    struct test_broker *t = test_broker_new("dev");
    set_quota(t->broker, EVERY_USER, QUOTA_PRODUCER_BYTE_RATE, 1000);
    cr_expect_eq(produce(t, "User:a", "one", 10000), 0);
    cr_expect_eq(produce(t, "User:a", "two", 2500), 2500);
    cr_expect_eq(produce(t, "User:b", "one", 10000), 0);
    test_broker_pass(t, 11000);
    cr_expect_eq(produce(t, "User:a", "one", 10000), 0);
    cr_expect_eq(t->broker->store->access->quotas.meters.by_key.count, 1,
                 "idle meters are forgotten");
    test_broker_free(t);
}

Test(quotas, clients_past_the_limit_of_meters_share_one)
{
    struct meters meters = {0};
    const struct allowance allowance = {1000, 1000, 2};
    int32_t pause_ms = 0;

    for (uint64_t spender = 1; spender <= METERS_MAX + 3; spender++) {
        pause_ms = meters_add(&meters, (struct meter_key){spender}, allowance, 0, 1000);
    }
    cr_expect_eq(pause_ms, 2000);
    cr_expect_eq(meters.by_key.count, METERS_MAX + 1);
    cr_expect_eq(meters_add(&meters, (struct meter_key){1}, allowance, 0, 5), 5);
    meters_fini(&meters);
}

static int32_t spend(struct test_broker *t, int16_t key, int64_t spent_ms)
{
    struct origin origin = {t->broker->nodes.items, .principal = STR("User:ANONYMOUS")};
    struct request *request = request_new(t->broker, &origin);
    request->api = api_find(key);
    request->size_bytes = 1;
    request->resp = message_new(&request->api->schema->response, request->arena);
    int32_t pause_ms = throttle_charge(request, spent_ms * 1000000);
    if (key == API_METADATA) {
        cr_assert_eq(((struct metadata_resp *)request->resp)->throttle_ms, pause_ms);
    }
    request_free(request);
    return pause_ms;
}

static struct fetch_req *fetch_of(struct arena *arena, int32_t session_id, int32_t epoch)
{
    struct fetch_req *req = fetch_req_new(arena);
    req->session_id = session_id;
    req->session_epoch = epoch;
    req->topics = fetch_req_topic_array(arena, 1);
    req->topics.items->name = STR("t");
    req->topics.items->partitions = fetch_req_partition_array(arena, 1);
    req->topics.items->partitions.items->max_bytes = 1 << 20;
    return req;
}

static const struct fetch_resp *fetch(struct test_broker *t, int32_t session_id, int32_t epoch)
{
    return test_call(t, API_FETCH, 12, fetch_of(&t->arena, session_id, epoch));
}

Test(quotas, time_is_a_share_of_one_thread_and_a_pause_at_most_a_window)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "t", 1);
    set_quota(t->broker, EVERY_USER, QUOTA_REQUEST_PERCENTAGE, 10);
    cr_expect_eq(spend(t, API_METADATA, 1000), 0);
    cr_expect_eq(spend(t, API_SASL_AUTHENTICATE, 1000), 0);
    cr_expect_eq(spend(t, API_METADATA, 30), 300);
    cr_expect_eq(spend(t, API_HEARTBEAT, 500), 1000);

    const struct fetch_resp *resp = fetch(t, 0, -1);
    cr_expect(resp->throttle_ms == 1000 && resp->topics.count == 0);
    test_broker_pass(t, 11000);
    cr_expect_eq(spend(t, API_METADATA, 30), 0);
    test_broker_free(t);
}

/* Returns the size of the batch. */
static size_t append(struct test_broker *t, size_t value_bytes)
{
    struct buffer batch = {0};
    struct batch_builder builder;
    batch_builder_init(&builder, &batch, BATCH_OPTIONS_PLAIN);
    batch_builder_add(&builder, SIMULATION_EPOCH_MS, BYTES_NULL,
                      str_bytes(str_from(scratch_format("%0*d", (int)value_bytes, 0))));
    (void)batch_builder_finish(&builder, NULL);

    struct produce_req_partition partition = {0, records_in_memory(buffer_bytes(&batch))};
    struct produce_req_topic topic = {.name = STR("t"), .partitions = {&partition, 1}};
    const struct produce_resp *resp =
        test_call(t, API_PRODUCE, 12, &(struct produce_req){.acks = 1, .topics = {&topic, 1}});
    cr_assert_eq(resp->topics.items->partitions.items->error, KAFKA_NONE);
    size_t size = batch.size;
    buffer_fini(&batch);
    return size;
}

Test(quotas, a_fetch_over_its_rate_is_empty_and_costs_nothing)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "t", 1);
    size_t size = append(t, 6000);
    append(t, 6000);
    set_quota(t->broker, EVERY_USER, QUOTA_CONSUMER_BYTE_RATE, 1000);

    const struct fetch_resp *resp = fetch(t, 0, 0);
    int32_t session_id = resp->session_id;
    cr_assert(session_id != 0 && resp->throttle_ms == 0);
    cr_expect_eq(resp->topics.items->partitions.items->records.size, size, "one of the two");

    for (int32_t epoch = 1; epoch <= 2; epoch++) {
        resp = fetch(t, session_id, epoch);
        cr_expect(resp->error == KAFKA_NONE && resp->session_id == session_id);
        cr_expect_eq(resp->topics.count, 0);
        cr_expect_eq(resp->throttle_ms, (int32_t)(2 * size) - 10000);
    }
    resp = fetch(t, 0, 0);
    cr_expect(resp->throttle_ms > 0 && resp->session_id == 0 && resp->topics.count == 0);

    test_broker_pass(t, 11000);
    resp = fetch(t, session_id, 3);
    cr_assert(resp->throttle_ms == 0 && resp->topics.count == 1);
    cr_expect_eq(resp->topics.items->partitions.items->records.size, size);
    test_broker_free(t);
}

static const struct create_topics_resp *create(struct test_broker *t, int16_t version,
                                               const char *name, int32_t partition_count)
{
    struct create_topics_req_topic topic = {str_from(name), partition_count, -1};
    return test_call(t, API_CREATE_TOPICS, version, &(struct create_topics_req){{&topic, 1}});
}

#define EXPECT_ANSWER(call, code, pause_ms)                                               \
    cr_expect((call)->topics.items->error == (code) && (call)->throttle_ms == (pause_ms), \
              "%s, %d ms", kafka_error_name((call)->topics.items->error), (call)->throttle_ms)

Test(quotas, a_client_in_debt_creates_and_deletes_no_partition)
{
    struct test_broker *t = test_broker_new("dev", "controller.quota.window.num=5");
    struct cluster *cluster = t->broker->store->cluster;
    set_quota(t->broker, EVERY_USER, QUOTA_CONTROLLER_MUTATION_RATE, 2);

    const struct create_topics_resp *created = create(t, 7, "a", 16);
    EXPECT_ANSWER(created, KAFKA_NONE, 0);
    created = create(t, 6, "b", 1);
    EXPECT_ANSWER(created, KAFKA_THROTTLING_QUOTA_EXCEEDED, 3000);

    test_broker_pass(t, 1000);
    struct create_partitions_req_topic more = {STR("a"), 17};
    const struct create_partitions_resp *grown =
        test_call(t, API_CREATE_PARTITIONS, 3, &(struct create_partitions_req){{&more, 1}});
    EXPECT_ANSWER(grown, KAFKA_THROTTLING_QUOTA_EXCEEDED, 2000);
    const struct delete_topics_req deletion = {.names = {&more.name, 1}};
    const struct delete_topics_resp *deleted = test_call(t, API_DELETE_TOPICS, 5, &deletion);
    EXPECT_ANSWER(deleted, KAFKA_THROTTLING_QUOTA_EXCEEDED, 2000);
    struct metadata_req_topic unknown = {.name = STR("c")};
    test_call(t, API_METADATA, 12, &(struct metadata_req){{&unknown, 1}, true});
    cr_expect_eq(cluster->partition_count, 16);

    /* Older versions cannot be told so, and are only paused. */
    deleted = test_call(t, API_DELETE_TOPICS, 4, &deletion);
    EXPECT_ANSWER(deleted, KAFKA_NONE, 10000);
    test_broker_pass(t, 10000);
    test_call(t, API_METADATA, 12, &(struct metadata_req){{&unknown, 1}, true});
    cr_expect_eq(cluster->partition_count, 1);
    test_broker_free(t);
}

static int count_admitted(struct test_broker *t, const char *host)
{
    int count = 0;
    while (count < 100 &&
           throttle_connection(t->broker, t->broker->nodes.items, str_from(host)) == 0) {
        count++;
    }
    return count;
}

Test(quotas, connections_are_counted_by_address_however_it_is_spelt)
{
    struct test_broker *t = test_broker_new("dev");
    const enum quota_limit rate = QUOTA_CONNECTION_CREATION_RATE;
    struct quota_entity named = {.kinds[QUOTA_IP] = QUOTA_NAMED};

    named.names[QUOTA_IP] = STR("0:0::0:1");
    set_quota(t->broker, named, rate, 2);
    cr_expect_eq(count_admitted(t, "10.0.0.1"), 100);
    cr_expect_eq(count_admitted(t, "::1"), 20);
    set_quota(t->broker, (struct quota_entity){.kinds[QUOTA_IP] = QUOTA_DEFAULT}, rate, 1);
    cr_expect_eq(count_admitted(t, "10.0.0.1"), 10);
    cr_expect_eq(count_admitted(t, "10.0.0.2"), 10);

    test_broker_pass(t, 500);
    cr_expect_eq(count_admitted(t, "::1"), 1, "those that were refused do not count");
    test_broker_pass(t, 11000);
    set_quota(t->broker, named, rate, 0);
    cr_expect_eq(count_admitted(t, "::1"), 10);
    test_broker_free(t);
}

/* With the real binary. A window of an hour keeps the machine's speed out of these. */

static struct live_broker *slow_broker(void)
{
    return live_broker_new("--topic", "t", "--set", "quota.window.size.seconds=3600", "--set",
                           "quota.window.num=2");
}

static enum kafka_error alter(struct client *client, const char *type, const char *name,
                              const char *key, double value)
{
    struct alter_client_quotas_req_entry entry = {
        {&(struct alter_client_quotas_part){str_from(type), str_from(name)}, 1},
        {&(struct alter_client_quotas_req_op){str_from(key), value}, 1}};
    struct alter_client_quotas_resp resp;
    struct arena arena = {0};
    struct error error;
    cr_assert_eq(client_call(client, &alter_client_quotas_api, 1,
                             &(struct alter_client_quotas_req){{&entry, 1}}, &arena, &resp, &error),
                 0);
    enum kafka_error answer = resp.entries.items->error;
    arena_fini(&arena);
    return answer;
}

static void expect_pause(struct client *client, struct arena *arena)
{
    struct metadata_resp resp;
    struct error error;
    cr_assert_eq(client_set_timeout(client, 200, &error), 0);
    cr_expect_eq(
        client_call(client, &metadata_api, 12, &metadata_req_defaults, arena, &resp, &error),
        -ETIMEDOUT);
}

Test(quotas, a_connection_over_its_byte_rate_is_paused)
{
    struct live_broker *broker = slow_broker();
    struct client *client = live_broker_connect(broker);
    struct command command = {WORDS("produce", "t", "-b", broker->bootstrap),
                              .input = scratch_format("%09000d\n", 0)};
    struct arena arena = {0};
    struct fetch_resp resp;
    struct error error;

    cr_assert_eq(process_run(command).status, 0);
    cr_assert_eq(alter(client, "client-id", NULL, "consumer_byte_rate", 1), KAFKA_NONE);
    cr_assert_eq(
        client_call(client, &fetch_api, 12, fetch_of(&arena, 0, -1), &arena, &resp, &error), 0);
    cr_expect(resp.topics.count == 0 && resp.throttle_ms > (9000 - 3600) * 1000);
    expect_pause(client, &arena);
    client_close(client);
    arena_fini(&arena);
    live_broker_free(broker);
}

Test(quotas, a_connection_over_its_share_of_time_is_paused)
{
    struct live_broker *broker = slow_broker();
    struct client *client = live_broker_connect(broker);
    struct arena arena = {0};
    struct metadata_resp resp;
    struct error error;

    /* The request that sets it may be the first to exceed it, so another client does that. */
    struct client *admin = live_broker_connect(broker);
    cr_assert_eq(alter(admin, "client-id", NULL, "request_percentage", 1e-12), KAFKA_NONE);
    cr_assert_eq(
        client_call(client, &metadata_api, 12, &metadata_req_defaults, &arena, &resp, &error), 0);
    cr_expect_eq(resp.throttle_ms, 3600 * 1000);
    expect_pause(client, &arena);
    client_close(admin);
    client_close(client);
    arena_fini(&arena);
    live_broker_free(broker);
}

Test(quotas, a_connection_over_the_rate_of_its_address_is_closed_unserved)
{
    struct live_broker *broker = live_broker_new("--set", "quota.window.num=1");
    struct client *admin = live_broker_connect(broker);
    const char *key = "connection_creation_rate";
    struct error error;

    cr_expect_eq(alter(admin, "ip", "build-box", key, 1), KAFKA_INVALID_REQUEST);
    cr_expect_eq(alter(admin, "ip", "127.0.0.0/8", key, 1), KAFKA_INVALID_REQUEST);
    cr_assert_eq(alter(admin, "ip", "localhost", key, 1), KAFKA_NONE);
    /* One window allows no burst at all. */
    cr_expect_null(try_connect(broker, NULL, NULL, &error));
    EXPECT_IN(live_broker_log(broker), "its address is above its connection_creation_rate");
    client_close(admin);
    live_broker_free(broker);
}
