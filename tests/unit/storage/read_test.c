/* tests/unit/storage/read_test.c: ranges, replays and searches by time. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/test_log.h"

static void expect_range(struct test_log *t, struct log_query query, int64_t first, int64_t end)
{
    struct log_range range;
    uint8_t base_offset[sizeof(int64_t)];

    assert_ok(t, log_read(t->log, query, &range, &t->error));
    cr_assert_eq((int64_t)range.size_bytes, (end - first) * TEST_FILLER_BYTES, "from %lld",
                 (long long)query.offset);
    if (end > first) {
        assert_ok(t, log_range_read(&range, 0, base_offset, sizeof base_offset, &t->error));
        cr_assert_eq(load_be64(base_offset), first);
        cr_assert_eq(range.end_offset, end);
    }
    log_range_release(&range);
}

/* The boundaries come from memory, then from the file, and then the one after the other. */
Test(read, a_range_holds_the_whole_batches_that_fit)
{
    struct test_log *t = test_log_new("dev");
    test_log_fill(t, 10);
    for (int64_t end = 10, round = 0; round < 3; round++) {
        expect_range(t, (struct log_query){2, INT64_MAX, 1499}, 2, 4);
        expect_range(t, (struct log_query){2, INT64_MAX, 1500}, 2, 5);
        expect_range(t, (struct log_query){2, INT64_MAX, 499}, 2, 2);
        expect_range(t, (struct log_query){2, INT64_MAX, 0, .at_least_one = true}, 2, 3);
        expect_range(t, (struct log_query){9, INT64_MAX, 1, .at_least_one = true}, 9, 10);
        expect_range(t, (struct log_query){8, INT64_MAX, 1700}, 8, MIN(11, end));
        expect_range(t, (struct log_query){2, 7, SIZE_MAX}, 2, 7);
        expect_range(t, (struct log_query){end, INT64_MAX, SIZE_MAX}, end, end);
        test_log_restart(t);
        if (round == 1) {
            test_log_fill(t, 5);
            end += 5;
        }
    }
    test_log_free(t);
}

Test(read, starts_with_the_batch_that_holds_the_offset_and_leaves_out_one_that_reaches_the_limit)
{
    struct test_log *t = test_log_new("dev");
    struct log_range range;

    test_log_add(t, "a=1");
    test_log_add(t, "b=2 c=3 d=4");
    cr_assert_eq(test_log_header(t, 3).base_offset, 1);
    assert_ok(t, log_read(t->log, (struct log_query){0, 3, SIZE_MAX}, &range, &t->error));
    cr_assert_eq(range.end_offset, 1);
    log_range_release(&range);
    test_log_free(t);
}

Test(read, finds_every_offset_through_indexes_in_memory_and_on_disk)
{
    enum { COUNT = 3000, PER_SEGMENT = 2000 };
    struct test_log *t = test_log_new("dev", "segment.bytes=1000000", "index.interval.bytes=600");

    test_log_fill(t, COUNT);
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < COUNT; i++) {
            int64_t offset = i * 1237 % COUNT;
            int64_t end = MIN(offset + 3, offset < PER_SEGMENT ? PER_SEGMENT : COUNT);
            expect_range(t, (struct log_query){offset, INT64_MAX, 1700}, offset, end);
        }
        test_log_restart(t);
    }
    cr_assert_eq(t->simulation.logged.size, 0, "%s", buffer_text(&t->simulation.logged));
    test_log_free(t);
}

Test(read, a_reader_far_behind_costs_one_read_of_the_index_and_one_of_headers)
{
    enum { COUNT = 4000, STEP = 100 };
    struct test_log *t = test_log_new("dev", "index.interval.bytes=400");
    struct log_range range;

    test_log_fill(t, COUNT);
    for (int64_t offset = 0; offset < COUNT / 2; offset += STEP) {
        struct log_query query = {offset, COUNT, (size_t)STEP * TEST_FILLER_BYTES + 1};
        size_t reads = t->disk->calls[MEMFS_READ];
        assert_ok(t, log_read(t->log, query, &range, &t->error));
        cr_assert_eq(range.end_offset, offset + STEP);
        cr_assert_eq(t->disk->calls[MEMFS_READ] - reads, 2, "at %lld", (long long)offset);
        log_range_release(&range);
    }
    test_log_free(t);
}

