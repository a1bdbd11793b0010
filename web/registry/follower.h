/* web/registry/follower.h: keeps the catalog in step with the schemas topic.
 *
 * The topic is the only store, and anyone may write to it, as a mirror does. It is read with Fetch,
 * and only when someone waits and there is something new. Records are parsed on a worker and
 * applied a few in each turn of the loop. If the topic is deleted, replaced or cut short, the
 * catalog starts over. */
#ifndef WEB_REGISTRY_FOLLOWER_H
#define WEB_REGISTRY_FOLLOWER_H

#include "broker/cluster/partition.h"
#include "web/kafka_call.h"
#include "web/registry/catalog.h"

struct follower_waiter {
    /* From the loop. `failure` is NULL if the catalog has all that the topic had when the wait
     * began. */
    void (*resume)(struct follower_waiter *waiter, const struct error *failure);
    struct list link; /* Leave with list_remove. */
};

/* Must not move after follower_init. */
struct follower {
    struct site *site;
    struct catalog catalog;
    int64_t revision; /* Rises whenever the catalog changes. */

    struct partition *partition; /* What the catalog was read from, while that holds. */
    struct partition_watcher watcher;
    int64_t next_offset;

    /* A round reads up to the high watermark that its first Fetch reports. */
    struct list served;  /* The waiters of the round in progress. */
    struct list waiting; /* Those of the next. */
    int64_t goal_offset;
    struct kafka_call *call;
    struct portion *portion;
    struct timer turn;
};

void follower_init(struct follower *follower, struct site *site);

/* Waiters are not told. */
void follower_fini(struct follower *follower);

/* Whether the catalog has all that a consumer of the topic would get now. */
bool follower_is_current(struct follower *follower);

/* For a current follower: whether the topic has more records, which its replicas still lack. */
bool follower_expects_more(const struct follower *follower);

/* OpenSSL must be loaded. */
void follower_await(struct follower *follower, struct follower_waiter *waiter);

#endif
