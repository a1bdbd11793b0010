/* storage/internal.h: the insides of a storage and its logs, for the files of storage/ alone.
 *
 * One rule keeps the disk consistent: the checkpoint says which segments a log has. A segment
 * leaves its log in memory first, and its files follow once a checkpoint without it, or a start
 * mark past it, is durable. */
#ifndef STORAGE_INTERNAL_H
#define STORAGE_INTERNAL_H

#include "storage/baseline.h"
#include "storage/copies.h"
#include "storage/log.h"
#include "storage/log_state.h"

#define STORAGE_CLEAN_MARK_NAME "klamm.clean"

struct checkpointer;
struct start_marker;
struct sync;

enum log_event {
    LOG_OPENED,         /* It is not loaded yet. */
    LOG_CONFIG_CHANGED, /* It may not be loaded. */
    LOG_LOADED,
    LOG_APPENDED, /* After each commit, so be quick. */
    LOG_ROLLED,
    LOG_WATERMARK_MOVED, /* About as often as LOG_APPENDED. */
    LOG_START_MOVED,     /* By log_advance_start or retention. */
    LOG_REWRITTEN,       /* Truncated or repaired. */
    LOG_CLOSING,         /* The last event: it is deleted, or the storage closes. */
};

/* How retention and compaction follow the logs. Embed it. */
struct storage_observer {
    /* Must not change the log: start a timer for that. */
    void (*notify)(struct storage_observer *observer, struct log *log, enum log_event event);
    /* Called after LOG_CLOSING for every log and once the jobs have finished. Frees the observer.
     */
    void (*close)(struct storage_observer *observer);
    struct list link;
};

struct storage {
    struct fs *fs;
    const struct runtime *runtime;
    const struct broker_config *config;
    char *path;
    struct fs_file *lock;
    bool crashed; /* The last broker did not close it, and recovery has not run yet. */
    bool was_recovered;
    bool withholds_clean_mark;
    bool anchored;    /* The directory's own name and its format file are durable. */
    bool is_restored; /* Its folders have just come from a snapshot, and are not synced. */
    bool is_replaced; /* A snapshot is about to take their place. */
    bool is_full;     /* A write has found no room, and no checkpoint has succeeded since. */
    bool closing;     /* Start no more work. */
    size_t job_count; /* storage_close waits for these. */

    struct map logs; /* By name. */
    struct list observers;
    struct file_cache files;
    struct copies copies;
    struct checkpointer *checkpointer;
    struct start_marker *start_marker;
    struct cleaner *cleaner;
    struct baseline *baseline;    /* Or NULL. */
    struct list delayed_releases; /* The reaper's. */
    struct list finished_waiters; /* They are told by `waiter_timer`. */
    struct timer waiter_timer;
    void (*report_early_expiry)(void *context, const struct early_expiry *expiry); /* Or NULL. */
    void *report_context;
    struct codecs codecs; /* For the loop thread. */
};

/* A batch between log_stage and log_commit. */
struct staged_batch {
    struct batch batch;
    struct producer_state producer; /* After this batch, if it has a producer. */
    struct segment *new_segment;    /* During the commit, if the batch starts one. */
};

/* The space that is set aside past the end of the active segment. */
struct reservation {
    int64_t end_position;
    int64_t sample_position; /* With `sample_ms`, shows how fast the segment grows. */
    int64_t sample_ms;
};

/* A file that has a start offset in its name, until a checkpoint of that revision is durable. */
struct start_file {
    int64_t offset; /* 0 without one. */
    uint64_t revision;
};

struct log {
    struct storage *storage;
    const struct topic_config *config; /* Not valid once `closed`. */
    char *name;
    struct folder *folder;
    size_t references;

    bool loaded;
    bool usable; /* Loaded, repaired, not offline and not closed. */
    bool offline;
    bool closed;      /* Only references keep it; just `name` and `storage` are left. */
    bool is_baseline; /* The baseline has no copy of it yet. */

    struct log_state state;
    int64_t high_watermark;
    int32_t leader_epoch;
    int64_t producers_swept_ms;

    /* Appending. */
    VEC(struct staged_batch) staged;
    bool wrote_to_active; /* In this commit, so a failure has something to cut off. */
    uint64_t jitter_seed;
    struct reservation reservation;

    /* Syncing. */
    int64_t synced_offset;
    uint64_t truncations;
    struct sync *running_sync;
    struct list sync_waiters; /* For the sync after that one. */
    bool sync_again;
    struct timer flush_timer;

