/* web/records/records.c: the routes under /api/v1/topics, and what their paths name. */
#include "web/records/records.h"

#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "web/authentication.h"
#include "web/kafka_call.h"
#include "web/routes.h"

struct topic *records_find_topic(struct exchange *exchange, enum acl_operation operation)
{
    struct str name = exchange_parameter(exchange, "topic");
    if (!exchange_may(exchange, operation, ACL_TOPIC, name)) {
        return NULL;
    }
    struct topic *topic = cluster_topic(exchange->site->broker->store->cluster, name);
    if (topic == NULL) {
        exchange_fail(exchange, 404, "there is no topic %s", name.data);
    }
    return topic;
}

struct partition *records_find_partition(struct exchange *exchange, enum acl_operation operation)
{
    const struct topic *topic = records_find_topic(exchange, operation);
    struct str text = exchange_parameter(exchange, "partition");
    int64_t index;

    if (topic == NULL) {
        return NULL;
    }
    if (!str_to_int64(text, &index) || index < 0 || (size_t)index >= topic->partitions.count) {
        exchange_fail(exchange, 404, "%s has no partition %s; its last is %zu", topic->name.data,
                      text.data, topic->partitions.count - 1);
        return NULL;
    }
    return topic->partitions.items[index];
}

int32_t records_leader(const struct partition *partition)
{
    return partition->leader != NULL ? partition->leader->id : ANY_NODE;
}

static const struct route routes[] = {
    {"POST", "/api/v1/topics/{topic}/records", records_post, "repartition"},
    {"GET", "/api/v1/topics/{topic}/partitions/{partition}/records", records_get,
     "offset end_offset limit search decode"},
    {"GET", "/api/v1/topics/{topic}/partitions/{partition}/segments", segments_get},
};

const struct route_table record_routes = {ROUTES(routes), .access = ROUTE_FOR_USERS};
