/* broker/security/throttle.c: what counts against each quota, and what follows from exceeding it.
 */
#include "broker/security/throttle.h"

#include <math.h>

#include "broker/dispatch.h"
#include "protocol/messages/all.h"

/* The first versions whose clients understand KAFKA_THROTTLING_QUOTA_EXCEEDED. */
enum { STRICT_CREATE_TOPICS = 6, STRICT_DELETE_TOPICS = 5, STRICT_CREATE_PARTITIONS = 3 };

static struct quotas *quotas_of(const struct broker *broker)
{
    return &broker->store->access->quotas;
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
    return throttle_is_needed(request->broker) && request->size_bytes > 0
               ? quotas_match(quotas_of(request->broker), limit, user_of(request),
                              request->client_id)
               : NULL;
}

static int64_t window_ms(const struct broker_config *config)
{
    return (int64_t)config->quota_window_size_seconds * 1000;
}

/* Returns the pause. Mutations are measured for the whole cluster, and the rest on each broker. */
static int32_t measure(const struct broker *broker, const struct node *node,
                       const struct quota_entity *spender, enum quota_limit limit,
                       double per_second, double amount)
{
    const struct broker_config *config = broker->config;
    struct quotas *quotas = quotas_of(broker);
    int64_t now_ms = clock_monotonic_ms(broker->runtime->clock);
    bool is_mutation = limit == QUOTA_CONTROLLER_MUTATION_RATE;

    quota_entity_id(spender, &quotas->scratch);
    struct meter_key key = {hash_bytes(buffer_bytes(&quotas->scratch), 0), (int32_t)limit,
                            is_mutation ? NO_NODE : node->id};
    if (is_mutation) {
        struct allowance allowance = {per_second,
                                      (int64_t)config->controller_quota_window_size_seconds * 1000,
                                      config->controller_quota_window_num};
        return meters_take_tokens(&quotas->meters, key, allowance, now_ms, amount);
    }
    struct allowance allowance = {per_second, window_ms(config), config->quota_window_num};
    return meters_add(&quotas->meters, key, allowance, now_ms, amount);
}

/* Clients share a meter if they agree in the parts that their quota has. */
static int32_t charge(const struct request *request, enum quota_limit limit, double amount)
{
    const struct quota *quota = quota_of(request, limit);
    if (quota == NULL) {
        return 0;
    }
    struct quota_entity spender = {.names = {user_of(request), request->client_id}};
    for (enum quota_part part = QUOTA_USER; part <= QUOTA_CLIENT; part++) {
        spender.kinds[part] =
            quota->entity.kinds[part] != QUOTA_ABSENT ? QUOTA_NAMED : QUOTA_ABSENT;
    }
    return measure(request->broker, request->origin.node, &spender, limit, quota->limits[limit],
                   amount);
}

/* The unit is a hundredth of a second, and one pause is at most a window. */
static int32_t charge_time(const struct request *request, int64_t spent_ns)
{
    int64_t pause_ms = charge(request, QUOTA_REQUEST_PERCENTAGE, (double)spent_ns / 1e7);
    return (int32_t)MIN(pause_ms, window_ms(request->broker->config));
}

/* NULL for the few APIs that are never throttled, such as those of SASL. */
static int32_t *pause_in_response(const struct request *request)
{
    const struct struct_layout *layout = request->api->schema->response.root;
    for (size_t i = 0; request->resp != NULL && i < layout->field_count; i++) {
        if (strcmp(layout->fields[i].name, "throttle_ms") == 0) {
            return (int32_t *)((char *)request->resp + layout->fields[i].offset);
        }
    }
    return NULL;
}

int32_t throttle_charge(struct request *request, int64_t spent_ns)
{
    int16_t key = request->api->schema->key;
    int32_t *pause_ms = pause_in_response(request);
    if (pause_ms == NULL) {
        return 0;
    }
    if (key == API_PRODUCE) {
        *pause_ms = charge(request, QUOTA_PRODUCER_BYTE_RATE, (double)request->size_bytes);
    }
    if (request->outcome == REQUEST_IS_SILENT) {
        return *pause_ms; /* Kafka takes no note of the time of a Produce with acks=0. */
    }
    int32_t for_time_ms = charge_time(request, spent_ns);
    if (key != API_FETCH) { /* That was judged before it took its records. */
        *pause_ms = MAX(*pause_ms, for_time_ms);
    }
    return *pause_ms;
}

int32_t throttle_fetch_limit(const struct request *request)
{
    const struct broker_config *config = request->broker->config;
    const struct quota *quota = quota_of(request, QUOTA_CONSUMER_BYTE_RATE);
    double bytes = quota == NULL
                       ? INFINITY
                       : quota->limits[QUOTA_CONSUMER_BYTE_RATE] *
                             config->quota_window_size_seconds * (config->quota_window_num - 1);
    return bytes < INT32_MAX ? (int32_t)bytes : INT32_MAX;
}

bool throttle_admit_fetch(struct request *request, size_t size_bytes)
{
    struct fetch_resp *resp = request->resp;
    int32_t for_time_ms = charge_time(request, 0);
    int32_t for_bytes_ms = charge(request, QUOTA_CONSUMER_BYTE_RATE, (double)size_bytes);

    resp->throttle_ms = MAX(for_time_ms, for_bytes_ms);
    if (resp->throttle_ms > 0) {
        (void)charge(request, QUOTA_CONSUMER_BYTE_RATE, -(double)size_bytes);
    }
    return resp->throttle_ms == 0;
}

static bool is_strict(const struct request *request)
{
    switch (request->api->schema->key) {
    case API_CREATE_TOPICS:
        return request->version >= STRICT_CREATE_TOPICS;
    case API_DELETE_TOPICS:
        return request->version >= STRICT_DELETE_TOPICS;
    case API_CREATE_PARTITIONS:
        return request->version >= STRICT_CREATE_PARTITIONS;
    default:
        return true;
    }
}

/* A client that is not in debt may run up any, so that no topic is too large to be created. */
bool throttle_admit_mutation(struct request *request, int64_t partition_count)
{
    int32_t pause_ms = is_strict(request) ? charge(request, QUOTA_CONTROLLER_MUTATION_RATE, 0) : 0;
    bool is_admitted = pause_ms == 0;

    if (is_admitted) {
        int32_t debt_ms = charge(request, QUOTA_CONTROLLER_MUTATION_RATE, (double)partition_count);
        pause_ms = is_strict(request) ? 0 : debt_ms;
    }
    /* Automatic creation happens behind the client's back. */
    if (pause_ms > 0 && request->api->schema->key != API_METADATA) {
        *pause_in_response(request) = pause_ms;
    }
    return is_admitted;
}

int32_t throttle_connection(const struct broker *broker, const struct node *node, struct str host)
{
    const enum quota_limit limit = QUOTA_CONNECTION_CREATION_RATE;
    const struct quota *quota =
        throttle_is_needed(broker) ? quotas_match_address(quotas_of(broker), host) : NULL;
    if (quota == NULL) {
        return 0;
    }
    const struct quota_entity spender = {.kinds[QUOTA_IP] = QUOTA_NAMED, .names[QUOTA_IP] = host};
    int64_t pause_ms = measure(broker, node, &spender, limit, quota->limits[limit], 1);
    if (pause_ms > 0) {
        (void)measure(broker, node, &spender, limit, quota->limits[limit], -1);
    }
    return (int32_t)MIN(pause_ms, window_ms(broker->config));
}
