/* cli/steer/time.c: `klamm clock advance` and `klamm topic compact`, which bring on what time
 * would.
 */
#include "base/times.h"
#include "cli/commands.h"
#include "cli/remote.h"

static int advance(struct remote *remote, struct error *error)
{
    const char *text = remote->invocation->operands.items[0];
    int64_t by_ms;
    if (!duration_parse(str_from(text), &by_ms)) {
        return usage_error(error, "\"%s\" is not a duration such as 90s, 2h30m or 8d", text);
    }
    json_begin_object(&remote->json, NULL);
    json_put_int(&remote->json, "by_ms", by_ms);
    json_end_object(&remote->json);
    remote->timeout_ms = 0;
    int rc = remote_call(remote, error, "POST", "/api/v1/clock/advance");
    return rc < 0 ? rc : remote_say(remote, error, "Advanced the clock by %s.", text);
}

static int compact(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    const char *name = option_value(invocation, "name");
    if ((name != NULL) == (invocation->operands.count > 0)) {
        return usage_error(error, "give the topic's name, once");
    }
    remote->timeout_ms = 0;
    int rc = remote_call(remote, error, "POST", "/api/v1/topics/%s/compact",
                         name != NULL ? remote_quote(remote, name) : remote_operand(remote, 0));
    return rc < 0
               ? rc
               : remote_say(remote, error, "Compacted topic %s from %s to %s bytes.",
                            remote_member(remote, "topic"), remote_member(remote, "bytes_before"),
                            remote_member(remote, "bytes_after"));
}

REMOTE_COMMAND(run_advance, advance)
REMOTE_COMMAND(run_compact, compact)

const struct command clock_advance_command = {
    .name = "clock advance",
    .operands = "DURATION",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Move the broker's clock, and wait for all that falls due.",
    .details = "Segments roll, retention and compaction run, offsets expire and transactions time "
               "out. Live group members stay, and records that come later are not aged.",
    .options = {remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Pass the default retention", "klamm clock advance 8d"}),
    .run = run_advance,
};

const struct command topic_compact_command = {
    .name = "topic compact",
    .operands = "[NAME]",
    .max_operands = 1,
    .summary = "Roll and compact a topic now. Needs klamm.",
    .details = "Tombstones stay for delete.retention.ms; klamm clock advance removes them.",
    .options = {COMMAND_OPTIONS({"name", "NAME", "The topic, in place of the operand."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Keep each key's latest value", "klamm topic compact users"}),
    .run = run_compact,
};
