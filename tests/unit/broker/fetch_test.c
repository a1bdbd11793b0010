/* Fetch: limits, waiting and sessions. */
#include "broker/fetch/fetch.h"
#include "tests/unit/broker/fixture.h"

static void start_with_topic(void)
{
    start("dev", "max.incremental.fetch.session.cache.slots=2");
    test_create_topic(t, "t", 1);
}

static struct test_call *wait_for(int32_t min_bytes, struct fetch_req *req)
{
    req->min_bytes = min_bytes;
    req->max_wait_ms = 500;
    return test_send(t, API_FETCH, 16, req);
}

TestSuite(fetch, .init = start_with_topic, .fini = stop);

Test(fetch, returns_whole_batches_and_at_least_one)
{
    append("a b");
    append("c");
    append("d");
    struct fetch_req *req = fetch_request(1);
    req->max_bytes = 1;
    assert_text(records_text(fetched(test_send(t, API_FETCH, 16, req))->records), "0:a 1:b");
    req->max_bytes = (int32_t)(BATCH("a b").size + BATCH("c").size + 5);
    assert_text(records_text(fetched(test_send(t, API_FETCH, 16, req))->records), "0:a 1:b 2:c");
}

Test(fetch, the_extreme_offsets_are_out_of_range)
{
    assert_error(fetch(INT64_MIN)->error, KAFKA_OFFSET_OUT_OF_RANGE);
    assert_error(fetch(INT64_MAX)->error, KAFKA_OFFSET_OUT_OF_RANGE);
}

Test(fetch, waits_until_enough_has_been_appended)
{
    struct test_call *call = wait_for(100, fetch_request(0));
    append("a");
    cr_assert_not(call->is_complete);
    append("b");
    assert_text(records_text(fetched(call)->records), "0:a 1:b");
}

Test(fetch, answers_with_what_there_is_at_the_deadline)
{
    append("a");
    struct test_call *call = wait_for(1000, fetch_request(0));
    test_broker_pass(t, 499);
    cr_assert_not(call->is_complete);
    test_broker_pass(t, 1);
    assert_text(records_text(fetched(call)->records), "0:a");
}

Test(fetch, stops_waiting_when_its_topic_or_its_offset_goes)
{
    append("a b");
    struct test_call *overtaken = wait_for(1000, fetch_request(0));
    struct test_call *at_the_end = wait_for(1, fetch_request(2));
    assert_error(delete_records(1), KAFKA_NONE);
    assert_error(fetched(overtaken)->error, KAFKA_OFFSET_OUT_OF_RANGE);
    cr_assert_not(at_the_end->is_complete);
    assert_error(delete_topic("t"), KAFKA_NONE);
    assert_error(fetched(at_the_end)->error, KAFKA_UNKNOWN_TOPIC_ID);
}

Test(fetch, stops_waiting_when_its_client_has_gone)
{
    struct test_call *call = wait_for(1, fetch_request(0));
    request_abandon(call->request);
    test_broker_pass(t, 0);
    cr_assert(call->is_complete);
}

Test(fetch, of_too_many_partitions_ends_the_connection)
{
    struct fetch_req *req = fetch_request(0);
    struct fetch_req_partition_array *asks = &req->topics.items[0].partitions;
    *asks = fetch_req_partition_array(&t->arena, FETCH_MAX_PARTITIONS + 1);
    assert_number(test_send(t, API_FETCH, 4, req)->outcome, REQUEST_HANGS_UP);
    asks->count--;
    assert_error(fetched(test_send(t, API_FETCH, 4, req))->error, KAFKA_NONE);
}

Test(fetch, the_oldest_list_offsets_gives_segment_boundaries_from_the_end)
{
    configure("segment.bytes=1024");
    append("a b", .padding_bytes = 300);
    append("c", .padding_bytes = 600);
    struct list_offsets_req req = {
        .replica_id = -1,
        .topics = ONE(list_offsets_req_topic, STR("t"),
                      ONE(list_offsets_req_partition, .timestamp = LATEST, .max_offsets = 5)),
    };
    const struct list_offsets_resp *resp = test_call(t, API_LIST_OFFSETS, 0, &req);
    struct int64_array offsets = resp->topics.items[0].partitions.items[0].offsets;
    assert_number(offsets.count, 3);
    cr_assert(offsets.items[0] == 3 && offsets.items[1] == 2 && offsets.items[2] == 0);
}

TestSuite(session, .init = start_with_topic, .fini = stop);

static int32_t open_session(void)
{
    struct fetch_req *req = fetch_request(0);
    req->session_epoch = 0;
    return ((const struct fetch_resp *)test_call(t, API_FETCH, 16, req))->session_id;
}

/* Names no partition. */
static struct fetch_req *next_of(int32_t id, int32_t epoch)
{
    struct fetch_req *req = fetch_request(0);
    req->topics.count = 0;
    req->session_id = id;
    req->session_epoch = epoch;
    return req;
}

static const struct fetch_resp *go_on(int32_t id, int32_t epoch)
{
    return test_call(t, API_FETCH, 16, next_of(id, epoch));
}

Test(session, tells_only_what_has_changed)
{
    int32_t id = open_session();
    assert_number(go_on(id, 1)->topics.count, 0);
    struct test_call *call = wait_for(1, next_of(id, 2));
    append("a");
    assert_text(records_text(fetched(call)->records), "0:a");
    assert_error(go_on(id, 2)->error, KAFKA_INVALID_FETCH_SESSION_EPOCH);
}

Test(session, a_second_request_ends_the_wait_of_the_first)
{
    int32_t id = open_session();
    struct test_call *first = wait_for(1, next_of(id, 1));
    struct test_call *second = wait_for(1, next_of(id, 2));
    cr_assert(first->is_complete && !second->is_complete);
    go_on(id, -1);
    cr_assert(second->is_complete);
    assert_error(go_on(id, 3)->error, KAFKA_FETCH_SESSION_ID_NOT_FOUND);
    assert_number(t->broker->fetch_sessions->entry_count, 0);
}

Test(session, a_full_cache_declines_until_one_has_been_idle)
{
    int32_t idle = open_session();
    int32_t busy = open_session();
    assert_number(open_session(), 0);
    test_broker_pass(t, 3 * MINUTE_MS);
    assert_error(go_on(busy, 1)->error, KAFKA_NONE);
    cr_assert_neq(open_session(), 0);
    assert_error(go_on(idle, 1)->error, KAFKA_FETCH_SESSION_ID_NOT_FOUND);
    assert_error(go_on(busy, 2)->error, KAFKA_NONE);
}

Test(session, never_serves_a_new_topic_under_the_old_id)
{
    int32_t id = open_session();
    assert_error(delete_topic("t"), KAFKA_NONE);
    assert_error(go_on(id, 1)->topics.items[0].partitions.items[0].error,
                 KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
    test_create_topic(t, "t", 1);
    append("a");
    assert_error(go_on(id, 2)->topics.items[0].partitions.items[0].error,
                 KAFKA_INCONSISTENT_TOPIC_ID);
}
