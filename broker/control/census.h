/* broker/control/census.h: counts the records that a read_committed consumer would get.
 *
 * Offsets will not do for that: markers, aborted transactions and compaction all use them up. */
#ifndef BROKER_CONTROL_CENSUS_H
#define BROKER_CONTROL_CENSUS_H

#include "broker/cluster/partition.h"

/* Start it with the first offset to count. */
struct census {
    int64_t next_offset;
    int64_t records;
};

/* Goes on to the last stable offset of a loaded partition, or until `wanted` records are counted.
 * Reads the header of each batch, and takes what that costs from `*budget`. Returns false if that
 * has run out first. A failure to read is logged, and ends the count for now. */
bool census_continue(struct census *census, struct partition *partition, int64_t wanted,
                     int64_t *budget);

#endif
