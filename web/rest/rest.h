/* web/rest/rest.h: Confluent's REST Proxy API, v2 and v1. */
#ifndef WEB_REST_REST_H
#define WEB_REST_REST_H

#include "base/map.h"
#include "web/site.h"

struct rest {
    struct map consumers;    /* By group and name. */
    struct list all;         /* Also those that are deleted, and still leaving their group. */
    uint32_t next_partition; /* For records without a key. */
};

struct rest *rest_new(void);

/* End the sessions before. Consumers are dropped without leaving their groups, as in a crash. */
void rest_free(struct rest *rest);

#endif
