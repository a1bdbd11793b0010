/* web/errand.h: work for one exchange that is done on a worker if it would hold up the loop. */
#ifndef WEB_ERRAND_H
#define WEB_ERRAND_H

#include "web/exchange.h"

/* Work on fewer bytes than this takes about as long as the way to a worker and back. */
enum { ERRAND_MIN_BYTES = 32 * 1024 };

/* Calls `work`, and afterwards `then` on the loop unless the client has gone; both at once if the
 * work is small. `work` may read the request and use the exchange's arena and JSON, but may not
 * reply. Meanwhile the exchange must have no Kafka call in progress, and its `state` and `on_gone`
 * are the errand's. */
void errand_run(struct exchange *exchange, size_t size_bytes, void *context,
                void (*work)(struct exchange *exchange, void *context),
                void (*then)(struct exchange *exchange, void *context));

#endif
