/* tests/unit/reliability/log_test.c: one log against its model, with every kind of failure. */
#include <errno.h>

#include "tests/support/seeds.h"
#include "tests/unit/reliability/model.h"

static void recover(struct model *model, enum model_ending ending)
{
    model_stop(model, ending);
    model_start(model);
    model_check(model);
}

Test(log_model, random_use_and_restarts_agree_with_a_list_of_records)
{
    for (uint64_t seed = 0; seed < seed_count(60); seed++) {
        struct model model;
        model_init(&model, seed);
        for (int step = 1; step <= 400; step++) {
            model_step(&model);
            if (step % 5 == 0) {
                model_check(&model);
            }
            if (random_below(&model.random, 25) == 0) {
                recover(&model, (enum model_ending)random_below(&model.random, 3));
            }
        }
        if (model.t->config.cleanup_compact) {
            model_check_compaction(&model);
        }
        model_check_files(&model);
        model_fini(&model);
    }
}

/* Breaks the disk at each call of a run in turn, until a run ends before that call. */
static void break_every_call(void (*arm)(struct memfs *disk, size_t skipped),
                             void (*aftermath)(struct model *model))
{
    enum { STEPS = 60, STEPS_AFTERWARDS = 8 };
    size_t runs = 0;

    for (uint64_t seed = 0; seed < seed_count(6); seed++) {
        for (size_t call = 0, was_hit = true; was_hit; call++, runs++) {
            struct model model;
            model_init(&model, seed);
            memfs_reseed(model.t->disk, call);
            arm(model.t->disk, call);
            for (int step = 0; step < STEPS && !memfs_fault_was_hit(model.t->disk); step++) {
                model_step(&model);
            }
            was_hit = memfs_fault_was_hit(model.t->disk);

            aftermath(&model);
            for (int step = 0; step < STEPS_AFTERWARDS; step++) {
                model_step(&model);
            }
            recover(&model, MODEL_POWER_CUT);
            model_check_files(&model);
            model_fini(&model);
        }
    }
    cr_log_info("%zu runs", runs);
}

static void cut_power(struct model *model)
{
    recover(model, MODEL_POWER_CUT);
}

Test(log_model, a_power_cut_at_any_call_keeps_a_prefix_with_all_that_was_synced)
{
    break_every_call(memfs_stop_after, cut_power);
}

static void kill_process(struct model *model)
{
    recover(model, MODEL_KILL);
}

Test(log_model, a_kill_at_any_call_loses_nothing_that_was_committed)
{
    break_every_call(memfs_stop_after, kill_process);
}

static void kill_and_cut_power_during_recovery(struct model *model)
{
    struct memfs *disk = model->t->disk;

    model_stop(model, MODEL_KILL);
    memfs_stop_after(disk, (size_t)disk->calls[MEMFS_ANY_CALL] % 61);
    model_start(model);
    test_log_pass(model->t, 0);
    recover(model, MODEL_POWER_CUT);
}

Test(log_model, a_power_cut_during_the_recovery_from_a_kill_does_no_more_harm)
{
    break_every_call(memfs_stop_after, kill_and_cut_power_during_recovery);
}

static void fail_with_eio(struct memfs *disk, size_t skipped)
{
    memfs_fail_once(disk, MEMFS_ANY_CALL, skipped, -EIO);
}

static void fail_with_enospc(struct memfs *disk, size_t skipped)
{
    memfs_fail_once(disk, MEMFS_ANY_CALL, skipped, -ENOSPC);
}

static void go_on(struct model *model)
{
    memfs_heal(model->t->disk);
    if (model_is_usable(model)) {
        model_check(model);
        test_log_pass(model->t, 0);
    }
    if (!model_is_usable(model)) {
        recover(model, MODEL_CLEAN_STOP);
    }
}

Test(log_model, any_one_call_may_fail)
{
    break_every_call(fail_with_eio, go_on);
}

Test(log_model, any_one_call_may_find_the_disk_full)
{
    break_every_call(fail_with_enospc, go_on);
}
