/* broker/txn/ledger.c: finds transactional ids, and turns their status into records and back. */
#include "broker/txn/ledger.h"

#include "broker/store.h"
#include "broker/txn/transactions.h"
#include "protocol/codec.h"

enum { VALUE_VERSION = 1 };

const char *transaction_state_name(enum transaction_state state)
{
    static const char *const names[TRANSACTION_STATE_COUNT] = {
        [TRANSACTION_EMPTY] = "Empty",
        [TRANSACTION_ONGOING] = "Ongoing",
        [TRANSACTION_PREPARE_COMMIT] = "PrepareCommit",
        [TRANSACTION_PREPARE_ABORT] = "PrepareAbort",
        [TRANSACTION_COMPLETE_COMMIT] = "CompleteCommit",
        [TRANSACTION_COMPLETE_ABORT] = "CompleteAbort",
        [TRANSACTION_DEAD] = "Dead",
        [TRANSACTION_PREPARE_EPOCH_FENCE] = "PrepareEpochFence",
    };
    return names[state];
}

enum kafka_error ledger_for(struct broker *broker, const struct node *node, struct str id,
                            struct ledger **ledger)
{
    if (id.size == 0) {
        return KAFKA_INVALID_REQUEST;
    }
    struct shard *shard;
    enum kafka_error refusal =
        coordinator_shard(transactions_coordinator(broker->store->transactions), node, id, &shard);
    if (refusal == KAFKA_NONE) {
        *ledger = shard->state;
    }
    return refusal;
}

enum kafka_error transaction_for(struct broker *broker, const struct node *node, struct str id,
                                 struct transaction **transaction)
{
    struct ledger *ledger;
    enum kafka_error refusal = ledger_for(broker, node, id, &ledger);
    if (refusal != KAFKA_NONE) {
        return refusal;
    }
    *transaction = ledger_get(ledger, id);
    return *transaction != NULL ? KAFKA_NONE : KAFKA_INVALID_PRODUCER_ID_MAPPING;
}

static void encode_status(const struct transaction_status *status, int64_t now_ms,
                          struct buffer *output)
{
    max_align_t memory[64];
    struct arena arena;
    arena_init(&arena, memory, sizeof memory);

    struct transaction_value value = transaction_value_defaults;
    value.producer_id = status->producer.id;
    value.producer_epoch = status->producer.epoch;
    value.previous_producer_id = status->previous_producer_id;
    value.next_producer_id = status->next_producer_id;
    value.state = (int8_t)status->state;
    value.client_version = (int16_t)status->protocol;
    value.timeout_ms = status->timeout_ms;
    value.start_time_ms = status->start_time_ms;
    value.update_time_ms = now_ms;
    value.topics = status->state == TRANSACTION_EMPTY
                       ? (struct transaction_value_topic_array){0}
                       : partition_set_by_topic(&arena, status->partitions);

    message_encode_prefixed(&transaction_value_layout, VALUE_VERSION, &value, output);
    arena_fini(&arena);
}

enum kafka_error ledger_write(struct ledger *ledger, struct str id,
                              const struct transaction_status *status)
{
    struct buffer *scratch = &ledger->scratch;
    scratch->size = 0;
    message_encode_prefixed(&transaction_key_layout, 0, &(struct transaction_key){id}, scratch);
    size_t key_size = scratch->size;

    struct bytes value = BYTES_NULL;
    if (status != NULL) {
        encode_status(status, clock_wall_ms(ledger_runtime(ledger)->clock), scratch);
        value = bytes_slice(buffer_bytes(scratch), key_size, scratch->size - key_size);
    }
    shard_put(ledger->shard, bytes_slice(buffer_bytes(scratch), 0, key_size), value);

    enum kafka_error refusal = shard_write(ledger->shard);
    return refusal == KAFKA_MESSAGE_TOO_LARGE ? KAFKA_UNKNOWN_SERVER_ERROR : refusal;
}

static bool decode_status(struct bytes input, struct arena *arena,
                          struct transaction_status *status)
{
    struct transaction_value value;
    struct error error;
    if (message_decode_prefixed(&transaction_value_layout, input, arena, &value, &error) < 0 ||
        value.state < 0 || value.state >= TRANSACTION_DEAD) {
        return false;
    }
    *status = (struct transaction_status){
        .producer = {value.producer_id, value.producer_epoch},
        .previous_producer_id = value.previous_producer_id,
        .next_producer_id = value.next_producer_id,
        .state = (enum transaction_state)value.state,
        .protocol = value.client_version >= TRANSACTION_PROTOCOL_V2 ? TRANSACTION_PROTOCOL_V2
                                                                    : TRANSACTION_PROTOCOL_OLD,
        .timeout_ms = value.timeout_ms,
        .start_time_ms = value.start_time_ms,
        .update_time_ms = value.update_time_ms,
        .partitions = partition_set_from_topics(arena, value.topics),
    };
    return true;
}

bool ledger_read(const struct shard_record *record, struct arena *arena, struct ledger_entry *entry)
{
    struct transaction_key key;
    struct error error;
    if (message_decode_prefixed(&transaction_key_layout, record->key, arena, &key, &error) < 0) {
        return false;
    }
    entry->id = key.transactional_id;
    entry->is_removed = record->value.data == NULL;
    return entry->is_removed || decode_status(record->value, arena, &entry->status);
}
