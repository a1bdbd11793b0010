/* Breaks a save, a restore, a reset and a deletion at every call to the disk, in every way. */
#include <criterion/criterion.h>

#include "tests/support/seeds.h"
#include "tests/unit/control/disk.h"

#define SAVED STR("saved")
#define OTHER STR("other")
#define FLUSHES "log.flush.interval.messages=1"

enum mishap { KILL, POWER_CUT, ONE_FAILURE };

enum { POWER_CUT_SEEDS = 4 };

/* Makes the old state, which is the start and is saved, and then a new one. All is durable. The
 * topic "idle" is the same in both. */
static struct test_broker *with_two_states(const char *setting)
{
    struct test_broker *t = test_broker_new("dev", setting);
    static const char *const topics[] = {"idle", "large", "small"};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        test_create_topic(t, topics[i], 1);
        append(t, topics[i], i == 1 ? LARGE_RECORD_BYTES : 10);
    }
    cr_assert(try_save(t, SAVED) == 0 && try_save(t, OTHER) == 0);
    start_again(t);

    test_create_topic(t, "late", 1);
    append(t, "large", LARGE_RECORD_BYTES);
    append(t, "small", 10);
    append(t, "late", 10);
    test_broker_pass(t, t->config->log_flush_offset_checkpoint_interval_ms);
    return t;
}

/* Fails unless the broker has exactly one of the two. */
static bool has_old_state(struct test_broker *t, size_t step)
{
    int64_t count = records_in(t, "large");
    cr_assert(count == 1 || count == 2, "step %zu", step);
    cr_assert_eq(records_in(t, "small"), count, "step %zu", step);
    cr_assert_eq(records_in(t, "late"), count == 1 ? NO_TOPIC : 1, "step %zu", step);
    cr_assert_eq(records_in(t, "idle"), 1, "step %zu", step);
    cr_assert_not(memfs_exists(t->disk, TEST_BROKER_DIRECTORY "/set-aside"), "step %zu", step);
    return count == 1;
}

struct trial {
    const char *setting; /* Or NULL. */
    enum mishap mishap;
    bool lacks_syncfs;
    int (*act)(struct test_broker *t);
    /* After the mishap. Returns whether the act took effect. */
    bool (*judge)(struct test_broker *t, int rc, size_t step);
};

/* Returns whether the act got as far as that step. */
static bool break_at(const struct trial *trial, size_t step, uint64_t seed, size_t outcomes[2])
{
    struct test_broker *t = with_two_states(trial->setting);
    t->disk->lacks_sync_everything = trial->lacks_syncfs;
    memfs_reseed(t->disk, step * POWER_CUT_SEEDS + seed);
    if (trial->mishap == ONE_FAILURE) {
        memfs_fail_once(t->disk, MEMFS_ANY_CALL, step, step % 2 == 0 ? -EIO : -ENOSPC);
    } else {
        memfs_stop_after(t->disk, step);
    }
    int rc = trial->act(t);
    test_broker_pass(t, 0); /* The trash is emptied. */
    bool was_hit = memfs_fault_was_hit(t->disk);

    if (trial->mishap == POWER_CUT) {
        test_broker_power_cut(t);
    } else if (trial->mishap == KILL || t->broker->store == NULL) {
        test_broker_crash(t);
    }
    memfs_heal(t->disk);
    outcomes[trial->judge(t, rc, step)]++;
    finish(t);
    return was_hit;
}

static void break_at_every_call(struct trial trial)
{
    size_t outcomes[2] = {0};
    uint64_t seeds = trial.mishap == POWER_CUT ? seed_count(POWER_CUT_SEEDS) : 1;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        for (size_t step = 0; break_at(&trial, step, seed, outcomes);) {
            step++;
        }
    }
    cr_assert(outcomes[false] > 1 && outcomes[true] > 1);
}

/* Going back */

static int restore(struct test_broker *t)
{
    return try_restore(t, SAVED);
}

static int reset(struct test_broker *t)
{
    return try_restore(t, THE_START);
}

static bool can_restore(struct test_broker *t, int rc, size_t step)
{
    cr_assert_eq(restore(t), 0, "step %zu", step);
    cr_assert(records_in(t, "large") == 1 && records_in(t, "small") == 1 &&
                  records_in(t, "idle") == 1 && records_in(t, "late") == NO_TOPIC,
              "step %zu", step);
    return rc == 0;
}

static bool has_gone_back_or_stayed(struct test_broker *t, int rc, size_t step)
{
    bool is_old = has_old_state(t, step);
    cr_assert(is_old || rc < 0, "step %zu", step);
    append(t, "small", 10);
    can_restore(t, rc, step);
    return is_old;
}

Test(crash, a_kill_in_a_restore_leaves_the_old_state_or_the_new)
{
    break_at_every_call((struct trial){NULL, KILL, false, restore, has_gone_back_or_stayed});
}

Test(crash, a_kill_in_a_reset_leaves_the_old_state_or_the_new)
{
    break_at_every_call((struct trial){NULL, KILL, false, reset, has_gone_back_or_stayed});
}

