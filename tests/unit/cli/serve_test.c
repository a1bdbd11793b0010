/* `klamm serve`, as a real process. */
#include <signal.h>
#include <unistd.h>

#include "protocol/messages/metadata.h"
#include "tests/unit/cli/expect.h"

#define SERVE "serve", "--http", "off", "--ready-file", "ready"

static struct process start(const char *const *arguments, const char *const *environment)
{
    struct process process =
        process_start((struct command){.arguments = arguments, .environment = environment});
    AWAIT(access(scratch_path("ready"), F_OK) == 0 || process_has_ended(&process), "not serving");
    cr_assert_not(process.has_ended, "%s", process_wait(&process).errors);
    return process;
}

/* Stops a broker that must have had nothing to warn of. */
static void stop(struct process *process)
{
    struct outcome outcome = process_end(process, SIGTERM);
    cr_expect_eq(outcome.status, 0);
    cr_expect_null(strstr(outcome.errors, "unknown"), "%s", outcome.errors);
}

/* "cluster ID; broker 1 at HOST:PORT; topic NAME PARTITIONS;" as a client of that port is told. */
static const char *metadata_at(int port)
{
    struct client *client;
    struct error error;
    struct client_options options = {.host = "127.0.0.1", .port = port, .timeout_ms = PATIENCE_MS};
    cr_assert_eq(client_open(&options, &client, &error), 0, "%s", error.message);
    struct arena arena = {0};
    struct metadata_req req = {0};
    struct metadata_resp resp;
    cr_assert_eq(client_call(client, &metadata_api, 12, &req, &arena, &resp, &error), 0);

    const char *text = scratch_format("cluster %.*s;", STR_ARG(resp.cluster_id));
    for (int32_t i = 0; i < resp.brokers.count; i++) {
        const struct metadata_resp_broker *broker = &resp.brokers.items[i];
        text = scratch_format("%s broker %d at %.*s:%d;", text, broker->node_id,
                              STR_ARG(broker->host), broker->port);
    }
    for (int32_t i = 0; i < resp.topics.count; i++) {
        text = scratch_format("%s topic %.*s %d;", text, STR_ARG(resp.topics.items[i].name),
                              resp.topics.items[i].partitions.count);
    }
    arena_fini(&arena);
    client_close(client);
    return text;
}

static const char *loopback(int port)
{
    return scratch_format("127.0.0.1:%d", port);
}

Test(serve, a_signal_stops_it_cleanly_and_removes_the_ready_file)
{
    const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct process process = start(WORDS(SERVE, "--listen", "127.0.0.1:0"), NULL);
        const char *ready = scratch_read(scratch_path("ready")).data;
        expect_text(ready, scratch_format("\"pid\":%d}", process.pid));
        const char *port = strstr(ready, "\"bootstrap_servers\":\"127.0.0.1:");
        cr_assert_not_null(port, "%s", ready);
        expect_text(metadata_at((int)strtol(strstr(port, ".1:") + 3, NULL, 10)), "broker 1 at");

        struct outcome outcome = process_end(&process, signals[i]);
        cr_expect_eq(outcome.status, 0);
        cr_expect_str_eq(outcome.output, "");
        cr_expect_neq(access(scratch_path("ready"), F_OK), 0);
        cr_expect_eq(access(scratch_path("klamm-data"), F_OK), 0);
    }
}

Test(serve, flags_shape_what_clients_see)
{
    int port = scratch_ports(2);
    struct process process =
        start(WORDS("--http=off", "--ready-file", "ready", "--listen", loopback(port),
                    "--advertise", "kafka.test:1000", "--brokers", "2", "--set", "node.id=7",
                    "--set", "num.partitions=4", "--topic", "a", "--topic",
                    "b:2:cleanup.policy=compact", "--data-dir", "x, y/z"),
              NULL);
    const char *seen = metadata_at(port + 1);
    expect_text(seen, "broker 7 at kafka.test:1000; broker 8 at kafka.test:1001;");
    expect_text(seen, "topic a 4;");
    expect_text(seen, "topic b 2;");
    cr_expect_eq(access(scratch_path("x, y/z"), F_OK), 0);
    stop(&process);
}

