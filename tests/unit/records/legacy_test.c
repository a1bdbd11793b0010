#include <criterion/criterion.h>
#include <zlib.h>

#include "protocol/records/legacy.h"
#include "protocol/records/marker.h"
#include "tests/unit/records/producing.h"

enum { AT_CRC = 12, AT_ATTRIBUTES = 17 };

static struct producing p;
static struct buffer batches;
static struct buffer set;

static void set_up(void)
{
    p = producing_new(2);
}

static void clean_up(void)
{
    producing_fini(&p);
    buffer_fini(&batches);
    buffer_fini(&set);
}

TestSuite(legacy, .init = set_up, .fini = clean_up);

static void append_sample(struct buffer *to, int magic, enum codec codec)
{
    struct buffer one = sample(magic, codec);
    buffer_append(to, one.data, one.size);
    buffer_fini(&one);
}

static void append_batch(enum codec codec, int64_t base_offset)
{
    size_t start = batches.size;
    append_sample(&batches, 2, codec);
    batch_set_base_offset(batches.data + start, base_offset);
}

static void repair_checksums(struct buffer *messages)
{
    struct bytes rest = buffer_bytes(messages);
    for (struct bytes entry; legacy_next_entry(&rest, &entry) == BATCH_OK;) {
        uLong crc = crc32_z(0, entry.data + BATCH_AT_MAGIC, entry.size - BATCH_AT_MAGIC);
        store_be32(messages->data + (entry.data - messages->data) + AT_CRC, (int32_t)crc);
    }
}

static enum kafka_error convert_down(int magic, int64_t first_offset, size_t max_bytes)
{
    set.size = 0;
    return legacy_convert_down(buffer_bytes(&batches), magic, first_offset, max_bytes, &p.codecs,
                               &set);
}

static void expect_offsets(struct bytes messages, const char *expected)
{
    struct buffer text = {0};
    for (struct bytes entry; legacy_next_entry(&messages, &entry) == BATCH_OK;) {
        buffer_format(&text, text.size > 0 ? " %d" : "%d", (int)load_be64(entry.data));
    }
    cr_assert_eq(messages.size, 0);
    cr_assert_str_eq(buffer_text(&text), expected);
    buffer_fini(&text);
}

/* The value of the only message in `messages`, which has no key. */
static struct bytes wrapped_value(struct buffer messages, int magic)
{
    size_t start = magic == 0 ? 26 : 34;
    return bytes_slice(buffer_bytes(&messages), start, messages.size - start);
}

Test(legacy, converts_up_what_java_writes)
{
    for (int magic = 0; magic < 2; magic++) {
        for (enum codec codec = 0; codec < CODEC_ZSTD; codec++) {
            producing_load(&p, sample(magic, codec));
            cr_assert_eq(produce(&p), KAFKA_NONE, "%s", p.result.message.data);
            cr_assert_eq(batch_codec(&p.result.header), codec);
            expect_sample_records(stored(&p), magic);
        }
    }
}

Test(legacy, converts_down_to_the_same_bytes_as_java)
{
    append_batch(CODEC_NONE, 0);
    for (int magic = 0; magic < 2; magic++) {
        producing_load(&p, sample(magic, CODEC_NONE));
        cr_assert_eq(convert_down(magic, 0, SIZE_MAX), KAFKA_NONE);
        cr_assert(bytes_equal(buffer_bytes(&set), buffer_bytes(&p.sent)));
    }
}

Test(legacy, compressed_batches_survive_the_way_down_and_up)
{
    for (int magic = 0; magic < 2; magic++) {
        for (enum codec codec = CODEC_GZIP; codec < CODEC_ZSTD; codec++) {
            batches.size = 0;
            append_batch(codec, 0);
            cr_assert_eq(convert_down(magic, 0, SIZE_MAX), KAFKA_NONE);
            producing_load(&p, sample(magic, codec));
            /* As in Java: attributes, timestamp and key, and the codec's header. */
            size_t fields = set.size - wrapped_value(set, magic).size - 4 - BATCH_AT_MAGIC;
            cr_assert_arr_eq(set.data + BATCH_AT_MAGIC, p.sent.data + BATCH_AT_MAGIC, fields);
            cr_assert_arr_eq(wrapped_value(set, magic).data, wrapped_value(p.sent, magic).data, 7);

            producing_load(&p, exact_copy(buffer_bytes(&set)));
            cr_assert_eq(produce(&p), KAFKA_NONE);
            expect_sample_records(stored(&p), magic);
        }
    }
}

Test(legacy, inner_offsets_are_absolute_in_format_0_and_relative_in_format_1)
{
    append_batch(CODEC_GZIP, 50);
    for (int magic = 0; magic < 2; magic++) {
        cr_assert_eq(convert_down(magic, 51, SIZE_MAX), KAFKA_NONE);
        expect_offsets(buffer_bytes(&set), "52");
        struct bytes inner;
        struct error error;
        cr_assert_eq(codecs_decompress(&p.codecs, CODEC_GZIP, wrapped_value(set, magic), 1000,
                                       &inner, &error),
                     0);
        expect_offsets(inner, magic == 0 ? "50 51 52" : "0 1 2");
    }
}

