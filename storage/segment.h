/* storage/segment.h: a file of batches and its three indexes.
 *
 * Segments are reference-counted, on the loop thread. One stays readable for as long as it is
 * held, even after it has left its log. Bytes that were published never change.
 *
 * A worker may use a draft that it was given, and call segment_open on any segment that is held
 * for it. Everything else it needs, such as the summary, is copied for it beforehand. */
#ifndef STORAGE_SEGMENT_H
#define STORAGE_SEGMENT_H

#include "storage/file_cache.h"
#include "storage/folder.h"
#include "storage/landmarks.h"
#include "storage/segment_name.h"
#include "storage/summary.h"

/* An index is a file and, in memory, its latest entries, of which some may not be written yet. The
 * summary has the count. The index of aborted transactions is in memory as a whole. */
struct index {
    struct buffer recent;
    int32_t first_recent;
    int32_t written;
    int32_t last_found; /* The entry of the file at which the last search ended. */
    uint32_t version;   /* Rises when it is rebuilt. */
    bool dirty;         /* The file is not exactly the entries, or not durable. */
    bool verified;      /* The file is known to agree with the summary's checksum. */
};

struct segment {
    struct summary summary;
    struct folder *folder;
    size_t references;

    enum segment_place places[SEGMENT_FILE_COUNT];
    struct cached_file files[SEGMENT_FILE_COUNT];
    struct index indexes[INDEX_KIND_COUNT];
    size_t
        index_writers; /* Flushes that are writing the index files, which the loop then may not. */

    struct landmarks landmarks;
    /* The log's producers when this began, as stored, for a start mark. Empty once a checkpoint has
     * got this far, or if there were too many. */
    struct bytes producers_before;

    int64_t synced_bytes;
    int64_t inherited_bytes; /* From the front: found at loading, and not checked by recovery. */
    int64_t checked_from;    /* The part of those that readers have checked since. */
    int64_t checked_to;
    bool damaged;   /* Recovery found that it needs log_repair. */
    bool is_repair; /* log_repair wrote it, in this run. */

    bool disposable;   /* The last release removes the files. */
    uint64_t revision; /* Of the log, when this draft joined it or this segment left it. */
};

struct segment_vec VEC_OF(struct segment *);

/* An entry of the index of aborted transactions, which is in the segment of the marker. */
struct aborted_transaction {
    int64_t producer_id;
    int64_t first_offset;
    int64_t last_offset;        /* The marker's. */
    int64_t last_stable_offset; /* Once it had ended. */
};

struct aborted_transaction aborted_transaction_load(const uint8_t *entry);

/* Touches no file. The caller has the only reference. */
struct segment *segment_new(struct folder *folder, struct summary summary,
                            enum segment_place place);
struct segment *segment_hold(struct segment *segment);

/* Accepts NULL. */
void segment_release(struct segment *segment);

struct segment_name_text segment_file_name(const struct segment *segment, enum segment_file file,
                                           enum segment_place place);

/* Where a file is now, on the heap. Not for a worker, unless it has the log to itself. */
ALLOCATES char *segment_path(const struct segment *segment, enum segment_file file);

/* Opens a file for the caller alone, under whatever name it has. Any thread. */
int segment_open(struct segment *segment, enum segment_file file, enum fs_mode mode,
                 struct fs_file **opened, struct error *error);

/* Any thread. */
int segment_remove_file(struct segment *segment, enum segment_file file, struct error *error);

/* Like segment_open, but from the cache of open files, valid until the cache is next used. Loop
 * thread only. */
int segment_borrow(struct segment *segment, enum segment_file file, enum fs_mode mode,
                   struct fs_file **borrowed, struct error *error);

/* Takes its files out of that cache. */
void segment_close_files(struct segment *segment);

/* Renames the files. After a failure some may have moved; the segment stays readable. */
int segment_move(struct segment *segment, enum segment_place place, struct error *error);

/* Renames the files of a segment that has left its log, and has the last release remove them. */
int segment_discard(struct segment *segment, struct error *error);

/* These account for what is in the .log file, and change only memory. */
void segment_add_batch(struct segment *segment, const struct batch_header *header,
                       int32_t index_interval_bytes);
void segment_add_aborted(struct segment *segment, const struct aborted_transaction *aborted);
void segment_seal(struct segment *segment);

/* In the order of their markers. */
static inline int32_t segment_aborted_count(const struct segment *segment)
{
    return segment->summary.indexes[INDEX_ABORTED].count;
}

struct aborted_transaction segment_aborted_at(const struct segment *segment, int32_t number);

#endif
