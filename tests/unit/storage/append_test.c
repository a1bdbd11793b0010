/* tests/unit/storage/append_test.c: staging, committing, rolling and reserving space. */
#include <errno.h>

#include "tests/support/test_log.h"

Test(append, a_log_has_no_folder_until_its_first_batch)
{
    struct test_log *t = test_log_new("dev");
    test_log_restart(t);
    cr_assert_not(memfs_exists(t->disk, TEST_LOG_FOLDER));

    test_log_add(t, "a=1");
    cr_assert_str_eq(buffer_text(memfs_contents(t->disk, TEST_LOG_FOLDER "/partition.metadata")),
                     "version: 0\ntopic_id: BwAAAAAAAAAAAAAAAAAAAA");
    cr_assert_eq((int64_t)test_log_file(t, 0, ".log")->size, log_size_bytes(t->log));
    test_log_free(t);
}

Test(append, staged_batches_get_their_offsets_at_once_and_share_one_write)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    assert_ok(t, test_log_stage(t, "b=2 c=3"));
    cr_assert(t->receipt.base_offset == 1 && t->receipt.last_offset == 2);
    assert_ok(t, test_log_stage(t, "d"));
    cr_assert_eq(t->receipt.base_offset, 3);
    cr_assert_eq(log_end_offset(t->log), 1);

    size_t calls = t->disk->calls[MEMFS_ANY_CALL];
    assert_ok(t, test_log_commit(t));
    cr_assert_eq(t->disk->calls[MEMFS_ANY_CALL], calls + 1);
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=2 2:c=3 3:d");
    test_log_free(t);
}

Test(append, one_commit_may_hold_hundreds_of_batches_and_several_rolls)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=14000");
    for (int i = 0; i < 500; i++) {
        assert_ok(t, test_log_stage(t, "k=v")); /* 70 bytes. */
    }
    assert_ok(t, test_log_commit(t));
    test_log_crash(t);
    cr_assert_str_eq(test_log_bases(t), "0 200 400");
    cr_assert_eq(log_end_offset(t->log), 500);
    test_log_free(t);
}

Test(append, a_batch_larger_than_a_segment_is_refused)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024");
    cr_assert_eq(test_log_stage(t, "k=v", .padding_bytes = 950), KAFKA_RECORD_LIST_TOO_LARGE);
    test_log_add(t, "k=v", .padding_bytes = 949);
    cr_assert_eq(log_size_bytes(t->log), 1024);
    test_log_free(t);
}

Test(append, a_failed_commit_leaves_no_batch_no_segment_and_no_sequence)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024");
    test_log_add(t, "a=1", .producer_id = 1);
    assert_ok(t, test_log_stage(t, "b=2", .producer_id = 1, .sequence = 1));
    assert_ok(t, test_log_stage(t, "c=3", .padding_bytes = 900));
    memfs_fail_once(t->disk, MEMFS_WRITE, 1, -EIO);
    cr_assert_eq(test_log_commit(t), -EIO);
    cr_assert_eq(test_log_file(t, 0, ".log")->size, 70);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 1);

    test_log_add(t, "b=4", .producer_id = 1, .sequence = 1);
    cr_assert_not(t->receipt.duplicate);
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=4");
    test_log_free(t);
}

Test(append, a_partial_write_that_cannot_be_cut_off_takes_the_log_offline)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    assert_ok(t, test_log_stage(t, "b=2"));
    memfs_stop_after(t->disk, 0);
    cr_assert_eq(test_log_commit(t), -EIO);
    memfs_heal(t->disk);
    cr_assert_eq(log_load(t->log, &t->error), -EIO);
    cr_assert(simulation_logged(&t->simulation, "orders-0 is offline"));
    test_log_free(t);
}

Test(roll, a_segment_ends_when_the_next_batch_would_not_fit)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1500");
    test_log_fill(t, 7);
    cr_assert_str_eq(test_log_bases(t), "0 3 6");
    cr_assert_eq(test_log_file(t, 3, ".log")->size, 1500);
    test_log_free(t);
}

Test(roll, age_is_the_distance_between_timestamps_and_not_the_clock)
{
    struct test_log *t = test_log_new("kafka", "segment.ms=1000", "retention.ms=-1");
    test_log_add(t, "a=1", .timestamp_ms = 5000);
    test_log_pass(t, 3600000);
    test_log_add(t, "a=2", .timestamp_ms = 6000);
    cr_assert_str_eq(test_log_bases(t), "0");
    test_log_add(t, "a=3", .timestamp_ms = 6001);
    cr_assert_str_eq(test_log_bases(t), "0 2");
    test_log_free(t);
}

Test(roll, without_timestamps_age_goes_by_the_clock)
{
    struct test_log *t = test_log_new("kafka", "segment.ms=1000");
    test_log_add(t, "a=1", .timestamp_ms = BATCH_NO_TIMESTAMP);
    test_log_pass(t, 1000);
    test_log_add(t, "a=2", .timestamp_ms = BATCH_NO_TIMESTAMP);
    test_log_pass(t, 1);
    test_log_add(t, "a=3", .timestamp_ms = BATCH_NO_TIMESTAMP);
    cr_assert_str_eq(test_log_bases(t), "0 2");
    test_log_free(t);
}

Test(roll, jitter_shortens_each_segment_by_its_own_amount)
{
    struct test_log *t = test_log_new("kafka", "segment.ms=100", "segment.jitter.ms=50");
    int64_t shortest = INT64_MAX;
    int64_t longest = 0;

    for (int64_t ms = 1; ms <= 3000; ms++) {
        test_log_add(t, "k=v", .timestamp_ms = ms);
    }
    for (size_t i = 0; i + 1 < t->log->state.segments.count; i++) {
        const struct summary *summary = &t->log->state.segments.items[i]->summary;
        shortest = MIN(shortest, summary->max_timestamp_ms - summary->first_timestamp_ms);
        longest = MAX(longest, summary->max_timestamp_ms - summary->first_timestamp_ms);
    }
    cr_assert(shortest > 50 && shortest < 65 && longest > 85 && longest <= 100);
    test_log_free(t);
}

