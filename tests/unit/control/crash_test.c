/* Kills the broker at every call to the disk of a save and of a restore. */
#include <criterion/criterion.h>

#include "broker/control/control.h"
#include "broker/store.h"
#include "tests/integration/wire.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

enum { LARGE_RECORD_BYTES = SNAPSHOT_COPIED_BYTES + 1 };

static void produce(struct test_broker *t, const char *topic, size_t value_bytes)
{
    const struct produce_resp *resp =
        test_call(t, API_PRODUCE, WIRE_PRODUCE_VERSION,
                  wire_produce_req(topic, wire_batch(BATCH_OPTIONS_PLAIN, 1, value_bytes, 1)));
    cr_assert_eq(resp->topics.items[0].partitions.items[0].error, KAFKA_NONE);
}

/* -1 if there is no such topic. */
static int64_t end_of(struct test_broker *t, const char *topic)
{
    const struct fetch_resp *resp =
        test_call(t, API_FETCH, WIRE_FETCH_VERSION, wire_fetch_req(topic, 0, 1 << 20));
    const struct fetch_resp_partition *answer = &resp->topics.items[0].partitions.items[0];
    cr_assert(answer->error == KAFKA_NONE ? answer->records.size > 0
                                          : answer->error == KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    return answer->high_watermark;
}

static int save(struct test_broker *t)
{
    struct error error;
    return snapshots_save(&t->broker->control->snapshots, STR("s"), &error);
}

static int restore(struct test_broker *t)
{
    struct error error;
    char *path;
    int rc = snapshots_locate(&t->broker->control->snapshots, STR("s"), &path, &error);
    rc = rc < 0 ? rc : broker_restore(t->broker, path, &error);
    free(path);
    return rc;
}

static struct test_broker *with_a_snapshot_and_more(void)
{
    struct test_broker *t = test_broker_new("dev");
    test_create_topic(t, "large", 1);
    test_create_topic(t, "small", 1);
    produce(t, "large", LARGE_RECORD_BYTES);
    produce(t, "small", 10);
    cr_assert_eq(save(t), 0);

    test_create_topic(t, "late", 1);
    produce(t, "large", 10);
    produce(t, "small", 10);
    produce(t, "late", 10);
    return t;
}

static bool is_as_first_saved(struct test_broker *t, size_t step)
{
    int64_t end = end_of(t, "large");
    cr_assert(end == 1 || end == 2, "step %zu", step);
    cr_assert_eq(end_of(t, "small"), end, "step %zu", step);
    cr_assert_eq(end_of(t, "late"), end == 1 ? -1 : 1, "step %zu", step);
    cr_assert_not(memfs_exists(t->disk, TEST_BROKER_DIRECTORY "/set-aside"), "step %zu", step);
    return end == 1;
}

static void finish(struct test_broker *t)
{
    snapshots_close(&t->broker->control->snapshots);
    cr_assert_eq(memfs_count(t->disk, TEST_BROKER_DIRECTORY, ".bin"), 0);
    test_broker_free(t);
}

Test(crash, a_restore_leaves_the_old_state_or_the_new)
{
    size_t outcomes[2] = {0};
    bool was_killed = true;
    for (size_t step = 0; was_killed; step++) {
        struct test_broker *t = with_a_snapshot_and_more();
        memfs_stop_after(t->disk, step);
        int rc = restore(t);
        was_killed = memfs_fault_was_hit(t->disk);
        test_broker_crash(t);

        bool is_restored = is_as_first_saved(t, step);
        cr_assert(is_restored || rc < 0, "step %zu", step);
        outcomes[is_restored]++;
        cr_assert_eq(restore(t), 0, "step %zu", step);
        cr_assert(is_as_first_saved(t, step));
        finish(t);
    }
    cr_assert(outcomes[false] > 10 && outcomes[true] > 10);
}

Test(crash, a_save_leaves_the_old_snapshot_or_the_new_and_loses_nothing)
{
    size_t outcomes[2] = {0};
    bool was_killed = true;
    for (size_t step = 0; was_killed; step++) {
        struct test_broker *t = with_a_snapshot_and_more();
        memfs_stop_after(t->disk, step);
        int rc = save(t);
        was_killed = memfs_fault_was_hit(t->disk);
        test_broker_crash(t);

        cr_assert_not(is_as_first_saved(t, step));
        cr_assert_eq(restore(t), 0, "step %zu", step);
        bool is_old = is_as_first_saved(t, step);
        cr_assert(!is_old || rc < 0, "step %zu", step);
        outcomes[is_old]++;
        finish(t);
    }
    cr_assert(outcomes[true] > 10 && outcomes[false] > 1);
}

Test(crash, files_are_copied_where_there_are_no_hard_links)
{
    bool has_refused = true;
    for (size_t step = 0; has_refused; step++) {
        struct test_broker *t = with_a_snapshot_and_more();
        memfs_fail_once(t->disk, MEMFS_LINK, step, -EPERM);
        cr_assert_eq(save(t), 0);
        produce(t, "small", 10);
        cr_assert_eq(restore(t), 0);
        has_refused = memfs_fault_was_hit(t->disk);
        cr_assert_not(is_as_first_saved(t, step));
        finish(t);
    }
}
