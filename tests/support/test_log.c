/* tests/support/test_log.c: writes and reads one log in a notation of keys and values. */
#include "tests/support/test_log.h"

#include "storage/cleaner/cleaner.h"
#include "tests/support/test_config.h"

enum { MAX_SETTINGS = 32 };

static bool is_broker_setting(const char *pair)
{
    struct str text = str_from(pair);
    return str_has_prefix(text, STR("log.")) || str_has_prefix(text, STR("klamm.")) ||
           str_has_prefix(text, STR("producer."));
}

static void configure(struct test_log *t, const char *const *profile_and_settings)
{
    const char *for_broker[MAX_SETTINGS] = {profile_and_settings[0]};
    const char *for_topic[MAX_SETTINGS] = {0};
    size_t broker_count = 1;
    size_t topic_count = 0;

    for (const char *const *pair = profile_and_settings + 1; *pair != NULL; pair++) {
        ASSERT(broker_count + topic_count + 1 < MAX_SETTINGS);
        if (is_broker_setting(*pair)) {
            for_broker[broker_count++] = *pair;
        } else {
            for_topic[topic_count++] = *pair;
        }
    }
    t->broker = test_broker_config_of(for_broker);
    struct settings overrides = test_settings_of(for_topic);
    assert_ok(t, topic_config_admit(t->broker, NULL, &overrides, &t->error));
    t->config = topic_config_resolve(t->broker, &overrides);
    settings_fini(&overrides);
}

struct test_log *test_log_open(uint64_t seed, const char *const *profile_and_settings)
{
    struct test_log *t = NEW(struct test_log);
    simulation_init(&t->simulation, seed);
    t->disk = memfs_new(seed);
    configure(t, profile_and_settings);
    assert_ok(t, test_log_start(t));
    return t;
}

void test_log_free(struct test_log *t)
{
    (void)test_log_stop(t); /* A test may have broken the disk. */
    simulation_fini(&t->simulation);
    memfs_free(t->disk);
    broker_config_free(t->broker);
    codecs_fini(&t->codecs);
    VEC_FINI(&t->staged);
    buffer_fini(&t->text);
    free(t);
}

/* Starting and stopping */

int test_log_stop(struct test_log *t)
{
    int rc = storage_close(t->storage, &t->error);
    t->storage = NULL;
    t->log = NULL;
    return rc;
}

int test_log_start(struct test_log *t)
{
    int rc = storage_open(&t->disk->fs, &t->simulation.runtime, t->broker, TEST_LOG_DIRECTORY,
                          &t->storage, &t->error);
    if (rc < 0) {
        return rc;
    }
    t->log = log_open(t->storage, STR("orders"), 0, TEST_LOG_TOPIC_ID, &t->config);
    log_begin_epoch(t->log, 0);
    rc = storage_reconcile(t->storage, (struct deleted_topics){0}, &t->error);
    if (rc == 0) {
        rc = log_load(t->log, &t->error);
    }
    if (rc < 0) {
        struct error cause = t->error;
        (void)test_log_stop(t);
        t->error = cause;
    }
    return rc;
}

static void start_and_settle(struct test_log *t)
{
    assert_ok(t, test_log_start(t));
    test_log_pass(t, 0);
}

void test_log_restart(struct test_log *t)
{
    assert_ok(t, test_log_stop(t));
    start_and_settle(t);
}

void test_log_kill(struct test_log *t)
{
    memfs_stop_after(t->disk, 0);
    (void)test_log_stop(t);
    memfs_heal(t->disk);
}

void test_log_crash(struct test_log *t)
{
    test_log_kill(t);
    start_and_settle(t);
}

void test_log_power_cut(struct test_log *t)
{
    test_log_kill(t);
    memfs_power_cut(t->disk);
    start_and_settle(t);
}

void test_log_pass(struct test_log *t, int64_t duration_ms)
{
    simulation_pass(&t->simulation, duration_ms);
}

int64_t test_log_now_ms(const struct test_log *t)
{
    return clock_wall_ms(&t->simulation.clock);
}

/* Writing */

