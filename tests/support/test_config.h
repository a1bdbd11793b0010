/* tests/support/test_config.h: configs from a profile's name and "key=value" strings.
 *
 *     struct broker_config *broker = test_broker_config("dev", "num.partitions=3");
 *     struct topic_config topic = test_topic_config("kafka", "cleanup.policy=compact");
 *
 * An unknown key or a bad value fails the test. */
#ifndef TESTS_SUPPORT_TEST_CONFIG_H
#define TESTS_SUPPORT_TEST_CONFIG_H

#include "config/broker_config.h"

/* Release with broker_config_free. */
#define test_broker_config(...) test_broker_config_of((const char *const[]){__VA_ARGS__, NULL})
#define test_topic_config(...) test_topic_config_of((const char *const[]){__VA_ARGS__, NULL})

/* Takes no profile, and checks nothing. Release with settings_fini. */
#define test_settings(...) test_settings_of((const char *const[]){__VA_ARGS__, NULL})

/* The same, from arrays that end in NULL. */
struct broker_config *test_broker_config_of(const char *const *profile_and_pairs);
struct topic_config test_topic_config_of(const char *const *profile_and_pairs);
struct settings test_settings_of(const char *const *pairs);

#endif
