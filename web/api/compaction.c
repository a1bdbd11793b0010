/* POST /api/v1/topics/{topic}/compact: rolls and compacts every partition now. */
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "storage/cleaner/cleaner.h"
#include "web/routes.h"

struct part {
    struct log_waiter waiter;
    struct compaction *compaction;
};

struct compaction {
    struct exchange *exchange;
    struct uuid topic_id;
    int64_t bytes_before;
    struct part *parts;
    size_t started;
    size_t finished;
    int rc;
};

static int64_t size_of(const struct topic *topic)
{
    int64_t size_bytes = 0;
    for (size_t i = 0; i < topic->partitions.count; i++) {
        const struct partition *partition = topic->partitions.items[i];
        size_bytes += partition->is_loaded ? log_size_bytes(partition->log) : 0;
    }
    return size_bytes;
}

static void reply(const struct compaction *compaction)
{
    struct exchange *exchange = compaction->exchange;
    /* -ENOENT may come while the store closes, and then the cluster must not be asked. */
    const struct topic *topic =
        compaction->rc == 0
            ? cluster_topic_by_id(exchange->site->broker->store->cluster, compaction->topic_id)
            : NULL;
    if (compaction->rc < 0 && compaction->rc != -ENOENT && compaction->rc != -EINVAL) {
        exchange_fail(exchange, 500, "the compaction failed: %s", strerror(-compaction->rc));
    } else if (topic == NULL) {
        exchange_fail(exchange, 409, "the topic was deleted, changed or reset meanwhile");
    } else {
        json_begin_object(&exchange->json, NULL);
        json_put_str(&exchange->json, "topic", topic->name);
        json_put_int(&exchange->json, "bytes_before", compaction->bytes_before);
        json_put_int(&exchange->json, "bytes_after", size_of(topic));
        json_end_object(&exchange->json);
        exchange_reply_json(exchange, 200);
    }
}

static void on_compacted(struct log_waiter *waiter, int rc)
{
    struct compaction *compaction = CONTAINER_OF(waiter, struct part, waiter)->compaction;
    compaction->rc = compaction->rc < 0 ? compaction->rc : rc;
    if (++compaction->finished == compaction->started) {
        reply(compaction);
        exchange_release(compaction->exchange);
    }
}

/* The cleaner goes on by itself. */
static void stop_waiting(struct exchange *exchange)
{
    struct compaction *compaction = exchange->state;
    for (size_t i = 0; i < compaction->started; i++) {
        log_cancel_wait(&compaction->parts[i].waiter);
    }
    exchange_release(exchange);
}

static void compact_topic(struct exchange *exchange)
{
    struct str name = exchange_parameter(exchange, "topic");
    const struct topic *topic = cluster_topic(exchange->site->broker->store->cluster, name);
    if (topic == NULL) {
        exchange_fail(exchange, 404, "there is no topic %s", name.data);
        return;
    }
    for (size_t i = 0; i < topic->partitions.count; i++) {
        if (partition_load_log(topic->partitions.items[i]) != KAFKA_NONE) {
            exchange_fail(exchange, 500, "partition %zu cannot be read; see the broker's log", i);
            return;
        }
    }
    struct compaction *compaction = ARENA_NEW(exchange->arena, struct compaction);
    *compaction =
        (struct compaction){exchange, topic->id, size_of(topic),
                            ARENA_ARRAY(exchange->arena, struct part, topic->partitions.count)};
    exchange->state = compaction;
    exchange->on_gone = stop_waiting;
    exchange_hold(exchange);

    for (size_t i = 0; i < topic->partitions.count; i++, compaction->started++) {
        struct error error;
        compaction->parts[i] = (struct part){{.done = on_compacted}, compaction};
        int rc = cleaner_compact_now(topic->partitions.items[i]->log, &compaction->parts[i].waiter,
                                     &error);
        if (rc < 0) {
            exchange_fail(exchange, rc == -EINVAL || rc == -ENOTSUP ? 409 : 500, "%s",
                          error.message);
            stop_waiting(exchange);
            return;
        }
    }
}

static const struct route routes[] = {
    {"POST", "/api/v1/topics/{topic}/compact", compact_topic},
};

const struct route_table compaction_routes = {ROUTES(routes)};
