/* tests/unit/cleaner/retention_test.c: which segments are deleted, and when. */
#include <errno.h>

#include "storage/cleaner/cleaner.h"
#include "tests/support/test_log.h"

enum { PROMPT_MS = 200 };

Test(retention, deletes_segments_by_their_newest_record_and_carries_the_offsets_on)
{
    struct test_log *t = test_log_new("dev", "retention.ms=10000");
    test_log_add(t, "a=0");
    test_log_pass(t, 2000);
    test_log_add(t, "b=1");
    test_log_roll(t);
    test_log_pass(t, 3000);
    test_log_add(t, "c=2");

    test_log_pass(t, 7000);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:b=1 2:c=2");
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "2:c=2");
    test_log_pass(t, 3000);
    cr_assert_str_eq(test_log_bases(t), "3");

    test_log_power_cut(t);
    cr_assert_eq(log_start_offset(t->log), 3);
    test_log_add(t, "d=3");
    cr_assert_str_eq(test_log_text(t), "3:d=3");
    test_log_free(t);
}

Test(retention, a_timestamp_in_the_future_holds_back_all_that_follows)
{
    struct test_log *t = test_log_new("dev", "retention.ms=1000");
    test_log_add(t, "a=0");
    test_log_roll(t);
    test_log_add(t, "b=1", .timestamp_ms = test_log_now_ms(t) + 100000);
    test_log_roll(t);
    test_log_add(t, "c=2");
    test_log_pass(t, 50000);
    cr_assert_str_eq(test_log_text(t), "1:b=1 2:c=2");
    test_log_free(t);
}

Test(retention, without_timestamps_goes_by_the_last_write_also_after_a_crash)
{
    struct test_log *t = test_log_new("dev", "retention.ms=10000");
    test_log_add(t, "a=0", .timestamp_ms = BATCH_NO_TIMESTAMP);
    test_log_pass(t, 9000);
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "0:a=0");
    test_log_pass(t, 1000 + PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "");
    test_log_free(t);
}

Test(retention, by_size_leaves_at_least_the_limit)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024", "retention.bytes=1501");
    test_log_fill(t, 7);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "2 4 6");

    t->config.retention_bytes = 1500;
    log_config_changed(t->log);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "4 6");
    test_log_free(t);
}

Test(retention, needs_the_delete_policy_and_a_limit)
{
    static const char *const settings[][2] = {
        {"cleanup.policy=compact", "retention.ms=1"},
        {"cleanup.policy=compact", "retention.bytes=0"},
        {"cleanup.policy=", "retention.ms=1"},
        {"cleanup.policy=delete", "retention.ms=-1"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct test_log *t = test_log_new("dev", settings[i][0], settings[i][1]);
        test_log_add(t, "a=0");
        test_log_roll(t);
        test_log_pass(t, INT32_MAX);
        cr_assert_str_eq(test_log_text(t), "0:a=0");
        test_log_free(t);
    }
}

Test(retention, stops_at_the_high_watermark)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024", "retention.bytes=0");
    t->holds_watermark = true;
    test_log_fill(t, 5);
    log_set_high_watermark(t->log, 3);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "2 4");
    log_set_high_watermark(t->log, 5);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_bases(t), "5");
    test_log_free(t);
}

Test(retention, deletes_the_segments_below_a_start_that_lies_inside_a_batch)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=0");
    test_log_roll(t);
    test_log_add(t, "b=1 c=2");
    log_advance_start(t->log, 2);
    test_log_pass(t, 30000);
    cr_assert_str_eq(test_log_bases(t), "1");
    test_log_restart(t);
    cr_assert_str_eq(test_log_text(t), "2:c=2");
    test_log_free(t);
}