Test(read, a_small_range_far_behind_costs_one_read_in_all)
{
    struct test_log *t = test_log_new("dev");
    struct log_range range;
    uint8_t bytes[3 * TEST_FILLER_BYTES];

    test_log_fill(t, 1000);
    for (int64_t offset = 0; offset < 600; offset += 3) {
        size_t reads = t->disk->calls[MEMFS_READ];
        assert_ok(t, log_read(t->log, (struct log_query){offset, 1000, 1700}, &range, &t->error));
        cr_assert_eq(range.size_bytes, sizeof bytes);
        assert_ok(t, log_range_read(&range, 0, bytes, 1, &t->error));
        assert_ok(t, log_range_read(&range, 1, bytes + 1, sizeof bytes - 1, &t->error));
        cr_assert_arr_eq(bytes, test_log_file(t, 0, ".log")->data + range.position, sizeof bytes);
        cr_assert_eq(t->disk->calls[MEMFS_READ] - reads, 1, "at %lld", (long long)offset);
        log_range_release(&range);
    }
    test_log_free(t);
}

Test(read, ranges_that_are_held_keep_their_bytes_and_use_limited_memory)
{
    enum { SIZE = 32 * TEST_FILLER_BYTES, COUNT = COPIES_MAX_BYTES / SIZE + 10 };
    struct test_log *t = test_log_new("dev");
    struct log_range *ranges = xcalloc(COUNT, sizeof *ranges);
    uint8_t bytes[SIZE];

    test_log_fill(t, 1000);
    for (int64_t i = 0; i < COUNT; i++) {
        assert_ok(t, log_read(t->log, (struct log_query){i, 1000, SIZE}, &ranges[i], &t->error));
    }
    cr_assert(ranges[COUNT - 20].copy != NULL && ranges[COUNT - 1].copy == NULL);
    for (int64_t i = 0; i < COUNT; i++) {
        assert_ok(t, log_range_read(&ranges[i], 0, bytes, SIZE, &t->error));
        cr_assert_eq(memcmp(bytes, test_log_file(t, 0, ".log")->data + i * TEST_FILLER_BYTES, SIZE),
                     0);
        log_range_release(&ranges[i]);
    }
    cr_assert_eq(t->storage->copies.used_bytes, 0);
    free(ranges);
    test_log_free(t);
}

Test(read, a_reader_near_the_end_costs_no_call)
{
    enum { COUNT = 1000 };
    struct test_log *t = test_log_new("dev");
    struct log_range range;

    test_log_fill(t, COUNT);
    size_t calls = t->disk->calls[MEMFS_ANY_CALL];
    for (int64_t offset = COUNT - LANDMARKS_MAX_LATEST / 2; offset < COUNT; offset++) {
        assert_ok(t, log_read(t->log, (struct log_query){offset, COUNT, 1700}, &range, &t->error));
        cr_assert_eq(range.position, offset * TEST_FILLER_BYTES);
        cr_assert_eq(range.end_offset, MIN(offset + 3, COUNT));
        log_range_release(&range);
    }
    cr_assert_eq(t->disk->calls[MEMFS_ANY_CALL], calls);
    test_log_free(t);
}

Test(read, a_range_goes_to_a_socket_from_any_position)
{
    struct test_log *t = test_log_new("dev");
    struct log_range range;
    uint8_t received[TEST_FILLER_BYTES];
    int sockets[2];

    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    test_log_fill(t, 3);
    assert_ok(t, log_read(t->log, (struct log_query){1, 2, SIZE_MAX}, &range, &t->error));
    cr_assert_eq(log_range_send(&range, 7, sockets[0], &t->error), 493);
    cr_assert_eq(read(sockets[1], received, sizeof received), 493);
    cr_assert_arr_eq(received, test_log_file(t, 0, ".log")->data + 507, 493);
    log_range_release(&range);
    close(sockets[0]);
    close(sockets[1]);
    test_log_free(t);
}

static void by_retention(struct test_log *t)
{
    log_advance_start(t->log, 4);
}

static void by_compaction(struct test_log *t)
{
    cr_assert_eq(test_log_compact(t), 0);
}

static void by_truncation(struct test_log *t)
{
    assert_ok(t, log_truncate(t->log, 1, &t->error));
    test_log_add(t, "other=bytes");
}

static void by_deletion(struct test_log *t)
{
    log_delete(t->log);
    t->log = log_open(t->storage, STR("orders"), 0, (struct uuid){{8}}, &t->config);
    assert_ok(t, log_load(t->log, &t->error));
    test_log_add(t, "other=bytes");
}

