/* tests/unit/storage/sync_test.c: flush.messages, flush.ms, waiters and checkpoints. */
#include <errno.h>
#include <stdio.h>

#include "tests/support/test_log.h"

/* Past the first sync, which also has the folders to deal with. */
static struct test_log *synced_log(const char *setting)
{
    struct test_log *t = test_log_new("dev", setting);
    test_log_add(t, "a=1");
    cr_assert_eq(test_log_sync(t), 0);
    t->disk->calls[MEMFS_SYNC] = 0;
    return t;
}

Test(sync, by_default_nothing_is_synced_before_the_periodic_checkpoint)
{
    struct test_log *t = test_log_new("dev");
    test_log_fill(t, 10);
    test_log_pass(t, 59999);
    cr_assert_eq(t->disk->calls[MEMFS_SYNC] + t->disk->calls[MEMFS_SYNC_DIRECTORY], 0);
    test_log_pass(t, 1);
    cr_assert(log_is_synced(t->log));
    test_log_power_cut(t);
    cr_assert_eq(log_end_offset(t->log), 10);
    test_log_free(t);
}

Test(sync, flush_messages_counts_records)
{
    struct test_log *t = synced_log("flush.messages=3");
    test_log_add(t, "b=2 c=3");
    test_log_pass(t, 0);
    cr_assert_not(log_needs_sync(t->log));
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 0);

    test_log_add(t, "d=4");
    cr_assert(log_needs_sync(t->log));
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 0, "the loop itself has synced");
    test_log_pass(t, 0);
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 1);
    cr_assert_not(log_needs_sync(t->log));
    test_log_free(t);
}

Test(sync, flush_ms_counts_from_the_first_unsynced_record_and_may_change)
{
    struct test_log *t = synced_log("flush.ms=1000");
    test_log_add(t, "b=2");
    test_log_pass(t, 999);
    test_log_add(t, "c=3");
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 0);
    test_log_pass(t, 1);
    cr_assert(log_is_synced(t->log));

    test_log_add(t, "d=4");
    t->config.flush_ms = 10;
    log_config_changed(t->log);
    test_log_pass(t, 10);
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 2);
    test_log_free(t);
}

Test(sync, the_schedulers_interval_counts_unless_the_flush_interval_is_set)
{
    static const struct {
        const char *other_setting;
        int64_t due_ms;
    } cases[] = {{NULL, 700}, {"log.flush.interval.ms=900", 900}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test_log *t =
            test_log_new("dev", "log.flush.scheduler.interval.ms=700", cases[i].other_setting);
        test_log_add(t, "a=1");
        test_log_pass(t, cases[i].due_ms - 1);
        cr_assert_not(log_is_synced(t->log));
        test_log_pass(t, 1);
        cr_assert(log_is_synced(t->log));
        test_log_free(t);
    }
}

Test(sync, those_who_come_during_a_sync_share_the_next)
{
    struct test_log *t = synced_log("flush.messages=1");
    struct test_waiter waiters[5];

    for (size_t i = 0; i < COUNT_OF(waiters); i++) {
        test_log_add(t, "k=v");
        log_await_sync(t->log, test_waiter_init(&waiters[i]));
        scheduler_run_due(&t->simulation.scheduler);
        simulation_work(&t->simulation);
    }
    simulation_finish(&t->simulation);
    scheduler_run_due(&t->simulation.scheduler);
    cr_assert(waiters[0].is_done && !waiters[1].is_done);

    log_cancel_wait(&waiters[2].waiter);
    test_log_pass(t, 0);
    cr_assert(waiters[1].is_done && !waiters[2].is_done && waiters[4].is_done);
    cr_assert_eq(t->disk->calls[MEMFS_SYNC], 2);
    test_log_free(t);
}

