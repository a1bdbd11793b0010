/* A power cut takes a different amount off each log, and no partition stays blocked for that. */
#include "tests/unit/txn/fixture.h"

#define SEGMENT "/00000000000000000000.log"
#define FIRST TEST_BROKER_DIRECTORY "/t-0" SEGMENT
#define OFFSETS TEST_BROKER_DIRECTORY "/__consumer_offsets-0" SEGMENT
#define LEDGER TEST_BROKER_DIRECTORY "/__transaction_state-0" SEGMENT
#define METADATA TEST_BROKER_DIRECTORY "/__klamm_metadata-0" SEGMENT

static size_t size_of(struct test_broker *t, const char *path)
{
    return memfs_contents(t->disk, path)->size;
}

static void cut(struct test_broker *t, const char *path, size_t size)
{
    memfs_contents(t->disk, path)->size = size;
}

/* A new producer with that name gets a transaction through, and so nothing blocks it. */
static void expect_life_goes_on(struct test_broker *t, enum transaction_protocol protocol,
                                const char *records)
{
    struct producer next = producer_new(t, "x", protocol);
    EXPECT_OK(producer_write(&next, 0, "next"));
    EXPECT_OK(producer_commit(&next));
    EXPECT_RECORDS(read_committed(t, 0), records);
}

TEST_BOTH(reconciliation, a_lost_commit_marker_is_restored_where_the_epoch_proves_it)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    bool is_proven = protocol == TRANSACTION_PROTOCOL_V2;

    EXPECT_OK(producer_write(&producer, 0, "a"));
    EXPECT_OK(producer_write_offset(&producer, 7));
    size_t sizes[] = {size_of(t, FIRST), size_of(t, OFFSETS)};
    EXPECT_OK(producer_commit(&producer));
    cut(t, FIRST, sizes[0]);
    cut(t, OFFSETS, sizes[1]);
    test_broker_crash(t);

    cr_assert(simulation_logged(&t->simulation, "at offset 0 of t-0, which a crash had left"));
    cr_assert_eq(stable_group_offset(t), is_proven ? 7 : NO_OFFSET);
    expect_life_goes_on(t, protocol, is_proven ? "a next" : "next");
    test_broker_free(t);
}

TEST_BOTH(reconciliation, records_that_lost_their_abort_marker_are_not_taken_for_a_later_commit)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);

    EXPECT_OK(producer_write(&producer, 0, "aborted"));
    size_t size = size_of(t, FIRST);
    EXPECT_OK(producer_abort(&producer));
    EXPECT_OK(producer_write(&producer, 0, "lost"));
    EXPECT_OK(producer_commit(&producer));
    cut(t, FIRST, size);
    test_broker_crash(t);
    expect_life_goes_on(t, protocol, "next");
    test_broker_free(t);
}

TEST_BOTH(reconciliation, a_transaction_that_the_coordinator_forgot_is_aborted_and_fenced)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);
    size_t size = size_of(t, LEDGER);

    for (int i = 0; i < 5; i++) {
        producer = producer_new(t, "x", protocol);
    }
    EXPECT_OK(producer_write(&producer, 0, "a"));
    cut(t, LEDGER, size);
    test_broker_crash(t);

    cr_assert_neq(producer_write(&producer, 1, "b"), KAFKA_NONE);
    expect_life_goes_on(t, protocol, "next");
    test_broker_free(t);
}

TEST_BOTH(reconciliation, one_that_it_knows_only_in_part_is_aborted_as_a_whole)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);

    EXPECT_OK(producer_write(&producer, 1, "b"));
    size_t size = size_of(t, LEDGER);
    EXPECT_OK(producer_write(&producer, 0, "a"));
    cut(t, LEDGER, size);
    test_broker_crash(t);

    cr_assert_neq(producer_commit(&producer), KAFKA_NONE);
    cr_assert_eq(read_committed(t, 1).stable_offset, 2);
    EXPECT_RECORDS(read_committed(t, 1), "");
    expect_life_goes_on(t, protocol, "next");
    test_broker_free(t);
}

