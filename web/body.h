/* web/body.h: the JSON body of a request to the registry or the REST proxy, which may be large.
 *
 * A large one is parsed and freed on a worker. */
#ifndef WEB_BODY_H
#define WEB_BODY_H

#include "schema/json_text.h"
#include "web/exchange.h"

/* Fails the exchange unless the body is an object, and otherwise goes on with `then`. No body
 * counts as an empty object, and trailing commas are allowed. It lasts as long as the exchange.
 *
 * `prepare` may be NULL. It runs right after the parsing, as the work of an errand (web/errand.h),
 * and `then` finds its result in `exchange->state`. */
void body_read(struct exchange *exchange,
               void *(*prepare)(struct exchange *exchange, const json_t *body),
               void (*then)(struct exchange *exchange, json_t *body));

/* Defines `handler`, which calls `then` with the body. */
#define BODY_HANDLER(handler, then)                \
    static void handler(struct exchange *exchange) \
    {                                              \
        body_read(exchange, NULL, then);           \
    }

#endif
