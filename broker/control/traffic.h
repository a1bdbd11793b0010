/* broker/control/traffic.h: where Produce and Fetch report the records that they move. */
#ifndef BROKER_CONTROL_TRAFFIC_H
#define BROKER_CONTROL_TRAFFIC_H

#include "broker/fetch/fetch.h"

/* Of a batch that was appended; a duplicate is not. */
struct produced {
    int32_t records;
    int32_t size_bytes;
    int64_t plain_bytes;
    int64_t extra_units; /* See struct validation. */
};

void traffic_note_append(struct request *request, struct partition *partition, int64_t base_offset,
                         const struct produced *produced);

/* After a fetch's first look at the logs. */
void traffic_note_readers(const struct fetch *fetch);

/* After its last, while the findings still have their ranges. */
void traffic_note_findings(const struct fetch *fetch);

#endif
