/* The uniform assignor, on seeded random groups. */
#include "broker/group/consumer/assignor.h"

#include <criterion/criterion.h>

enum { MAX_MEMBERS = 12, MAX_TOPICS = 5, MAX_PARTITIONS = 20, SEEDS = 3000 };

struct draw {
    int32_t member_count;
    size_t topic_count;
    struct assignor_topic topics[MAX_TOPICS];
    int32_t subscribers[MAX_TOPICS][MAX_MEMBERS];
    int32_t owners[MAX_TOPICS][MAX_PARTITIONS];
    int32_t loads[MAX_MEMBERS];
};

static int32_t below(struct random *random, size_t bound)
{
    return (int32_t)random_below(random, bound);
}

static void count_loads(struct draw *draw)
{
    memset(draw->loads, 0, sizeof draw->loads);
    for (size_t t = 0; t < draw->topic_count; t++) {
        for (int32_t p = 0; p < draw->topics[t].partition_count; p++) {
            if (draw->owners[t][p] != NOBODY) {
                draw->loads[draw->owners[t][p]]++;
            }
        }
    }
}

/* The last owners are any, and far from even. */
static void draw_group(struct draw *draw, uint64_t seed, bool subscribes_alike)
{
    struct random random = {seed};
    *draw = (struct draw){.member_count = 1 + below(&random, MAX_MEMBERS)};
    draw->topic_count = 1 + (size_t)below(&random, MAX_TOPICS);

    for (size_t t = 0; t < draw->topic_count; t++) {
        struct assignor_topic *topic = &draw->topics[t];
        topic->id.bytes[0] = (uint8_t)t;
        topic->owners = draw->owners[t];
        topic->subscribers.items = draw->subscribers[t];
        int32_t certain = below(&random, (size_t)draw->member_count);
        for (int32_t m = 0; m < draw->member_count; m++) {
            if (subscribes_alike || m == certain || below(&random, 2) == 0) {
                draw->subscribers[t][topic->subscribers.count++] = m;
            }
        }
        topic->partition_count = 1 + below(&random, MAX_PARTITIONS);
        size_t holders = 1 + (size_t)below(&random, topic->subscribers.count);
        for (int32_t p = 0; p < topic->partition_count; p++) {
            topic->owners[p] =
                below(&random, 4) == 0 ? NOBODY : draw->subscribers[t][below(&random, holders)];
        }
    }
    count_loads(draw);
}

/* Returns how many partitions were taken from an owner. */
static int32_t assign(struct draw *draw)
{
    struct draw before = *draw;
    struct assignor_topic *topics[MAX_TOPICS];
    for (size_t t = 0; t < draw->topic_count; t++) {
        topics[t] = &draw->topics[t];
    }
    assignor_run(CONSUMER_ASSIGNOR_UNIFORM, topics, draw->topic_count, draw->member_count);
    count_loads(draw);

    int32_t moved = 0;
    for (size_t t = 0; t < draw->topic_count; t++) {
        for (int32_t p = 0; p < draw->topics[t].partition_count; p++) {
            moved += before.owners[t][p] != NOBODY && before.owners[t][p] != draw->owners[t][p];
        }
    }
    return moved;
}

/* Each partition is with a subscriber, and no other one has two partitions fewer. */
static bool is_balanced(const struct draw *draw)
{
    for (size_t t = 0; t < draw->topic_count; t++) {
        for (int32_t p = 0; p < draw->topics[t].partition_count; p++) {
            int32_t owner = draw->owners[t][p];
            bool subscribes = false;
            for (size_t s = 0; s < draw->topics[t].subscribers.count; s++) {
                int32_t other = draw->subscribers[t][s];
                subscribes |= other == owner;
                if (owner == NOBODY || draw->loads[other] + 1 < draw->loads[owner]) {
                    return false;
                }
            }
            if (!subscribes) {
                return false;
            }
        }
    }
    return true;
}

/* What is above the even share must go, but the remainder lets some keep one more. */
static int32_t fewest_moves(const struct draw *draw)
{
    int32_t total = 0;
    for (size_t t = 0; t < draw->topic_count; t++) {
        total += draw->topics[t].partition_count;
    }
    int32_t excess = 0;
    int32_t over_count = 0;
    for (int32_t m = 0; m < draw->member_count; m++) {
        excess += MAX(draw->loads[m] - total / draw->member_count, 0);
        over_count += draw->loads[m] > total / draw->member_count;
    }
    return excess - MIN(over_count, total % draw->member_count);
}

Test(assignor, alike_members_are_evened_out_with_the_fewest_moves)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct draw draw;
        draw_group(&draw, seed, true);
        int32_t fewest = fewest_moves(&draw);
        int32_t moved = assign(&draw);
        cr_assert(moved == fewest && is_balanced(&draw), "seed %u: %d moves for %d", seed, moved,
                  fewest);
    }
}

Test(assignor, unlike_members_are_balanced_and_then_left_alone)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct draw draw;
        draw_group(&draw, seed, false);
        assign(&draw);
        cr_assert(is_balanced(&draw) && assign(&draw) == 0, "seed %u", seed);
    }
}
