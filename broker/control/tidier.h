/* broker/control/tidier.h: does on a worker what a snapshot or a restore must not wait for: empties
 * the trash, and syncs the data directory. */
#ifndef BROKER_CONTROL_TIDIER_H
#define BROKER_CONTROL_TIDIER_H

#include "broker/broker.h"

/* A sync stalls the file system's other changes, and a restore often follows a save. */
enum { TIDIER_SYNC_DELAY_MS = 5000 };

/* Must not move after tidier_init. */
struct tidier {
    struct broker *broker;
    bool needs_sync;
    bool is_busy;
    bool runs_again;
    struct timer timer;
};

void tidier_init(struct tidier *tidier, struct broker *broker);

/* Waits for a worker that is busy, and leaves the rest to the next start. */
void tidier_fini(struct tidier *tidier);

/* These three need an open store. */
void tidier_run(struct tidier *tidier);
void tidier_sync_soon(struct tidier *tidier);
void tidier_finish(struct tidier *tidier); /* Does all that is left, and blocks. */

#endif
