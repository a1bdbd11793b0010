/* Each topic property has its effect. A test shows the topic with and without it. */
#include "tests/unit/broker/fixture.h"

#define FIRST_SEGMENT FOLDER "/00000000000000000000"

enum { MOMENT_MS = 2 * SECOND_MS }; /* Enough for whatever the dev profile does promptly. */

static void start_with(const char *configs)
{
    start("dev");
    assert_error(create_topic("t", 1, 1, configs), KAFKA_NONE);
}

static size_t segment_count(void)
{
    return memfs_count(t->disk, FOLDER, ".log");
}

static enum kafka_error try_at(int64_t distance_ms)
{
    return produce(BATCH("a", now() + distance_ms))->error;
}

/* Each in a segment of its own, where segment.bytes is 1024. */
static void append_large(const char *records)
{
    for (struct str rest = str_from(records), record; str_split(&rest, ' ', &record);) {
        append(arena_format(&t->arena, "%.*s", STR_ARG(record)).data, .padding_bytes = 600);
    }
}

TestSuite(property, .fini = stop);

/* Messages */

Test(property, max_message_bytes)
{
    start_with("max.message.bytes=69");
    append("a");
    assert_error(produce(BATCH("ab"))->error, KAFKA_MESSAGE_TOO_LARGE);
    configure("max.message.bytes=70");
    append("ab");
}

Test(property, max_decompressed_message_bytes)
{
    start_with("");
    struct bytes batch = BATCH("a", .padding_bytes = 5000, .codec = CODEC_GZIP);
    assert_error(produce(batch)->error, KAFKA_NONE);
    configure("max.decompressed.message.bytes=4000");
    assert_error(produce(batch)->error, KAFKA_INVALID_RECORD);
}

Test(property, message_timestamp_type)
{
    start_with("");
    assert_number(produce(BATCH("a", 1234))->append_time_ms, -1);
    assert_number(first_header().max_timestamp_ms, 1234);

    start_with("message.timestamp.type=LogAppendTime");
    assert_number(produce(BATCH("a", 1234))->append_time_ms, now());
    assert_number(list_offset(0)->timestamp, now());
}

Test(property, message_timestamp_before_and_after_max_ms)
{
    start_with("message.timestamp.before.max.ms=1000 message.timestamp.after.max.ms=2000");
    assert_error(try_at(-1001), KAFKA_INVALID_TIMESTAMP);
    assert_error(try_at(-1000), KAFKA_NONE);
    assert_error(try_at(2000), KAFKA_NONE);
    assert_error(try_at(2001), KAFKA_INVALID_TIMESTAMP);
}

Test(property, message_timestamp_difference_max_ms)
{
    start_with("message.timestamp.difference.max.ms=1000");
    assert_error(try_at(-1001), KAFKA_INVALID_TIMESTAMP);
    assert_error(try_at(1000), KAFKA_NONE);
    assert_error(try_at(1001), KAFKA_INVALID_TIMESTAMP);
    configure("message.timestamp.after.max.ms=5000");
    assert_error(try_at(1001), KAFKA_NONE);
    assert_error(try_at(-1001), KAFKA_INVALID_TIMESTAMP);
}

Test(property, message_format_version_is_checked_and_the_log_stays_in_format_2)
{
    start_with("message.format.version=0.10.0");
    assert_error(alter(RESOURCE_TOPIC, "t", "message.format.version=new"), KAFKA_INVALID_CONFIG);
    append("a");
    assert_number(fetch(0)->records.data[BATCH_AT_MAGIC], 2);
}

Test(property, message_downconversion_enable)
{
    start_with("");
    append("a");
    assert_number(
        fetched(test_send(t, API_FETCH, 1, fetch_request(0)))->records.data[BATCH_AT_MAGIC], 0);
    assert_number(
        fetched(test_send(t, API_FETCH, 3, fetch_request(0)))->records.data[BATCH_AT_MAGIC], 1);
    configure("message.downconversion.enable=false");
    assert_error(fetched(test_send(t, API_FETCH, 3, fetch_request(0)))->error,
                 KAFKA_UNSUPPORTED_VERSION);
    assert_text(log_text(), "0:a");
}

Test(property, compression_type)
{
    static const struct {
        const char *config;
        enum codec stored;
    } cases[] = {
        {"compression.type=producer", CODEC_LZ4}, {"compression.type=uncompressed", CODEC_NONE},
        {"compression.type=gzip", CODEC_GZIP},    {"compression.type=snappy", CODEC_SNAPPY},
        {"compression.type=zstd", CODEC_ZSTD},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_with(cases[i].config);
        append("a k=b", .codec = CODEC_LZ4);
        struct batch_header header = first_header();
        assert_number(batch_codec(&header), cases[i].stored);
        assert_text(log_text(), "0:a 1:k=b");
    }
}

