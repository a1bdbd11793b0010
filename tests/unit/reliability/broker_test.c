/* tests/unit/reliability/broker_test.c: a whole broker, with a failure at every call of a script.
 */
#include <criterion/criterion.h>
#include <errno.h>

#include "tests/support/memfs.h"
#include "tests/support/seeds.h"
#include "tests/unit/reliability/script.h"

#define FLUSH_ALL "log.flush.interval.messages=1"
#define FLUSH_NOTHING "log.flush.interval.messages=9223372036854775807"

enum { MAX_STEPS = 32, SETTLE_MS = SCRIPT_TRANSACTION_TIMEOUT_MS + 2000 };

struct trial {
    struct test_broker *t;
    size_t call;
    size_t acknowledged;           /* Steps. */
    const char *states[MAX_STEPS]; /* After each number of steps, where nothing fails. */
};

#define trial_assert(trial, condition, format, ...)                                  \
    cr_assert(condition, "call %zu, after %zu steps: " format "\n%s", (trial)->call, \
              (trial)->acknowledged, __VA_ARGS__, buffer_text(&(trial)->t->simulation.logged))

/* Breaks the disk at each call in turn, until the script ends before that call. */
static void break_every_call(const char *setting, void (*arm)(struct memfs *, size_t skipped),
                             void (*aftermath)(struct trial *))
{
    struct test_broker *reference = test_broker_new("dev", setting);
    struct trial trial = {.states = {""}};
    size_t runs = 0;

    for (size_t step = 0; step < script_step_count; step++) {
        cr_assert(script_run_step(reference, step), "step %zu", step);
        trial.states[step + 1] = script_state(reference);
        cr_assert_str_neq(trial.states[step + 1], trial.states[step]);
    }
    for (uint64_t seed = 0; seed < seed_count(2); seed++) {
        bool was_hit = true;
        for (trial.call = 0; was_hit; trial.call++, runs++) {
            struct test_broker *t = trial.t = test_broker_new("dev", setting);
            memfs_reseed(t->disk, seed << 32 | trial.call);
            arm(t->disk, trial.call);
            trial.acknowledged = 0;
            while (trial.acknowledged < script_step_count && !memfs_fault_was_hit(t->disk) &&
                   script_run_step(t, trial.acknowledged)) {
                trial.acknowledged++;
            }
            was_hit = memfs_fault_was_hit(t->disk);
            trial_assert(&trial, was_hit || trial.acknowledged == script_step_count, "%s",
                         "a step failed without cause");
            aftermath(&trial);
            test_broker_free(t);
        }
    }
    cr_log_info("%zu runs", runs);
    test_broker_free(reference);
}

/* The step that was under way has had all of its effect or none, and the rest can follow. */
static void expect_all_that_was_acknowledged(struct trial *trial)
{
    test_broker_pass(trial->t, SETTLE_MS);
    const char *state = script_state(trial->t);
    size_t step = trial->acknowledged;

    step += step < script_step_count && strcmp(state, trial->states[step + 1]) == 0;
    trial_assert(trial, strcmp(state, trial->states[step]) == 0, "\n%s, not\n%s", state,
                 trial->states[step]);
    for (; step < script_step_count; step++) {
        trial_assert(trial, script_run_step(trial->t, step), "step %zu fails afterwards", step);
        state = script_state(trial->t);
        trial_assert(trial, strcmp(state, trial->states[step + 1]) == 0, "later\n%s, not\n%s",
                     state, trial->states[step + 1]);
    }
}

static void kill_process(struct trial *trial)
{
    test_broker_crash(trial->t);
    expect_all_that_was_acknowledged(trial);
}

Test(broker, a_kill_at_any_call_loses_nothing_acknowledged)
{
    break_every_call(FLUSH_NOTHING, memfs_stop_after, kill_process);
}

static void cut_power(struct trial *trial)
{
    test_broker_power_cut(trial->t);
    expect_all_that_was_acknowledged(trial);
}

Test(broker, nor_does_a_power_cut_if_every_write_is_flushed)
{
    break_every_call(FLUSH_ALL, memfs_stop_after, cut_power);
}

static void cut_power_and_go_on(struct trial *trial)
{
    static const char *const topics[] = {"events", "table", "left", "right"};
    struct test_broker *t = trial->t;

    test_broker_power_cut(t);
    test_broker_pass(t, SETTLE_MS);
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        enum kafka_error code = script_create(t, topics[i]);
        trial_assert(trial, code == KAFKA_TOPIC_ALREADY_EXISTS || code == KAFKA_NONE, "%s: %s",
                     topics[i], kafka_error_name(code));
        trial_assert(trial, code != KAFKA_NONE || script_records(t, topics[i])[0] == '\0',
                     "the new %s has records", topics[i]);
        cr_assert_eq(script_produce(t, topics[i], "z=plain"), KAFKA_NONE);
    }
    cr_assert_eq(script_transact(t, "z=transacted"), KAFKA_NONE);
    const char *state = script_state(t);
    trial_assert(trial,
                 str_has_suffix(str_from(state), STR(" z=plain z=transacted]")) &&
                     strstr(state, " z=plain z=transacted][right") != NULL,
                 "%s is blocked", state);
    trial_assert(trial, !simulation_logged(&t->simulation, "may be missing"), "%s",
                 "a segment is not as its checkpoint says");
}

