/* broker/net/holdings.h: limits the memory that waits for clients, in all connections together:
 * replies that they have not read, and requests that are parked or stand behind one.
 *
 * A reply's size is only known once it exists, and to stop serving would let a few clients halt
 * all. So past the limit, the connections that hold the most are evicted. */
#ifndef BROKER_NET_HOLDINGS_H
#define BROKER_NET_HOLDINGS_H

#include "base/list.h"

enum { HOLDING_FREE_BYTES = 32 << 10 }; /* A smaller holding is not counted. */

/* Embed it. A zeroed one holds nothing. */
struct holding {
    size_t size_bytes;
    struct list link;
};

/* Must not move after holdings_init. */
struct holdings {
    size_t limit_bytes;
    size_t size_bytes;
    struct list all;
    void (*evict)(struct holding *holding); /* Must set the holding to 0. */
};

void holdings_init(struct holdings *holdings, int64_t limit_bytes, void (*evict)(struct holding *));

/* If the holding grows, others may be evicted during the call. It never is itself, so that one
 * reply of any size can be served. */
void holdings_set(struct holdings *holdings, struct holding *holding, size_t size_bytes);

#endif
