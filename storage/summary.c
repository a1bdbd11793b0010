/* storage/summary.c: follows a segment's batches, and places index entries where Kafka does. */
#include "storage/summary.h"

#include "protocol/records/crc32c.h"

struct summary summary_empty(int64_t base_offset, int64_t generation, int64_t now_ms)
{
    return (struct summary){
        .base_offset = base_offset,
        .end_offset = base_offset,
        .generation = generation,
        .first_timestamp_ms = BATCH_NO_TIMESTAMP,
        .max_timestamp_ms = BATCH_NO_TIMESTAMP,
        .max_timestamp_offset = base_offset,
        .created_ms = now_ms,
        .modified_ms = now_ms,
        .indexed_timestamp_ms = BATCH_NO_TIMESTAMP,
    };
}

bool summary_can_hold(const struct summary *summary, const struct batch_header *header)
{
    return summary->size_bytes + header->size_bytes <= INT32_MAX &&
           batch_last_offset(header) - summary->base_offset <= INT32_MAX;
}

void summary_count_entry(struct summary *summary, enum index_kind kind, struct bytes entry)
{
    struct index_extent *extent = &summary->indexes[kind];
    extent->count++;
    extent->crc = crc32c_extend(extent->crc, entry);
}

static void index_time(struct summary *summary, struct summary_entries *entries)
{
    if (summary->max_timestamp_ms > summary->indexed_timestamp_ms) {
        summary->indexed_timestamp_ms = summary->max_timestamp_ms;
        entries->has_time = true;
        store_be64(entries->time, summary->max_timestamp_ms);
        store_be32(entries->time + 8,
                   (int32_t)(summary->max_timestamp_offset - summary->base_offset));
        summary_count_entry(summary, INDEX_TIMES, BYTES_OF(entries->time));
    }
}

struct summary_entries summary_add(struct summary *summary, const struct batch_header *header,
                                   int32_t index_interval_bytes)
{
    struct summary_entries entries = {0};
    int64_t last_offset = batch_last_offset(header);

    if (summary->first_timestamp_ms < 0) {
        summary->first_timestamp_ms = MAX(header->max_timestamp_ms, BATCH_NO_TIMESTAMP);
    }
    if (header->max_timestamp_ms > summary->max_timestamp_ms) {
        summary->max_timestamp_ms = header->max_timestamp_ms;
        summary->max_timestamp_offset = last_offset;
    }
    if (summary->unindexed_bytes > index_interval_bytes) {
        entries.has_offset = true;
        store_be32(entries.offset, (int32_t)(last_offset - summary->base_offset));
        store_be32(entries.offset + 4, (int32_t)summary->size_bytes);
        summary_count_entry(summary, INDEX_OFFSETS, BYTES_OF(entries.offset));
        index_time(summary, &entries);
        summary->unindexed_bytes = 0;
    }

    summary->has_gaps |= header->base_offset != summary->end_offset;
    summary->end_offset = last_offset + 1;
    summary->size_bytes += header->size_bytes;
    summary->unindexed_bytes += header->size_bytes;
    return entries;
}

struct summary_entries summary_seal(struct summary *summary)
{
    struct summary_entries entries = {0};
    summary->sealed = true;
    index_time(summary, &entries);
    return entries;
}
