/* tests/unit/storage/verify_test.c: the offline check finds every changed byte, and writes none. */
#include <errno.h>

#include "storage/offline/verify.h"
#include "tests/support/test_log.h"

struct noted {
    struct verification verification;
    struct error first;
};

static void note(struct verification *verification, const char *problem)
{
    if (verification->problems == 1) {
        error_format(&CONTAINER_OF(verification, struct noted, verification)->first, "%s", problem);
    }
}

static struct noted verify(struct test_log *t, const char *path)
{
    struct noted noted = {{&t->disk->fs, note}};
    size_t writes = t->disk->calls[MEMFS_WRITE];

    assert_ok(t, verify_directory(&noted.verification, path, &t->error));
    cr_assert_eq(t->disk->calls[MEMFS_WRITE], writes);
    return noted;
}

static struct test_log *stopped_log(void)
{
    struct test_log *t = test_log_new("dev", "index.interval.bytes=0");
    test_log_add(t, "a=0 b=1", .codec = CODEC_GZIP, .step_ms = 1);
    test_log_add(t, "c=2", .producer_id = 1, .transactional = true);
    test_log_pass(t, 5);
    test_log_end_transaction(t, 1, 0, false);
    test_log_roll(t);
    test_log_add(t, "d=4");
    assert_ok(t, test_log_stop(t));
    return t;
}

Test(verify, counts_what_a_sound_directory_or_folder_holds)
{
    static const char *const paths[] = {TEST_LOG_DIRECTORY, TEST_LOG_FOLDER};
    struct test_log *t = stopped_log();

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct verification v = verify(t, paths[i]).verification;
        cr_assert(v.partitions == 1 && v.segments == 2 && v.batches == 4 && v.records == 5);
        cr_assert_eq(v.problems, 0);
    }
    test_log_free(t);
}

static bool is_in_leader_epoch(const struct buffer *log, size_t at)
{
    struct bytes rest = buffer_bytes(log);
    for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
        size_t start = (size_t)(batch.bytes.data - log->data);
        if (at >= start + BATCH_AT_LEADER_EPOCH && at < start + BATCH_AT_MAGIC) {
            return true;
        }
    }
    return false;
}

Test(verify, names_the_file_of_any_changed_byte_any_cut_and_any_loss)
{
    static const char *const suffixes[] = {".log", ".index", ".timeindex", ".txnindex"};

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct test_log *t = stopped_log();
        struct buffer *file = test_log_file(t, 0, suffixes[i]);
        const char *path = test_log_path(t, 0, suffixes[i]);
        size_t size = file->size;

        for (size_t at = 0; at < size; at++) {
            if (i > 0 || !is_in_leader_epoch(file, at)) { /* No checksum covers that. */
                file->data[at] ^= 4;
                struct noted noted = verify(t, TEST_LOG_DIRECTORY);
                cr_assert_not_null(strstr(noted.first.message, path), "%s at %zu", path, at);
                file->data[at] ^= 4;
            }
            file->size = at;
            cr_assert_gt(verify(t, TEST_LOG_DIRECTORY).verification.problems, 0);
            file->size = size;
        }
        memfs_erase(t->disk, path);
        cr_assert_gt(verify(t, TEST_LOG_DIRECTORY).verification.problems, 0);
        test_log_free(t);
    }
}

Test(verify, reports_a_damaged_checkpoint)
{
    struct test_log *t = stopped_log();
    memfs_contents(t->disk, TEST_LOG_FOLDER "/klamm.checkpoint")->data[2] ^= 1;
    struct noted noted = verify(t, TEST_LOG_DIRECTORY);
    cr_assert_str_eq(noted.first.message, TEST_LOG_FOLDER "/klamm.checkpoint is damaged");
    cr_assert_eq(noted.verification.records, 5);
    test_log_free(t);
}

Test(verify, without_a_checkpoint_accepts_kafkas_padding_and_still_checks_the_indexes)
{
    static const char *const suffixes[] = {".log", ".index", ".timeindex"};
    struct test_log *t = stopped_log();

    memfs_erase(t->disk, TEST_LOG_FOLDER "/klamm.checkpoint");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        memset(buffer_extend(test_log_file(t, 0, suffixes[i]), 240), 0, 240);
    }
    cr_assert_eq(verify(t, TEST_LOG_DIRECTORY).verification.problems, 0);

    test_log_file(t, 0, ".index")->data[15] ^= 1;
    test_log_file(t, 0, ".timeindex")->data[7] ^= 1;
    test_log_file(t, 0, ".txnindex")->data[9] ^= 2;
    struct noted noted = verify(t, TEST_LOG_DIRECTORY);
    cr_assert_eq(noted.verification.problems, 3);
    cr_assert_not_null(strstr(noted.first.message, "0.index is damaged at position 8"));
    test_log_free(t);
}

Test(verify, refuses_a_newer_format_and_a_directory_without_logs)
{
    struct test_log *t = stopped_log();
    struct verification verification = {&t->disk->fs, note};

    memfs_put(t->disk, "/data/klamm.format", BYTES("klamm data directory, format 2\n"));
    cr_assert_eq(verify_directory(&verification, "/data", &t->error), -ENOTSUP);
    cr_assert_eq(verify_directory(&verification, "/", &t->error), -ENOENT);
    test_log_free(t);
}
