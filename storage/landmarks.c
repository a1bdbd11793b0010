/* storage/landmarks.c: a table of the latest batches, and a ring of the latest reads. */
#include "storage/landmarks.h"

static struct spot spot_of(struct landmark landmark, int64_t base_offset)
{
    return (struct spot){base_offset + landmark.offset, landmark.position};
}

static struct landmark landmark_of(struct spot spot, int64_t base_offset)
{
    ASSERT(spot.offset - base_offset <= INT32_MAX && spot.position <= INT32_MAX);
    return (struct landmark){(int32_t)(spot.offset - base_offset), (int32_t)spot.position};
}

void landmarks_add_batch(struct landmarks *landmarks, int64_t base_offset, struct spot start)
{
    if (landmarks->latest.count == LANDMARKS_MAX_LATEST) {
        VEC_REMOVE(&landmarks->latest, 0, LANDMARKS_MAX_LATEST / 2);
    }
    VEC_PUSH(&landmarks->latest, landmark_of(start, base_offset));
}

void landmarks_drop_latest(struct landmarks *landmarks)
{
    VEC_FINI(&landmarks->latest);
}

void landmarks_add_visit(struct landmarks *landmarks, int64_t base_offset, struct spot spot)
{
    if (spot.offset - base_offset <= INT32_MAX && spot.position <= INT32_MAX) {
        landmarks->visited[landmarks->visit_count++ % LANDMARKS_VISITED] =
            landmark_of(spot, base_offset);
    }
}

/* How many of the latest lie at or below `limit` in both respects. */
static size_t count_up_to(const struct landmarks *landmarks, struct spot limit)
{
    size_t low = 0;
    size_t high = landmarks->latest.count;
    /* The first is tried first, as it settles the matter for a reader that is far behind. */
    for (size_t middle = 0; low < high; middle = low + (high - low) / 2) {
        struct landmark landmark = landmarks->latest.items[middle];
        if (landmark.offset <= limit.offset && landmark.position <= limit.position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool landmarks_find_offset(const struct landmarks *landmarks, int64_t base_offset, int64_t offset,
                           struct spot *spot)
{
    size_t count = count_up_to(landmarks, (struct spot){offset - base_offset, INT64_MAX});
    if (count > 0) {
        *spot = spot_of(landmarks->latest.items[count - 1], base_offset);
        return true;
    }
    struct landmark best = {0};
    for (size_t i = 0; i < LANDMARKS_VISITED; i++) {
        struct landmark candidate = landmarks->visited[i];
        if (candidate.offset <= offset - base_offset && candidate.offset > best.offset) {
            best = candidate;
        }
    }
    *spot = spot_of(best, base_offset);
    return spot->offset >= offset;
}

bool landmarks_find_position(const struct landmarks *landmarks, int64_t base_offset,
                             int64_t position, struct spot *start, struct spot *end)
{
    size_t count = count_up_to(landmarks, (struct spot){INT64_MAX, position});
    if (count == 0) {
        return false;
    }
    *start = spot_of(landmarks->latest.items[count - 1], base_offset);
    if (count < landmarks->latest.count) {
        *end = spot_of(landmarks->latest.items[count], base_offset);
    }
    return true;
}
