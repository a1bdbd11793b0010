/* broker/group/classic/member.h: members, their sessions, and the requests parked with them.
 *
 * Nothing here starts or ends a rebalance, except a session that runs out. */
#ifndef BROKER_GROUP_CLASSIC_MEMBER_H
#define BROKER_GROUP_CLASSIC_MEMBER_H

#include "broker/group/classic/classic.h"

/* Both give NULL if there is none. */
struct classic_member *member_find(const struct classic_group *classic, struct str id);
struct classic_member *member_of_instance(const struct classic_group *classic,
                                          struct str instance_id);

/* The member that a request speaks for, or KAFKA_UNKNOWN_MEMBER_ID or KAFKA_FENCED_INSTANCE_ID.
 * `instance_id` may be null. */
enum kafka_error member_identify(const struct classic_group *classic, struct str id,
                                 struct str instance_id, struct classic_member **member);

/* The same, and KAFKA_ILLEGAL_GENERATION unless `generation` is the group's. */
enum kafka_error member_of_generation(const struct classic_group *classic, struct str id,
                                      struct str instance_id, int32_t generation,
                                      struct classic_member **member);

/* Adds a member under ids that are not taken. It has no protocols and no session yet. */
struct classic_member *member_add(struct classic_group *classic, struct str id,
                                  struct str instance_id, struct str client_id,
                                  struct str client_host);

/* Frees the member, answering its parked requests with `error`. */
void member_remove(struct classic_member *member, enum kafka_error error);

/* Gives a static member the id of its next incarnation, and fences the requests of the last. */
void member_rename(struct classic_member *member, struct str id);

/* The member has shown that it is alive. */
void member_renew_session(struct classic_member *member);

/* Each holds the request. One that was parked before is told to try again. */
void member_park_join(struct classic_member *member, struct request *request);
void member_park_sync(struct classic_member *member, struct request *request);

/* Each hands the parked request, still held, to the caller; NULL if there is none. */
struct request *member_take_join(struct classic_member *member);
struct request *member_take_sync(struct classic_member *member);

/* Answers the parked sync, if there is one, with `error`. */
void member_refuse_sync(struct classic_member *member, enum kafka_error error);

void member_set_owes_sync(struct classic_member *member, bool owes_sync);

/* An invitation lets a client join under `id` until the timeout. A rebalance waits for it. */
void invitation_add(struct classic_group *classic, struct str id, int32_t timeout_ms);

/* Returns whether there was one. */
bool invitation_remove(struct classic_group *classic, struct str id);

/* Frees every member and invitation, answering parked requests with `error`. */
void members_fini(struct classic_group *classic, enum kafka_error error);

#endif
