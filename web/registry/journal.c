/* web/registry/journal.c: reads the schemas topic from its log, and writes it with Produce. */
#include "web/registry/journal.h"

#include <inttypes.h>

#include "broker/cluster/cluster.h"
#include "broker/security/security.h"
#include "broker/store.h"
#include "protocol/messages/create_topics.h"
#include "protocol/messages/produce.h"
#include "storage/log.h"
#include "web/registry/records.h"

enum { WRITE_TIMEOUT_MS = 10 * 1000 };

/* The largest schema, with every character escaped. */
#define MAX_MESSAGE_BYTES "33554432"

static struct str topic_name(const struct journal *journal)
{
    return journal->site->broker->config->http.schemas_topic;
}

static struct partition *find_partition(const struct journal *journal)
{
    const struct cluster *cluster = journal->site->broker->store->cluster;
    return topic_partition(cluster_topic(cluster, topic_name(journal)), 0);
}

/* A change of leader may have cut the log short. */
static void on_partition_event(struct partition_watcher *watcher, enum partition_event event)
{
    if (event != PARTITION_ADVANCED) {
        partition_unwatch(watcher);
        CONTAINER_OF(watcher, struct journal, watcher)->partition = NULL;
    }
}

void journal_init(struct journal *journal, struct site *site)
{
    *journal = (struct journal){.site = site, .watcher.notify = on_partition_event};
}

void journal_fini(struct journal *journal)
{
    if (journal->call != NULL) {
        kafka_call_cancel(journal->call);
    }
    partition_unwatch(&journal->watcher);
    catalog_fini(&journal->catalog);
}

static int apply_batch(void *context, const struct batch *batch, struct error *error)
{
    struct journal *journal = context;
    struct record_reader reader;
    if (batch_is_control(&batch->header)) {
        return 0;
    }
    int rc = record_reader_init(&reader, batch, &journal->site->broker->codecs, error);
    for (struct record record; rc == 0 && record_next(&reader, &record);) {
        if (record.offset >= journal->next_offset &&
            !catalog_apply_record(&journal->catalog, record.key, record.value)) {
            logger_warn(journal->site->runtime->logger,
                        "skipping offset %" PRId64 " of %.*s, which is not a schema registry's",
                        record.offset, STR_ARG(topic_name(journal)));
        }
        journal->next_offset = MAX(journal->next_offset, record.offset + 1);
    }
    return rc;
}

int journal_catch_up(struct journal *journal, struct error *error)
{
    if (journal->partition == NULL) {
        if (journal->next_offset > 0) {
            catalog_fini(&journal->catalog);
            journal->next_offset = 0;
            journal->revision++;
        }
        journal->partition = find_partition(journal);
        if (journal->partition == NULL) {
            return 0;
        }
        partition_watch(journal->partition, &journal->watcher);
    }
    if (partition_load_log(journal->partition) != KAFKA_NONE) {
        return error_set(error, -EIO, "%.*s cannot be read; see the broker's log",
                         STR_ARG(topic_name(journal)));
    }
    struct log *log = journal->partition->log;
    if (journal->next_offset >= log_end_offset(log)) {
        return 0;
    }
    journal->revision++;
    journal->next_offset = MAX(journal->next_offset, log_start_offset(log));
    int rc = log_replay(log, journal->next_offset, apply_batch, journal, error);
    if (rc == 0) {
        journal->next_offset = log_end_offset(log);
        /* These ids may come from elsewhere. A failure is logged, and the topic has them too. */
        cluster_claim_schema_id(journal->site->broker->store->cluster, journal->catalog.highest_id);
    }
    return rc;
}

static struct kafka_call *new_call(struct journal *journal, int16_t key, int16_t version)
{
    const struct peer self = {STR("/127.0.0.1"), STR("127.0.0.1")};
    journal->call = kafka_call_new(journal->site, self, STR(ANONYMOUS_PRINCIPAL), key, version);
    journal->call->context = journal;
    journal->call->request->origin.is_internal = true;
    return journal->call;
}

static void on_produced(struct kafka_call *call)
{
    struct journal *journal = call->context;
    const struct produce_resp *resp = call->resp;
    journal->call = NULL;
    journal->written(journal, resp != NULL ? resp->topics.items[0].partitions.items[0].error
                                           : KAFKA_LEADER_NOT_AVAILABLE);
}

static void produce(struct journal *journal)
{
    const struct partition *partition = find_partition(journal);
    struct kafka_call *call = new_call(journal, API_PRODUCE, 12);
    struct produce_req *req = call->req;

    req->acks = -1;
    req->timeout_ms = WRITE_TIMEOUT_MS;
    req->topics = produce_req_topic_array(call->arena, 1);
    req->topics.items[0].name = topic_name(journal);
    req->topics.items[0].partitions = produce_req_partition_array(call->arena, 1);
    req->topics.items[0].partitions.items[0].records =
        records_in_memory(arena_copy_bytes(call->arena, journal->batch));
    bool has_leader = partition != NULL && partition->leader != NULL;
    kafka_call_start(call, has_leader ? partition->leader->id : ANY_NODE, on_produced);
}

static void on_created(struct kafka_call *call)
{
    struct journal *journal = call->context;
    const struct create_topics_resp *resp = call->resp;
    journal->call = NULL;
    if (find_partition(journal) != NULL) {
        produce(journal);
    } else if (resp != NULL && resp->topics.items[0].error != KAFKA_NONE) {
        journal->written(journal, resp->topics.items[0].error);
    } else {
        journal->written(journal, KAFKA_LEADER_NOT_AVAILABLE);
    }
}

static void create_topic(struct journal *journal)
{
    struct kafka_call *call = new_call(journal, API_CREATE_TOPICS, 7);
    struct create_topics_req *req = call->req;

    req->topics = create_topics_req_topic_array(call->arena, 1);
    struct create_topics_req_topic *topic = &req->topics.items[0];
    topic->name = topic_name(journal);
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
                   void (*written)(struct journal *journal, enum kafka_error outcome))
{
    ASSERT(journal->call == NULL);
    journal->batch = batch;
    journal->written = written;
    if (find_partition(journal) != NULL) {
        produce(journal);
    } else {
        create_topic(journal);
    }
}
