#include <criterion/criterion.h>

#include "base/alloc.h"
#include "tests/unit/records/producing.h"

static struct producing p;
static struct batch_header header; /* Of p.sent; `produce_changed` writes it back. */

static void load(enum codec codec)
{
    producing_load(&p, sample(2, codec));
    header = only_batch(buffer_bytes(&p.sent)).header;
}

static void set_up(void)
{
    p = producing_new(9);
    load(CODEC_NONE);
}

static void clean_up(void)
{
    producing_fini(&p);
}

TestSuite(validate, .init = set_up, .fini = clean_up);

static enum kafka_error produce_changed(void)
{
    batch_seal(p.sent.data, &header);
    return produce(&p);
}

/* Loads `count` keyless records, whose offsets are `step` apart. */
static void load_zeros(enum codec codec, int count, size_t value_bytes, int step)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.compression.codec = codec;
    struct batch_builder builder;
    uint8_t *zeros = xcalloc(1, value_bytes + 1);
    p.sent.size = 0;
    batch_builder_init(&builder, &p.sent, options);
    for (int i = 0; i < count; i++) {
        struct record record = {(int64_t)i * step, SAMPLE_TIME_MS, .value = {zeros, value_bytes}};
        batch_builder_add_record(&builder, &record);
    }
    header = batch_builder_finish(&builder, &p.codecs).header;
    free(zeros);
}

Test(validate, a_good_batch_is_stored_as_it_came)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        load(codec);
        struct buffer original = sample(2, codec);
        cr_assert_eq(produce(&p), KAFKA_NONE);
        cr_assert_eq(p.result.batch, p.sent.data);
        cr_assert(bytes_equal(stored(&p), buffer_bytes(&original)));
        cr_assert_eq(p.result.append_time_ms, -1);
        cr_assert_eq(p.arena.used_bytes, 0);
        buffer_fini(&original);
    }
}

Test(validate, a_request_needs_exactly_one_whole_batch)
{
    size_t size = p.sent.size;
    for (p.sent.size = 0; p.sent.size < size; p.sent.size++) {
        cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
        cr_assert_not(p.result.reports_log_start);
    }
    struct buffer second = sample(2, CODEC_NONE);
    buffer_append(&p.sent, second.data, second.size);
    buffer_fini(&second);
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);

    p.sent.size--;
    cr_assert_eq(produce(&p), KAFKA_NONE);
    cr_assert_eq(stored(&p).size, size);
    memset(p.sent.data + size, 0, BATCH_PREFIX_BYTES);
    cr_assert_eq(produce(&p), KAFKA_CORRUPT_MESSAGE);
}

Test(validate, other_formats_are_refused)
{
    p.sent.data[BATCH_AT_MAGIC] = 3;
    cr_assert_eq(produce(&p), KAFKA_CORRUPT_MESSAGE);
    producing_load(&p, sample(1, CODEC_GZIP));
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
}

Test(validate, zstd_needs_version_7)
{
    load(CODEC_ZSTD);
    p.rules.request_version = 6;
    cr_assert_eq(produce(&p), KAFKA_UNSUPPORTED_COMPRESSION_TYPE);
    p.rules.request_version = 7;
    cr_assert_eq(produce(&p), KAFKA_NONE);
}

Test(validate, base_offset_comes_before_size_and_size_before_checksum)
{
    p.sent.data[p.sent.size - 1] ^= 1;
    p.rules.max_batch_bytes = (int32_t)p.sent.size;
    cr_assert_eq(produce(&p), KAFKA_CORRUPT_MESSAGE);
    cr_assert_not(p.result.reports_log_start);
    p.rules.max_batch_bytes--;
    cr_assert_eq(produce(&p), KAFKA_MESSAGE_TOO_LARGE);
    cr_assert(refusal_says(&p, "max.message.bytes"));
    batch_set_base_offset(p.sent.data, 1);
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
    cr_assert(p.result.reports_log_start);
}

