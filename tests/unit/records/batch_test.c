#include <criterion/criterion.h>

#include "protocol/records/marker.h"
#include "tests/unit/records/samples.h"

static struct codecs codecs;
static struct buffer java;
static struct buffer out;
static struct batch_builder builder;
static struct record_reader reader;
static struct record record;
static struct error error;

static void clean_up(void)
{
    codecs_fini(&codecs);
    buffer_fini(&java);
    buffer_fini(&out);
}

TestSuite(batch, .fini = clean_up);

static struct batch build_sample(struct batch_options options)
{
    batch_builder_init(&builder, &out, options);
    for (int i = 0; i < SAMPLE_RECORD_COUNT; i++) {
        record = sample_record(i);
        batch_builder_add_record(&builder, &record);
    }
    return batch_builder_finish(&builder, &codecs);
}

Test(batch, reads_what_java_writes_and_what_it_builds_in_every_codec)
{
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        java = sample(2, codec);
        expect_sample_records(buffer_bytes(&java), 2);
        buffer_fini(&java);

        struct batch_options options = BATCH_OPTIONS_PLAIN;
        options.compression.codec = codec;
        struct batch built = build_sample(options);
        cr_assert_eq(batch_codec(&built.header), codec);
        expect_sample_records(built.bytes, 2);
    }
}

Test(batch, builds_the_same_bytes_as_java)
{
    java = sample(2, CODEC_NONE);
    cr_assert(bytes_equal(build_sample(BATCH_OPTIONS_PLAIN).bytes, buffer_bytes(&java)));
}

Test(batch, markers_are_the_same_bytes_as_in_java)
{
    java = sample_marker();
    struct batch built = marker_build(&out, 77, 3, (struct marker){true, 9}, SAMPLE_TIME_MS);
    cr_assert(bytes_equal(built.bytes, buffer_bytes(&java)));
    cr_assert_eq(built.bytes.size, 78);

    struct marker marker;
    cr_assert(marker_read(&built, &marker) && marker.commit && marker.coordinator_epoch == 9);
    built = marker_build(&out, 77, 3, (struct marker){false, -1}, SAMPLE_TIME_MS);
    cr_assert(marker_read(&built, &marker) && !marker.commit && marker.coordinator_epoch == -1);
}

Test(batch, neither_data_nor_an_emptied_control_batch_is_a_marker)
{
    struct marker marker;
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    batch_builder_init(&builder, &out, options);
    batch_builder_add(&builder, 0, BYTES("\0\0\0\1"), BYTES("\0\0\0\0\0\0"));
    struct batch batch = batch_builder_finish(&builder, NULL);
    cr_assert_not(marker_read(&batch, &marker));

    options.flags = BATCH_CONTROL | BATCH_TRANSACTIONAL;
    options.compression.codec = CODEC_GZIP;
    batch_builder_init(&builder, &out, options);
    batch = batch_builder_finish(&builder, NULL);
    cr_assert_eq(batch.bytes.size, BATCH_HEADER_BYTES);
    cr_assert_not(marker_read(&batch, &marker));
}

Test(batch, a_compacted_batch_keeps_offsets_producer_and_times_under_a_horizon)
{
    batch_builder_init(&builder, &out,
                       (struct batch_options){
                           .base_offset = 1000,
                           .leader_epoch = 4,
                           .producer = {7, 2, INT32_MAX - 1},
                           .flags = BATCH_TRANSACTIONAL | BATCH_DELETE_HORIZON,
                           .delete_horizon_ms = INT64_MAX,
                       });
    batch_builder_add_record(&builder, &(struct record){1003, -2, BYTES("k")});
    batch_builder_set_last_offset(&builder, 1009);
    struct batch batch = only_batch(batch_builder_finish(&builder, NULL).bytes);

    cr_assert_eq(batch.header.base_offset, 1000);
    cr_assert_eq(batch_last_offset(&batch.header), 1009);
    cr_assert_eq(batch_last_sequence(&batch.header), 7);
    cr_assert(batch.header.leader_epoch == 4 && batch.header.producer.epoch == 2);
    cr_assert(batch_is_transactional(&batch.header) && batch_has_delete_horizon(&batch.header));
    cr_assert_eq(batch.header.base_timestamp_ms, INT64_MAX);
    cr_assert_eq(record_reader_init(&reader, &batch, &codecs, &error), 0);
    cr_assert(record_next(&reader, &record));
    cr_assert(record.offset == 1003 && record.timestamp_ms == -2);
}

Test(batch, an_append_time_is_every_records_time)
{
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.flags = BATCH_APPEND_TIME;
    options.append_time_ms = 42;
    struct batch batch = build_sample(options);
    cr_assert_eq(record_reader_init(&reader, &batch, &codecs, &error), 0);
    while (record_next(&reader, &record)) {
        cr_assert_eq(record.timestamp_ms, 42);
    }
    cr_assert_eq(record_reader_finish(&reader, &error), 0);
}

