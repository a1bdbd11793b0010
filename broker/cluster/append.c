/* broker/cluster/append.c: stages batches on partitions, and commits them together. */
#include "broker/cluster/append.h"

#include "broker/cluster/replication.h"
#include "protocol/records/marker.h"

enum kafka_error partition_stage(struct partition *partition, uint8_t *batch,
                                 const struct batch_header *header, enum log_origin origin,
                                 struct append *append, struct error *error)
{
    struct log_receipt receipt;
    enum kafka_error refusal = log_stage(partition->log, batch, header, origin, &receipt, error);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    append->base_offset = receipt.base_offset;
    append->end_offset = receipt.last_offset + 1;
    append->append_time_ms =
        receipt.duplicate || batch_has_append_time(header) ? receipt.max_timestamp_ms : -1;
    append->is_duplicate = receipt.duplicate;
    append->link = (struct list){0};
    list_append(&partition->staged, &append->link);
    if (!list_is_linked(&partition->staged_link)) {
        list_append(&partition->topic->cluster->staged, &partition->staged_link);
    }
    return KAFKA_NONE;
}

static void commit(struct partition *partition)
{
    enum kafka_error outcome = KAFKA_NONE;
    struct error error;

    if (LIKELY(log_commit(partition->log, &error) == 0)) {
        partition->is_failing = false;
        partition_advance(partition);
    } else {
        outcome = partition_report(partition, &error);
    }
    for (struct append *append;
         (append = LIST_POP(&partition->staged, struct append, link)) != NULL;) {
        append->committed(append, outcome);
    }
}

size_t cluster_commit(struct cluster *cluster)
{
    size_t count = 0;
    for (struct partition *partition;
         (partition = LIST_POP(&cluster->staged, struct partition, staged_link)) != NULL; count++) {
        commit(partition);
    }
    return count;
}

struct own_append {
    struct append append;
    enum kafka_error outcome;
};

static void note_outcome(struct append *append, enum kafka_error outcome)
{
    CONTAINER_OF(append, struct own_append, append)->outcome = outcome;
}

static enum kafka_error append_now(struct partition *partition, uint8_t *batch, size_t size,
                                   enum log_origin origin)
{
    struct own_append own = {.append.committed = note_outcome};
    struct batch_header header;
    struct error ignored;

    ASSERT(batch_header_parse((struct bytes){batch, size}, &header) == BATCH_OK);
    enum kafka_error refusal = partition_load(partition);
    if (refusal == KAFKA_NONE && !partition_has_enough_replicas(partition)) {
        refusal = KAFKA_NOT_ENOUGH_REPLICAS;
    }
    if (refusal == KAFKA_NONE) {
        refusal = partition_stage(partition, batch, &header, origin, &own.append, &ignored);
    }
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    cluster_commit(partition->topic->cluster);
    return own.outcome;
}

enum kafka_error partition_append(struct partition *partition, uint8_t *batch, size_t size)
{
    return append_now(partition, batch, size, LOG_FROM_COORDINATOR);
}

enum kafka_error partition_append_marker(struct partition *partition,
                                         const struct transaction_marker *marker)
{
    struct buffer batch = {0};
    marker_build(&batch, marker->producer_id, marker->producer_epoch,
                 (struct marker){marker->commits, marker->coordinator_epoch},
                 clock_wall_ms(partition->topic->cluster->broker->runtime->clock));

    enum kafka_error outcome =
        append_now(partition, batch.data, batch.size,
                   marker->bumps_epoch ? LOG_FROM_COORDINATOR_V2 : LOG_FROM_COORDINATOR);
    buffer_fini(&batch);
    return outcome;
}
