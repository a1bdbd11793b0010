/* tests/unit/storage/recovery_test.c: torn tails, and files that were damaged at rest. */
#include <errno.h>

#include "tests/support/test_log.h"

#define SET_ASIDE TEST_LOG_DIRECTORY "/set-aside"
#define CHECKPOINT TEST_LOG_FOLDER "/klamm.checkpoint"

enum { BATCH_BYTES = 70 };

/* Two segments of three batches. */
static struct test_log *stopped_log(bool cleanly)
{
    static const char *const records[] = {"a=0", "b=1", "c=2", "d=3", "e=4", "f=5"};
    struct test_log *t = test_log_new("dev", "index.interval.bytes=0");

    for (size_t i = 0; i < COUNT_OF(records); i++) {
        if (i == 3) {
            test_log_roll(t);
        }
        test_log_add(t, records[i], .timestamp_ms = test_log_now_ms(t) + (int64_t)i);
    }
    if (cleanly) {
        assert_ok(t, test_log_stop(t));
    } else {
        test_log_kill(t);
    }
    return t;
}

Test(recovery, a_tail_that_is_torn_anywhere_is_cut_and_set_aside)
{
    for (size_t kept = 1; kept < BATCH_BYTES; kept++) {
        struct test_log *t = stopped_log(false);
        test_log_file(t, 3, ".log")->size -= BATCH_BYTES - kept;
        assert_ok(t, test_log_start(t));
        test_log_add(t, "g=6");
        cr_assert_str_eq(test_log_text(t), "0:a=0 1:b=1 2:c=2 3:d=3 4:e=4 5:g=6");
        cr_assert_eq(
            memfs_contents(t->disk, SET_ASIDE "/orders-0.00000000000000000003.log.from-140")->size,
            kept);
        test_log_free(t);
    }
}

Test(recovery, a_segment_after_a_torn_one_is_set_aside)
{
    struct test_log *t = stopped_log(false);
    test_log_file(t, 0, ".log")->size -= BATCH_BYTES;
    assert_ok(t, test_log_start(t));
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:b=1");
    cr_assert(memfs_exists(t->disk, SET_ASIDE "/orders-0.00000000000000000003.log"));
    test_log_free(t);
}

Test(recovery, a_log_whose_first_segment_never_reached_the_disk_starts_afresh)
{
    struct test_log *t = stopped_log(false);
    memfs_erase(t->disk, test_log_path(t, 0, ".log"));
    assert_ok(t, test_log_start(t));
    cr_assert_eq(log_end_offset(t->log), 0);
    cr_assert(memfs_exists(t->disk, SET_ASIDE "/orders-0.00000000000000000003.log"));
    test_log_free(t);
}

Test(recovery, reads_only_what_follows_the_checkpoint)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=100000");
    test_log_fill(t, 1100);
    t->disk->bytes_read = 0;
    test_log_restart(t);
    cr_assert_lt(t->disk->bytes_read, 1000);

    test_log_fill(t, 4);
    t->disk->bytes_read = 0;
    test_log_crash(t);
    cr_assert_lt(t->disk->bytes_read, 1000 + 4 * TEST_FILLER_BYTES);
    cr_assert_eq(log_end_offset(t->log), 1104);
    test_log_free(t);
}

