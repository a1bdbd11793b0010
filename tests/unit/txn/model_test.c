/* Seeded runs of several producers, with crashes and timeouts, against a model of what commits. */
#include "base/random.h"
#include "tests/unit/txn/fixture.h"

enum { SEEDS = 30, STEPS = 150, PRODUCERS = 3 };

enum fate { OPEN, COMMITTED, ABORTED };

struct write {
    int owner;         /* PRODUCERS for a plain write. */
    int32_t partition; /* PARTITIONS for the group's offset. */
    enum fate fate;
};

/* A write's value, or the offset that it commits, is its index. */
struct model {
    struct test_broker *t;
    struct random random;
    struct producer producers[PRODUCERS];
    struct write writes[STEPS];
    int count;
};

/* Returns whether the owner had a transaction open. */
static bool decide(struct model *model, int owner, enum fate fate)
{
    bool was_open = false;
    for (int i = 0; i < model->count; i++) {
        if (model->writes[i].owner == owner && model->writes[i].fate == OPEN) {
            model->writes[i].fate = fate;
            was_open = true;
        }
    }
    return was_open;
}

static void add_write(struct model *model, int owner, int32_t partition)
{
    const char *value = arena_format(&model->t->arena, "%d", model->count).data;
    if (owner == PRODUCERS) {
        write_plain(model->t, partition, value);
    } else if (partition == PARTITIONS) {
        EXPECT_OK(producer_write_offset(&model->producers[owner], model->count));
    } else {
        EXPECT_OK(producer_write(&model->producers[owner], partition, value));
    }
    model->writes[model->count++] =
        (struct write){owner, partition, owner == PRODUCERS ? COMMITTED : OPEN};
}

/* The heir may speak the other protocol. */
static void replace_producer(struct model *model, int owner)
{
    struct producer *producer = &model->producers[owner];
    *producer = producer_unclaimed(model->t, producer->name,
                                   random_below(&model->random, 2) ? TRANSACTION_PROTOCOL_V2
                                                                   : TRANSACTION_PROTOCOL_OLD);
    if (decide(model, owner, ABORTED)) {
        EXPECT_ERROR(producer_claim(producer), KAFKA_CONCURRENT_TRANSACTIONS);
    }
    EXPECT_OK(producer_claim(producer));
}

static void time_all_out(struct model *model)
{
    test_broker_pass(model->t, TIMEOUT_MS + 1);
    for (int owner = 0; owner < PRODUCERS; owner++) {
        if (decide(model, owner, ABORTED)) {
            EXPECT_OK(producer_claim(&model->producers[owner]));
        }
    }
}

static void take_step(struct model *model)
{
    int owner = (int)random_below(&model->random, PRODUCERS);
    uint64_t choice = random_below(&model->random, 100);
    test_broker_pass(model->t, 1);
    if (choice < 45) {
        add_write(model, owner, (int32_t)random_below(&model->random, PARTITIONS + 1));
    } else if (choice < 50) {
        add_write(model, PRODUCERS, (int32_t)random_below(&model->random, PARTITIONS));
    } else if (choice < 85) {
        bool commits = choice < 70;
        struct producer *producer = &model->producers[owner];
        if (decide(model, owner, commits ? COMMITTED : ABORTED)) {
            EXPECT_OK(commits ? producer_commit(producer) : producer_abort(producer));
        }
    } else if (choice < 90) {
        replace_producer(model, owner);
    } else if (choice < 92) {
        time_all_out(model);
    } else if (choice < 97) {
        test_broker_crash(model->t);
    } else {
        test_broker_restart(model->t);
    }
}

static void check_partition(struct model *model, int32_t partition, uint64_t seed)
{
    const char *wanted = "";
    for (int i = 0; i < model->count; i++) {
        struct write write = model->writes[i];
        if (write.partition == partition && write.fate == OPEN) {
            break;
        }
        if (write.partition == partition && write.fate == COMMITTED) {
            wanted = arena_format(&model->t->arena, "%s%s%d", wanted, *wanted ? " " : "", i).data;
        }
    }
    const char *got = read_committed(model->t, partition).records;
    cr_assert_str_eq(got, wanted, "seed %d: \"%s\", not \"%s\"", (int)seed, got, wanted);
}

static void check_group(struct model *model, uint64_t seed)
{
    int64_t wanted = NO_OFFSET;
    bool is_pending = false;
    for (int i = 0; i < model->count; i++) {
        if (model->writes[i].partition == PARTITIONS) {
            wanted = model->writes[i].fate == COMMITTED ? i : wanted;
            is_pending |= model->writes[i].fate == OPEN;
        }
    }
    int64_t got;
    EXPECT_ERROR(fetch_offset(model->t, true, &got),
                 is_pending ? KAFKA_UNSTABLE_OFFSET_COMMIT : KAFKA_NONE);
    EXPECT_OK(fetch_offset(model->t, false, &got));
    cr_assert_eq(got, wanted, "seed %d: %d, not %d", (int)seed, (int)got, (int)wanted);
}

Test(model, readers_get_exactly_what_was_committed)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct model model = {
            broker_with_topic("log.roll.ms=20", "log.cleaner.backoff.ms=10",
                              "log.cleaner.min.cleanable.ratio=0",
                              "log.cleaner.delete.retention.ms=10"),
            {seed},
            {{.name = "a"}, {.name = "b"}, {.name = "c"}},
        };
        for (int owner = 0; owner < PRODUCERS; owner++) {
            replace_producer(&model, owner);
        }
        for (int step = 0; step < STEPS; step++) {
            take_step(&model);
            check_partition(&model, step % PARTITIONS, seed);
            check_group(&model, seed);
        }
        test_broker_free(model.t);
    }
}
