/* See daily.h. */
#include "tests/unit/cli/daily.h"

#include "base/random.h"

const char *daily_bootstrap;
const char *topic;
const char *group;

static struct live_broker *broker;
static const char *environment[2];

void daily_init(void)
{
    daily_bootstrap = getenv("DAILY_BOOTSTRAP");
    if (daily_bootstrap == NULL) {
        broker = live_broker_open((struct live_broker_options){.brokers = 3});
        daily_bootstrap = broker->bootstrap;
    }
    environment[0] = scratch_format("KAFKA_BOOTSTRAP_SERVERS=%s", daily_bootstrap);
    unsigned id = (unsigned)random_from_system().state;
    topic = scratch_format("topic-%08x", id);
    group = scratch_format("group-%08x", id);
}

void daily_fini(void)
{
    if (broker != NULL) {
        live_broker_free(broker);
    }
}

struct command daily_command(const char *input, const char *const *arguments)
{
    return (struct command){.arguments = arguments, .environment = environment, .input = input};
}