Test(sync, a_failed_fsync_takes_the_log_offline_and_no_later_one_succeeds)
{
    static const enum memfs_call calls[] = {MEMFS_SYNC, MEMFS_SYNC_DIRECTORY};

    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        struct test_log *t = synced_log("flush.messages=1");
        test_log_roll(t);
        test_log_add(t, "b=2");
        memfs_fail_once(t->disk, calls[i], 0, -EIO);
        cr_assert_eq(test_log_sync(t), -EIO);
        cr_assert_eq(test_log_sync(t), -EIO, "call %zu", i);
        cr_assert_eq(log_load(t->log, &t->error), -EIO);
        cr_assert_eq(test_log_stop(t), -EIO);
        cr_assert_not(memfs_exists(t->disk, TEST_LOG_DIRECTORY "/klamm.clean"));
        test_log_free(t);
    }
}

Test(sync, one_that_cannot_open_its_file_fails_and_may_be_repeated)
{
    struct test_log *t = synced_log("flush.messages=1");
    test_log_add(t, "b=2");
    memfs_fail_once(t->disk, MEMFS_OPEN, 0, -EMFILE);
    cr_assert_eq(test_log_sync(t), -EMFILE);
    cr_assert_not(log_is_synced(t->log));
    cr_assert_eq(test_log_sync(t), 0);
    test_log_free(t);
}

Test(sync, waiters_learn_of_a_deletion_and_are_served_by_a_clean_stop)
{
    struct test_log *t = synced_log("flush.messages=1");
    struct test_waiter waiter;

    test_log_add(t, "b=2");
    log_await_sync(t->log, test_waiter_init(&waiter));
    test_log_restart(t);
    cr_assert(waiter.is_done && waiter.rc == 0);

    test_log_add(t, "c=3");
    log_await_sync(t->log, test_waiter_init(&waiter));
    log_delete(t->log);
    test_log_pass(t, 0);
    cr_assert(waiter.is_done && waiter.rc == -ENOENT);
    test_log_free(t);
}

Test(sync, covers_the_start_offset)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1 b=2 c=3");
    log_advance_start(t->log, 2);
    cr_assert_eq(test_log_sync(t), 0);
    test_log_power_cut(t);
    cr_assert_str_eq(test_log_text(t), "2:c=3");
    test_log_free(t);
}

Test(checkpoint, many_logs_share_two_syncs_of_the_file_system)
{
    enum { COUNT = 50 };
    struct test_log *t = test_log_new("dev", "klamm.max.open.files=8");

    for (int32_t i = 0; i < COUNT; i++) {
        t->log = log_open(t->storage, STR("many"), i, TEST_LOG_TOPIC_ID, &t->config);
        assert_ok(t, log_load(t->log, &t->error));
        test_log_add(t, "a=1");
        cr_assert_leq(t->disk->open_files, 9);
    }
    assert_ok(t, test_log_stop(t));
    cr_assert(t->disk->calls[MEMFS_SYNC_EVERYTHING] == 2 && t->disk->calls[MEMFS_SYNC] == 0);
    memfs_power_cut(t->disk);
    for (int32_t i = 0; i < COUNT; i++) {
        char folder[32];
        (void)snprintf(folder, sizeof folder, TEST_LOG_DIRECTORY "/many-%d", i);
        cr_assert_eq(memfs_count(t->disk, folder, "klamm.checkpoint"), 1);
    }
    test_log_free(t);
}

Test(checkpoint, an_idle_log_sets_no_timer_and_is_not_written_again)
{
    struct test_log *t = test_log_new("kafka", "retention.ms=-1");
    test_log_add(t, "a=1");
    test_log_pass(t, 600000);
    cr_assert_eq(scheduler_delay_ms(&t->simulation.scheduler), -1);

    size_t writes = t->disk->calls[MEMFS_WRITE];
    test_log_restart(t);
    test_log_restart(t);
    cr_assert_eq(t->disk->calls[MEMFS_WRITE], writes);
    test_log_free(t);
}