Test(validate, a_header_that_a_producer_may_not_send_is_refused)
{
    const struct {
        int32_t count;
        int32_t last_offset_delta;
        uint16_t attributes;
        int64_t producer_id;
        const char *words;
    } cases[] = {
        {0, -1, 0, -1, "no records"},
        {3, 3, 0, -1, "does not agree"},
        {4, 3, 0, -1, "record 3 of 4 is missing"},
        {INT32_MAX, INT32_MAX - 1, 0, -1, "is missing"},
        {2, 1, 0, -1, "follow the last of 2"},
        {3, 2, BATCH_CONTROL, -1, "control batch"},
        {3, 2, 0, 5, "no sequence"},
        {3, 2, BATCH_TRANSACTIONAL, -1, "no producer id"},
        {3, 2, 5, -1, "no compression type 5"},
        {3, 2, CODEC_GZIP, -1, "gzip data is damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        header.record_count = cases[i].count;
        header.last_offset_delta = cases[i].last_offset_delta;
        header.attributes = cases[i].attributes;
        header.producer.id = cases[i].producer_id;
        cr_assert_eq(produce_changed(), KAFKA_INVALID_RECORD, "case %zu", i);
        cr_assert(refusal_says(&p, cases[i].words), "%s", p.result.message.data);
    }
}

Test(validate, a_wrong_max_timestamp_or_timestamp_type_is_repaired)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        load(codec);
        header.max_timestamp_ms = -1;
        cr_assert_eq(produce_changed(), KAFKA_NONE);
        expect_sample_records(stored(&p), 2);

        header = p.result.header;
        header.attributes |= BATCH_APPEND_TIME;
        cr_assert_eq(produce_changed(), KAFKA_NONE);
        expect_sample_records(stored(&p), 2);
    }
}

Test(validate, append_time_changes_the_header_alone_and_lifts_the_bounds)
{
    p.rules.append_time = true;
    p.rules.now_ms = 42;
    struct buffer original = sample(2, CODEC_NONE);
    struct batch sent = only_batch(buffer_bytes(&original));
    cr_assert_eq(produce(&p), KAFKA_NONE);
    struct batch batch = only_batch(stored(&p));
    cr_assert(batch_has_append_time(&batch.header));
    cr_assert(batch.header.max_timestamp_ms == 42 && p.result.append_time_ms == 42);
    cr_assert(bytes_equal(batch_payload(&batch), batch_payload(&sent)));
    buffer_fini(&original);

    /* Now the batch is one whose producer claims the append time. */
    cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
    cr_assert_eq(p.result.record_error_count, 3);
}

Test(validate, timestamps_may_reach_their_bounds_but_not_pass_them)
{
    p.rules.now_ms = SAMPLE_TIME_MS + 100;
    p.rules.before_max_ms = 100;
    p.rules.after_max_ms = 800;
    cr_assert_eq(produce(&p), KAFKA_NONE);
    p.rules.now_ms++;
    cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
    cr_assert(p.result.record_error_count == 1 && p.result.record_errors[0].index == 2);
    cr_assert(refusal_says(&p, "before.max.ms"));
    p.rules.now_ms -= 2;
    cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
    cr_assert(p.result.record_error_count == 1 && p.result.record_errors[0].index == 1);
    cr_assert(refusal_says(&p, "after.max.ms"));

    load_zeros(CODEC_NONE, 2, 0, 1);
    header.base_timestamp_ms = BATCH_NO_TIMESTAMP;
    cr_assert_eq(produce_changed(), KAFKA_NONE);
    header.base_timestamp_ms = INT64_MIN;
    cr_assert_eq(produce_changed(), KAFKA_INVALID_TIMESTAMP);
}

Test(validate, a_compacted_topic_needs_keys_and_a_bad_timestamp_outranks_that)
{
    p.rules.compacted = true;
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
    cr_assert(p.result.record_error_count == 1 && p.result.record_errors[0].index == 1);
    cr_assert_not_null(strstr(p.result.record_errors[0].message.data, "needs a key"));
    p.rules.after_max_ms = 0;
    cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
    cr_assert_eq(p.result.record_error_count, 2);
}

Test(validate, the_list_of_refused_records_is_bounded)
{
    p.rules.compacted = true;
    load_zeros(CODEC_LZ4, 20000, 0, 1);
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
    cr_assert_eq(p.result.record_error_count, VALIDATE_MAX_RECORD_ERRORS);
    cr_assert(refusal_says(&p, "refused 20000 of 20000"));
}

Test(validate, a_full_arena_gets_neither_batches_nor_record_errors)
{
    p.arena.used_bytes = VALIDATE_MAX_ARENA_BYTES;
    p.rules.recompress = true;
    p.rules.target.codec = CODEC_LZ4;
    cr_assert_eq(produce(&p), KAFKA_MESSAGE_TOO_LARGE);
    p.rules.compacted = true;
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
    cr_assert_eq(p.result.record_error_count, 0);
}

