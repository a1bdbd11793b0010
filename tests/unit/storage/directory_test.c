/* tests/unit/storage/directory_test.c: whose a data directory is, and whose each folder in it. */
#include <errno.h>

#include "tests/support/test_log.h"

#define SET_ASIDE TEST_LOG_DIRECTORY "/set-aside"

static void expect_refusal(struct test_log *t, const char *path, int rc, const char *words)
{
    struct storage *storage;
    size_t names = memfs_count(t->disk, path, "");
    size_t writes = t->disk->calls[MEMFS_WRITE];

    cr_assert_eq(
        storage_open(&t->disk->fs, &t->simulation.runtime, t->broker, path, &storage, &t->error),
        rc);
    cr_assert_not_null(strstr(t->error.message, words), "%s", t->error.message);
    cr_assert(memfs_count(t->disk, path, "") == names && t->disk->calls[MEMFS_WRITE] == writes);
}

Test(directory, one_in_use_a_newer_one_and_kafkas_are_refused_untouched)
{
    struct test_log *t = test_log_new("dev");
    expect_refusal(t, TEST_LOG_DIRECTORY, -EBUSY, "another broker is using /data");

    memfs_put(t->disk, "/newer/klamm.format", BYTES("klamm data directory, format 2\n"));
    memfs_put(t->disk, "/newer/klamm.clean", BYTES(""));
    expect_refusal(t, "/newer", -ENOTSUP, "has format 2");

    memfs_put(t->disk, "/odd/klamm.format", BYTES("something else"));
    expect_refusal(t, "/odd", -ENOTSUP, "names no format");

    memfs_put(t->disk, "/kafka/meta.properties", BYTES("version=1\n"));
    expect_refusal(t, "/kafka", -ENOTSUP, "belongs to Apache Kafka");
    test_log_free(t);
}

Test(directory, a_format_file_that_a_crash_has_torn_is_written_again)
{
    const struct bytes remains[] = {BYTES(""), BYTES("klamm da"), BYTES("\0\0\0\0\0")};
    for (size_t i = 0; i < COUNT_OF(remains); i++) {
        struct test_log *t = test_log_new("dev");
        test_log_kill(t);
        memfs_put(t->disk, TEST_LOG_DIRECTORY "/klamm.format", remains[i]);
        assert_ok(t, test_log_start(t));
        cr_assert_eq(storage_read_format(&t->disk->fs, TEST_LOG_DIRECTORY, &t->error), 1);
        test_log_free(t);
    }
}

Test(directory, a_deleted_folder_frees_its_name_at_once_and_its_space_after_the_delay)
{
    struct test_log *t = test_log_new("dev", "file.delete.delay.ms=5000");
    test_log_add(t, "a=1");
    log_delete(t->log);
    cr_assert_not(memfs_exists(t->disk, TEST_LOG_FOLDER));
    test_log_pass(t, 4999);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_DIRECTORY, "-delete"), 1);
    test_log_pass(t, 1);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_DIRECTORY, "-delete"), 0);
    test_log_free(t);
}

Test(directory, a_deletion_that_a_crash_interrupts_is_finished_at_the_next_start)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    log_delete(t->log);
    test_log_crash(t);
    cr_assert_eq(memfs_count(t->disk, TEST_LOG_DIRECTORY, "-delete"), 0);
    cr_assert_str_eq(test_log_text(t), "");
    test_log_free(t);
}

static bool is_topic_nine(void *context, struct uuid topic_id)
{
    (void)context;
    return topic_id.bytes[0] == 9;
}

Test(directory, a_folder_without_a_topic_is_set_aside_unless_that_is_known_to_be_deleted)
{
    struct test_log *t = test_log_new("dev");
    memfs_put(t->disk, "/data/gone-0/partition.metadata",
              BYTES("version: 0\ntopic_id: CQAAAAAAAAAAAAAAAAAAAA"));
    memfs_put(t->disk, "/data/stray-3/00000000000000000000.log", BYTES("precious"));
    memfs_put(t->disk, "/data/lost+found/file", BYTES(""));
    memfs_put(t->disk, "/data/notes-1", BYTES(""));

    assert_ok(t, storage_reconcile(t->storage, (struct deleted_topics){is_topic_nine}, &t->error));
    test_log_pass(t, 0);
    cr_assert_not(memfs_exists(t->disk, "/data/gone-0"));
    cr_assert_eq(memfs_count(t->disk, SET_ASIDE, ""), 1);
    cr_assert(memfs_exists(t->disk, SET_ASIDE "/stray-3.folder/00000000000000000000.log"));
    cr_assert(simulation_logged(&t->simulation, "/data/stray-3 belongs to no topic"));
    cr_assert(memfs_exists(t->disk, "/data/lost+found") && memfs_exists(t->disk, "/data/notes-1"));
    test_log_free(t);
}

Test(directory, a_new_topic_never_gets_the_records_of_an_earlier_one_with_its_name)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    assert_ok(t, test_log_stop(t));
    memfs_put(t->disk, TEST_LOG_FOLDER "/partition.metadata",
              BYTES("version: 0\ntopic_id: CQAAAAAAAAAAAAAAAAAAAA"));
    assert_ok(t, test_log_start(t));
    cr_assert_str_eq(test_log_text(t), "");
    cr_assert(memfs_exists(t->disk, SET_ASIDE "/orders-0.folder"));
    test_log_free(t);
}

Test(directory, a_folder_that_lost_its_topic_id_is_kept_only_if_it_was_ever_synced)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    test_log_kill(t);
    memfs_put(t->disk, TEST_LOG_FOLDER "/partition.metadata", BYTES(""));
    assert_ok(t, test_log_start(t));
    cr_assert_str_eq(test_log_text(t), "");
    cr_assert(memfs_exists(t->disk, SET_ASIDE "/orders-0.folder"));

    test_log_add(t, "b=2");
    test_log_restart(t);
    memfs_erase(t->disk, TEST_LOG_FOLDER "/partition.metadata");
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "0:b=2");
    test_log_free(t);
}

Test(directory, a_file_with_a_second_name_is_never_written)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    assert_ok(t, test_log_stop(t));
    assert_ok(t, fs_link(&t->disk->fs, test_log_path(t, 0, ".log"), "/copy", &t->error));
    assert_ok(t, test_log_start(t));
    test_log_add(t, "b=2");
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=2");
    cr_assert_eq(memfs_contents(t->disk, "/copy")->size, 70);
    test_log_free(t);
}