Test(damage, any_changed_byte_is_reported_with_its_position_set_aside_and_never_served)
{
    for (size_t at = 0; at < BATCH_BYTES; at++) {
        if (at >= BATCH_AT_LEADER_EPOCH && at < BATCH_AT_MAGIC) {
            continue; /* Kafka's checksum leaves it out. */
        }
        struct test_log *t = stopped_log(true);
        test_log_file(t, 0, ".log")->data[BATCH_BYTES + at] ^= 0x10;
        assert_ok(t, test_log_start(t));

        /* Without its length and format, a batch does not lead to the next. */
        bool hides_next = at >= BATCH_AT_LENGTH && at <= BATCH_AT_MAGIC;
        for (int round = 0; round < 2; round++) {
            cr_assert_str_eq(test_log_text(t),
                             hides_next ? "0:a=0 3:d=3 4:e=4 5:f=5"
                                        : "0:a=0 2:c=2 3:d=3 4:e=4 5:f=5",
                             "byte %zu", at);
            test_log_restart(t);
        }
        cr_assert(simulation_logged(&t->simulation,
                                    "00000000000000000000.log is damaged at position 70"));
        cr_assert_eq(memfs_count(t->disk, SET_ASIDE, ""), 1);
        cr_assert_eq(
            memfs_contents(t->disk, SET_ASIDE "/orders-0.00000000000000000000.log.from-70")->size,
            hides_next ? 2 * BATCH_BYTES : BATCH_BYTES);
        test_log_free(t);
    }
}

Test(damage, at_the_end_of_a_synced_log_gives_no_offset_out_twice)
{
    struct test_log *t = stopped_log(true);
    test_log_file(t, 3, ".log")->size -= 5;
    assert_ok(t, test_log_start(t));
    test_log_add(t, "g=6");
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:b=1 2:c=2 3:d=3 4:e=4 6:g=6");
    cr_assert(simulation_logged(&t->simulation, "has 205 bytes, where 210 were stored"));
    test_log_free(t);
}

Test(damage, a_missing_segment_is_reported_and_leaves_a_gap)
{
    struct test_log *t = stopped_log(true);
    memfs_erase(t->disk, test_log_path(t, 0, ".log"));
    assert_ok(t, test_log_start(t));
    cr_assert_str_eq(test_log_text(t), "3:d=3 4:e=4 5:f=5");
    cr_assert(simulation_logged(&t->simulation, "records from offset 0 to 2 may be missing"));
    test_log_free(t);
}

Test(damage, an_index_that_is_missing_cut_or_changed_is_rebuilt_as_it_was)
{
    static const char *const suffixes[] = {".index", ".timeindex"};

    for (size_t round = 0; round < 3 * COUNT_OF(suffixes); round++) {
        struct test_log *t = stopped_log(true);
        const char *suffix = suffixes[round / 3];
        struct buffer *index = test_log_file(t, 0, suffix);
        struct bytes original = bytes_clone(buffer_bytes(index));
        struct log_match match;

        if (round % 3 == 0) {
            memfs_erase(t->disk, test_log_path(t, 0, suffix));
        } else if (round % 3 == 1) {
            index->size--;
        } else {
            index->data[7] ^= 1;
        }
        assert_ok(t, test_log_start(t));
        assert_ok(t, log_find_time(t->log, test_log_now_ms(t) + 1, &match, &t->error));
        cr_assert_eq(match.offset, 1);
        test_log_restart(t);
        cr_assert(bytes_equal(buffer_bytes(test_log_file(t, 0, suffix)), original));
        cr_assert_not(memfs_exists(t->disk, SET_ASIDE));
        bytes_free(&original);
        test_log_free(t);
    }
}

Test(damage, a_lost_index_of_aborted_transactions_is_rebuilt)
{
    struct test_log *t = test_log_new("dev");
    struct log_aborted_list aborted = {0};

    test_log_add(t, "a=1", .producer_id = 4, .transactional = true);
    test_log_roll(t);
    test_log_end_transaction(t, 4, 0, false);
    assert_ok(t, test_log_stop(t));
    test_log_file(t, 1, ".txnindex")->data[9] ^= 1;
    assert_ok(t, test_log_start(t));
    log_collect_aborted(t->log, 0, 1, &aborted);
    cr_assert(aborted.count == 1 && aborted.items[0].producer_id == 4);
    VEC_FINI(&aborted);
    test_log_free(t);
}

