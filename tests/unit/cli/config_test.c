/* `klamm config`, and through it the way that files, variables and flags are read. */
#include "tests/unit/cli/expect.h"

static struct outcome config_with(const char *const *environment, const char *const *arguments)
{
    return process_run((struct command){.arguments = arguments, .environment = environment});
}

Test(config, each_source_beats_the_one_before)
{
    const char *file = file_with("s.properties", "log.retention.hours=2\nnum.partitions=2\n"
                                                 "node.id=2\nbroker.rack=file\n");
    const char *output = output_of(
        config_with(WORDS("KAFKA_NUM_PARTITIONS=3", "KAFKA_BROKER_ID=3", "KLAMM_PROFILE=kafka"),
                    WORDS("config", "--set", "node.id=4", "--profile", "ibm-standard", file)));
    expect_text(output, "\ndelete.topic.enable default true\n");
    expect_text(output, "\nmin.insync.replicas profile ibm-standard 2\n");
    expect_text(output, "\nlog.retention.ms file s.properties:1 7200000\n");
    expect_text(output, "\nbroker.rack file s.properties:4 file\n");
    expect_text(output, "\nnum.partitions environment KAFKA_NUM_PARTITIONS 3\n");
    expect_text(output, "\nnode.id flag --set 4\n");
    expect_text(output, "\noffsets.topic.num.partitions profile klamm.fit.internal.topics 1\n");
}

Test(config, changed_leaves_out_the_defaults)
{
    const char *output = output_of(klamm_run("config", "--changed", "--profile=kafka", "-o", "json",
                                             "--set", "min.insync.replicas=+02"));
    expect_text(output, "\"key\": \"min.insync.replicas\",\n \"value\": \"2\",\n"
                        " \"source\": \"flag\",\n \"origin\": \"--set\"");
    cr_expect_null(strstr(output, "\"default\""), "%s", output);
}

Test(config, a_bad_value_stops_with_its_place_and_cause)
{
    const char *file = file_with("s.properties", "# Mine.\r\nnum.partitions = many\r\n");
    expect_failure(klamm_run("config", file), 1,
                   "s.properties:2: num.partitions cannot be \"many\"");
    expect_failure(config_with(WORDS("KAFKA_NODE_ID=x"), WORDS("config")), 1,
                   "KAFKA_NODE_ID: node.id cannot be \"x\"");
    expect_failure(klamm_run("config", "--set", "num.partitions=0"), 2, "--set: num.partitions");
    expect_failure(klamm_run("config", "missing.properties"), 1,
                   "missing.properties: No such file");
}

Test(config, keys_without_effect_are_reported_once)
{
    const char *file = file_with("s.properties", "num.io.threads=8\nzookeeper.connect=zk:2181\n"
                                                 "num.partition=3\nretention.ms=1\nrack.id=a\n"
                                                 "log.dirs=a,b\n");
    struct outcome outcome = klamm_run("config", file);
    cr_expect_eq(outcome.status, 0);
    expect_text(outcome.errors, "mean nothing to klamm: num.io.threads, zookeeper.connect\n");
    expect_text(outcome.errors, "s.properties:3: unknown broker setting \"num.partition\"; did you "
                                "mean num.partitions?");
    expect_text(outcome.errors, "did you mean log.retention.ms?");
    expect_text(outcome.errors, "rack.id is read as broker.rack");
    expect_text(outcome.errors, "of log.dirs, only a is used");
}

Test(config, settings_for_one_listener_are_shown_and_secrets_are_not)
{
    const char *file =
        file_with("s.properties",
                  "listeners=SASL_PLAINTEXT://127.0.0.1:0\nssl.key.password=hunter2\n"
                  "listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN\n"
                  "listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common."
                  "security.plain.PlainLoginModule required user_ann=\"hunter2\";\n");
    const char *output = output_of(klamm_run("config", file));
    expect_text(output, "sasl_plaintext.sasl.enabled.mechanisms file s.properties:3 PLAIN\n");
    expect_text(output, "plain.sasl.jaas.config file s.properties:4 (hidden)\n");
    cr_expect_null(strstr(output, "hunter2"));
}
