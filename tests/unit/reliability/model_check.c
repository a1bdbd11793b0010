/* tests/unit/reliability/model_check.c: compares what a log serves with the list of its records. */
#include "tests/unit/reliability/model.h"

#include "storage/offline/verify.h"

enum fate { FATE_VISIBLE, FATE_OPEN, FATE_ABORTED };

/* For each offset. */
struct finding {
    enum fate fate;
    bool is_present;
    bool is_hidden; /* From a read_committed consumer. */
};

static int64_t number_in(struct bytes text)
{
    int64_t number;
    return str_to_int64(bytes_str(text), &number) ? number : -1;
}

static void work_out_fates(const struct model *model, struct finding *findings)
{
    enum fate fates[MODEL_PRODUCERS + 1] = {FATE_VISIBLE, FATE_VISIBLE, FATE_OPEN, FATE_OPEN};

    for (size_t offset = model->records.count; offset-- > 0;) {
        const struct model_record *record = &model->records.items[offset];
        if (record->key < 0) {
            fates[record->producer_id] = record->value == 1 ? FATE_VISIBLE : FATE_ABORTED;
        }
        findings[offset].fate = fates[record->producer_id];
    }
}

static void compare_batch(struct model *model, const struct batch *batch, bool is_hidden,
                          struct finding *findings)
{
    struct test_log *t = model->t;
    struct record_reader reader;
    struct marker marker;

    model_assert(model, batch_crc_is_valid(batch), "damage was served at %lld",
                 (long long)batch->header.base_offset);
    ASSERT(record_reader_init(&reader, batch, &t->codecs, &t->error) == 0);
    for (struct record record; record_next(&reader, &record);) {
        ASSERT(record.offset < (int64_t)model->records.count);
        const struct model_record *expected = &model->records.items[record.offset];
        bool agrees = marker_read(batch, &marker)
                          ? expected->key < 0 && expected->value == marker.commit
                          : expected->key == number_in(record.key) &&
                                expected->value == number_in(record.value);
        model_assert(model, agrees && record.timestamp_ms == expected->timestamp_ms,
                     "offset %lld holds another record", (long long)record.offset);
        findings[record.offset].is_present = true;
        findings[record.offset].is_hidden = is_hidden;
    }
}

/* Reads as a consumer does, which skips a producer from an aborted transaction to its marker. */
static void consume(struct model *model, struct finding *findings)
{
    struct test_log *t = model->t;
    struct log_aborted_list aborted = {0};
    struct buffer batches = {0};
    bool skips[MODEL_PRODUCERS + 1] = {0};
    int64_t next = 0;
    struct batch batch;
    struct marker marker;

    int rc = test_log_read(t, log_start_offset(t->log), 700, &batches);
    model_assert(model, rc == 0, "%s", t->error.message);
    log_collect_aborted(t->log, log_start_offset(t->log), log_end_offset(t->log), &aborted);
    for (struct bytes rest = buffer_bytes(&batches); batch_next(&rest, &batch) == BATCH_OK;) {
        int64_t id = MAX(batch.header.producer.id, 0);
        model_assert(model, batch.header.base_offset >= next, "offset %lld comes again",
                     (long long)batch.header.base_offset);
        next = batch_last_offset(&batch.header) + 1;
        for (size_t i = 0; i < aborted.count; i++) {
            if (aborted.items[i].first_offset < next) {
                skips[aborted.items[i].producer_id] = true;
                aborted.items[i].first_offset = INT64_MAX;
            }
        }
        compare_batch(model, &batch, skips[id], findings);
        skips[id] &= !marker_read(&batch, &marker) || marker.commit;
    }
    buffer_fini(&batches);
    VEC_FINI(&aborted);
}

static bool is_older(const struct model *model, size_t offset, int64_t age_ms)
{
    return test_log_now_ms(model->t) - model->records.items[offset].timestamp_ms >= age_ms;
}

static void check_start(struct model *model)
{
    const struct topic_config *config = &model->t->config;
    int64_t start = log_start_offset(model->t->log);

    model_assert(model, start >= model->durable_start, "the start went back from %lld to %lld",
                 (long long)model->durable_start, (long long)start);
    /* Compaction may have taken the younger records of a segment first. */
    for (int64_t offset = model->asked_start; offset < start; offset++) {
        bool is_due =
            config->cleanup_compact || is_older(model, (size_t)offset, config->retention_ms);
        model_assert(model, config->cleanup_delete && is_due,
                     "offset %lld was deleted before its time", (long long)offset);
    }
}

