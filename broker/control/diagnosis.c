/* broker/control/diagnosis.c: the signs of a client that is stuck without an error, and the words
 * for it. */
#include "broker/control/diagnosis.h"

#include <inttypes.h>

#include "broker/cluster/cluster.h"
#include "broker/control/control.h"
#include "broker/coordinator/coordinator.h"
#include "broker/net/address.h"
#include "broker/store.h"
#include "broker/txn/ledger.h"
#include "broker/txn/transactions.h"
#include "protocol/messages/all.h"
#include "storage/log.h"

enum { TIME_LATEST = -1 };

static struct hints *hints_of(const struct broker *broker)
{
    return &broker->control->hints;
}

/* The advertised address */

/* Clients send these to a bootstrap address too. */
static bool is_preamble(int16_t key)
{
    enum { TELEMETRY_SUBSCRIPTIONS = 71 };
    return key == API_API_VERSIONS || key == API_METADATA || key == API_FIND_COORDINATOR ||
           key == API_INIT_PRODUCER_ID || key == API_DESCRIBE_CLUSTER ||
           key == API_SASL_HANDSHAKE || key == API_SASL_AUTHENTICATE ||
           key == TELEMETRY_SUBSCRIPTIONS;
}

/* A tool that lists the metadata once and leaves is not stuck. */
static void on_absence(struct timer *timer)
{
    struct client_record *client = CONTAINER_OF(timer, struct client_record, signs.absence);
    struct str address = client->signs.told_address;
    if (client->connection_count > 0 || client->signs.metadata_count > 2) {
        hints_give(hints_of(client->broker),
                   (struct hint_subject){HINT_UNREACHED_ADDRESS, client->id, address},
                   "client \"%s\" took metadata, which sends it to %s, and has done no work since; "
                   "if it cannot reach that address, correct it with --advertise or klamm "
                   "advertise",
                   client->id.data, address.data);
    }
    client->signs.metadata_count = 0;
}

static bool is_where_it_came(const struct request *request, struct endpoint endpoint)
{
    const struct origin *origin = &request->origin;
    bool came_by_loopback =
        str_is(origin->local_host, "127.0.0.1") || str_is(origin->local_host, "::1");
    return endpoint.port == origin->node->ports[origin->listener] &&
           (str_equal(endpoint.host, origin->local_host) ||
            (came_by_loopback && str_is_folded(endpoint.host, "localhost")));
}

static void follow_metadata(struct client_record *client, const struct request *request)
{
    struct client_signs *signs = &client->signs;
    struct endpoint endpoint = request_endpoint(request, request->origin.node);
    /* Without an advertised host, a connection from elsewhere may have come through a mapping. */
    bool is_direct =
        str_equal(str_slice(request->origin.client_host, 1, request->origin.client_host.size - 1),
                  request->origin.local_host) ||
        str_is(request->origin.local_host, "::1");
    if (is_direct && is_where_it_came(request, endpoint)) {
        return;
    }
    signs->metadata_count++;
    if (!timer_is_running(&signs->absence)) {
        char *address =
            address_join(arena_copy_str(request->arena, endpoint.host).data, endpoint.port);
        str_assign(&signs->told_address, str_from(address));
        free(address);
        timer_init(&signs->absence, request->broker->runtime->scheduler, on_absence);
        timer_start(&signs->absence, DIAGNOSIS_ABSENCE_MS);
    }
}

/* Starting at the end */

static void follow_list_offsets(struct client_signs *signs, const struct request *request)
{
    const struct list_offsets_req *req = request->req;
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct list_offsets_req_topic *ask = &req->topics.items[t];
        const struct topic *topic = cluster_topic(request->broker->store->cluster, ask->name);
        for (int32_t p = 0; p < ask->partitions.count; p++) {
            const struct partition *partition =
                topic_partition(topic, ask->partitions.items[p].index);
            if (ask->partitions.items[p].timestamp != TIME_LATEST || partition == NULL ||
                !partition->is_loaded) {
                continue;
            }
            int64_t end_offset = req->isolation_level == ISOLATION_COMMITTED
                                     ? partition_last_stable_offset(partition)
                                     : partition->high_watermark;
            if (end_offset > log_start_offset(partition->log) && !topic->is_internal) {
                signs->has_asked_for_end = true;
                signs->end_topic_id = topic->id;
                signs->end_index = partition->index;
                signs->end_offset = end_offset;
                return;
            }
        }
    }
}

static const struct fetch_req_partition *find_ask(const struct fetch_req *req,
                                                  const struct partition *partition)
{
    for (int32_t t = 0; t < req->topics.count; t++) {
        const struct fetch_req_topic *topic = &req->topics.items[t];
        if (!uuid_equal(topic->id, partition->topic->id) &&
            !str_equal(topic->name, partition->topic->name)) {
            continue;
        }
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            if (topic->partitions.items[p].index == partition->index) {
                return &topic->partitions.items[p];
            }
        }
    }
    return NULL;
}

