/* storage/snapshot.h: copies of a whole data directory, which share its large files.
 *
 * A snapshot is itself a data directory that was closed cleanly. Sealed segments are hard links, or
 * copies where the file system has no links. A snapshot is safe against a power cut only after
 * storage_sync_everything. */
#ifndef STORAGE_SNAPSHOT_H
#define STORAGE_SNAPSHOT_H

#include "storage/storage.h"

struct log;

/* An active segment up to this size is copied. A larger one is rolled, so that it can be shared. */
enum { SNAPSHOT_COPIED_BYTES = 64 << 10 };

/* Creates the directory `path`, with every log as it is now. Nothing may be staged. After a failure
 * a part of it is left. */
int snapshot_create(struct storage *storage, const char *path, struct error *error);

/* Adds one log to the directory `path`, in the same way. */
int snapshot_add_log(struct log *log, const char *path, struct error *error);

/* Makes a folder that a log may write to out of one in a snapshot, which stays as it is. */
int snapshot_clone_folder(struct fs *fs, const char *from, const char *to, struct error *error);

/* Whether `path` has the form of a file in a snapshot, "NAME" or "FOLDER/NAME", and stays in it. */
bool snapshot_path_is_inside(struct str path);

/* Adds up the segments of a snapshot. */
int snapshot_measure(struct fs *fs, const char *path, int64_t *size_bytes, struct error *error);

#endif