Test(validate, converts_between_all_codecs_and_keeps_the_producer)
{
    p.rules.recompress = true;
    for (enum codec from = 0; from < CODEC_COUNT; from++) {
        for (enum codec to = 0; to < CODEC_COUNT; to++) {
            load(from);
            header.producer = (struct batch_producer){7, 2, 40};
            header.attributes |= BATCH_TRANSACTIONAL;
            p.rules.target.codec = to;
            cr_assert_eq(produce_changed(), KAFKA_NONE);
            cr_assert_eq(p.result.batch == p.sent.data, from == to);
            expect_sample_records(stored(&p), 2);
            struct batch_header kept = only_batch(stored(&p)).header;
            cr_assert_eq(kept.attributes, to | BATCH_TRANSACTIONAL);
            cr_assert(kept.producer.id == 7 && kept.producer.epoch == 2);
            cr_assert_eq(batch_last_sequence(&kept), 42);
        }
    }
}

Test(validate, the_size_is_checked_again_after_conversion)
{
    load_zeros(CODEC_GZIP, 1, 1000, 1);
    p.rules.max_batch_bytes = 500;
    cr_assert_eq(produce(&p), KAFKA_NONE);
    p.rules.recompress = true;
    cr_assert_eq(produce(&p), KAFKA_MESSAGE_TOO_LARGE);
}

Test(validate, wrong_inner_offsets_are_refused_unless_conversion_repairs_them)
{
    load_zeros(CODEC_LZ4, 3, 1, 5);
    header.last_offset_delta = 2;
    cr_assert_eq(produce_changed(), KAFKA_INVALID_RECORD);
    p.rules.recompress = true;
    cr_assert_eq(produce(&p), KAFKA_NONE);

    struct buffer repaired = exact_copy(stored(&p));
    load_zeros(CODEC_NONE, 3, 1, 1);
    cr_assert(bytes_equal(buffer_bytes(&repaired), buffer_bytes(&p.sent)));
    buffer_fini(&repaired);
}

Test(validate, the_decompressed_limit_applies_to_each_compressed_record)
{
    p.rules.max_decompressed_bytes = 100;
    load_zeros(CODEC_GZIP, 5, 93, 1); /* Bodies of exactly 100 bytes. */
    cr_assert_eq(produce(&p), KAFKA_NONE);
    const size_t too_long[] = {94, 100000};
    for (size_t i = 0; i < COUNT_OF(too_long); i++) {
        load_zeros(CODEC_GZIP, 5, too_long[i], 1);
        cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
        cr_assert(refusal_says(&p, "max.decompressed.message.bytes"));
    }
    load_zeros(CODEC_NONE, 5, 94, 1);
    cr_assert_eq(produce(&p), KAFKA_NONE);
}

Test(validate, a_bomb_is_too_large_unless_the_topic_takes_large_batches)
{
    load_zeros(CODEC_ZSTD, 1, VALIDATE_PLAIN_BYTES, 1);
    cr_assert_eq(produce(&p), KAFKA_MESSAGE_TOO_LARGE);
    p.rules.max_batch_bytes = 5 << 20;
    cr_assert_eq(produce(&p), KAFKA_NONE);
    cr_assert_eq(p.codecs.plain.capacity, 0);
}

/* The checksum is made good after each mutation, so that the damage reaches the parsers. */
Test(validate, a_mutated_batch_is_refused_or_stored_readable)
{
    int accepted = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        struct random random = {seed};
        load((enum codec)(seed % CODEC_COUNT));
        mutate(&p.sent, BATCH_AT_ATTRIBUTES, &random);
        store_be32(p.sent.data + BATCH_AT_LENGTH, (int32_t)p.sent.size - BATCH_PREFIX_BYTES);
        if (batch_header_parse(buffer_bytes(&p.sent), &header) == BATCH_OK) {
            batch_seal(p.sent.data, &header);
        }
        p.rules.recompress = seed % 3 == 0;
        if (produce(&p) != KAFKA_NONE) {
            cr_assert_gt(p.result.message.size, 0, "seed %d", (int)seed);
            continue;
        }
        accepted++;
        struct batch batch = only_batch(stored(&p));
        struct record_reader reader;
        struct error error;
        int64_t max_timestamp_ms = -1;
        cr_assert_eq(record_reader_init(&reader, &batch, &p.codecs, &error), 0);
        for (struct record record; record_next(&reader, &record);) {
            cr_assert_eq(record.offset, reader.index - 1, "seed %d", (int)seed);
            max_timestamp_ms = MAX(max_timestamp_ms, record.timestamp_ms);
        }
        cr_assert_eq(record_reader_finish(&reader, &error), 0, "seed %d", (int)seed);
        cr_assert_eq(batch.header.max_timestamp_ms, max_timestamp_ms, "seed %d", (int)seed);
    }
    cr_assert(accepted > 500 && accepted < 19000, "accepted %d", accepted);
}
