/* cli/steer/trace.c: `klamm trace`. */
#include <time.h>

#include "cli/commands.h"
#include "cli/remote.h"

enum { ENOUGH = 1 };

struct tracing {
    bool is_json;
    int64_t lines_left; /* Negative for no limit. */
    struct buffer out;
};

static const char *text_of(const json_t *line, const char *name)
{
    const char *text = json_string_value(json_object_get(line, name));
    return text != NULL ? text : "";
}

static long long number_of(const json_t *line, const char *name)
{
    return json_integer_value(json_object_get(line, name));
}

static void describe(struct buffer *out, const json_t *line)
{
    time_t seconds = (time_t)(number_of(line, "time_ms") / 1000);
    struct tm parts = {0};
    (void)localtime_r(&seconds, &parts);
    buffer_format(out, "%02d:%02d:%02d.%03lld %s #%lld %s v%lld %s %lld", parts.tm_hour,
                  parts.tm_min, parts.tm_sec, number_of(line, "time_ms") % 1000,
                  text_of(line, "client_id"), number_of(line, "connection"), text_of(line, "api"),
                  number_of(line, "version"), text_of(line, "type"),
                  number_of(line, "correlation_id"));

    const json_t *topics = json_object_get(line, "topics");
    for (size_t i = 0; i < json_array_size(topics); i++) {
        const char *name = json_string_value(json_array_get(topics, i));
        buffer_format(out, "%s%s", i == 0 ? " on " : ",", name != NULL ? name : "");
    }
    if (json_object_get(line, "duration_us") != NULL) {
        buffer_format(out, " after %.3f ms", (double)number_of(line, "duration_us") / 1000);
    }
    if (json_object_get(line, "fault") != NULL) {
        buffer_format(out, " (fault %lld)", number_of(line, "fault"));
    }
    char *message = json_dumps(json_object_get(line, "message"), JSON_COMPACT);
    buffer_format(out, " %s", message != NULL ? message : text_of(line, "reason"));
    free(message);
}

static int on_line(void *context, struct str text, const json_t *line, struct error *error)
{
    struct tracing *tracing = context;
    if (strcmp(text_of(line, "type"), "start") == 0) {
        output_note("tracing");
        return 0;
    }
    if (strcmp(text_of(line, "type"), "dropped") == 0) {
        output_note("%lld lines were dropped, as they came faster than they were read",
                    number_of(line, "count"));
        return 0;
    }
    if (tracing->is_json) {
        buffer_append(&tracing->out, text.data, text.size);
    } else {
        struct buffer plain = {0};
        describe(&plain, line);
        output_escape(&tracing->out, buffer_str(&plain));
        buffer_fini(&plain);
    }
    buffer_append(&tracing->out, "\n", 1);
    int rc = output_flush(&tracing->out, error);
    return rc == 0 && --tracing->lines_left == 0 ? ENOUGH : rc;
}

static int trace(struct remote *remote, struct error *error)
{
    struct tracing tracing = {output_is_json(remote->invocation), -1};
    int rc = option_integer(remote->invocation, "count", 1, INT64_MAX, &tracing.lines_left, error);
    if (rc < 0) {
        return rc;
    }
    const char *query = remote_query(remote, COMMAND_CHOICES("api", "client-id", "topic", "group"));
    remote->timeout_ms = 0;
    rc = remote_stream(remote, arena_format(&remote->arena, "/api/v1/trace?%s", query).data,
                       on_line, &tracing, error);
    buffer_fini(&tracing.out);
    return MIN(rc, 0);
}

REMOTE_COMMAND(run, trace)

const struct command trace_command = {
    .name = "trace",
    .summary = "Print decoded requests and responses as they happen.",
    .details = "Passwords and the values of settings are hidden, and records show only their size "
               "and their batches' headers. It says \"tracing\" on standard error once it is on.",
    .options = {COMMAND_OPTIONS({"api", "NAME", "Only this API, such as produce or offset-commit."},
                                {"client-id", "ID", "Only this client."},
                                {"topic", "NAME", "Only what is about this topic."},
                                {"group", "ID", "Only what is about this group."},
                                {"count", "N", "Stop after this many lines."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES(
        {"Follow a rebalance", "klamm trace --group billing"},
        {"Keep what is produced", "klamm trace --api produce --output json > trace.jsonl"}),
    .run = run,
};
