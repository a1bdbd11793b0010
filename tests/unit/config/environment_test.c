/* The variables of the container images, and the two notations for topics. */
#include "config/environment.h"
#include "tests/support/process.h"

static const char *show_settings(const struct settings *settings)
{
    const char *text = "";
    for (size_t i = 0; i < settings->count; i++) {
        text = scratch_format("%s%s=%s;", text, settings->items[i].key.data,
                              settings->items[i].value.data);
    }
    return text;
}

static const char *show_topics(struct topic_specs *topics)
{
    const char *text = "";
    for (size_t i = 0; i < topics->count; i++) {
        const struct topic_spec *spec = &topics->items[i];
        text = scratch_format("%s%s(%d %d %s)", text, spec->name.data, spec->partition_count,
                              spec->replication_factor, show_settings(&spec->settings));
    }
    topic_specs_fini(topics);
    return text;
}

static const char *read_variables(const char *const *variables)
{
    struct settings settings = {0};
    struct topic_specs topics = {0};
    struct error error;
    int rc = environment_read(variables, &settings, &topics, &error);
    const char *text = scratch_format("%s%s", show_settings(&settings), show_topics(&topics));
    settings_fini(&settings);
    return rc < 0 ? scratch_format("%s", error.message) : text;
}

#define EXPECT(expected, ...) cr_expect_str_eq(read_variables(WORDS(__VA_ARGS__)), expected)

Test(environment, underscores_spell_dots_underscores_and_dashes)
{
    EXPECT("num.partitions=3;", "KAFKA_NUM_PARTITIONS=3");
    EXPECT("a_b-c.d=x=y;", "KAFKA_A__B___C_D=x=y");
    EXPECT("klamm.profile=kafka;", "KLAMM_PROFILE=kafka");
    EXPECT("klamm.brokers=3;", "KLAMM_BROKERS=3");
    EXPECT("klamm.cluster.id=abc;", "CLUSTER_ID=abc");
    EXPECT("klamm.cluster.id=abc;", "KAFKA_KRAFT_CLUSTER_ID=abc");
}

Test(environment, bitnamis_spelling_wins_in_either_order)
{
    EXPECT("node.id=2;", "KAFKA_CFG_NODE_ID=2", "KAFKA_NODE_ID=1");
    EXPECT("node.id=2;", "KAFKA_NODE_ID=1", "KAFKA_CFG_NODE_ID=2");
}

Test(environment, variables_for_others_are_passed_over)
{
    EXPECT("", "PATH=/bin", "KAFKA_BOOTSTRAP_SERVERS=a:1", "KAFKA_BROKERS=a:1", "KAFKA_HOME=/opt",
           "KAFKA_PORT=tcp://10.0.0.1:9092", "KAFKA_PORT_9092_TCP_ADDR=10.0.0.1",
           "KAFKA_SERVICE_HOST=10.0.0.1", "KAFKA_HEADLESS_SERVICE_PORT=9092",
           "KLAMM_PORT=tcp://10.0.0.1:9092", "KLAMM_URL=http://localhost:8081", "KAFKA_NODE_ID=");
}

Test(environment, topics_are_listed_as_for_the_wurstmeister_image)
{
    EXPECT("a(1 3 )b(2 1 cleanup.policy=compact;)", "KAFKA_CREATE_TOPICS=a:1:3, b:2:1:compact,");
    EXPECT("a(1 1 cleanup.policy=compact,delete;)b(-1 -1 )",
           "KAFKA_CREATE_TOPICS=a:1:1:compact,delete,b");
    EXPECT("a(1 1 )b(2 1 )", "KAFKA_CREATE_TOPICS=a:1:1\nb:2:1\n",
           "KAFKA_CREATE_TOPICS_SEPARATOR=$'\\n'");
    EXPECT("KAFKA_CREATE_TOPICS: \"a:0:1\" is not NAME:PARTITIONS:REPLICAS[:POLICY]",
           "KAFKA_CREATE_TOPICS=a:0:1");
}

Test(topic_spec, a_value_may_hold_commas_and_colons)
{
    static const char *const cases[][2] = {
        {"a", "a(-1 -1 )"},
        {"a:3", "a(3 -1 )"},
        {"a::retention.ms=5", "a(-1 -1 retention.ms=5;)"},
        {"a:1:cleanup.policy=compact,delete:x=0:1", "a(1 -1 cleanup.policy=compact,delete;x=0:1;)"},
        {"a:1:x=1,y=2", "a(1 -1 x=1;y=2;)"},
        {"", NULL},
        {"a:0", NULL},
        {"a:three", NULL},
        {"a:1:compact", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct topic_specs topics = {0};
        struct error error;
        int rc = topic_specs_add(&topics, str_from(cases[i][0]), &error);
        const char *shown = show_topics(&topics);
        cr_expect(cases[i][1] == NULL ? rc == -EINVAL : rc == 0 && !strcmp(shown, cases[i][1]),
                  "%s gave %d, %s", cases[i][0], rc, shown);
    }
}
