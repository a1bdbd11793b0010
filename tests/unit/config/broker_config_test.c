/* Resolving the settings of a broker: the key tables, aliases, listeners and changes. */
#include "config/layers.h"
#include "config/profile.h"
#include "tests/support/process.h"
#include "tests/support/test_config.h"

/* The message, which is empty if the settings are accepted. */
static const char *refusal(const char *const *pairs)
{
    struct settings settings = test_settings_of(pairs);
    struct broker_config *config = NULL;
    struct error error = {0};
    int rc = broker_config_new(&settings, &config, &error);
    broker_config_free(config);
    settings_fini(&settings);
    return scratch_format("%s", rc < 0 ? error.message : "");
}

#define EXPECT_REFUSAL(words, ...) \
    cr_expect(strstr(refusal(WORDS(__VA_ARGS__)), words), "%s", refusal(WORDS(__VA_ARGS__)))

Test(key_tables, every_key_is_listed_once_with_help_and_a_valid_default)
{
    for (enum key_scope scope = SCOPE_TOPIC; scope <= SCOPE_BROKER; scope++) {
        struct settings seen = {0};
        struct key key;
        for (struct catalog_cursor cursor = {0}; catalog_next(NULL, scope, &cursor, &key);) {
            cr_expect_null(settings_find(&seen, str_from(key.name)), "%s twice", key.name);
            settings_put(&seen, str_from(key.name), STR(""));
            cr_expect(key.help != NULL && key.type != 0, "%s", key.name);
            struct key_value value;
            struct error error;
            cr_expect(key.fallback == NULL ||
                          key_parse(&key, str_from(key.fallback), &value, &error) == 0,
                      "%s", error.message);
        }
        settings_fini(&seen);
    }
}

Test(key_tables, every_preset_and_rule_names_a_key_that_has_an_effect)
{
    for (size_t i = 0; profiles[i] != NULL; i++) {
        struct key key;
        struct key_value value;
        struct error error;
        for (const struct preset *preset = profiles[i]->presets; preset->key != NULL; preset++) {
            cr_assert(catalog_find(NULL, SCOPE_BROKER, str_from(preset->key), &key));
            cr_expect_not(key.flags & KEY_INERT, "%s", key.name);
            cr_expect_eq(key_parse(&key, str_from(preset->value), &value, &error), 0, "%s",
                         error.message);
        }
        const struct topic_policy *policy = profiles[i]->policy;
        for (size_t r = 0; policy != NULL && policy->rules[r].key != NULL; r++) {
            cr_expect(catalog_find(NULL, SCOPE_TOPIC, str_from(policy->rules[r].key), &key));
        }
    }
}

Test(broker_config, aliases_set_their_keys_and_yield_to_them)
{
    struct broker_config *config =
        test_broker_config("dev", "broker.id=0", "log.dir=/a,/b", "rack.id=r", "log.segment.ms=7");
    cr_expect_eq(config->node_id, 0);
    cr_expect_str_eq(config->data_dir.data, "/a");
    cr_expect_str_eq(config->racks[0].data, "r");
    cr_expect_eq(config->topic_defaults.segment_ms, 7);
    broker_config_free(config);

    config = test_broker_config("dev", "broker.id=4", "node.id=5");
    cr_expect_eq(config->node_id, 5);
    broker_config_free(config);

    config = test_broker_config("dev", "broker.id=-1");
    cr_expect_eq(config->node_id, 1);
    broker_config_free(config);
}

Test(broker_config, racks_are_dealt_out_in_turn)
{
    struct broker_config *config = test_broker_config("dev", "klamm.brokers=3", "klamm.racks=a, b");
    cr_expect_str_eq(config->racks[1].data, "b");
    cr_expect_str_eq(config->racks[2].data, "a");
    broker_config_free(config);
}

Test(broker_config, internal_topics_fit_the_brokers_in_dev_only)
{
    struct broker_config *config =
        test_broker_config("dev", "klamm.brokers=2", "offsets.topic.replication.factor=3");
    cr_expect_eq(config->offsets_topic_num_partitions, 2);
    cr_expect_eq(config->offsets_topic_replication_factor, 2);
    broker_config_free(config);

    config = test_broker_config("kafka", "offsets.topic.replication.factor=3");
    cr_expect_eq(config->offsets_topic_num_partitions, 50);
    cr_expect_eq(config->offsets_topic_replication_factor, 3);
    broker_config_free(config);
}

