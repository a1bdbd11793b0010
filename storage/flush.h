/* storage/flush.h: the work that makes a log durable as it stood at one moment.
 *
 * Prepare and finish it on the loop thread; run it anywhere. Syncs, checkpoints and start marks
 * use it. */
#ifndef STORAGE_FLUSH_H
#define STORAGE_FLUSH_H

#include "storage/index.h"
#include "storage/internal.h"

enum flush_scope {
    FLUSH_NAMES, /* Of the folder and its files. */
    FLUSH_BATCHES,
    FLUSH_INDEXES_TOO, /* At most one such flush of a log may exist. */
};

struct flush_segment {
    struct segment *segment;
    int64_t size_bytes;
    bool has_unsynced_bytes;
    struct index_update updates[INDEX_KIND_COUNT];
};

struct flush {
    struct log *log;
    struct folder *folder;
    enum flush_scope scope;
    VEC(struct flush_segment) segments;
    int64_t end_offset;
    uint64_t truncations;
    uint64_t folder_changes;
    bool syncs_folder;
    bool anchors_folder;
    bool anchors_storage;

    int rc;
    struct error error;
};

void flush_prepare(struct flush *flush, struct log *log, enum flush_scope scope);

/* Whether running it would do nothing. */
bool flush_is_empty(const struct flush *flush);

/* Writes and syncs, and leaves the result in `rc` and `error`. */
void flush_run(struct flush *flush);

/* Only writes, for a caller that goes on to sync the whole file system. */
void flush_write(struct flush *flush);

/* Records what has become durable, or takes the log offline if data may be lost. Releases
 * everything, the log too. */
void flush_finish(struct flush *flush);

#endif
