/* The REST proxy and OVH's routes, against the real binary. */
#include <criterion/criterion.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"

#define AS_JSON "Content-Type: application/vnd.kafka.json.v2+json\r\n"
#define A "/consumers/g/instances/a"
#define B "/consumers/g/instances/b"
#define PARTITION(index) "{'partitions':[{'topic':'t','partition':" #index "}]}"
#define PATIENT "/records?timeout=60000"

static struct live_broker *broker;

static void start(void)
{
    broker = live_http_broker("--topic", "t:2");
}

static void stop(void)
{
    live_broker_free(broker);
}

TestSuite(rest, .init = start, .fini = stop);

static const char *at(const char *method, const char *target, const char *body, const char *path)
{
    return reply_at(http_ok(broker, method, target, body), path);
}

static void assert_fails(const char *method, const char *target, const char *body, const char *code)
{
    struct reply reply = http_ask(broker, method, target, body);
    cr_assert_str_eq(reply_at(reply, "error_code"), code, "%s %s: %s", method, target, reply.body);
}

/* "YQ==", "Yg==" and "Yw==" are a, b and c. */
static void produce_three(int partition)
{
    http_ok(broker, "POST", scratch_format("/topics/t/partitions/%d", partition),
            "{'records':[{'value':'YQ=='},{'value':'Yg=='},{'value':'Yw=='}]}");
}

static void create(const char *name, const char *settings)
{
    http_ok(broker, "POST", "/consumers/g",
            scratch_format("{'name':'%s','auto.offset.reset':'earliest'%s}", name, settings));
}

/* Asks again and again, until `path` of the reply is `expected`. */
static void await(const char *target, const char *path, const char *expected)
{
    for (int waited_ms = 0;; waited_ms += 20) {
        struct reply reply = http_ask(broker, "GET", target, NULL);
        if (strcmp(reply_at(reply, path), expected) == 0) {
            return;
        }
        cr_assert_lt(waited_ms, PATIENCE_MS, "%s: %s", target, reply.body);
        usleep(20 * 1000);
    }
}

Test(rest, describes_topics)
{
    produce_three(1);
    cr_assert_str_eq(at("GET", "/topics", NULL, ""), "[\"t\"]");
    cr_assert_str_eq(at("GET", "/brokers", NULL, "brokers.#"), "1");
    cr_assert_str_eq(at("GET", "/topics/t", NULL, "partitions.1.replicas.0.in_sync"), "true");
    cr_assert(strstr(at("GET", "/topics/t", NULL, "configs"), "\"cleanup.policy\":\"delete\""));
    cr_assert_str_eq(at("GET", "/topics/t/partitions", NULL, "#"), "2");
    cr_assert_str_eq(at("GET", "/topics/t/partitions/1/offsets", NULL, ""),
                     "{\"beginning_offset\":0,\"end_offset\":3}");
    assert_fails("GET", "/topics/none", NULL, "40401");
    assert_fails("GET", "/topics/t/partitions/2", NULL, "40402");
}

Test(rest, json_stays_as_it_was_written)
{
    const char *value = "{\"n\":18446744073709551615,\"m\":9007199254740993,\"r\":1.10}";
    const char *body = scratch_format("{\"records\":[{\"key\":\"k\",\"value\": %s}]}", value);
    struct reply reply =
        http_ask_with(broker, "POST", "/topics/new", AS_JSON, str_bytes(str_from(body)));
    cr_assert_str_eq(reply_at(reply, "offsets.0.offset"), "0", "%s", reply.body);

    create("a", ",'format':'json'");
    http_ok(broker, "POST", A "/subscription", "{'topic_pattern':'ne.'}");
    reply = http_ok(broker, "GET", A PATIENT, NULL);
    cr_assert(strstr(reply.body, scratch_format("\"key\":\"k\",\"value\":%s,", value)), "%s",
              reply.body);
    cr_assert_str_eq(at("GET", A "/subscription", NULL, "topics"), "[\"new\"]");

    http_ok(broker, "POST", "/topics/new", "{'records':[{'value':'YQ=='}]}");
    assert_fails("GET", A PATIENT, NULL, "42203");
}

