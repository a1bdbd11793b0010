/* broker/txn/ledger.h: the transactional ids of one partition of __transaction_state.
 *
 * Each record holds the whole status of one id. To change a status, copy it, edit the copy and
 * write that; the ledger changes when the record comes back to be applied. */
#ifndef BROKER_TXN_LEDGER_H
#define BROKER_TXN_LEDGER_H

#include "broker/coordinator/coordinator.h"
#include "broker/txn/partition_set.h"

/* The values are Kafka's, and are stored. */
enum transaction_state {
    TRANSACTION_EMPTY,
    TRANSACTION_ONGOING,
    TRANSACTION_PREPARE_COMMIT,
    TRANSACTION_PREPARE_ABORT,
    TRANSACTION_COMPLETE_COMMIT,
    TRANSACTION_COMPLETE_ABORT,
    /* Kafka passes through these two in memory only. They are valid names in a filter. */
    TRANSACTION_DEAD,
    TRANSACTION_PREPARE_EPOCH_FENCE,
    TRANSACTION_STATE_COUNT,
};

const char *transaction_state_name(enum transaction_state state);

static inline bool transaction_state_is_prepared(enum transaction_state state)
{
    return state == TRANSACTION_PREPARE_COMMIT || state == TRANSACTION_PREPARE_ABORT;
}

/* Also stored. In the second, the end of every transaction raises the epoch. */
enum transaction_protocol { TRANSACTION_PROTOCOL_OLD = 0, TRANSACTION_PROTOCOL_V2 = 2 };

enum {
    PRODUCER_NONE = -1, /* As an id or as an epoch. */
    /* The last that a producer is given, which leaves one more to fence it with. */
    PRODUCER_LAST_EPOCH = INT16_MAX - 1,
};

struct producer_identity {
    int64_t id;
    int16_t epoch;
};

struct transaction_status {
    struct producer_identity producer;
    int64_t previous_producer_id; /* The one whose epochs ran out, or PRODUCER_NONE. */
    int64_t next_producer_id;     /* Takes over once the markers are written, or PRODUCER_NONE. */
    enum transaction_state state;
    enum transaction_protocol protocol;
    int32_t timeout_ms;
    int64_t start_time_ms; /* Of the open or the last transaction; -1 before the first. */
    int64_t update_time_ms;
    struct partition_set partitions;
};

struct transaction {
    struct ledger *ledger;
    struct str id;
    struct transaction_status status; /* Its partitions are a clone. */

    /* The rest is not stored. */

    /* The epoch that a producer still has if it missed the latest rise, or PRODUCER_NONE. */
    int16_t previous_epoch;
    struct timer deadline;

    /* How far a prepared transaction has got; see completion.h. */
    enum { COMPLETION_IDLE, COMPLETION_AWAITS_PREPARE, COMPLETION_MARKING } completion;
    struct ack prepare_ack;
    struct list deliveries;
};

struct ledger {
    struct shard *shard;
    struct map transactions; /* By id. */
    struct buffer scratch;
};

/* The ledger that holds `id`. Gives KAFKA_INVALID_REQUEST for an empty id, or the errors of
 * coordinator_shard. */
enum kafka_error ledger_for(struct broker *broker, const struct node *node, struct str id,
                            struct ledger **ledger);

/* NULL if there is none. */
static inline struct transaction *ledger_get(const struct ledger *ledger, struct str id)
{
    return map_get(&ledger->transactions, str_bytes(id));
}

/* ledger_for and ledger_get in one: an unknown id is KAFKA_INVALID_PRODUCER_ID_MAPPING. */
enum kafka_error transaction_for(struct broker *broker, const struct node *node, struct str id,
                                 struct transaction **transaction);

static inline struct runtime *ledger_runtime(const struct ledger *ledger)
{
    return ledger->shard->broker->runtime;
}

/* Stores `status`, stamped with the present time, or with NULL removes the id. On success the
 * change is in effect and the old status is gone; on failure nothing has changed. The errors are
 * those of shard_write, with KAFKA_UNKNOWN_SERVER_ERROR for a record that is too large. */
enum kafka_error ledger_write(struct ledger *ledger, struct str id,
                              const struct transaction_status *status);

/* What a record says. It points into the record and into an arena. */
struct ledger_entry {
    struct str id;
    bool is_removed;
    struct transaction_status status;
};

/* Returns false if the record cannot be read. */
bool ledger_read(const struct shard_record *record, struct arena *arena,
                 struct ledger_entry *entry);

#endif
