/* Validation of produced records, in every codec and format. Two bytes choose the topic's rules and
 * how the rest is prepared. Whatever is accepted must be readable, also by old consumers. */
#include "protocol/records/builder.h"
#include "protocol/records/legacy.h"
#include "protocol/records/validate.h"
#include "tests/fuzz/checksums.h"
#include "tests/fuzz/fuzz.h"

#define NOW_MS INT64_C(1700000000000)

enum {
    OLD_REQUEST = 1,
    COMPACTED = 2,
    APPEND_TIME = 4,
    RECOMPRESS = 8,
    KEEP_CHECKSUMS = 16,
    /* The payload is plain, and is compressed here as the header says. Mutations of compressed
     * bytes test the codecs; these test what reads their output. */
    COMPRESS_FIRST = 32,
};

static void compress_payload(struct buffer *records, struct codecs *codecs)
{
    if (records->size < BATCH_HEADER_BYTES) {
        return;
    }
    enum codec codec = (load_be16(records->data + BATCH_AT_ATTRIBUTES) & BATCH_CODEC_MASK);
    if (codec < CODEC_COUNT) {
        codecs_compress_tail(codecs, (struct compression){codec}, records, BATCH_HEADER_BYTES);
    }
    store_be32(records->data + BATCH_AT_LENGTH, (int32_t)(records->size - BATCH_PREFIX_BYTES));
}

static void check_readable(struct bytes stored, struct codecs *codecs)
{
    struct error error;
    struct batch batch;
    struct bytes rest = stored;
    ASSERT(batch_next(&rest, &batch) == BATCH_OK && rest.size == 0);
    ASSERT(batch_crc_is_valid(&batch));

    struct record_reader reader;
    int32_t count = 0;
    ASSERT(record_reader_init(&reader, &batch, codecs, &error) == 0);
    for (struct record record; record_next(&reader, &record); count++) {
        ASSERT(record.offset == batch.header.base_offset + count);
        int32_t header_count = record.headers.count;
        for (struct record_header header; record_headers_next(&record.headers, &header);) {
            header_count--;
        }
        ASSERT(header_count == 0);
    }
    ASSERT(record_reader_finish(&reader, &error) == 0);
    ASSERT(count == batch.header.record_count && count == batch.header.last_offset_delta + 1);

    struct buffer set = {0};
    enum kafka_error refusal = legacy_convert_down(stored, count % 2, 0, 1 << 20, codecs, &set);
    ASSERT((refusal == KAFKA_NONE) == (batch_codec(&batch.header) != CODEC_ZSTD));
    buffer_fini(&set);
}

void fuzz_one(struct bytes input)
{
    uint8_t flags = take_byte(&input);
    struct produce_rules rules = {
        .request_version = (flags & OLD_REQUEST) != 0 ? 2 : 12,
        .compacted = (flags & COMPACTED) != 0,
        .append_time = (flags & APPEND_TIME) != 0,
        .recompress = (flags & RECOMPRESS) != 0,
        .target = {take_byte(&input) % CODEC_COUNT},
        .now_ms = NOW_MS,
        .before_max_ms = INT64_MAX,
        .after_max_ms = 3600000,
        .max_batch_bytes = 1048588,
        .max_decompressed_bytes = INT32_MAX,
    };

    struct codecs codecs = {0};
    struct buffer prepared = {0};
    buffer_append(&prepared, input.data, input.size);
    if ((flags & COMPRESS_FIRST) != 0) {
        compress_payload(&prepared, &codecs);
    }
    if ((flags & KEEP_CHECKSUMS) == 0) {
        checksums_repair(&prepared);
    }

    /* A copy of the exact size, so that ASan sees a read past the end. */
    uint8_t *sent = xmemdup(buffer_bytes(&prepared).data, prepared.size);
    struct arena arena = {0};
    struct validation result;
    if (validate_records(sent, prepared.size, &rules, &codecs, &arena, &result) == KAFKA_NONE &&
        result.batch != NULL) {
        batch_set_base_offset(result.batch, 0);
        check_readable((struct bytes){result.batch, (size_t)result.header.size_bytes}, &codecs);
    }
    arena_fini(&arena);
    free(sent);
    buffer_fini(&prepared);
    codecs_fini(&codecs);
}

static struct buffer sample_batch(enum codec codec, struct codecs *codecs)
{
    struct buffer storage = {0};
    struct record_header headers[] = {{STR("name"), BYTES("value")}, {STR("null"), BYTES_NULL}};
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    options.compression.codec = codec;

    struct buffer batch = {0};
    struct batch_builder builder;
    batch_builder_init(&builder, &batch, options);
    batch_builder_add(&builder, NOW_MS, BYTES("key"), BYTES("again and again and again and again"));
    batch_builder_add(&builder, NOW_MS - 1, BYTES("tombstone"), BYTES_NULL);
    batch_builder_add_record(&builder,
                             &(struct record){2, NOW_MS + 1, BYTES("key"), BYTES(""),
                                              record_headers_encode(headers, 2, &storage)});
    batch_builder_finish(&builder, codecs);
    buffer_fini(&storage);
    return batch;
}

static void seed_records(unsigned flags, struct bytes records)
{
    struct buffer seed = {0};
    put_byte(&seed, flags);
    put_byte(&seed, CODEC_LZ4);
    buffer_append(&seed, records.data, records.size);
    fuzz_seed(&seed);
}

void fuzz_write_seeds(void)
{
    struct codecs codecs = {0};
    for (enum codec codec = CODEC_NONE; codec < CODEC_COUNT; codec++) {
        struct buffer batch = sample_batch(codec, &codecs);
        seed_records(0, buffer_bytes(&batch));
        seed_records(COMPACTED | APPEND_TIME | RECOMPRESS, buffer_bytes(&batch));
        for (int magic = 0; magic < BATCH_MAGIC; magic++) {
            struct buffer set = {0};
            legacy_convert_down(buffer_bytes(&batch), magic, 0, 1 << 20, &codecs, &set);
            seed_records(OLD_REQUEST, buffer_bytes(&set));
            buffer_fini(&set);
        }
        buffer_fini(&batch);

        batch = sample_batch(CODEC_NONE, &codecs);
        store_be16(batch.data + BATCH_AT_ATTRIBUTES, (int16_t)codec);
        seed_records(COMPRESS_FIRST, buffer_bytes(&batch));
        buffer_fini(&batch);
    }
    codecs_fini(&codecs);
}