Test(serve, a_topic_that_exists_is_kept_with_a_warning)
{
    struct live_broker *broker = live_broker_new("--topic", "a:2");
    live_broker_stop(broker);
    broker->options.arguments = WORDS("--topic", "a:3");
    live_broker_start(broker);
    expect_text(metadata_at(broker->port), "topic a 2;");
    expect_text(live_broker_log(broker), "topic a exists with other partitions");
    live_broker_free(broker);
}

Test(serve, a_usage_error_exits_with_2_and_makes_no_directory)
{
    expect_failure(klamm_run("serve", "--lisen", "x"), 2, "did you mean --listen?");
    expect_failure(klamm_run("serve", "--listen"), 2, "must be followed by HOST:PORT");
    expect_failure(klamm_run("serve", "--listen", "localhost"), 2, "is not HOST:PORT");
    expect_failure(klamm_run("serve", "--http", "on"), 2, "HOST:PORT, or off");
    expect_failure(klamm_run("serve", "--set", "x"), 2, "is not KEY=VALUE");
    expect_failure(klamm_run("serve", "--profile", "prod"), 2, "must be one of dev, kafka");
    expect_failure(klamm_run("serve", "--brokers", "0"), 2, "from 1 to 64");
    expect_failure(klamm_run("serve", "--topic", "a:x"), 2, "is not NAME[:PARTITIONS");
    expect_failure(klamm_run("serve", "a", "b"), 2, "unexpected argument \"b\"");
    expect_failure(klamm_run("serf"), 2, "did you mean serve?");
    cr_expect_neq(access(scratch_path("klamm-data"), F_OK), 0);
}

Test(serve, any_other_failure_exits_with_1)
{
    struct live_broker *broker = live_broker_new(NULL);
    expect_failure(klamm_run(SERVE, "--listen", broker->bootstrap), 1, broker->bootstrap);
    expect_failure(klamm_run(SERVE, "--listen", "0", "--data-dir", broker->data_dir), 1,
                   broker->data_dir);
    expect_failure(klamm_run(SERVE, "--listen", "0", "--data-dir", file_with("plain", "")), 1,
                   "plain");
    expect_failure(klamm_run(SERVE, "--listen", "0", "--ready-file", "none/ready"), 1,
                   "writing the ready file none/ready");
    expect_failure(klamm_run(SERVE, "--listen", "0", "--topic", "a/b"), 1, "INVALID_TOPIC");
    expect_failure(
        klamm_run(SERVE, "--listen", "0", "--profile", "openshift-streams", "--topic", "a.b"), 1,
        "POLICY_VIOLATION");
    expect_failure(klamm_run(SERVE, "--listen", "0", "--profile", "openshift-streams-trial",
                             "--topic", "a:101"),
                   1, "POLICY_VIOLATION");
    live_broker_free(broker);
}

Test(serve, security_that_cannot_be_honoured_stops_the_start)
{
    expect_failure(klamm_run(SERVE, "--set", "listeners=SSL://127.0.0.1:0"), 1, "SSL");
    expect_failure(klamm_run(SERVE, "--set", "listeners=SASL_PLAINTEXT://127.0.0.1:0", "--set",
                             "sasl.enabled.mechanisms=GSSAPI"),
                   1, "klamm: ");
    const char *file = file_with("s.properties", "listeners=PLAINTEXT://127.0.0.1:0\n"
                                                 "authorizer.class.name=com.example.Mine\n");
    expect_failure(klamm_run(SERVE, file), 1, "s.properties:2: authorizer.class.name");
}

Test(serve, every_profile_serves)
{
    const char *const profiles[] = {"dev",          "kafka",          "openshift-streams",
                                    "ibm-standard", "ibm-enterprise", "openshift-streams-trial"};
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        struct live_broker *broker = live_broker_new("--profile", profiles[i], "--topic", "a:2");
        expect_text(metadata_at(broker->port), "topic a 2;");
        expect_text(live_broker_log(broker), scratch_format("profile %s,", profiles[i]));
        live_broker_free(broker);
    }
}

