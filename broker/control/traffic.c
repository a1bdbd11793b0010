/* broker/control/traffic.c: adds records to the tallies of requests, partitions and days. */
#include "broker/control/traffic.h"

#include "broker/control/control.h"
#include "broker/control/diagnosis.h"

enum { MAX_READERS = 32 };

void traffic_note_append(struct request *request, struct partition *partition, int64_t base_offset,
                         const struct produced *produced)
{
    const struct flow flow = {produced->records, produced->size_bytes};
    flow_add(&partition->tally.in, flow);
    flow_add(&request->tally.flow, flow);
    request->tally.batches++;
    request->tally.plain_bytes += produced->plain_bytes;
    if (!request->origin.is_internal) {
        usage_count_in(&request->broker->control->usage, partition,
                       (struct surcharge){base_offset, base_offset + produced->records,
                                          produced->extra_units});
    }
}

static void note_reader(struct partition_tally *tally, const struct request_tally *request)
{
    size_t stalest = 0;
    for (size_t i = 0; i < tally->readers.count; i++) {
        struct reader *reader = &tally->readers.items[i];
        if (reader->connection_id == request->connection_id) {
            reader->latest_ns = request->started_ns;
            return;
        }
        stalest = reader->latest_ns < tally->readers.items[stalest].latest_ns ? i : stalest;
    }
    if (tally->readers.count == MAX_READERS) {
        VEC_REMOVE(&tally->readers, stalest, 1);
    }
    VEC_PUSH(&tally->readers, (struct reader){request->connection_id, request->client_hash,
                                              request->started_ns, request->started_ns});
}

void traffic_note_readers(const struct fetch *fetch)
{
    if (fetch->request->tally.connection_id == 0) {
        return;
    }
    LIST_FOR_EACH (&fetch->session->entries, struct fetch_entry, link, entry) {
        if (entry->finding.answer.error == KAFKA_NONE) {
            note_reader(&entry->finding.partition->tally, &fetch->request->tally);
        }
    }
}

static void note_blockage(struct request *request, struct partition *partition, int64_t offset)
{
    struct partition_tally *tally = &partition->tally;
    int64_t now_ms = clock_monotonic_ms(request->broker->runtime->clock);
    if (!tally->is_blocked || tally->blocked_offset != offset) {
        tally->is_blocked = true;
        tally->blocked_offset = offset;
        tally->blocked_ms = now_ms;
    } else if (now_ms - tally->blocked_ms >= DIAGNOSIS_BLOCKED_MS) {
        request->tally.blocked_topic_id = partition->topic->id;
        request->tally.blocked_index = partition->index;
    }
}

/* Records are counted by the offsets that a range spans, as nobody reads it. */
static void note_range(struct request *request, const struct fetch_entry *entry)
{
    const struct log_range *range = &entry->finding.range;
    struct partition *partition = entry->finding.partition;
    const struct flow flow = {range->end_offset - entry->ask.offset, (int64_t)range->size_bytes};
    flow_add(&partition->tally.out, flow);
    flow_add(&request->tally.flow, flow);
    if (!partition->topic->is_internal && !request->origin.is_internal) {
        usage_count_out(&request->broker->control->usage, partition, entry->ask.offset,
                        range->end_offset);
    }
}

void traffic_note_findings(const struct fetch *fetch)
{
    bool reads_committed = fetch->req->isolation_level == ISOLATION_COMMITTED;
    LIST_FOR_EACH (&fetch->session->entries, struct fetch_entry, link, entry) {
        const struct fetch_resp_partition *answer = &entry->finding.answer;
        if (entry->finding.range.size_bytes > 0) {
            note_range(fetch->request, entry);
        } else if (reads_committed && answer->error == KAFKA_NONE &&
                   answer->last_stable_offset < answer->high_watermark &&
                   entry->ask.offset >= answer->last_stable_offset) {
            note_blockage(fetch->request, entry->finding.partition, answer->last_stable_offset);
        }
    }
}
