/* storage/folder.h: the directory of one partition.
 *
 * A folder is reference-counted, and outlives its log while a segment or a job holds it. The loop
 * renames it and its files while workers open them, so both go through `names`. */
#ifndef STORAGE_FOLDER_H
#define STORAGE_FOLDER_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/uuid.h"
#include "storage/fs.h"

#define FOLDER_METADATA_NAME "partition.metadata"
/* An empty file: the system may show bytes in this folder that it could not put on the disk. */
#define FOLDER_SYNC_FAILED_NAME "klamm.sync-failed"
#define FOLDER_DELETED_SUFFIX "-delete"

struct storage;

struct folder {
    struct storage *storage;
    struct fs *fs;
    struct uuid topic_id;
    size_t references;

    pthread_mutex_t names; /* The loop holds it to change a name, and a worker to read one. */
    char *path;

    bool exists;
    bool deleted;                /* The last release removes it from the disk. */
    bool anchored;               /* Its own name and its partition.metadata are durable. */
    uint64_t changes;            /* Counts the files that were created in it. */
    uint64_t synced_changes;     /* How many of those are durable. */
    uint64_t installed_revision; /* Of the last folder_install; guarded by `names`. */
    atomic_bool sync_failed;     /* Set by the worker, so that no later sync can report success. */
};

/* Touches no file. The caller has the only reference. */
struct folder *folder_new(struct storage *storage, const char *name, struct uuid topic_id);
/* One that has no storage and no path, for segments whose files are never opened. */
struct folder *folder_detached(void);
struct folder *folder_hold(struct folder *folder);
void folder_release(struct folder *folder);

/* The path of a file in the folder, or of the folder if `name` is NULL, on the heap. Any thread. */
ALLOCATES char *folder_path(struct folder *folder, const char *name);

/* Its name, cut so that a suffix fits after it. */
struct str folder_short_name(const struct folder *folder);

/* Opens a file in the folder, whatever the folder is called by now. Any thread. */
int folder_open_file(struct folder *folder, const char *name, enum fs_mode mode,
                     struct fs_file **file, struct error *error);

/* Any thread. */
int folder_rename_file(struct folder *folder, const char *from, const char *to,
                       struct error *error);

/* Renames `draft` to `name`, or removes it if a later revision has got there first. Any thread. */
int folder_install(struct folder *folder, const char *draft, const char *name, uint64_t revision,
                   struct error *error);

/* Make the names durable that are in the folder, or in a directory that it depends on. -EIO also
 * sets `sync_failed`. Any thread. */
int folder_sync(struct folder *folder, struct error *error);
int folder_sync_directory(struct folder *folder, const char *path, struct error *error);

/* Makes the directory and its partition.metadata, unless they exist. Syncs nothing. */
int folder_create(struct folder *folder, struct error *error);

int folder_write_topic_id(struct folder *folder, struct error *error);

/* Reads partition.metadata. The id is zero if that is missing or unreadable. */
int folder_read_topic_id(struct folder *folder, struct uuid *topic_id, struct error *error);

/* Renames the folder so that its name is free, and has the last release remove it. */
int folder_delete(struct folder *folder, struct error *error);
bool folder_name_is_deleted(const char *name);
bool folder_name_is_partition(const char *name); /* "<topic>-<index>" */

/* These keep what cannot be served under set-aside/, and log where it went. `reason`
 * follows the path in the first two ("belongs to no topic"), and is a whole clause in the third,
 * which copies a part of the segment with that base offset. */
int folder_set_aside(struct folder *folder, const char *reason, struct error *error);
int folder_set_aside_file(struct folder *folder, const char *name, const char *reason,
                          struct error *error);
int folder_set_aside_bytes(struct folder *folder, struct fs_file *file, int64_t base_offset,
                           int64_t position, int64_t size, const char *reason, struct error *error);

#endif