static int32_t stored_size(const char *configs)
{
    struct buffer text = {0};
    for (int i = 0; i < 5000; i++) {
        buffer_format(&text, "word%d,", i * i % 997);
    }
    start_with(configs);
    append(buffer_text(&text));
    buffer_fini(&text);
    return first_header().size_bytes;
}

Test(property, compression_levels)
{
    cr_assert_lt(stored_size("compression.type=gzip compression.gzip.level=9"),
                 stored_size("compression.type=gzip compression.gzip.level=1"));
    cr_assert_lt(stored_size("compression.type=lz4 compression.lz4.level=12"),
                 stored_size("compression.type=lz4 compression.lz4.level=1"));
    cr_assert_lt(stored_size("compression.type=zstd compression.zstd.level=9"),
                 stored_size("compression.type=zstd compression.zstd.level=-5"));
}

Test(property, min_insync_replicas)
{
    start_with("min.insync.replicas=2");
    assert_error(produce(BATCH("a"))->error, KAFKA_NOT_ENOUGH_REPLICAS);
    assert_error(written(send_batch(BATCH("b"), ACKS_LEADER, 0))->error, KAFKA_NONE);
    configure("min.insync.replicas=1");
    append("c");
    assert_text(log_text(), "0:b 1:c");
}

/* Segments */

Test(property, segment_bytes)
{
    start_with("");
    append_large("a b c");
    assert_number(segment_count(), 1);
    configure("segment.bytes=1024");
    append_large("d e");
    assert_number(segment_count(), 3);
    assert_error(produce(BATCH("f", .padding_bytes = 1024))->error, KAFKA_RECORD_LIST_TOO_LARGE);
}

Test(property, internal_segment_bytes)
{
    start_with("internal.segment.bytes=100");
    append("a");
    append("b");
    assert_number(segment_count(), 2);
}

Test(property, segment_ms)
{
    start_with("segment.ms=10000");
    append("a");
    test_broker_pass(t, 9 * SECOND_MS);
    append("b");
    assert_number(segment_count(), 1);
    test_broker_pass(t, MOMENT_MS);
    append("c");
    assert_number(segment_count(), 2);
}

static size_t segments_in_200_seconds(const char *configs)
{
    start_with(configs);
    for (int i = 0; i < 200; i++) {
        append("a");
        test_broker_pass(t, SECOND_MS);
    }
    return segment_count();
}

Test(property, segment_jitter_ms)
{
    cr_assert_leq(segments_in_200_seconds("segment.ms=10000"), 21);
    cr_assert_geq(segments_in_200_seconds("segment.ms=10000 segment.jitter.ms=10000"), 26);
}

static size_t index_bytes(const char *configs)
{
    start_with(configs);
    append_large("a b c d e f g h i j");
    test_broker_restart(t);
    return memfs_contents(t->disk, FIRST_SEGMENT ".index")->size;
}

Test(property, index_interval_bytes)
{
    assert_number(index_bytes(""), 1 * 8);
    assert_number(index_bytes("index.interval.bytes=100"), 9 * 8);
}

Test(property, segment_index_bytes)
{
    start_with("index.interval.bytes=0 segment.index.bytes=1024");
    for (int i = 0; i < 100; i++) {
        append("a");
    }
    assert_number(segment_count(), 1);
    for (int i = 0; i < 100; i++) {
        append("a");
    }
    assert_number(segment_count(), 2);
}

Test(property, preallocate)
{
    start_with("segment.bytes=5000000");
    append("a");
    cr_assert_lt(memfs_allocated_bytes(t->disk, FIRST_SEGMENT ".log"), 100000);

    start_with("segment.bytes=5000000 preallocate=true");
    append("a");
    cr_assert_geq(memfs_allocated_bytes(t->disk, FIRST_SEGMENT ".log"), 5000000);
    test_broker_crash(t);
    assert_text(log_text(), "0:a");
}

Test(property, file_delete_delay_ms)
{
    start_with("segment.bytes=1024 retention.bytes=600 file.delete.delay.ms=20000");
    append_large("a b");
    test_broker_pass(t, 19 * SECOND_MS);
    assert_text(log_text(), "1:b");
    assert_number(memfs_count(t->disk, FOLDER, ".log.deleted"), 1);
    test_broker_pass(t, SECOND_MS + MOMENT_MS);
    assert_number(memfs_count(t->disk, FOLDER, ".deleted"), 0);
}

/* Flushing */

static bool is_synced(void)
{
    return log_is_synced(
        cluster_topic(t->broker->store->cluster, STR("t"))->partitions.items[0]->log);
}

Test(property, flush_messages)
{
    start_with("flush.messages=3");
    append("a b");
    cr_assert_not(is_synced());
    append("c");
    cr_assert(is_synced());
    test_broker_power_cut(t);
    assert_text(log_text(), "0:a 1:b 2:c");
}

