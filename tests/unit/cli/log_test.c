/* klamm log verify and klamm log dump, on files that are written here. */
#include <sys/stat.h>

#include "protocol/records/builder.h"
#include "protocol/records/marker.h"
#include "storage/log_state.h"
#include "tests/unit/cli/expect.h"

#define SEGMENT "data/t-0/00000000000000000000"

enum { FIRST_BATCH_BYTES = 84 };

/* A record with a header, a compressed tombstone with a binary key, and the abort of that. */
static struct buffer write_segment(void)
{
    struct record_header header = {STR("h"), BYTES("x")};
    struct batch_options options = BATCH_OPTIONS_PLAIN;
    struct buffer headers = {0};
    struct buffer segment = {0};
    struct codecs codecs = {0};
    struct batch_builder builder;

    batch_builder_init(&builder, &segment, options);
    batch_builder_add_record(&builder,
                             &(struct record){0, 100, BYTES("k"), BYTES("a \"b\"\n\033[2J!"),
                                              record_headers_encode(&header, 1, &headers)});
    cr_assert_eq(batch_builder_finish(&builder, NULL).bytes.size, FIRST_BATCH_BYTES);

    options = (struct batch_options){1, 0, {CODEC_ZSTD}, {7, 2, 5}, BATCH_TRANSACTIONAL};
    batch_builder_init(&builder, &segment, options);
    batch_builder_add(&builder, 200, BYTES("\xff"), BYTES_NULL);
    batch_builder_finish(&builder, &codecs);

    size_t position = segment.size;
    marker_build(&segment, 7, 2, (struct marker){false, 3}, 300);
    batch_set_base_offset(segment.data + position, 2);

    cr_assert(mkdir(scratch_path("data"), 0700) == 0 && mkdir(scratch_path("data/t-0"), 0700) == 0);
    scratch_write(scratch_path(SEGMENT ".log"), buffer_bytes(&segment));
    scratch_write(scratch_path(SEGMENT ".index"), BYTES("\0\0\0\1\0\0\0\x54"));
    scratch_write(scratch_path(SEGMENT ".timeindex"), BYTES("\0\0\0\0\0\0\0\xc8\0\0\0\1"));
    scratch_write(scratch_path(SEGMENT ".txnindex"),
                  BYTES("\0\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\3"));
    codecs_fini(&codecs);
    buffer_fini(&headers);
    return segment;
}

Test(log, dump_prints_batches_records_and_entries)
{
    struct buffer segment = write_segment();
    const char *text = output_of(klamm_run("log", "dump", SEGMENT ".log"));

    expect_text(text, "batch position=0 bytes=84 base_offset=0 last_offset=0 records=1 kind=plain");
    expect_text(text,
                "record offset=0 timestamp=100 key=\"k\" value=\"a \\\"b\\\"\\n\\u001b[2J!\"\n"
                "header offset=0 key=\"h\" value=\"x\"\n");
    expect_text(text, "kind=transactional codec=zstd leader_epoch=0 max_timestamp=200 "
                      "producer_id=7 producer_epoch=2 base_sequence=5\n"
                      "record offset=1 timestamp=200 key_base64=\"/w==\" value=null\n");
    expect_text(text, "marker=abort coordinator_epoch=3\n");
    cr_expect_null(
        strstr(output_of(klamm_run("log", "dump", "--batches", (SEGMENT ".log"))), "key"));

    cr_expect_str_eq(output_of(klamm_run("log", "dump", SEGMENT ".index")),
                     "entry offset=1 position=84\n");
    cr_expect_str_eq(
        output_of(klamm_run("log", "dump", "--output", "json", (SEGMENT ".timeindex"))),
        "{\"type\":\"entry\",\"offset\":1,\"timestamp\":200}\n");
    cr_expect_str_eq(output_of(klamm_run("log", "dump", SEGMENT ".txnindex")),
                     "aborted producer_id=7 first_offset=1 last_offset=2 last_stable_offset=3\n");
    buffer_fini(&segment);
}

Test(log, both_name_the_position_of_damage_and_go_on_past_it)
{
    struct buffer segment = write_segment();
    expect_text(output_of(klamm_run("log", "verify", "data")),
                "partitions: 1, segments: 1, batches: 3, records: 3,");

    segment.data[FIRST_BATCH_BYTES + 30] ^= 1;
    scratch_write(scratch_path(SEGMENT ".log"), buffer_bytes(&segment));
    struct outcome outcomes[] = {klamm_run("log", "verify", "data"),
                                 klamm_run("log", "verify", "--output", "json", "data/t-0"),
                                 klamm_run("log", "dump", SEGMENT ".log")};
    static const char *const afterwards[] = {"batches: 2", "\"batches\": 2", "marker=abort"};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        expect_failure(outcomes[i], 1, "is damaged");
        expect_text(outcomes[i].output, SEGMENT ".log is damaged at position 84: the checksum");
        expect_text(outcomes[i].output, afterwards[i]);
    }
    buffer_fini(&segment);
}

Test(log, both_read_what_a_broker_has_left)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    live_broker_stop(broker);
    expect_text(output_of(klamm_run("log", "verify", broker->data_dir)), "problems: 0");
    expect_text(
        output_of(klamm_run("log", "dump",
                            live_broker_path(broker, "__klamm_metadata-0/klamm.checkpoint"))),
        "log start_offset=0 end_offset=2 cleaned_offset=0\nsegment base_offset=0");
    live_broker_free(broker);
}

Test(log, dump_shows_the_producers_of_a_start_mark)
{
    struct producer_state producer = producer_state_unknown(7);
    struct producers producers;
    struct buffer stored = {0};

    producer.epoch = 2;
    producers_init(&producers);
    producers_restore(&producers, &producer);
    log_state_encode_producers(&producers, &stored);
    scratch_write(scratch_path("40.start"), buffer_bytes(&stored));
    expect_text(output_of(klamm_run("log", "dump", "40.start")),
                "log start_offset=40\nproducer producer_id=7 producer_epoch=2");
    expect_failure(klamm_run("log", "dump", file_with("50.start", "x")), 1, "is damaged");
    producers_fini(&producers);
    buffer_fini(&stored);
}

Test(log, a_wrong_path_is_named)
{
    expect_failure(klamm_run("log", "verify", "nowhere"), 1, "nowhere: No such file");
    expect_failure(klamm_run("log", "verify", "."), 1, "holds no log");
    expect_failure(klamm_run("log", "dump", "."), 1, "is a directory");
    expect_failure(klamm_run("log", "dump", file_with("copy.index", "")), 2, "base offset");
    expect_failure(klamm_run("log", "dump", file_with("notes.txt", "words")), 1, "is damaged");
}
