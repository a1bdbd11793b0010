/* broker/store.h: all stored state, which opens and closes as one. */
#ifndef BROKER_STORE_H
#define BROKER_STORE_H

#include "broker/control/floors.h"

struct store {
    struct storage *storage;
    struct access *access;
    struct floors floors;
    struct cluster *cluster;
    struct groups *groups;
    struct transactions *transactions;
};

/* Opens the data directory and sets `broker->store`. Members open in the order above, and each may
 * use the earlier ones; they close in the opposite order. */
int store_open(struct broker *broker, struct error *error);

/* Answers the requests that wait on stored state, drains the workers, and clears `broker->store`.
 */
int store_close(struct broker *broker, struct error *error);

#endif
