/* broker/group/classic/join.h: JoinGroup in a classic group. */
#ifndef BROKER_GROUP_CLASSIC_JOIN_H
#define BROKER_GROUP_CLASSIC_JOIN_H

#include "broker/group/classic/classic.h"

/* What a JoinGroup's version means, in a group of any kind: */

/* The session timeout, in a version that has no other. */
int32_t join_rebalance_timeout_ms(const struct request *request, const struct join_group_req *req);

/* Whether a client without a member id is only told one, and must join again with it. */
bool join_needs_invitation(const struct request *request, const struct join_group_req *req);

/* The `join` of struct group_kind. */
void classic_join(struct group *group, struct request *request, const struct join_group_req *req,
                  struct join_group_resp *resp);

#endif
