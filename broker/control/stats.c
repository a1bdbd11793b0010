/* broker/control/stats.c: turns the clients' running totals into rates and means. */
#include "broker/control/stats.h"

#include <math.h>

struct stats_mark {
    int64_t start_ns; /* The control's; another one means that it has been reset since. */
    struct load_reading load;
    struct map figures; /* By client id. */
    struct arena arena;
};

struct stats_mark *stats_mark_new(const struct control *control)
{
    struct stats_mark *mark = NEW(struct stats_mark);
    mark->start_ns = control->start.elapsed_ns;
    mark->load = load_read();
    MAP_FOR_EACH (&control->clients.by_id, struct client_record, client) {
        struct client_figures *copy = ARENA_NEW(&mark->arena, struct client_figures);
        *copy = client->figures;
        map_put(&mark->figures, str_bytes(arena_copy_str(&mark->arena, client->id)), copy);
    }
    return mark;
}

void stats_mark_free(struct stats_mark *mark)
{
    map_fini(&mark->figures);
    arena_fini(&mark->arena);
    free(mark);
}

/* Null where there is nothing to divide by. */
static void put_ratio(struct json *json, const char *key, double dividend, int64_t divisor)
{
    json_put_double(json, key, divisor > 0 ? round(dividend / (double)divisor * 1000) / 1000 : NAN);
}

static void write_flow(struct json *json, struct flow flow, int64_t span_ns)
{
    json_put_int(json, "records", flow.records);
    json_put_int(json, "bytes", flow.bytes);
    put_ratio(json, "records_per_second", (double)flow.records * 1e9, MAX(span_ns, 1));
    put_ratio(json, "bytes_per_second", (double)flow.bytes * 1e9, MAX(span_ns, 1));
}

static void write_spread(struct json *json, const char *key, const struct histogram *histogram)
{
    json_begin_object(json, key);
    put_ratio(json, "mean", (double)histogram->sum, histogram->count);
    json_put_int(json, "p50", histogram_percentile(histogram, 50));
    json_put_int(json, "p99", histogram_percentile(histogram, 99));
    json_put_int(json, "max", histogram_percentile(histogram, 100));
    json_end_object(json);
}

static void write_client(struct json *json, const struct client_record *client,
                         const struct client_figures *figures, int64_t span_ns)
{
    json_begin_object(json, NULL);
    json_put_str(json, "client_id", client->id);
    json_put_str(json, "software_name", client->software_name);
    json_put_str(json, "software_version", client->software_version);
    json_put_int(json, "connections", client->connection_count);
    json_put_int(json, "requests", figures->service_us.count);
    json_put_int(json, "active_ms", span_ns / 1000000);

    json_begin_object(json, "produced");
    write_flow(json, figures->produced, span_ns);
    json_put_int(json, "batches", figures->batches);
    put_ratio(json, "records_per_batch", (double)figures->produced.records, figures->batches);
    put_ratio(json, "bytes_per_batch", (double)figures->produced.bytes, figures->batches);
    put_ratio(json, "compression_ratio", (double)figures->plain_bytes, figures->produced.bytes);
    json_end_object(json);

    json_begin_object(json, "fetched");
    write_flow(json, figures->fetched, span_ns);
    json_end_object(json);

    write_spread(json, "in_flight", &figures->in_flight);
    write_spread(json, "service_us", &figures->service_us);
    json_end_object(json);
}

void stats_write(struct json *json, const struct control *control, const struct stats_mark *mark)
{
    bool has_figures = mark != NULL && mark->start_ns == control->start.elapsed_ns;
    struct load_reading load =
        load_between(mark != NULL ? mark->load : control->start, load_read());

    /* A client's start-up would otherwise make a saturated broker look idle. */
    struct load_reading active = activity_load(&control->clients.activity);
    active = mark == NULL && active.elapsed_ns > 0 ? active : load;

    json_begin_object(json, NULL);
    json_put_int(json, "elapsed_ms", load.elapsed_ns / 1000000);
    json_put_int(json, "active_ms", active.elapsed_ns / 1000000);
    json_put_int(json, "loop_cpu_ms", load.loop_ns / 1000000);
    json_put_int(json, "loop_queued_ms", load.queued_ns / 1000000);
    json_put_int(json, "process_cpu_ms", load.process_ns / 1000000);
    put_ratio(json, "busy", (double)MIN(active.loop_ns + active.queued_ns, active.elapsed_ns),
              active.elapsed_ns);
    json_begin_array(json, "clients");
    MAP_FOR_EACH (&control->clients.by_id, struct client_record, client) {
        struct client_figures figures = client->figures;
        const struct client_figures *earlier =
            has_figures ? map_get(&mark->figures, str_bytes(client->id)) : NULL;
        /* With fewer requests than before, it was forgotten and has come back. */
        if (earlier != NULL && earlier->service_us.count <= figures.service_us.count) {
            client_figures_subtract(&figures, earlier);
        }
        if (figures.service_us.count > 0) {
            write_client(json, client, &figures,
                         mark != NULL ? load.elapsed_ns
                                      : client->last_flow_ns - client->first_flow_ns);
        }
    }
    json_end_array(json);
    json_end_object(json);
}