Test(retention, a_kill_before_the_checkpoint_brings_no_record_back)
{
    struct test_log *t = test_log_new("kafka", "retention.ms=1");
    test_log_add(t, "a=0", .producer_id = 1);
    t->simulation.elapsed_ms += 30000;
    while (log_start_offset(t->log) == 0) {
        cr_assert(scheduler_run_due(&t->simulation.scheduler));
    }
    test_log_crash(t);
    cr_assert_eq(log_start_offset(t->log), 1);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".next-start"), 0);
    test_log_add(t, "a=0", .producer_id = 1);
    cr_assert(t->receipt.duplicate);

    test_log_add(t, "b=1 c=2");
    log_advance_start(t->log, 2);
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "2:c=2");
    test_log_free(t);
}

Test(retention, files_stay_for_the_delete_delay)
{
    struct test_log *t = test_log_new("dev", "retention.bytes=0", "file.delete.delay.ms=5000");
    test_log_add(t, "a=0");
    test_log_pass(t, PROMPT_MS + 4999);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".deleted"), 3);
    test_log_pass(t, 1);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".deleted"), 0);
    test_log_free(t);
}

Test(retention, under_the_kafka_profile_keeps_kafkas_schedule)
{
    struct test_log *t =
        test_log_new("kafka", "retention.ms=1", "log.retention.check.interval.ms=100000");
    test_log_add(t, "a=0");
    test_log_pass(t, 29999);
    cr_assert_eq(log_start_offset(t->log), 0);
    test_log_pass(t, 1);
    cr_assert_eq(log_start_offset(t->log), 1);

    test_log_add(t, "b=1");
    test_log_pass(t, 99999);
    cr_assert_eq(log_start_offset(t->log), 1);
    test_log_pass(t, 1);
    cr_assert_eq(log_start_offset(t->log), 2);
    test_log_free(t);
}

Test(retention, old_records_in_a_topic_without_limits_of_its_own_last_as_on_kafka)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=0", .timestamp_ms = 1);
    test_log_pass(t, 29999);
    cr_assert_str_eq(test_log_text(t), "0:a=0");
    test_log_pass(t, 1);
    cr_assert_str_eq(test_log_text(t), "");
    test_log_free(t);
}

Test(retention, an_idle_segment_is_rolled_only_under_prompt_cleanup)
{
    static const char *const cases[][2] = {{"dev", "0 1"}, {"kafka", "0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test_log *t = test_log_new(cases[i][0], "segment.ms=1000");
        test_log_add(t, "a=0");
        test_log_pass(t, 3600000);
        cr_assert_str_eq(test_log_bases(t), cases[i][1]);
        test_log_free(t);
    }
}

Test(retention, an_advance_of_the_clock_ages_only_what_came_before_it)
{
    struct test_log *t = test_log_new("kafka", "retention.ms=3600000");
    struct test_waiter waiter;

    test_log_add(t, "a=0");
    test_log_roll(t);
    test_log_pass(t, 1);
    clock_advance(&t->simulation.clock, 3600000);
    test_log_pass(t, 1);
    test_log_add(t, "b=1");
    cleaner_catch_up(t->storage, test_waiter_init(&waiter));
    test_log_pass(t, 0);
    cr_assert(waiter.is_done && waiter.rc == 0);
    cr_assert_str_eq(test_log_text(t), "1:b=1");
    test_log_free(t);
}

Test(retention, frees_a_disk_that_has_no_room_for_a_checkpoint)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024", "retention.ms=10000");
    test_log_fill(t, 6);
    test_log_restart(t);
    test_log_pass(t, 5000);
    test_log_fill(t, 1);
    t->disk->capacity_bytes = memfs_used_bytes(t->disk);
    assert_ok(t, test_log_stage(t, "a=7"));
    cr_assert_eq(test_log_commit(t), -ENOSPC);

    test_log_pass(t, 5000 + PROMPT_MS);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, "6.start"), 1);
    test_log_add(t, "a=7");
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "6:k=v 7:a=7");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".start"), 0);
    cr_assert_not(simulation_logged(&t->simulation, "missing"));
    test_log_free(t);
}