static struct batch build(struct test_log *t, struct test_batch plan, struct buffer *out)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.compression.codec = plan.codec;
    options.flags = plan.transactional ? BATCH_TRANSACTIONAL : 0;
    if (plan.producer_id != 0) {
        options.producer = (struct batch_producer){plan.producer_id, plan.epoch, plan.sequence};
    }

    uint8_t *zeros = xcalloc(plan.padding_bytes + 1, 1);
    struct record_header padding = {STR("p"), {zeros, plan.padding_bytes}};
    struct buffer headers = {0};
    struct record record = {
        .timestamp_ms = plan.timestamp_ms != 0 ? plan.timestamp_ms : test_log_now_ms(t),
        .headers = record_headers_encode(&padding, plan.padding_bytes > 0, &headers),
    };
    struct batch_builder builder;
    batch_builder_init(&builder, out, options);
    for (struct str rest = str_from(plan.records), word; str_split(&rest, ' ', &word);) {
        struct str key;
        ASSERT(str_split(&word, '=', &key));
        record.key = key.size > 0 ? str_bytes(key) : BYTES_NULL;
        record.value = str_bytes(word);
        batch_builder_add_record(&builder, &record);
        record.offset++;
        record.timestamp_ms += plan.step_ms;
    }
    batch_builder_set_last_offset(&builder, record.offset - 1 + plan.skipped_offsets);
    buffer_fini(&headers);
    free(zeros);
    return batch_builder_finish(&builder, &t->codecs);
}

static void forget_staged(struct test_log *t)
{
    for (; t->staged.count > 0; t->staged.count--) {
        buffer_fini(&VEC_LAST(&t->staged));
    }
}

static enum kafka_error stage(struct test_log *t, struct buffer bytes, struct batch batch,
                              enum log_origin origin)
{
    VEC_PUSH(&t->staged, bytes);
    enum kafka_error refusal =
        log_stage(t->log, bytes.data, &batch.header, origin, &t->receipt, &t->error);
    if (t->log->staged.count == 0) {
        forget_staged(t);
    }
    return refusal;
}

enum kafka_error test_log_stage_batch(struct test_log *t, struct test_batch plan)
{
    struct buffer bytes = {0};
    struct batch batch = build(t, plan, &bytes);
    return stage(t, bytes, batch, plan.origin);
}

enum kafka_error test_log_stage_marker(struct test_log *t, int64_t producer_id, int16_t epoch,
                                       struct marker marker, enum log_origin origin)
{
    struct buffer bytes = {0};
    struct batch batch = marker_build(&bytes, producer_id, epoch, marker, test_log_now_ms(t));
    return stage(t, bytes, batch, origin);
}

int test_log_commit(struct test_log *t)
{
    t->disk->now_ms = test_log_now_ms(t);
    int rc = log_commit(t->log, &t->error);
    forget_staged(t);
    if (rc == 0 && !t->holds_watermark) {
        log_set_high_watermark(t->log, log_end_offset(t->log));
    }
    return rc;
}

void test_log_add_batch(struct test_log *t, struct test_batch batch)
{
    assert_ok(t, test_log_stage_batch(t, batch));
    assert_ok(t, test_log_commit(t));
}

void test_log_end_transaction(struct test_log *t, int64_t producer_id, int16_t epoch, bool commit)
{
    assert_ok(t, test_log_stage_marker(t, producer_id, epoch, (struct marker){.commit = commit},
                                       LOG_FROM_COORDINATOR));
    assert_ok(t, test_log_commit(t));
}

void test_log_fill(struct test_log *t, int count)
{
    enum { UNPADDED_BYTES = 75 };
    for (int i = 0; i < count; i++) {
        test_log_add(t, "k=v", .padding_bytes = TEST_FILLER_BYTES - UNPADDED_BYTES);
    }
}

void test_log_roll(struct test_log *t)
{
    assert_ok(t, log_roll(t->log, &t->error));
}

/* Waiting */

static void on_done(struct log_waiter *link, int rc)
{
    struct test_waiter *waiter = CONTAINER_OF(link, struct test_waiter, waiter);
    ASSERT(!waiter->is_done);
    waiter->is_done = true;
    waiter->rc = rc;
}

struct log_waiter *test_waiter_init(struct test_waiter *waiter)
{
    *waiter = (struct test_waiter){.waiter.done = on_done};
    return &waiter->waiter;
}

static int await(struct test_log *t, const struct test_waiter *waiter)
{
    cr_assert_not(waiter->is_done, "the waiter was told from inside the call");
    test_log_pass(t, 0);
    cr_assert(waiter->is_done, "the waiter was never told");
    return waiter->rc;
}

