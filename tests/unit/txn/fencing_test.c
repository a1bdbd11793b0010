/* Who holds a transactional id: claims, repeated requests, and the end of the epochs. */
#include "tests/unit/txn/fixture.h"

static void expect_fenced(struct producer zombie)
{
    EXPECT_ERROR(producer_add(&zombie, 1), KAFKA_PRODUCER_FENCED);
    EXPECT_ERROR(producer_send(&zombie, 0, "zombie"), KAFKA_INVALID_PRODUCER_EPOCH);
    EXPECT_ERROR(producer_send(&zombie, 1, "zombie"), KAFKA_INVALID_PRODUCER_EPOCH);
    cr_assert_neq(producer_write_offset(&zombie, 99), KAFKA_NONE);
    EXPECT_ERROR(producer_commit(&zombie), KAFKA_PRODUCER_FENCED);
    EXPECT_ERROR(producer_abort(&zombie), KAFKA_PRODUCER_FENCED);
    EXPECT_ERROR(producer_claim(&zombie), KAFKA_PRODUCER_FENCED);
}

TEST_BOTH(fencing, a_claim_aborts_what_is_open_and_shuts_its_producer_out)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer old = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&old, 0, "old"));
    EXPECT_OK(producer_write_offset(&old, 5));

    struct producer heir = producer_unclaimed(t, "x", protocol);
    EXPECT_ERROR(producer_claim(&heir), KAFKA_CONCURRENT_TRANSACTIONS);
    EXPECT_OK(producer_claim(&heir));
    cr_assert_eq(heir.identity.id, old.identity.id);
    cr_assert_eq(heir.identity.epoch, 2);
    expect_fenced(old);
    test_broker_crash(t);
    expect_fenced(old);

    EXPECT_OK(producer_write(&heir, 0, "new"));
    EXPECT_OK(producer_commit(&heir));
    EXPECT_RECORDS(read_committed(t, 0), "new");
    cr_assert_eq(stable_group_offset(t), NO_OFFSET);
    test_broker_free(t);
}

Test(fencing, a_repeated_claim_raises_the_epoch_once)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_OLD);
    for (int attempt = 0; attempt < 3; attempt++) {
        struct producer unaware = producer;
        EXPECT_OK(producer_claim(&unaware));
        cr_assert_eq(unaware.identity.epoch, 1);
    }
    test_broker_free(t);
}

TEST_BOTH(fencing, a_repeated_end_succeeds_and_the_opposite_does_not)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    EXPECT_ERROR(producer_commit(&producer), KAFKA_INVALID_TXN_STATE);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    const struct producer before = producer;
    EXPECT_OK(producer_commit(&producer));

    for (int attempt = 0; attempt < 2; attempt++) {
        struct producer unaware = before;
        EXPECT_ERROR(producer_abort(&unaware), KAFKA_INVALID_TXN_STATE);
        EXPECT_OK(producer_commit(&unaware));
        cr_assert_eq(unaware.identity.epoch, producer.identity.epoch);
        test_broker_crash(t);
    }
    cr_assert_eq(read_committed(t, 0).markers, 1);
    test_broker_free(t);
}

Test(fencing, in_v2_an_abort_keeps_out_a_write_that_is_still_on_its_way)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", TRANSACTION_PROTOCOL_V2);
    struct producer delayed = producer;
    EXPECT_OK(producer_abort(&producer));
    EXPECT_ERROR(producer_send(&delayed, 0, "late"), KAFKA_INVALID_PRODUCER_EPOCH);
    EXPECT_STATE(&producer, "CompleteAbort");
    test_broker_free(t);
}

/* Writes the epoch into the ledger, in place of 32,766 claims. */
static struct producer at_last_epoch(struct test_broker *t, enum transaction_protocol protocol)
{
    struct producer producer = producer_new(t, "x", protocol);
    struct transaction *transaction;
    EXPECT_OK(transaction_for(t->broker, NULL, STR("x"), &transaction));
    struct transaction_status status = transaction->status;
    status.producer.epoch = PRODUCER_LAST_EPOCH - 1;
    EXPECT_OK(ledger_write(transaction->ledger, STR("x"), &status));

    struct producer last = producer_new(t, "x", protocol);
    cr_assert_eq(last.identity.id, producer.identity.id);
    cr_assert_eq(last.identity.epoch, PRODUCER_LAST_EPOCH);
    return last;
}

static void expect_fresh_id(struct producer *fresh, const struct producer *exhausted,
                            const char *records)
{
    cr_assert_neq(fresh->identity.id, exhausted->identity.id);
    test_broker_crash(fresh->t);
    struct producer zombie = *exhausted;
    EXPECT_ERROR(producer_send(&zombie, 0, "zombie"), KAFKA_INVALID_PRODUCER_EPOCH);
    EXPECT_OK(producer_write(fresh, 0, "fresh"));
    EXPECT_OK(producer_commit(fresh));
    EXPECT_RECORDS(read_committed(fresh->t, 0), records);
}

TEST_BOTH(fencing, a_claim_at_the_last_epoch_gives_a_new_id)
{
    struct test_broker *t = broker_with_topic(NULL);
    const struct producer exhausted = at_last_epoch(t, protocol);
    struct producer fresh = exhausted;
    struct producer unaware = exhausted;
    EXPECT_OK(producer_claim(&fresh));
    EXPECT_OK(producer_claim(&unaware));
    cr_assert_eq(fresh.identity.epoch, 0);
    cr_assert_eq(unaware.identity.id, fresh.identity.id);
    cr_assert_eq(unaware.identity.epoch, 0);
    expect_fresh_id(&fresh, &exhausted, "fresh");
    test_broker_free(t);
}

TEST_BOTH(fencing, fencing_at_the_last_epoch_gives_a_new_id)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer exhausted = at_last_epoch(t, protocol);
    EXPECT_OK(producer_write(&exhausted, 0, "aborted"));
    struct producer fresh = producer_unclaimed(t, "x", protocol);
    EXPECT_ERROR(producer_claim(&fresh), KAFKA_CONCURRENT_TRANSACTIONS);
    EXPECT_OK(producer_claim(&fresh));
    expect_fresh_id(&fresh, &exhausted, "fresh");
    test_broker_free(t);
}

Test(fencing, in_v2_a_commit_at_the_last_epoch_gives_a_new_id)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer exhausted = at_last_epoch(t, TRANSACTION_PROTOCOL_V2);
    EXPECT_OK(producer_write(&exhausted, 0, "last"));
    struct producer fresh = exhausted;
    struct producer unaware = exhausted;
    EXPECT_OK(producer_commit(&fresh));
    test_broker_crash(t);
    EXPECT_OK(producer_commit(&unaware));
    cr_assert_eq(fresh.identity.epoch, 0);
    cr_assert_eq(unaware.identity.id, fresh.identity.id);
    expect_fresh_id(&fresh, &exhausted, "last fresh");
    test_broker_free(t);
}