static bool has_read(const struct partition *partition, int64_t connection_id)
{
    for (size_t i = 0; i < partition->tally.readers.count; i++) {
        if (partition->tally.readers.items[i].connection_id == connection_id) {
            return true;
        }
    }
    return false;
}

/* Consumers also ask for the end to know their lag, so it takes a first fetch from there. */
static void follow_fetch(const struct visitor *visitor, const struct request *request)
{
    const struct client_record *client = visitor->client;
    struct client_signs *signs = &visitor->client->signs;
    const struct partition *partition =
        topic_partition(cluster_topic_by_id(request->broker->store->cluster, signs->end_topic_id),
                        signs->end_index);
    const struct fetch_req_partition *ask =
        partition != NULL && partition->is_loaded ? find_ask(request->req, partition) : NULL;

    signs->has_asked_for_end = partition != NULL && ask == NULL;
    if (ask != NULL && ask->offset == signs->end_offset && !has_read(partition, visitor->id)) {
        hints_give(hints_of(request->broker),
                   (struct hint_subject){HINT_STARTED_AT_END, client->id, partition->topic->name},
                   "client \"%s\" starts at the end of %s, offset %" PRId64
                   ", and will not get the records from offset %" PRId64
                   " up to there; to read them, set auto.offset.reset=earliest",
                   client->id.data, log_name(partition->log), ask->offset,
                   log_start_offset(partition->log));
    }
}

/* Open transactions */

static int64_t oldest_open_producer(const struct partition *partition)
{
    struct log_producer_list producers = {0};
    struct log_producer oldest = {.id = PRODUCER_NONE, .transaction_first_offset = INT64_MAX};
    log_list_producers(partition->log, &producers);
    for (size_t i = 0; i < producers.count; i++) {
        int64_t offset = producers.items[i].transaction_first_offset;
        if (offset >= 0 && offset < oldest.transaction_first_offset) {
            oldest = producers.items[i];
        }
    }
    VEC_FINI(&producers);
    return oldest.id;
}

/* Null if no coordinator knows the producer. */
static struct str transactional_id_of(const struct broker *broker, int64_t producer_id)
{
    struct coordinator *coordinator = transactions_coordinator(broker->store->transactions);
    for (struct shard *shard = NULL;
         (shard = coordinator_next_shard(coordinator, NULL, shard)) != NULL;) {
        const struct ledger *ledger = shard->state;
        MAP_FOR_EACH (&ledger->transactions, struct transaction, transaction) {
            if (transaction->status.producer.id == producer_id) {
                return transaction->id;
            }
        }
    }
    return STR_NULL;
}

static void explain_blockage(const struct client_record *client, const struct request *request)
{
    const struct broker *broker = request->broker;
    const struct partition *partition = topic_partition(
        cluster_topic_by_id(broker->store->cluster, request->tally.blocked_topic_id),
        request->tally.blocked_index);
    int64_t producer_id = partition != NULL ? oldest_open_producer(partition) : PRODUCER_NONE;
    if (producer_id == PRODUCER_NONE) {
        return;
    }
    struct str id = transactional_id_of(broker, producer_id);
    hints_give(hints_of(broker),
               (struct hint_subject){HINT_OPEN_TRANSACTION, client->id, partition->topic->name,
                                     producer_id},
               "client \"%s\" reads committed records, and is held at offset %" PRId64
               " of %s by the open transaction of \"%.*s\" (producer %" PRId64
               "); it goes on once that commits, aborts or times out",
               client->id.data, partition_last_stable_offset(partition), log_name(partition->log),
               STR_ARG(id), producer_id);
}

void diagnose_request(struct visitor *visitor, const struct request *request)
{
    struct client_signs *signs = &visitor->client->signs;
    int16_t key = request->api->schema->key;
    if (UNLIKELY(!signs->has_worked) && !is_preamble(key)) {
        signs->has_worked = true;
        timer_stop(&signs->absence);
    }
    if (UNLIKELY(signs->has_asked_for_end) && key == API_FETCH) {
        follow_fetch(visitor, request);
    }
}

void diagnose_reply(struct visitor *visitor, const struct request *request)
{
    struct client_record *client = visitor->client;
    int16_t key = request->api->schema->key;
    if (key == API_METADATA && !client->signs.has_worked) {
        follow_metadata(client, request);
    } else if (key == API_LIST_OFFSETS) {
        follow_list_offsets(&client->signs, request);
    } else if (key == API_FETCH && !uuid_is_zero(request->tally.blocked_topic_id)) {
        explain_blockage(client, request);
    }
}

/* Retention */

void diagnose_early_expiry(void *context, const struct early_expiry *expiry)
{
    struct str topic = {expiry->log_name,
                        (size_t)(strrchr(expiry->log_name, '-') - expiry->log_name)};
    hints_give(hints_of(context), (struct hint_subject){HINT_OLD_TIMESTAMPS, .name = topic},
               "retention has removed records of %s early: it goes by their timestamps, which were "
               "%" PRId64 " s old when they were produced, and retention.ms is %" PRId64
               "; produce them with present times, or set retention.ms=-1",
               expiry->log_name, expiry->age_at_append_ms / 1000, expiry->retention_ms);
}
