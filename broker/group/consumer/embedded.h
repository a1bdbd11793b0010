/* broker/group/consumer/embedded.h: what classic consumers put in JoinGroup and SyncGroup. */
#ifndef BROKER_GROUP_CONSUMER_EMBEDDED_H
#define BROKER_GROUP_CONSUMER_EMBEDDED_H

#include "broker/group/consumer/consumer.h"
#include "protocol/messages/join_group.h"

/* Fills in the protocols, the topic names and the rack of `details`, which then points into
 * `protocols` and `arena`, and gives what the member says it holds, for the caller to free. All
 * protocols carry one subscription, so the first is read. False if it cannot be. */
bool embedded_read_subscription(const struct cluster *cluster,
                                struct join_group_req_protocol_array protocols, struct arena *arena,
                                struct consumer_member_value *details, struct share *owned);

enum embedded_result { EMBEDDED_READ, EMBEDDED_MALFORMED, EMBEDDED_HAS_USER_DATA };

/* Leaves out topics that do not exist. Only EMBEDDED_READ gives a share to free. */
enum embedded_result embedded_read_assignment(const struct cluster *cluster, struct bytes bytes,
                                              struct share *assigned);

/* What a member of the classic protocol is assigned, in the version of its subscription. */
struct bytes embedded_write_assignment(const struct consumer_member *member, struct arena *arena);

/* The member's metadata for a protocol; null if it has no such protocol. */
struct bytes embedded_metadata(const struct consumer_member *member, struct str protocol_name);

/* Whether every member of the classic protocol that is not leaving offers this one. */
bool embedded_is_common(const struct consumer_group *consumer, struct str protocol_name);

#endif