    /* Checkpoints. */
    uint64_t revision; /* Rises with each change of `state`. */
    uint64_t checkpointed_revision;
    int64_t checkpointed_offset; /* Recovery needs no batch below this. */
    bool flushes_indexes;        /* A FLUSH_INDEXES_TOO is under way. */
    uint64_t start_revision;     /* Of the last log_advance_start. */
    uint64_t rewrite_revision;   /* Of the last compaction, repair or truncation. */
    struct start_file start_mark;
    struct start_file start_note;
    struct list start_marker_link;
    struct list checkpoint_link;
    struct list checkpoint_waiters;
    struct segment_vec retired; /* They have left `state`, but their files have not moved yet. */

    /* For the cleaner's own use. */
    struct cleaner_log *cleaner;
};

/* The version that a directory's format file names, 0 if it has none yet, or as storage_open. */
int storage_read_format(struct fs *fs, const char *directory, struct error *error);

/* Submits a job that storage_close waits for. Its `done` must call storage_job_finished. */
void storage_submit(struct storage *storage, enum lane lane, struct job *job);
void storage_job_finished(struct storage *storage);
void storage_wait_for_jobs(struct storage *storage);

/* Call when a write has found no room: removes what was only kept for convenience. */
void storage_make_room(struct storage *storage);

void storage_add_observer(struct storage *storage, struct storage_observer *observer);

/* Completes all of `waiters` soon, but not from inside this call. */
void storage_finish_waiters(struct storage *storage, struct list *waiters, int rc);

/* Ends a log's handle, but leaves its files. */
void log_close(struct log *log);

/* A job holds its log, and looks at `closed` when it is done. */
struct log *log_hold(struct log *log);
void log_release(struct log *log);

void log_notify(struct log *log, enum log_event event);

/* Call before any change that a client could notice, with nothing staged before the first. It may
 * load and roll the log. Returns whether the log is usable. */
static inline bool log_will_change(struct log *log)
{
    if (UNLIKELY(log->is_baseline)) {
        baseline_keep(log);
    }
    return log->usable;
}

/* Call after changing `state`, as for `cleaned_offset`: the next checkpoint stores it. */
void log_changed(struct log *log);

/* Reports the cause, and refuses all use of the log from now on. */
void log_go_offline(struct log *log, const struct error *cause);

/* NULL if nothing was ever written. */
static inline struct segment *log_active_segment(const struct log *log)
{
    return log->state.segments.count > 0 ? VEC_LAST(&log->state.segments) : NULL;
}

/* The rest needs a usable log with nothing staged, as it is whenever a timer or a `done` runs. */

/* segment.ms, less the jitter that is drawn for each segment. */
int64_t log_roll_age_ms(const struct log *log, const struct summary *summary);

/* Starts a new active segment at the end offset, unless the present one is empty. */
int log_roll(struct log *log, struct error *error);

/* Deletes the first `count` segments, never the active one, and moves the start up to the base of
 * the next. */
void log_drop_segments(struct log *log, size_t count);

/* Discards the retired segments that the checkpoint is without, and those below `offset`. */
int log_discard_retired(struct log *log, int64_t offset, struct error *error);

/* Writes a checkpoint and moves the files that follow it, durably. Blocks. */
int log_store_now(struct log *log, struct error *error);

/* An empty segment for a segment_writer. Releasing it unused removes its file. */
struct segment *log_new_draft(struct log *log, int64_t base_offset);

/* Puts a finished draft, which has the base of the first, in the place of `count` consecutive
 * segments, and takes a reference to it. With a NULL draft they are just deleted. After a crash
 * the log has all the old ones or the new one.
 *
 * False, with nothing changed, if the log is no longer usable or one of them has left it or is
 * active. */
bool log_replace_segments(struct log *log, struct segment *const *old, size_t count,
                          struct segment *draft);

/* Call when a scanner gave -EBADMSG: replaces the segment with its sound batches, and reports and
 * sets aside the rest. Blocks. Does nothing if the segment has left the log. */
int log_repair(struct log *log, struct segment *segment, struct error *error);

/* Deals with the result of reading a segment: rebuilds its indexes after -ESTALE, and repairs it
 * after -EBADMSG. Returns 0 if the read is worth trying again, and otherwise `rc` or a new error.
 */
int log_mend(struct log *log, struct segment *segment, int rc, struct error *error);

/* Gives back the space that is reserved past the end of the active segment. Best effort. */
void log_release_reservation(struct log *log);

/* NULL if the log knows no such producer. Staged batches count. */
const struct producer_state *log_producer_state(struct log *log, int64_t producer_id);

/* Applies producer.id.expiration.ms, if a check is due. Call before looking at `state.producers`.
 */
void log_expire_producers(struct log *log);

#endif
