/* The files of a log, edited at rest and then verified, loaded and used. The log may lose records
 * or refuse to load, but what it serves has sound checksums and rising offsets. */
#include "protocol/records/crc32c.h"
#include "storage/offline/verify.h"
#include "tests/fuzz/checksums.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/test_log.h"

enum { MAX_EDITS = 12, CRC_BYTES = 4 };
enum edit { OVERWRITE, OVERWRITE_AND_SIGN, CUT, EXTEND, ERASE, COPY, EDIT_COUNT };

/* Has a compacted segment, an aborted and an open transaction, and a tail past the checkpoint. */
static struct test_log *write_log(bool stops_cleanly)
{
    struct test_log *t = test_log_new("dev", "cleanup.policy=compact,delete", "segment.bytes=1024",
                                      "index.interval.bytes=50");
    test_log_add(t, "a=0 b=1");
    test_log_add(t, "a=2 c", .codec = CODEC_SNAPPY, .producer_id = 1);
    ASSERT(test_log_compact(t) == 0);
    test_log_add(t, "d=4", .producer_id = 2, .transactional = true);
    test_log_end_transaction(t, 2, 0, false);
    test_log_add(t, "e=6", .producer_id = 3, .transactional = true);
    log_advance_start(t->log, 1);
    ASSERT(test_log_sync(t) == 0);
    test_log_add(t, "f=7", .step_ms = 1);
    test_log_roll(t);
    test_log_add(t, "g=8");
    test_log_add(t, "h=9");
    if (stops_cleanly) {
        ASSERT(test_log_stop(t) == 0);
    } else {
        test_log_kill(t);
    }
    return t;
}

static void sign(struct buffer *file, bool is_checkpoint)
{
    if (!is_checkpoint) {
        checksums_repair(file);
    } else if (file->size >= CRC_BYTES) {
        size_t size = file->size - CRC_BYTES;
        store_be32(file->data + size, (int32_t)crc32c(bytes_slice(buffer_bytes(file), 0, size)));
    }
}

static void copy_under_new_name(struct test_log *t, const struct buffer *file, struct bytes *input)
{
    static const char *const suffixes[] = {".log",   ".index",         ".timeindex",    ".txnindex",
                                           ".start", ".3.log.cleaned", ".2.log.deleted"};
    uint8_t choice = take_byte(input);
    int64_t base_offset = choice < 250 ? choice % 16 : INT64_MAX - (255 - choice);
    struct bytes contents = bytes_clone(buffer_bytes(file));

    memfs_put(t->disk, test_log_path(t, base_offset, TAKE_ONE_OF(input, suffixes)), contents);
    bytes_free(&contents);
}

static void edit_file(struct test_log *t, const char *path, struct bytes *input)
{
    struct buffer *file = memfs_contents(t->disk, path);
    enum edit edit = take_byte(input) % EDIT_COUNT;
    size_t at = take_byte(input);
    at = (at << 8 | take_byte(input)) % (file->size + 1);
    struct bytes bytes = take_bytes(input, take_byte(input));

    if (edit == ERASE) {
        memfs_erase(t->disk, path);
    } else if (edit == COPY) {
        copy_under_new_name(t, file, &bytes);
    } else if (edit == CUT) {
        file->size = at;
    } else if (edit == EXTEND) {
        buffer_append(file, bytes.data, bytes.size);
    } else if (at < file->size) {
        memcpy(file->data + at, bytes.data, MIN(bytes.size, file->size - at));
    }
    if (edit == OVERWRITE_AND_SIGN) {
        sign(file, str_has_suffix(str_from(path), STR(".checkpoint")));
    }
}

static void edit_files(struct test_log *t, struct bytes input)
{
    for (int edits = 0; edits < MAX_EDITS && input.size > 0; edits++) {
        struct fs_names names;
        ASSERT(fs_list(&t->disk->fs, TEST_LOG_FOLDER, &names, &t->error) == 0);
        if (names.count > 0) {
            char *path =
                xformat(TEST_LOG_FOLDER "/%s", names.items[take_byte(&input) % names.count]);
            edit_file(t, path, &input);
            free(path);
        }
        fs_names_fini(&names);
    }
}

static void read_all(struct test_log *t)
{
    struct log_aborted_list aborted = {0};
    struct buffer batches = {0};
    struct log_match match;
    struct batch batch;
    int64_t next_offset = 0;

    if (test_log_read(t, log_start_offset(t->log), 100, &batches) == 0) {
        struct bytes rest = buffer_bytes(&batches);
        while (batch_next(&rest, &batch) == BATCH_OK) {
            ASSERT(batch_crc_is_valid(&batch) && batch.header.base_offset >= next_offset);
            next_offset = batch_last_offset(&batch.header) + 1;
        }
        ASSERT(rest.size == 0 && next_offset <= log_end_offset(t->log));
    }
    log_collect_aborted(t->log, 0, log_end_offset(t->log), &aborted);
    (void)log_find_time(t->log, 0, &match, &t->error);
    (void)log_find_max_timestamp(t->log, &match, &t->error);
    VEC_FINI(&aborted);
    buffer_fini(&batches);
}

static void ignore_problem(struct verification *verification, const char *problem)
{
    (void)verification;
    ASSERT(problem[0] != '\0');
}

void fuzz_one(struct bytes input)
{
    struct test_log *t = write_log(take_byte(&input) % 2 == 0);
    struct verification verification = {&t->disk->fs, ignore_problem};

    edit_files(t, input);
    ASSERT(verify_directory(&verification, TEST_LOG_DIRECTORY, &t->error) == 0);
    for (int round = 0; round < 2 && test_log_start(t) == 0; round++) {
        read_all(t);
        if (log_is_usable(t->log) && test_log_stage(t, "a=new") == KAFKA_NONE) {
            (void)test_log_commit(t);
        }
        (void)test_log_compact(t);
        test_log_pass(t, 1000);
        test_log_kill(t);
    }
    test_log_free(t);
}

void fuzz_write_seeds(void)
{
    enum { FILES = 16 };
    struct buffer seed = {0};

    for (unsigned i = 0; i < 2 * FILES * EDIT_COUNT; i++) {
        const uint8_t edit[] = {i % 2, i / 2 % FILES, i / 2 / FILES, 0, i % 80, 2, 1, i % 7};
        buffer_append(&seed, edit, sizeof edit);
        fuzz_seed(&seed);
    }
}
