/* protocol/records/partitioner.h: the partition that Kafka's Java producer gives a key. */
#ifndef PROTOCOL_RECORDS_PARTITIONER_H
#define PROTOCOL_RECORDS_PARTITIONER_H

#include "base/bytes.h"

/* `partition_count` must be positive. */
int32_t partition_of_key(struct bytes key, int32_t partition_count);

#endif
