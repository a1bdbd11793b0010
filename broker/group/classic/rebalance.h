/* broker/group/classic/rebalance.h: a classic group's way from one generation to the next.
 *
 *     empty or stable --> preparing --> completing --> stable
 *                          |     ^          |
 *              empty <-----+     +----------+
 *
 * classic_rebalance takes the step to preparing. */
#ifndef BROKER_GROUP_CLASSIC_REBALANCE_H
#define BROKER_GROUP_CLASSIC_REBALANCE_H

#include "broker/group/classic/classic.h"

void rebalance_init(struct classic_group *classic);

/* Begins the next generation if joins are being collected and none is missing. */
void rebalance_advance(struct classic_group *classic);

/* Stores the assignments that the members now hold, and answers the parked syncs. If they cannot
 * be stored, the syncs fail and another rebalance starts. */
void rebalance_finish(struct classic_group *classic);

/* Fill in a successful reply for the present generation. */
void rebalance_answer_join(const struct classic_member *member, struct request *request);
void rebalance_answer_sync(const struct classic_member *member, struct request *request);

#endif
