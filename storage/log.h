/* storage/log.h: the ordered record batches of one partition.
 *
 * A log holds the offsets in [start, end). Only log_truncate lowers the end. Compaction and damage
 * leave gaps. Call everything here from the loop thread.
 *
 * The functions of the first section work on any log. All others need a successful log_load
 * first; a log then stays loaded. */
#ifndef STORAGE_LOG_H
#define STORAGE_LOG_H

#include "protocol/errors.h"
#include "protocol/records/batch.h"
#include "storage/storage.h"

/* Past this, the longest idle producer without an open transaction is forgotten. */
enum { LOG_MAX_PRODUCERS = 500000 };

struct log;
struct segment;

/* Handles */

/* Makes a handle and touches no file. It is valid until log_delete or storage_close, and `config`
 * is borrowed as long. `topic` must be a legal topic name, and the partition not open already. */
struct log *log_open(struct storage *storage, struct str topic, int32_t index, struct uuid topic_id,
                     const struct topic_config *config);

/* Call after changing the config that the log borrows. */
void log_config_changed(struct log *log);

/* Makes sure that the log can be used: call it before each use. It only tests a flag, except for
 * the first time, which looks at the folder. After a failure the next call tries again, but a log
 * that went offline gives -EIO until the storage is reopened. */
int log_load(struct log *log, struct error *error);

/* Whether log_load would succeed without doing anything. */
bool log_is_usable(const struct log *log);

/* Ends the handle. The folder is renamed at once, and removed on a worker when file.delete.delay.ms
 * has passed and no range is held. Waiters complete later, with -ENOENT. Nothing may be staged.
 * Record the deletion first: if the rename fails or is lost, storage_reconcile finishes the job. */
void log_delete(struct log *log);

/* Starts a leader epoch at the end offset; batches are stamped with it. An epoch that is not above
 * the latest changes nothing. Call it after log_open too: only epochs with records are stored. */
void log_begin_epoch(struct log *log, int32_t epoch);

/* "topic-index", which is also the name of the folder. */
const char *log_name(const struct log *log);

/* Offsets */

int64_t log_start_offset(const struct log *log);
int64_t log_end_offset(const struct log *log); /* Staged batches do not count. */
int64_t log_size_bytes(const struct log *log); /* Of the .log files. */

/* The watermark bounds retention and compaction. It is the end offset after loading, and then moves
 * only here and in log_truncate and log_advance_start. `offset` must not exceed the end. */
void log_set_high_watermark(struct log *log, int64_t offset);
int64_t log_high_watermark(const struct log *log);

/* The first offset of the oldest transaction whose marker is not below the high watermark, or else
 * the watermark. Never below the start. */
int64_t log_last_stable_offset(const struct log *log);

/* Hides the records below `offset`, which must not exceed the end offset. An offset at or below
 * the start changes nothing. The new start is durable after the next log_await_sync. */
void log_advance_start(struct log *log, int64_t offset);

/* Drops the batch that holds `offset` and all later ones, with their epochs and producer state,
 * durably. Blocks while it copies what is kept of one segment. Nothing may be staged. After a
 * failure the log is unchanged or offline. */
int log_truncate(struct log *log, int64_t offset, struct error *error);

/* Appending */

enum log_origin {
    LOG_FROM_CLIENT,      /* Sequences are checked. */
    LOG_FROM_CLIENT_V2,   /* Under transactions v2, where an unknown producer must start at 0. */
    LOG_FROM_COORDINATOR, /* The broker's own records and all markers: only epochs are checked. */
    LOG_FROM_COORDINATOR_V2, /* A marker of transactions v2, which must raise the epoch. */
};

struct log_receipt {
    int64_t base_offset;
    int64_t last_offset;
    int64_t max_timestamp_ms;
    bool duplicate; /* Nothing was staged; the members above describe the original. */
};

/* Queues a validated batch for the next log_commit, and writes its base offset and leader epoch
 * into `batch`, which is borrowed until then. It is checked against the batches staged before it,
 * so a receipt, a duplicate's too, holds only once that commit has succeeded. Commit before going
 * back to the loop.
 *
 * Returns KAFKA_NONE, or stages nothing and returns, with a message for the client:
 *   KAFKA_RECORD_LIST_TOO_LARGE           larger than segment.bytes;
 *   KAFKA_STORAGE_ERROR                   no offsets are left, which takes a misnamed file;
 *   KAFKA_INVALID_PRODUCER_EPOCH          an older epoch;
 *   KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER
 *   KAFKA_INVALID_TXN_STATE               a plain batch from a producer with an open transaction;
 *   KAFKA_TRANSACTION_COORDINATOR_FENCED  a marker from an older coordinator. */
enum kafka_error log_stage(struct log *log, uint8_t *batch, const struct batch_header *header,
                           enum log_origin origin, struct log_receipt *receipt,
                           struct error *error);

/* Writes all that is staged, if anything, with one call for each segment that it touches. The
 * batches are readable on return, survive the process, and are durable after the next sync.
 *
 * After a failure none of them is in the log. The log stays usable, unless the partial write could
 * not be cut off, which takes it offline. */
int log_commit(struct log *log, struct error *error);

/* Syncing */

/* Embed it, zeroed but for `done`. It must stay valid until `done` is called or it is cancelled. */
struct log_waiter {
    /* `rc` is 0, or a negative errno whose cause has been logged. May free the waiter. */
    void (*done)(struct log_waiter *waiter, int rc);
    struct list link;
    int rc; /* Private: what `done` is about to be told. */
};

/* Whether flush.messages demands a sync before what has been committed is acknowledged. */
bool log_needs_sync(const struct log *log);

