/* protocol/records/legacy.h: the message sets of formats 0 and 1, from before Kafka 0.11.
 *
 * Logs hold only format 2. validate_records converts what old producers send, and this converts
 * what old consumers fetch. */
#ifndef PROTOCOL_RECORDS_LEGACY_H
#define PROTOCOL_RECORDS_LEGACY_H

#include "protocol/errors.h"
#include "protocol/records/batch.h"

/* The format that a Fetch request of this version reads: 0, 1 or BATCH_MAGIC. */
static inline int legacy_magic_for_fetch(int16_t version)
{
    if (version >= 4) {
        return BATCH_MAGIC;
    }
    return version >= 2 ? 1 : 0;
}

/* Appends the records of `batches` from `first_offset` on to `out`, as a message set of format 0
 * or 1 in the same codecs. Headers, control batches and a cut-off last batch are left out. Stops
 * before the batch that would take the set past `max_bytes`, unless it is the first with records.
 *
 * Returns KAFKA_NONE, or leaves `out` as it was and returns KAFKA_UNSUPPORTED_COMPRESSION_TYPE for
 * zstd, which the old formats lack, or KAFKA_CORRUPT_MESSAGE. Trims `codecs`. */
enum kafka_error legacy_convert_down(struct bytes batches, int magic, int64_t first_offset,
                                     size_t max_bytes, struct codecs *codecs, struct buffer *out);

#endif
