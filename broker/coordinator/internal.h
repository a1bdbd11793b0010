/* broker/coordinator/internal.h: what a coordinator needs of its shards. */
#ifndef BROKER_COORDINATOR_INTERNAL_H
#define BROKER_COORDINATOR_INTERNAL_H

#include "broker/coordinator/coordinator.h"

struct shard *shard_new(const struct state_machine *machine, struct partition *partition);
void shard_free(struct shard *shard);

/* Makes sure that the state is that of the partition's present leader epoch. False while the
 * partition is offline or its log cannot be read. */
bool shard_load(struct shard *shard);

#endif
