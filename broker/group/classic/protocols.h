/* broker/group/classic/protocols.h: the protocols that members offer, and the choice among them. */
#ifndef BROKER_GROUP_CLASSIC_PROTOCOLS_H
#define BROKER_GROUP_CLASSIC_PROTOCOLS_H

#include "broker/group/classic/classic.h"

/* Whether a member that offers these could join: all the others support one of them. */
bool protocols_are_acceptable(const struct classic_group *classic, struct str protocol_type,
                              struct join_group_req_protocol_array offered);

/* Whether the member already offers exactly these. */
bool protocols_are_unchanged(const struct classic_member *member,
                             struct join_group_req_protocol_array offered);

/* Replaces the member's protocols with a copy of these. With none, it only frees them. */
void protocols_assign(struct classic_member *member, struct join_group_req_protocol_array offered);

/* Each member votes for its favourite among the protocols that all support. The group must have
 * members, and the name is valid until they change. */
struct str protocols_elect(const struct classic_group *classic);

/* Reads what the members subscribe to out of their metadata for the group's protocol. */
void protocols_read_topics(struct classic_group *classic);

#endif
