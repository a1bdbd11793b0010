/* broker/group/consumer/bridge.h: the classic protocol's requests in a consumer group.
 *
 * Such a member never leads, and nothing of it is parked. A join is its heartbeat, the generation
 * is its member epoch, and a classic heartbeat tells it when there is a step to take. */
#ifndef BROKER_GROUP_CONSUMER_BRIDGE_H
#define BROKER_GROUP_CONSUMER_BRIDGE_H

#include "broker/group/consumer/consumer.h"

/* The operations of struct group_kind. A join or a leave may make the group a classic one. */
void bridge_join(struct group *group, struct request *request, const struct join_group_req *req,
                 struct join_group_resp *resp);
void bridge_sync(struct group *group, struct request *request, const struct sync_group_req *req,
                 struct sync_group_resp *resp);
enum kafka_error bridge_heartbeat(struct group *group, const struct heartbeat_req *req);
enum kafka_error bridge_leave(struct group *group, struct leave_group_resp_member_array leavers);

#endif