/* Goes from the newest record to the oldest. */
static void check_records(struct model *model, const struct finding *findings)
{
    const struct topic_config *config = &model->t->config;
    bool is_superseded[MODEL_KEYS] = {0};
    bool is_deleted[MODEL_KEYS] = {0}; /* Its tombstone has gone. */
    bool lacks_marker[MODEL_PRODUCERS + 1] = {0};

    for (size_t at = model->records.count; at-- > (size_t)log_start_offset(model->t->log);) {
        const struct model_record *record = &model->records.items[at];
        struct finding finding = findings[at];

        model_assert(model, finding.is_present || config->cleanup_compact, "%zu is lost", at);
        if (record->key < 0) {
            lacks_marker[record->producer_id] = !finding.is_present;
            continue;
        }
        bool is_latest = finding.fate != FATE_ABORTED && !is_superseded[record->key];
        if (finding.is_present) {
            model_assert(model, finding.is_hidden == (finding.fate == FATE_ABORTED),
                         "%zu is wrongly taken for aborted or committed", at);
            model_assert(model, !lacks_marker[record->producer_id], "%zu lost its marker", at);
            model_assert(model, finding.is_hidden || !is_deleted[record->key],
                         "%zu has outlived its tombstone", at);
        } else if (is_latest) {
            model_assert(model,
                         record->value < 0 && is_older(model, at, config->delete_retention_ms),
                         "%zu is lost, and was the latest of its key", at);
            is_deleted[record->key] = true;
        }
        is_superseded[record->key] |= finding.fate == FATE_VISIBLE;
    }
}

static void check_producers(struct model *model)
{
    struct log *log = model->t->log;
    int64_t stable_offset = log_end_offset(log);

    for (int64_t id = 1; id <= MODEL_PRODUCERS; id++) {
        struct log_producer producer = {.last_sequence = -1, .transaction_first_offset = -1};
        int64_t first_offset = model_open_transaction(model, id);
        (void)log_find_producer(log, id, &producer);
        model_assert(model,
                     producer.last_sequence + 1 == model_next_sequence(model, id) &&
                         producer.transaction_first_offset == first_offset,
                     "producer %lld has the wrong state", (long long)id);
        stable_offset = first_offset >= 0 ? MIN(stable_offset, first_offset) : stable_offset;
    }
    model_assert(model, log_last_stable_offset(log) == MAX(stable_offset, log_start_offset(log)),
                 "the last stable offset is %lld", (long long)log_last_stable_offset(log));
}

static void check_search(struct model *model, const struct finding *findings)
{
    struct test_log *t = model->t;
    int64_t end = log_end_offset(t->log);
    int64_t offset = log_start_offset(t->log);
    int64_t timestamp_ms = end > 0 ? model->records.items[(offset + end - 1) / 2].timestamp_ms : 0;
    struct log_match match;

    while (offset < end && (!findings[offset].is_present ||
                            model->records.items[offset].timestamp_ms < timestamp_ms)) {
        offset++;
    }
    int rc = log_find_time(t->log, timestamp_ms, &match, &t->error);
    model_assert(model, rc == 0 && match.offset == (offset < end ? offset : -1),
                 "a search gave %lld, not %lld", (long long)match.offset, (long long)offset);
}

static struct finding *examine(struct model *model)
{
    struct finding *findings = xcalloc(model->records.count + 1, sizeof *findings);
    work_out_fates(model, findings);
    consume(model, findings);
    return findings;
}

void model_check(struct model *model)
{
    model_assert(model, model_is_usable(model), "%s", "the log is not usable");
    struct finding *findings = examine(model);

    check_start(model);
    check_records(model, findings);
    check_producers(model);
    check_search(model, findings);
    /* Whatever a crash leaves must never look like a failing disk. */
    model_assert(model, !simulation_logged(&model->t->simulation, "may be missing"), "%s",
                 "a segment is not as its checkpoint says");
    free(findings);
}

static void fail_with(struct verification *verification, const char *problem)
{
    (void)verification;
    cr_assert_fail("%s", problem);
}

static void fail_unless_index(struct verification *verification, const char *problem)
{
    if (strstr(problem, "index is damaged") == NULL) {
        fail_with(verification, problem);
    }
}

void model_check_files(struct model *model)
{
    struct verification verification = {
        &model->t->disk->fs, model->may_have_stale_index ? fail_unless_index : fail_with};

    model_stop(model, MODEL_CLEAN_STOP);
    assert_ok(model->t, verify_directory(&verification, TEST_LOG_DIRECTORY, &model->t->error));
    model_assert(model,
                 memfs_count(model->t->disk, TEST_LOG_FOLDER, ".log") ==
                         (size_t)verification.segments &&
                     memfs_count(model->t->disk, TEST_LOG_FOLDER, ".cleaned") +
                             memfs_count(model->t->disk, TEST_LOG_FOLDER, ".deleted") ==
                         0,
                 "%s", "files are left over");
}

void model_check_compaction(struct model *model)
{
    struct test_log *t = model->t;
    int counts[MODEL_KEYS] = {0};

    for (int64_t id = 1; id <= MODEL_PRODUCERS; id++) {
        if (model_open_transaction(model, id) >= 0) {
            test_log_end_transaction(t, id, 0, true);
            VEC_PUSH(&model->records, (struct model_record){-1, 1, test_log_now_ms(t), id, true});
        }
    }
    model->certain_end = (int64_t)model->records.count;
    cr_assert_eq(test_log_compact(t), 0);
    model_check(model);

    struct finding *findings = examine(model);
    for (size_t at = (size_t)log_start_offset(t->log); at < model->records.count; at++) {
        int key = model->records.items[at].key;
        if (key >= 0 && findings[at].is_present) {
            model_assert(model, ++counts[key] == 1 && findings[at].fate == FATE_VISIBLE,
                         "compaction has left offset %zu", at);
        }
    }
    free(findings);
}
