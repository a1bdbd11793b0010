/* broker/control/advertised.h: addresses, set while running, that replace the configured ones. */
#ifndef BROKER_CONTROL_ADVERTISED_H
#define BROKER_CONTROL_ADVERTISED_H

#include "broker/request.h"

struct advertisement {
    const struct node *node;
    size_t listener;
    struct str host;
    int32_t port;
};

/* A zeroed one replaces nothing. */
struct advertised {
    VEC(struct advertisement) replacements;
};

/* The host is copied. */
void advertised_set(struct advertised *advertised, struct advertisement advertisement);

/* NULL where the configured address holds. */
const struct advertisement *advertised_find(const struct advertised *advertised,
                                            const struct node *node, size_t listener);

void advertised_clear(struct advertised *advertised);

#endif
