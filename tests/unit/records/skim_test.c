#include "protocol/records/skim.h"

#include <criterion/criterion.h>

#include "base/alloc.h"
#include "protocol/records/builder.h"
#include "tests/unit/records/samples.h"

/* The second is enough for an offset to outgrow one byte. */
enum { FEW = 12, MANY = 80, SPREAD_MS = 2000000 };

/* Mostly short, so that damage often hits what frames a field. Its length takes up to 3 bytes. */
static struct bytes draw_field(struct random *random)
{
    static const uint8_t zeros[9000];
    uint64_t luck = random_below(random, 100);
    size_t limit = luck == 0 ? sizeof zeros : luck < 5 ? 400 : 5;
    return random_below(random, 8) == 0 ? BYTES_NULL
                                        : (struct bytes){zeros, random_below(random, limit)};
}

/* The records alone. With MANY, most have the shape and the timestamp of the one before. */
static struct buffer draw_records(struct random *random, int count, uint64_t spread_ms)
{
    struct buffer out = {0};
    struct buffer storage = {0};
    struct codecs codecs = {0};
    struct batch_builder builder;

    batch_builder_init(&builder, &out, BATCH_OPTIONS_PLAIN);
    for (struct record record = {0}; record.offset < count; record.offset++) {
        if (count == FEW || record.offset == 0 || random_below(random, 20) == 0) {
            struct record_header header = {STR("trace"), draw_field(random)};
            int64_t delta_ms = (int64_t)random_below(random, spread_ms) - 10;
            record.timestamp_ms = SAMPLE_TIME_MS + (record.offset > 0 ? delta_ms : 0);
            record.key = draw_field(random);
            record.value = draw_field(random);
            record.headers = record_headers_encode(&header, random_below(random, 3) == 0, &storage);
        }
        record.value = record.offset + 1 < count ? record.value : BYTES("longer than the margin");
        batch_builder_add_record(&builder, &record);
    }
    (void)batch_builder_finish(&builder, &codecs);
    buffer_consume(&out, BATCH_HEADER_BYTES);
    buffer_fini(&storage);
    codecs_fini(&codecs);
    return out;
}

static struct skim allow_all(struct bytes records, int count)
{
    return (struct skim){.base_timestamp_ms = SAMPLE_TIME_MS,
                         .earliest_ms = INT64_MIN,
                         .latest_ms = INT64_MAX,
                         .max_record_bytes = SIZE_MAX,
                         .count = count,
                         .rest = records,
                         .max_timestamp_ms = -1};
}

Test(skim, takes_all_but_the_last_of_ordinary_records)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct random random = {seed};
        int count = seed % 2 == 0 ? FEW : MANY;
        struct buffer records = draw_records(&random, count, UINT64_C(1) << (seed % 21));
        struct skim skim = allow_all(buffer_bytes(&records), count);
        skim_records(&skim);
        cr_assert_eq(skim.index, count - 1, "seed %d", (int)seed);
        buffer_fini(&records);
    }
}

static bool reader_agrees(const struct skim *skim, struct bytes records)
{
    struct batch_header header = {.base_timestamp_ms = SAMPLE_TIME_MS, .record_count = skim->count};
    struct record_reader reader;
    int64_t max_timestamp_ms = -1;

    record_reader_init_plain(&reader, &header, records);
    for (int32_t i = 0; i < skim->index; i++) {
        const uint8_t *body = reader.next;
        struct record record;
        if (!record_next(&reader, &record)) {
            return false;
        }
        while (*body++ >= 0x80) { /* Its length. */
        }
        if (record.offset != i || (record.key.data == NULL && skim->needs_key) ||
            record.timestamp_ms < skim->earliest_ms || record.timestamp_ms > skim->latest_ms ||
            (size_t)(reader.next - body) > skim->max_record_bytes) {
            return false;
        }
        max_timestamp_ms = MAX(max_timestamp_ms, record.timestamp_ms);
    }
    return skim->rest.data == reader.next && skim->rest.data + skim->rest.size == reader.end &&
           skim->max_timestamp_ms == max_timestamp_ms;
}

/* The copy has no room to spare, so that the sanitizer sees a read past its end. */
Test(skim, takes_no_record_that_is_damaged_or_breaks_a_rule)
{
    int stops[MANY + 1] = {0};
    for (int seed = 0; seed < 20000; seed++) {
        struct random random = {(uint64_t)seed};
        int count = seed % 4 == 0 ? FEW : MANY;
        struct buffer records = draw_records(&random, count, seed % 9 < 6 ? 1000 : SPREAD_MS);
        mutate(&records, 0, &random);
        uint8_t *copy = memcpy(xmalloc(MAX(records.size, 1)), records.data, records.size);

        struct skim skim = allow_all((struct bytes){copy, records.size}, count);
        skim.count -= seed % 13 == 0 ? 5 : 0;
        skim.needs_key = seed % 7 == 0;
        skim.earliest_ms = seed % 5 == 0 ? SAMPLE_TIME_MS : INT64_MIN;
        skim.latest_ms = seed % 11 == 0 ? SAMPLE_TIME_MS + 900 : INT64_MAX;
        skim.max_record_bytes = seed % 3 == 0 ? 10 + random_below(&random, 20) : 64 << 10;
        skim_records(&skim);
        cr_assert(reader_agrees(&skim, (struct bytes){copy, records.size}), "seed %d", seed);
        stops[skim.index]++;
        free(copy);
        buffer_fini(&records);
    }
    for (int i = 0; i < MANY; i++) {
        cr_assert_gt(stops[i], 10, "few skims stopped at record %d", i);
    }
}

/* In record 64, the offset's first byte announces a second, which takes the place of the key. */
Test(skim, a_run_of_like_records_ends_where_the_offset_outgrows_its_byte)
{
    struct buffer records = {0};
    for (int i = 0; i < MANY; i++) {
        const uint8_t record[] = {12, 0, 0, (uint8_t)(2 * i), 1, 0, 0};
        buffer_append(&records, record, sizeof record);
    }
    struct skim skim = allow_all(buffer_bytes(&records), MANY);
    skim_records(&skim);
    cr_assert_eq(skim.index, 64);
    buffer_fini(&records);
}
