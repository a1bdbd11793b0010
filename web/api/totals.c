/* GET /api/v1/totals: sums over the users' topics. Unlike /metrics it loads no log and stays small,
 * so it can be asked for every second. */
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "web/routes.h"

struct totals {
    int64_t topics;
    int64_t partitions;
    struct flow in;
    struct flow out;
};

static void add_topic(struct totals *totals, const struct topic *topic)
{
    totals->topics++;
    totals->partitions += (int64_t)topic->partitions.count;
    for (size_t i = 0; i < topic->partitions.count; i++) {
        flow_add(&totals->in, topic->partitions.items[i]->tally.in);
        flow_add(&totals->out, topic->partitions.items[i]->tally.out);
    }
}

static void get_totals(struct exchange *exchange)
{
    struct totals totals = {0};
    MAP_FOR_EACH (&exchange->site->broker->store->cluster->topics, struct topic, topic) {
        if (!topic->is_internal) {
            add_topic(&totals, topic);
        }
    }

    struct json *json = &exchange->json;
    json_begin_object(json, NULL);
    json_put_int(json, "topics", totals.topics);
    json_put_int(json, "partitions", totals.partitions);
    json_put_int(json, "records_in", totals.in.records);
    json_put_int(json, "records_out", totals.out.records);
    json_put_int(json, "bytes_in", totals.in.bytes);
    json_put_int(json, "bytes_out", totals.out.bytes);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static const struct route routes[] = {
    {"GET", "/api/v1/totals", get_totals},
};

const struct route_table totals_routes = {ROUTES(routes)};
