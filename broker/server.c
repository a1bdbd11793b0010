/* broker/server.c: gives a broker the system's clock, threads, files and sockets. */
#include "broker/server.h"

#include "base/workers.h"
#include "broker/cluster/replication.h"
#include "broker/control/control.h"
#include "broker/net/address.h"
#include "broker/net/connection.h"
#include "broker/net/network.h"
#include "broker/store.h"

enum {
    SYNC_THREADS = 4,
    /* Work that timers defer to other timers runs before the loop polls, up to a point. */
    TIMER_ROUNDS = 8,
};

struct server {
    struct clock clock;
    struct scheduler scheduler;
    struct random random;
    struct runtime runtime;
    struct fs fs;
    struct broker *broker;
    struct network network;

    uv_prepare_t before_poll;
    uv_timer_t alarm; /* Only wakes the loop. */
    int open_handles;
};

static void on_alarm(uv_timer_t *alarm)
{
    (void)alarm;
}

static void run_timers(uv_prepare_t *handle)
{
    struct server *server = handle->data;
    control_tell_watchers(server->broker->control);
    int64_t delay_ms = scheduler_delay_ms(&server->scheduler);

    for (int round = 0; delay_ms == 0 && round < TIMER_ROUNDS; round++) {
        scheduler_run_due(&server->scheduler);
        control_tell_watchers(server->broker->control);
        delay_ms = scheduler_delay_ms(&server->scheduler);
    }
    if (delay_ms < 0) {
        uv_timer_stop(&server->alarm);
    } else {
        uv_update_time(handle->loop);
        uv_timer_start(&server->alarm, on_alarm, (uint64_t)delay_ms, 0);
    }
}

static void server_free(struct server *server)
{
    scheduler_fini(&server->scheduler);
    clock_fini(&server->clock);
    free(server);
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct server *server = handle->data;
    if (--server->open_handles == 0) {
        server_free(server);
    }
}

int server_open(uv_loop_t *loop, struct broker_config *config, struct logger *logger,
                struct server **opened, struct error *error)
{
    struct server *server = NEW(struct server);
    clock_init_system(&server->clock);
    scheduler_init(&server->scheduler, &server->clock);
    server->random = random_from_system();
    server->fs = fs_system();
    server->runtime = (struct runtime){
        .clock = &server->clock,
        .scheduler = &server->scheduler,
        .logger = logger,
        .random = &server->random,
    };

    /* The cleaner adds a thread for each compaction that it runs. */
    int background = MAX(config->num_recovery_threads_per_data_dir, 2);
    const int threads[LANE_COUNT] = {
        [LANE_SYNC] = SYNC_THREADS,
        [LANE_BACKGROUND] = MIN(background, WORKERS_MAX_THREADS),
    };
    int rc = workers_open(loop, threads, &server->runtime.executor, error);
    if (rc == 0 &&
        (rc = broker_open(&server->runtime, &server->fs, config, &server->broker, error)) < 0) {
        workers_close(server->runtime.executor);
    }
    if (rc < 0) {
        server_free(server);
        return rc;
    }

    usage_open_file(&server->broker->control->usage);
    network_init(&server->network, loop, server->broker);
    ASSERT(uv_prepare_init(loop, &server->before_poll) == 0);
    ASSERT(uv_timer_init(loop, &server->alarm) == 0);
    server->before_poll.data = server;
    server->alarm.data = server;
    server->open_handles = 2;
    ASSERT(uv_prepare_start(&server->before_poll, run_timers) == 0);
    *opened = server;
    return 0;
}

int server_listen(struct server *server, struct error *error)
{
    return network_listen(&server->network, error);
}

int server_close(struct server *server, struct error *error)
{
    network_fini(&server->network);
    snapshots_close(&server->broker->control->snapshots);
    usage_close_file(&server->broker->control->usage);
    int rc = broker_close(server->broker, error);
    workers_close(server->runtime.executor);
    uv_close((uv_handle_t *)&server->before_poll, on_handle_closed);
    uv_close((uv_handle_t *)&server->alarm, on_handle_closed);
    return rc;
}

struct broker *server_broker(const struct server *server)
{
    return server->broker;
}

char *server_bootstrap_servers(const struct server *server)
{
    const struct nodes *nodes = &server->broker->nodes;
    struct str host = server->broker->config->listeners[0].host;
    bool is_wildcard = host.size == 0 || str_is(host, "0.0.0.0") || str_is(host, "::");
    struct buffer list = {0};

    for (int32_t i = 0; i < nodes->count; i++) {
        char *address =
            address_join(is_wildcard ? "localhost" : host.data, nodes->items[i].ports[0]);
        buffer_format(&list, "%s%s", i > 0 ? "," : "", address);
        free(address);
    }
    char *text = xstrdup(buffer_text(&list));
    buffer_fini(&list);
    return text;
}

int server_restore(struct server *server, struct str name, struct error *error)
{
    struct broker *broker = server->broker;
    for (int32_t i = 0; i < broker->nodes.count; i++) {
        struct node *node = &broker->nodes.items[i];
        int rc = node->state != NODE_RUNNING
                     ? server_set_node_state(server, node, NODE_RUNNING, error)
                     : 0;
        if (rc < 0) {
            return rc;
        }
    }
    connections_close(&server->network, NULL);
    int rc = broker_restore(broker, name, error);
    if (broker->store == NULL) {
        logger_error(server->runtime.logger, "%s", error->message);
        _Exit(EXIT_FAILURE);
    }
    return rc;
}

int server_set_node_state(struct server *server, struct node *node, enum node_state state,
                          struct error *error)
{
    if (state == NODE_STOPPED && node_is_up(node)) {
        network_stop_node(&server->network, node);
    } else if (state != NODE_STOPPED && !node_is_up(node)) {
        int rc = network_start_node(&server->network, node, error);
        if (rc < 0) {
            return rc;
        }
    }
    cluster_set_node_state(server->broker->store->cluster, node, state);
    return 0;
}
