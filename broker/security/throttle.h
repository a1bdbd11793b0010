/* broker/security/throttle.h: holds clients to their quotas.
 *
 * A client that is above a quota gets its reply, with the time for which its connection will not
 * be served. Only requests that came over a Kafka connection count. */
#ifndef BROKER_SECURITY_THROTTLE_H
#define BROKER_SECURITY_THROTTLE_H

#include "broker/request.h"
#include "broker/security/access.h"
#include "broker/store.h"

/* Without it, the functions below do nothing. Busy paths ask first. */
static inline bool throttle_is_needed(const struct broker *broker)
{
    return broker->store->access->quotas.by_id.count > 0;
}

/* Counts a complete request, with the time that the loop has spent on it. Returns the milliseconds
 * for which the client must pause, which it also puts in the response. */
int32_t throttle_charge(struct request *request, int64_t spent_ns);

/* The most that one Fetch may return without alone exceeding the client's rate. */
int32_t throttle_fetch_limit(const struct request *request);

/* Counts the records that a Fetch is about to return. If not, it must return nothing, and its
 * response has the pause. */
bool throttle_admit_fetch(struct request *request, size_t size_bytes);

#define WORDING_OF_THROTTLING "The client's controller_mutation_rate has been used up."

/* Counts partitions that are about to be created or deleted. If not, the answer for them is
 * KAFKA_THROTTLING_QUOTA_EXCEEDED. Versions from before that error are only paused. */
bool throttle_admit_mutation(struct request *request, int64_t partition_count);

/* Counts a new connection from the address `host`, and returns 0. Otherwise the connection is to be
 * left unserved for that many milliseconds, and then closed. */
int32_t throttle_connection(const struct broker *broker, const struct node *node, struct str host);

#endif
