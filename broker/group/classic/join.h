/* broker/group/classic/join.h: JoinGroup in a classic group. */
#ifndef BROKER_GROUP_CLASSIC_JOIN_H
#define BROKER_GROUP_CLASSIC_JOIN_H

#include "broker/group/classic/classic.h"

/* The `join` of struct group_kind. */
void classic_join(struct group *group, struct request *request, const struct join_group_req *req,
                  struct join_group_resp *resp);

#endif
