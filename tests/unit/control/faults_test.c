/* Faults, as single requests and librdkafka meet them. */
#include <criterion/criterion.h>

#include "protocol/messages/all.h"
#include "tests/integration/rdkafka.h"
#include "tests/integration/wire.h"
#include "tests/support/http.h"

static struct live_broker *broker;
static struct client *client;

static void start(void)
{
    broker = live_http_broker("--topic", "orders:2", "--topic", "other");
    client = live_broker_connect(broker);
}

static void stop(void)
{
    client_close(client);
    live_broker_free(broker);
}

TestSuite(faults, .init = start, .fini = stop);

static void add(const char *rule)
{
    http_ok(broker, "POST", "/api/v1/faults", rule);
}

static bool has_hits(const char *hits)
{
    return strcmp(reply_at(http_ok(broker, "GET", "/api/v1/faults/1", NULL), "hits"), hits) == 0;
}

static struct bytes one_record(void)
{
    return wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1);
}

static enum kafka_error produce(const char *topic)
{
    return wire_produce(client, topic, one_record()).error;
}

/* On a connection of its own, twice in one write, as a client that pipelines would. */
static struct http_link send_two_produces(void)
{
    struct http_link link = http_link_open(broker->port);
    struct bytes frame =
        wire_frame(&produce_api, WIRE_PRODUCE_VERSION, wire_produce_req("orders", one_record()));
    struct buffer both = {0};
    buffer_append(&both, frame.data, frame.size);
    buffer_append(&both, frame.data, frame.size);
    wire_write(link.socket, buffer_bytes(&both));
    buffer_fini(&both);
    return link;
}

Test(faults, an_error_comes_as_often_as_asked_and_nothing_is_written)
{
    struct outcome outcome =
        klamm_steer(broker, "fault", "add", "--api", "produce", "--topic", "orders", "--error",
                    "NOT_LEADER_OR_FOLLOWER", "--count", "2");
    cr_assert_str_eq(outcome.output, "Added fault 1.\n", "%s", outcome.errors);

    cr_assert_eq(produce("other"), KAFKA_NONE);
    cr_assert_eq(produce("orders"), KAFKA_NOT_LEADER_OR_FOLLOWER);
    cr_assert_eq(produce("orders"), KAFKA_NOT_LEADER_OR_FOLLOWER);
    cr_assert_eq(produce("orders"), KAFKA_NONE);
    cr_assert_eq(wire_end_offset(client, "orders"), 1);

    cr_assert(strstr(klamm_steer(broker, "fault", "list").output, "NOT_LEADER_OR_FOLLOWER"));
    cr_assert_eq(klamm_steer(broker, "fault", "remove", "").status, 2);
    cr_assert_str_eq(klamm_steer(broker, "fault", "remove", "1").output,
                     "Removed fault 1. Hits: 2.\n");
    cr_assert_eq(klamm_steer(broker, "fault", "remove", "1").status, 1);
}

Test(faults, only_the_selected_partition_of_a_request_fails)
{
    struct produce_req req = *wire_produce_req("orders", one_record());
    struct produce_req_partition both[] = {{0, records_in_memory(one_record())},
                                           {1, records_in_memory(one_record())}};
    req.topics.items[0].partitions = (struct produce_req_partition_array){both, 2};

    add("{'api': 'Produce', 'partition': 0, 'error': 'REQUEST_TIMED_OUT', 'count': 1}");
    add("{'api': 'Produce', 'partition': 0, 'error': 'REQUEST_TIMED_OUT', 'when': 'after'}");
    for (int written = 0; written < 2; written++) {
        const struct produce_resp *resp =
            wire_call(client, &produce_api, WIRE_PRODUCE_VERSION, &req);
        cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_REQUEST_TIMED_OUT);
        cr_assert_eq(resp->topics.items[0].partitions.items[1].error, KAFKA_NONE);
        cr_assert_eq(wire_end_offset(client, "orders"), written);
    }
}