Test(crash, a_failing_call_in_a_restore_leaves_the_old_state_or_the_new)
{
    break_at_every_call((struct trial){NULL, ONE_FAILURE, false, restore, has_gone_back_or_stayed});
}

Test(crash, a_failing_call_in_a_reset_leaves_the_old_state_or_the_new)
{
    break_at_every_call((struct trial){NULL, ONE_FAILURE, false, reset, has_gone_back_or_stayed});
}

Test(crash, a_power_cut_in_a_reset_to_earlier_data_leaves_the_old_state_or_the_new)
{
    break_at_every_call((struct trial){NULL, POWER_CUT, false, reset, has_gone_back_or_stayed});
}

Test(crash, a_power_cut_in_a_flushed_restore_leaves_the_old_state_or_the_new)
{
    break_at_every_call(
        (struct trial){FLUSHES, POWER_CUT, false, restore, has_gone_back_or_stayed});
}

Test(crash, a_reset_is_as_safe_where_files_are_synced_one_by_one)
{
    break_at_every_call((struct trial){NULL, POWER_CUT, true, reset, has_gone_back_or_stayed});
}

Test(crash, after_a_power_cut_in_any_other_restore_the_broker_starts_and_restores_again)
{
    break_at_every_call((struct trial){NULL, POWER_CUT, false, restore, can_restore});
}

/* Saving and deleting */

static int save(struct test_broker *t)
{
    return try_save(t, SAVED);
}

static bool has_lost_nothing_else(struct test_broker *t, int rc, size_t step)
{
    cr_assert_not(has_old_state(t, step));
    cr_assert_eq(try_restore(t, OTHER), 0, "step %zu", step);
    cr_assert(has_old_state(t, step));
    return rc == 0;
}

static bool has_saved_or_kept(struct test_broker *t, int rc, size_t step)
{
    has_lost_nothing_else(t, rc, step);
    cr_assert_eq(restore(t), 0, "step %zu", step);
    bool is_new = !has_old_state(t, step);
    cr_assert(is_new || rc < 0, "step %zu", step);
    return is_new;
}

Test(crash, a_kill_in_a_save_leaves_the_old_snapshot_or_the_new)
{
    break_at_every_call((struct trial){NULL, KILL, false, save, has_saved_or_kept});
}

Test(crash, a_failing_call_in_a_save_leaves_the_old_snapshot_or_the_new)
{
    break_at_every_call((struct trial){NULL, ONE_FAILURE, false, save, has_saved_or_kept});
}

Test(crash, a_power_cut_in_a_flushed_save_leaves_the_old_snapshot_or_the_new)
{
    break_at_every_call((struct trial){FLUSHES, POWER_CUT, false, save, has_saved_or_kept});
}

Test(crash, a_power_cut_in_any_other_save_harms_neither_the_logs_nor_other_snapshots)
{
    break_at_every_call((struct trial){NULL, POWER_CUT, false, save, has_lost_nothing_else});
}

static int delete_saved(struct test_broker *t)
{
    struct error error;
    return snapshots_delete(snapshots_of(t), SAVED, &error);
}

static bool is_gone_or_whole(struct test_broker *t, int rc, size_t step)
{
    has_lost_nothing_else(t, rc, step);
    int restore_rc = restore(t);
    cr_assert(restore_rc == -ENOENT || (restore_rc == 0 && rc < 0), "step %zu", step);
    cr_assert(has_old_state(t, step));
    return restore_rc < 0;
}

Test(crash, a_power_cut_in_a_flushed_deletion_leaves_all_of_a_snapshot_or_none)
{
    break_at_every_call((struct trial){FLUSHES, POWER_CUT, false, delete_saved, is_gone_or_whole});
}

Test(crash, a_save_and_a_restore_are_durable_a_moment_later)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct test_broker *t = with_two_states(NULL);
        t->disk->lacks_sync_everything = seed % 2 == 0;
        memfs_reseed(t->disk, seed);
        cr_assert_eq(save(t), 0);
        test_broker_pass(t, TIDIER_SYNC_DELAY_MS);
        test_broker_power_cut(t);

        cr_assert_eq(try_restore(t, OTHER), 0);
        test_broker_pass(t, TIDIER_SYNC_DELAY_MS);
        test_broker_power_cut(t);
        cr_assert(has_old_state(t, seed));
        cr_assert_eq(restore(t), 0);
        cr_assert_not(has_old_state(t, seed));
        finish(t);
    }
}

Test(crash, files_are_copied_where_there_are_no_hard_links)
{
    bool has_refused = true;
    for (size_t step = 0; has_refused; step++) {
        struct test_broker *t = with_two_states(NULL);
        memfs_fail_once(t->disk, MEMFS_LINK, step, -EPERM);
        cr_assert_eq(save(t), 0);
        append(t, "small", 10);
        cr_assert_eq(restore(t), 0);
        has_refused = memfs_fault_was_hit(t->disk);
        cr_assert_not(has_old_state(t, step));
        finish(t);
    }
}
