/* Traces, and the advertised address as Metadata shows it. */
#include <criterion/criterion.h>

#include "protocol/catalog.h"
#include "protocol/messages/all.h"
#include "protocol/print.h"
#include "tests/integration/wire.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

static struct http_link begin_trace(const struct live_broker *broker, const char *query)
{
    struct http_link link = http_link_open(broker->http_port);
    http_link_send(&link, "GET", scratch_format("/api/v1/trace?%s", query), NULL);
    cr_assert_eq(http_link_receive_head(&link), 200);
    cr_assert_str_eq(json_text_at(http_link_receive_line(&link), "type"), "start");
    return link;
}

Test(trace, shows_both_halves_of_what_is_about_a_topic_even_by_id)
{
    struct live_broker *broker = live_http_broker("--topic", "orders", "--topic", "other");
    struct client *client = live_broker_connect(broker);
    struct produce_req req = *wire_produce_req("", wire_batch(BATCH_OPTIONS_PLAIN, 3, 10, 1));
    req.topics.items[0].id = wire_metadata(client)->topics.items[0].id;

    struct http_link link = begin_trace(broker, "topic=orders&client_id=klamm");
    wire_produce(client, "other", wire_batch(BATCH_OPTIONS_PLAIN, 1, 10, 1));
    wire_call(client, &produce_api, 13, &req);

    const char *line = http_link_receive_line(&link);
    cr_assert_str_eq(json_text_at(line, "type"), "request");
    cr_assert_str_eq(json_text_at(line, "topics"), "[\"orders\"]");
    cr_assert_str_eq(json_text_at(line, "message.topics.0.name"), "(absent)");
    cr_assert_str_eq(json_text_at(line, "message.topics.0.partitions.0.records.batches.0.records"),
                     "3");
    line = http_link_receive_line(&link);
    cr_assert_str_eq(json_text_at(line, "type"), "response");
    cr_assert_str_eq(json_text_at(line, "message.topics.0.partitions.0.error"), "NONE");

    cr_assert_eq(http_ask(broker, "GET", "/api/v1/trace?api=nonsense", NULL).status, 400);
    cr_assert(strstr(klamm_steer(broker, "trace", "--api", "fetch", "--group", "g").errors,
                     "Fetch requests name no group"));
    client_close(client);
    live_broker_free(broker);
    http_link_close(&link);
}

Test(trace, the_command_hides_secrets)
{
    struct live_broker *broker = live_http_broker(NULL);
    struct process tracer =
        klamm_steer_start(broker, WORDS("trace", "--api", "create-topics", "--count", "2"));
    AWAIT(strstr(scratch_read(tracer.errors_path).data, "tracing"), "the trace did not begin");
    klamm_steer(broker, "topic", "create", "orders", "--config", "retention.ms=123456789");

    struct outcome outcome = process_wait(&tracer);
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    cr_assert(strstr(outcome.output, " on orders {\"topics\":[{\"name\":\"orders\""), "%s",
              outcome.output);
    cr_assert(strstr(outcome.output, "{\"name\":\"retention.ms\",\"value\":\"(hidden)\"}"));
    cr_assert_null(strstr(outcome.output, "123456789"));
    live_broker_free(broker);
}

Test(trace, a_reader_that_falls_behind_is_told_how_much_it_missed)
{
    enum { TOPICS = 200, REQUESTS = 300 };
    struct live_broker *broker = live_http_broker(NULL);
    struct client *client = live_broker_connect(broker);
    struct metadata_req req = {.topics = metadata_req_topic_array(wire_arena(), TOPICS)};
    for (int i = 0; i < TOPICS; i++) {
        req.topics.items[i].name = str_from(scratch_format("%0200d", i));
    }
    struct http_link link = begin_trace(broker, "");
    for (int i = 0; i < REQUESTS; i++) {
        wire_call(client, &metadata_api, WIRE_METADATA_VERSION, &req);
    }

    long lines = 0;
    long dropped = 0;
    while (lines + dropped < 2L * REQUESTS) {
        const char *line = http_link_receive_line(&link);
        bool is_notice = str_has_prefix(str_from(line), STR("{\"type\":\"dropped\""));
        dropped += is_notice ? strtol(json_text_at(line, "count"), NULL, 10) : 0;
        lines += !is_notice;
    }
    cr_assert(dropped > 0 && lines + dropped == 2L * REQUESTS);
    http_link_close(&link);
    client_close(client);
    live_broker_free(broker);
}

Test(trace, every_message_prints_as_json_in_every_version)
{
    for (const struct api *const *api = catalog_apis; *api != NULL; api++) {
        for (int16_t version = (*api)->min_version; version <= (*api)->max_version; version++) {
            struct buffer out = {0};
            struct json json = {.out = &out};
            json_begin_array(&json, NULL);
            message_print(&json, NULL, &(*api)->request, version, (*api)->request.root->defaults);
            message_print(&json, NULL, &(*api)->response, version, (*api)->response.root->defaults);
            json_end_array(&json);
            cr_assert_str_eq(json_text_at(buffer_text(&out), "#"), "2");
            buffer_fini(&out);
        }
    }
}

static const char *address_of(const struct live_broker *broker, int index)
{
    struct client *client = live_broker_connect(broker);
    const struct metadata_resp_broker *found = &wire_metadata(client)->brokers.items[index];
    client_close(client);
    return scratch_format("%.*s:%d", STR_ARG(found->host), found->port);
}

Test(advertised, an_address_changes_while_running_and_lasts_through_a_reset)
{
    struct live_broker *broker =
        live_broker_open((struct live_broker_options){.brokers = 2, .http = true});
    const char *configured = address_of(broker, 1);
    cr_assert(
        strstr(klamm_steer(broker, "advertise", "mapped.test:32000").output, "mapped.test:32001"));
    klamm_steer(broker, "advertise", "[::1]:45678", "--broker", "1");
    klamm_steer(broker, "reset");
    cr_assert_str_eq(address_of(broker, 0), "::1:45678");
    cr_assert_str_eq(address_of(broker, 1), "mapped.test:32001");

    cr_assert_eq(klamm_steer(broker, "advertise", "0.0.0.0:1").status, 2);
    cr_assert_eq(klamm_steer(broker, "advertise", "host:65535").status, 2);
    cr_assert_eq(klamm_steer(broker, "advertise", "host", "--listener", "none").status, 1);
    klamm_steer(broker, "advertise", "--restore");
    cr_assert_str_eq(address_of(broker, 1), configured);
    live_broker_free(broker);
}
