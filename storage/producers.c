/* storage/producers.c: sequences, epochs and transactions of the producers of one log. */
#include "storage/producers.h"

#include "protocol/records/marker.h"

/* One producer */

struct producer_state producer_state_unknown(int64_t id)
{
    return (struct producer_state){
        .id = id,
        .epoch = -1,
        .coordinator_epoch = -1,
        .last_offset = -1,
        .last_timestamp_ms = BATCH_NO_TIMESTAMP,
        .transaction_first_offset = -1,
    };
}

int32_t producer_last_sequence(const struct producer_state *state)
{
    return state->batch_count > 0 ? state->batches[state->batch_count - 1].last_sequence : -1;
}

static bool in_transaction(const struct producer_state *state)
{
    return state->transaction_first_offset >= 0;
}

const struct producer_batch *producer_find_duplicate(const struct producer_state *state,
                                                     const struct batch_header *header)
{
    if (header->producer.epoch != state->epoch) {
        return NULL;
    }
    for (int32_t i = 0; i < state->batch_count; i++) {
        const struct producer_batch *earlier = &state->batches[i];
        if (earlier->first_sequence == header->producer.base_sequence &&
            earlier->last_sequence == batch_last_sequence(header)) {
            return earlier;
        }
    }
    return NULL;
}

static enum kafka_error check_sequence(const struct producer_state *state,
                                       struct batch_producer producer, enum log_origin origin,
                                       struct error *error)
{
    if (state->epoch < 0 && origin != LOG_FROM_CLIENT_V2) {
        return KAFKA_NONE; /* Its state may have expired, so it can be anywhere. */
    }
    int32_t last = producer.epoch == state->epoch ? producer_last_sequence(state) : -1;
    int32_t expected = last == INT32_MAX ? 0 : last + 1;
    if (producer.base_sequence != expected) {
        return error_set(error, KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER,
                         "producer %lld sent sequence %d in epoch %d, where %d comes next",
                         (long long)producer.id, producer.base_sequence, producer.epoch, expected);
    }
    return KAFKA_NONE;
}

static enum kafka_error check_marker(const struct producer_state *state, const struct batch *batch,
                                     enum log_origin origin, struct error *error)
{
    struct marker marker;
    int16_t epoch = batch->header.producer.epoch;

    /* Such a marker is a late retry, and would end the transaction after its own. */
    if (origin == LOG_FROM_COORDINATOR_V2 && epoch == state->epoch && epoch != INT16_MAX &&
        in_transaction(state)) {
        return error_set(error, KAFKA_INVALID_PRODUCER_EPOCH,
                         "the marker of producer %lld does not raise its epoch %d",
                         (long long)state->id, epoch);
    }
    if (marker_read(batch, &marker) && marker.coordinator_epoch < state->coordinator_epoch) {
        return error_set(error, KAFKA_TRANSACTION_COORDINATOR_FENCED,
                         "the marker of producer %lld has coordinator epoch %d, older than %d",
                         (long long)state->id, marker.coordinator_epoch, state->coordinator_epoch);
    }
    return KAFKA_NONE;
}

enum kafka_error producer_check(const struct producer_state *state, const struct batch *batch,
                                enum log_origin origin, struct error *error)
{
    struct batch_producer producer = batch->header.producer;

    if (producer.epoch < state->epoch) {
        return error_set(error, KAFKA_INVALID_PRODUCER_EPOCH,
                         "producer %lld sent epoch %d, which is older than %d",
                         (long long)producer.id, producer.epoch, state->epoch);
    }
    if (batch_is_control(&batch->header)) {
        return check_marker(state, batch, origin, error);
    }
    if (log_origin_is_client(origin)) {
        enum kafka_error refusal = check_sequence(state, producer, origin, error);
        if (refusal != KAFKA_NONE) {
            return refusal;
        }
    }
    if (in_transaction(state) && !batch_is_transactional(&batch->header)) {
        return error_set(error, KAFKA_INVALID_TXN_STATE,
                         "producer %lld has an open transaction, and sent a batch outside it",
                         (long long)producer.id);
    }
    return KAFKA_NONE;
}

static void remember_batch(struct producer_state *state, const struct batch_header *header)
{
    if (state->batch_count == PRODUCER_REMEMBERED_BATCHES) {
        state->batch_count--;
        memmove(state->batches, state->batches + 1,
                (size_t)state->batch_count * sizeof state->batches[0]);
    }
    state->batches[state->batch_count++] = (struct producer_batch){
        .first_sequence = header->producer.base_sequence,
        .last_sequence = batch_last_sequence(header),
        .base_offset = header->base_offset,
        .last_offset = batch_last_offset(header),
        .max_timestamp_ms = header->max_timestamp_ms,
    };
}

