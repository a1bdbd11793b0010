/* web/registry/shipment.h: a list of whole schemas, which is written as the client reads it. */
#ifndef WEB_REGISTRY_SHIPMENT_H
#define WEB_REGISTRY_SHIPMENT_H

#include "web/exchange.h"
#include "web/registry/catalog.h"

/* It lasts as long as the exchange. */
struct shipment *shipment_new(struct exchange *exchange);

/* The version is sent as it is now, whatever becomes of it. */
void shipment_add(struct shipment *shipment, const struct version *version);

/* For an exchange whose state is the shipment, and whose JSON has an array begun. */
void shipment_send(struct exchange *exchange);

#endif
