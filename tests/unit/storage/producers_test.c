/* tests/unit/storage/producers_test.c: sequences, producer epochs and transactions. */
#include "tests/support/test_log.h"

static void (*const restarts[])(struct test_log *) = {test_log_crash, test_log_restart};

Test(producers, the_last_five_batches_are_known_again_also_after_a_restart)
{
    struct test_log *t = test_log_new("dev");
    for (int32_t i = 0; i < 6; i++) {
        test_log_add(t, "a=1 b=2", .producer_id = 1, .sequence = 2 * i);
    }
    for (size_t round = 0; round <= COUNT_OF(restarts); round++) {
        for (int32_t sequence = 2; sequence < 12; sequence += 2) {
            test_log_add(t, "a=1 b=2", .producer_id = 1, .sequence = sequence);
            cr_assert(t->receipt.duplicate && t->receipt.base_offset == sequence);
        }
        cr_assert_eq(test_log_stage(t, "a=1 b=2", .producer_id = 1, .sequence = 0),
                     KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
        cr_assert_eq(test_log_stage(t, "a=1", .producer_id = 1, .sequence = 10),
                     KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
        cr_assert_eq(test_log_stage(t, "a=1", .producer_id = 1, .sequence = 13),
                     KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
        cr_assert_eq(log_end_offset(t->log), 12);
        restarts[round % COUNT_OF(restarts)](t);
    }
    test_log_free(t);
}

Test(producers, a_batch_is_checked_against_those_staged_before_it)
{
    struct test_log *t = test_log_new("dev");
    assert_ok(t, test_log_stage(t, "a=1", .producer_id = 1));
    assert_ok(t, test_log_stage(t, "a=1", .producer_id = 1));
    cr_assert(t->receipt.duplicate);
    cr_assert_eq(test_log_stage(t, "c=3", .producer_id = 1, .sequence = 2),
                 KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    test_log_add(t, "b=2", .producer_id = 1, .sequence = 1);
    cr_assert_str_eq(test_log_text(t), "0:a=1 1:b=2");
    test_log_free(t);
}

Test(producers, a_higher_epoch_starts_at_zero_and_fences_the_lower)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1", .producer_id = 1, .epoch = 1);
    cr_assert_eq(test_log_stage(t, "a=2", .producer_id = 1, .epoch = 2, .sequence = 1),
                 KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    test_log_add(t, "a=2", .producer_id = 1, .epoch = 2);
    cr_assert_not(t->receipt.duplicate);
    cr_assert_eq(test_log_stage(t, "a=1", .producer_id = 1, .epoch = 1),
                 KAFKA_INVALID_PRODUCER_EPOCH);
    test_log_free(t);
}

Test(producers, an_unknown_one_may_start_anywhere_except_under_transactions_v2)
{
    struct test_log *t = test_log_new("dev");
    cr_assert_eq(
        test_log_stage(t, "a=1", .producer_id = 1, .sequence = 9, .origin = LOG_FROM_CLIENT_V2),
        KAFKA_OUT_OF_ORDER_SEQUENCE_NUMBER);
    test_log_add(t, "a=1", .producer_id = 1, .sequence = 9);
    test_log_free(t);
}

Test(producers, sequences_wrap_inside_a_batch_and_between_two)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1 b=2", .producer_id = 1, .sequence = INT32_MAX);
    test_log_add(t, "c=3", .producer_id = 1, .sequence = 1);
    test_log_add(t, "a=1", .producer_id = 2, .sequence = INT32_MAX);
    test_log_add(t, "b=2", .producer_id = 2, .sequence = 0);
    cr_assert_eq(log_end_offset(t->log), 5);
    test_log_free(t);
}

Test(producers, state_expires_by_its_own_timestamp_unless_a_transaction_is_open)
{
    struct test_log *t = test_log_new("dev", "producer.id.expiration.ms=3600000");
    struct log_producer producer;

    test_log_add(t, "a=1", .producer_id = 1, .timestamp_ms = test_log_now_ms(t) - 3000000);
    test_log_add(t, "a=2", .producer_id = 2);
    test_log_add(t, "a=3", .producer_id = 3, .transactional = true);
    test_log_pass(t, 600000);
    cr_assert_not(log_find_producer(t->log, 1, &producer));
    cr_assert(log_find_producer(t->log, 2, &producer));
    test_log_pass(t, 3000000);
    cr_assert_not(log_find_producer(t->log, 2, &producer));
    cr_assert(log_has_open_transaction(t->log, 3, 0));
    test_log_free(t);
}

Test(producers, state_outlives_the_batches_that_retention_deletes)
{
    struct test_log *t = test_log_new("dev", "retention.ms=1000");
    test_log_add(t, "a=1", .producer_id = 1);
    test_log_pass(t, 2000);
    test_log_crash(t);
    cr_assert_str_eq(test_log_text(t), "");
    test_log_add(t, "a=1", .producer_id = 1);
    cr_assert(t->receipt.duplicate);
    test_log_free(t);
}

Test(transactions, the_last_stable_offset_waits_for_the_oldest_and_for_the_watermark)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1");
    test_log_add(t, "b=2", .producer_id = 1, .transactional = true);
    test_log_add(t, "c=3", .producer_id = 2, .transactional = true);
    test_log_add(t, "d=4", .producer_id = 1, .sequence = 1, .transactional = true);
    for (size_t i = 0; i < COUNT_OF(restarts); i++) {
        restarts[i](t);
        cr_assert_eq(log_last_stable_offset(t->log), 1);
    }

    t->holds_watermark = true;
    test_log_end_transaction(t, 1, 0, true);
    cr_assert_eq(log_last_stable_offset(t->log), 1);
    log_set_high_watermark(t->log, 5);
    cr_assert_eq(log_last_stable_offset(t->log), 2);
    log_advance_start(t->log, 3);
    cr_assert_eq(log_last_stable_offset(t->log), 3);
    test_log_free(t);
}

Test(transactions, a_plain_batch_inside_one_is_refused)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1", .producer_id = 1, .transactional = true);
    cr_assert_eq(test_log_stage(t, "b=2", .producer_id = 1, .sequence = 1),
                 KAFKA_INVALID_TXN_STATE);
    test_log_free(t);
}

Test(transactions, stale_markers_are_refused)
{
    struct test_log *t = test_log_new("dev");
    struct marker marker = {.coordinator_epoch = 5};

    assert_ok(t, test_log_stage_marker(t, 1, 3, marker, LOG_FROM_COORDINATOR));
    test_log_add(t, "a=1", .producer_id = 1, .epoch = 3, .transactional = true);
    cr_assert_eq(test_log_stage_marker(t, 1, 2, marker, LOG_FROM_COORDINATOR),
                 KAFKA_INVALID_PRODUCER_EPOCH);
    cr_assert_eq(test_log_stage_marker(t, 1, 3, marker, LOG_FROM_COORDINATOR_V2),
                 KAFKA_INVALID_PRODUCER_EPOCH);
    marker.coordinator_epoch = 4;
    cr_assert_eq(test_log_stage_marker(t, 1, 3, marker, LOG_FROM_COORDINATOR),
                 KAFKA_TRANSACTION_COORDINATOR_FENCED);
    test_log_free(t);
}

static void expect_aborted(struct test_log *t, int64_t offset, int64_t end, const char *expected)
{
    struct log_aborted_list aborted = {0};
    struct buffer text = {0};

    log_collect_aborted(t->log, offset, end, &aborted);
    for (size_t i = 0; i < aborted.count; i++) {
        buffer_format(&text, "(%lld from %lld)", (long long)aborted.items[i].producer_id,
                      (long long)aborted.items[i].first_offset);
    }
    cr_assert_str_eq(buffer_text(&text), expected);
    buffer_fini(&text);
    VEC_FINI(&aborted);
}

Test(transactions, aborted_ones_are_listed_for_every_range_that_they_overlap)
{
    struct test_log *t = test_log_new("dev");
    test_log_add(t, "a=1", .producer_id = 1, .transactional = true);
    test_log_add(t, "b=2", .producer_id = 2, .transactional = true);
    test_log_end_transaction(t, 2, 0, false);
    test_log_roll(t);
    test_log_add(t, "c=3", .producer_id = 3, .transactional = true);
    test_log_end_transaction(t, 3, 0, true);
    test_log_end_transaction(t, 4, 0, false); /* It wrote nothing. */
    test_log_roll(t);
    test_log_end_transaction(t, 1, 0, false);
    test_log_add(t, "d=4");

    for (size_t round = 0; round <= COUNT_OF(restarts); round++) {
        expect_aborted(t, 0, 1, "(1 from 0)");
        expect_aborted(t, 0, 8, "(2 from 1)(1 from 0)");
        expect_aborted(t, 3, 5, "(1 from 0)");
        expect_aborted(t, 7, 8, "");
        restarts[round % COUNT_OF(restarts)](t);
    }
    test_log_free(t);
}
