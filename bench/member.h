/* bench/member.h: the requests of a consumer group's members. */
#ifndef BENCH_MEMBER_H
#define BENCH_MEMBER_H

#include "bench/calls.h"

enum { KEY_OF_GROUP, KEY_OF_TRANSACTION };
enum { JOIN_VERSION = 5, SYNC_VERSION = 3, COMMIT_VERSION = 7 };

/* Of the classic protocol, without a member id. It lives in `arena`. */
struct join_group_req join_request(struct arena *arena, struct str group, struct str topic);

/* The same under the consumer protocol, with a new member id. */
struct consumer_group_heartbeat_req first_heartbeat(struct arena *arena, struct str group,
                                                    struct str topic);

/* Becomes the only member of a new group, and returns once it has the topic's first partition and
 * has looked up its offset. */
void join_alone(struct link *link, struct str group, struct str topic, bool uses_consumer_protocol);

/* Commits an offset for the first partition, without being a member. */
void commit_send(struct link *link, struct str group, struct str topic, int64_t offset);
enum kafka_error commit_receive(struct link *link);

/* -1 if there is none. */
int64_t committed_offset(struct link *link, struct str group, struct str topic);

#endif