Test(batch, offset_and_epoch_change_without_a_new_checksum)
{
    java = sample(2, CODEC_NONE);
    batch_set_base_offset(java.data, 500);
    batch_set_leader_epoch(java.data, 6);
    struct batch batch = only_batch(buffer_bytes(&java));
    cr_assert(batch_last_offset(&batch.header) == 502 && batch.header.leader_epoch == 6);
    java.data[java.size - 1] ^= 1;
    cr_assert_not(batch_crc_is_valid(&batch));
}

Test(batch, a_walk_says_why_it_stopped)
{
    size_t size = build_sample(BATCH_OPTIONS_PLAIN).bytes.size;
    build_sample(BATCH_OPTIONS_PLAIN);
    struct batch batch;
    for (size_t extra = 0; extra < size; extra++) {
        struct bytes rest = {out.data, size + extra};
        cr_assert_eq(batch_next(&rest, &batch), BATCH_OK);
        cr_assert_eq(batch_next(&rest, &batch), extra == 0 ? BATCH_END : BATCH_CUT_OFF);
        cr_assert_eq(rest.size, extra);
    }
    out.data[BATCH_AT_MAGIC] = 1;
    cr_assert_eq(batch_header_parse(buffer_bytes(&out), &batch.header), BATCH_BAD_MAGIC);
    const int32_t lengths[] = {-1, 0, 48, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        store_be32(out.data + BATCH_AT_LENGTH, lengths[i]);
        cr_assert_eq(batch_header_parse(buffer_bytes(&out), &batch.header), BATCH_BAD_LENGTH);
    }
}

Test(batch, headers_round_trip)
{
    const struct record_header headers[] = {{STR("h"), BYTES("x")}, {STR("n"), BYTES_NULL}};
    struct record_headers rest = record_headers_encode(headers, 2, &out);
    cr_assert(bytes_equal(rest.encoded, sample_record(0).headers.encoded));

    struct record_header header;
    cr_assert(record_headers_next(&rest, &header));
    cr_assert(str_is(header.key, "h") && bytes_equal(header.value, BYTES("x")));
    cr_assert(record_headers_next(&rest, &header));
    cr_assert(str_is(header.key, "n") && header.value.data == NULL);
    cr_assert_not(record_headers_next(&rest, &header));
}

Test(batch, numbers_of_every_width_round_trip_within_the_size_bound)
{
    batch_builder_init(&builder, &out, BATCH_OPTIONS_PLAIN);
    batch_builder_add(&builder, 0, BYTES_NULL, BYTES_NULL);
    for (int bit = 0; bit < 63; bit++) {
        size_t before = batch_builder_size(&builder);
        batch_builder_add(&builder, INT64_C(1) << bit, BYTES_NULL, BYTES_NULL);
        cr_assert_leq(batch_builder_size(&builder) - before,
                      record_size_bound(BYTES_NULL, BYTES_NULL));
        batch_builder_add(&builder, -(INT64_C(1) << bit) - 1, BYTES_NULL, BYTES_NULL);
    }
    struct batch batch = batch_builder_finish(&builder, NULL);
    cr_assert_eq(record_reader_init(&reader, &batch, &codecs, &error), 0);
    cr_assert(record_next(&reader, &record));
    for (int bit = 0; bit < 63; bit++) {
        cr_assert(record_next(&reader, &record) && record.timestamp_ms == INT64_C(1) << bit);
        cr_assert(record_next(&reader, &record) && record.timestamp_ms == -(INT64_C(1) << bit) - 1);
    }
}

Test(batch, malformed_records_are_reported)
{
    const struct {
        struct bytes plain;
        const char *message;
    } cases[] = {
        {BYTES("\14\0\0\0\1\1\0"), NULL},
        {BYTES(""), "record 0 of 1 is missing"},
        {BYTES("\14\0\0\0\1\1\0xy"), "2 bytes follow"},
        {BYTES("\0"), "malformed"},                               /* No body. */
        {BYTES("\1"), "malformed"},                               /* A negative length. */
        {BYTES("\16\0\0\0\1\1\0"), "malformed"},                  /* Longer than the batch. */
        {BYTES("\16\0\0\0\1\1\0\0"), "malformed"},                /* Longer than its fields. */
        {BYTES("\14\0\0\0\6\1\0"), "malformed"},                  /* A key past the end. */
        {BYTES("\14\0\0\0\1\1\1"), "malformed"},                  /* A negative header count. */
        {BYTES("\20\0\0\0\1\1\2\1\1"), "malformed"},              /* A null header key. */
        {BYTES("\24\0\0\200\200\200\200\20\1\1\0"), "malformed"}, /* An offset of 33 bits. */
        {BYTES("\36\0\200\200\200\200\200\200\200\200\200\2\0\1\1\0"), "malformed"}, /* 65 bits. */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer plain = exact_copy(cases[i].plain);
        record_reader_init_plain(&reader, &(struct batch_header){.record_count = 1},
                                 buffer_bytes(&plain));
        while (record_next(&reader, &record)) {
        }
        int rc = record_reader_finish(&reader, &error);
        cr_assert_eq(rc, cases[i].message != NULL ? -EBADMSG : 0, "case %zu", i);
        cr_assert(rc == 0 || strstr(error.message, cases[i].message) != NULL, "case %zu", i);
        buffer_fini(&plain);
    }
}
