/* tests/unit/storage/start_mark_test.c: retention deletes files ahead of the checkpoint. */
#include "storage/checkpoint.h"
#include "storage/offline/verify.h"
#include "tests/support/test_log.h"

enum { PROMPT_MS = 200, CHECKPOINT_INTERVAL_MS = 60000 };

#define MARK_PATH TEST_LOG_FOLDER "/00000000000000000004.start"

static struct test_log *bounded_log(void)
{
    return test_log_new("dev", "segment.bytes=1024", "retention.bytes=1000",
                        "file.delete.delay.ms=0");
}

/* Leaves offsets 4 and 5. */
static void write_and_outgrow_two_producers(struct test_log *t)
{
    test_log_add(t, "a=0", .producer_id = 1, .sequence = 7);
    test_log_add(t, "b=1", .producer_id = 2, .transactional = true);
    test_log_roll(t);
    test_log_fill(t, 4);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "4");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".deleted"), 0);
}

static void expect_both_producers(struct test_log *t)
{
    cr_assert_eq(log_start_offset(t->log), 4);
    cr_assert(log_has_open_transaction(t->log, 2, 0));
    assert_ok(t, test_log_stage(t, "a=0", .producer_id = 1, .sequence = 7));
    cr_assert(t->receipt.duplicate && t->receipt.base_offset == 0);
    cr_assert_not(simulation_logged(&t->simulation, "missing"));
}

Test(start_mark, files_go_without_a_sync_of_the_log_and_producers_outlive_them)
{
    void (*const endings[])(struct test_log *) = {test_log_crash, test_log_power_cut};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct test_log *t = bounded_log();
        write_and_outgrow_two_producers(t);
        cr_assert_eq(log_active_segment(t->log)->synced_bytes, 0);
        cr_assert_not(log_is_synced(t->log));
        cr_assert(memfs_exists(t->disk, MARK_PATH));

        endings[i](t);
        expect_both_producers(t);
        cr_assert(endings[i] == test_log_power_cut || log_end_offset(t->log) == 6);
        test_log_free(t);
    }
}

Test(start_mark, outlasts_a_checkpoint_that_began_before_it)
{
    struct test_log *t = bounded_log();
    struct checkpoint slow;

    test_log_add(t, "a=0", .producer_id = 1, .sequence = 7);
    checkpoint_prepare(&slow, t->log, FLUSH_INDEXES_TOO);
    test_log_add(t, "b=1", .producer_id = 2, .transactional = true);
    test_log_roll(t);
    test_log_fill(t, 4);
    test_log_pass(t, PROMPT_MS);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);
    checkpoints_run(&slow, 1);
    assert_ok(t, checkpoint_finish(&slow, &t->error));

    test_log_crash(t);
    expect_both_producers(t);
    cr_assert_str_eq(test_log_text(t), "4:k=v 5:k=v");
    test_log_free(t);
}

Test(start_mark, is_empty_within_the_checkpoint_and_goes_with_the_next)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024");
    test_log_add(t, "a=0", .producer_id = 1, .sequence = 7);
    test_log_add(t, "b=1", .producer_id = 2, .transactional = true);
    test_log_roll(t);
    test_log_fill(t, 4);
    test_log_pass(t, CHECKPOINT_INTERVAL_MS);
    cr_assert_eq(log_active_segment(t->log)->producers_before.size, 0);

    log_drop_segments(t->log, 2);
    test_log_pass(t, 0);
    cr_assert_eq(memfs_contents(t->disk, MARK_PATH)->size, 0);
    test_log_pass(t, CHECKPOINT_INTERVAL_MS);
    cr_assert_not(memfs_exists(t->disk, MARK_PATH));
    test_log_power_cut(t);
    expect_both_producers(t);
    test_log_free(t);
}

Test(start_mark, gives_way_to_a_checkpoint_where_producers_are_many)
{
    enum { PRODUCERS = 65 };
    struct test_log *t = bounded_log();
    for (int64_t id = 1; id <= PRODUCERS; id++) {
        test_log_add(t, "a=0", .producer_id = id, .transactional = true);
    }
    test_log_roll(t);
    test_log_fill(t, 2);
    test_log_pass(t, PROMPT_MS);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);
    cr_assert(log_is_synced(t->log));

    test_log_power_cut(t);
    cr_assert(log_has_open_transaction(t->log, PRODUCERS, 0));
    test_log_free(t);
}

