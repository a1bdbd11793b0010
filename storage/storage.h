/* storage/storage.h: a data directory, and what its logs share.
 *
 * A broker starts in this order: storage_open; log_open and log_replay of its metadata log;
 * log_open of every partition that the metadata names; storage_reconcile. Call everything here
 * from the loop thread. docs/storage.md describes the files. */
#ifndef STORAGE_STORAGE_H
#define STORAGE_STORAGE_H

#include "base/runtime.h"
#include "base/uuid.h"
#include "config/broker_config.h"
#include "storage/fs.h"

#define STORAGE_FORMAT_NAME "klamm.format"

struct storage;

/* Opens the directory at `path`, which is created if it is missing, and locks it. Touches no log.
 * `fs`, `runtime` and `config` are borrowed until storage_close.
 *
 * Returns 0, an error of the file system, or with the directory left untouched:
 *   -EBUSY    another broker uses it;
 *   -ENOTSUP  it has a newer format, or belongs to Apache Kafka. */
int storage_open(struct fs *fs, const struct runtime *runtime, const struct broker_config *config,
                 const char *path, struct storage **opened, struct error *error);

/* Tells whether the metadata records that the topic with this id was deleted. */
struct deleted_topics {
    bool (*contains)(void *context, struct uuid topic_id);
    void *context;
};

/* Call once, when every log has been opened. A partition folder that none of them claims is removed
 * if its topic is among `deleted` (whose `contains` may be NULL), and otherwise moved to set-aside/
 * with a warning. After a crash, this also recovers every log that has a folder, on the background
 * lane, and blocks until that is done; a log that fails is reported and tried again by log_load.
 *
 * Fails only if the directory cannot be listed. */
int storage_reconcile(struct storage *storage, struct deleted_topics deleted, struct error *error);

/* Waits for the jobs of this storage, syncs every log, writes a checkpoint, and frees the storage
 * and all its logs, also on failure. Sync waiters are completed from inside this call, and the
 * `done` of any other job may run there too. Nothing may be staged and no range held, and every
 * log's topic config must still be valid. Accepts NULL.
 *
 * A failure means that something may not be durable; the next start recovers as after a crash. */
int storage_close(struct storage *storage, struct error *error);

/* Makes all that has been written to the data directory at `path` durable, snapshots included. It
 * may wait for the writes of other programs too. Any thread. */
int storage_sync_everything(struct fs *fs, const char *path, struct error *error);

/* Whether the last broker did not stop cleanly, so that the logs may disagree with each other. */
bool storage_was_recovered(const struct storage *storage);

/* While this is set, even a clean stop is followed by a recovery. */
void storage_withhold_clean_mark(struct storage *storage, bool withholds);

/* Retention has deleted a segment whose records were already old when they were appended. */
struct early_expiry {
    const char *log_name;
    int64_t age_at_append_ms;
    int64_t retention_ms;
};

/* Has `report` told of each. It must not change any log. */
void storage_report_early_expiry(struct storage *storage,
                                 void (*report)(void *context, const struct early_expiry *expiry),
                                 void *context);

const char *storage_path(const struct storage *storage);

#endif
