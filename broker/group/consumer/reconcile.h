/* broker/group/consumer/reconcile.h: one member's steps towards its target.
 *
 * A member keeps its epoch until it has confirmed that it gave up what is no longer its own, and is
 * given a partition only when nobody holds it. So no partition ever has two owners. */
#ifndef BROKER_GROUP_CONSUMER_RECONCILE_H
#define BROKER_GROUP_CONSUMER_RECONCILE_H

#include "broker/group/consumer/consumer.h"

/* Takes the step that is possible now, if any. `owned` is what the member says it holds, or NULL if
 * it does not say. `is_reassigned` tells whether the assigned partitions changed. Has the errors of
 * records_write. */
enum kafka_error reconcile(struct consumer_member *member, const struct share *owned,
                           bool *is_reassigned);

/* Whether another member still holds a part of this one's target. */
bool reconcile_is_blocked(const struct consumer_member *member);

#endif