/* The keys that Kafka's stock files set in both styles. */
#define STOCK_KEYS                                                                             \
    "num.network.threads=3\nnum.io.threads=8\nsocket.send.buffer.bytes=102400\n"               \
    "socket.receive.buffer.bytes=102400\nsocket.request.max.bytes=104857600\nlog.dirs=logs\n"  \
    "num.partitions=1\nnum.recovery.threads.per.data.dir=1\n"                                  \
    "offsets.topic.replication.factor=1\ntransaction.state.log.replication.factor=1\n"         \
    "transaction.state.log.min.isr=1\nlog.retention.hours=168\nlog.segment.bytes=1073741824\n" \
    "log.retention.check.interval.ms=300000\n"

Test(serve, a_stock_kraft_file_starts)
{
    int port = scratch_ports(2);
    const char *file = file_with(
        "server.properties",
        scratch_format(STOCK_KEYS "process.roles=broker,controller\nnode.id=1\n"
                                  "controller.quorum.bootstrap.servers=localhost:9093\n"
                                  "listeners=PLAINTEXT://%s,CONTROLLER://%s\n"
                                  "inter.broker.listener.name=PLAINTEXT\n"
                                  "advertised.listeners=PLAINTEXT://localhost:9092,"
                                  "CONTROLLER://localhost:9093\n"
                                  "controller.listener.names=CONTROLLER\n"
                                  "listener.security.protocol.map=CONTROLLER:PLAINTEXT,"
                                  "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,"
                                  "SASL_SSL:SASL_SSL\n"
                                  "share.coordinator.state.topic.replication.factor=1\n"
                                  "share.coordinator.state.topic.min.isr=1\n",
                       loopback(port), loopback(port + 1)));
    struct process process = start(WORDS(SERVE, file), NULL);
    expect_text(metadata_at(port), "broker 1 at localhost:9092;");

    struct client *client;
    struct error error;
    cr_expect_eq(client_open(&(struct client_options){"127.0.0.1", port + 1}, &client, &error),
                 -ECONNREFUSED);
    stop(&process);
}

Test(serve, a_stock_zookeeper_file_starts)
{
    int port = scratch_ports(1);
    const char *file =
        file_with("server.properties", STOCK_KEYS "broker.id=0\nzookeeper.connect=localhost:2181\n"
                                                  "zookeeper.connection.timeout.ms=18000\n"
                                                  "group.initial.rebalance.delay.ms=0\n");
    struct process process = start(
        WORDS(file, "--http", "off", "--ready-file", "ready", "--listen", loopback(port)), NULL);
    expect_text(metadata_at(port), scratch_format("broker 0 at %s;", loopback(port)));
    cr_expect_eq(access(scratch_path("logs"), F_OK), 0);
    stop(&process);
}

Test(serve, the_environment_gives_listeners_topics_and_the_cluster_id)
{
    int port = scratch_ports(2);
    struct process process = start(
        WORDS(SERVE),
        WORDS(scratch_format("KAFKA_LISTENERS=INSIDE://%s,OUTSIDE://%s", loopback(port),
                             loopback(port + 1)),
              "KAFKA_CFG_ADVERTISED_LISTENERS=INSIDE://kafka:29092,OUTSIDE://localhost:19092",
              "KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
              "KAFKA_BROKER_ID=5", "KAFKA_CREATE_TOPICS=a:3:1:compact", "KAFKA_HEAP_OPTS=-Xmx1g",
              "CLUSTER_ID=MkU3OEVBNTcwNTJENDM2Qg", "KAFKA_PORT=tcp://10.0.0.1:9092"));
    cr_expect_str_eq(metadata_at(port),
                     "cluster MkU3OEVBNTcwNTJENDM2Qg; broker 5 at kafka:29092; topic a 3;");
    expect_text(metadata_at(port + 1), "broker 5 at localhost:19092;");
    stop(&process);
}

Test(help, it_goes_to_standard_output_with_status_0)
{
    expect_text(output_of(klamm_run("--help")), "--data-dir DIR");
    expect_text(output_of(klamm_run("serve", "-h")), "Usage: klamm serve [options]");
    expect_text(output_of(klamm_run("help", "config")), "Examples:");
    expect_text(output_of(klamm_run("--version")), "klamm 0.");
}
