/* Each kind of hint, and the harmless case that looks most like it. */
#include <criterion/criterion.h>

#include "broker/control/control.h"
#include "broker/control/diagnosis.h"
#include "broker/wire.h"
#include "protocol/messages/all.h"
#include "tests/integration/wire.h"
#include "tests/support/http.h"
#include "tests/support/test_broker.h"

enum { DAY_MS = 24 * 60 * 60 * 1000 };

static struct test_broker *t;
static struct origin origin;
static struct visitor visitor;

static void connect_with(const char *setting)
{
    t = test_broker_new("dev", setting);
    test_create_topic(t, "orders", 1);
    origin = (struct origin){.node = &t->broker->nodes.items[0],
                             .principal = STR("User:ANONYMOUS"),
                             .client_host = STR("/127.0.0.1"),
                             .local_host = STR("127.0.0.1")};
    visitor = (struct visitor){&origin, "127.0.0.1", 50000};
    clients_enter(&t->broker->control->clients, &visitor);
}

static void reconnect(void)
{
    clients_leave(&t->broker->control->clients, &visitor);
    visitor = (struct visitor){&origin, "127.0.0.1", 50000};
    clients_enter(&t->broker->control->clients, &visitor);
}

static void stop(void)
{
    clients_leave(&t->broker->control->clients, &visitor);
    test_broker_free(t);
}

TestSuite(hints, .fini = stop);

static void ignore(struct request *request)
{
    (void)request;
}

/* As a connection does. */
static void ask(const char *client_id, const struct api *api, int16_t version, const void *req)
{
    struct buffer frame = {0};
    struct error error;
    request_frame_encode(api, version, 1, str_from(client_id), req, &frame);
    struct request *request = wire_decode(
        t->broker, &origin,
        bytes_slice(buffer_bytes(&frame), FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES), &error);
    request->on_complete = ignore;
    control_receive(&visitor, request, stopwatch_ns(CLOCK_MONOTONIC));
    control_dispatch(request);
    request_abandon(request);
    cr_assert(request_is_complete(request));
    control_reply(&visitor, request, stopwatch_ns(CLOCK_MONOTONIC));
    request_free(request);
    buffer_fini(&frame);
}

static void produce_at(int64_t timestamp_ms, struct batch_options options,
                       const char *transactional_id)
{
    struct buffer out = {0};
    struct batch_builder builder;
    batch_builder_init(&builder, &out, options);
    batch_builder_add(&builder, timestamp_ms, BYTES("key"), BYTES("value"));
    struct produce_req req =
        *wire_produce_req("orders", batch_builder_finish(&builder, NULL).bytes);
    req.transactional_id = str_from(transactional_id);
    const struct produce_resp *resp = test_call(t, API_PRODUCE, WIRE_PRODUCE_VERSION, &req);
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
    buffer_fini(&out);
}

static size_t hint_count(void)
{
    return t->broker->control->hints.by_key.count;
}

static void expect_one_hint(enum hint_kind kind, const char *text)
{
    const char *log = buffer_text(&t->simulation.logged);
    const struct hint *hint = map_next(&t->broker->control->hints.by_key, &(size_t){0});
    cr_assert_eq(hint_count(), 1, "%s", log);
    cr_assert_eq(hint->kind, kind);
    cr_assert(strstr(log, text) && !strstr(strstr(log, text) + 1, text), "%s", log);
}

