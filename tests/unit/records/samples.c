#include "tests/unit/records/samples.h"

#include <criterion/criterion.h>

#include "base/alloc.h"

/* The output of MemoryRecords.withRecords in kafka-clients 3.9, by format and codec. */
static const char *const encoded[3][CODEC_COUNT] = {
    [0][CODEC_NONE] =
        "000000000000000000000022771e7b4c00000000000161000000136f6e65206f6e65206f6e65206f6e65"
        "206f6e6500000000000000010000000e795748e00000ffffffff0000000000000000000000020000000f"
        "a0f24f3700000000000163ffffffff",
    [0][CODEC_GZIP] =
        "000000000000000200000054dafe66dd0001ffffffff000000461f8b08000000000000ff63608003a572"
        "b96a1f308b31114808e7e7a52aa061a84a4620e6ab0cf778c0c0f01f08104630300131ff824ffee61075"
        "c9206900e87694e363000000",
    [0][CODEC_SNAPPY] =
        "00000000000000020000006a58b3c6690002ffffffff0000005c82534e41505059000000000100000001"
        "0000004863000019011022771e7b4c050f240161000000136f6e65203a0400051e400000010000000e79"
        "5748e00000ffffffff0d1601014c020000000fa0f24f3700000000000163ffffffff",
    [0][CODEC_LZ4] =
        "00000000000000020000006753c066430003ffffffff0000005904224d1860401a4a0000001600010051"
        "22771e7b4c0f00ab0161000000136f6e65200400011e00f0020000010000000e795748e00000ffffffff"
        "1300030200f005020000000fa0f24f3700000000000163ffffffff00000000",
    [1][CODEC_NONE] =
        "00000000000000000000002a1b039fa101000000018bcfe568050000000161000000136f6e65206f6e65"
        "206f6e65206f6e65206f6e65000000000000000100000016aed4c4b801000000018bcfe56b84ffffffff"
        "00000000000000000000000200000017b399da0701000000018bcfe568000000000163ffffffff",
    [1][CODEC_GZIP] =
        "000000000000000200000069cda6fc5301010000018bcfe56b84ffffffff000000531f8b080000000000"
        "00ff636080032d69e6f90b19810cc6eef34f3358418c4420219c9f97aa8086a13a408ac5d65d39b203a6"
        "2bbbe53f10208c64600262f1cd336fb1c3cd05eb4b06290300921936687b000000",
    [1][CODEC_SNAPPY] =
        "0000000000000002000000833c43bc6201020000018bcfe56b84ffffffff0000006d82534e4150505900"
        "0000000100000001000000597b00001901382a1b039fa101000000018bcfe5680501092061000000136f"
        "6e65203a040000000901200100000016aed4c4b801090136146b84ffffffff091d0501200200000017b3"
        "99da0711222868000000000163ffffffff",
    [1][CODEC_LZ4] =
        "00000000000000020000007d4fe40eac01030000018bcfe56b84ffffffff0000006704224d1860408258"
        "00000016000100f0002a1b039fa101000000018bcfe5680509009b61000000136f6e6520040003350000"
        "2d005016aed4c4b80900003600636b84ffffffff1e00000200940200000017b399da072200b068000000"
        "000163ffffffff00000000",
    [2][CODEC_NONE] =
        "000000000000000000000063ffffffff024d6f16cc0000000000020000018bcfe568050000018bcfe56b"
        "84ffffffffffffffffffffffffffff00000003420000000261266f6e65206f6e65206f6e65206f6e6520"
        "6f6e650402680278026e010e00fe0d020100000e00090402630100",
    [2][CODEC_GZIP] =
        "000000000000000000000069ffffffff028c3f85bf0001000000020000018bcfe568050000018bcfe56b"
        "84ffffffffffffffffffffffffffff000000031f8b08000000000000ff73626060604a54cbcf4b5540c3"
        "2c4c194c154c798c7c0cff7899181918f81838599892191900ab7638fb32000000",
    [2][CODEC_SNAPPY] =
        "00000000000000000000006effffffff02f3dd40ec0002000000020000018bcfe568050000018bcfe56b"
        "84ffffffffffffffffffffffffffff0000000382534e4150505900000000010000000100000029322842"
        "0000000261266f6e65203a04005c0402680278026e010e00fe0d020100000e00090402630100",
    [2][CODEC_LZ4] =
        "000000000000000000000068ffffffff024c8294a40003000000020000018bcfe568050000018bcfe56b"
        "84ffffffffffffffffffffffffffff0000000304224d1860408228000000bb420000000261266f6e6520"
        "0400f0090402680278026e010e00fe0d020100000e0009040263010000000000",
    [2][CODEC_ZSTD] =
        "000000000000000000000067ffffffff02c6a226ba0004000000020000018bcfe568050000018bcfe56b"
        "84ffffffffffffffffffffffffffff0000000328b52ffd00585401003402420000000261266f6e652004"
        "02680278026e010e00fe0d020100000e00090402630100010077ce0b010000",
};