int test_log_sync(struct test_log *t)
{
    struct test_waiter waiter;
    log_await_sync(t->log, test_waiter_init(&waiter));
    return await(t, &waiter);
}

int test_log_compact(struct test_log *t)
{
    struct test_waiter waiter;
    int rc = cleaner_compact_now(t->log, test_waiter_init(&waiter), &t->error);
    return rc < 0 ? rc : await(t, &waiter);
}

/* Reading */

int test_log_read(struct test_log *t, int64_t offset, size_t max_bytes, struct buffer *batches)
{
    struct log_query query = {offset, INT64_MAX, max_bytes, .at_least_one = true};
    struct log_range range;
    int rc;

    batches->size = 0;
    while ((rc = log_read(t->log, query, &range, &t->error)) == 0 && range.size_bytes > 0) {
        size_t size = range.size_bytes;
        ASSERT(range.end_offset > query.offset);
        query.offset = range.end_offset;
        rc = log_range_read(&range, 0, buffer_extend(batches, size), size, &t->error);
        log_range_release(&range);
        if (rc < 0) {
            break;
        }
    }
    return rc;
}

static void describe_batch(struct test_log *t, const struct batch *batch)
{
    long long last_offset = batch_last_offset(&batch->header);
    struct record_reader reader;
    struct marker marker;

    cr_assert(batch_crc_is_valid(batch), "the batch that ends at %lld is damaged", last_offset);
    if (batch->header.record_count == 0) {
        buffer_format(&t->text, " %lld:empty", last_offset);
        return;
    }
    if (marker_read(batch, &marker)) {
        buffer_format(&t->text, " %lld:%s", last_offset, marker.commit ? "commit" : "abort");
        return;
    }
    assert_ok(t, record_reader_init(&reader, batch, &t->codecs, &t->error));
    for (struct record record; record_next(&reader, &record);) {
        if (record.offset >= log_start_offset(t->log)) {
            buffer_format(&t->text, " %lld:%.*s%s%.*s", (long long)record.offset,
                          STR_ARG(bytes_str(record.key)), record.value.data != NULL ? "=" : "",
                          STR_ARG(bytes_str(record.value)));
        }
    }
    assert_ok(t, record_reader_finish(&reader, &t->error));
}

static const char *words(struct test_log *t)
{
    return buffer_text(&t->text) + (t->text.size > 0);
}

const char *test_log_text(struct test_log *t)
{
    struct buffer batches = {0};
    struct batch batch;

    assert_ok(t, test_log_read(t, log_start_offset(t->log), SIZE_MAX, &batches));
    struct bytes rest = buffer_bytes(&batches);
    t->text.size = 0;
    while (batch_next(&rest, &batch) == BATCH_OK) {
        describe_batch(t, &batch);
    }
    cr_assert_eq(rest.size, 0, "a range ends inside a batch");
    buffer_fini(&batches);
    return words(t);
}

const char *test_log_bases(struct test_log *t)
{
    const struct segment_vec *segments = &t->log->state.segments;
    t->text.size = 0;
    for (size_t i = 0; i < segments->count; i++) {
        buffer_format(&t->text, " %lld", (long long)segments->items[i]->summary.base_offset);
    }
    return words(t);
}

const char *test_log_path(struct test_log *t, int64_t base_offset, const char *suffix)
{
    t->text.size = 0;
    buffer_format(&t->text, TEST_LOG_FOLDER "/%020lld%s", (long long)base_offset, suffix);
    return buffer_text(&t->text);
}

struct buffer *test_log_file(struct test_log *t, int64_t base_offset, const char *suffix)
{
    const char *path = test_log_path(t, base_offset, suffix);
    struct buffer *contents = memfs_contents(t->disk, path);
    cr_assert_not_null(contents, "there is no %s", path);
    return contents;
}

struct batch_header test_log_header(struct test_log *t, int64_t offset)
{
    struct buffer batches = {0};
    struct batch_header header;

    assert_ok(t, test_log_read(t, offset, SIZE_MAX, &batches));
    cr_assert_eq(batch_header_parse(buffer_bytes(&batches), &header), BATCH_OK);
    buffer_fini(&batches);
    return header;
}
