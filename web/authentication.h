/* web/authentication.h: who an HTTP client is, and whether it may use a route.
 *
 * As soon as one Kafka listener needs credentials, HTTP needs a password, by Basic, of the same
 * users. The Kafka calls of a route are then that user's, under the same ACLs. */
#ifndef WEB_AUTHENTICATION_H
#define WEB_AUTHENTICATION_H

#include "broker/security/acl.h"
#include "web/router.h"

/* Sets the exchange's principal and calls `on_admitted`, or replies with 401 or 403. It holds the
 * exchange while a password is checked, so either may happen later. */
void authentication_admit(struct exchange *exchange, enum route_access access,
                          void (*on_admitted)(struct exchange *exchange));

/* For routes that reach stored state other than through Kafka calls: replies with 403 and returns
 * false unless the exchange's user may do that. */
bool exchange_may(struct exchange *exchange, enum acl_operation operation,
                  enum acl_resource resource, struct str name);

#endif
