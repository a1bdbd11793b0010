/* GET /metrics: the broker's figures in the text format of Prometheus. */
#include <inttypes.h>

#include "base/utf8.h"
#include "base/version.h"
#include "broker/control/control.h"
#include "broker/coordinator/coordinator.h"
#include "broker/group/group.h"
#include "broker/group/groups.h"
#include "broker/group/offsets.h"
#include "broker/store.h"
#include "storage/log.h"
#include "web/routes.h"

enum { FIRST_BOUND_US = 16, LAST_BOUND_US = 1 << 26, BOUND_FACTOR = 4 };

static void declare(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* A group's id can hold any bytes. */
static void write_label_value(struct buffer *out, struct str text)
{
    while (text.size > 0) {
        const char *start = text.data;
        int32_t character = utf8_next(&text);
        if (character == '"' || character == '\\' || character == '\n') {
            buffer_format(out, "\\%c", character == '\n' ? 'n' : character);
        } else if (character < ' ') {
            buffer_format(out, "\xef\xbf\xbd");
        } else {
            buffer_append(out, start, (size_t)(text.data - start));
        }
    }
}

/* Requests */

static void write_durations(struct buffer *out, const char *api, const struct histogram *durations)
{
    const char *name = "klamm_request_duration_seconds";
    for (int64_t bound_us = FIRST_BOUND_US; bound_us <= LAST_BOUND_US; bound_us *= BOUND_FACTOR) {
        buffer_format(out, "%s_bucket{api=\"%s\",le=\"%.6f\"} %" PRId64 "\n", name, api,
                      (double)bound_us / 1e6, histogram_count_up_to(durations, bound_us));
    }
    buffer_format(out, "%s_bucket{api=\"%s\",le=\"+Inf\"} %" PRId64 "\n", name, api,
                  durations->count);
    buffer_format(out, "%s_sum{api=\"%s\"} %.6f\n", name, api, (double)durations->sum / 1e6);
    buffer_format(out, "%s_count{api=\"%s\"} %" PRId64 "\n", name, api, durations->count);
}

static void write_requests(struct buffer *out, const char *api, const struct api_metrics *metrics)
{
    buffer_format(out, "klamm_requests_total{api=\"%s\"} %" PRId64 "\n", api,
                  metrics->duration_us.count);
}

static void write_request_bytes(struct buffer *out, const char *api,
                                const struct api_metrics *metrics)
{
    buffer_format(out, "klamm_request_bytes_total{api=\"%s\"} %" PRId64 "\n", api,
                  metrics->request_bytes);
}

static void write_errors(struct buffer *out, const char *api, const struct api_metrics *metrics)
{
    for (size_t i = 0; i < metrics->errors.count; i++) {
        buffer_format(out, "klamm_request_errors_total{api=\"%s\",error=\"%s\"} %" PRId64 "\n", api,
                      kafka_error_name(metrics->errors.items[i].error),
                      metrics->errors.items[i].count);
    }
}

static void write_latency(struct buffer *out, const char *api, const struct api_metrics *metrics)
{
    write_durations(out, api, &metrics->duration_us);
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    void (*write)(struct buffer *out, const char *api, const struct api_metrics *metrics);
} api_families[] = {
    {"klamm_requests_total", "counter", "Kafka requests that were completed.", write_requests},
    {"klamm_request_bytes_total", "counter", "The size of Kafka requests.", write_request_bytes},
    {"klamm_request_errors_total", "counter", "Errors in responses, one for each place.",
     write_errors},
    {"klamm_request_duration_seconds", "histogram", "From a request to its response, with waits.",
     write_latency},
};

static void write_apis(struct buffer *out, const struct metrics *metrics)
{
    for (size_t i = 0; i < COUNT_OF(api_families); i++) {
        declare(out, api_families[i].name, api_families[i].type, api_families[i].help);
        for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
            const struct api_metrics *found = metrics_find(metrics, api->schema->key);
            if (found != NULL) {
                api_families[i].write(out, api->schema->name, found);
            }
        }
    }
}

/* Partitions */

static int64_t records_in(const struct partition *partition)
{
    return partition->tally.in.records;
}

static int64_t bytes_in(const struct partition *partition)
{
    return partition->tally.in.bytes;
}

static int64_t records_out(const struct partition *partition)
{
    return partition->tally.out.records;
}

static int64_t bytes_out(const struct partition *partition)
{
    return partition->tally.out.bytes;
}

static int64_t size_bytes(const struct partition *partition)
{
    return log_size_bytes(partition->log);
}

static int64_t start_offset(const struct partition *partition)
{
    return log_start_offset(partition->log);
}

static int64_t high_watermark(const struct partition *partition)
{
    return partition->high_watermark;
}

