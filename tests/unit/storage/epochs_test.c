/* tests/unit/storage/epochs_test.c: leader epochs, and the truncation that follows an election. */
#include <errno.h>

#include "tests/support/test_log.h"

static void expect_end(struct test_log *t, int32_t asked, int32_t epoch, int64_t end_offset)
{
    struct log_epoch_end end = log_end_of_epoch(t->log, asked);
    cr_assert(end.epoch == epoch && end.end_offset == end_offset, "%d gave %d and %lld", asked,
              end.epoch, (long long)end.end_offset);
}

Test(epochs, each_ends_where_the_next_with_records_begins)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1 b=2");
    log_begin_epoch(t->log, 1);
    log_begin_epoch(t->log, 3);
    test_log_add(t, "c=3");
    cr_assert_eq(test_log_header(t, 2).leader_epoch, 3);

    for (int round = 0; round < 3; round++) {
        expect_end(t, 0, 0, 2);
        expect_end(t, 1, 0, 2);
        expect_end(t, 3, 3, 3);
        expect_end(t, 4, -1, -1);
        cr_assert(log_epoch_at(t->log, 1) == 0 && log_epoch_at(t->log, 2) == 3);
        (round == 0 ? test_log_crash : test_log_restart)(t);
    }
    log_advance_start(t->log, 2);
    cr_assert_eq(log_epoch_at(t->log, 1), -1);
    test_log_free(t);
}

Test(truncate, drops_the_batch_that_holds_the_offset_and_all_later_ones_durably)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    test_log_add(t, "b=2 c=3");
    test_log_roll(t);
    test_log_add(t, "d=4");
    test_log_restart(t);

    assert_ok(t, log_truncate(t->log, 2, &t->error));
    cr_assert(log_end_offset(t->log) == 1 && log_high_watermark(t->log) == 1);
    test_log_power_cut(t);
    test_log_add(t, "e=5");
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:e=5");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);
    cr_assert_not(memfs_exists(t->disk, TEST_LOG_DIRECTORY "/set-aside"));
    test_log_free(t);
}

Test(truncate, takes_back_sequences_markers_and_epochs)
{
    struct test_log *t = test_log_new("dev");
    struct log_aborted_list aborted = {0};

    test_log_add(t, "a=1", .producer_id = 1, .transactional = true);
    log_begin_epoch(t->log, 1);
    test_log_add(t, "b=2", .producer_id = 1, .sequence = 1, .transactional = true);
    test_log_end_transaction(t, 1, 0, false);
    log_begin_epoch(t->log, 2);

    assert_ok(t, log_truncate(t->log, 1, &t->error));
    log_collect_aborted(t->log, 0, 1, &aborted);
    cr_assert_eq(aborted.count, 0);
    cr_assert_eq(log_last_stable_offset(t->log), 0);
    expect_end(t, 1, 0, 1);
    test_log_add(t, "b=3", .producer_id = 1, .sequence = 1, .transactional = true);
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=3");
    test_log_free(t);
}

Test(truncate, without_room_for_the_copy_changes_nothing)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    test_log_add(t, "b=2");
    t->disk->capacity_bytes = memfs_used_bytes(t->disk);
    cr_assert_eq(log_truncate(t->log, 1, &t->error), -ENOSPC);
    test_log_pass(t, 0);
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=2");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".cleaned"), 0);
    test_log_free(t);
}
