/* storage/snapshot.h: copies of a whole data directory, which share its large files.
 *
 * A snapshot is itself a data directory that was closed cleanly. Sealed segments are hard links, or
 * copies where the file system has no links. Nothing here syncs: each step is safe against a kill,
 * and a snapshot is safe against a power cut once its file system has been synced. */
#ifndef STORAGE_SNAPSHOT_H
#define STORAGE_SNAPSHOT_H

#include "storage/storage.h"

/* An active segment up to this size is copied. A larger one is rolled, so that it can be shared. */
enum { SNAPSHOT_COPIED_BYTES = 64 << 10 };

/* Creates the directory `path`, with every log as it is now. Nothing may be staged. After a failure
 * a part of it is left. */
int snapshot_create(struct storage *storage, const char *path, struct error *error);

/* Arranges for the snapshot at `path` to take the place of all logs. Success is the point of no
 * return: close the storage, which then stores nothing, and open it again. If the process dies
 * first, the next storage_open completes the work. After a failure nothing has changed. */
int snapshot_restore(struct storage *storage, const char *path, struct error *error);

/* For storage_open, which holds the lock: completes a restore, if one was arranged. */
int snapshot_finish_restore(struct storage *storage, struct error *error);

/* Whether `path` has the form of a file in a snapshot, "NAME" or "FOLDER/NAME", and stays in it. */
bool snapshot_path_is_inside(struct str path);

struct snapshot_size {
    int64_t folders;
    int64_t bytes;
};

/* Adds up the partitions' folders in a snapshot or a data directory, and stops once there are more
 * than `max_folders`. */
int snapshot_measure(struct fs *fs, const char *path, int64_t max_folders,
                     struct snapshot_size *size, struct error *error);

#endif
