/* broker/control/snapshots.h: the named snapshots in the data directory, and the broker's start.
 *
 * Everything here blocks the loop, for a time that depends on the number of files and not on their
 * size. A name that is not legal is -EINVAL, and one that no snapshot has is -ENOENT.
 *
 * A change is synced soon after. It is synced step by step if the broker has a flush setting, and
 * so is a reset to data that was found on the disk, of which there is no other copy. */
#ifndef BROKER_CONTROL_SNAPSHOTS_H
#define BROKER_CONTROL_SNAPSHOTS_H

#include "broker/broker.h"
#include "broker/control/tidier.h"
#include "storage/baseline.h"
#include "storage/snapshot.h"

enum { SNAPSHOT_MAX_NAME_BYTES = 100, SNAPSHOTS_MAX = 1000 };

/* Must not move after snapshots_init. */
struct snapshots {
    struct broker *broker;
    bool began_empty; /* The data directory had no topic when the broker opened it. */
    struct baseline start;
    struct tidier tidier;
};

void snapshots_init(struct snapshots *snapshots, struct broker *broker);

/* Removes what was kept of the start, and finishes the workers' part. The store is still open. */
void snapshots_close(struct snapshots *snapshots);

/* Waits for a worker that is busy, and leaves the rest to the next start. */
void snapshots_fini(struct snapshots *snapshots);

/* Call once the broker is prepared: a reset comes back to this. Its cost does not grow with the
 * data. */
void snapshots_keep_start(struct snapshots *snapshots);

/* Replaces one of the same name. -EDQUOT past SNAPSHOTS_MAX. */
int snapshots_save(struct snapshots *snapshots, struct str name, struct error *error);

int snapshots_delete(struct snapshots *snapshots, struct str name, struct error *error);

/* Sorted. */
int snapshots_list(struct snapshots *snapshots, struct fs_names *names, struct error *error);

/* The directory of a snapshot. The caller frees it. */
int snapshots_locate(struct snapshots *snapshots, struct str name, char **path,
                     struct error *error);

/* 0 if there is such a snapshot to restore. A null name means the start, here and below. */
int snapshots_check(struct snapshots *snapshots, struct str name, struct error *error);

/* Arranges for a snapshot to replace the store, which must then be closed without delay; see
 * restore_arrange. */
int snapshots_arrange_restore(struct snapshots *snapshots, struct str name, struct error *error);

#endif
