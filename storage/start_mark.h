/* storage/start_mark.h: lets retention delete files without waiting for a checkpoint.
 *
 * A checkpoint waits until the whole log is on disk, which a fast producer can put off for ever,
 * and it needs room. The file "<offset>.start" needs neither. It says that the segments below the
 * offset are deleted. If they reached past the checkpoint, it holds the producers as they stood at
 * the offset, so that recovery can go on from there. */
#ifndef STORAGE_START_MARK_H
#define STORAGE_START_MARK_H

#include "storage/flush.h"

bool start_mark_parse(const char *name, int64_t *offset);

/* Leaves `producers` alone if the file is empty. -EBADMSG if it is damaged. */
int start_mark_read(struct fs *fs, const char *path, struct producers *producers,
                    struct error *error);

/* A mark on its way to the disk. The outcome is in `flush`. */
struct start_mark {
    struct flush flush;
    int64_t offset;
    uint64_t revision;
    struct bytes producers;
};

/* For the log's first segment. False if only a checkpoint can record what has happened to the log.
 */
bool start_mark_prepare(struct start_mark *mark, struct log *log);

/* Blocks. Any thread. */
void start_mark_run(struct start_mark *mark);

/* Discards the segments below the mark, and releases everything. Returns the outcome. */
int start_mark_finish(struct start_mark *mark, struct error *error);

/* For a full disk: renames the last mark or writes an empty one, now, and discards the segments
 * below it. Best effort. Until the next checkpoint, a crash forgets producers' batches there. */
void start_mark_force(struct log *log);

/* Call after a checkpoint: removes the mark if it has become needless. */
void start_mark_retire(struct log *log);

/* For recovery, once the checkpoint is read: takes the segments below the folder's last mark out of
 * the state. Returns 1 if there is a mark, or else 0. Earlier marks are added to `garbage`. A
 * damaged mark is only logged. One that cannot be read fails, and the state must then be dropped.
 */
int start_mark_recover(struct log *log, const struct fs_names *names, struct fs_names *garbage,
                       struct error *error);

#endif
