/* tests/support/test_config.c: configs from a profile's name and "key=value" strings. */
#include "tests/support/test_config.h"

#include <criterion/criterion.h>

#include "config/catalog.h"
#include "config/security.h"

struct settings test_settings_of(const char *const *pairs)
{
    struct settings settings = {0};
    for (; *pairs != NULL; pairs++) {
        struct setting setting = {.source = SETTING_FLAG};
        cr_assert(setting_split(str_from(*pairs), &setting.key, &setting.value),
                  "\"%s\" is not KEY=VALUE", *pairs);
        settings_add(&settings, setting);
    }
    return settings;
}

struct broker_config *test_broker_config_of(const char *const *profile_and_pairs)
{
    struct settings fixed = test_settings_of(profile_and_pairs + 1);
    settings_add(&fixed, (struct setting){STR("klamm.profile"), str_from(profile_and_pairs[0]),
                                          SETTING_FLAG});
    struct broker_config *config = NULL;
    struct error error = {0};
    cr_assert_eq(broker_config_new(&fixed, &config, &error), 0, "%s", error.message);
    for (size_t i = 0; i < fixed.count; i++) {
        struct key key;
        cr_assert(security_reads(config, fixed.items[i].key) ||
                      catalog_require(config, SCOPE_BROKER, fixed.items[i].key, &key, &error) == 0,
                  "%s", error.message);
    }
    settings_fini(&fixed);
    return config;
}

struct topic_config test_topic_config_of(const char *const *profile_and_pairs)
{
    struct broker_config *broker = test_broker_config(profile_and_pairs[0]);
    struct settings overrides = test_settings_of(profile_and_pairs + 1);
    struct error error = {0};
    cr_assert_eq(topic_config_admit(broker, NULL, &overrides, &error), 0, "%s", error.message);
    struct topic_config topic = topic_config_resolve(broker, &overrides);
    settings_fini(&overrides);
    broker_config_free(broker);
    return topic;
}
