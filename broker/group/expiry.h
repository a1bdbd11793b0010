/* broker/group/expiry.h: removing offsets past their retention, and groups with nothing left.
 *
 * Each group has one timer, which runs only while something of the group can expire. */
#ifndef BROKER_GROUP_EXPIRY_H
#define BROKER_GROUP_EXPIRY_H

#include "broker/group/group.h"

void expiry_init(struct group *group);

/* Has the group looked at within one check interval. Cheap, and allowed while applying. */
void expiry_review(struct group *group);

#endif
