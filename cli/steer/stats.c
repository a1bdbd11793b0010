/* cli/steer/stats.c: `klamm stats`. */
#include "cli/steer/stats.h"

#include "broker/control/stats.h"
#include "cli/commands.h"
#include "cli/remote.h"

enum { DEFAULT_INTERVAL_MS = 1000 };

static double figure(const json_t *client, const char *part, const char *name)
{
    return json_number_value(json_object_get(json_object_get(client, part), name));
}

static void add_row(struct table *table, const json_t *client, const char *part, const char *role)
{
    const char *id = json_string_value(json_object_get(client, "client_id"));
    table_add(table, "%s", id != NULL ? id : "");
    table_add(table, "%s", role);
    table_add(table, "%.0f", figure(client, part, "records"));
    table_add(table, "%.0f", figure(client, part, "records_per_second"));
    table_add(table, "%.2f", figure(client, part, "bytes_per_second") / 1e6);
    if (figure(client, part, "batches") > 0) {
        table_add(table, "%.1f", figure(client, part, "records_per_batch"));
        table_add(table, "%.0f", figure(client, part, "bytes_per_batch"));
        table_add(table, "%.2f", figure(client, part, "compression_ratio"));
    } else {
        for (int i = 0; i < 3; i++) {
            table_add(table, "-");
        }
    }
    table_add(table, "%.1f/%.0f", figure(client, "in_flight", "mean"),
              figure(client, "in_flight", "max"));
    table_add(table, "%.0f/%.0f", figure(client, "service_us", "p50"),
              figure(client, "service_us", "p99"));
}

static void tabulate(const json_t *stats, struct buffer *out)
{
    struct table table = table_with(COLUMNS("CLIENT-ID", "ROLE", "RECORDS", "RECORDS/S", "MB/S",
                                            "RECORDS/BATCH", "BYTES/BATCH", "COMPRESSION",
                                            "IN-FLIGHT(MEAN/MAX)", "SERVICE-US(P50/P99)"));
    const json_t *clients = json_object_get(stats, "clients");
    for (size_t i = 0; i < json_array_size(clients); i++) {
        const json_t *client = json_array_get(clients, i);
        bool fetches = figure(client, "fetched", "bytes") > 0;
        bool produces = figure(client, "produced", "bytes") > 0;
        if (produces) {
            add_row(&table, client, "produced", "produce");
        }
        if (fetches || !produces) {
            add_row(&table, client, "fetched", fetches ? "fetch" : "");
        }
    }
    table_finish(&table, out);
    buffer_format(out, "The broker's loop was busy for %.0f%% of %.1f s.\n",
                  json_number_value(json_object_get(stats, "busy")) * 100,
                  json_number_value(json_object_get(stats, "active_ms")) / 1000);
}

void stats_report(const struct broker *broker, struct buffer *out)
{
    struct buffer text = {0};
    stats_write(&(struct json){.out = &text}, broker->control, NULL);
    json_t *stats = json_loads(buffer_text(&text), JSON_ALLOW_NUL, NULL);
    tabulate(stats, out);
    json_decref(stats);
    buffer_fini(&text);
}

static int print(struct remote *remote, bool is_live, struct error *error)
{
    bool is_json = output_is_json(remote->invocation);
    if (is_json && !is_live) {
        return remote_print(remote, NULL, NULL, error);
    }
    struct buffer out = {0};
    if (is_json) {
        buffer_format(&out, "%s", remote_text(remote, remote->reply));
    } else {
        tabulate(remote->reply, &out);
    }
    buffer_append(&out, "\n", is_live);
    return output_finish(&out, error);
}

static int stats(struct remote *remote, struct error *error)
{
    const struct invocation *invocation = remote->invocation;
    if (!option_given(invocation, "live") && !option_given(invocation, "interval") &&
        !option_given(invocation, "count")) {
        int rc = remote_call(remote, error, "GET", "/api/v1/stats");
        return rc < 0 ? rc : print(remote, false, error);
    }
    int64_t interval_ms = DEFAULT_INTERVAL_MS;
    int64_t count = INT64_MAX;
    int rc = option_duration_ms(invocation, "interval", &interval_ms, error);
    rc = rc < 0 ? rc : option_integer(invocation, "count", 1, INT64_MAX, &count, error);
    remote->timeout_ms = saturating_add(remote->timeout_ms, interval_ms);
    for (; rc == 0 && count > 0; count--) {
        rc = remote_call(remote, error, "GET", "/api/v1/stats?window_ms=%lld",
                         (long long)interval_ms);
        rc = rc < 0 ? rc : print(remote, true, error);
        arena_fini(&remote->arena);
    }
    return rc;
}

REMOTE_COMMAND(run, stats)

const struct command stats_command = {
    .name = "stats",
    .summary = "Show each client's rates, batches and service times, and how busy the broker was.",
    .details = "One thread serves all requests. If it was busy for nearly all of the time, the "
               "broker was the limit; otherwise the client or the disk was.",
    .options = {COMMAND_OPTIONS({"live", NULL, "Keep reporting, each time on the last interval."},
                                {"interval", "DURATION", "Implies --live. Default: 1s."},
                                {"count", "N", "Implies --live. Stop after this many reports."}),
                remote_options, output_options},
    .examples = COMMAND_EXAMPLES({"Since the start or the last reset", "klamm stats"},
                                 {"While a benchmark runs", "klamm stats --live"}),
    .run = run,
};
