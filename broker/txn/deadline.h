/* broker/txn/deadline.h: what happens to a transactional id when its producer does nothing.
 *
 * An open transaction is aborted at its timeout, a prepared one is completed, and an idle id is
 * forgotten after transactional.id.expiration.ms. */
#ifndef BROKER_TXN_DEADLINE_H
#define BROKER_TXN_DEADLINE_H

#include "broker/txn/ledger.h"

void deadline_init(struct transaction *transaction);

/* Sets the timer for the transaction's present state. Never writes. */
void deadline_set(struct transaction *transaction);

#endif