Test(hints, a_client_that_takes_metadata_and_never_comes)
{
    connect_with("klamm.advertise=kafka:29092");
    ask("lister", &metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
    reconnect();
    ask("healthy", &metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
    ask("healthy", &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("orders", 0, 100));
    test_broker_pass(t, DIAGNOSIS_ABSENCE_MS);
    cr_assert_eq(hint_count(), 0);

    for (int i = 0; i < 2; i++) {
        ask("lost", &metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
        test_broker_pass(t, DIAGNOSIS_ABSENCE_MS);
    }
    expect_one_hint(HINT_UNREACHED_ADDRESS,
                    "client \"lost\" took metadata, which sends it to kafka:29092");
}

Test(hints, an_idle_client_that_is_sent_where_it_already_is_gets_none)
{
    connect_with(NULL);
    ask("idle", &metadata_api, WIRE_METADATA_VERSION, &wire_all_topics_req);
    test_broker_pass(t, DIAGNOSIS_ABSENCE_MS);
    cr_assert_eq(hint_count(), 0);
}

static void ask_for_the_end(const char *client_id)
{
    struct list_offsets_req req = list_offsets_req_defaults;
    req.topics = list_offsets_req_topic_array(&t->arena, 1);
    req.topics.items[0].name = STR("orders");
    req.topics.items[0].partitions = list_offsets_req_partition_array(&t->arena, 1);
    req.topics.items[0].partitions.items[0].timestamp = -1;
    ask(client_id, &list_offsets_api, 5, &req);
}

Test(hints, a_consumer_that_starts_at_the_end)
{
    connect_with(NULL);
    produce_at(SIMULATION_EPOCH_MS, BATCH_OPTIONS_PLAIN, NULL);
    for (int64_t offset = 0; offset < 2; offset++) {
        ask_for_the_end("measures-lag");
        ask("measures-lag", &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("orders", offset, 100));
    }
    cr_assert_eq(hint_count(), 0);

    reconnect();
    ask_for_the_end("late");
    ask("late", &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("orders", 1, 100));
    expect_one_hint(HINT_STARTED_AT_END, "client \"late\" starts at the end of orders-0, offset 1");
}

Test(hints, a_reader_behind_an_open_transaction)
{
    connect_with(NULL);
    struct init_producer_id_req init = init_producer_id_req_defaults;
    init.transactional_id = STR("payments");
    init.timeout_ms = 60000;
    const struct init_producer_id_resp *id = test_call(t, API_INIT_PRODUCER_ID, 5, &init);
    struct batch_options options = {.producer = {id->producer_id, id->producer_epoch, 0},
                                    .flags = BATCH_TRANSACTIONAL};
    produce_at(SIMULATION_EPOCH_MS, options, "payments");

    struct fetch_req req = *wire_fetch_req("orders", 0, 100);
    req.isolation_level = 1;
    ask("reader", &fetch_api, WIRE_FETCH_VERSION, &req);
    test_broker_pass(t, DIAGNOSIS_BLOCKED_MS - 1);
    ask("reader", &fetch_api, WIRE_FETCH_VERSION, &req);
    cr_assert_eq(hint_count(), 0);

    test_broker_pass(t, 1);
    ask("reader", &fetch_api, WIRE_FETCH_VERSION, &req);
    ask("reader", &fetch_api, WIRE_FETCH_VERSION, &req);
    expect_one_hint(HINT_OPEN_TRANSACTION,
                    "offset 0 of orders-0 by the open transaction of \"payments\"");
}

Test(hints, retention_takes_records_with_old_timestamps)
{
    connect_with(NULL);
    produce_at(SIMULATION_EPOCH_MS - INT64_C(30) * DAY_MS, BATCH_OPTIONS_PLAIN, NULL);
    test_broker_pass(t, DAY_MS);
    expect_one_hint(HINT_OLD_TIMESTAMPS, "retention has removed records of orders-0 early");
}

Test(hints, a_refused_request_and_its_cause)
{
    connect_with(NULL);
    for (int i = 0; i < 3; i++) {
        ask("app", &fetch_api, WIRE_FETCH_VERSION, wire_fetch_req("orders", 99, 100));
    }
    expect_one_hint(HINT_REQUEST_REFUSED, "client \"app\" got OFFSET_OUT_OF_RANGE for its Fetch on "
                                          "topic orders: the offset is before");
}

Test(hints, a_topic_that_metadata_creates_is_no_trouble)
{
    connect_with(NULL);
    struct metadata_req req = {.topics = {&(struct metadata_req_topic){.name = STR("fresh")}, 1},
                               .allow_auto_create = true};
    ask("app", &metadata_api, WIRE_METADATA_VERSION, &req);
    cr_assert_eq(hint_count(), 0);

    req.topics.items[0].name = STR("absent");
    req.allow_auto_create = false;
    ask("app", &metadata_api, WIRE_METADATA_VERSION, &req);
    expect_one_hint(HINT_REQUEST_REFUSED, "on topic absent: it does not exist");
}

Test(hints, a_reply_full_of_errors_gives_only_its_first)
{
    connect_with(NULL);
    struct metadata_req req = {.topics = metadata_req_topic_array(&t->arena, 2 * HINTS_MAX)};
    for (int32_t i = 0; i < req.topics.count; i++) {
        req.topics.items[i].name = arena_format(&t->arena, "absent-%d", i);
    }
    ask("app", &metadata_api, WIRE_METADATA_VERSION, &req);
    ask("app", &metadata_api, WIRE_METADATA_VERSION, &req);
    cr_assert_eq(hint_count(), HINTS_MAX_PER_REPLY);
}

Test(hints, the_oldest_go_past_the_limit)
{
    connect_with(NULL);
    for (int i = 0; i <= MAX(HINTS_MAX, CLIENTS_MAX_IDLE) + 10; i++) {
        ask(arena_format(&t->arena, "app-%d", i).data, &fetch_api, WIRE_FETCH_VERSION,
            wire_fetch_req("none", 0, 100));
    }
    cr_assert_eq(hint_count(), HINTS_MAX);
    cr_assert_eq(t->broker->control->clients.by_id.count, CLIENTS_MAX_IDLE + 1);
}

Test(live_hints, tls_to_a_plain_port_is_logged_once)
{
    struct live_broker *broker = live_http_broker(NULL);
    for (int i = 0; i < 3; i++) {
        struct http_link link = http_link_open(broker->port);
        http_link_write(&link, STR("\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03"));
        cr_assert(http_link_has_closed(&link));
        http_link_close(&link);
    }
    const char *logged = strstr(live_broker_log(broker), SEEMS_TO_SPEAK_TLS);
    cr_assert(logged != NULL && strstr(logged + 1, SEEMS_TO_SPEAK_TLS) == NULL);

    const char *hints = klamm_steer(broker, "hints", "--clear", "--output", "json").output;
    cr_assert_str_eq(json_text_at(hints, "hints.0.kind"), "tls-to-plain-port");
    cr_assert_str_eq(json_text_at(hints, "hints.0.count"), "3");
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/hints", NULL), "hints.#"), "0");
    live_broker_free(broker);
}

Test(live_hints, creating_and_deleting_a_topic_by_command_gives_none)
{
    struct live_broker *broker = live_http_broker(NULL);
    cr_assert_eq(klamm_run("topic", "create", "orders", "-b", broker->bootstrap).status, 0);
    cr_assert_eq(klamm_run("topic", "delete", "orders", "-b", broker->bootstrap).status, 0);
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", "/api/v1/hints", NULL), "hints.#"), "0");
    live_broker_free(broker);
}