Test(property, flush_ms)
{
    start_with("flush.ms=5000");
    append("a");
    test_broker_pass(t, 4 * SECOND_MS);
    cr_assert_not(is_synced());
    test_broker_pass(t, SECOND_MS);
    cr_assert(is_synced());
    test_broker_power_cut(t);
    assert_text(log_text(), "0:a");
}

/* Retention and compaction */

Test(property, retention_ms)
{
    start_with("segment.bytes=1024 retention.ms=60000");
    append_large("a");
    test_broker_pass(t, 30 * SECOND_MS);
    append_large("b");
    test_broker_pass(t, 29 * SECOND_MS);
    assert_text(log_text(), "0:a 1:b");
    test_broker_pass(t, SECOND_MS + MOMENT_MS);
    assert_text(log_text(), "1:b");
    test_broker_pass(t, 30 * SECOND_MS);
    test_broker_crash(t);
    append("c");
    assert_text(log_text(), "2:c");
}

Test(property, retention_bytes)
{
    start_with("segment.bytes=1024");
    append_large("a b c d");
    test_broker_pass(t, MOMENT_MS);
    assert_text(log_text(), "0:a 1:b 2:c 3:d");
    configure("retention.bytes=1000");
    test_broker_pass(t, MOMENT_MS);
    assert_text(log_text(), "2:c 3:d");
}

Test(property, cleanup_policy)
{
    static const struct {
        const char *config;
        const char *soon;
        const char *later;
    } cases[] = {
        {"cleanup.policy=delete", "0:k=a 1:k=b 2:l=c", ""},
        {"cleanup.policy=compact", "1:k=b 2:l=c", "1:k=b 2:l=c"},
        {"cleanup.policy=delete,compact", "1:k=b 2:l=c", ""},
        {"cleanup.policy=", "0:k=a 1:k=b 2:l=c", "0:k=a 1:k=b 2:l=c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_with("segment.bytes=1024 retention.ms=60000");
        configure(cases[i].config);
        append_large("k=a k=b l=c");
        test_broker_pass(t, MOMENT_MS);
        assert_text(log_text(), cases[i].soon);
        test_broker_pass(t, MINUTE_MS);
        assert_text(log_text(), cases[i].later);
    }
}

Test(property, delete_retention_ms)
{
    start_with("cleanup.policy=compact segment.bytes=1024 delete.retention.ms=60000");
    append_large("k=a k= l=b m=c");
    test_broker_pass(t, 59 * SECOND_MS);
    assert_text(log_text(), "1:k= 2:l=b 3:m=c");
    test_broker_pass(t, SECOND_MS + 2 * MOMENT_MS);
    assert_text(log_text(), "2:l=b 3:m=c");
}

Test(property, min_cleanable_dirty_ratio)
{
    start_with("cleanup.policy=compact segment.bytes=1024");
    append_large("a=1 b=1 c=1 d=1 e=1 f=1 g=1");
    test_broker_pass(t, MOMENT_MS);
    append_large("a=2 h=1");
    test_broker_pass(t, MINUTE_MS);
    cr_assert_not_null(strstr(log_text(), "0:a=1"));
    configure("min.cleanable.dirty.ratio=0.2");
    test_broker_pass(t, MOMENT_MS);
    assert_text(log_text(), "1:b=1 2:c=1 3:d=1 4:e=1 5:f=1 6:g=1 7:a=2 8:h=1");
}

Test(property, min_compaction_lag_ms)
{
    start_with("cleanup.policy=compact segment.bytes=1024 min.compaction.lag.ms=60000");
    append_large("k=a k=b l=c");
    test_broker_pass(t, 59 * SECOND_MS);
    assert_text(log_text(), "0:k=a 1:k=b 2:l=c");
    test_broker_pass(t, SECOND_MS + MOMENT_MS);
    assert_text(log_text(), "1:k=b 2:l=c");
}

Test(property, max_compaction_lag_ms)
{
    start_with("cleanup.policy=compact min.cleanable.dirty.ratio=1 max.compaction.lag.ms=60000");
    append("k=a k=b");
    test_broker_pass(t, 59 * SECOND_MS);
    assert_text(log_text(), "0:k=a 1:k=b");
    test_broker_pass(t, SECOND_MS + MOMENT_MS);
    assert_text(log_text(), "1:k=b");
}

Test(property, remote_storage_enable_is_refused_with_a_reason)
{
    start_with("remote.storage.enable=false");
    assert_error(alter(RESOURCE_TOPIC, "t", "remote.storage.enable=true"), KAFKA_INVALID_CONFIG);
    cr_assert_not_null(strstr(refusal_message, "tiered"), "%s", refusal_message);
}
