/* cli/steer/reports.c: `klamm hints`, `klamm clients` and `klamm usage`, which print one table. */
#include "cli/commands.h"
#include "cli/remote.h"

static int hints(struct remote *remote, struct error *error)
{
    bool clears = option_given(remote->invocation, "clear");
    int rc = remote_call(remote, error, clears ? "DELETE" : "GET", "/api/v1/hints");
    return rc < 0 ? rc
                  : remote_print(
                        remote, "hints",
                        REMOTE_COLUMNS({"KIND", "kind"}, {"TIMES", "count"}, {"HINT", "message"}),
                        error);
}

static int clients(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/clients");
    return rc < 0 ? rc
                  : remote_print(remote, "clients",
                                 REMOTE_COLUMNS(
                                     {"CONNECTION", "connection"}, {"CLIENT-ID", "client_id"},
                                     {"SOFTWARE", "software_name"}, {"VERSION", "software_version"},
                                     {"ADDRESS", "address"}, {"PRINCIPAL", "principal"},
                                     {"BROKER", "broker"}, {"REQUESTS", "requests"}),
                                 error);
}

static int usage(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/usage");
    return rc < 0
               ? rc
               : remote_print(remote, "days",
                              REMOTE_COLUMNS({"DATE", "date"}, {"TOPICS", "peak_topics"},
                                             {"PARTITIONS", "peak_partitions"},
                                             {"MESSAGES-IN", "messages_in"},
                                             {"MESSAGES-OUT", "messages_out"},
                                             {"UNITS-IN", "units_in"}, {"UNITS-OUT", "units_out"}),
                              error);
}

REMOTE_COMMAND(run_hints, hints)
REMOTE_COMMAND(run_clients, clients)
REMOTE_COMMAND(run_usage, usage)

const struct command hints_command = {
    .name = "hints",
    .summary = "Show why clients are stuck, as far as the broker can tell.",
    .options = {COMMAND_OPTIONS({"clear", NULL, "Forget them, after showing them."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"When a test hangs", "klamm hints"}),
    .run = run_hints,
};

const struct command clients_command = {
    .name = "clients",
    .summary = "Show the open Kafka connections, with each client's software and version.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"See who is connected", "klamm clients"}),
    .run = run_clients,
};

const struct command usage_command = {
    .name = "usage",
    .summary = "Show each day's peak of topics and partitions, and its messages in and out.",
    .details = "Days are in UTC. A message is one billing unit for each started 64 KiB of its key, "
               "value and headers. Messages out are the offsets that fetches cover, which is too "
               "many where transactions or compaction have left offsets without a message.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Estimate a hosted service's bill", "klamm usage"}),
    .run = run_usage,
};
