/* broker/cluster/placement.h: choosing the brokers of a new partition. */
#ifndef BROKER_CLUSTER_PLACEMENT_H
#define BROKER_CLUSTER_PLACEMENT_H

#include "broker/cluster/node.h"

/* Fills `node_ids` with `count` different brokers, at most as many as there are. Consecutive
 * values of `turn` spread leaders and followers evenly. No rack gets a second replica while
 * another has none, and stopped brokers come last. */
void placement_choose(const struct nodes *nodes, int64_t turn, int32_t *node_ids, int32_t count);

#endif
