/* cli/daily/member.h: a member of a classic consumer group that reads one topic.
 *
 * It speaks the range assignor, which every client offers, so it can share a group with them. */
#ifndef CLI_DAILY_MEMBER_H
#define CLI_DAILY_MEMBER_H

#include "cli/daily/places.h"

/* Fill in the session, the topic and the identity's group, and zero the rest. */
struct member {
    struct session *session;
    struct str topic;
    struct committer identity;
    int32_t coordinator_id;
};

/* Joins, or joins again, and adds the partitions that the member was given. */
int member_join(struct member *member, struct places *assigned, struct error *error);

/* Returns -ESTALE if the member must join again. */
int member_heartbeat(struct member *member, struct error *error);

/* Best effort: otherwise the session times out. */
void member_leave(struct member *member);

#endif
