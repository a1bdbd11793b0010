/* librdkafka's consumers share a topic in a classic group. */
#include "tests/integration/rdkafka.h"

enum { ALL_PARTITIONS = 0xf };

static struct live_broker *start(void)
{
    return live_broker_new("--topic", "t:4");
}

#define member_new(broker, ...) subscribed(consumer_new(broker, __VA_ARGS__))
static struct consumer *subscribed(struct consumer *consumer)
{
    consumer_subscribe(consumer, "t");
    return consumer;
}

/* Lets two members, of which `b` may be NULL, act on what the group has told them. */
static bool have_settled(struct consumer *a, struct consumer *b)
{
    cr_assert_null(consumer_poll(a));
    if (b == NULL) {
        return a->owned_mask == ALL_PARTITIONS;
    }
    cr_assert_null(consumer_poll(b));
    cr_assert_eq(a->owned_mask & b->owned_mask, 0, "a partition has two owners");
    return __builtin_popcount(a->owned_mask) == 2 && __builtin_popcount(b->owned_mask) == 2;
}

static void settle(struct consumer *a, struct consumer *b)
{
    AWAIT(have_settled(a, b), "the members own %#x and %#x", a->owned_mask,
          b != NULL ? b->owned_mask : 0);
}

/* A commit succeeds only in the current generation, so it also shows that none has passed. */
static void reads_and_commits(struct live_broker *broker, struct consumer *member, int from, int to)
{
    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, "t", __builtin_ctz(member->owned_mask), from, to);
    producer_free(producer);
    consumer_expect(member, from, to);
    EXPECT_NO_ERROR(rd_kafka_commit(member->handle, NULL, false));
}

/* Returns what the first member gave up when the second came. */
static uint32_t join_and_leave(const char *strategy)
{
    struct live_broker *broker = start();
    struct consumer *first = member_new(broker, strategy);
    settle(first, NULL);
    struct consumer *second = member_new(broker, strategy);
    settle(first, second);
    uint32_t given_up = first->revoked_mask;
    int32_t moved = __builtin_ctz(second->owned_mask);
    reads_and_commits(broker, second, 0, 5);

    consumer_free(second);
    settle(first, NULL);
    struct producer *producer = producer_new(broker, NULL);
    producer_send(producer, "t", moved, 5, 8);
    consumer_expect(first, 5, 8);
    producer_free(producer);
    consumer_free(first);
    live_broker_free(broker);
    return given_up;
}

Test(group, an_eager_member_gives_up_everything_when_another_joins)
{
    cr_assert_eq(join_and_leave("partition.assignment.strategy=range"), ALL_PARTITIONS);
}

Test(group, a_cooperative_member_gives_up_only_what_moves)
{
    uint32_t given_up = join_and_leave("partition.assignment.strategy=cooperative-sticky");
    cr_assert_eq(__builtin_popcount(given_up), 2);
}

Test(group, a_static_member_returns_to_its_partitions_without_a_rebalance)
{
    struct live_broker *broker = start();
    struct consumer *staying = member_new(broker, "group.instance.id=staying");
    settle(staying, NULL);
    struct consumer *returning = member_new(broker, "group.instance.id=returning");
    settle(staying, returning);
    int assignments = staying->assignments;
    uint32_t owned_mask = returning->owned_mask;

    consumer_free(returning);
    returning = member_new(broker, "group.instance.id=returning");
    settle(staying, returning);
    reads_and_commits(broker, staying, 0, 5);
    cr_assert_eq(returning->owned_mask, owned_mask);
    cr_assert_eq(staying->assignments, assignments);
    consumer_free(returning);
    consumer_free(staying);
    live_broker_free(broker);
}

static bool is_fenced(struct consumer *member)
{
    rd_kafka_message_t *message = consumer_poll(member);
    if (message != NULL) {
        rd_kafka_message_destroy(message);
    }
    return rd_kafka_fatal_error(member->handle, NULL, 0) == RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID;
}

Test(group, a_static_member_is_fenced_by_its_twin)
{
    struct live_broker *broker = start();
    struct consumer *old = member_new(broker, "group.instance.id=twin");
    settle(old, NULL);
    struct consumer *twin = member_new(broker, "group.instance.id=twin");
    settle(twin, NULL);
    AWAIT(is_fenced(old), "the old member goes on");
    reads_and_commits(broker, twin, 0, 5);
    consumer_free(twin);
    consumer_free(old);
    live_broker_free(broker);
}

Test(group, a_silent_member_loses_its_partitions_when_its_session_ends)
{
    struct live_broker *broker = start();
    struct consumer *silent =
        member_new(broker, "group.instance.id=silent", "session.timeout.ms=1000");
    settle(silent, NULL);
    consumer_free(silent); /* Being static, it does not say goodbye. */
    struct consumer *heir = member_new(broker, NULL);
    settle(heir, NULL);
    consumer_free(heir);
    live_broker_free(broker);
}

Test(group, members_and_offsets_survive_a_kill)
{
    struct live_broker *broker = start();
    struct consumer *member = member_new(broker, NULL);
    settle(member, NULL);
    reads_and_commits(broker, member, 0, 5);
    live_broker_kill(broker);
    live_broker_start(broker);
    reads_and_commits(broker, member, 5, 10);
    cr_assert_eq(member->assignments, 1);
    consumer_free(member);

    live_broker_kill(broker);
    live_broker_start(broker);
    member = member_new(broker, NULL);
    settle(member, NULL);
    reads_and_commits(broker, member, 10, 15);
    consumer_free(member);
    live_broker_free(broker);
}
