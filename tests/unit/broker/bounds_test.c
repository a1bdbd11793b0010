/* Requests that are small, or well formed, and ask for work without bounds. */
#include "broker/wire.h"
#include "protocol/header.h"
#include "protocol/records/legacy.h"
#include "tests/unit/broker/fixture.h"

enum {
    BOMB_BYTES = 16 << 20,
    BOMBS_ALLOWED = CODEC_REQUEST_PLAIN_BYTES / BOMB_BYTES,
    PARTITIONS = BOMBS_ALLOWED + 3,
};

static void start_with_topic(void)
{
    start("dev");
    test_create_topic(t, "t", PARTITIONS);
}

TestSuite(bounds, .init = start_with_topic, .fini = stop);

static const struct produce_resp_partition *produce_everywhere(struct bytes records,
                                                               int16_t version, int32_t from)
{
    struct produce_req req = {
        .acks = ACKS_ALL,
        .topics = ONE(produce_req_topic, STR("t"),
                      .partitions = produce_req_partition_array(&t->arena, PARTITIONS - from)),
    };
    for (int32_t i = from; i < PARTITIONS; i++) {
        req.topics.items->partitions.items[i - from] =
            (struct produce_req_partition){i, records_in_memory(records)};
    }
    return written(test_send(t, API_PRODUCE, version, &req));
}

static void expect_the_last_refused(struct bytes records, int16_t version)
{
    const struct produce_resp_partition *answers = produce_everywhere(records, version, 0);
    for (int32_t i = 0; i < PARTITIONS; i++) {
        assert_error(answers[i].error, i < BOMBS_ALLOWED ? KAFKA_NONE : KAFKA_MESSAGE_TOO_LARGE);
    }
    assert_error(produce_everywhere(records, version, BOMBS_ALLOWED)->error, KAFKA_NONE);
}

static struct bytes bomb(enum codec codec)
{
    return BATCH("a", .padding_bytes = BOMB_BYTES, .codec = codec);
}

Test(bounds, a_produce_decompresses_only_so_much)
{
    expect_the_last_refused(bomb(CODEC_ZSTD), 11);
}

Test(bounds, so_does_one_in_an_old_format)
{
    struct buffer set = {0};
    assert_error(legacy_convert_down(bomb(CODEC_LZ4), 1, 0, SIZE_MAX, &t->broker->codecs, &set),
                 KAFKA_NONE);
    expect_the_last_refused(buffer_bytes(&set), 2);
    buffer_fini(&set);
}

Test(bounds, batches_that_fail_count_too)
{
    struct bytes batch = bomb(CODEC_LZ4);
    uint64_t before = t->broker->codecs.decompressed_bytes;
    configure("max.decompressed.message.bytes=16000000");

    const struct produce_resp_partition *answers = produce_everywhere(batch, 11, 0);
    assert_error(answers[0].error, KAFKA_INVALID_RECORD);
    assert_error(answers[PARTITIONS - 1].error, KAFKA_MESSAGE_TOO_LARGE);
    cr_assert_lt(t->broker->codecs.decompressed_bytes - before,
                 CODEC_REQUEST_PLAIN_BYTES + BOMB_BYTES);
}

Test(bounds, an_old_consumer_gets_the_rest_with_its_next_fetch)
{
    struct bytes batch = bomb(CODEC_LZ4);
    for (int i = 0; i < BOMBS_ALLOWED + 1; i++) {
        assert_error(produce(batch)->error, KAFKA_NONE);
    }
    const int64_t offsets[] = {0, BOMBS_ALLOWED};
    const int expected[] = {BOMBS_ALLOWED, 1};

    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        struct fetch_req *req = fetch_request(offsets[i]);
        req->topics.items->partitions.items->max_bytes = INT32_MAX;
        struct bytes rest = records_bytes(fetched(test_send(t, API_FETCH, 3, req))->records);
        int count = 0;
        for (struct bytes entry; legacy_next_entry(&rest, &entry) == BATCH_OK;) {
            count++;
        }
        assert_number(count, expected[i]);
    }
}

static void ignore_completion(struct request *request)
{
    (void)request;
}

/* Returns once the handler has, without running a timer. */
static struct request *start_searching(int32_t partition_count)
{
    struct list_offsets_req *req = message_new(&list_offsets_api.request, &t->arena);
    req->replica_id = -1;
    req->topics = list_offsets_req_topic_array(&t->arena, 1);
    req->topics.items->name = STR("t");
    req->topics.items->partitions = list_offsets_req_partition_array(&t->arena, partition_count);
    for (int32_t i = 0; i < partition_count; i++) {
        req->topics.items->partitions.items[i].index = PARTITIONS - 1 - i;
    }
    struct request *request = request_new(t->broker, &(struct origin){.is_internal = true});
    request->api = api_find(API_LIST_OFFSETS);
    request->version = 7;
    request->req = req;
    request->on_complete = ignore_completion;
    dispatch(request);
    return request;
}

