/* Conversations with a whole broker in process: well-formed requests of every API and version,
 * between stops of brokers, faults of the disk, restarts and the passing of time. */
#include "broker/cluster/cluster.h"
#include "protocol/messages/all.h"
#include "tests/fuzz/draw.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memfs.h"
#include "tests/support/test_broker.h"

enum { MAX_STEPS = 40, MAX_CHOICES = 48 };

/* A step starts with the key of an API, or with one of these. */
enum event {
    EVENT_WAIT = 200,
    EVENT_STEER,
    EVENT_ADDRESS,
    EVENT_FAULT,
    EVENT_CRASH,
    EVENT_POWER_CUT
};

#define FEW "klamm.max.partitions=50" /* To keep each run short. */

static const char *const setups[][7] = {
    {"dev", FEW},
    {"kafka", FEW, "offsets.topic.num.partitions=2", "transaction.state.log.num.partitions=2"},
    {"dev", FEW, "klamm.brokers=3", "default.replication.factor=3", "min.insync.replicas=2"},
    {"kafka", FEW, "klamm.brokers=2", "default.replication.factor=2",
     "offsets.topic.num.partitions=1", "transaction.state.log.num.partitions=1"},
    {"ibm-enterprise", FEW},
};

static void converse(struct test_broker *t, struct drawer *drawer, const struct served_api *api,
                     struct bytes *input)
{
    int count = api->max_version - api_min_version(api, t->config) + 1;
    int16_t version = (int16_t)(api->max_version - take_byte(input) % count);

    drawer->now_ms = clock_wall_ms(t->simulation.runtime.clock);
    drawer->choices = take_bytes(input, take_byte(input) % MAX_CHOICES);
    const struct test_call *call = test_send(t, api->schema->key, version,
                                             draw_message(drawer, &api->schema->request, version));
    if (call->resp != NULL) {
        drawer_hear(drawer, &api->schema->response, call->resp);
    }
}

static void disturb(struct test_broker *t, uint8_t event, struct bytes *input)
{
    static const int64_t waits_ms[] = {1, 600, 3100, 11000, 31000, 61000};
    static const enum memfs_call calls[] = {MEMFS_WRITE, MEMFS_SYNC, MEMFS_OPEN, MEMFS_READ};
    uint8_t choice = take_byte(input);
    int32_t node_id = 1 + choice % t->broker->nodes.count;

    if (event == EVENT_WAIT) {
        test_broker_pass(t, waits_ms[choice % COUNT_OF(waits_ms)]);
    } else if (event == EVENT_STEER) {
        test_set_node_state(t, node_id, (enum node_state)(take_byte(input) % (NODE_STOPPED + 1)));
    } else if (event == EVENT_ADDRESS) {
        t->node_id = node_id;
    } else if (event == EVENT_FAULT) {
        memfs_fail_once(t->disk, TAKE_ONE_OF(input, calls), choice % 4, -EIO);
    } else if (event == EVENT_CRASH) {
        test_broker_crash(t);
    } else if (event == EVENT_POWER_CUT) {
        test_broker_power_cut(t);
    }
}

void fuzz_one(struct bytes input)
{
    struct test_broker *t = test_broker_open(TAKE_ONE_OF(&input, setups));
    struct drawer drawer = {.arena = &t->arena};
    test_create_topic(t, "a", 2);

    for (int step = 0; step < MAX_STEPS && input.size > 0; step++) {
        uint8_t key = take_byte(&input);
        if (api_find(key) == NULL) {
            disturb(t, key, &input);
        } else if (node_is_up(nodes_find(&t->broker->nodes, t->node_id))) {
            converse(t, &drawer, api_find(key), &input);
        }
    }
    drawer_fini(&drawer);
    test_broker_free(t);
}

static void put_request(struct buffer *seed, unsigned key, unsigned age)
{
    enum { CHOICES = 12 };
    put_byte(seed, key);
    put_byte(seed, age);
    put_byte(seed, CHOICES);
    memset(buffer_extend(seed, CHOICES), 0, CHOICES);
}

/* Each API in turn, in the middle of a conversation that has a group and a transaction. */
void fuzz_write_seeds(void)
{
    static const uint8_t opening[] = {API_METADATA,   API_INIT_PRODUCER_ID, API_PRODUCE,
                                      API_JOIN_GROUP, API_JOIN_GROUP,       API_SYNC_GROUP};
    static const uint8_t ending[] = {API_END_TXN, API_FETCH};
    struct buffer seed = {0};

    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        put_byte(&seed, (unsigned)api->schema->key);
        for (size_t i = 0; i < COUNT_OF(opening); i++) {
            put_request(&seed, opening[i], 0);
        }
        put_request(&seed, (unsigned)api->schema->key, 0);
        put_request(&seed, (unsigned)api->schema->key, (unsigned)api->max_version);
        put_byte(&seed,
                 EVENT_WAIT + (unsigned)api->schema->key % (EVENT_POWER_CUT - EVENT_WAIT + 1));
        put_byte(&seed, 1);
        for (size_t i = 0; i < COUNT_OF(ending); i++) {
            put_request(&seed, ending[i], 0);
        }
        fuzz_seed(&seed);
    }
}
