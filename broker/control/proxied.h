/* broker/control/proxied.h: the controls for a request that is made in process for an HTTP client.
 *
 * Faults, metrics and traces apply. It has no connection, and so no part in the clients' figures
 * or in hints. */
#ifndef BROKER_CONTROL_PROXIED_H
#define BROKER_CONTROL_PROXIED_H

#include "broker/request.h"

/* In place of dispatch. If the request's `fault` is set afterwards, it may be held until it is
 * abandoned. */
void proxied_dispatch(struct request *request);

/* The request is complete, and its sender is about to act on the outcome. */
void proxied_reply(const struct request *request);

#endif
