/* tests/unit/cleaner/compaction_test.c: what compaction leaves of records, batches and segments. */
#include "tests/support/test_log.h"

enum { HORIZON_MS = 10000 };

/* Nothing runs unless the test asks for it. */
#define compacted_log(...)                                                       \
    test_log_new("kafka", "cleanup.policy=compact", "delete.retention.ms=10000", \
                 "min.cleanable.dirty.ratio=1", __VA_ARGS__)

static void compact_to(struct test_log *t, const char *expected)
{
    cr_assert_eq(test_log_compact(t), 0);
    cr_assert_str_eq(test_log_text(t), expected);
    cr_assert_eq(test_log_sync(t), 0);
    test_log_power_cut(t);
    cr_assert_str_eq(test_log_text(t), expected);
}

Test(compaction, keeps_the_last_value_of_each_key_at_its_offset)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0 b=1 =2");
    test_log_add(t, "c=3");
    test_log_add(t, "a=4 c=5");
    compact_to(t, "1:b=1 4:a=4 5:c=5");
    cr_assert(log_start_offset(t->log) == 0 && log_end_offset(t->log) == 6);
    cr_assert_eq(test_log_header(t, 3).base_offset, 4);

    test_log_add(t, "b=6");
    compact_to(t, "4:a=4 5:c=5 6:b=6");
    test_log_free(t);
}

Test(compaction, a_trimmed_batch_keeps_its_offsets_producer_and_codec)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        struct test_log *t = compacted_log(NULL);
        log_begin_epoch(t->log, 4);
        test_log_add(t, "a=0 b=1 c=2", .codec = codec, .producer_id = 9, .epoch = 2, .sequence = 7,
                     .timestamp_ms = 100, .step_ms = 10);
        test_log_add(t, "a=3 c=4");
        compact_to(t, "1:b=1 3:a=3 4:c=4");

        struct batch_header header = test_log_header(t, 0);
        cr_assert(header.base_offset == 0 && batch_last_offset(&header) == 2);
        cr_assert(header.producer.id == 9 && header.producer.epoch == 2 &&
                  header.producer.base_sequence == 7);
        cr_assert(batch_codec(&header) == codec && header.leader_epoch == 4);
        cr_assert_eq(header.max_timestamp_ms, 110);
        test_log_free(t);
    }
}

Test(compaction, a_tombstone_is_stamped_by_one_pass_and_removed_by_one_past_the_horizon)
{
    struct test_log *t = compacted_log(NULL);
    struct log_match match;

    test_log_add(t, "a=0 a b=2", .timestamp_ms = 100, .step_ms = 10);
    test_log_pass(t, 5 * (int64_t)HORIZON_MS);
    compact_to(t, "1:a 2:b=2");
    struct batch_header header = test_log_header(t, 0);
    cr_assert(batch_has_delete_horizon(&header));
    cr_assert_eq(header.base_timestamp_ms, test_log_now_ms(t) + HORIZON_MS);
    assert_ok(t, log_find_time(t->log, 0, &match, &t->error));
    cr_assert(match.offset == 1 && match.timestamp_ms == 110);

    test_log_pass(t, HORIZON_MS - 1);
    compact_to(t, "1:a 2:b=2");
    test_log_pass(t, 1);
    compact_to(t, "2:b=2");
    test_log_free(t);
}

Test(compaction, aborted_records_go_and_supersede_nothing)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0 b=1");
    test_log_add(t, "a=2 c=3", .producer_id = 1, .transactional = true);
    test_log_add(t, "b=4", .producer_id = 2, .transactional = true);
    test_log_end_transaction(t, 1, 0, false);
    test_log_end_transaction(t, 2, 0, true);
    test_log_add(t, "d=7", .producer_id = 1, .sequence = 2, .transactional = true);
    test_log_end_transaction(t, 1, 0, true);
    compact_to(t, "0:a=0 4:b=4 5:abort 6:commit 7:d=7 8:commit");
    test_log_free(t);
}

Test(compaction, a_marker_stays_until_its_data_is_gone_and_then_its_horizon_has_passed)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0", .producer_id = 1, .transactional = true);
    test_log_end_transaction(t, 1, 0, true);
    test_log_add(t, "b=2", .producer_id = 1, .sequence = 1);
    compact_to(t, "0:a=0 1:commit 2:b=2");
    test_log_pass(t, HORIZON_MS);
    test_log_add(t, "a=3");
    compact_to(t, "1:commit 2:b=2 3:a=3");
    compact_to(t, "1:commit 2:b=2 3:a=3");
    test_log_pass(t, HORIZON_MS - 1);
    compact_to(t, "1:commit 2:b=2 3:a=3");
    test_log_pass(t, 1);
    compact_to(t, "2:b=2 3:a=3");
    test_log_free(t);
}

