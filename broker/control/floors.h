/* broker/control/floors.h: the counters that a reset or a restore must not take back.
 *
 * Clients outlive both. A producer id that is handed out again would be shared by two producers,
 * and clients ignore metadata with a leader epoch below one that they have seen. */
#ifndef BROKER_CONTROL_FLOORS_H
#define BROKER_CONTROL_FLOORS_H

#include "broker/broker.h"

struct floors {
    int64_t producer_id;
    int32_t leader_epoch;
};

/* Zeros if the data directory has never been taken back. Needs the store's storage. */
struct floors floors_read(const struct broker *broker);

/* Stores floors above all that the open store has used. */
int floors_raise(const struct broker *broker, bool is_durable, struct error *error);

#endif