static int64_t in_sync_count(const struct partition *partition)
{
    return partition_in_sync_count(partition);
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    int64_t (*read)(const struct partition *partition);
} partition_families[] = {
    {"klamm_records_in_total", "counter", "Records that were produced.", records_in},
    {"klamm_bytes_in_total", "counter", "The size of their batches.", bytes_in},
    {"klamm_records_out_total", "counter", "Offsets that fetches have covered.", records_out},
    {"klamm_bytes_out_total", "counter", "The size of their batches.", bytes_out},
    {"klamm_partition_size_bytes", "gauge", "The size of the log's segments.", size_bytes},
    {"klamm_partition_start_offset", "gauge", "The first offset of the log.", start_offset},
    {"klamm_partition_high_watermark", "gauge", "The end of what consumers see.", high_watermark},
    {"klamm_partition_in_sync_replicas", "gauge", "The size of the in-sync set.", in_sync_count},
};

static void write_partitions(struct buffer *out, const struct cluster *cluster)
{
    for (size_t f = 0; f < COUNT_OF(partition_families); f++) {
        const char *name = partition_families[f].name;
        declare(out, name, partition_families[f].type, partition_families[f].help);
        MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
            for (size_t p = 0; p < topic->partitions.count; p++) {
                struct partition *partition = topic->partitions.items[p];
                if (partition_load_log(partition) == KAFKA_NONE) {
                    buffer_format(out, "%s{topic=\"%s\",partition=\"%zu\"} %" PRId64 "\n", name,
                                  topic->name.data, p, partition_families[f].read(partition));
                }
            }
        }
    }
}

/* Groups */

static void write_topic_lag(struct buffer *out, const struct cluster *cluster,
                            const struct topic_offsets *offsets)
{
    const struct topic *topic = cluster_topic(cluster, offsets->name);
    MAP_FOR_EACH (&offsets->partitions, struct partition_offset, offset) {
        const struct partition *partition = topic_partition(topic, offset->index);
        if (partition == NULL || !partition->is_loaded || !offset->is_committed ||
            offset->committed.value.offset < 0 || offset_is_orphan(offset, topic)) {
            continue;
        }
        buffer_format(out, "klamm_group_lag{group=\"");
        write_label_value(out, offsets->group->id);
        buffer_format(out, "\",topic=\"%s\",partition=\"%d\"} %" PRId64 "\n", topic->name.data,
                      offset->index,
                      MAX(partition->high_watermark - offset->committed.value.offset, 0));
    }
}

static void write_lag(struct buffer *out, const struct store *store)
{
    struct coordinator *coordinator = groups_coordinator(store->groups);
    declare(out, "klamm_group_lag", "gauge", "From a committed offset to the high watermark.");
    for (struct shard *shard = NULL;
         (shard = coordinator_next_shard(coordinator, NULL, shard)) != NULL;) {
        const struct group_shard *home = shard->state;
        MAP_FOR_EACH (&home->groups, struct group, group) {
            MAP_FOR_EACH (&group->topics, struct topic_offsets, offsets) {
                write_topic_lag(out, store->cluster, offsets);
            }
        }
    }
}

/* The whole */

static void write_single(struct buffer *out, const char *name, const char *type, const char *help,
                         double value)
{
    declare(out, name, type, help);
    buffer_format(out, "%s %.15g\n", name, value);
}

static void write_process(struct buffer *out, const struct broker *broker)
{
    struct load_reading load = load_read();
    size_t connections = 0;
    LIST_FOR_EACH (&broker->control->clients.visitors, struct visitor, link, visitor) {
        connections++;
    }
    declare(out, "klamm_build_info", "gauge", "The version, as a label.");
    buffer_format(out, "klamm_build_info{version=\"" KLAMM_VERSION "\"} 1\n");
    write_single(out, "klamm_brokers_up", "gauge", "Brokers that are not stopped.",
                 nodes_count_up(&broker->nodes));
    write_single(out, "klamm_connections", "gauge", "Open Kafka connections.", (double)connections);
    write_single(out, "klamm_loop_busy_seconds_total", "counter",
                 "CPU time of the thread that serves all requests.", (double)load.loop_ns / 1e9);
    write_single(out, "process_cpu_seconds_total", "counter", "CPU time of all threads.",
                 (double)load.process_ns / 1e9);
}

static void get_metrics(struct exchange *exchange)
{
    const struct broker *broker = exchange->site->broker;
    struct buffer out = {0};
    write_process(&out, broker);
    write_apis(&out, &broker->control->metrics);
    write_partitions(&out, broker->store->cluster);
    write_lag(&out, broker->store);
    exchange_reply(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", buffer_bytes(&out));
    buffer_fini(&out);
}

static const struct route routes[] = {
    {"GET", "/metrics", get_metrics},
};

const struct route_table metrics_routes = {ROUTES(routes), .ignores_unknown_query = true};
