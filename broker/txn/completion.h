/* broker/txn/completion.h: takes a prepared transaction to its end.
 *
 * The prepare record is the decision. Once it is committed a marker goes to every partition, and
 * once those are committed the transaction is recorded as complete. A crash anywhere leaves it
 * prepared, and the next load starts over: a second marker does no harm. */
#ifndef BROKER_TXN_COMPLETION_H
#define BROKER_TXN_COMPLETION_H

#include "broker/txn/ledger.h"

/* After a write that failed for a cause whose end nobody announces, such as a full disk. */
enum { TRANSACTION_RETRY_MS = 1000 };

/* Does all that can be done now, which is usually everything; the rest follows by itself. The
 * transaction must be prepared. Calling it again is harmless. */
void completion_advance(struct transaction *transaction);

/* Stops every wait, before the transaction is freed. */
void completion_cancel(struct transaction *transaction);

/* The transaction's partitions that do not have their marker yet. */
struct partition_set completion_outstanding(const struct transaction *transaction,
                                            struct arena *arena);

#endif
