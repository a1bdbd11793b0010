/* storage/trash.h: where whole trees go at once, to be removed at leisure.
 *
 * Unlike the reaper's work, this outlasts a storage, so that no reset waits for the one before. */
#ifndef STORAGE_TRASH_H
#define STORAGE_TRASH_H

#include "storage/storage.h"

/* Creates an empty directory in the trash. The caller frees `*path`, after a failure too. */
int trash_new_bin(struct storage *storage, char **path, struct error *error);

/* Moves a directory of the data directory there. Accepts a missing one. */
int trash_put(struct storage *storage, const char *path, struct error *error);

/* The paths of all that is in the trash now; none if it cannot be listed. Any thread may remove
 * them. */
struct fs_names trash_list(const struct storage *storage);

#endif
