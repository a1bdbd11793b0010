/* storage/summary.h: what is known about a segment without reading it.
 *
 * A summary is a plain value that follows from the segment's batches. It decides which index
 * entries they get, so appending, recovery and compaction all build the same indexes. */
#ifndef STORAGE_SUMMARY_H
#define STORAGE_SUMMARY_H

#include "protocol/records/batch.h"

enum index_kind { INDEX_OFFSETS, INDEX_TIMES, INDEX_ABORTED, INDEX_KIND_COUNT };

enum {
    OFFSET_ENTRY_BYTES = 8,
    TIME_ENTRY_BYTES = 12,
    ABORTED_ENTRY_BYTES = 34,
};

struct index_extent {
    int32_t count;
    uint32_t crc; /* Of the entries. */
};

struct summary {
    int64_t base_offset;
    int64_t end_offset; /* After the last batch. Past a compaction, the next base may be higher. */
    int64_t generation; /* Tells apart the segments of one log that have had the same base. */
    int64_t size_bytes;
    bool has_gaps; /* Otherwise each batch starts where the one before it ends. */
    bool sealed;   /* Nothing more will be added. */

    int64_t first_timestamp_ms;   /* The max timestamp of the first batch that has one, or -1. */
    int64_t max_timestamp_ms;     /* -1 if no batch has one. */
    int64_t max_timestamp_offset; /* The last offset of the first batch with that timestamp. */
    int64_t created_ms;           /* Wall time. */
    int64_t modified_ms;          /* Wall time of the last append. */

    int64_t unindexed_bytes;      /* Since the last offset entry. */
    int64_t indexed_timestamp_ms; /* Of the last time entry, or -1. */
    struct index_extent indexes[INDEX_KIND_COUNT];
};

/* The index entries that a step gave rise to, as they are stored. */
struct summary_entries {
    bool has_offset;
    bool has_time;
    uint8_t offset[OFFSET_ENTRY_BYTES];
    uint8_t time[TIME_ENTRY_BYTES];
};

struct summary summary_empty(int64_t base_offset, int64_t generation, int64_t now_ms);

/* Whether the batch can follow, given that positions and relative offsets have 31 bits. */
bool summary_can_hold(const struct summary *summary, const struct batch_header *header);

/* Accounts for a batch at the end of the segment. */
struct summary_entries summary_add(struct summary *summary, const struct batch_header *header,
                                   int32_t index_interval_bytes);

/* Ends the time index with the largest timestamp. */
struct summary_entries summary_seal(struct summary *summary);

void summary_count_entry(struct summary *summary, enum index_kind kind, struct bytes entry);

/* What a segment's age is measured by: its largest timestamp, or else its last write. */
static inline int64_t summary_newest_ms(const struct summary *summary)
{
    return summary->max_timestamp_ms >= 0 ? summary->max_timestamp_ms : summary->modified_ms;
}

#endif
