/* storage/epochs.h: the offset at which each leader epoch of a log began. */
#ifndef STORAGE_EPOCHS_H
#define STORAGE_EPOCHS_H

#include "storage/log.h"

struct epoch_start {
    int32_t epoch;
    int64_t offset;
};

/* Both members rise. A zeroed history is empty; release it with VEC_FINI. */
struct epochs VEC_OF(struct epoch_start);

/* -1 if there is none. */
int32_t epochs_latest(const struct epochs *epochs);

/* Replaces the epochs that got no records. Ignores one that is not above the latest. */
void epochs_begin(struct epochs *epochs, int32_t epoch, int64_t offset);

/* These follow the start and the end of the log. */
void epochs_drop_before(struct epochs *epochs, int64_t start_offset);
void epochs_drop_from(struct epochs *epochs, int64_t end_offset);

/* As log_end_of_epoch and log_epoch_at. */
struct log_epoch_end epochs_end_of(const struct epochs *epochs, int32_t epoch, int64_t end_offset);
int32_t epochs_at(const struct epochs *epochs, int64_t offset);

#endif