Test(faults, a_fetch_is_selected_by_the_partitions_of_its_session)
{
    struct fetch_req req = *wire_fetch_req("orders", 0, 1000);
    req.session_epoch = 0;
    req.max_wait_ms = 0;
    const struct fetch_resp *resp = wire_call(client, &fetch_api, WIRE_FETCH_VERSION, &req);
    cr_assert_neq(resp->session_id, 0);

    add("{'topic': 'orders', 'error': 'offset_out_of_range', 'count': 1}");
    add("{'api': 'fetch', 'error': 'FETCH_SESSION_ID_NOT_FOUND'}");
    req.session_id = resp->session_id;
    req.session_epoch = 1;
    req.topics.count = 0;
    resp = wire_call(client, &fetch_api, WIRE_FETCH_VERSION, &req);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_OFFSET_OUT_OF_RANGE);

    resp = wire_call(client, &fetch_api, WIRE_FETCH_VERSION, &req);
    cr_assert_eq(resp->error, KAFKA_FETCH_SESSION_ID_NOT_FOUND);
}

static enum kafka_error find_coordinator(const char *group)
{
    struct find_coordinator_req req = find_coordinator_req_defaults;
    req.key = str_from(group);
    return ((const struct find_coordinator_resp *)wire_call(client, &find_coordinator_api, 3, &req))
        ->error;
}

Test(faults, rules_select_by_group_and_by_client_id)
{
    add("{'client_id': 'somebody-else', 'error': 'POLICY_VIOLATION'}");
    add("{'group': 'billing', 'client_id': 'klamm', 'error': 'COORDINATOR_NOT_AVAILABLE'}");
    cr_assert_eq(find_coordinator("shipping"), KAFKA_NONE);
    cr_assert_eq(find_coordinator("billing"), KAFKA_COORDINATOR_NOT_AVAILABLE);

    struct heartbeat_req req = heartbeat_req_defaults;
    req.group_id = STR("billing");
    const struct heartbeat_resp *resp = wire_call(client, &heartbeat_api, 3, &req);
    cr_assert_eq(resp->error, KAFKA_COORDINATOR_NOT_AVAILABLE);
    cr_assert(has_hits("0"));
}

static uint64_t hits_with_seed(const char *seed)
{
    klamm_steer(broker, "fault", "clear");
    klamm_steer(broker, "fault", "add", "--error", "NOT_ENOUGH_REPLICAS", "--probability", "0.25",
                "--seed", seed);
    uint64_t hits = 0;
    for (int i = 0; i < 64; i++) {
        hits = hits << 1 | (produce("orders") != KAFKA_NONE);
    }
    return hits;
}

Test(faults, a_seed_repeats_its_hits)
{
    uint64_t hits = hits_with_seed("7");
    cr_assert(__builtin_popcountll(hits) >= 8 && __builtin_popcountll(hits) <= 26);
    cr_assert_eq(hits_with_seed("7"), hits);
    cr_assert_neq(hits_with_seed("8"), hits);
}

Test(faults, nothing_that_was_pipelined_behind_a_disconnection_is_carried_out)
{
    add("{'api': 'produce', 'action': 'disconnect', 'count': 1}");
    add("{'api': 'produce', 'action': 'disconnect', 'count': 1, 'when': 'after'}");
    for (int written = 0; written < 2; written++) {
        struct http_link link = send_two_produces();
        cr_assert(http_link_has_closed(&link));
        cr_assert_eq(wire_end_offset(client, "orders"), written);
        http_link_close(&link);
    }
}

