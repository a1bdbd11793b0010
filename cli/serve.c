/* cli/serve.c: `klamm serve`. */
#include "cli/commands.h"
#include "cli/host.h"

static void stop(struct host *host, int signal_number)
{
    (void)signal_number;
    uv_stop(&host->loop);
}

static int serve(struct setup *setup, const struct invocation *invocation, struct error *error)
{
    struct host host;
    int rc = host_open(&host, (const int[]){SIGINT, SIGTERM, 0}, stop, error);
    if (rc < 0) {
        return rc;
    }
    rc = instance_open(&host.instance, &host.loop, setup, invocation, error);
    if (rc == 0) {
        uv_run(&host.loop, UV_RUN_DEFAULT);
    }
    return host_close(&host, rc, error);
}

static int run(const struct invocation *invocation, struct error *error)
{
    const char *path = invocation->operands.count > 0 ? invocation->operands.items[0] : NULL;
    struct setup setup;
    int rc = setup_init(&setup, invocation, path, NULL, error);
    if (rc == 0) {
        rc = serve(&setup, invocation, error);
    }
    setup_fini(&setup);
    return rc;
}

const struct command serve_command = {
    .name = "serve",
    .operands = "[server.properties]",
    .max_operands = 1,
    .summary = "Run a broker until it gets SIGINT or SIGTERM.",
    .details = "A flag overrides the environment (KAFKA_* and KLAMM_*), which overrides the file, "
               "which overrides the profile. An open port means that the broker is ready.",
    .options = {setup_options, instance_options},
    .examples = COMMAND_EXAMPLES(
        {"Serve on localhost:9092, with two topics",
         "klamm serve --topic orders:3 --topic users:1:cleanup.policy=compact"},
        {"Use the settings of a Kafka broker", "klamm serve config/server.properties"},
        {"Take free ports, and say which",
         "klamm serve --listen localhost:0 --http localhost:0 --ready-file ready.json"}),
    .run = run,
};
