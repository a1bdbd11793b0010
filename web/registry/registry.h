/* web/registry/registry.h: a schema registry with Confluent's API. */
#ifndef WEB_REGISTRY_REGISTRY_H
#define WEB_REGISTRY_REGISTRY_H

#include "web/exchange.h"

struct catalog;

/* Reads nothing until the first request. */
struct registry *registry_new(struct site *site);

/* End the sessions before. */
void registry_free(struct registry *registry);

/* For other routes: fails the exchange, or calls `then` once the catalog has all that the schemas
 * topic has now. The exchange keeps its state. */
void registry_await(struct exchange *exchange, void (*then)(struct exchange *exchange));

/* As it is at the moment. */
const struct catalog *registry_catalog(const struct exchange *exchange);

#endif
