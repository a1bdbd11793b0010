/* broker/control/snapshots.h: the named snapshots in the data directory, and the one of the start.
 *
 * Everything here blocks the loop, for a time that depends on the number of files and not on their
 * size. A name that is not legal is -EINVAL, and one that no snapshot has is -ENOENT. */
#ifndef BROKER_CONTROL_SNAPSHOTS_H
#define BROKER_CONTROL_SNAPSHOTS_H

#include "broker/broker.h"
#include "storage/snapshot.h"

enum {
    SNAPSHOT_MAX_NAME_BYTES = 100,
    SNAPSHOTS_MAX = 1000,
    /* Keeping a larger start would slow every start, and hold on to what retention has deleted. */
    SNAPSHOT_START_MAX_FOLDERS = 100,
    SNAPSHOT_START_MAX_BYTES = 256 << 20,
};

/* Must not move after snapshots_init. */
struct snapshots {
    struct broker *broker;
    bool began_empty; /* The data directory had no topic when the broker opened it. */
    bool has_start;

    /* Syncing what was saved and emptying the trash, on a worker. */
    bool needs_sync;
    bool is_tidying;
    bool wants_tidying;
    struct timer sync_timer;
};

void snapshots_init(struct snapshots *snapshots, struct broker *broker);

/* Removes the snapshot of the start, and finishes the workers' part. The store is still open. */
void snapshots_close(struct snapshots *snapshots);

/* Waits for a worker that is busy, and leaves the rest to the next start. */
void snapshots_fini(struct snapshots *snapshots);

/* Call once the broker is prepared: keeps its state for a reset, unless it was opened with more
 * data than the limits above. A failure is logged. */
void snapshots_keep_start(struct snapshots *snapshots);

/* Replaces one of the same name. -EDQUOT past SNAPSHOTS_MAX. */
int snapshots_save(struct snapshots *snapshots, struct str name, struct error *error);

int snapshots_delete(struct snapshots *snapshots, struct str name, struct error *error);

/* Sorted. */
int snapshots_list(struct snapshots *snapshots, struct fs_names *names, struct error *error);

/* The directory of a snapshot, or with a null name that of the start. The caller frees it. */
int snapshots_locate(struct snapshots *snapshots, struct str name, char **path,
                     struct error *error);

/* Arranges for the snapshot at `path` to replace the store, which must then be closed without
 * delay; see snapshot_restore. */
int snapshots_arrange_restore(struct snapshots *snapshots, const char *path, struct error *error);

/* Has a worker empty the trash. */
void snapshots_tidy(struct snapshots *snapshots);

#endif
