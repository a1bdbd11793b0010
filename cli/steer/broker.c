/* cli/steer/broker.c: `klamm broker`, which shows and steers the simulated brokers. */
#include <uv.h>

#include "cli/commands.h"
#include "cli/remote.h"

enum { DEFAULT_DOWNTIME_MS = 1000, DEFAULT_INTERVAL_MS = 1000 };

static const struct remote_column columns[] = {
    {"ID", "id"},
    {"STATE", "state"},
    {"ADDRESS", "address"},
    {"RACK", "rack"},
    {"CONTROLLER", "controller"},
    {"LEADERS", "leaders"},
    {"REPLICAS", "replicas"},
    {"IN-SYNC", "in_sync"},
    {0},
};

static int list(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/api/v1/brokers");
    return rc < 0 ? rc : remote_print(remote, "brokers", columns, error);
}

static int say_state(struct remote *remote, struct error *error)
{
    return remote_say(remote, error, "Broker %s is %s.", remote_member(remote, "id"),
                      remote_member(remote, "state"));
}

/* The command's verb is also the route's. */
static int steer(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    int rc = remote_call(remote, error, "POST", "/api/v1/brokers/%s/%s", remote_operand(remote, 0),
                         strchr(invocation->command->name, ' ') + 1);
    return rc < 0 ? rc : say_state(remote, error);
}

static int restart_one(struct remote *remote, const char *id, int64_t downtime_ms,
                       struct error *error)
{
    json_begin_object(&remote->json, NULL);
    json_put_int(&remote->json, "downtime_ms", downtime_ms);
    json_end_object(&remote->json);
    return remote_call(remote, error, "POST", "/api/v1/brokers/%s/restart",
                       remote_quote(remote, id));
}

static int restart_each(struct remote *remote, int64_t downtime_ms, struct error *error)
{
    int64_t interval_ms = DEFAULT_INTERVAL_MS;
    int rc = option_duration_ms(remote->invocation, "interval", &interval_ms, error);
    rc = rc < 0 ? rc : remote_call(remote, error, "GET", "/api/v1/brokers");
    if (rc < 0) {
        return rc;
    }
    json_t *brokers = json_incref(json_object_get(remote->reply, "brokers"));
    for (size_t i = 0; rc == 0 && i < json_array_size(brokers); i++) {
        const char *id = remote_text(remote, json_object_get(json_array_get(brokers, i), "id"));
        uv_sleep(i > 0 ? (unsigned)MIN(interval_ms, INT32_MAX) : 0);
        output_note("restarting broker %s", id);
        rc = restart_one(remote, id, downtime_ms, error);
    }
    json_decref(brokers);
    return rc < 0 ? rc : list(remote, error);
}

static int restart(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    bool is_rolling = option_given(invocation, "rolling");
    if (is_rolling == (invocation->operands.count > 0)) {
        return usage_error(error, "give either a broker's ID or --rolling");
    }
    if (!is_rolling && option_given(invocation, "interval")) {
        return usage_error(error, "--interval needs --rolling");
    }
    int64_t downtime_ms = DEFAULT_DOWNTIME_MS;
    int rc = option_duration_ms(invocation, "downtime", &downtime_ms, error);
    if (rc < 0) {
        return rc;
    }
    remote->timeout_ms = saturating_add(remote->timeout_ms, downtime_ms);
    if (is_rolling) {
        return restart_each(remote, downtime_ms, error);
    }
    rc = restart_one(remote, invocation->operands.items[0], downtime_ms, error);
    return rc < 0 ? rc : say_state(remote, error);
}

REMOTE_COMMAND(run_list, list)
REMOTE_COMMAND(run_steer, steer)
REMOTE_COMMAND(run_restart, restart)

const struct command broker_list_command = {
    .name = "broker list",
    .summary = "Show the brokers, and how many partitions each leads and holds.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"List the brokers", "klamm broker list"}),
    .run = run_list,
};

const struct command broker_stop_command = {
    .name = "broker stop",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Stop a broker.",
    .details = "Its ports close, its connections drop, and what it leads and coordinates moves to "
               "replicas that are in sync. With one broker, this is an outage.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Take broker 2 away", "klamm broker stop 2"}),
    .run = run_steer,
};

const struct command broker_start_command = {
    .name = "broker start",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Start a stopped broker.",
    .details = "It listens on the same ports, catches up and rejoins the in-sync sets.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Bring broker 2 back", "klamm broker start 2"}),
    .run = run_steer,
};

const struct command broker_pause_command = {
    .name = "broker pause",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Make a broker stop replicating, while it stays up.",
    .details = "As a follower it holds back the high watermark, until replica.lag.time.max.ms "
               "drops it from the in-sync set.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Make writes with acks=all wait", "klamm broker pause 3"}),
    .run = run_steer,
};

const struct command broker_resume_command = {
    .name = "broker resume",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Let a paused broker replicate again.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Let broker 3 catch up", "klamm broker resume 3"}),
    .run = run_steer,
};

const struct command broker_restart_command = {
    .name = "broker restart",
    .operands = "[ID]",
    .max_operands = 1,
    .summary = "Stop a broker and start it again, or each in turn.",
    .options = {COMMAND_OPTIONS(
                    {"rolling", NULL, "Restart every broker, one after the other."},
                    {"downtime", "DURATION", "How long a broker stays stopped. Default: 1s."},
                    {"interval", "DURATION",
                     "With --rolling, the time from one start to the next stop. Default: 1s."}),
                remote_options, output_options},
    .examples =
        COMMAND_EXAMPLES({"An outage of ten seconds", "klamm broker restart 1 --downtime 10s"},
                         {"As in an upgrade", "klamm broker restart --rolling"}),
    .run = run_restart,
};