Test(roll, a_full_offset_index_ends_the_segment)
{
    struct test_log *t = test_log_new("dev", "segment.index.bytes=40", "index.interval.bytes=0");
    test_log_fill(t, 13);
    test_log_restart(t);
    cr_assert_str_eq(test_log_bases(t), "0 6 12");
    cr_assert_eq(test_log_file(t, 0, ".index")->size, 40);
    test_log_free(t);
}

Test(roll, a_full_time_index_ends_the_segment)
{
    struct test_log *t = test_log_new("dev", "segment.index.bytes=48", "index.interval.bytes=0");
    for (int64_t ms = 1; ms <= 9; ms++) {
        test_log_add(t, "k=v", .timestamp_ms = ms);
    }
    cr_assert_str_eq(test_log_bases(t), "0 4 8");
    test_log_free(t);
}

Test(roll, relative_offsets_never_exceed_31_bits)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1", .skipped_offsets = INT32_MAX - 1);
    test_log_add(t, "b=2");
    test_log_add(t, "c=3");
    test_log_crash(t);
    cr_assert_str_eq(test_log_bases(t), "0 2147483648");
    cr_assert_str_eq(test_log_text(t), "0:a=1 2147483647:b=2 2147483648:c=3");
    test_log_free(t);
}

Test(roll, a_log_whose_offsets_have_run_out_refuses_more)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    cr_assert_eq(test_log_sync(t), 0);
    test_log_kill(t);
    memfs_put(t->disk, TEST_LOG_FOLDER "/klamm.checkpoint", BYTES("damaged"));
    memfs_put(t->disk, test_log_path(t, INT64_MAX - 1, ".log"), BYTES(""));
    memfs_put(t->disk, test_log_path(t, 0, ".9223372036854775807.log.deleted"), BYTES(""));
    cr_assert_eq(test_log_start(t), 0);

    cr_assert_eq(log_end_offset(t->log), INT64_MAX - 1);
    cr_assert_eq(test_log_stage(t, "b=2 c=3"), KAFKA_STORAGE_ERROR);
    test_log_add(t, "b=2");
    cr_assert_eq(test_log_stage(t, "c=3"), KAFKA_STORAGE_ERROR);
    cr_assert_eq(log_end_offset(t->log), INT64_MAX);
    test_log_free(t);
}

Test(roll, an_empty_segment_is_not_rolled)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    test_log_roll(t);
    test_log_roll(t);
    cr_assert_str_eq(test_log_bases(t), "0 1");
    test_log_free(t);
}

Test(index, an_entry_follows_each_interval_in_kafkas_layout)
{
    struct test_log *t = test_log_new("dev", "index.interval.bytes=1000");
    test_log_fill(t, 7);
    test_log_restart(t);
    cr_assert(
        bytes_equal(buffer_bytes(test_log_file(t, 0, ".index")), BYTES("\0\0\0\3\0\0\x05\xdc"
                                                                       "\0\0\0\6\0\0\x0b\xb8")));
    cr_assert(bytes_equal(buffer_bytes(test_log_file(t, 0, ".timeindex")),
                          BYTES("\0\0\x01\x8b\xcf\xe5\x68\0\0\0\0\0")));
    test_log_free(t);
}

Test(preallocate, reserves_the_segment_and_gives_the_rest_back)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=100000", "preallocate=true");
    test_log_fill(t, 1);
    cr_assert_eq(memfs_allocated_bytes(t->disk, test_log_path(t, 0, ".log")), 100000);
    cr_assert_eq(test_log_file(t, 0, ".log")->size, TEST_FILLER_BYTES);

    test_log_roll(t);
    test_log_fill(t, 1);
    cr_assert_eq(memfs_allocated_bytes(t->disk, test_log_path(t, 0, ".log")), TEST_FILLER_BYTES);
    cr_assert_eq(memfs_allocated_bytes(t->disk, test_log_path(t, 1, ".log")), 100000);

    test_log_crash(t);
    cr_assert_eq(memfs_allocated_bytes(t->disk, test_log_path(t, 1, ".log")), TEST_FILLER_BYTES);
    test_log_fill(t, 1);
    test_log_restart(t);
    cr_assert_eq(memfs_allocated_bytes(t->disk, test_log_path(t, 1, ".log")), 1000);
    test_log_free(t);
}

Test(preallocate, without_it_only_a_busy_log_reserves_space)
{
    struct test_log *t = test_log_new("dev");
    for (int i = 0; i < 5; i++) {
        test_log_pass(t, 1000);
        test_log_add(t, "k=v", .padding_bytes = 1 << 20);
    }
    cr_assert_eq(t->disk->calls[MEMFS_RESERVE], 0);
    for (int i = 0; i < 4; i++) {
        test_log_add(t, "k=v", .padding_bytes = 1 << 20);
    }
    cr_assert_eq(t->disk->calls[MEMFS_RESERVE], 1);
    test_log_free(t);
}

Test(preallocate, a_disk_too_small_for_it_still_takes_the_batch)
{
    struct test_log *t = test_log_new("dev", "preallocate=true");
    t->disk->capacity_bytes = 10000;
    test_log_add(t, "a=1");
    cr_assert_str_eq(test_log_text(t), "0:a=1");
    test_log_free(t);
}
