/* storage/start_marker.h: gives start marks to the logs that have dropped segments. */
#ifndef STORAGE_START_MARKER_H
#define STORAGE_START_MARKER_H

#include "storage/internal.h"

struct start_marker *start_marker_new(struct storage *storage);

/* No job may be running. */
void start_marker_free(struct start_marker *marker);

/* Has the files of the log's dropped segments discarded soon: after a start mark or, failing that,
 * a checkpoint. */
void start_marker_enrol(struct log *log);

#endif
