/* protocol/records/marker.h: the control batch that ends a transaction in a partition. */
#ifndef PROTOCOL_RECORDS_MARKER_H
#define PROTOCOL_RECORDS_MARKER_H

#include "protocol/records/batch.h"

struct marker {
    bool commit; /* Else abort. */
    int32_t coordinator_epoch;
};

/* Appends the batch to `out`, with base offset 0. */
struct batch marker_build(struct buffer *out, int64_t producer_id, int16_t producer_epoch,
                          struct marker marker, int64_t timestamp_ms);

/* False unless the batch holds a marker. A control batch need not: compaction empties some. */
bool marker_read(const struct batch *batch, struct marker *marker);

#endif
