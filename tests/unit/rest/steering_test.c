/* The REST proxy is a client like any other: faults, profiles, metrics and stopped brokers apply.
 */
#include <criterion/criterion.h>
#include <unistd.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"

#define A "/consumers/g/instances/a"
#define ONE_RECORD "{'records':[{'value':'YQ=='}]}"
#define PATIENT "/records?timeout=60000"

static struct live_broker *broker;

static void start(void)
{
    broker = live_http_broker("--topic", "t");
}

static void stop(void)
{
    live_broker_free(broker);
}

TestSuite(steering, .init = start, .fini = stop);

static const char *at(const char *method, const char *target, const char *body, const char *path)
{
    return reply_at(http_ask(broker, method, target, body), path);
}

static void add_fault(const char *rule)
{
    http_ok(broker, "POST", "/api/v1/faults", rule);
}

static void await_first_hit(void)
{
    for (int waited_ms = 0; strcmp(at("GET", "/api/v1/faults/1", NULL, "hits"), "1") != 0;
         waited_ms += 10) {
        cr_assert_lt(waited_ms, PATIENCE_MS);
        usleep(10 * 1000);
    }
}

static void subscribe(void)
{
    http_ok(broker, "POST", "/consumers/g", "{'name':'a','auto.offset.reset':'earliest'}");
    http_ok(broker, "POST", A "/subscription", "{'topics':['t']}");
}

Test(steering, a_fault_shows_in_the_reply_and_in_the_metrics)
{
    add_fault("{'api':'produce','topic':'t','error':'NOT_ENOUGH_REPLICAS','count':1}");
    cr_assert_str_eq(at("POST", "/topics/t", ONE_RECORD, "offsets.0"),
                     "{\"partition\":null,\"offset\":null,\"error_code\":2,"
                     "\"error\":\"NOT_ENOUGH_REPLICAS\"}");
    add_fault("{'api':'produce','action':'disconnect','when':'after','count':1}");
    cr_assert_str_eq(at("POST", "/topics/t", ONE_RECORD, "offsets.0.error"), "NETWORK_EXCEPTION");
    cr_assert_str_eq(at("POST", "/topics/t", ONE_RECORD, "offsets.0.offset"), "1");

    const char *metrics = http_ok(broker, "GET", "/metrics", NULL).body;
    cr_assert(strstr(metrics, "klamm_requests_total{api=\"Produce\"} 3\n"), "%s", metrics);
    cr_assert(strstr(metrics, "{api=\"Produce\",error=\"NOT_ENOUGH_REPLICAS\"} 1\n"), "%s",
              metrics);
}

Test(steering, a_fault_hits_ovh_and_spares_the_console)
{
    add_fault("{'api':'metadata','error':'TOPIC_AUTHORIZATION_FAILED'}");
    cr_assert_str_eq(at("GET", "/dbaas/queue/a/topic/t", NULL, "error_code"), "40301");
    cr_assert_str_eq(at("POST", "/api/v1/kafka/metadata?version=12", "{'topics':[{'name':'t'}]}",
                        "topics.0.partitions.#"),
                     "1");
}

Test(steering, an_instance_gets_over_each_kind_of_fault_in_each_request)
{
    static const char *const apis[] = {"metadata",   "find-coordinator", "join-group",
                                       "sync-group", "offset-fetch",     "list-offsets",
                                       "fetch",      "offset-commit"};
    http_ok(broker, "POST", "/topics/t", ONE_RECORD);
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        add_fault(scratch_format("{'api':'%s','error':'NOT_COORDINATOR','count':1}", apis[i]));
        add_fault(scratch_format("{'api':'%s','action':'disconnect','count':1}", apis[i]));
    }
    subscribe();
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "0.value"), "YQ==");
    cr_assert_str_eq(at("POST", A "/offsets", NULL, "0.committed"), "0");
    for (size_t i = 1; i <= 2 * COUNT_OF(apis); i++) {
        cr_expect_str_eq(at("GET", scratch_format("/api/v1/faults/%zu", i), NULL, "hits"), "1");
    }
}

Test(steering, an_unanswered_request_ends_with_its_rule_a_restore_or_the_broker)
{
    http_ok(broker, "PUT", "/api/v1/snapshots/s", NULL);
    for (int ending = 0; ending < 3; ending++) {
        http_ok(broker, "POST", "/api/v1/reset", NULL);
        add_fault("{'api':'produce','action':'no-answer'}");
        struct http_link link = http_link_open(broker->http_port);
        http_link_send(&link, "POST", "/topics/t", ONE_RECORD);
        await_first_hit();
        if (ending == 2) {
            live_broker_stop(broker);
        } else {
            http_ok(broker, ending == 0 ? "DELETE" : "POST",
                    ending == 0 ? "/api/v1/faults" : "/api/v1/snapshots/s/restore", NULL);
            cr_assert_str_eq(reply_at(http_link_receive(&link), "offsets.0.error_code"), "2");
        }
        http_link_close(&link);
    }
}

Test(steering, a_stopped_broker_is_named_and_an_instance_goes_on_after_it)
{
    subscribe();
    http_ok(broker, "POST", "/topics/t", ONE_RECORD);
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "0.offset"), "0");
    cr_assert_eq(klamm_steer(broker, "broker", "stop", "1").status, 0);
    cr_assert_str_eq(at("POST", "/topics/t", ONE_RECORD, ""),
                     "{\"error_code\":50003,\"message\":\"every broker is stopped\"}");
    cr_assert_str_eq(at("GET", A "/records?timeout=0", NULL, ""), "[]");

    cr_assert_eq(klamm_steer(broker, "broker", "start", "1").status, 0);
    http_ok(broker, "POST", "/topics/t", ONE_RECORD);
    cr_assert_str_eq(at("GET", A PATIENT, NULL, "0.offset"), "1");
}

Test(steering, a_large_body_gets_the_same_answers_as_a_small_one)
{
    enum { COUNT = 5000 };
    struct buffer records = {0};
    for (int i = 1; i < COUNT; i++) {
        buffer_format(&records, "{'value':'YQ=='},");
    }
    static const char *const cases[][3] = {
        {"{'value':'?'}", "error_code", "42203"},  {"{'partition':1}", "error_code", "40402"},
        {"{'partition':-1}", "error_code", "400"}, {"{'value':", "error_code", "400"},
        {"{}", "offsets.4999.offset", "4999"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = xformat("{'records':[%s%s]}", buffer_text(&records), cases[i][0]);
        struct http_link leaver = http_link_open(broker->http_port);
        http_link_send(&leaver, "POST", "/topics/other", body);
        http_link_close(&leaver);
        cr_expect_str_eq(at("POST", "/topics/t", body, cases[i][1]), cases[i][2]);
        free(body);
    }
    buffer_fini(&records);
}

Test(steering_profile, its_rules_refuse_a_topic_and_leave_the_registry_alone)
{
    broker = live_http_broker("--profile", "openshift-streams-trial");
    struct reply reply = http_ask(broker, "POST", "/dbaas/queue/a/topic",
                                  "{'id':'t','partitions':101,'replicationFactor':1}");
    cr_assert_eq(reply.status, 400);
    cr_assert(strstr(reply.body, "POLICY_VIOLATION"), "%s", reply.body);
    cr_assert_str_eq(at("PUT", "/config", "{'compatibility':'NONE'}", "compatibility"), "NONE");
    stop();
}
