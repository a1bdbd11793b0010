/* storage/epochs.c: the history of a log's leader epochs. */
#include "storage/epochs.h"

int32_t epochs_latest(const struct epochs *epochs)
{
    return epochs->count > 0 ? VEC_LAST(epochs).epoch : -1;
}

void epochs_begin(struct epochs *epochs, int32_t epoch, int64_t offset)
{
    if (epoch > epochs_latest(epochs)) {
        epochs_drop_from(epochs, offset);
        VEC_PUSH(epochs, (struct epoch_start){epoch, offset});
    }
}

/* How many epochs began at or before `offset`. */
static size_t count_begun(const struct epochs *epochs, int64_t offset)
{
    size_t count = epochs->count;
    while (count > 0 && epochs->items[count - 1].offset > offset) {
        count--;
    }
    return count;
}

void epochs_drop_before(struct epochs *epochs, int64_t start_offset)
{
    size_t begun = count_begun(epochs, start_offset);
    if (begun > 0) {
        VEC_REMOVE(epochs, 0, begun - 1);
        epochs->items[0].offset = start_offset;
    }
}

void epochs_drop_from(struct epochs *epochs, int64_t end_offset)
{
    epochs->count = count_begun(epochs, end_offset - 1);
}

struct log_epoch_end epochs_end_of(const struct epochs *epochs, int32_t epoch, int64_t end_offset)
{
    int32_t latest = epochs_latest(epochs);
    if (epoch < 0 || epoch > latest) {
        return (struct log_epoch_end){-1, -1};
    }
    if (epoch == latest) {
        return (struct log_epoch_end){epoch, end_offset};
    }
    size_t next = 0;
    while (epochs->items[next].epoch <= epoch) {
        next++;
    }
    return (struct log_epoch_end){next > 0 ? epochs->items[next - 1].epoch : epoch,
                                  epochs->items[next].offset};
}

int32_t epochs_at(const struct epochs *epochs, int64_t offset)
{
    size_t begun = count_begun(epochs, offset);
    return begun > 0 ? epochs->items[begun - 1].epoch : -1;
}
