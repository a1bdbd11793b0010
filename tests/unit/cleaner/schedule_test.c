/* tests/unit/cleaner/schedule_test.c: when compaction runs, and how far. */
#include <errno.h>
#include <stdio.h>

#include "storage/cleaner/cleaner.h"
#include "tests/support/test_log.h"

#define COMPACT "cleanup.policy=compact"

enum { PROMPT_MS = 200, BACKOFF_MS = 15000 };

Test(schedule, the_active_segment_is_left_alone_and_supersedes_nothing)
{
    struct test_log *t = test_log_new("dev", COMPACT);
    test_log_add(t, "a=0 a=1");
    test_log_roll(t);
    test_log_add(t, "a=2 a=3");
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1 2:a=2 3:a=3");
    test_log_free(t);
}

Test(schedule, the_dirty_share_must_exceed_the_ratio_also_after_a_restart)
{
    struct test_log *t = test_log_new("dev", COMPACT, "min.cleanable.dirty.ratio=0.5");
    test_log_add(t, "a=0");
    cr_assert_eq(test_log_compact(t), 0);
    test_log_add(t, "a=1");
    test_log_roll(t);
    test_log_restart(t);
    test_log_pass(t, 3600000);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:a=1");

    t->config.min_cleanable_dirty_ratio = 0.49;
    log_config_changed(t->log);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1");
    test_log_free(t);
}

