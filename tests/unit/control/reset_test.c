/* A reset of a broker that started on data: what it brings back, and what it costs. */
#include <criterion/criterion.h>

#include "broker/cluster/cluster.h"
#include "protocol/messages/all.h"
#include "storage/log.h"
#include "tests/unit/control/disk.h"

enum { HOUR_MS = 3600000 };

static void fill(struct test_broker *t, const char *topic)
{
    for (int i = 0; i < 3; i++) {
        append(t, topic, LARGE_RECORD_BYTES);
    }
}

static void reset(struct test_broker *t)
{
    cr_assert_eq(try_restore(t, THE_START), 0);
    test_broker_pass(t, 0);
}

static struct topic *topic_named(const struct test_broker *t, const char *name)
{
    return cluster_topic(t->broker->store->cluster, str_from(name));
}

static void delete_first_record(struct test_broker *t, const char *name)
{
    struct delete_records_req_partition partition = {.index = 0, .offset = 1};
    struct delete_records_req_topic topic = {str_from(name), {&partition, 1}};
    test_call(t, API_DELETE_RECORDS, 2, &(struct delete_records_req){.topics = {&topic, 1}});
}

/* In sealed segments, retention and compaction need no roll first. */
static void expect_every_change_undone(bool is_sealed)
{
    static const char *const topics[] = {"grown", "trimmed", "deleted", "expired", "compacted"};
    struct test_broker *t = test_broker_new("dev");
    for (size_t i = 0; i < 3; i++) {
        test_create_topic(t, topics[i], 1);
    }
    test_create_topic(t, "expired", 1, "retention.ms=1800000",
                      "message.timestamp.type=LogAppendTime");
    test_create_topic(t, "compacted", 1, "cleanup.policy=compact", "segment.ms=1800000",
                      "min.compaction.lag.ms=1800000", "message.timestamp.type=LogAppendTime");
    test_create_topic(t, "empty", 1);
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        fill(t, topics[i]);
    }
    cr_assert(!is_sealed || try_save(t, STR("rolls")) == 0);
    start_again(t);

    for (int round = 0; round < 3; round++) {
        append(t, "grown", 10);
        append(t, "empty", 10);
        delete_first_record(t, "trimmed");
        cr_assert_eq(topic_delete(topic_named(t, "deleted")), KAFKA_NONE);
        test_create_topic(t, "deleted", 1);
        append(t, "deleted", 10);
        clock_advance(t->broker->runtime->clock, HOUR_MS);
        test_broker_pass(t, 1000);
        static const int64_t changed[] = {4, 2, 1, 0, 1};
        for (size_t i = 0; i < COUNT_OF(topics); i++) {
            cr_assert_eq(records_in(t, topics[i]), changed[i], "%s", topics[i]);
        }

        reset(t);
        for (size_t i = 0; i < COUNT_OF(topics); i++) {
            cr_assert_eq(records_in(t, topics[i]), 3, "%s, round %d", topics[i], round);
        }
        cr_assert_eq(records_in(t, "empty"), 0);
    }
    finish(t);
}

Test(reset, undoes_every_kind_of_change_again_and_again)
{
    expect_every_change_undone(false);
    expect_every_change_undone(true);
}

Test(reset, comes_back_from_a_restored_snapshot)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "orders", 1);
    append(t, "orders", 10);
    cr_assert_eq(try_save(t, STR("one")), 0);
    fill(t, "orders");
    start_again(t);

    cr_assert_eq(try_restore(t, STR("one")), 0);
    cr_assert_eq(records_in(t, "orders"), 1);
    reset(t);
    cr_assert_eq(records_in(t, "orders"), 4);
    finish(t);
}

Test(reset, comes_back_to_what_recovery_found)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "busy", 1);
    test_create_topic(t, "idle", 1);
    fill(t, "busy");
    fill(t, "idle");
    test_broker_crash(t);
    snapshots_keep_start(snapshots_of(t));

    append(t, "busy", 10);
    reset(t);
    test_broker_power_cut(t);
    cr_assert(records_in(t, "busy") == 3 && records_in(t, "idle") == 3);
    finish(t);
}

