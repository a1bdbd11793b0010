/* web/registry/journal.c: creates the schemas topic, and produces to it. */
#include "web/registry/journal.h"

#include "broker/cluster/cluster.h"
#include "broker/security/security.h"
#include "broker/store.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/produce.h"

enum { WRITE_TIMEOUT_MS = 10 * 1000 };

/* The largest schema, with every character escaped. */
#define MAX_MESSAGE_BYTES "33554432"

struct str journal_topic(const struct site *site)
{
    return site->broker->config->http.schemas_topic;
}

struct partition *journal_partition(const struct site *site)
{
    return topic_partition(cluster_topic(site->broker->store->cluster, journal_topic(site)), 0);
}

int32_t journal_leader(const struct site *site)
{
    const struct partition *partition = journal_partition(site);
    return partition != NULL && partition->leader != NULL ? partition->leader->id : ANY_NODE;
}

struct kafka_call *journal_call_new(struct site *site, int16_t key, int16_t version)
{
    const struct peer self = {STR("/127.0.0.1"), STR("127.0.0.1")};
    struct kafka_call *call = kafka_call_new(site, self, STR(ANONYMOUS_PRINCIPAL), key, version);
    call->request->origin.is_internal = true;
    call->request->client_id = STR("klamm-registry");
    call->is_client = true;
    return call;
}

void journal_fini(struct journal *journal)
{
    if (journal->call != NULL) {
        kafka_call_cancel(journal->call);
    }
}

static struct kafka_call *new_call(struct journal *journal, int16_t key, int16_t version)
{
    journal->call = journal_call_new(journal->site, key, version);
    journal->call->context = journal;
    return journal->call;
}

static void conclude(struct kafka_call *call, enum kafka_error outcome)
{
    struct journal *journal = call->context;
    journal->call = NULL;
    journal->written(journal, outcome,
                     call->resp != NULL ? str_from(kafka_error_name(outcome)) : call->failure);
}

static void on_produced(struct kafka_call *call)
{
    const struct produce_resp *resp = call->resp;
    conclude(call, resp != NULL ? resp->topics.items[0].partitions.items[0].error
                                : KAFKA_NETWORK_EXCEPTION);
}

static void produce(struct journal *journal)
{
    struct kafka_call *call = new_call(journal, API_PRODUCE, 12);
    struct produce_req *req = call->req;

    req->acks = -1;
    req->timeout_ms = WRITE_TIMEOUT_MS;
    req->topics = produce_req_topic_array(call->arena, 1);
    req->topics.items[0].name = journal_topic(journal->site);
    req->topics.items[0].partitions = produce_req_partition_array(call->arena, 1);
    req->topics.items[0].partitions.items[0].records =
        records_in_memory(arena_copy_bytes(call->arena, journal->batch));
    kafka_call_start(call, journal_leader(journal->site), on_produced);
}

static void on_created(struct kafka_call *call)
{
    struct journal *journal = call->context;
    const struct create_topics_resp *resp = call->resp;
    if (journal_partition(journal->site) != NULL) {
        produce(journal);
    } else {
        bool is_refused = resp != NULL && resp->topics.items[0].error != KAFKA_NONE;
        conclude(call, is_refused ? resp->topics.items[0].error : KAFKA_LEADER_NOT_AVAILABLE);
    }
}

static void create_topic(struct journal *journal)
{
    struct kafka_call *call = new_call(journal, API_CREATE_TOPICS, 7);
    struct create_topics_req *req = call->req;

    req->topics = create_topics_req_topic_array(call->arena, 1);
    struct create_topics_req_topic *topic = &req->topics.items[0];
    topic->name = journal_topic(journal->site);
    topic->partition_count = 1;
    topic->replication_factor = -1;
    topic->configs = create_topics_req_config_array(call->arena, 2);
    topic->configs.items[0].name = STR("cleanup.policy");
    topic->configs.items[0].value = STR("compact");
    topic->configs.items[1].name = STR("max.message.bytes");
    topic->configs.items[1].value = STR(MAX_MESSAGE_BYTES);
    kafka_call_start(call, ANY_NODE, on_created);
}

void journal_write(struct journal *journal, struct bytes batch,
                   void (*written)(struct journal *journal, enum kafka_error outcome,
                                   struct str cause))
{
    ASSERT(journal->call == NULL);
    journal->batch = batch;
    journal->written = written;
    if (journal_partition(journal->site) != NULL) {
        produce(journal);
    } else {
        create_topic(journal);
    }
}
