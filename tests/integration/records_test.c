/* Records go from librdkafka's producer through the real binary to its consumer. */
#include "tests/integration/rdkafka.h"
#include "tests/integration/wire.h"

/* A client that doubts the broker's support for a codec quietly sends none, so only the stored
 * batch tells whether it was used. */
static void passes_through(enum codec codec)
{
    enum { RECORDS = 500 };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct producer *producer = producer_new(
        broker, scratch_format("compression.codec=%s", codec_name(codec)), "linger.ms=60000");
    producer_send(producer, "t", 0, 0, RECORDS);
    producer_free(producer);
    expect_partition(broker, "t", 0, RECORDS);

    struct bytes rest =
        str_bytes(scratch_read(live_broker_path(broker, "t-0/" FIRST_SEGMENT ".log")));
    int stored = 0;
    for (struct batch batch; batch_next(&rest, &batch) == BATCH_OK;) {
        cr_assert_eq(batch_codec(&batch.header), codec);
        stored += batch.header.record_count;
    }
    cr_assert_eq(stored, RECORDS);
    live_broker_free(broker);
}

Test(records, uncompressed)
{
    passes_through(CODEC_NONE);
}

Test(records, gzip)
{
    passes_through(CODEC_GZIP);
}

Test(records, snappy)
{
    passes_through(CODEC_SNAPPY);
}

Test(records, lz4)
{
    passes_through(CODEC_LZ4);
}

Test(records, zstd)
{
    passes_through(CODEC_ZSTD);
}

static void expect_field(const void *data, size_t size, struct str wanted)
{
    cr_assert_eq(data == NULL, wanted.data == NULL, "null and empty are confused");
    cr_assert(str_equal((struct str){data, size}, wanted));
}

Test(records, null_empty_and_binary_fields_stay_what_they_are)
{
    const struct str fields[] = {STR_NULL, STR(""), STR("\0\xff\n")};
    const size_t count = COUNT_OF(fields);
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct producer *producer = producer_new(broker, NULL);
    for (size_t i = 0; i < count * count; i++) {
        struct str key = fields[i / count];
        struct str value = fields[i % count];
        /* A header's name may come more than once. */
        EXPECT_NO_ERROR(rd_kafka_producev(
            producer->handle, RD_KAFKA_V_TOPIC("t"), RD_KAFKA_V_KEY(key.data, key.size),
            RD_KAFKA_V_VALUE((void *)value.data, value.size),
            RD_KAFKA_V_HEADER("copy", key.data, (ssize_t)key.size),
            RD_KAFKA_V_HEADER("copy", value.data, (ssize_t)value.size), RD_KAFKA_V_END));
    }
    EXPECT_NO_ERROR(producer_flush(producer));
    producer_free(producer);

    struct consumer *consumer = consumer_new(broker, NULL);
    consumer_assign(consumer, "t", 0);
    for (size_t i = 0; i < count * count; i++) {
        const struct str wanted[] = {fields[i / count], fields[i % count]};
        rd_kafka_message_t *message = consumer_next(consumer);
        expect_field(message->key, message->key_len, wanted[0]);
        expect_field(message->payload, message->len, wanted[1]);

        rd_kafka_headers_t *headers;
        EXPECT_NO_ERROR(rd_kafka_message_headers(message, &headers));
        cr_assert_eq(rd_kafka_header_cnt(headers), COUNT_OF(wanted));
        for (size_t h = 0; h < COUNT_OF(wanted); h++) {
            const void *data;
            size_t size;
            EXPECT_NO_ERROR(rd_kafka_header_get(headers, h, "copy", &data, &size));
            expect_field(data, size, wanted[h]);
        }
        rd_kafka_message_destroy(message);
    }
    consumer_free(consumer);
    live_broker_free(broker);
}

