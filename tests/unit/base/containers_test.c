/* The map, the vector and the arena. */
#include <criterion/criterion.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/random.h"
#include "base/vec.h"

Test(map, it_agrees_with_a_list_in_order_of_insertion)
{
    static int keys[200];
    VEC(int *) model = {0};
    struct map map = {0};
    struct random random = {7};

    for (int step = 0; step < 20000; step++) {
        int *key = &keys[random_below(&random, COUNT_OF(keys))];
        *key = (int)(key - keys);
        size_t at = 0;
        while (at < model.count && model.items[at] != key) {
            at++;
        }
        if (at == model.count) {
            ASSERT(map_put(&map, BYTES_OF(*key), key) == NULL);
            VEC_PUSH(&model, key);
        } else {
            ASSERT(map_get(&map, BYTES_OF(*key)) == key && map_remove(&map, BYTES_OF(*key)) == key);
            VEC_REMOVE(&model, at, 1);
        }
    }
    cr_assert_eq(map.count, model.count);
    size_t cursor = 0;
    for (size_t i = 0; i < model.count; i++) {
        cr_assert_eq(map_next(&map, &cursor), model.items[i]);
    }
    cr_expect_null(map_next(&map, &cursor));
    map_fini(&map);
    VEC_FINI(&model);
}

Test(arena, pieces_are_aligned_and_keep_their_contents)
{
    struct arena arena = {0};
    uint8_t *pieces[40];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = arena_take(&arena, i * i * i + 1);
        cr_assert_eq((uintptr_t)pieces[i] % _Alignof(max_align_t), 0);
        memset(pieces[i], (int)i, i * i * i + 1);
    }
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        cr_expect(pieces[i][0] == i && pieces[i][i * i * i] == i);
    }
    cr_expect_null(arena_copy_str(&arena, STR_NULL).data);
    arena_fini(&arena);
}
