/* web/registry/registry.h: a schema registry with Confluent's API. */
#ifndef WEB_REGISTRY_REGISTRY_H
#define WEB_REGISTRY_REGISTRY_H

#include "web/site.h"

/* Reads nothing until the first request. */
struct registry *registry_new(struct site *site);

/* End the sessions before. */
void registry_free(struct registry *registry);

#endif
