/* `klamm topic`. */
#include "tests/unit/cli/daily.h"

DAILY_SUITE(daily_topic);

Test(daily_topic, it_is_created_listed_described_and_deleted)
{
    output_of(klamm("topic", "create", topic, "--partitions", "3", "--replicas", "1",
                    "--retention-bytes", "-1", "--cleanup-policy", "compact,delete", "--config",
                    "segment.ms=5", "-c", "segment.ms=600000"));
    output_of(feed("a:1\nb:2\n", "produce", topic, "--key-separator", ":", "-p", "2"));
    expect_text(output_of(klamm("topic", "list")), scratch_format("\n%s 3 1 2\n", topic));
    expect_text(output_of(klamm("topic", "list", "-o", "json")),
                "\"partition_count\": 3,\n \"replication_factor\": 1,\n \"records\": 2\n");

    const char *described = output_of(klamm("topic", "describe", "--name", topic));
    expect_text(described, " 0 2\n\nCONFIG VALUE FROM\ncleanup.policy compact,delete topic\n"
                           "retention.bytes -1 topic\nsegment.ms 600000 topic\n");
    expect_text(output_of(klamm("topic", "describe", topic, "--all-configs")),
                "\nmax.message.bytes 1048588 default\n");

    expect_failure(klamm("topic", "create", topic), 1, "TOPIC_ALREADY_EXISTS");
    expect_text(output_of(klamm("topic", "create", topic, "--if-not-exists")), "exists already");
    expect_text(output_of(klamm("topic", "delete", topic, "-o", "json")), "\"deleted\": true");
    expect_failure(klamm("topic", "describe", topic), 1, "does not exist");
    expect_failure(klamm("topic", "delete", topic), 1, "does not exist");
    output_of(klamm("topic", "delete", topic, "--if-exists"));
}

Test(daily_topic, an_update_changes_only_what_it_names)
{
    output_of(klamm("topic", "create", topic, "-c", "flush.ms=9", "-c", "segment.ms=600000"));
    output_of(klamm("kafka", "topic", "update", "--name", topic, "--retention-ms", "704800000"));
    output_of(klamm("topic", "update", topic, "--partitions", "2", "--delete-config", "flush.ms"));
    AWAIT_OUTPUT(
        "\"configs\": {\n \"retention.ms\": \"704800000\",\n \"segment.ms\": \"600000\"\n }",
        "topic", "describe", topic, "-o", "json");

    output_of(klamm("topic", "update", topic, "--partitions", "2"));
    expect_failure(klamm("topic", "update", topic, "--partitions", "1"), 1, "INVALID_PARTITIONS");
    expect_failure(klamm("topic", "update", topic, "--partitions", "5", "-c", "retention.ms=soon"),
                   1, "INVALID_CONFIG");
    expect_text(output_of(klamm("topic", "describe", topic)), scratch_format("%s 2 1 0\n", topic));
}

Test(daily_topic, truncation_keeps_the_offsets)
{
    output_of(klamm("topic", "create", topic, "--partitions", "2"));
    output_of(feed("a\nb\nc\n", "produce", topic, "-p", "0"));
    output_of(feed("d\n", "produce", topic, "-p", "1"));
    output_of(klamm("topic", "truncate", topic, "-p", "0", "--before-offset", "2"));
    cr_expect_str_eq(output_of(klamm("consume", topic, "-e", "-p", "0")), "c\n");
    cr_expect_str_eq(output_of(klamm("consume", topic, "-e", "-p", "1")), "d\n");
    expect_text(output_of(klamm("topic", "truncate", topic, "-o", "json")),
                "\"start_offset\": 3,\n \"end_offset\": 3");
    cr_expect_str_eq(output_of(klamm("consume", topic, "-e")), "");

    output_of(klamm("topic", "create", group, "--cleanup-policy", "compact"));
    expect_failure(klamm("topic", "truncate", group), 1, "cleanup.policy must include delete");
}

Test(daily_topic, mistakes_are_named)
{
    expect_failure(klamm("topic"), 2, "one of list, describe, create");
    expect_failure(klamm("topic", "create"), 2, "name one topic");
    expect_failure(klamm("topic", "create", topic, "--name", topic), 2, "name one topic");
    expect_failure(klamm("topic", "create", topic, "-c", "x"), 2, "must be KEY=VALUE");
    expect_failure(klamm("topic", "create", topic, "--partitions", "0"), 2, "from 1 to");
    expect_failure(klamm("topic", "create", "a b"), 1, "INVALID_TOPIC");
    expect_failure(klamm("topic", "update", topic), 2, "say what to change");
    expect_failure(klamm("topic", "update", topic, "--partitions", "2"), 1, "does not exist");
}

Test(session, the_first_bootstrap_server_that_answers_is_used)
{
    struct live_broker *broker = live_broker_new("--topic", "a");
    const char *closed = scratch_format("127.0.0.1:%d", scratch_ports(1));
    expect_text(
        output_of(klamm_run("topic", "list", "-b",
                            scratch_format("%s, PLAINTEXT://%s", closed, broker->bootstrap))),
        "\na 1 1 0\n");
    expect_failure(klamm_run("topic", "list", "-b", closed), 1, "start a broker with klamm serve");
    expect_failure(klamm_run("topic", "list", "-b", "a:b"), 2, "is not HOST:PORT");
    live_broker_free(broker);
}

Test(session, a_wrong_advertised_address_is_named_as_the_cause)
{
    const char *closed = scratch_format("127.0.0.1:%d", scratch_ports(1));
    struct live_broker *broker = live_broker_new("--topic", "a", "--advertise", closed);
    expect_failure(klamm_run("consume", "a", "-b", broker->bootstrap, "--request-timeout", "1s"), 1,
                   "reaching broker 1 at the address that it advertises");
    live_broker_free(broker);
}