static struct buffer from_hex(const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *data = xmalloc(size);
    for (size_t i = 0; i < size; i++) {
        data[i] = (uint8_t)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    }
    return (struct buffer){data, size, size};
}

struct buffer sample(int magic, enum codec codec)
{
    return from_hex(encoded[magic][codec]);
}

struct buffer sample_marker(void)
{
    return from_hex(
        "000000000000000000000042ffffffff02412a64dd0030000000000000018bcfe568000000018bcfe568"
        "00000000000000004d0003ffffffff000000012000000008000000010c00000000000900");
}

struct record sample_record(int index)
{
    const struct record records[SAMPLE_RECORD_COUNT] = {
        {0,
         SAMPLE_TIME_MS + 5,
         BYTES("a"),
         BYTES("one one one one one"),
         {2, BYTES("\2h\2x\2n\1")}},
        {1, SAMPLE_TIME_MS + 900, BYTES_NULL, BYTES("")},
        {2, SAMPLE_TIME_MS, BYTES("c"), BYTES_NULL},
    };
    return records[index];
}

struct buffer exact_copy(struct bytes bytes)
{
    return (struct buffer){xmemdup(bytes.data, bytes.size), bytes.size, bytes.size};
}

struct batch only_batch(struct bytes bytes)
{
    struct batch batch;
    cr_assert_eq(batch_next(&bytes, &batch), BATCH_OK);
    cr_assert_eq(bytes.size, 0);
    cr_assert(batch_crc_is_valid(&batch));
    return batch;
}

static bool same_field(struct bytes a, struct bytes b)
{
    return (a.data == NULL) == (b.data == NULL) && bytes_equal(a, b);
}

void expect_sample_records(struct bytes bytes, int magic)
{
    struct batch batch = only_batch(bytes);
    struct codecs codecs = {0};
    struct record_reader reader;
    struct record record;
    struct error error;
    cr_assert_eq(record_reader_init(&reader, &batch, &codecs, &error), 0, "%s", error.message);
    for (int i = 0; i < SAMPLE_RECORD_COUNT; i++) {
        struct record expected = sample_record(i);
        cr_assert(record_next(&reader, &record));
        cr_assert_eq(record.offset, expected.offset);
        cr_assert_eq(record.timestamp_ms, magic > 0 ? expected.timestamp_ms : -1);
        cr_assert(same_field(record.key, expected.key) && same_field(record.value, expected.value));
        cr_assert_eq(record.headers.count, magic == 2 ? expected.headers.count : 0);
        cr_assert(magic < 2 || bytes_equal(record.headers.encoded, expected.headers.encoded));
    }
    cr_assert_not(record_next(&reader, &record));
    cr_assert_eq(record_reader_finish(&reader, &error), 0);
    cr_assert_eq(batch.header.max_timestamp_ms, magic > 0 ? SAMPLE_TIME_MS + 900 : -1);
    codecs_fini(&codecs);
}

void mutate(struct buffer *buffer, size_t start, struct random *random)
{
    static const uint8_t edges[] = {0, 1, 2, 0x7f, 0x80, 0xfe, 0xff};
    for (uint64_t n = random_below(random, 3) + 1; n > 0; n--) {
        uint8_t *byte = buffer->data + start + random_below(random, buffer->size - start);
        *byte = random_below(random, 2) == 0 ? edges[random_below(random, sizeof edges)]
                                             : (uint8_t)random_next(random);
    }
    if (random_below(random, 8) == 0) {
        size_t size = start + random_below(random, buffer->size - start);
        struct buffer cut = exact_copy((struct bytes){buffer->data, size});
        buffer_fini(buffer);
        *buffer = cut;
    }
}