Test(broker_config, a_bad_value_is_refused_with_what_is_allowed)
{
    EXPECT_REFUSAL("from 1 to 2147483647", "num.partitions=0");
    EXPECT_REFUSAL("from 1 to 2147483647", "num.partitions=3 # three");
    EXPECT_REFUSAL("true or false", "auto.create.topics.enable=yes");
    EXPECT_REFUSAL("num.io.threads cannot be \"many\"", "num.io.threads=many");
    EXPECT_REFUSAL("dev, kafka, openshift-streams", "klamm.profile=prod");
    EXPECT_REFUSAL("must name a directory", "log.dirs=");
    EXPECT_REFUSAL("cannot be above", "group.min.session.timeout.ms=9",
                   "group.max.session.timeout.ms=8");
}

Test(broker_config, only_dynamic_keys_change_while_running)
{
    struct broker_config *config = test_broker_config("dev", "max.connections=9");
    struct error error;
    struct settings fixed = test_settings("node.id=3");
    cr_expect_eq(broker_config_admit(config, SETTING_CLUSTER, &fixed, &error), -EROFS);

    struct settings cluster = test_settings("max.connections=5", "log.retention.ms=6");
    struct settings own = test_settings("max.connections=4");
    cr_expect_eq(broker_config_admit(config, SETTING_CLUSTER, &cluster, &error), 0);
    broker_config_update(config, &cluster, &own);
    cr_expect_eq(config->max_connections, 4);
    cr_expect_eq(config->topic_defaults.retention_ms, 6);
    broker_config_update(config, NULL, NULL);
    cr_expect_eq(config->max_connections, 9);

    settings_fini(&fixed);
    settings_fini(&cluster);
    settings_fini(&own);
    broker_config_free(config);
}

Test(listeners, each_has_its_own_address_and_controllers_have_none)
{
    struct broker_config *config = test_broker_config(
        "dev", "listeners=in://:29092, CTL://:9093,OUT://[::1]:9092",
        "advertised.listeners=OUT://[::1]:19092,IN://kafka:29092,CTL://kafka:9093",
        "listener.security.protocol.map=IN:PLAINTEXT, out:plaintext,CTL:SSL",
        "controller.listener.names=CTL");
    cr_assert_eq(config->listener_count, 2);
    cr_expect_str_eq(config->listeners[0].name.data, "IN");
    cr_expect_str_eq(config->listeners[0].host.data, "");
    cr_expect_str_eq(config->listeners[0].advertised_host.data, "kafka");
    cr_expect_str_eq(config->listeners[1].host.data, "::1");
    cr_expect_eq(config->listeners[1].port, 9092);
    cr_expect_eq(config->listeners[1].advertised_port, 19092);
    broker_config_free(config);
}

Test(listeners, mistakes_are_refused_with_their_cure)
{
    const char *map = "listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT";
    EXPECT_REFUSAL("NAME://HOST:PORT", "listeners=localhost:9092");
    EXPECT_REFUSAL("NAME://HOST:PORT", "listeners=PLAINTEXT://:65536");
    EXPECT_REFUSAL("add A:PLAINTEXT", "listeners=A://:1");
    EXPECT_REFUSAL("names A twice", "listeners=A://:1,a://:2", map);
    EXPECT_REFUSAL("share port 2", "listeners=A://:1,B://:2", map, "klamm.brokers=2");
    EXPECT_REFUSAL("pass port 65535", "listeners=A://:65535", map, "klamm.brokers=2");
    EXPECT_REFUSAL("none for clients", "listeners=CONTROLLER://:9093");
    EXPECT_REFUSAL("not among listeners", "listeners=A://:1", map, "advertised.listeners=B://b:1");
    EXPECT_REFUSAL("cannot connect", "advertised.listeners=PLAINTEXT://0.0.0.0:9092");
}
