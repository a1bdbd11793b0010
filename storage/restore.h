/* storage/restore.h: puts the folders of a snapshot in the place of a storage's own. */
#ifndef STORAGE_RESTORE_H
#define STORAGE_RESTORE_H

#include "base/map.h"
#include "storage/storage.h"

struct restore_plan {
    const char *snapshot_path;
    /* Its keys name the folders that stay. The snapshot has none of them. May be NULL. */
    const struct map *staying;
    /* Syncs each step, so that a power cut, and not only a kill, leaves the old or the new. */
    bool is_durable;
};

/* Success is the point of no return: close the storage, which then stores nothing, and open it
 * again. If the process dies first, the next storage_open completes the work. After a failure
 * nothing has changed. */
int restore_arrange(struct storage *storage, const struct restore_plan *plan, struct error *error);

/* For storage_open, which holds the lock: completes a restore, if one was arranged. */
int restore_finish(struct storage *storage, struct error *error);

#endif