Test(faults, a_delayed_answer_leaves_when_its_rule_is_removed)
{
    add("{'api': 'produce', 'delay_ms': 3600000}");
    struct http_link link = send_two_produces();
    AWAIT(wire_end_offset(client, "orders") == 1, "the first was not written");
    cr_assert(has_hits("1"));

    http_ok(broker, "DELETE", "/api/v1/faults", NULL);
    for (int64_t offset = 0; offset < 2; offset++) {
        const struct produce_resp *resp =
            wire_read_response(link.socket, &produce_api, WIRE_PRODUCE_VERSION);
        cr_assert_eq(resp->topics.items[0].partitions.items[0].base_offset, offset);
    }
    http_link_close(&link);

    add("{'api': 'produce', 'delay_ms': 5, 'error': 'INVALID_RECORD'}");
    cr_assert_eq(produce("orders"), KAFKA_INVALID_RECORD);
}

Test(faults, an_unanswered_request_ends_with_its_client_its_rule_or_the_broker)
{
    add("{'api': 'produce', 'action': 'no-answer'}");
    struct http_link leaver = send_two_produces();
    struct http_link stayer = send_two_produces();
    AWAIT(has_hits("2"), "the requests were not hit");
    http_link_close(&leaver);
    AWAIT(strcmp(reply_at(http_ok(broker, "GET", "/api/v1/clients", NULL), "clients.#"), "2") == 0,
          "the connection is still held");

    http_ok(broker, "DELETE", "/api/v1/faults/1", NULL);
    cr_assert(http_link_has_closed(&stayer));
    http_link_close(&stayer);
    cr_assert_eq(wire_end_offset(client, "orders"), 0);

    add("{'api': 'produce', 'action': 'no-answer', 'when': 'after'}");
    stayer = send_two_produces();
    AWAIT(wire_end_offset(client, "orders") == 1, "the request was not carried out");
    live_broker_stop(broker);
    http_link_close(&stayer);
}

Test(faults, an_idempotent_producer_comes_through_lost_answers_without_duplicates)
{
    add("{'api': 'produce', 'topic': 'orders', 'error': 'REQUEST_TIMED_OUT', 'when': 'after', "
        "'count': 2}");
    add("{'api': 'produce', 'action': 'disconnect', 'when': 'after', 'count': 2}");
    add("{'api': 'produce', 'error': 'NOT_ENOUGH_REPLICAS', 'count': 2}");
    struct producer *producer =
        producer_new(broker, "enable.idempotence=true", "batch.num.messages=10",
                     "retry.backoff.ms=5", "reconnect.backoff.ms=5");
    producer_send(producer, "orders", 0, 0, 100);
    producer_free(producer);

    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/faults", NULL), "faults.2.hits"),
                     "2");
    expect_partition(broker, "orders", 0, 100);
}

Test(faults, a_rule_that_could_do_nothing_is_refused_in_words)
{
    static const char *const cases[][2] = {
        {"{}", "a rule must do something"},
        {"{'api': 'Prodcue', 'delay_ms': 1}", "did you mean Produce?"},
        {"{'error': 'NOT_LEADER_OR_FOLOWER'}", "the nearest is NOT_LEADER_OR_FOLLOWER"},
        {"{'error': 'NONE'}", "NONE is not an error"},
        {"{'api': 'fetch', 'group': 'g', 'delay_ms': 1}", "Fetch requests name no group"},
        {"{'api': 'heartbeat', 'topic': 't', 'delay_ms': 1}", "Heartbeat requests name no topic"},
        {"{'action': 'disconnect', 'error': 'INVALID_RECORD'}", "only then"},
        {"{'action': 'explode'}", "action must be"},
        {"{'delay_ms': 1, 'probability': 2}", "from 0 to 1"},
        {"{'delay_ms': 1, 'cuont': 2}", "no member called"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reply reply = http_ask(broker, "POST", "/api/v1/faults", cases[i][0]);
        cr_assert_eq(reply.status, 400, "%s", cases[i][0]);
        cr_assert(strstr(reply.body, cases[i][1]), "%s", reply.body);
    }
    cr_assert_eq(klamm_steer(broker, "fault", "add", "--disconnect", "--count", "0").status, 2);
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/faults", NULL), "faults.#"), "0");
}
