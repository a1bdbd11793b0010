/* Produce, where it meets the disk. The comparison with Kafka covers what it refuses. */
#include "tests/unit/broker/fixture.h"

static void start_with_topic(void)
{
    start("dev");
    test_create_topic(t, "t", 1);
}

TestSuite(produce, .init = start_with_topic, .fini = stop);

Test(produce, gives_consecutive_offsets_that_survive_a_crash)
{
    assert_number(produce(BATCH("a b"))->base_offset, 0);
    assert_number(produce(BATCH("c", .codec = CODEC_LZ4))->base_offset, 2);
    test_broker_crash(t);
    assert_number(produce(BATCH("d"))->base_offset, 3);
    assert_text(log_text(), "0:a 1:b 2:c 3:d");
}

Test(produce, without_acks_is_silent_and_hangs_up_on_an_error)
{
    cr_assert_eq(send_batch(BATCH("a"), ACKS_NONE, 0)->outcome, REQUEST_IS_SILENT);
    configure("max.message.bytes=10");
    cr_assert_eq(send_batch(BATCH("b"), ACKS_NONE, 0)->outcome, REQUEST_HANGS_UP);
    assert_text(log_text(), "0:a");
}

Test(produce, a_missing_topic_is_reported_before_bad_acks)
{
    assert_error(written(send_batch(BATCH("a"), 2, 0))->error, KAFKA_INVALID_REQUIRED_ACKS);
    assert_error(delete_topic("t"), KAFKA_NONE);
    assert_error(written(send_batch(BATCH("a"), 2, 0))->error, KAFKA_UNKNOWN_TOPIC_OR_PARTITION);
}

Test(produce, a_retry_is_known_after_a_restart_and_after_a_crash)
{
    int64_t id = new_producer_id();
    append("a");
    struct bytes batch = BATCH("b c", .producer = &(struct batch_producer){id, 0, 0});
    assert_number(produce(batch)->base_offset, 1);
    test_broker_crash(t);
    assert_number(produce(batch)->base_offset, 1);
    test_broker_restart(t);
    assert_number(produce(batch)->base_offset, 1);
    assert_error(produce(BATCH("e", .producer = &(struct batch_producer){id, 0, 3}))->error,
                 KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    assert_text(log_text(), "0:a 1:b 2:c");
}

Test(produce, a_full_disk_refuses_the_batch_and_its_retry_succeeds)
{
    append("a", .producer = &(struct batch_producer){1, 0, 0});
    struct bytes batch = BATCH("b", .producer = &(struct batch_producer){1, 0, 1});

    memfs_fail_once(t->disk, MEMFS_WRITE, 0, -ENOSPC);
    const struct produce_resp_partition *answer = produce(batch);
    assert_error(answer->error, KAFKA_STORAGE_ERROR);
    assert_number(answer->base_offset, -1);
    cr_assert(simulation_logged(&t->simulation, "cannot use t-0"));
    assert_text(log_text(), "0:a");

    assert_number(produce(batch)->base_offset, 1);
    assert_text(log_text(), "0:a 1:b");
}

Test(produce, a_failed_sync_is_not_acknowledged)
{
    configure("flush.messages=1");
    append("a");
    memfs_fail_once(t->disk, MEMFS_SYNC, 0, -EIO);
    assert_error(produce(BATCH("b"))->error, KAFKA_STORAGE_ERROR);
}

Test(produce, deleted_records_stay_deleted_after_a_power_cut)
{
    append("a b c");
    assert_error(delete_records(4), KAFKA_OFFSET_OUT_OF_RANGE);
    test_broker_pass(t, SECOND_MS);
    assert_error(delete_records(2), KAFKA_NONE);
    test_broker_power_cut(t);
    assert_text(log_text(), "2:c");
    assert_error(fetch(1)->error, KAFKA_OFFSET_OUT_OF_RANGE);
}
