/* storage/index.h: searches, writes, checks and rebuilds the indexes of a segment.
 *
 * An index is derived data. Its checksum is in the summary, it is checked before it is first
 * trusted, and a wrong one is rebuilt from the batches. */
#ifndef STORAGE_INDEX_H
#define STORAGE_INDEX_H

#include "storage/segment.h"

/* The loop writes entries once this many are waiting, and keeps as many in memory. */
enum { INDEX_BUFFERED_ENTRIES = 256 };

size_t index_entry_bytes(enum index_kind kind);

/* Takes an entry that the summary has counted. */
static inline void index_add(struct index *index, struct bytes entry)
{
    buffer_append(&index->recent, entry.data, entry.size);
    index->dirty = true;
}

/* Makes an index the file that the summary describes, as yet unchecked. */
void index_inherit(struct segment *segment, enum index_kind kind);

/* Empties an index, and its part of the summary. */
void index_clear(struct segment *segment, enum index_kind kind);

/* Reads the inherited index of aborted transactions. -EBADMSG if it is missing or damaged. */
int index_load_aborted(struct segment *segment, struct error *error);

/* Rebuilds the offset and time indexes, in memory. Blocks. -EBADMSG if a batch is damaged. */
int index_rebuild(struct segment *segment, int32_t interval_bytes, struct error *error);

/* Writes the entries that have piled up. Best effort: they stay in memory otherwise. */
void index_spill(struct segment *segment);

/* What an index file lacks, copied so that a worker can write it. */
struct index_update {
    bool needed;
    uint32_t version;
    int32_t first;
    struct bytes entries; /* On the heap. */
};

struct index_update index_update_prepare(const struct segment *segment, enum index_kind kind);

/* Leaves the file open for the caller to sync, or NULL if there is nothing to sync. Any thread. */
int index_update_write(const struct index_update *update, struct segment *segment,
                       enum index_kind kind, struct fs_file **file, struct error *error);

/* Call once it is durable. */
void index_update_complete(const struct index_update *update, struct segment *segment,
                           enum index_kind kind);

/* The searches are for the loop thread. They give -ESTALE if the index has to be rebuilt. */

/* Where an indexed batch starts, and its last offset. Without one, position 0 and offset -1. */
struct index_hit {
    int64_t last_offset;
    int64_t position;
};

/* The last indexed batch that ends at or below the offset, or starts at or before the position. */
int index_find_offset(struct segment *segment, int64_t offset, struct index_hit *hit,
                      struct error *error);
int index_find_position(struct segment *segment, int64_t position, struct index_hit *hit,
                        struct error *error);

/* An offset such that every batch that ends below it is older than `timestamp_ms`. */
int index_find_time(struct segment *segment, int64_t timestamp_ms, int64_t *offset,
                    struct error *error);

#endif