Test(broker, without_flushes_a_power_cut_at_any_call_leaves_every_partition_usable)
{
    break_every_call(FLUSH_NOTHING, memfs_stop_after, cut_power_and_go_on);
}

static void fail_once(struct memfs *disk, size_t skipped)
{
    memfs_fail_once(disk, MEMFS_ANY_CALL, skipped, skipped % 2 == 0 ? -EIO : -ENOSPC);
}

static void go_on(struct trial *trial)
{
    memfs_heal(trial->t->disk);
    if (simulation_logged(&trial->t->simulation, "is offline")) {
        test_broker_crash(trial->t);
    }
    expect_all_that_was_acknowledged(trial);
}

Test(broker, any_one_call_may_fail)
{
    break_every_call(FLUSH_NOTHING, fail_once, go_on);
}

static void go_on_and_cut_power(struct trial *trial)
{
    go_on(trial);
    trial->acknowledged = script_step_count;
    cut_power(trial);
}

Test(broker, any_one_call_may_fail_and_what_is_acknowledged_afterwards_is_durable)
{
    break_every_call(FLUSH_ALL, fail_once, go_on_and_cut_power);
}

Test(broker, a_full_disk_refuses_writes_serves_reads_and_recovers_with_room)
{
    struct test_broker *t = test_broker_new("dev");
    cr_assert_eq(script_create(t, "events"), KAFKA_NONE);
    cr_assert_eq(script_produce(t, "events", "a=1"), KAFKA_NONE);
    cr_assert_eq(script_commit_offset(t, "events", 1), KAFKA_NONE);
    const char *before = script_state(t);

    int64_t used_bytes = memfs_used_bytes(t->disk);
    t->disk->capacity_bytes = used_bytes + 50;
    for (int round = 0; round < 2; round++) {
        cr_assert_eq(script_produce(t, "events", "b=2"), KAFKA_STORAGE_ERROR);
        cr_assert_eq(script_create(t, "table"), KAFKA_STORAGE_ERROR);
        cr_assert_eq(script_commit_offset(t, "events", 2), KAFKA_NOT_COORDINATOR);
        cr_assert_eq(memfs_used_bytes(t->disk), used_bytes, "a part of a batch is left");
        cr_assert_str_eq(script_state(t), before);
        test_broker_crash(t);
        used_bytes = memfs_used_bytes(t->disk);
    }
    t->disk->capacity_bytes = INT64_MAX;
    cr_assert_eq(script_produce(t, "events", "c=3"), KAFKA_NONE);
    cr_assert_str_eq(script_records(t, "events"), " a=1 c=3");
    test_broker_free(t);
}

Test(broker, a_failed_fsync_is_a_storage_error_and_takes_only_that_log_offline)
{
    struct test_broker *t = test_broker_new("dev", FLUSH_ALL);
    cr_assert_eq(script_create(t, "events"), KAFKA_NONE);
    cr_assert_eq(script_create(t, "table"), KAFKA_NONE);
    cr_assert_eq(script_produce(t, "events", "a=1"), KAFKA_NONE);

    memfs_fail_once(t->disk, MEMFS_SYNC, 0, -EIO);
    cr_assert_eq(script_produce(t, "events", "b=2"), KAFKA_STORAGE_ERROR);
    cr_assert_eq(script_produce(t, "events", "c=3"), KAFKA_STORAGE_ERROR);
    cr_assert_eq(script_produce(t, "table", "k=1"), KAFKA_NONE);

    /* The system still shows the record that it failed to write. */
    test_broker_crash(t);
    cr_assert_eq(script_produce(t, "events", "d=4"), KAFKA_NONE);
    test_broker_power_cut(t);
    cr_assert_str_eq(script_records(t, "events"), " a=1 b=2 d=4");
    test_broker_free(t);
}

Test(broker, eight_descriptors_are_enough_for_the_whole_script)
{
    static const char *const settings[] = {FLUSH_NOTHING, FLUSH_ALL};

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct test_broker *t = test_broker_new("dev", settings[i]);
        t->disk->max_open_files = 8;
        for (size_t step = 0; step < script_step_count; step++) {
            cr_assert(script_run_step(t, step), "step %zu: %s", step,
                      buffer_text(&t->simulation.logged));
            (void)script_state(t);
        }
        test_broker_restart(t);
        cr_assert_str_eq(script_records(t, "right"), " t=1 u=2");
        test_broker_free(t);
    }
}