TEST_BOTH(reconciliation, a_producer_id_that_a_log_knows_is_not_handed_out_again)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_unclaimed(t, "x", protocol);

    coordinator_of(&producer);
    size_t size = size_of(t, METADATA);
    EXPECT_OK(producer_claim(&producer));
    EXPECT_OK(producer_write(&producer, 0, "a"));
    cut(t, METADATA, size);
    cut(t, LEDGER, 0);
    test_broker_crash(t);
    test_broker_restart(t);

    cr_assert_gt(producer_new(t, "y", protocol).identity.id, producer.identity.id);
    expect_life_goes_on(t, protocol, "next");
    test_broker_free(t);
}

TEST_BOTH(reconciliation, what_a_full_disk_delays_is_done_later_also_after_a_clean_stop)
{
    for (int restarts = 0; restarts < 2; restarts++) {
        struct test_broker *t = broker_with_topic(NULL);
        struct producer producer = producer_new(t, "x", protocol);

        EXPECT_OK(producer_write(&producer, 0, "a"));
        cut(t, LEDGER, 0);
        t->disk->capacity_bytes = memfs_used_bytes(t->disk);
        test_broker_crash(t);
        cr_assert_eq(read_committed(t, 0).stable_offset, 0);

        t->disk->capacity_bytes = INT64_MAX;
        if (restarts > 0) {
            test_broker_restart(t);
        } else {
            test_broker_pass(t, 1000);
        }
        cr_assert_eq(read_committed(t, 0).stable_offset, 2);
        test_broker_free(t);
    }
}

TEST_BOTH(reconciliation, a_kill_leaves_an_open_transaction_to_its_producer)
{
    struct test_broker *t = broker_with_topic(NULL);
    struct producer producer = producer_new(t, "x", protocol);

    EXPECT_OK(producer_write(&producer, 0, "a"));
    test_broker_crash(t);
    EXPECT_OK(producer_write(&producer, 1, "b"));
    EXPECT_OK(producer_commit(&producer));
    EXPECT_RECORDS(read_committed(t, 0), "a");
    cr_assert_not(simulation_logged(&t->simulation, "a crash had left"));
    test_broker_free(t);
}

/* The logs are cut by chance, and the topic is safe. */
TEST_BOTH(reconciliation, after_any_power_cut_nothing_hangs_and_nothing_aborted_is_read)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct test_broker *t = broker_with_topic(NULL);
        struct producer producer = producer_new(t, "x", protocol);
        struct random random = {seed};

        test_broker_restart(t);
        memfs_reseed(t->disk, seed);
        for (uint64_t left = 1 + random_below(&random, 12); left > 0; left--) {
            bool commits = random_below(&random, 2) == 0;
            EXPECT_OK(producer_write(&producer, 0, commits ? "good" : "bad"));
            EXPECT_OK(producer_write(&producer, 1, commits ? "good" : "bad"));
            EXPECT_OK(producer_write_offset(&producer, commits));
            if (left > 1 || commits) {
                EXPECT_OK(commits ? producer_commit(&producer) : producer_abort(&producer));
            }
        }
        test_broker_power_cut(t);
        test_broker_pass(t, TIMEOUT_MS + 1);

        cr_assert_neq(stable_group_offset(t), 0, "seed %llu", (unsigned long long)seed);
        producer = producer_new(t, "x", protocol);
        for (int32_t partition = 0; partition < PARTITIONS; partition++) {
            EXPECT_OK(producer_write(&producer, partition, "last"));
            EXPECT_OK(producer_commit(&producer));
            const char *records = read_committed(t, partition).records;
            cr_assert(strstr(records, "bad") == NULL && strstr(records, "last") != NULL,
                      "seed %llu: %s", (unsigned long long)seed, records);
        }
        test_broker_free(t);
    }
}