Test(compaction, an_active_producers_last_batch_stays_as_a_header_until_it_expires)
{
    struct test_log *t = compacted_log("producer.id.expiration.ms=3600000");
    test_log_add(t, "a=0", .producer_id = 1);
    test_log_add(t, "a=1 a=2", .producer_id = 1, .sequence = 1);
    test_log_add(t, "a=3");
    compact_to(t, "2:empty 3:a=3");
    cr_assert_eq(test_log_header(t, 0).producer.base_sequence, 1);
    test_log_pass(t, 3600000);
    compact_to(t, "3:a=3");
    test_log_free(t);
}

Test(compaction, the_marker_that_holds_a_producers_epoch_stays_as_a_header)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0", .producer_id = 1, .transactional = true);
    test_log_end_transaction(t, 1, 1, false);
    test_log_add(t, "b=2");
    compact_to(t, "1:abort 2:b=2");
    compact_to(t, "1:abort 2:b=2");
    test_log_pass(t, HORIZON_MS);
    compact_to(t, "1:empty 2:b=2");
    cr_assert_eq(test_log_header(t, 0).producer.epoch, 1);
    test_log_free(t);
}

Test(compaction, an_emptied_batch_stays_while_it_ends_at_the_watermark)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0");
    test_log_add(t, "a");
    compact_to(t, "1:a");
    test_log_pass(t, HORIZON_MS);
    compact_to(t, "1:empty");
    test_log_add(t, "b=2");
    compact_to(t, "2:b=2");
    test_log_free(t);
}

Test(compaction, small_segments_are_merged_up_to_the_segment_size)
{
    static const char *const records[] = {"a=0", "b=1", "c=2", "d=3", "e=4"};
    struct test_log *t = compacted_log("internal.segment.bytes=210");

    for (size_t i = 0; i < COUNT_OF(records); i++) {
        test_log_add(t, records[i]);
        test_log_roll(t);
    }
    compact_to(t, "0:a=0 1:b=1 2:c=2 3:d=3 4:e=4");
    cr_assert_str_eq(test_log_bases(t), "0 3 5");
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".log"), 3);
    test_log_free(t);
}

Test(compaction, a_segment_that_does_not_change_is_not_written)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0 b=1");
    const struct buffer *file = test_log_file(t, 0, ".log");
    cr_assert_eq(test_log_compact(t), 0);
    cr_assert_eq(test_log_file(t, 0, ".log"), file);
    test_log_free(t);
}

Test(compaction, sets_damage_aside_and_goes_on)
{
    struct test_log *t = compacted_log(NULL);
    test_log_add(t, "a=0");
    test_log_add(t, "b=1");
    test_log_add(t, "a=2");
    test_log_file(t, 0, ".log")->data[100] ^= 1;
    compact_to(t, "2:a=2");
    cr_assert(simulation_logged(&t->simulation, "is damaged at position 70"));
    test_log_free(t);
}

Test(compaction, more_keys_than_fit_in_memory_take_more_passes_to_the_same_result)
{
    enum { KEYS = 300, ROUNDS = 3, PER_BATCH = 50 };
    struct test_log *t =
        compacted_log("internal.segment.bytes=2000", "log.cleaner.dedupe.buffer.size=2000");
    struct buffer records = {0};
    struct buffer expected = {0};

    for (int i = 0; i < KEYS * ROUNDS; i++) {
        buffer_format(&records, " key%d=%d", i % KEYS, i);
        if (i >= KEYS * (ROUNDS - 1)) {
            buffer_format(&expected, " %d:key%d=%d", i, i % KEYS, i);
        }
        if ((i + 1) % PER_BATCH == 0) {
            test_log_add(t, buffer_text(&records) + 1);
            records.size = 0;
        }
    }
    t->simulation.logger.level = LOGGER_DEBUG;
    compact_to(t, buffer_text(&expected) + 1);
    const char *report = strstr(buffer_text(&t->simulation.logged), ", in ");
    cr_assert_geq(strtol(report + strlen(", in "), NULL, 10), 10, "%s", report);
    buffer_fini(&records);
    buffer_fini(&expected);
    test_log_free(t);
}

Test(compaction, a_key_larger_than_the_memory_does_not_stall_it)
{
    struct test_log *t = compacted_log(NULL);
    t->broker->log_cleaner_dedupe_buffer_size = 1;
    test_log_add(t, "a=0 b=1 a=2 b=3");
    compact_to(t, "2:a=2 3:b=3");
    test_log_free(t);
}