Test(damage, a_checkpoint_that_is_damaged_or_missing_is_rebuilt_from_compacted_segments)
{
    for (int round = 0; round < 2; round++) {
        struct test_log *t = test_log_new("kafka", "cleanup.policy=compact");
        test_log_add(t, "a=0");
        test_log_add(t, "b=1", .producer_id = 1);
        test_log_add(t, "c=2");
        test_log_add(t, "a=3 c=4");
        cr_assert_eq(test_log_compact(t), 0);
        assert_ok(t, test_log_stop(t));
        if (round == 0) {
            memfs_contents(t->disk, CHECKPOINT)->data[3] ^= 1;
        } else {
            memfs_erase(t->disk, CHECKPOINT);
        }
        assert_ok(t, test_log_start(t));
        test_log_add(t, "b=1", .producer_id = 1);
        cr_assert(t->receipt.duplicate);
        test_log_crash(t);
        cr_assert_str_eq(test_log_text(t), "1:b=1 3:a=3 4:c=4");
        test_log_free(t);
    }
}

Test(damage, what_is_synced_right_after_a_repair_survives_a_crash)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    assert_ok(t, test_log_stop(t));
    memfs_contents(t->disk, CHECKPOINT)->size = 0;
    test_log_file(t, 0, ".log")->data[30] ^= 1;

    assert_ok(t, test_log_start(t));
    test_log_add(t, "b=2");
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "0:b=2");
    test_log_free(t);
}

Test(damage, without_room_to_set_it_aside_nothing_is_dropped)
{
    struct test_log *t = stopped_log(true);
    struct buffer batches = {0};

    test_log_file(t, 0, ".log")->data[100] ^= 1;
    t->disk->capacity_bytes = memfs_used_bytes(t->disk);
    assert_ok(t, test_log_start(t));
    cr_assert_eq(test_log_read(t, 0, SIZE_MAX, &batches), -ENOSPC);
    cr_assert_eq(test_log_file(t, 0, ".log")->size, 3 * (size_t)BATCH_BYTES);

    t->disk->capacity_bytes = INT64_MAX;
    cr_assert_str_eq(test_log_text(t), "0:a=0 2:c=2 3:d=3 4:e=4 5:f=5");
    buffer_fini(&batches);
    test_log_free(t);
}

static int64_t hurrying_ms(const struct clock *clock)
{
    static int64_t now_ms;
    (void)clock;
    return now_ms += 1000;
}

Test(recovery, shows_its_progress_only_when_it_takes_long)
{
    struct test_log *t = test_log_new("dev");
    for (int i = 0; i < 6; i++) {
        test_log_add(t, "k=v", .padding_bytes = 1 << 20);
    }
    test_log_kill(t);
    assert_ok(t, test_log_start(t));
    cr_assert_eq(t->simulation.logged.size, 0);

    test_log_kill(t);
    t->simulation.clock.monotonic_ms = hurrying_ms;
    assert_ok(t, test_log_start(t));
    cr_assert(simulation_logged(&t->simulation, "0 of 1 logs done, 4 MB read"));
    cr_assert(simulation_logged(&t->simulation, "recovered 1 logs in"));
    test_log_free(t);
}

Test(damage, offsets_that_overlap_are_found_also_by_a_reader_that_takes_one_batch_at_a_time)
{
    struct test_log *t = stopped_log(true);
    struct buffer *file = test_log_file(t, 0, ".log");
    struct buffer batches = {0};
    struct batch_header header;

    cr_assert_eq(batch_header_parse(buffer_bytes(file), &header), BATCH_OK);
    header.last_offset_delta = 1;
    batch_seal(file->data, &header);
    assert_ok(t, test_log_start(t));
    assert_ok(t, test_log_read(t, 0, 100, &batches));
    cr_assert_eq(batches.size, 5 * (size_t)BATCH_BYTES);
    cr_assert(simulation_logged(&t->simulation, "position 70: the offsets are out of order"));
    buffer_fini(&batches);
    test_log_free(t);
}
