/* The routes that the console adds: records, segments, totals, and Kafka's requests as JSON. */
#include "tests/support/http.h"

#define RECORDS "/api/v1/topics/t/partitions/0/records"

static void expect_refusal(struct reply reply, int status, const char *words)
{
    cr_assert_eq(reply.status, status, "%s", reply.body);
    cr_assert(strstr(reply_at(reply, "message"), words) != NULL, "%s", reply.body);
}

Test(record_routes, lines_are_produced_and_read_back_in_steps)
{
    struct live_broker *broker = live_http_broker("--topic", "t:1:max.message.bytes=130");
    struct reply reply =
        http_ok(broker, "POST", "/api/v1/topics/t/records",
                "\xef\xbb\xbf{'key': 'a', 'value_base64': '/wE=', 'timestamp': 5}\r\n\n"
                "{'value': 'Needle', 'headers': [{'key': 'h', 'value': 'pin'}]}\n"
                "{'key': 'a', 'value': null}\n{'value': 'last'}");
    cr_assert_str_eq(reply_at(reply, "records"), "4");
    cr_assert_str_eq(reply_at(reply, "batches.#"), "2");

    reply = http_ok(broker, "GET", RECORDS "?limit=1", NULL);
    cr_assert_str_eq(reply_at(reply, "records.0.value_base64"), "/wE=");
    cr_assert_str_eq(reply_at(reply, "records.0.timestamp"), "5");
    cr_assert_str_eq(reply_at(reply, "next_offset"), "1");
    reply = http_ok(broker, "GET", RECORDS "?offset=1&end_offset=3", NULL);
    cr_assert_str_eq(reply_at(reply, "records.#"), "2");
    cr_assert_str_eq(reply_at(reply, "records.1.value"), "null");

    const char *const *searches = WORDS("nEEd", "pin");
    for (; *searches != NULL; searches++) {
        reply =
            http_ok(broker, "GET", scratch_format(RECORDS "?decode&search=%s", *searches), NULL);
        cr_assert_str_eq(reply_at(reply, "records.#"), "1");
        cr_assert_str_eq(reply_at(reply, "records.0.offset"), "1");
        cr_assert_str_eq(reply_at(reply, "next_offset"), "4");
    }
    reply = http_ok(broker, "GET", "/api/v1/topics/t/partitions/0/segments", NULL);
    cr_assert_str_eq(reply_at(reply, "segments.0.end_offset"), "4");
    live_broker_free(broker);
}

Test(record_routes, bad_input_is_named_and_nothing_of_it_is_stored)
{
    struct live_broker *broker = live_http_broker("--topic", "t:1:cleanup.policy=compact");
    const char *target = "/api/v1/topics/t/records";

    expect_refusal(http_ask(broker, "POST", target, "{'key': 'a', 'value': ''}\n{oops"), 400,
                   "line 2");
    expect_refusal(http_ask(broker, "POST", target, "{'value': '', 'partition': 1}"), 400,
                   "no partition 1");
    expect_refusal(http_ask(broker, "POST", target, "{'value': 'v'}"), 409, "INVALID_RECORD");
    expect_refusal(http_ask(broker, "POST", "/api/v1/topics/u/records", "{}"), 404, "no topic u");
    expect_refusal(http_ask(broker, "GET", RECORDS "?offset=9", NULL), 409, "OFFSET_OUT_OF_RANGE");
    expect_refusal(http_ask(broker, "GET", "/api/v1/topics/t/partitions/x/records", NULL), 404,
                   "no partition x");
    cr_assert_str_eq(reply_at(http_ok(broker, "GET", RECORDS, NULL), "high_watermark"), "0");
    live_broker_free(broker);
}

Test(record_routes, repartition_ignores_the_partitions_of_the_lines)
{
    struct live_broker *broker = live_http_broker("--topic", "t");
    struct reply reply = http_ok(broker, "POST", "/api/v1/topics/t/records?repartition",
                                 "{'value': 'v', 'partition': 7}");
    cr_assert_str_eq(reply_at(reply, "batches.0.partition"), "0");
    live_broker_free(broker);
}

Test(totals_route, internal_topics_do_not_count)
{
    struct live_broker *broker = live_http_broker("--topic", "t:3", "--topic", "u");
    http_ok(broker, "POST", "/api/v1/topics/t/records",
            "{'value': 'a', 'partition': 0}\n{'value': 'b', 'partition': 2}");
    http_ok(broker, "GET", RECORDS, NULL);
    http_ok(broker, "POST", "/api/v1/kafka/offset_commit?version=8",
            "{'group_id': 'g', 'topics': [{'name': 't', 'partitions': [{'index': 0}]}]}");

    struct reply reply = http_ok(broker, "GET", "/api/v1/totals", NULL);
    cr_assert_str_eq(reply_at(reply, "topics"), "2");
    cr_assert_str_eq(reply_at(reply, "partitions"), "4");
    cr_assert_str_eq(reply_at(reply, "records_in"), "2");
    cr_assert_str_eq(reply_at(reply, "records_out"), "1");
    cr_assert_str_eq(reply_at(reply, "bytes_in"), "138");
    cr_assert_str_eq(reply_at(reply, "bytes_out"), "69");
    live_broker_free(broker);
}

Test(kafka_route, requests_and_responses_are_json_with_exact_numbers)
{
    struct live_broker *broker = live_http_broker("--topic", "t");
    const char *commit = "/api/v1/kafka/offset_commit?version=8";

    http_ok(broker, "POST", commit,
            "{'group_id': 'g', 'instance_id': null, 'topics': [{'name': 't', 'partitions': "
            "[{'index': 0, 'offset': 9223372036854775807}]}]}");
    struct reply reply = http_ok(broker, "POST", "/api/v1/kafka/offset_fetch?version=7&broker=1",
                                 "{'group_id': 'g', 'topics': null}");
    cr_assert_str_eq(reply_at(reply, "topics.0.partitions.0.offset"), "9223372036854775807");

    expect_refusal(http_ask(broker, "POST", commit, "{'generation': 2147483648}"), 400,
                   "generation");
    expect_refusal(http_ask(broker, "POST", commit, "{'group_id': null}"), 400, "group_id");
    expect_refusal(http_ask(broker, "POST", commit, "{'topics': [1]}"), 400, "topics");
    expect_refusal(http_ask(broker, "POST", commit, "{'retention_ms': 1}"), 400, "retention_ms");
    expect_refusal(http_ask(broker, "POST", "/api/v1/kafka/metadata", "{}"), 400, "version");
    expect_refusal(http_ask(broker, "POST", "/api/v1/kafka/fetch?version=4", "{}"), 404,
                   "metadata");
    expect_refusal(http_ask(broker, "POST", "/api/v1/kafka/metadata?version=4&broker=7", "{}"), 409,
                   "no broker 7");
    live_broker_free(broker);
}
