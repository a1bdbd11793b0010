/* For the tests of the daily commands, which must pass against any Kafka.
 *
 * Each test of a suite whose name starts with "daily" gets a klamm of three brokers, unless the
 * variable DAILY_BOOTSTRAP names a broker to share. So its topics and groups have names of its own.
 */
#ifndef TESTS_UNIT_CLI_DAILY_H
#define TESTS_UNIT_CLI_DAILY_H

#include "tests/unit/cli/expect.h"

#define DAILY_SUITE(name) TestSuite(name, .init = daily_init, .fini = daily_fini)

void daily_init(void);
void daily_fini(void);

extern const char *daily_bootstrap;
extern const char *topic; /* Nothing of either name exists at the start. */
extern const char *group;

#define feed(input, ...) process_run(daily_command(input, WORDS(__VA_ARGS__)))
#define klamm(...) feed(NULL, __VA_ARGS__)
#define klamm_start(...) process_start(daily_command(NULL, WORDS(__VA_ARGS__)))

struct command daily_command(const char *input, const char *const *arguments);

/* Runs a command until its output, squeezed, has the text: Kafka applies some changes late. */
#define AWAIT_OUTPUT(text, ...)                                      \
    AWAIT(strstr(squeezed(klamm(__VA_ARGS__).output), text) != NULL, \
          "\"%s\" is missing from:\n%s", text, klamm(__VA_ARGS__).output)

#endif