Test(rest, bad_requests_get_their_codes)
{
    assert_fails("POST", "/topics/t", "{'records':[{'value':{}}]}", "42203");
    assert_fails("POST", "/topics/t", "{'records':[]}", "422");
    assert_fails("POST", "/topics/t", "{'records':", "400");
    assert_fails("POST", "/topics/t", "{'records':[{'partition':2}]}", "40402");
    assert_fails("POST", "/topics/a%20b", "{'records':[{}]}", "40002");
    cr_assert_eq(http_ask_with(broker, "POST", "/topics/t",
                               "Content-Type: application/vnd.kafka.avro.v2+json\r\n", BYTES("{}"))
                     .status,
                 415);
    assert_fails("POST", "/consumers/g", "{'format':'avro'}", "42204");
    assert_fails("POST", "/consumers/g", "{'enable.auto.commit':false}", "42204");
    assert_fails("POST", "/topics/t", "{'records':[{'headers':[{}]}]}", "422");
    assert_fails("POST", "/topics/t", "{'records':[{}],'value_schema_id':1}", "422");
    assert_fails("GET", A "/records", NULL, "40403");
    create("a", "");
    assert_fails("POST", "/consumers/g", "{'name':'a'}", "40902");
    assert_fails("GET", A PATIENT, NULL, "40903");
    assert_fails("POST", A "/positions/end", PARTITION(0), "40903");
    assert_fails("POST", A "/subscription", "{'topics':['t'],'topic_pattern':'t'}", "40901");
    assert_fails("POST", A "/offsets", "{'offsets':[{'topic':'none','partition':0,'offset':1}]}",
                 "40401");
    http_ok(broker, "POST", A "/subscription", "{'topics':['t']}");
    assert_fails("POST", A "/assignments", PARTITION(0), "40903");
    cr_assert_eq(http_ask_with(broker, "GET", A "/records",
                               "Accept: application/vnd.kafka.json.v2+json\r\n", BYTES_NULL)
                     .status,
                 406);
}

Test(rest, only_the_record_that_is_too_large_fails)
{
    cr_assert_eq(
        klamm_steer(broker, "topic", "create", "small", "--config", "max.message.bytes=100").status,
        0);
    struct reply reply = http_ok(
        broker, "POST", "/topics/small",
        scratch_format("{'records':[{'value':'YQ=='},{'value':'%0200d'},{'value':'Yg=='}]}", 0));
    cr_assert_str_eq(reply_at(reply, "offsets.1.error"), "MESSAGE_TOO_LARGE");
    cr_assert_str_eq(reply_at(reply, "offsets.2.offset"), "1");
}

Test(rest, seeks_and_commits)
{
    produce_three(0);
    create("a", ",'auto.commit.enable':false");
    http_ok(broker, "POST", A "/assignments", PARTITION(0));
    cr_assert_str_eq(at("GET", A PATIENT "&max_bytes=2", NULL, "#"), "2");
    cr_assert_str_eq(at("GET", A "/offsets", PARTITION(0), "offsets.#"), "0");
    http_ok(broker, "POST", A "/offsets", NULL);
    cr_assert_str_eq(at("GET", A "/offsets", PARTITION(0), "offsets.0.offset"), "2");
    http_ok(broker, "POST", A "/offsets",
            "{'offsets':[{'topic':'t','partition':0,'offset':9007199254740992}]}");
    cr_assert(strstr(http_ok(broker, "GET", A "/offsets", PARTITION(0)).body, "9007199254740993"));

    http_ok(broker, "POST", A "/positions", "{'offsets':[{'topic':'t','partition':0,'offset':1}]}");
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "0.value"), "Yg==");
    http_ok(broker, "POST", A "/positions",
            "{'timestamps':[{'topic':'t','partition':0,'timestamp':'2001-01-01T00:00:00Z'}]}");
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "0.offset"), "0");
    http_ok(broker, "POST", A "/positions/beginning", PARTITION(0));
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "#"), "3");
    http_ok(broker, "POST", A "/positions/end", PARTITION(0));
    cr_assert_str_eq(at("GET", A "/records?timeout=0", NULL, ""), "[]");
}