/* Segments at 0, 2, 4 and 6, of which nothing is synced. */
static struct test_log *four_segments(void)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024", "file.delete.delay.ms=0");
    test_log_fill(t, 8);
    test_log_pass(t, PROMPT_MS);
    return t;
}

static void drop_one(struct test_log *t)
{
    log_drop_segments(t->log, 1);
    test_log_pass(t, 0);
}

Test(start_mark, takes_the_place_of_the_one_before)
{
    struct test_log *t = four_segments();
    drop_one(t);
    drop_one(t);
    cr_assert(memfs_exists(t->disk, MARK_PATH));
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".start"), 1);
    test_log_free(t);
}

Test(start_mark, gives_way_to_a_checkpoint_after_a_compaction)
{
    struct test_log *t = four_segments();
    struct segment *superseded = t->log->state.segments.items[1];
    cr_assert(log_replace_segments(t->log, &superseded, 1, NULL));
    log_drop_segments(t->log, 1);
    while (simulation_work(&t->simulation)) {
    }
    cr_assert_not(memfs_exists(t->disk, MARK_PATH));

    test_log_pass(t, 0);
    cr_assert(log_is_synced(t->log));
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 2);
    test_log_free(t);
}

Test(start_mark, gives_way_to_a_checkpoint_if_it_fails)
{
    struct test_log *t = four_segments();
    memfs_fail_once(t->disk, MEMFS_RENAME, 0, -EIO);
    drop_one(t);
    cr_assert(log_is_synced(t->log));
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 3);
    test_log_free(t);
}

Test(start_mark, is_used_again_once_a_full_disk_has_room)
{
    struct test_log *t = four_segments();
    storage_make_room(t->storage);
    drop_one(t);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".start"), 0);
    drop_one(t);
    cr_assert(memfs_exists(t->disk, MARK_PATH));
    test_log_free(t);
}

Test(start_mark, is_not_written_for_a_log_that_went_offline_while_it_waited)
{
    struct test_log *t = four_segments();
    log_drop_segments(t->log, 1);
    log_drop_segments(t->log, 1);
    log_go_offline(t->log, &(struct error){.message = "the disk has failed"});
    test_log_pass(t, 0);
    cr_assert_not(memfs_exists(t->disk, MARK_PATH));
    test_log_crash(t);
    test_log_free(t);
}

Test(start_mark, keeps_its_producers_when_a_full_disk_moves_it)
{
    struct test_log *t = bounded_log();
    int64_t capacity_bytes = t->disk->capacity_bytes;
    write_and_outgrow_two_producers(t);
    test_log_fill(t, 2);
    t->disk->capacity_bytes = 0;
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "6");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);

    test_log_kill(t);
    t->disk->capacity_bytes = capacity_bytes;
    memfs_power_cut(t->disk);
    assert_ok(t, test_log_start(t));
    cr_assert_eq(log_start_offset(t->log), 6);
    cr_assert(log_has_open_transaction(t->log, 2, 0));
    test_log_free(t);
}

static void expect_damaged_mark(struct verification *verification, const char *problem)
{
    (void)verification;
    cr_assert_str_eq(problem, MARK_PATH " is damaged");
}

Test(start_mark, damage_is_reported_and_costs_no_record)
{
    struct test_log *t = bounded_log();
    struct verification verification = {&t->disk->fs, expect_damaged_mark};
    write_and_outgrow_two_producers(t);
    test_log_kill(t);
    memfs_contents(t->disk, MARK_PATH)->data[2] ^= 1;

    assert_ok(t, verify_directory(&verification, TEST_LOG_DIRECTORY, &t->error));
    cr_assert_eq(verification.problems, 1);
    assert_ok(t, test_log_start(t));
    cr_assert(simulation_logged(&t->simulation, MARK_PATH " is damaged"));
    cr_assert_str_eq(test_log_text(t), "4:k=v 5:k=v");
    test_log_free(t);
}