static void arrives_with(const char *acks)
{
    enum { RECORDS = 2000 };
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct producer *producer = producer_new(broker, acks, "batch.num.messages=10");
    producer_send(producer, "t", 0, 0, RECORDS);
    /* Without acknowledgements the producer hangs up while its requests are still unread. */
    producer_free(producer);
    expect_partition(broker, "t", 0, RECORDS);
    live_broker_free(broker);
}

Test(records, acks_0)
{
    arrives_with("acks=0");
}

Test(records, acks_1)
{
    arrives_with("acks=1");
}

Test(records, acks_all)
{
    arrives_with("acks=all");
}

Test(records, producing_creates_the_topic)
{
    struct live_broker *broker = live_broker_new("--set", "num.partitions=3");
    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, "new", 2, 0, 10);
    producer_free(producer);
    expect_partition(broker, "new", 2, 10);
    live_broker_free(broker);
}

Test(records, a_batch_over_the_topic_limit_is_refused_and_the_next_is_taken)
{
    struct live_broker *broker = live_broker_new("--topic", "t:1:max.message.bytes=1000");
    struct producer *producer = producer_new(broker, "linger.ms=60000");
    static char large[2000];
    EXPECT_NO_ERROR(rd_kafka_producev(producer->handle, RD_KAFKA_V_TOPIC("t"),
                                      RD_KAFKA_V_VALUE(large, sizeof large), RD_KAFKA_V_END));
    expect_code(producer_flush(producer), RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE, "producing");
    producer_send(producer, "t", 0, 0, 2);
    producer_free(producer);
    expect_partition(broker, "t", 0, 2);
    live_broker_free(broker);
}

Test(records, a_time_leads_to_the_first_record_at_or_after_it)
{
    enum { RECORDS = 3000, STEP_MS = 10 };
    const int64_t first_ms = 1700000000000;
    struct live_broker *broker =
        live_broker_new("--topic", "t:1:segment.bytes=16384:retention.ms=-1");
    struct producer *producer = producer_new(broker, "batch.num.messages=7");
    for (int64_t i = 0; i < RECORDS; i++) {
        EXPECT_NO_ERROR(rd_kafka_producev(producer->handle, RD_KAFKA_V_TOPIC("t"),
                                          RD_KAFKA_V_TIMESTAMP(first_ms + i * STEP_MS),
                                          RD_KAFKA_V_END));
    }
    EXPECT_NO_ERROR(producer_flush(producer));

    for (int64_t wanted = 0; wanted <= RECORDS; wanted += RECORDS / 24) {
        rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
        rd_kafka_topic_partition_list_add(list, "t", 0)->offset = first_ms + wanted * STEP_MS - 1;
        EXPECT_NO_ERROR(rd_kafka_offsets_for_times(producer->handle, list, PATIENCE_MS));
        cr_assert_eq(list->elems[0].offset, wanted < RECORDS ? wanted : RD_KAFKA_OFFSET_END);
        rd_kafka_topic_partition_list_destroy(list);
    }
    producer_free(producer);
    live_broker_free(broker);
}

Test(records, an_append_wakes_a_waiting_fetch)
{
    struct live_broker *broker = live_broker_new("--topic", "t");
    struct fetch_req req = *wire_fetch_req("t", 0, INT32_MAX);
    req.min_bytes = 1;
    req.max_wait_ms = 2 * PATIENCE_MS;
    struct client *reader = live_broker_connect(broker);
    struct error error;
    cr_assert_eq(client_send(reader, &fetch_api, WIRE_FETCH_VERSION, &req, &error), 0);

    struct client *writer = live_broker_connect(broker);
    struct bytes batch = wire_batch(BATCH_OPTIONS_PLAIN, 3, 10, 1);
    cr_assert_eq(wire_produce(writer, "t", batch).error, KAFKA_NONE);

    struct fetch_resp resp;
    cr_assert_eq(client_receive(reader, wire_arena(), &resp, &error), 0, "%s", error.message);
    cr_assert_eq(resp.topics.items[0].partitions.items[0].records.size, batch.size);
    client_close(reader);
    client_close(writer);
    live_broker_free(broker);
}