Test(rest, instances_share_a_group_and_hand_over_where_they_were)
{
    produce_three(0);
    produce_three(1);
    create("a", "");
    create("b", "");
    http_ok(broker, "POST", A "/subscription", "{'topics':['t']}");
    http_ok(broker, "POST", B "/subscription", "{'topics':['t']}");
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "#"), "6");

    struct http_link waiting = http_link_open(broker->http_port);
    http_link_send(&waiting, "GET", B PATIENT, NULL);
    await(B "/assignments", "partitions.#", "1");
    await(A "/assignments", "partitions.#", "1");
    produce_three(at("GET", B "/assignments", NULL, "partitions.0.partition")[0] - '0');
    cr_assert_str_eq(reply_at(http_link_receive(&waiting), "0.offset"), "3");
    http_link_close(&waiting);

    cr_assert_eq(http_ask(broker, "DELETE", B, NULL).status, 204);
    await(A "/assignments", "partitions.#", "2");
    cr_assert_str_eq(at("GET", A "/records?timeout=200", NULL, ""), "[]");
}

Test(rest, shares_a_group_with_a_wire_client)
{
    create("a", "");
    produce_three(0);
    http_ok(broker, "POST", A "/subscription", "{'topics':['t']}");
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "#"), "3");
    struct process other = klamm_steer_start(broker, WORDS("consume", "t", "--group", "g"));
    await(A "/assignments", "partitions.#", "1");
    cr_assert_eq(process_end(&other, SIGTERM).status, 0);
    await(A "/assignments", "partitions.#", "2");
}

Test(rest, v1_subscribes_by_reading_and_a_restart_or_reset_ends_instances)
{
    produce_three(0);
    const char *uri =
        at("POST", "/consumers/g", "{'id':'a','auto.offset.reset':'smallest'}", "base_uri");
    cr_assert(str_has_suffix(str_from(uri), STR(A)), "%s", uri);
    cr_assert_str_eq(at("GET", A "/topics/t?timeout=60000", NULL, "#"), "3");
    assert_fails("GET", A "/topics/other", NULL, "40901");
    cr_assert_str_eq(at("POST", A "/offsets", NULL, "0.committed"), "2");

    live_broker_stop(broker);
    live_broker_start(broker);
    assert_fails("GET", A "/topics/t", NULL, "40403");
    create("a", "");
    http_ok(broker, "POST", "/api/v1/reset", NULL);
    assert_fails("GET", A "/topics/t", NULL, "40403");
}

Test(rest, ovh_manages_topics)
{
    const char *topics = "/dbaas/queue/any/topic";
    const char *topic = "/dbaas/queue/any/topic/a";
    const char *body = "{'ID': 'a', 'partitions': 2, 'replicationFactor': 1,}";
    cr_assert_str_eq(at("POST", topics, body, ""),
                     "{\"id\":\"a\",\"partitions\":2,\"replicationFactor\":1}");
    assert_fails("POST", topics, body, "40902");
    assert_fails("POST", topics, "{'id':'b'}", "400");
    cr_assert_str_eq(at("PUT", topic, "{'partitions':3}", "partitions"), "3");
    assert_fails("PUT", topic, "{'partitions':1}", "40002");
    cr_assert_str_eq(at("GET", topics, NULL, ""), "[\"a\",\"t\"]");
    http_ok(broker, "DELETE", topic, NULL);
    assert_fails("GET", topic, NULL, "40401");
}

Test(rest_cluster, reads_from_every_leader)
{
    broker = live_broker_open((struct live_broker_options){
        .brokers = 3, .http = true, .arguments = WORDS("--topic", "t:3")});
    create("a", "");
    http_ok(broker, "POST", A "/subscription", "{'topics':['t']}");
    for (int partition = 0; partition < 3; partition++) {
        produce_three(partition);
        cr_assert_str_eq(at("GET", A PATIENT, NULL, "2.partition"),
                         scratch_format("%d", partition));
    }
    stop();
}

Test(rest_expiry, an_idle_instance_goes)
{
    broker = live_http_broker("--set", "klamm.rest.instance.timeout.ms=50");
    create("a", "");
    /* Any other request would count as a use. */
    for (int waited_ms = 0; http_ask(broker, "POST", "/consumers/g", "{'name':'a'}").status != 200;
         waited_ms += 20) {
        cr_assert_lt(waited_ms, PATIENCE_MS);
        usleep(20 * 1000);
    }
    stop();
}
