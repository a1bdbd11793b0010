/* storage/locate.h: finds batch boundaries in a segment, reading as little as it can.
 *
 * Loop thread only. Failures include -ESTALE and -EBADMSG, which are for log_mend. */
#ifndef STORAGE_LOCATE_H
#define STORAGE_LOCATE_H

#include "storage/segment.h"

/* The start of the first batch that ends at or past `offset`, or else the end of the segment. */
int locate_offset(struct segment *segment, int64_t offset, struct spot *spot, struct error *error);

/* The last boundary at or before `position`, which lies from `from` on and inside the segment. With
 * `at_least_one` that is never `from` itself, but the boundary after it.
 *
 * Where that takes a read and the stretch is short, all of it is read into the storage's next copy.
 * `*copied_bytes` says how much that holds, from `from` on. */
int locate_position(struct segment *segment, struct spot from, int64_t position, bool at_least_one,
                    struct spot *spot, size_t *copied_bytes, struct error *error);

#endif