/* Whether all that has been committed is durable. */
bool log_is_synced(const struct log *log);

/* Calls `done`, never from inside this call, once all that has been committed and the start offset
 * are durable. Concurrent waiters share syncs. A failed fsync takes the log offline. */
void log_await_sync(struct log *log, struct log_waiter *waiter);

/* Makes the batches durable, on this thread. For rare changes that cannot wait for a worker. */
int log_sync_now(struct log *log, struct error *error);

/* Accepts a waiter that is not waiting. */
void log_cancel_wait(struct log_waiter *waiter);

/* Reading */

/* Whole batches in one segment. They stay readable until the range is released, whatever happens
 * to the segment or the log meanwhile. A zeroed range is empty. It may be moved, but not copied. */
struct log_range {
    struct segment *segment; /* NULL if the range is empty. */
    int64_t position;
    size_t size_bytes;
    int64_t end_offset;  /* Where the next read starts. */
    const uint8_t *copy; /* Its bytes, if they had to be read to find its end; or NULL. */
};

struct log_query {
    int64_t offset;     /* From the start offset up. */
    int64_t end_offset; /* A batch that reaches it is left out. May exceed the log's end. */
    size_t max_bytes;
    bool at_least_one; /* The first batch is returned even if it exceeds `max_bytes`. */
};

/* Finds the batches from the one that holds `offset`, or the next after a gap. Bytes that were
 * written before this start are checked when first read; damage is reported, set aside and skipped.
 * Leaves the range empty on failure. */
int log_read(struct log *log, struct log_query query, struct log_range *range, struct error *error);

/* Copies `size` bytes, from `skip` bytes into the range. */
int log_range_read(const struct log_range *range, size_t skip, void *into, size_t size,
                   struct error *error);

/* Sends from `skip` bytes into the range, which must be less than its size, as fs_send does. */
ssize_t log_range_send(const struct log_range *range, size_t skip, int socket, struct error *error);

/* Leaves it zeroed. Accepts an empty range. */
void log_range_release(struct log_range *range);

/* Calls `visit` for each batch from the one that holds `offset` (or the start) to the end, with its
 * checksum verified. Blocks. `visit` must leave this log alone; a negative result ends the replay
 * and is returned. Damage is reported, set aside and skipped. */
int log_replay(struct log *log, int64_t offset,
               int (*visit)(void *context, const struct batch *batch, struct error *error),
               void *context, struct error *error);

/* A record that a search found. The first three are -1 if there is none. */
struct log_match {
    int64_t offset;
    int64_t timestamp_ms;
    int32_t leader_epoch;
    size_t examined_bytes; /* What the search has read and decompressed. */
};

/* The first record whose timestamp is at least `timestamp_ms`, and the first with the largest. The
 * caller hides a match at or past the high watermark or last stable offset. */
int log_find_time(struct log *log, int64_t timestamp_ms, struct log_match *match,
                  struct error *error);
int log_find_max_timestamp(struct log *log, struct log_match *match, struct error *error);

/* Where a segment starts or the log ends, and when it was last written. */
struct log_boundary {
    int64_t offset;
    int64_t modified_ms;
};

struct log_boundary_list VEC_OF(struct log_boundary);

/* Appends the start of each segment and, unless the last is empty, the end of the log. */
void log_list_boundaries(const struct log *log, struct log_boundary_list *boundaries);

struct log_segment {
    int64_t base_offset;
    int64_t end_offset;
    int64_t size_bytes;
    int64_t newest_ms;         /* What retention measures its age by. */
    int64_t compacted_offsets; /* How many of its offsets compaction has dealt with. */
    bool is_active;
};

/* The oldest has number 0. False past the last. */
bool log_describe_segment(const struct log *log, size_t number, struct log_segment *segment);

/* Transactions and producers */

struct log_aborted {
    int64_t producer_id;
    int64_t first_offset;
};

struct log_aborted_list VEC_OF(struct log_aborted);

/* Appends the aborted transactions that overlap [offset, end_offset), in the order of their
 * markers. Needs no system call. */
void log_collect_aborted(const struct log *log, int64_t offset, int64_t end_offset,
                         struct log_aborted_list *aborted);

struct log_producer {
    int64_t id;
    int16_t epoch;
    int32_t last_sequence; /* -1 if it has no batch in this epoch. */
    int64_t last_timestamp_ms;
    int32_t coordinator_epoch;        /* Of its last marker, or -1. */
    int64_t transaction_first_offset; /* -1 without an open transaction. */
};

struct log_producer_list VEC_OF(struct log_producer);

/* False if the log knows no such producer. Staged batches count. */
bool log_find_producer(struct log *log, int64_t producer_id, struct log_producer *producer);

/* Whether the producer has an open transaction, in this epoch. Staged batches count. */
bool log_has_open_transaction(struct log *log, int64_t producer_id, int16_t producer_epoch);

/* Appends every producer whose state has not expired. */
void log_list_producers(struct log *log, struct log_producer_list *producers);

/* Leader epochs */

struct log_epoch_end {
    int32_t epoch;
    int64_t end_offset;
};

/* What batches are stamped with: the latest epoch that was begun, or that the batches show. */
int32_t log_leader_epoch(const struct log *log);

/* As OffsetForLeaderEpoch answers: the latest epoch that is not above `epoch`, and where the next
 * one starts, or the log's end for the current one. Both are -1 for an epoch from the future. */
struct log_epoch_end log_end_of_epoch(const struct log *log, int32_t epoch);

/* The epoch that `offset` belongs to, or -1 if it lies before the first. */
int32_t log_epoch_at(const struct log *log, int64_t offset);

#endif
