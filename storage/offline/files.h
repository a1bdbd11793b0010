/* storage/offline/files.h: reads single files of klamm or of Apache Kafka, without a broker.
 *
 * Nothing here or in verify.h writes or locks. */
#ifndef STORAGE_OFFLINE_FILES_H
#define STORAGE_OFFLINE_FILES_H

#include "storage/log_state.h"
#include "storage/scanner.h"

/* Scans a file of batches from `first_offset` up. Close the scanner after a failure too. */
int offline_scan(struct scanner *scanner, struct fs *fs, const char *path, int64_t first_offset,
                 struct error *error);

/* After -EBADMSG: 1 if only zeros follow, as in a segment that Kafka has preallocated, else 0. */
int offline_rest_is_zeros(const struct scanner *scanner, struct error *error);

/* Reads an index, without the zeros that Kafka pads it with. -EBADMSG if it ends inside an entry;
 * the whole ones are there even so. */
int offline_read_index(struct fs *fs, const char *path, enum index_kind kind,
                       struct buffer *entries, struct error *error);

/* What an entry of an offset index or of a time index says. */
struct index_entry {
    int64_t offset;
    int64_t position;     /* Of the one, */
    int64_t timestamp_ms; /* and of the other. */
};

struct index_entry offline_index_entry(enum index_kind kind, const uint8_t *entry,
                                       int64_t base_offset);

/* Fills a new state, which is good for looking at and for log_state_fini. -EBADMSG if the file is
 * damaged. */
int offline_read_checkpoint(struct fs *fs, const char *path, struct log_state *state,
                            struct error *error);

#endif
