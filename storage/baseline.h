/* storage/baseline.h: the logs as they were at one moment, kept at no cost until they change.
 *
 * Beginning a baseline touches no log. Just before a log first changes, it is saved as in a
 * snapshot. Going back then replaces only the logs that have changed or appeared since. A baseline
 * outlasts the storages that a restore closes, but not its process. */
#ifndef STORAGE_BASELINE_H
#define STORAGE_BASELINE_H

#include "base/arena.h"
#include "base/map.h"
#include "storage/storage.h"

struct log;

/* A zeroed one keeps nothing. */
struct baseline {
    bool is_kept;
    struct error loss;    /* Why it is no longer kept. */
    struct map unchanged; /* The names of the logs that have no copy, as they need none yet. */
    struct arena names;
    bool shares_segments; /* So it may hold on to much that has been deleted since. */
};

/* Call on every storage of the process, before its first log is opened. */
void baseline_attach(struct baseline *baseline, struct storage *storage);

/* Takes the present as the baseline. What an earlier process has left goes to the trash. */
void baseline_begin(struct storage *storage);

/* Removes the copies. Blocks. */
void baseline_end(struct storage *storage);

void baseline_fini(struct baseline *baseline);

/* 0 if there is a baseline to go back to, and otherwise -ENOENT with the reason. */
int baseline_check(const struct baseline *baseline, struct error *error);

/* Arranges to go back, as restore_arrange does. */
int baseline_arrange_restore(struct storage *storage, bool is_durable, struct error *error);

/* None of these fails: a baseline that cannot be kept is given up, with a warning. */

/* Call before another snapshot takes the place of all logs. */
void baseline_keep_all(struct storage *storage);

/* For log_will_change. */
void baseline_keep(struct log *log);

/* The disk is full: gives the baseline up if that may free much of it. */
void baseline_make_room(struct storage *storage);

#endif
