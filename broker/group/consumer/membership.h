/* broker/group/consumer/membership.h: members coming, changing and going, in either protocol.
 *
 * Whatever writes here has the errors of records_write, and changes nothing on failure. */
#ifndef BROKER_GROUP_CONSUMER_MEMBERSHIP_H
#define BROKER_GROUP_CONSUMER_MEMBERSHIP_H

#include "broker/group/consumer/consumer.h"

/* Whether the member that these ids name is there already, or another one fits. */
bool membership_has_room(const struct consumer_group *consumer, struct str member_id,
                         struct str instance_id);

/* Stores the details of the member `id`, if it is new or they have changed, and raises the epoch if
 * the assignment depends on the change. Unless `predecessor` is NULL, the member replaces that
 * static one, which is freed, and inherits its partitions. The topic names must be sorted. */
enum kafka_error membership_enrol(struct consumer_group *consumer, struct str id,
                                  const struct consumer_member_value *details,
                                  const struct consumer_member *predecessor);

/* A static member stops for a while. It keeps its partitions until its session runs out. */
enum kafka_error membership_suspend(struct consumer_member *member);

/* Removes the members, among which there may be repeats. If only members of the classic protocol
 * remain, the group may become a classic one: `consumer` must not be used after a success. */
enum kafka_error membership_remove(struct consumer_group *consumer,
                                   struct consumer_member *const *members, size_t count);

/* The member has shown that it is alive. */
void membership_renew_session(struct consumer_member *member);

/* The member is removed after its rebalance timeout, unless its `deadline` is stopped first. */
void membership_start_deadline(struct consumer_member *member);

/* For members that have come from the log, or from a classic group. */
void membership_start_timers(struct consumer_group *consumer);

#endif