void producer_advance(struct producer_state *state, const struct batch *batch)
{
    const struct batch_header *header = &batch->header;
    struct marker marker;

    if (header->producer.epoch != state->epoch) {
        state->epoch = header->producer.epoch;
        state->batch_count = 0;
    }
    state->last_offset = batch_last_offset(header);
    state->last_timestamp_ms = header->max_timestamp_ms;

    if (batch_is_control(header)) {
        state->transaction_first_offset = -1;
        if (marker_read(batch, &marker)) {
            state->coordinator_epoch = marker.coordinator_epoch;
        }
        return;
    }
    remember_batch(state, header);
    /* Compaction keeps an emptied batch for its sequence, and may remove its marker. */
    if (batch_is_transactional(header) && !in_transaction(state) && header->record_count > 0) {
        state->transaction_first_offset = header->base_offset;
    }
}

/* All the producers of a log */

void producers_init(struct producers *producers)
{
    *producers = (struct producers){0};
    list_init(&producers->idle);
    list_init(&producers->in_transaction);
}

void producers_fini(struct producers *producers)
{
    MAP_FOR_EACH (&producers->by_id, struct producer, producer) {
        free(producer);
    }
    map_fini(&producers->by_id);
    VEC_FINI(&producers->unstable);
    producers_init(producers);
}

void producers_move(struct producers *to, struct producers *from)
{
    producers_fini(to);
    to->by_id = from->by_id;
    to->unstable = from->unstable;
    list_splice(&to->idle, &from->idle);
    list_splice(&to->in_transaction, &from->in_transaction);
    producers_init(from);
}

const struct producer_state *producers_find(const struct producers *producers, int64_t id)
{
    const struct producer *producer = map_get(&producers->by_id, BYTES_OF(id));
    return producer != NULL ? &producer->state : NULL;
}

static void forget(struct producers *producers, struct producer *producer)
{
    map_remove(&producers->by_id, BYTES_OF(producer->state.id));
    list_remove(&producer->link);
    free(producer);
}

static struct producer *find_or_add(struct producers *producers, int64_t id)
{
    struct producer *producer = map_get(&producers->by_id, BYTES_OF(id));
    if (LIKELY(producer != NULL)) {
        return producer;
    }
    if (producers->by_id.count >= LOG_MAX_PRODUCERS && !list_is_empty(&producers->idle)) {
        forget(producers, LIST_FIRST(&producers->idle, struct producer, link));
    }
    producer = NEW(struct producer);
    producer->state = producer_state_unknown(id);
    map_put(&producers->by_id, BYTES_OF(producer->state.id), producer);
    return producer;
}

static void file_last(struct producers *producers, struct producer *producer)
{
    list_remove(&producer->link);
    list_append(in_transaction(&producer->state) ? &producers->in_transaction : &producers->idle,
                &producer->link);
}

static int64_t first_open_offset(const struct producers *producers)
{
    const struct producer *oldest = LIST_FIRST(&producers->in_transaction, struct producer, link);
    return oldest != NULL ? oldest->state.transaction_first_offset : INT64_MAX;
}

bool producers_apply(struct producers *producers, const struct batch *batch,
                     struct aborted_transaction *aborted)
{
    if (!batch_has_producer(&batch->header)) {
        return false;
    }
    struct producer *producer = find_or_add(producers, batch->header.producer.id);
    int64_t first_offset = producer->state.transaction_first_offset;

    producer_advance(&producer->state, batch);
    if (first_offset >= 0 && in_transaction(&producer->state)) {
        return false;
    }
    file_last(producers, producer);
    if (first_offset < 0) {
        return false;
    }

    int64_t marker_offset = producer->state.last_offset;
    int64_t open_offset = first_open_offset(producers);
    VEC_PUSH(&producers->unstable, (struct ended_transaction){first_offset, marker_offset});
    *aborted = (struct aborted_transaction){
        .producer_id = producer->state.id,
        .first_offset = first_offset,
        .last_offset = marker_offset,
        .last_stable_offset = MIN(open_offset, marker_offset + 1),
    };
    struct marker marker;
    return marker_read(batch, &marker) && !marker.commit;
}

void producers_restore(struct producers *producers, const struct producer_state *state)
{
    struct producer *producer = find_or_add(producers, state->id);
    producer->state = *state;
    file_last(producers, producer);
}

bool producers_expire(struct producers *producers, int64_t cutoff_ms)
{
    size_t count = producers->by_id.count;
    LIST_FOR_EACH_SAFE (&producers->idle, struct producer, link, producer) {
        if (producer->state.last_timestamp_ms <= cutoff_ms) {
            forget(producers, producer);
        }
    }
    return producers->by_id.count < count;
}

void producers_set_high_watermark(struct producers *producers, int64_t offset)
{
    size_t passed = 0;
    while (passed < producers->unstable.count &&
           producers->unstable.items[passed].marker_offset < offset) {
        passed++;
    }
    if (passed > 0) {
        VEC_REMOVE(&producers->unstable, 0, passed);
    }
}

int64_t producers_first_unstable_offset(const struct producers *producers)
{
    int64_t first = first_open_offset(producers);
    for (size_t i = 0; i < producers->unstable.count; i++) {
        first = MIN(first, producers->unstable.items[i].first_offset);
    }
    return first;
}
