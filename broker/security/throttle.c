/* broker/security/throttle.c: meters of bytes over sliding windows. */
#include "broker/security/throttle.h"

#include <math.h>

#include "broker/dispatch.h"
#include "protocol/messages/fetch.h"
#include "protocol/messages/produce.h"

struct window {
    int64_t start_ms;
    int64_t last_ms;
    int64_t bytes; /* 0 while it is unused. */
};

/* The bytes of its key follow its windows. */
struct meter {
    struct bytes key;
    int32_t current;
    struct window windows[];
};

static int64_t window_ms(const struct broker_config *config)
{
    return (int64_t)config->quota_window_size_seconds * 1000;
}

static int64_t memory_ms(const struct broker_config *config)
{
    return window_ms(config) * config->quota_window_num;
}

static struct str user_of(const struct request *request)
{
    struct str name = request->origin.principal;
    struct str type;
    str_split(&name, ':', &type);
    return name;
}

static const struct quota *quota_of(const struct request *request, enum quota_limit limit)
{
    return quotas_match(&request->broker->store->access->quotas, limit, user_of(request),
                        request->client_id);
}

static void forget_idle_meters(struct quotas *quotas, const struct broker_config *config,
                               int64_t now_ms)
{
    quotas->next_sweep_ms = now_ms + memory_ms(config);
    MAP_FOR_EACH (&quotas->meters, struct meter, meter) {
        if (now_ms - meter->windows[meter->current].last_ms >= memory_ms(config)) {
            free(map_remove(&quotas->meters, meter->key));
        }
    }
}

/* Clients share a meter if they agree in the parts that their quota has. */
static struct meter *meter_of(const struct request *request, const struct quota *quota,
                              enum quota_limit limit)
{
    struct quotas *quotas = &request->broker->store->access->quotas;
    struct quota_entity entity = {.names = {user_of(request), request->client_id}};
    const int32_t scope[] = {(int32_t)limit, request->origin.node->id};

    for (enum quota_part part = QUOTA_USER; part <= QUOTA_CLIENT; part++) {
        entity.kinds[part] = quota->entity.kinds[part] != QUOTA_ABSENT ? QUOTA_NAMED : QUOTA_ABSENT;
    }
    quota_entity_id(&entity, &quotas->scratch);
    buffer_append(&quotas->scratch, scope, sizeof scope);

    struct bytes key = buffer_bytes(&quotas->scratch);
    struct meter *meter = map_get(&quotas->meters, key);
    if (meter == NULL) {
        size_t count = (size_t)request->broker->config->quota_window_num;
        meter = xcalloc(1, sizeof *meter + count * sizeof(struct window) + key.size);
        meter->key = (struct bytes){memcpy(&meter->windows[count], key.data, key.size), key.size};
        map_put(&quotas->meters, meter->key, meter);
    }
    return meter;
}

static void meter_add(struct meter *meter, const struct broker_config *config, int64_t now_ms,
                      int64_t bytes)
{
    struct window *window = &meter->windows[meter->current];
    if (window->bytes == 0 || now_ms - window->start_ms >= window_ms(config)) {
        meter->current = (meter->current + 1) % config->quota_window_num;
        window = &meter->windows[meter->current];
        *window = (struct window){.start_ms = now_ms};
    }
    window->last_ms = now_ms;
    window->bytes += bytes;
}

/* How much longer the measured bytes should have taken. A young meter counts as having had all but
 * one of its windows, which allows a first burst. */
static int32_t meter_excess_ms(const struct meter *meter, const struct broker_config *config,
                               int64_t now_ms, double bytes_per_second)
{
    int64_t bytes = 0;
    int64_t elapsed_ms = 0;

    for (int32_t i = 0; i < config->quota_window_num; i++) {
        const struct window *window = &meter->windows[i];
        if (window->bytes > 0 && now_ms - window->last_ms < memory_ms(config)) {
            bytes += window->bytes;
            elapsed_ms = MAX(elapsed_ms, now_ms - window->start_ms);
        }
    }
    if (elapsed_ms < memory_ms(config) - window_ms(config)) {
        elapsed_ms = memory_ms(config) - window_ms(config) + elapsed_ms % window_ms(config);
    }
    double excess_ms = (double)bytes * 1000 / bytes_per_second - (double)elapsed_ms;
    return excess_ms <= 0 ? 0 : excess_ms >= INT32_MAX ? INT32_MAX : (int32_t)(excess_ms + 0.5);
}

static int32_t charge(const struct request *request, enum quota_limit limit, size_t bytes)
{
    const struct broker *broker = request->broker;
    const struct quota *quota = quota_of(request, limit);
    if (quota == NULL || bytes == 0) {
        return 0;
    }
    int64_t now_ms = clock_monotonic_ms(broker->runtime->clock);
    if (now_ms >= broker->store->access->quotas.next_sweep_ms) {
        forget_idle_meters(&broker->store->access->quotas, broker->config, now_ms);
    }
    struct meter *meter = meter_of(request, quota, limit);
    meter_add(meter, broker->config, now_ms, (int64_t)bytes);
    return meter_excess_ms(meter, broker->config, now_ms, quota->limits[limit]);
}

static size_t fetched_bytes(const struct fetch_resp *resp)
{
    size_t bytes = 0;
    for (int32_t t = 0; t < resp->topics.count; t++) {
        const struct fetch_resp_topic *topic = &resp->topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            bytes += topic->partitions.items[p].records.size;
        }
    }
    return bytes;
}

int32_t throttle_charge(struct request *request)
{
    int16_t key = request->api->schema->key;
    int32_t pause_ms = 0;
    int32_t *reported_ms = &pause_ms;

    if (key == API_PRODUCE && request->resp != NULL) {
        pause_ms = charge(request, QUOTA_PRODUCER_BYTE_RATE, request->size_bytes);
        reported_ms = &((struct produce_resp *)request->resp)->throttle_ms;
    } else if (key == API_FETCH && request->resp != NULL) {
        pause_ms = charge(request, QUOTA_CONSUMER_BYTE_RATE, fetched_bytes(request->resp));
        reported_ms = &((struct fetch_resp *)request->resp)->throttle_ms;
    }
    *reported_ms = MAX(*reported_ms, pause_ms);
    return pause_ms;
}

int32_t throttle_fetch_limit(const struct request *request)
{
    const struct broker_config *config = request->broker->config;
    const struct quota *quota = quota_of(request, QUOTA_CONSUMER_BYTE_RATE);
    double bytes = quota == NULL ? INFINITY
                                 : quota->limits[QUOTA_CONSUMER_BYTE_RATE] *
                                       (double)(memory_ms(config) - window_ms(config)) / 1000;
    return bytes < INT32_MAX ? (int32_t)bytes : INT32_MAX;
}