Test(reset, a_log_is_kept_whole_while_a_worker_writes_its_indexes)
{
    struct test_broker *t = test_broker_new("dev");
    int32_t interval_ms = t->config->log_flush_offset_checkpoint_interval_ms;
    struct log *log = topic_partition(test_create_topic(t, "orders", 1), 0)->log;
    fill(t, "orders");
    test_broker_pass(t, interval_ms);
    fill(t, "orders");
    snapshots_keep_start(snapshots_of(t));

    t->simulation.elapsed_ms += interval_ms;
    scheduler_run_due(&t->simulation.scheduler);
    cr_assert_not(list_is_empty(&t->simulation.queued));
    log_advance_start(log, 1);
    test_broker_pass(t, 0);

    reset(t);
    cr_assert_eq(records_in(t, "orders"), 6);
    cr_assert_not(simulation_logged(&t->simulation, "rebuilt"));
    finish(t);
}

/* Of a start, a write and a reset. */
static size_t disk_calls_with(int idle_topics)
{
    struct test_broker *t = test_broker_new("dev");
    for (int i = 0; i <= idle_topics; i++) {
        const char *name = arena_format(&t->arena, "topic%d", i).data;
        test_create_topic(t, name, 1);
        append(t, name, 10);
    }
    test_broker_restart(t);

    const size_t *calls = t->disk->calls;
    size_t before = calls[MEMFS_ANY_CALL] - calls[MEMFS_READ];
    snapshots_keep_start(snapshots_of(t));
    append(t, "topic0", 10);
    reset(t);
    size_t count = calls[MEMFS_ANY_CALL] - calls[MEMFS_READ] - before;

    cr_assert(records_in(t, "topic0") == 1 && records_in(t, "topic1") == 1);
    finish(t);
    return count;
}

Test(reset, does_not_touch_the_partitions_that_have_not_changed)
{
    cr_assert_eq(disk_calls_with(150), disk_calls_with(1));
}

Test(reset, a_write_goes_on_when_the_start_cannot_be_kept_and_then_a_reset_is_refused)
{
    size_t refusals = 0;
    bool was_hit = true;
    for (size_t step = 0; was_hit; step++) {
        struct test_broker *t = test_broker_new("dev");
        test_create_topic(t, "orders", 1);
        fill(t, "orders");
        start_again(t);

        memfs_fail_once(t->disk, MEMFS_ANY_CALL, step, -EIO);
        bool is_written = try_append(t, "orders", 10) == KAFKA_NONE;
        was_hit = memfs_fault_was_hit(t->disk);
        memfs_heal(t->disk);

        struct error error;
        bool is_refused = broker_restore(t->broker, THE_START, &error) < 0;
        cr_assert(!is_refused || (is_written && strstr(error.message, "cannot be reset")),
                  "step %zu: %s", step, error.message);
        cr_assert_eq(records_in(t, "orders"), is_refused ? 4 : 3, "step %zu", step);
        refusals += is_refused;
        finish(t);
    }
    cr_assert_gt(refusals, 10);
}

Test(reset, a_full_disk_gets_back_what_only_the_start_holds)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "old", 1, "file.delete.delay.ms=0");
    test_create_topic(t, "new", 1);
    fill(t, "old");
    start_again(t);
    cr_assert_eq(topic_delete(topic_named(t, "old")), KAFKA_NONE);
    test_broker_pass(t, 1000);

    t->disk->capacity_bytes = memfs_used_bytes(t->disk) + LARGE_RECORD_BYTES / 2;
    cr_assert_eq(try_append(t, "new", LARGE_RECORD_BYTES), KAFKA_STORAGE_ERROR);
    fill(t, "new");
    struct error error;
    cr_assert_eq(broker_restore(t->broker, THE_START, &error), -ENOENT);
    cr_assert(strstr(error.message, "the disk ran full"), "%s", error.message);
    finish(t);
}
