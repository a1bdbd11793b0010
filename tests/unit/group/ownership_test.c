/* Seeded random histories of a consumer group, judged by what its clients believe they hold.
 *
 * A client goes on using a partition until it tells the broker otherwise, or its session must have
 * ended. Replies get lost, topics change, the log is compacted and the broker crashes. */
#include "tests/unit/group/fixture.h"

enum { CLIENTS = 6, CLASSIC_CLIENTS = 2, STEPS = 400, SEEDS = 40, MAX_PARTITIONS = 12 };

struct history {
    struct test_broker *t;
    struct random random;
    unsigned seed;
    struct consumer_client anchor; /* Never leaves, so that the group stays a consumer group. */
    struct consumer_client clients[CLIENTS];
    struct share in_use[CLIENTS];
    struct classic_client classics[CLASSIC_CLIENTS];
    int next_id;
};

static size_t pick(struct history *history, size_t bound)
{
    return random_below(&history->random, bound);
}

/* Returns how many partitions are in use, and fails if one is in use twice. */
static size_t check_owners(const struct history *history)
{
    struct share all = {0};
    size_t count = 0;
    for (size_t i = 0; i < CLIENTS + CLASSIC_CLIENTS; i++) {
        const struct share *share =
            i < CLIENTS ? &history->in_use[i] : &history->classics[i - CLIENTS].held;
        struct share more = share_union(&all, share);
        VEC_FINI(&all);
        all = more;
        count += share->count;
    }
    if (all.count != count) {
        cr_assert_fail("seed %u: a partition has two owners", history->seed);
    }
    VEC_FINI(&all);
    return count;
}

/* A smaller assignment takes effect only with the heartbeat that confirms it. */
static void use_also(struct history *history, size_t i)
{
    struct share both = share_union(&history->in_use[i], &history->clients[i].held);
    VEC_FINI(&history->in_use[i]);
    history->in_use[i] = both;
}

static void forget(struct history *history, size_t i)
{
    history->clients[i].epoch = EPOCH_JOINING;
    history->clients[i].held = (struct share){0};
    VEC_FINI(&history->in_use[i]);
}

static void beat(struct history *history, size_t i, bool loses_reply)
{
    struct consumer_client *client = &history->clients[i];
    struct consumer_client before = *client;
    VEC_FINI(&history->in_use[i]);
    use_also(history, i);

    enum kafka_error error = consumer_beat(client);
    if (error == KAFKA_FENCED_MEMBER_EPOCH || error == KAFKA_UNRELEASED_INSTANCE_ID) {
        EXPECT_OK(consumer_leave(client, EPOCH_LEAVING));
        forget(history, i);
    } else if (error == KAFKA_UNKNOWN_MEMBER_ID) {
        cr_assert_eq(history->in_use[i].count, 0, "seed %u: removed too early", history->seed);
        forget(history, i);
    } else if (error != KAFKA_NONE) {
        cr_assert_fail("seed %u: %s", history->seed, kafka_error_name(error));
    } else if (loses_reply) {
        *client = before;
    } else {
        use_also(history, i);
    }
}

static void leave(struct history *history, size_t i)
{
    struct consumer_client *client = &history->clients[i];
    if (client->epoch > 0) {
        bool stays_away = client->instance_id.data != NULL && pick(history, 2) == 0;
        EXPECT_OK(consumer_leave(client, stays_away ? EPOCH_AWAY : EPOCH_LEAVING));
        forget(history, i);
        client->id = arena_format(&history->t->arena, "m%d", history->next_id++);
    }
}

static void step_classic(struct classic_client *client)
{
    enum kafka_error error = client->id.size > 0 ? classic_beat(client) : KAFKA_UNKNOWN_MEMBER_ID;
    if (error != KAFKA_NONE) {
        EXPECT_OK(classic_join_now(client)->error);
        EXPECT_OK(classic_sync(client));
    }
}

