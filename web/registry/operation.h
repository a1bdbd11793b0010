/* web/registry/operation.h: a registry request that uses the catalog.
 *
 * A step runs with a live exchange and a current catalog. It fails the exchange, or asks for a
 * study, or writes its reply to `exchange->json` and its records to `change`. That reply is sent
 * once the records are stored. Changes run one at a time, in order of arrival. */
#ifndef WEB_REGISTRY_OPERATION_H
#define WEB_REGISTRY_OPERATION_H

#include "web/exchange.h"
#include "web/registry/change.h"
#include "web/registry/follower.h"
#include "web/registry/study.h"

struct operation {
    struct exchange *exchange;
    struct catalog *catalog;
    struct study *study;
    struct change change;
    void *context; /* For the steps. It starts as the exchange's state, and ends there. */
    /* If a step sets this, it takes over the exchange in place of the reply. */
    void (*successor)(struct exchange *exchange);

    struct registry *registry; /* NULL once that is freed. */
    void (*first_step)(struct operation *operation);
    void (*next_step)(struct operation *operation);
    bool is_change;
    bool is_busy; /* A worker, the journal or the follower has it. */
    bool is_on_worker;
    int64_t revision; /* Of the catalog that the study began with. */
    int restarts;
    struct job job;
    struct follower_waiter waiter;
    struct timer resumption;
    struct list link;
};

void operation_query(struct exchange *exchange, void (*step)(struct operation *operation));
void operation_change(struct exchange *exchange, void (*step)(struct operation *operation));

/* Takes over `study`, runs it, and goes on with `step`. If the catalog has changed
 * meanwhile, the operation starts over. */
void operation_study(struct operation *operation, struct study *study,
                     void (*step)(struct operation *operation));

#endif
