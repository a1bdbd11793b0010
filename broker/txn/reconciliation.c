/* broker/txn/reconciliation.c: compares each partition's producers with the coordinator's. */
#include "broker/txn/reconciliation.h"

#include "broker/cluster/append.h"
#include "broker/cluster/cluster.h"
#include "broker/store.h"
#include "broker/txn/completion.h"
#include "storage/storage.h"

/* A producer as one partition knows it. */
struct trace {
    struct partition *partition;
    struct log_producer producer;
    enum { KEEP, ABORT, COMMIT } verdict; /* On its open transaction. */
};

struct traces VEC_OF(struct trace);

struct owner {
    int64_t producer_id;
    struct transaction *transaction;
    int32_t least_epoch; /* What the coordinator's must be raised to; 0 if it may stay. */
};

struct survey {
    struct broker *broker;
    struct traces traces;
    struct map owners; /* By producer id. */
};

static void reserve_producer_id(struct cluster *cluster, int64_t producer_id)
{
    /* A client may make up any id, and one far ahead will never be reached. */
    enum { REACH = INT32_MAX };
    if (producer_id >= cluster->next_producer_id &&
        producer_id - cluster->next_producer_id < REACH) {
        cluster->next_producer_id = producer_id + 1;
    }
}

/* A log that is not loaded by now has no folder, or keeps the directory marked as crashed. */
static void survey_partitions(struct survey *survey)
{
    struct cluster *cluster = survey->broker->store->cluster;
    struct log_producer_list producers = {0};

    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        for (size_t p = 0; p < topic->partitions.count; p++) {
            struct partition *partition = topic->partitions.items[p];
            producers.count = 0;
            if (log_is_usable(partition->log)) {
                log_list_producers(partition->log, &producers);
            }
            for (size_t i = 0; i < producers.count; i++) {
                reserve_producer_id(cluster, producers.items[i].id);
                VEC_PUSH(&survey->traces, (struct trace){partition, producers.items[i]});
            }
        }
    }
    VEC_FINI(&producers);
}

/* False unless every shard could be loaded, as a producer would otherwise seem to have no owner. */
static bool survey_coordinator(struct survey *survey, struct coordinator *coordinator)
{
    struct cluster *cluster = survey->broker->store->cluster;
    const struct topic *topic = cluster_topic(cluster, TRANSACTIONS_TOPIC);
    size_t shard_count = 0;

    for (struct shard *shard = NULL;
         (shard = coordinator_next_shard(coordinator, NULL, shard)) != NULL; shard_count++) {
        const struct ledger *ledger = shard->state;
        MAP_FOR_EACH (&ledger->transactions, struct transaction, transaction) {
            struct owner *owner = NEW(struct owner);
            *owner = (struct owner){transaction->status.producer.id, transaction};
            reserve_producer_id(cluster, owner->producer_id);
            reserve_producer_id(cluster, transaction->status.next_producer_id);
            struct owner *earlier = map_remove(&survey->owners, BYTES_OF(owner->producer_id));
            map_put(&survey->owners, BYTES_OF(owner->producer_id), owner);
            free(earlier);
        }
    }
    return shard_count == (topic != NULL ? topic->partitions.count : 0);
}

/* The epoch in which the last transaction of an id wrote its records. */
static int32_t writing_epoch(const struct transaction_status *status)
{
    bool was_raised =
        status->state != TRANSACTION_ONGOING && status->protocol == TRANSACTION_PROTOCOL_V2;
    return status->producer.epoch - was_raised;
}

static bool is_orphan(const struct trace *trace, const struct owner *owner)
{
    if (trace->producer.transaction_first_offset < 0 || owner == NULL) {
        return trace->producer.transaction_first_offset >= 0;
    }
    const struct transaction_status *status = &owner->transaction->status;
    struct partition_name name = {trace->partition->topic->name, trace->partition->index};
    return trace->producer.epoch != writing_epoch(status) ||
           !partition_set_contains(status->partitions, name);
}

/* Only an epoch that names one transaction proves that these records are the committed ones. */
static bool is_known_to_be_committed(const struct trace *trace, const struct owner *owner)
{
    const struct transaction_status *status = owner != NULL ? &owner->transaction->status : NULL;
    return status != NULL && status->state == TRANSACTION_COMPLETE_COMMIT &&
           status->protocol == TRANSACTION_PROTOCOL_V2 &&
           trace->producer.epoch == writing_epoch(status);
}

