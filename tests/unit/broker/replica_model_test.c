/* Random stops, pauses, elections, reassignments and crashes, under a producer and a consumer. */
#include "broker/cluster/replication.h"
#include "tests/unit/broker/fixture.h"

enum { BROKERS = 4, STEPS = 150, SEEDS = 100 };

struct run {
    struct random random;
    struct test_call *writes[STEPS]; /* Write i has the value i. */
    int write_count;
    const char *seen; /* By the consumer. */
    int32_t epoch;
};

static int32_t pick(struct run *run, int32_t bound)
{
    return (int32_t)random_below(&run->random, (uint64_t)bound);
}

static struct partition *the_partition(void)
{
    return topic_partition(cluster_topic(t->broker->store->cluster, STR("t")), 0);
}

static void reassign(struct run *run)
{
    int32_t ids[BROKERS];
    int32_t count = 1 + pick(run, BROKERS);
    int32_t first = pick(run, BROKERS);
    for (int32_t i = 0; i < count; i++) {
        ids[i] = 1 + (first + i) % BROKERS;
    }
    partition_reassign(the_partition(), &(struct assignment){ids, count});
}

static void take_step(struct run *run)
{
    int32_t choice = pick(run, 100);
    if (choice < 35) {
        struct bytes batch = BATCH(arena_format(&t->arena, "%d", run->write_count).data);
        run->writes[run->write_count++] = send_batch(batch, ACKS_ALL, 20 * SECOND_MS);
    } else if (choice < 55) {
        test_set_node_state(t, 1 + pick(run, BROKERS), NODE_RUNNING);
    } else if (choice < 75) {
        test_set_node_state(t, 1 + pick(run, BROKERS), choice % 2 ? NODE_PAUSED : NODE_STOPPED);
    } else if (choice < 85) {
        test_broker_pass(t, pick(run, 15 * SECOND_MS));
    } else if (choice < 90) {
        (void)partition_elect_preferred(the_partition());
    } else if (choice < 95) {
        reassign(run);
    } else if (choice < 98) {
        (void)partition_cancel_reassignment(the_partition());
    } else {
        test_broker_crash(t);
    }
    test_broker_pass(t, 0);
}

static void check(struct run *run, uint64_t seed)
{
    const struct partition *partition = the_partition();
    cr_assert_geq(partition->leader_epoch, run->epoch, "seed %d", (int)seed);
    run->epoch = partition->leader_epoch;
    if (partition->leader == NULL) {
        return;
    }
    const struct replica *leader = partition_replica(partition, partition->leader);
    cr_assert(leader != NULL && leader->in_sync && node_is_up(leader->node), "seed %d", (int)seed);

    t->node_id = leader->node->id;
    const char *seen = records_text(fetch(0)->records);
    cr_assert(str_has_prefix(str_from(seen), str_from(run->seen)), "seed %d: \"%s\" became \"%s\"",
              (int)seed, run->seen, seen);
    run->seen = seen;
}

static void check_acknowledged(const struct run *run, uint64_t seed)
{
    const char *log = arena_format(&t->arena, " %s ", run->seen).data;
    for (int i = 0; i < run->write_count; i++) {
        const struct test_call *call = run->writes[i];
        if (call->resp != NULL && written(call)->error == KAFKA_NONE) {
            const char *record =
                arena_format(&t->arena, " %lld:%d ", (long long)written(call)->base_offset, i).data;
            cr_assert_not_null(strstr(log, record), "seed %d:%sis lost", (int)seed, record);
        }
    }
}

Test(replica_model, nothing_acknowledged_or_read_is_lost_without_an_unclean_election, .fini = stop)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct run run = {.random = {seed}, .seen = ""};
        start(seed % 2 ? "dev" : "kafka", "klamm.brokers=4", "replica.lag.time.max.ms=10000");
        assert_error(create_on("1,2,3", seed % 3 ? "min.insync.replicas=2" : ""), KAFKA_NONE);
        for (int step = 0; step < STEPS; step++) {
            take_step(&run);
            check(&run, seed);
        }

        for (int32_t id = 1; id <= BROKERS; id++) {
            test_set_node_state(t, id, NODE_RUNNING);
        }
        const struct partition *partition = the_partition();
        cr_assert_eq((size_t)partition_in_sync_count(partition), partition->replicas.count,
                     "seed %d: the partition has not healed", (int)seed);
        cr_assert_not(partition_is_reassigning(partition), "seed %d", (int)seed);
        configure("min.insync.replicas=1");
        check(&run, seed);
        check_acknowledged(&run, seed);
    }
}
