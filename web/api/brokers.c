/* /api/v1/brokers: shows the simulated brokers, and steers them. */
#include "broker/cluster/cluster.h"
#include "broker/server.h"
#include "broker/store.h"
#include "web/api/common.h"
#include "web/input.h"
#include "web/routes.h"

enum { DEFAULT_DOWNTIME_MS = 1000 };

static const char *const state_names[] = {
    [NODE_RUNNING] = "running",
    [NODE_PAUSED] = "paused",
    [NODE_STOPPED] = "stopped",
};

/* Counts of partitions, internal ones included. */
struct load {
    int64_t leaders;
    int64_t replicas;
    int64_t in_sync;
};

static void count_partition(const struct partition *partition, const struct nodes *nodes,
                            struct load *loads)
{
    for (size_t i = 0; i < partition->replicas.count; i++) {
        const struct replica *replica = &partition->replicas.items[i];
        struct load *load = &loads[replica->node - nodes->items];
        load->leaders += partition->leader == replica->node;
        load->replicas++;
        load->in_sync += replica->in_sync;
    }
}

/* One for each node. */
static const struct load *count_loads(struct exchange *exchange)
{
    struct broker *broker = exchange->site->broker;
    struct load *loads = ARENA_ARRAY(exchange->arena, struct load, broker->nodes.count);
    MAP_FOR_EACH (&broker->store->cluster->topics, struct topic, topic) {
        for (size_t i = 0; i < topic->partitions.count; i++) {
            count_partition(topic->partitions.items[i], &broker->nodes, loads);
        }
    }
    return loads;
}

static void write_broker(struct exchange *exchange, const struct node *node,
                         const struct load *loads)
{
    const struct nodes *nodes = &exchange->site->broker->nodes;
    const struct load *load = &loads[node - nodes->items];
    struct json *json = &exchange->json;

    json_begin_object(json, NULL);
    json_put_int(json, "id", node->id);
    json_put_text(json, "state", state_names[node->state]);
    json_put_str(json, "address", advertised_address(exchange, node, 0));
    json_put_str(json, "rack", node->rack);
    json_put_bool(json, "controller", node == nodes_controller(nodes));
    json_put_int(json, "leaders", load->leaders);
    json_put_int(json, "replicas", load->replicas);
    json_put_int(json, "in_sync", load->in_sync);
    json_end_object(json);
}

static void list_brokers(struct exchange *exchange)
{
    const struct nodes *nodes = &exchange->site->broker->nodes;
    const struct load *loads = count_loads(exchange);

    json_begin_object(&exchange->json, NULL);
    json_begin_array(&exchange->json, "brokers");
    for (int32_t i = 0; i < nodes->count; i++) {
        write_broker(exchange, &nodes->items[i], loads);
    }
    json_end_array(&exchange->json);
    json_end_object(&exchange->json);
    exchange_reply_json(exchange, 200);
}

/* NULL once it has replied that there is none. */
static struct node *find_node(struct exchange *exchange)
{
    const struct nodes *nodes = &exchange->site->broker->nodes;
    struct str text = exchange_parameter(exchange, "id");
    int64_t id;
    struct node *node = str_to_int64(text, &id) && id >= 0 && id <= INT32_MAX
                            ? nodes_find(nodes, (int32_t)id)
                            : NULL;

    if (node == NULL && nodes->count == 1) {
        exchange_fail(exchange, 404, "there is no broker %s; the only one is %d", text.data,
                      nodes->items[0].id);
    } else if (node == NULL) {
        exchange_fail(exchange, 404, "there is no broker %s; the ids are %d to %d", text.data,
                      nodes->items[0].id, nodes->items[nodes->count - 1].id);
    }
    return node;
}

static void steer(struct exchange *exchange, enum node_state state, bool must_be_up)
{
    struct node *node = find_node(exchange);
    if (node == NULL) {
        return;
    }
    if (must_be_up && !node_is_up(node)) {
        exchange_fail(exchange, 409, "broker %d is stopped; start it first", node->id);
        return;
    }
    struct error error;
    if (node->state != state &&
        server_set_node_state(exchange->site->server, node, state, &error) < 0) {
        exchange_fail(exchange, 409, "broker %d stays stopped: %s", node->id, error.message);
        return;
    }
    write_broker(exchange, node, count_loads(exchange));
    exchange_reply_json(exchange, 200);
}

static void stop_broker(struct exchange *exchange)
{
    steer(exchange, NODE_STOPPED, /* must_be_up */ false);
}

static void start_broker(struct exchange *exchange)
{
    steer(exchange, NODE_RUNNING, /* must_be_up */ false);
}

static void pause_broker(struct exchange *exchange)
{
    steer(exchange, NODE_PAUSED, /* must_be_up */ true);
}

static void resume_broker(struct exchange *exchange)
{
    steer(exchange, NODE_RUNNING, /* must_be_up */ true);
}

/* Also when the client leaves early: a restart never leaves a broker stopped. */
static void finish_restart(struct exchange *exchange, void *context)
{
    (void)context;
    start_broker(exchange);
}

static void restart_broker(struct exchange *exchange)
{
    struct node *node = find_node(exchange);
    json_t *body = node != NULL ? input_body(exchange) : NULL;
    int64_t downtime_ms = DEFAULT_DOWNTIME_MS;
    if (body == NULL || !input_has_only(exchange, body, "downtime_ms") ||
        !input_int(exchange, body, "downtime_ms", INPUT_OPTIONAL, 0, INT32_MAX, &downtime_ms)) {
        return;
    }
    struct error error;
    ASSERT(server_set_node_state(exchange->site->server, node, NODE_STOPPED, &error) == 0);
    exchange_pause(exchange, downtime_ms, finish_restart, NULL);
}

static const struct route routes[] = {
    {"GET", "/api/v1/brokers", list_brokers},
    {"POST", "/api/v1/brokers/{id}/stop", stop_broker},
    {"POST", "/api/v1/brokers/{id}/start", start_broker},
    {"POST", "/api/v1/brokers/{id}/pause", pause_broker},
    {"POST", "/api/v1/brokers/{id}/resume", resume_broker},
    {"POST", "/api/v1/brokers/{id}/restart", restart_broker},
};

const struct route_table broker_routes = {ROUTES(routes)};
