/* broker/net/intake.h: shares a limited memory among the large requests that are arriving.
 *
 * A connection claims a request's whole size before it reads past INTAKE_FREE_BYTES. One that has
 * begun can therefore always finish, and half-read requests never wait for each other. A claim that
 * fits is granted at once. Of those that do not, the oldest may overdraw, so that none starves and
 * none is too large. While any waits, senders that have stalled are evicted. */
#ifndef BROKER_NET_INTAKE_H
#define BROKER_NET_INTAKE_H

#include "base/list.h"
#include "base/scheduler.h"

enum {
    INTAKE_DEFAULT_BYTES = 512 << 20,
    INTAKE_FREE_BYTES = 32 << 10,
    /* A sender has stalled once it has sent less than this in each of so many rounds in a row. */
    INTAKE_ROUND_BYTES = 256 << 10,
    INTAKE_ROUND_MS = 1000,
    INTAKE_SLOW_ROUNDS = 2,
};

enum claim_state { CLAIM_NONE, CLAIM_WAITING, CLAIM_GRANTED };

/* Embed it. A zeroed one claims nothing. */
struct claim {
    enum claim_state state;
    size_t size_bytes;
    size_t arrived_bytes; /* In this round. The owner adds what it reads. */
    int slow_rounds;
    struct list link;
};

/* Must not move after intake_init. */
struct intake {
    size_t limit_bytes;
    size_t granted_bytes; /* Without the overdraft. */
    struct claim *overdraft;
    struct list granted;
    struct list waiting; /* Oldest first. */
    struct timer round;
    void (*on_granted)(struct claim *claim); /* After a wait. It only takes note. */
    void (*on_stalled)(struct claim *claim); /* From a timer. It must release the claim. */
};

/* Without a positive `limit_bytes`, the limit is INTAKE_DEFAULT_BYTES. Once every claim has been
 * released, there is nothing to free. */
void intake_init(struct intake *intake, struct scheduler *scheduler, int64_t limit_bytes,
                 void (*on_granted)(struct claim *), void (*on_stalled)(struct claim *));

/* Leaves the claim granted or waiting. */
void intake_claim(struct intake *intake, struct claim *claim, size_t size_bytes);

/* Accepts a claim in any state. */
void intake_release(struct intake *intake, struct claim *claim);

static inline bool intake_is_short(const struct intake *intake)
{
    return !list_is_empty(&intake->waiting);
}

#endif
