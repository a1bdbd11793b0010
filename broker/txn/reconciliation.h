/* broker/txn/reconciliation.h: makes the partitions and the coordinator agree after a crash.
 *
 * A power cut takes a different amount off each log. A partition may then have an open transaction
 * that the coordinator will never end, or know a producer id or epoch that the coordinator would
 * hand out again. After a mere kill there is nothing to do. */
#ifndef BROKER_TXN_RECONCILIATION_H
#define BROKER_TXN_RECONCILIATION_H

#include "broker/txn/transactions.h"

/* Call once the store is open. What cannot be written now is tried again until it is. */
void reconciliation_start(struct transactions *transactions);

#endif