static void resubscribe(struct history *history, struct consumer_client *client)
{
    static const char *const names[] = {"t", "t,u", "u,v", "v", ""};
    static const char *const patterns[] = {"", "", "[uv]"};
    static const char *const assignors[] = {NULL, "uniform", "range"};
    consumer_subscribe(client, names[pick(history, COUNT_OF(names))]);
    client->pattern = str_from(patterns[pick(history, COUNT_OF(patterns))]);
    client->assignor = str_from(assignors[pick(history, COUNT_OF(assignors))]);
}

static void change_topics(struct history *history)
{
    struct topic *grown = topic_named(history->t, pick(history, 2) == 0 ? "t" : "u");
    if (pick(history, 2) == 0 && grown->partitions.count < MAX_PARTITIONS) {
        EXPECT_OK(topic_grow(grown, (int32_t)grown->partitions.count + 1, NULL));
    } else if (topic_named(history->t, "v") != NULL) {
        delete_topic(history->t, "v");
    } else {
        test_create_topic(history->t, "v", 3);
    }
}

static void take_step(struct history *history)
{
    size_t i = pick(history, CLIENTS);
    struct consumer_client *client = &history->clients[i];
    size_t choice = pick(history, 40);

    if (choice == 0) {
        test_broker_crash(history->t);
    } else if (choice == 1) {
        change_topics(history);
    } else if (choice <= 3) {
        leave(history, i);
    } else if (choice <= 6) {
        resubscribe(history, client);
    } else if (choice <= 9) {
        test_broker_pass(history->t, 100);
    } else if (choice <= 14) {
        step_classic(&history->classics[i % CLASSIC_CLIENTS]);
    } else if (choice <= 20 && client->epoch > 0) {
        (void)consumer_idle(client); /* After a lost reply it is fenced, and learns nothing. */
        use_also(history, i);
    } else {
        beat(history, i, choice <= 23);
    }
}

/* Once everybody reads everything and keeps up, every partition has an owner. */
static void check_convergence(struct history *history)
{
    size_t total = 0;
    for (const char *name = "tuv"; *name != '\0'; name++) {
        const struct topic *topic = topic_named(history->t, (char[]){*name, '\0'});
        total += topic != NULL ? topic->partitions.count : 0;
    }
    for (int round = 0; round < 8; round++) {
        test_broker_pass(history->t, 300);
        EXPECT_OK(consumer_beat(&history->anchor));
        for (size_t i = 0; i < CLIENTS; i++) {
            consumer_subscribe(&history->clients[i], "t,u,v");
            beat(history, i, false);
            step_classic(&history->classics[i % CLASSIC_CLIENTS]);
            check_owners(history);
        }
    }
    cr_assert_eq(check_owners(history), total, "seed %u", history->seed);
    cr_assert_str_eq(group_state(history->t, "g"), "consumer Stable", "seed %u", history->seed);
}

Test(ownership, no_partition_ever_has_two_owners)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct test_broker *t = broker_with_topic(
            5, "offsets.topic.segment.bytes=2048", "log.cleaner.backoff.ms=100",
            "log.cleaner.delete.retention.ms=200", "log.cleaner.dedupe.buffer.size=65536",
            seed % 2 == 0 ? NULL : "group.consumer.assignment.interval.ms=200");
        test_create_topic(t, "u", 4);
        struct history history = {.t = t, .random = {seed}, .seed = seed};
        history.anchor = consumer_client(t, "anchor");
        consumer_subscribe(&history.anchor, "");
        EXPECT_OK(consumer_beat(&history.anchor));
        for (size_t i = 0; i < CLIENTS; i++) {
            history.clients[i] = consumer_client(t, arena_format(&t->arena, "c%zu", i).data);
            history.clients[i].instance_id = i % 3 == 0 ? history.clients[i].id : STR_NULL;
            history.classics[i % CLASSIC_CLIENTS] = classic_client(t, NULL);
        }

        for (int step = 0; step < STEPS; step++) {
            take_step(&history);
            check_owners(&history);
        }
        check_convergence(&history);
        cr_assert_lt(records_kept(t), records_written(t), "seed %u: nothing was compacted", seed);
        for (size_t i = 0; i < CLIENTS; i++) {
            VEC_FINI(&history.in_use[i]);
        }
        test_broker_free(t);
    }
}