static void judge(struct trace *trace, struct owner *owner)
{
    if (is_orphan(trace, owner)) {
        trace->verdict = is_known_to_be_committed(trace, owner) ? COMMIT : ABORT;
    }
    if (owner == NULL) {
        return;
    }
    /* A producer must not go on with a transaction that has lost a part. */
    int32_t epoch = trace->producer.epoch;
    int32_t known_epoch = owner->transaction->status.producer.epoch;
    if (epoch > known_epoch || (epoch == known_epoch && trace->verdict == ABORT)) {
        owner->least_epoch = MAX(owner->least_epoch, MIN(epoch + 1, INT16_MAX));
    }
}

static bool raise_epoch(const struct owner *owner)
{
    struct transaction *transaction = owner->transaction;
    struct transaction_status next = transaction->status;

    next.producer.epoch = (int16_t)owner->least_epoch;
    next.protocol = TRANSACTION_PROTOCOL_OLD; /* This epoch says nothing of any records. */
    if (next.state == TRANSACTION_ONGOING) {
        next.state = TRANSACTION_PREPARE_ABORT;
    } else if (!transaction_state_is_prepared(next.state)) {
        next.state = TRANSACTION_EMPTY;
    }
    return ledger_write(transaction->ledger, transaction->id, &next) == KAFKA_NONE;
}

static bool end_orphan(const struct survey *survey, const struct trace *trace)
{
    bool commits = trace->verdict == COMMIT;
    struct transaction_marker marker = {
        .producer_id = trace->producer.id,
        .producer_epoch = trace->producer.epoch,
        .coordinator_epoch = MAX(trace->producer.coordinator_epoch, 0),
        .commits = commits,
    };
    if (partition_append_marker(trace->partition, &marker) != KAFKA_NONE) {
        return false;
    }
    logger_warn(survey->broker->runtime->logger,
                "%s the transaction of producer %lld at offset %lld of %s, which a crash had left "
                "without an end",
                commits ? "committed" : "aborted", (long long)trace->producer.id,
                (long long)trace->producer.transaction_first_offset,
                log_name(trace->partition->log));
    return true;
}

/* Returns whether all is done. The fences come first, as the markers remove their evidence. */
static bool settle(struct survey *survey)
{
    bool is_done = true;

    for (size_t i = 0; i < survey->traces.count; i++) {
        struct trace *trace = &survey->traces.items[i];
        judge(trace, map_get(&survey->owners, BYTES_OF(trace->producer.id)));
    }
    MAP_FOR_EACH (&survey->owners, struct owner, owner) {
        if (owner->least_epoch > owner->transaction->status.producer.epoch && !raise_epoch(owner)) {
            return false;
        }
    }
    for (size_t i = 0; i < survey->traces.count; i++) {
        if (survey->traces.items[i].verdict != KEEP) {
            is_done &= end_orphan(survey, &survey->traces.items[i]);
        }
    }
    return is_done;
}

/* Taking an id stores a limit above it. */
static bool store_producer_ids(struct cluster *cluster)
{
    int64_t unused;
    return cluster->next_producer_id <= cluster->producer_id_limit ||
           cluster_new_producer_id(cluster, &unused) == KAFKA_NONE;
}

static void reconcile(struct timer *timer)
{
    struct transactions *transactions = CONTAINER_OF(timer, struct transactions, reconciliation);
    struct store *store = transactions->broker->store;
    struct survey survey = {transactions->broker};

    survey_partitions(&survey);
    bool is_done = survey_coordinator(&survey, transactions->coordinator) && settle(&survey);
    is_done &= store_producer_ids(store->cluster);
    storage_withhold_clean_mark(store->storage, !is_done);
    if (!is_done) {
        timer_start(timer, TRANSACTION_RETRY_MS);
    }
    MAP_FOR_EACH (&survey.owners, struct owner, owner) {
        free(owner);
    }
    map_fini(&survey.owners);
    VEC_FINI(&survey.traces);
}

void reconciliation_start(struct transactions *transactions)
{
    struct broker *broker = transactions->broker;

    timer_init(&transactions->reconciliation, broker->runtime->scheduler, reconcile);
    if (storage_was_recovered(broker->store->storage)) {
        reconcile(&transactions->reconciliation);
    }
}