Test(legacy, markers_early_records_and_what_does_not_fit_are_left_out)
{
    append_batch(CODEC_NONE, 0);
    marker_build(&batches, 1, 0, (struct marker){0}, 0);
    append_batch(CODEC_NONE, 4);
    append_batch(CODEC_NONE, 7);
    batches.size--;
    cr_assert_eq(convert_down(1, 1, SIZE_MAX), KAFKA_NONE);
    expect_offsets(buffer_bytes(&set), "1 2 4 5 6");
    cr_assert_eq(convert_down(1, 1, set.size - 1), KAFKA_NONE);
    expect_offsets(buffer_bytes(&set), "1 2");
    cr_assert_eq(convert_down(1, 3, 1), KAFKA_NONE);
    expect_offsets(buffer_bytes(&set), "4 5 6");
}

Test(legacy, a_batch_that_cannot_be_converted_is_an_error_once_it_comes_first)
{
    append_batch(CODEC_NONE, 0);
    append_batch(CODEC_ZSTD, 3);
    cr_assert_eq(convert_down(1, 0, SIZE_MAX), KAFKA_NONE);
    expect_offsets(buffer_bytes(&set), "0 1 2");
    cr_assert_eq(convert_down(1, 3, SIZE_MAX), KAFKA_UNSUPPORTED_COMPRESSION_TYPE);
    batches.data[BATCH_HEADER_BYTES + 10] ^= 1;
    cr_assert_eq(convert_down(1, 0, SIZE_MAX), KAFKA_CORRUPT_MESSAGE);
    cr_assert_eq(set.size, 0);
}

Test(legacy, the_append_time_goes_up_and_down)
{
    p.rules.append_time = true;
    p.rules.now_ms = 42;
    producing_load(&p, sample(0, CODEC_NONE));
    cr_assert_eq(produce(&p), KAFKA_NONE);
    cr_assert_eq(p.result.append_time_ms, 42);

    batches = exact_copy(stored(&p));
    cr_assert_eq(convert_down(1, 0, SIZE_MAX), KAFKA_NONE);
    cr_assert_eq(set.data[AT_ATTRIBUTES], BATCH_APPEND_TIME);
    cr_assert_eq(load_be64(set.data + AT_ATTRIBUTES + 1), 42);
    producing_load(&p, exact_copy(buffer_bytes(&set)));
    cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
}

Test(legacy, an_empty_set_stores_nothing_and_a_cut_off_message_is_dropped)
{
    cr_assert_eq(produce(&p), KAFKA_NONE);
    cr_assert_null(p.result.batch);
    producing_load(&p, sample(1, CODEC_NONE));
    p.sent.size--;
    cr_assert_eq(produce(&p), KAFKA_NONE);
    cr_assert_eq(p.result.header.record_count, 2);
}

Test(legacy, formats_and_compressed_messages_do_not_mix)
{
    const struct {
        int magic;
        enum codec codec;
    } pairs[][2] = {
        {{0, CODEC_NONE}, {1, CODEC_NONE}}, {{1, CODEC_NONE}, {2, CODEC_NONE}},
        {{2, CODEC_NONE}, {1, CODEC_NONE}}, {{1, CODEC_GZIP}, {1, CODEC_GZIP}},
        {{1, CODEC_GZIP}, {1, CODEC_NONE}}, {{1, CODEC_NONE}, {1, CODEC_GZIP}},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        p.sent.size = 0;
        append_sample(&p.sent, pairs[i][0].magic, pairs[i][0].codec);
        append_sample(&p.sent, pairs[i][1].magic, pairs[i][1].codec);
        cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD, "pair %zu", i);
    }
}

Test(legacy, the_topics_rules_apply)
{
    for (enum codec codec = CODEC_NONE; codec <= CODEC_GZIP; codec++) {
        producing_load(&p, sample(1, codec));
        p.rules.compacted = true;
        cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
        p.rules = producing_new(2).rules;
        p.rules.after_max_ms = 899;
        cr_assert_eq(produce(&p), KAFKA_INVALID_TIMESTAMP);
        p.rules.after_max_ms = 900;
        p.rules.max_batch_bytes = 60;
        cr_assert_eq(produce(&p), KAFKA_MESSAGE_TOO_LARGE);
        p.rules = producing_new(2).rules;
        p.sent.data[p.sent.size - 1] ^= 1;
        cr_assert_eq(produce(&p), KAFKA_CORRUPT_MESSAGE);
    }
}

Test(legacy, a_wrapper_must_not_lie_below_its_contents)
{
    producing_load(&p, sample(1, CODEC_GZIP));
    store_be64(p.sent.data, 1);
    cr_assert_eq(produce(&p), KAFKA_INVALID_RECORD);
    store_be64(p.sent.data, 0); /* What producers that do not count write. */
    cr_assert_eq(produce(&p), KAFKA_NONE);
}

Test(legacy, a_mutated_set_is_refused_or_stored_as_a_valid_batch)
{
    int accepted = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        struct random random = {seed};
        producing_load(&p, sample((int)(seed % 2), (enum codec)(seed / 2 % CODEC_ZSTD)));
        mutate(&p.sent, 1, &random);
        repair_checksums(&p.sent);
        if (produce(&p) == KAFKA_NONE && p.result.batch != NULL) {
            accepted++;
            producing_load(&p, exact_copy(stored(&p)));
            cr_assert_eq(produce(&p), KAFKA_NONE, "seed %d", (int)seed);
        }
    }
    cr_assert(accepted > 500 && accepted < 19000, "accepted %d", accepted);
}
