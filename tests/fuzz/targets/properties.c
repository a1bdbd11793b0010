/* A properties file, or with an odd first byte the environment, and the configuration that it
 * gives. A refusal must have words. */
#include "config/properties.h"
#include "config/broker_config.h"
#include "config/environment.h"
#include "tests/fuzz/fuzz.h"

static int read_environment(struct bytes input, struct settings *settings, struct error *error)
{
    VEC(const char *) variables = {0};
    struct topic_specs topics = {0};
    struct buffer copy = {0};

    buffer_append(&copy, input.data, input.size);
    put_byte(&copy, 0);
    for (size_t at = 0; at < copy.size; at += strlen(VEC_LAST(&variables)) + 1) {
        VEC_PUSH(&variables, (const char *)copy.data + at);
    }
    VEC_PUSH(&variables, NULL);
    int rc = environment_read(variables.items, settings, &topics, error);
    topic_specs_fini(&topics);
    VEC_FINI(&variables);
    buffer_fini(&copy);
    return rc;
}

void fuzz_one(struct bytes input)
{
    struct settings settings = {0};
    struct broker_config *config;
    struct error error = {0};

    int rc = take_byte(&input) % 2 == 0 ? properties_parse(input, "fuzz", &settings, &error)
                                        : read_environment(input, &settings, &error);
    if (rc == 0 && (rc = broker_config_new(&settings, &config, &error)) == 0) {
        broker_config_free(config);
    }
    ASSERT(rc == 0 || error.message[0] != '\0');
    settings_fini(&settings);
}

void fuzz_write_seeds(void)
{
    const struct bytes seeds[] = {
        BYTES("\0# comment\r\nnum.partitions = 3\r\nlog.dirs: /a,\\\n  /b\n! other\nnode.id 4\n"),
        BYTES("\0\xef\xbb\xbf"
              "broker.rack=\\u00e9\\ud83d\\ude00\\t\nlog.retention.hours=1\nklamm.brokers=3\n"),
        BYTES("\0\xff\xfe"
              "a\0=\0b\0\n\0"),
        BYTES("\0listeners=A://:9092,B://[::1]:0,CONTROLLER://:9093\n"
              "advertised.listeners=A://host:1\ncontroller.listener.names=CONTROLLER\n"
              "listener.security.protocol.map=A:PLAINTEXT,B:SASL_SSL,CONTROLLER:PLAINTEXT\n"),
        BYTES("\0klamm.profile=kafka\nlog.cleanup.policy=compact,delete\n"
              "log.cleaner.min.cleanable.ratio=0.5\nauto.create.topics.enable=TRUE\n"),
        BYTES("\1KAFKA_CFG_NUM_PARTITIONS=2\0KAFKA_CREATE_TOPICS=a:1:1,b:2:1:compact\0"
              "KAFKA_PORT=tcp://host:1\0KAFKA_A__B___C=1\0CLUSTER_ID=x"),
    };
    struct buffer seed = {0};

    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        buffer_append(&seed, seeds[i].data, seeds[i].size);
        fuzz_seed(&seed);
    }
}
