/* broker/group/consumer/roster.h: the members in memory, with the group's indexes over them. */
#ifndef BROKER_GROUP_CONSUMER_ROSTER_H
#define BROKER_GROUP_CONSUMER_ROSTER_H

#include "broker/group/consumer/consumer.h"

/* Each gives NULL if there is none. */
struct consumer_member *roster_find(const struct consumer_group *consumer, struct str id);
struct consumer_member *roster_find_instance(const struct consumer_group *consumer,
                                             struct str instance_id);
struct consumer_member *roster_find_owner(const struct consumer_group *consumer,
                                          struct partition_id id);

/* The member that a request speaks for, or KAFKA_UNKNOWN_MEMBER_ID or KAFKA_FENCED_INSTANCE_ID.
 * `instance_id` may be null. */
enum kafka_error roster_identify(const struct consumer_group *consumer, struct str id,
                                 struct str instance_id, struct consumer_member **member);

/* The details of a member that has said nothing yet. */
struct consumer_member_value roster_blank_details(void);

/* The rest is for applying records. */

/* The member with this id, which is added as a blank one if there is none. */
struct consumer_member *roster_obtain(struct consumer_group *consumer, struct str id);

/* Replaces the details with those in a record's value. False if that cannot be read. */
bool roster_set_details(struct consumer_member *member, struct bytes value);

/* Takes over the two shares. */
void roster_set_standing(struct consumer_member *member, struct standing standing);

void roster_remove(struct consumer_member *member);

/* Frees every member and index. */
void roster_fini(struct consumer_group *consumer);

#endif
