/* storage/landmarks.h: the batch boundaries that a segment remembers, to spare readers the disk. */
#ifndef STORAGE_LANDMARKS_H
#define STORAGE_LANDMARKS_H

#include "base/vec.h"

enum {
    LANDMARKS_MAX_LATEST = 256, /* Once there are so many, the older half goes. */
    LANDMARKS_VISITED = 16,
};

/* A batch boundary. The batches before `position` end below `offset`; the rest start at or past
 * it. */
struct spot {
    int64_t offset;
    int64_t position;
};

/* A spot whose offset is relative to the segment's base. */
struct landmark {
    int32_t offset;
    int32_t position;
};

/* A zeroed one knows only the start of its segment. */
struct landmarks {
    VEC(struct landmark) latest; /* The start of every batch, from some batch to the last. */
    struct landmark visited[LANDMARKS_VISITED]; /* Where reads have ended. */
    uint32_t visit_count;
};

/* Call for every batch that is appended from now on, with its start. */
void landmarks_add_batch(struct landmarks *landmarks, int64_t base_offset, struct spot start);

/* Frees the latest. The rest stays usable. */
void landmarks_drop_latest(struct landmarks *landmarks);

void landmarks_add_visit(struct landmarks *landmarks, int64_t base_offset, struct spot spot);

/* Gives the last known boundary at or below `offset`, which the segment holds: at worst its start.
 * Returns whether that is sure to be the last of all such boundaries. */
bool landmarks_find_offset(const struct landmarks *landmarks, int64_t base_offset, int64_t offset,
                           struct spot *spot);

/* Gives the start of the batch that holds `position`, and its end unless it is the last batch.
 * False, with neither set, if that batch is not among the latest. */
bool landmarks_find_position(const struct landmarks *landmarks, int64_t base_offset,
                             int64_t position, struct spot *start, struct spot *end);

#endif