Test(schedule, records_within_the_minimum_lag_wait)
{
    struct test_log *t = test_log_new("dev", COMPACT, "min.compaction.lag.ms=10000");
    test_log_add(t, "a=0 a=1");
    test_log_roll(t);
    test_log_pass(t, 5000);
    test_log_add(t, "a=2 a=3");
    cr_assert_eq(test_log_compact(t), 0);
    test_log_pass(t, 4999);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:a=1 2:a=2 3:a=3");
    test_log_pass(t, 1 + PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1 2:a=2 3:a=3");
    test_log_pass(t, 5000);
    cr_assert_str_eq(test_log_text(t), "3:a=3");
    test_log_free(t);
}

Test(schedule, the_maximum_lag_rolls_an_idle_log_and_overrides_the_ratio)
{
    struct test_log *t =
        test_log_new("dev", COMPACT, "max.compaction.lag.ms=10000", "min.cleanable.dirty.ratio=1");
    test_log_add(t, "a=0 a=1");
    test_log_pass(t, 10000);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:a=1");
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1");
    test_log_free(t);
}

Test(schedule, as_in_kafka_the_maximum_lag_needs_an_append_to_roll)
{
    struct test_log *t = test_log_new("kafka", COMPACT, "max.compaction.lag.ms=10000",
                                      "min.cleanable.dirty.ratio=1");
    test_log_add(t, "a=0 a=1");
    test_log_pass(t, 10 * (int64_t)BACKOFF_MS);
    test_log_add(t, "b=2");
    test_log_pass(t, BACKOFF_MS - 1);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:a=1 2:b=2");
    test_log_pass(t, 1);
    cr_assert_str_eq(test_log_text(t), "1:a=1 2:b=2");
    test_log_free(t);
}

Test(schedule, an_open_transaction_and_the_watermark_set_a_limit)
{
    struct test_log *t = test_log_new("dev", COMPACT);
    test_log_add(t, "a=0 a=1");
    test_log_roll(t);
    test_log_add(t, "a=2", .producer_id = 1, .transactional = true);
    test_log_add(t, "a=3");
    cr_assert_eq(test_log_compact(t), 0);
    cr_assert_str_eq(test_log_text(t), "1:a=1 2:a=2 3:a=3");

    t->holds_watermark = true;
    test_log_end_transaction(t, 1, 0, true);
    cr_assert_eq(test_log_compact(t), 0);
    cr_assert_str_eq(test_log_text(t), "1:a=1 2:a=2 3:a=3 4:commit");
    test_log_free(t);
}

Test(schedule, an_idle_log_loses_its_tombstones_only_under_prompt_cleanup)
{
    static const char *const cases[][2] = {{"dev", "2:b=2"}, {"kafka", "1:a 2:b=2"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test_log *t = test_log_new(cases[i][0], COMPACT, "delete.retention.ms=10000");
        test_log_add(t, "a=0 a b=2");
        cr_assert_eq(test_log_compact(t), 0);
        test_log_restart(t);
        test_log_pass(t, 9999);
        cr_assert_str_eq(test_log_text(t), "1:a 2:b=2");
        test_log_pass(t, 3600000);
        cr_assert_str_eq(test_log_text(t), cases[i][1]);
        test_log_free(t);
    }
}

Test(schedule, both_policies_act_together)
{
    struct test_log *t = test_log_new("dev", "cleanup.policy=compact,delete", "retention.ms=5000");
    test_log_add(t, "a=0 a=1");
    test_log_roll(t);
    test_log_pass(t, PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1");
    test_log_pass(t, 5000);
    cr_assert_str_eq(test_log_text(t), "");
    test_log_free(t);
}

Test(schedule, the_policy_and_the_brokers_switch_turn_it_off)
{
    struct test_log *t = test_log_new("dev");
    cr_assert_eq(test_log_compact(t), -EINVAL);
    test_log_free(t);

    t = test_log_new("dev", COMPACT, "log.cleaner.enable=false");
    test_log_add(t, "a=0 a=1");
    test_log_roll(t);
    test_log_pass(t, 3600000);
    cr_assert_eq(test_log_compact(t), -ENOTSUP);
    cr_assert_str_eq(test_log_text(t), "0:a=0 1:a=1");
    test_log_free(t);
}

static size_t count_queued_jobs(const struct simulation *simulation)
{
    size_t count = 0;
    LIST_FOR_EACH (&simulation->queued, struct job, link, job) {
        count++;
    }
    return count;
}

Test(schedule, log_cleaner_threads_says_how_many_logs_are_compacted_at_once)
{
    enum { LOGS = 4 };
    for (int32_t threads = 1; threads < LOGS; threads++) {
        char setting[32];
        (void)snprintf(setting, sizeof setting, "log.cleaner.threads=%d", threads);
        struct test_log *t = test_log_new("dev", COMPACT, setting, "min.cleanable.dirty.ratio=1");
        struct log *logs[LOGS];
        struct test_waiter waiters[LOGS];

        for (int32_t i = 0; i < LOGS; i++) {
            t->log = logs[i] = log_open(t->storage, STR("more"), i, TEST_LOG_TOPIC_ID, &t->config);
            assert_ok(t, log_load(t->log, &t->error));
            test_log_add(t, "a=0 a=1");
            test_log_roll(t);
        }
        test_log_pass(t, PROMPT_MS);
        for (int32_t i = 0; i < LOGS; i++) {
            assert_ok(t, cleaner_compact_now(logs[i], test_waiter_init(&waiters[i]), &t->error));
        }
        scheduler_run_due(&t->simulation.scheduler);
        cr_assert_eq(count_queued_jobs(&t->simulation), (size_t)threads);

        test_log_pass(t, 0);
        for (int32_t i = 0; i < LOGS; i++) {
            t->log = logs[i];
            cr_assert_str_eq(test_log_text(t), "1:a=1");
        }
        test_log_free(t);
    }
}

Test(schedule, catching_up_after_an_advance_removes_tombstones_in_one_go)
{
    struct test_log *t = test_log_new("kafka", COMPACT);
    struct test_waiter waiter;

    test_log_add(t, "a=0 a b=2");
    test_log_pass(t, 1);
    clock_advance(&t->simulation.clock, INT32_MAX);
    cleaner_catch_up(t->storage, test_waiter_init(&waiter));
    test_log_pass(t, 0);
    cr_assert(waiter.is_done && waiter.rc == 0);
    cr_assert_str_eq(test_log_text(t), "2:b=2");
    test_log_free(t);
}

Test(schedule, a_failure_is_logged_and_tried_again_later)
{
    struct test_log *t = test_log_new("dev", COMPACT);
    test_log_add(t, "a=0 a=1");
    t->disk->capacity_bytes = memfs_used_bytes(t->disk);
    cr_assert_eq(test_log_compact(t), -ENOSPC);
    cr_assert(simulation_logged(&t->simulation, "cannot clean orders-0, and will try again in 1"));
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".cleaned"), 0);

    t->disk->capacity_bytes = INT64_MAX;
    test_log_pass(t, 1000 + PROMPT_MS);
    cr_assert_str_eq(test_log_text(t), "1:a=1");
    test_log_free(t);
}

Test(schedule, a_log_may_be_deleted_or_closed_at_any_step)
{
    for (int round = 0; round < 16; round++) {
        struct test_log *t = test_log_new("dev", COMPACT, "segment.bytes=1024");
        struct test_waiter waiter;

        test_log_fill(t, 8);
        assert_ok(t, cleaner_compact_now(t->log, test_waiter_init(&waiter), &t->error));
        scheduler_run_due(&t->simulation.scheduler);
        for (int step = 0; step < round / 2; step++) {
            cr_assert(simulation_finish(&t->simulation) || simulation_work(&t->simulation));
        }
        if (round % 2 == 0) {
            log_delete(t->log);
        }
        assert_ok(t, test_log_stop(t));
        cr_assert(waiter.is_done && waiter.rc == -ENOENT);
        cr_assert_eq(memfs_count(t->disk, TEST_LOG_DIRECTORY, "-delete"), 0);
        cr_assert_eq(memfs_count(t->disk, TEST_LOG_FOLDER, ".cleaned"), 0);
        test_log_free(t);
    }
}
