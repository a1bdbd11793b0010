/* storage/landmarks.h: the batch boundaries that a segment remembers. */
#ifndef STORAGE_LANDMARKS_H
#define STORAGE_LANDMARKS_H

#include "storage/segment.h"

/* `ring` is one of the segment's. */
static inline void landmarks_add(const struct segment *segment, struct landmark_ring *ring,
                                 struct spot spot)
{
    int64_t relative_offset = spot.offset - segment->summary.base_offset;
    if (relative_offset <= INT32_MAX) {
        uint32_t slot = ring->next++ % LANDMARKS_PER_RING;
        ring->offsets[slot] = (int32_t)relative_offset;
        ring->positions[slot] = (int32_t)spot.position;
    }
}

/* The last known boundary that lies at or below `offset`: at worst, the segment's start. */
static inline struct spot landmarks_find(const struct segment *segment, int64_t offset)
{
    const struct landmark_ring *rings[] = {&segment->appended, &segment->visited};
    int64_t base_offset = segment->summary.base_offset;
    struct spot best = {base_offset, 0};

    for (size_t r = 0; r < COUNT_OF(rings); r++) {
        for (size_t i = 0; i < LANDMARKS_PER_RING; i++) {
            int64_t candidate = base_offset + rings[r]->offsets[i];
            if (candidate <= offset && candidate > best.offset) {
                best = (struct spot){candidate, rings[r]->positions[i]};
            }
        }
    }
    return best;
}

#endif
