/* /health, /api/v1/brokers and `klamm broker`, against the real binary. */
#include <criterion/criterion.h>

#include "tests/support/http.h"
#include "tests/support/scratch.h"

static struct live_broker *three_brokers(void)
{
    return live_broker_open((struct live_broker_options){
        .brokers = 3,
        .http = true,
        .arguments = WORDS("--set", "default.replication.factor=3", "--topic", "orders:3"),
    });
}

static bool accepts(int port)
{
    struct client *client;
    struct error error;
    int rc = client_open(&(struct client_options){"127.0.0.1", port}, &client, &error);
    client_close(client);
    return rc == 0;
}

static const char *broker_at(const struct live_broker *broker, const char *path)
{
    return reply_at(http_ok(broker, "GET", "/api/v1/brokers", NULL), path);
}

Test(brokers, stopping_closes_the_port_and_moves_the_leaders)
{
    struct live_broker *broker = three_brokers();
    cr_assert_str_eq(broker_at(broker, "brokers.1.leaders"), "1");
    cr_assert_str_eq(broker_at(broker, "brokers.1.address"),
                     scratch_format("127.0.0.1:%d", broker->port + 1));

    struct outcome outcome = klamm_steer(broker, "broker", "stop", "2");
    cr_assert_str_eq(outcome.output, "Broker 2 is stopped.\n", "%s", outcome.errors);
    cr_assert_not(accepts(broker->port + 1));
    cr_assert_str_eq(broker_at(broker, "brokers.1.leaders"), "0");
    cr_assert_str_eq(broker_at(broker, "brokers.1.in_sync"), "0");

    outcome = klamm_steer(broker, "broker", "start", "2", "--output", "json");
    cr_assert_str_eq(json_text_at(outcome.output, "in_sync"), "3");
    cr_assert(accepts(broker->port + 1));
    live_broker_free(broker);
}

Test(brokers, a_paused_broker_stays_up_and_a_stopped_one_cannot_pause)
{
    struct live_broker *broker = three_brokers();
    cr_assert_str_eq(klamm_steer(broker, "broker", "pause", "1").output, "Broker 1 is paused.\n");
    cr_assert(accepts(broker->port));
    cr_assert(strstr(klamm_steer(broker, "broker", "list").output, "paused"));
    cr_assert_str_eq(klamm_steer(broker, "broker", "resume", "1").output, "Broker 1 is running.\n");

    http_ok(broker, "POST", "/api/v1/brokers/1/stop", NULL);
    struct outcome outcome = klamm_steer(broker, "broker", "pause", "1");
    cr_assert_eq(outcome.status, 1);
    cr_assert_str_eq(outcome.errors, "klamm: broker 1 is stopped; start it first\n");
    cr_assert(strstr(klamm_steer(broker, "broker", "stop", "7").errors, "the ids are 1 to 3"));
    live_broker_free(broker);
}

Test(brokers, a_rolling_restart_drops_every_connection_and_ends_with_all_running)
{
    struct live_broker *broker = three_brokers();
    struct http_link kafka[3];
    for (int i = 0; i < 3; i++) {
        kafka[i] = http_link_open(broker->port + i);
    }
    struct outcome outcome = klamm_steer(broker, "broker", "restart", "--rolling", "--downtime",
                                         "5ms", "--interval", "0", "--output", "json");
    cr_assert_eq(outcome.status, 0, "%s", outcome.errors);
    for (int i = 0; i < 3; i++) {
        cr_assert(http_link_has_closed(&kafka[i]));
        http_link_close(&kafka[i]);
        cr_assert_str_eq(json_text_at(outcome.output, scratch_format("brokers.%d.state", i)),
                         "running");
    }
    cr_assert_eq(klamm_steer(broker, "broker", "restart").status, 2);
    cr_assert_eq(klamm_steer(broker, "broker", "restart", "1", "--rolling").status, 2);
    live_broker_free(broker);
}

Test(brokers, an_interrupted_restart_starts_the_broker)
{
    struct live_broker *broker = live_http_broker(NULL);
    struct http_link link = http_link_open(broker->http_port);
    http_link_send(&link, "POST", "/api/v1/brokers/1/restart", "{'downtime_ms': 3600000}");
    AWAIT(http_ask(broker, "GET", "/health", NULL).status == 503, "the broker did not stop");

    http_link_close(&link);
    AWAIT(http_ask(broker, "GET", "/health", NULL).status == 200, "the broker did not start");
    cr_assert(accepts(broker->port));
    live_broker_free(broker);
}

Test(brokers, a_command_says_what_is_wrong_with_its_url)
{
    const char *closed = scratch_format("127.0.0.1:%d", scratch_ports(1));
    struct outcome outcome = klamm_run("broker", "list", "--url", closed);
    cr_assert_eq(outcome.status, 1);
    cr_assert(strstr(outcome.errors, "Connection refused; start klamm"), "%s", outcome.errors);

    outcome = klamm_run("broker", "list", "--url", scratch_format("ftp://%s", closed));
    cr_assert_eq(outcome.status, 2);
    cr_assert(strstr(outcome.errors, "must start with http://"));

    struct live_broker *broker = live_http_broker(NULL);
    outcome = klamm_run("broker", "list", "--url", broker->bootstrap);
    cr_assert(strstr(outcome.errors, "is it an HTTP port?") || strstr(outcome.errors, "reset"),
              "%s", outcome.errors);
    cr_assert_eq(klamm_run("broker", "list", "--url", scratch_format("%s/", broker->url)).status,
                 0);
    live_broker_free(broker);
}
