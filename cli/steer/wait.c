/* cli/steer/wait.c: `klamm wait`. */
#include <uv.h>

#include "base/times.h"
#include "cli/commands.h"
#include "cli/remote.h"

enum { DEFAULT_TIMEOUT_MS = 30000, FIRST_PAUSE_MS = 2, LONGEST_PAUSE_MS = 100 };

static const struct command_option timeout_options[] = {
    {"timeout", "DURATION", "Then fail, and say what was seen instead. Default: 30s."},
    {0},
};

/* A container's mapped port accepts and resets until the broker behind it listens. */
static bool is_not_up_yet(const struct remote *remote, int rc)
{
    return rc == -ECONNREFUSED || rc == -ECONNRESET || rc == -EHOSTUNREACH || remote->status == 503;
}

/* A container's health check has no password, and /health needs none. */
static int ask_health(struct remote *remote, struct error *error)
{
    int rc = remote_call(remote, error, "GET", "/health");
    if (rc == 0) {
        json_object_set_new(remote->reply, "message", json_string("a broker is up"));
    }
    return rc;
}

/* `target` ends in `?` or `&`. The broker does the waiting, once it is there and lets us. */
static int await(struct remote *remote, bool awaits_start, const char *target, struct error *error)
{
    int64_t left_ms = DEFAULT_TIMEOUT_MS;
    int rc = option_duration_ms(remote->invocation, "timeout", &left_ms, error);
    if (rc < 0) {
        return rc;
    }
    int64_t deadline_ms = saturating_add(time_monotonic_ms(), left_ms);
    remote->timeout_ms = saturating_add(remote->timeout_ms, left_ms);

    for (int64_t pause_ms = FIRST_PAUSE_MS;; pause_ms = MIN(pause_ms * 2, LONGEST_PAUSE_MS)) {
        rc = remote_call(remote, error, "GET", "%stimeout_ms=%lld", target,
                         (long long)MAX(left_ms, 0));
        if (awaits_start && (remote->status == 401 || remote->status == 403)) {
            rc = ask_health(remote, error);
        }
        if (!awaits_start || !is_not_up_yet(remote, rc)) {
            return rc < 0 ? rc : remote_say(remote, error, "%s", remote_member(remote, "message"));
        }
        if (left_ms <= 0) {
            error_prefix(error, "timed out");
            return rc;
        }
        uv_sleep((unsigned)MIN(pause_ms, left_ms));
        left_ms = deadline_ms - time_monotonic_ms();
    }
}

static int ready(struct remote *remote, struct error *error)
{
    return await(remote, true, "/api/v1/wait/ready?", error);
}

static int records(struct remote *remote, struct error *error)
{
    struct str target = arena_format(&remote->arena, "/api/v1/wait/records/%s?count=%s&",
                                     remote_operand(remote, 0), remote_operand(remote, 1));
    return await(remote, false, target.data, error);
}

static int assigned(struct remote *remote, struct error *error)
{
    struct str target =
        arena_format(&remote->arena, "/api/v1/wait/assigned/%s?%s", remote_operand(remote, 0),
                     remote_query(remote, COMMAND_CHOICES("members")));
    return await(remote, false, target.data, error);
}

static int caught_up(struct remote *remote, struct error *error)
{
    struct str target =
        arena_format(&remote->arena, "/api/v1/wait/caught-up/%s?", remote_operand(remote, 0));
    return await(remote, false, target.data, error);
}

REMOTE_COMMAND(run_ready, ready)
REMOTE_COMMAND(run_records, records)
REMOTE_COMMAND(run_assigned, assigned)
REMOTE_COMMAND(run_caught_up, caught_up)

const struct command wait_ready_command = {
    .name = "wait ready",
    .summary = "Wait until klamm serves, even if it has not started yet.",
    .details = "It needs no login.",
    .options = {timeout_options, remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"After starting a container", "klamm wait ready --timeout 10s"}),
    .run = run_ready,
};

const struct command wait_records_command = {
    .name = "wait records",
    .operands = "TOPIC N",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Wait until a topic has at least N records.",
    .details = "It counts what a read_committed consumer would get from all partitions.",
    .options = {timeout_options, remote_options, output_options},
    .examples =
        COMMAND_EXAMPLES({"For an application's output", "klamm wait records invoices 100"}),
    .run = run_records,
};

const struct command wait_assigned_command = {
    .name = "wait assigned",
    .operands = "GROUP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Wait until a group is stable, and its members have fetched their partitions.",
    .details = "Records that are produced afterwards reach it, even with auto.offset.reset=latest.",
    .options = {COMMAND_OPTIONS({"members", "N", "Wait for at least this many. Default: 1."}),
                timeout_options, remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Before producing", "klamm wait assigned billing"}),
    .run = run_assigned,
};

const struct command wait_caught_up_command = {
    .name = "wait caught-up",
    .operands = "GROUP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Wait until a group has committed offsets past every record of its topics.",
    .options = {timeout_options, remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Before checking its results", "klamm wait caught-up billing"}),
    .run = run_caught_up,
};
