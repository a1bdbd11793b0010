/* storage/files.h: work on whole files and trees, on top of the file-system seam.
 *
 * Everything here blocks, and may be called from any thread. */
#ifndef STORAGE_FILES_H
#define STORAGE_FILES_H

#include "base/arena.h"
#include "storage/fs.h"

/* Of the file that is written to take another's place. A crash can leave one behind. */
#define FILE_DRAFT_SUFFIX ".draft"

const char *path_join(struct arena *arena, const char *directory, const char *name);

/* Whether there is a file or a directory at `path`: 1 or 0, or a failure. */
int file_exists(struct fs *fs, const char *path, struct error *error);

/* Replaces the contents of `contents` with the file's. -EFBIG if it exceeds `limit_bytes`. */
int file_read(struct fs *fs, const char *path, size_t limit_bytes, struct buffer *contents,
              struct error *error);

/* Creates or overwrites a file, and does not sync it. */
int file_write(struct fs *fs, const char *path, struct bytes contents, struct error *error);

/* After a crash, `path` holds all of its old contents or all of its new ones. Success means the
 * new ones; failure may mean either. */
int file_replace(struct fs *fs, const char *path, struct bytes contents, struct error *error);

/* Creates `path` with `size` bytes of `source`, and syncs it. Failure leaves no file. */
int file_copy_part(struct fs_file *source, int64_t position, int64_t size, const char *path,
                   struct error *error);

/* Replace a file with a durable copy of itself: always, or if it has other names. Both accept a
 * missing file. */
int file_renew(struct fs *fs, const char *path, struct error *error);
int file_unshare(struct fs *fs, const char *path, struct error *error);

/* Best effort, for cleaning up after a failure that is already being reported. */
void file_discard(struct fs *fs, const char *path);

/* Creates a directory and those above it. */
int directory_make_all(struct fs *fs, const char *path, struct error *error);

/* Removes a directory that holds only files. Accepts a missing one. */
int directory_remove(struct fs *fs, const char *path, struct error *error);

/* Removes a directory with all that is in it, or a file. Accepts a missing one. */
int directory_remove_tree(struct fs *fs, const char *path, struct error *error);

/* Makes the name of `path` durable in the directory that holds it. */
int directory_sync_parent(struct fs *fs, const char *path, struct error *error);

/* The same for every name in `path`, as directory_make_all may have created them all. */
int directory_sync_ancestors(struct fs *fs, const char *path, struct error *error);

/* Syncs a directory and all that is in it, one file after another. What vanishes meanwhile is
 * passed over. */
int directory_sync_tree(struct fs *fs, const char *path, struct error *error);

#endif
