/* storage/cleaner/history.c: sorted copies of a log's producers and aborted transactions. */
#include "storage/cleaner/history.h"

#include "storage/internal.h"

void history_init(struct history *history, struct log *log, int64_t end_offset)
{
    *history = (struct history){0};

    log_expire_producers(log);
    MAP_FOR_EACH (&log->state.producers.by_id, const struct producer, producer) {
        const struct producer_state *state = &producer->state;
        int32_t count = state->batch_count;
        int64_t last_data_offset = count > 0 ? state->batches[count - 1].last_offset : -1;
        if (last_data_offset < end_offset) {
            VEC_PUSH(&history->producers,
                     (struct active_producer){state->id, last_data_offset, state->epoch});
        }
    }
    for (size_t i = 0; i < log->state.segments.count; i++) {
        const struct segment *segment = log->state.segments.items[i];
        for (int32_t number = 0; number < segment_aborted_count(segment); number++) {
            struct aborted_transaction aborted = segment_aborted_at(segment, number);
            if (aborted.first_offset < end_offset) {
                VEC_PUSH(&history->aborted, aborted);
            }
        }
    }
}

void history_fini(struct history *history)
{
    MAP_FOR_EACH (&history->with_data, int64_t, id) {
        free(id);
    }
    map_fini(&history->with_data);
    VEC_FINI(&history->producers);
    VEC_FINI(&history->aborted);
}

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_producers(const void *left, const void *right)
{
    const struct active_producer *a = left;
    const struct active_producer *b = right;
    return order(a->id, b->id);
}

/* The transactions of one producer do not overlap, so two that do count as equal. */
static int compare_aborted(const void *left, const void *right)
{
    const struct aborted_transaction *a = left;
    const struct aborted_transaction *b = right;
    if (a->producer_id != b->producer_id) {
        return order(a->producer_id, b->producer_id);
    }
    return (a->first_offset > b->last_offset) - (a->last_offset < b->first_offset);
}

void history_index(struct history *history)
{
    VEC_SORT(&history->producers, compare_producers);
    VEC_SORT(&history->aborted, compare_aborted);
}

const struct aborted_transaction *history_find_aborted(const struct history *history,
                                                       const struct batch_header *header)
{
    if (!batch_is_transactional(header) || history->aborted.count == 0) {
        return NULL;
    }
    struct aborted_transaction wanted = {
        .producer_id = header->producer.id,
        .first_offset = header->base_offset,
        .last_offset = header->base_offset,
    };
    return bsearch(&wanted, history->aborted.items, history->aborted.count, sizeof wanted,
                   compare_aborted);
}

bool history_needs_batch(const struct history *history, const struct batch_header *header)
{
    if (!batch_has_producer(header) || history->producers.count == 0) {
        return false;
    }
    struct active_producer wanted = {.id = header->producer.id};
    const struct active_producer *producer =
        bsearch(&wanted, history->producers.items, history->producers.count, sizeof wanted,
                compare_producers);
    if (producer == NULL) {
        return false;
    }
    if (producer->last_data_offset >= 0) {
        return batch_last_offset(header) == producer->last_data_offset;
    }
    return batch_is_control(header) && header->producer.epoch == producer->epoch;
}

bool history_follow(struct history *history, const struct batch_header *header)
{
    if (batch_is_control(header)) {
        int64_t *id = map_remove(&history->with_data, BYTES_OF(header->producer.id));
        bool had_data = id != NULL;
        free(id);
        return !had_data;
    }
    if (batch_is_transactional(header) &&
        map_get(&history->with_data, BYTES_OF(header->producer.id)) == NULL) {
        int64_t *id = xmemdup(&header->producer.id, sizeof *id);
        map_put(&history->with_data, BYTES_OF(*id), id);
    }
    return false;
}