Test(read, a_range_outlives_its_segment_and_its_files_go_with_it)
{
    void (*const removals[])(struct test_log *) = {by_retention, by_compaction, by_truncation,
                                                   by_deletion};

    for (size_t i = 0; i < COUNT_OF(removals); i++) {
        struct test_log *t =
            test_log_new("dev", "segment.bytes=1024", "cleanup.policy=compact,delete",
                         "file.delete.delay.ms=0", "klamm.max.open.files=8");
        struct log_range range;
        uint8_t before[2 * TEST_FILLER_BYTES];
        uint8_t after[sizeof before];

        test_log_fill(t, 5);
        assert_ok(t, log_read(t->log, (struct log_query){0, 5, SIZE_MAX}, &range, &t->error));
        assert_ok(t, log_range_read(&range, 0, before, sizeof before, &t->error));
        removals[i](t);
        test_log_pass(t, 1000);
        while (file_cache_evict(&t->storage->files)) {
        }
        assert_ok(t, log_range_read(&range, 0, after, sizeof after, &t->error));
        cr_assert_arr_eq(before, after, sizeof before, "removal %zu", i);

        int64_t used_bytes = memfs_used_bytes(t->disk);
        log_range_release(&range);
        test_log_pass(t, 0);
        cr_assert_geq(used_bytes - memfs_used_bytes(t->disk), (int64_t)sizeof before);
        test_log_free(t);
    }
}

static int count_until_four(void *context, const struct batch *batch, struct error *error)
{
    ++*(int *)context;
    return batch->header.base_offset == 4 ? error_set(error, -EBADMSG, "four") : 0;
}

Test(replay, visits_from_an_offset_and_ends_at_the_visitors_failure)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024");
    int count = 0;

    test_log_fill(t, 8);
    assert_ok(t, log_replay(t->log, 5, count_until_four, &count, &t->error));
    cr_assert_eq(count, 3);

    count = 0;
    log_advance_start(t->log, 1);
    cr_assert_eq(log_replay(t->log, 0, count_until_four, &count, &t->error), -EBADMSG);
    cr_assert_eq(count, 4);
    cr_assert_not(memfs_exists(t->disk, TEST_LOG_DIRECTORY "/set-aside"));
    test_log_free(t);
}

static void expect_match(struct test_log *t, int64_t timestamp_ms, int64_t offset, int64_t found_ms)
{
    struct log_match match;
    assert_ok(t, log_find_time(t->log, timestamp_ms, &match, &t->error));
    cr_assert(match.offset == offset && match.timestamp_ms == found_ms, "%lld gave offset %lld",
              (long long)timestamp_ms, (long long)match.offset);
}

Test(search, gives_the_first_record_at_or_after_a_time_also_inside_a_compressed_batch)
{
    struct test_log *t = test_log_new("dev", "index.interval.bytes=0");

    expect_match(t, 0, -1, -1);
    test_log_add(t, "a=1 b=2 c=3", .timestamp_ms = 100, .step_ms = 10, .codec = CODEC_LZ4);
    test_log_add(t, "d=4", .timestamp_ms = 50);
    test_log_roll(t);
    test_log_add(t, "e=5 f=6", .timestamp_ms = 300, .step_ms = -100);
    for (int round = 0; round < 2; round++) {
        expect_match(t, 0, 0, 100);
        expect_match(t, 101, 1, 110);
        expect_match(t, 120, 2, 120);
        expect_match(t, 200, 4, 300);
        expect_match(t, 301, -1, -1);
        test_log_restart(t);
    }
    log_advance_start(t->log, 2);
    expect_match(t, 0, 2, 120);
    test_log_free(t);
}

Test(search, the_largest_timestamp_is_that_of_the_first_record_to_have_it)
{
    struct test_log *t = test_log_new("dev");
    struct log_match match;

    assert_ok(t, log_find_max_timestamp(t->log, &match, &t->error));
    cr_assert_eq(match.offset, -1);
    test_log_add(t, "a=1", .timestamp_ms = 100);
    log_begin_epoch(t->log, 3);
    test_log_add(t, "b=2 c=3", .timestamp_ms = 400, .step_ms = 100);
    test_log_roll(t);
    test_log_add(t, "d=4", .timestamp_ms = 500);
    assert_ok(t, log_find_max_timestamp(t->log, &match, &t->error));
    cr_assert(match.offset == 2 && match.timestamp_ms == 500 && match.leader_epoch == 3);
    test_log_free(t);
}

Test(search, boundaries_are_the_starts_of_the_segments_and_the_end)
{
    struct test_log *t = test_log_new("dev", "segment.bytes=1024");
    struct log_boundary_list boundaries = {0};

    test_log_fill(t, 3);
    log_advance_start(t->log, 1);
    log_list_boundaries(t->log, &boundaries);
    cr_assert_eq(boundaries.count, 3);
    for (size_t i = 0; i < boundaries.count; i++) {
        cr_assert_eq(boundaries.items[i].offset, (int64_t)i + 1);
    }
    VEC_FINI(&boundaries);
    test_log_free(t);
}
