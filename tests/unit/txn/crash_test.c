/* A transaction ends in all of it or none, wherever the broker or its disk gives out. */
#include "tests/unit/txn/fixture.h"

enum { GROUP_OFFSET = 7 };

/* Writes to both partitions and to the group, after one transaction that is committed. */
static struct producer fill(struct test_broker *t, enum transaction_protocol protocol)
{
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&producer, 0, "before"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write(&producer, 1, "b"));
    EXPECT_OK(producer_write_offset(&producer, GROUP_OFFSET));
    return producer;
}

/* Returns whether it is all. */
static bool expect_all_or_none(struct test_broker *t, size_t step)
{
    struct view first = read_committed(t, 0);
    struct view second = read_committed(t, 1);
    int64_t offset = stable_group_offset(t);
    bool is_all = strcmp(first.records, "before a") == 0 && strcmp(second.records, "b") == 0 &&
                  offset == GROUP_OFFSET;
    bool is_none =
        strcmp(first.records, "before") == 0 && second.records[0] == '\0' && offset == NO_OFFSET;
    cr_assert(is_all || is_none, "step %zu: \"%s\", \"%s\" and offset %lld", step, first.records,
              second.records, (long long)offset);
    cr_assert_eq(first.stable_offset, first.high_watermark, "step %zu: it hangs", step);
    cr_assert_eq(second.stable_offset, second.high_watermark, "step %zu: it hangs", step);
    return is_all;
}

static bool was_acknowledged(struct producer producer, const struct test_call *call)
{
    return call->resp != NULL && producer_finish_end(&producer, call) == KAFKA_NONE;
}

/* Stops the disk at each of its calls in turn, until a commit meets no fault. */
static void die_at_every_step(enum transaction_protocol protocol, const char *setting,
                              void (*die)(struct test_broker *))
{
    int outcomes[2] = {0};
    bool has_faulted = true;
    for (size_t step = 0; has_faulted; step++) {
        struct test_broker *t = broker_with_topic(setting);
        struct producer producer = fill(t, protocol);
        test_broker_pass(t, 10);
        memfs_stop_after(t->disk, step);
        bool is_acknowledged = was_acknowledged(producer, producer_start_end(&producer, true));
        has_faulted = memfs_fault_was_hit(t->disk);
        die(t);

        test_broker_pass(t, TIMEOUT_MS + 1);
        bool is_all = expect_all_or_none(t, step);
        cr_assert(is_all || !is_acknowledged, "step %zu: an acknowledged commit is lost", step);
        cr_assert_eq(producer_commit(&producer) == KAFKA_NONE, is_all,
                     "step %zu: the retry is told otherwise", step);
        outcomes[is_all]++;
        test_broker_free(t);
    }
    cr_assert_geq(outcomes[false], 1);
    cr_assert_geq(outcomes[true], 5, "three markers and the last record can each fail");
}

TEST_BOTH(crash, a_kill_at_any_step_of_a_commit_leaves_all_or_none)
{
    die_at_every_step(protocol, NULL, test_broker_crash);
}

TEST_BOTH(crash, so_does_one_that_starts_new_segments)
{
    die_at_every_step(protocol, "log.roll.ms=1", test_broker_crash);
}

TEST_BOTH(crash, so_does_a_power_cut_if_every_write_is_flushed)
{
    die_at_every_step(protocol, "log.flush.interval.messages=1", test_broker_power_cut);
}

TEST_BOTH(crash, a_retry_after_a_kill_at_any_step_commits)
{
    bool has_faulted = true;
    for (size_t step = 0; has_faulted; step++) {
        struct test_broker *t = broker_with_topic(NULL);
        struct producer producer = fill(t, protocol);
        memfs_stop_after(t->disk, step);
        producer_start_end(&producer, true);
        has_faulted = memfs_fault_was_hit(t->disk);
        test_broker_crash(t);

        EXPECT_OK(producer_commit(&producer));
        cr_assert(expect_all_or_none(t, step), "step %zu", step);
        EXPECT_OK(producer_write(&producer, 0, "next"));
        EXPECT_OK(producer_commit(&producer));
        EXPECT_RECORDS(read_committed(t, 0), "before a next");
        test_broker_free(t);
    }
}

TEST_BOTH(crash, a_kill_at_any_step_of_an_abort_leaves_none)
{
    bool has_faulted = true;
    for (size_t step = 0; has_faulted; step++) {
        struct test_broker *t = broker_with_topic(NULL);
        struct producer producer = fill(t, protocol);
        memfs_stop_after(t->disk, step);
        producer_start_end(&producer, false);
        has_faulted = memfs_fault_was_hit(t->disk);
        test_broker_crash(t);
        test_broker_pass(t, TIMEOUT_MS + 1);
        cr_assert_not(expect_all_or_none(t, step), "step %zu", step);
        test_broker_free(t);
    }
}

TEST_BOTH(crash, a_full_disk_at_any_write_only_delays_a_commit)
{
    bool has_faulted = true;
    for (size_t step = 0; has_faulted; step++) {
        struct test_broker *t = broker_with_topic(NULL);
        struct producer producer = fill(t, protocol);
        memfs_fail_once(t->disk, MEMFS_WRITE, step, -ENOSPC);
        producer_start_end(&producer, true);
        has_faulted = memfs_fault_was_hit(t->disk);
        memfs_heal(t->disk);

        test_broker_pass(t, TIMEOUT_MS / 2);
        EXPECT_OK(producer_commit(&producer));
        cr_assert(expect_all_or_none(t, step), "step %zu", step);
        test_broker_free(t);
    }
}
