#include <criterion/criterion.h>

#include "tests/unit/records/samples.h"

static struct codecs codecs;
static struct buffer input;
static struct buffer packed;
static struct bytes plain;
static struct error error;

static void clean_up(void)
{
    codecs_fini(&codecs);
    buffer_fini(&input);
    buffer_fini(&packed);
}

TestSuite(compression, .fini = clean_up);

static void make_text(size_t size)
{
    struct random random = {size};
    input.size = 0;
    while (input.size < size) {
        buffer_format(&input, "word%d ", (int)random_below(&random, 300));
    }
    input.size = size;
}

static size_t pack(enum codec codec, int level)
{
    packed.size = 0;
    codecs_compress(&codecs, (struct compression){codec, level}, buffer_bytes(&input), &packed);
    return packed.size;
}

static int unpack(enum codec codec, struct bytes bytes, size_t limit_bytes)
{
    struct buffer exact = exact_copy(bytes);
    int rc = codecs_decompress(&codecs, codec, buffer_bytes(&exact), limit_bytes, &plain, &error);
    buffer_fini(&exact);
    return rc;
}

Test(compression, round_trips_up_to_the_limit_and_no_further)
{
    const size_t sizes[] = {0, 1, 100, 32768, 65535, 65536, 65537, 300000};
    for (enum codec codec = CODEC_GZIP; codec < CODEC_COUNT; codec++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            make_text(sizes[i]);
            pack(codec, 0);
            cr_assert_eq(unpack(codec, buffer_bytes(&packed), sizes[i]), 0, "%s", error.message);
            cr_assert(bytes_equal(plain, buffer_bytes(&input)));
            if (sizes[i] > 0) {
                cr_assert_eq(unpack(codec, buffer_bytes(&packed), sizes[i] - 1), -EMSGSIZE);
            }
        }
    }
}

Test(compression, a_higher_level_gives_smaller_output)
{
    make_text(200000);
    cr_assert_gt(pack(CODEC_GZIP, 1), pack(CODEC_GZIP, 9));
    cr_assert_eq(pack(CODEC_GZIP, -1), pack(CODEC_GZIP, 6));
    cr_assert_gt(pack(CODEC_LZ4, 1), pack(CODEC_LZ4, 17));
    cr_assert_eq(pack(CODEC_LZ4, 9), pack(CODEC_LZ4, 0));
    cr_assert_gt(pack(CODEC_ZSTD, -5), pack(CODEC_ZSTD, 9));
}

Test(compression, reads_raw_snappy)
{
    /* Eleven bytes: the literal "abc", then eight copied from three back. */
    cr_assert_eq(unpack(CODEC_SNAPPY, BYTES("\013\010abc\021\003"), 100), 0);
    cr_assert(bytes_equal(plain, BYTES("abcabcabcab")));
}

Test(compression, reads_joined_streams_where_java_does)
{
    for (enum codec codec = CODEC_GZIP; codec < CODEC_COUNT; codec++) {
        packed.size = 0;
        codecs_compress(&codecs, (struct compression){codec}, BYTES("first "), &packed);
        codecs_compress(&codecs, (struct compression){codec}, BYTES("second"), &packed);
        int rc = unpack(codec, buffer_bytes(&packed), 100);
        cr_assert_eq(rc, codec == CODEC_LZ4 ? -EBADMSG : 0);
        cr_assert(rc < 0 || bytes_equal(plain, BYTES("first second")));
    }
}

Test(compression, refuses_lz4_blocks_that_depend_on_each_other)
{
    make_text(100);
    pack(CODEC_LZ4, 0);
    packed.data[4] &= (uint8_t)~0x20;
    codec_lz4_set_header_checksum(packed.data, packed.size, false);
    cr_assert_eq(unpack(CODEC_LZ4, buffer_bytes(&packed), 100), -EBADMSG);
}

Test(compression, refuses_every_cut_and_recovers)
{
    enum { XERIAL_HEADER_BYTES = 16 }; /* Alone, it is an empty stream. */
    make_text(500);
    for (enum codec codec = CODEC_GZIP; codec < CODEC_COUNT; codec++) {
        pack(codec, 0);
        for (size_t size = 0; size < packed.size; size++) {
            int expected = codec == CODEC_SNAPPY && size == XERIAL_HEADER_BYTES ? 0 : -EBADMSG;
            cr_assert_eq(unpack(codec, (struct bytes){packed.data, size}, 1000), expected,
                         "%s cut at %zu", codec_name(codec), size);
            cr_assert_eq(unpack(codec, buffer_bytes(&packed), 1000), 0);
        }
    }
}

Test(compression, a_bomb_takes_no_more_memory_than_the_limit_calls_for)
{
    const size_t limit = 100000;
    memset(buffer_extend(&input, 8 << 20), 0, 8 << 20);
    for (enum codec codec = CODEC_GZIP; codec < CODEC_COUNT; codec++) {
        pack(codec, 1);
        cr_assert_eq(unpack(codec, buffer_bytes(&packed), limit), -EMSGSIZE);
        cr_assert_not_null(strstr(error.message, "more than 100000 bytes"));
        cr_assert_leq(codecs.plain.capacity, 2 * limit);
    }
    /* Five bytes that announce 256 MiB. */
    cr_assert_eq(unpack(CODEC_SNAPPY, BYTES("\x80\x80\x80\x80\x01"), SIZE_MAX), -EBADMSG);
    cr_assert_leq(codecs.plain.capacity, 2 * limit);
}

Test(compression, grows_for_a_zstd_frame_that_does_not_tell_its_size)
{
    /* A header, then blocks that each repeat one byte 128 Ki times. */
    buffer_append(&packed, "\x28\xb5\x2f\xfd\x00\x58", 6);
    for (int i = 0; i < 8; i++) {
        buffer_append(&packed, i < 7 ? "\x02\x00\x10x" : "\x03\x00\x10x", 4);
    }
    cr_assert_eq(unpack(CODEC_ZSTD, buffer_bytes(&packed), (1 << 20) - 1), -EMSGSIZE);
    codecs_fini(&codecs);
    cr_assert_eq(unpack(CODEC_ZSTD, buffer_bytes(&packed), 1 << 20), 0);
    cr_assert_eq(plain.size, 1 << 20);
    cr_assert_eq(plain.data[plain.size - 1], 'x');
}

Test(compression, trimming_frees_only_large_scratch)
{
    const size_t sizes[] = {100000, 6 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        input.size = 0;
        memset(buffer_extend(&input, sizes[i]), 0, sizes[i]);
        pack(CODEC_LZ4, 0);
        cr_assert_eq(unpack(CODEC_LZ4, buffer_bytes(&packed), SIZE_MAX), 0);
        codecs_trim(&codecs);
        cr_assert_eq(codecs.plain.capacity > 0, i == 0);
    }
}