static const struct list_offsets_resp_partition *found_by(const struct request *request)
{
    cr_assert(request_is_complete(request));
    return ((const struct list_offsets_resp *)request->resp)->topics.items->partitions.items;
}

Test(bounds, long_searches_by_time_let_others_in)
{
    produce_everywhere(bomb(CODEC_ZSTD), 11, PARTITIONS - 3);
    struct request *finished = start_searching(3);
    struct request *abandoned = start_searching(3);
    cr_assert_not(request_is_complete(finished));

    request_abandon(abandoned);
    assert_error(found_by(abandoned)[0].error, KAFKA_NONE);
    assert_error(found_by(abandoned)[1].error, KAFKA_REQUEST_TIMED_OUT);
    test_broker_pass(t, 0);
    for (int32_t i = 0; i < 3; i++) {
        assert_error(found_by(finished)[i].error, KAFKA_NONE);
        assert_number(found_by(finished)[i].offset, 0);
    }
    request_free(finished);
    request_free(abandoned);
}

static bool decodes_with(int32_t partition_count, struct error *error)
{
    struct describe_producers_req req = {
        ONE(describe_producers_req_topic, STR("t"), int32_array(&t->arena, partition_count))};
    struct buffer frame = {0};
    cr_assert(request_frame_encode(&describe_producers_api, 0, 1, STR(""), &req, &frame));
    struct request *request = wire_decode(
        t->broker, &(struct origin){0},
        bytes_slice(buffer_bytes(&frame), FRAME_SIZE_BYTES, frame.size - FRAME_SIZE_BYTES), error);
    buffer_fini(&frame);
    if (request == NULL) {
        return false;
    }
    request_free(request);
    return true;
}

Test(bounds, the_items_of_all_arrays_of_a_request_are_counted)
{
    struct error error;
    cr_assert(decodes_with(REQUEST_MAX_ITEMS - 1, &error));
    cr_assert_not(decodes_with(REQUEST_MAX_ITEMS, &error));
    cr_assert(strstr(error.message, "too many items"), "%s", error.message);
}

Test(bounds, one_request_alters_only_so_many_brokers)
{
    enum { ALLOWED = 2 * CONFIG_MAX_BROKERS };
    struct alter_configs_req req = {alter_configs_req_resource_array(&t->arena, ALLOWED + 1), true};
    for (int i = 0; i <= ALLOWED; i++) {
        req.resources.items[i].type = RESOURCE_BROKER;
        req.resources.items[i].name = arena_format(&t->arena, "%0*d", i + 1, 1);
    }
    const struct alter_configs_resp *resp = test_call(t, API_ALTER_CONFIGS, 2, &req);
    assert_error(resp->resources.items[ALLOWED - 1].error, KAFKA_NONE);
    assert_error(resp->resources.items[ALLOWED].error, KAFKA_POLICY_VIOLATION);
}

Test(bounds, a_page_of_partitions_ends_at_max_request_partition_size_limit)
{
    start("dev", "max.request.partition.size.limit=3");
    test_create_topic(t, "t", 5);
    struct describe_topic_partitions_req req = {.partition_limit = 100};

    const struct describe_topic_partitions_resp *resp =
        test_call(t, API_DESCRIBE_TOPIC_PARTITIONS, 0, &req);
    assert_number(resp->topics.items[0].partitions.count, 3);
    assert_number(resp->next_cursor->index, 3);

    req.cursor = &(struct describe_topic_partitions_req_cursor){STR("t"), 3};
    resp = test_call(t, API_DESCRIBE_TOPIC_PARTITIONS, 0, &req);
    assert_number(resp->topics.items[0].partitions.count, 2);
    cr_assert_null(resp->next_cursor);
}

static void (*plain_submit)(struct executor *executor, enum lane lane, struct job *job);
static int most_queued;

static void counting_submit(struct executor *executor, enum lane lane, struct job *job)
{
    plain_submit(executor, lane, job);
    int count = 0;
    LIST_FOR_EACH (&t->simulation.queued, struct job, link, queued) {
        count += queued->work == job->work;
    }
    most_queued = MAX(most_queued, count);
}

Test(bounds, recovery_takes_no_more_threads_than_it_is_given)
{
    start("dev", "num.recovery.threads.per.data.dir=3");
    test_create_topic(t, "t", PARTITIONS);
    produce_everywhere(BATCH("a"), 11, 0);
    plain_submit = t->simulation.executor.submit;
    t->simulation.executor.submit = counting_submit;

    test_broker_crash(t);
    assert_number(most_queued, 3);
    assert_text(log_text(), "0:a");
}
