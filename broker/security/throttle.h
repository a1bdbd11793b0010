/* broker/security/throttle.h: holds clients to their byte rates.
 *
 * As in Kafka, a rate is measured on each broker over the last quota.window.num windows. A client
 * that is above it gets its reply, with the time for which its connection will not be served. */
#ifndef BROKER_SECURITY_THROTTLE_H
#define BROKER_SECURITY_THROTTLE_H

#include "broker/request.h"
#include "broker/security/access.h"
#include "broker/store.h"

/* The functions below are only worth calling while this holds. */
static inline bool throttle_is_needed(const struct broker *broker)
{
    return broker->store->access->quotas.by_id.count > 0;
}

/* Counts a complete Produce or Fetch, and passes over other requests. Returns the milliseconds for
 * which the client must pause, which it also puts in the response. */
int32_t throttle_charge(struct request *request);

/* The most that one Fetch may return without alone exceeding the client's rate. */
int32_t throttle_fetch_limit(const struct request *request);

#endif
