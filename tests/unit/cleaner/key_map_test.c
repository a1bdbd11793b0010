/* tests/unit/cleaner/key_map_test.c: the memory that compaction has for keys. */
#include <criterion/criterion.h>

#include "base/alloc.h"
#include "base/map.h"
#include "storage/cleaner/key_map.h"

enum { SEED = 1 };

static bool put(struct key_map *map, uint64_t key, int64_t offset)
{
    return key_map_put(map, &(struct keyed_offset){BYTES_OF(key), offset}, 1);
}

static bool is_superseded(const struct key_map *map, uint64_t key, int64_t offset)
{
    bool superseded;
    key_map_find_superseded(map, &(struct keyed_offset){BYTES_OF(key), offset}, 1, &superseded);
    return superseded;
}

/* Two keys that a table of eight slots puts in one place, under the same 24 bits of hash. */
static void find_collision(uint64_t keys[2])
{
    enum { TRIES = 200000 };
    const uint64_t compared = UINT64_C(0xffffff0000000007);
    uint64_t *hashes = xcalloc(TRIES, sizeof *hashes);
    struct map seen = {0};
    const uint64_t *earlier = NULL;

    for (uint64_t key = 0; earlier == NULL; key++) {
        ASSERT(key < TRIES);
        hashes[key] = hash_bytes(BYTES_OF(key), SEED) & compared;
        earlier = map_put(&seen, BYTES_OF(hashes[key]), &hashes[key]);
        keys[1] = key;
    }
    keys[0] = (uint64_t)(earlier - hashes);
    map_fini(&seen);
    free(hashes);
}

Test(key_map, two_keys_whose_hashes_collide_stay_apart)
{
    struct key_map map;
    uint64_t keys[2];

    find_collision(keys);
    key_map_init(&map, 10, SIZE_MAX, SEED);
    cr_assert(put(&map, keys[0], 10));
    key_map_seal(&map);
    cr_assert(is_superseded(&map, keys[0], 5) && !is_superseded(&map, keys[1], 6));
    key_map_fini(&map);

    key_map_init(&map, 10, SIZE_MAX, SEED);
    cr_assert(put(&map, keys[0], 10) && put(&map, keys[1], 11));
    key_map_seal(&map);
    cr_assert_not(is_superseded(&map, keys[0], 10));
    key_map_fini(&map);
}

Test(key_map, stays_within_its_budget_and_uses_most_of_it)
{
    for (size_t budget_bytes = 1000; budget_bytes < 1000000; budget_bytes *= 3) {
        struct key_map map;
        int64_t count = 0;

        key_map_init(&map, 0, budget_bytes, SEED);
        while (put(&map, (uint64_t)count, count)) {
            count++;
        }
        cr_assert_eq(map.end_offset, count);
        cr_assert_leq(key_map_size_bytes(&map), budget_bytes);
        cr_assert_gt(key_map_size_bytes(&map), budget_bytes / 2);
        key_map_fini(&map);
    }
}

Test(key_map, one_key_at_offsets_far_apart_counts_against_the_budget_too)
{
    struct key_map map;
    key_map_init(&map, 0, 1000, SEED);
    cr_assert(put(&map, 1, INT64_C(1) << 40));
    cr_assert_not(put(&map, 1, INT64_C(1) << 41));
    key_map_fini(&map);
}
