#include "broker/group/consumer/assignor.h"

/* Each round lessens the imbalance. One is enough unless subscriptions differ. */
enum { MAX_BALANCING_ROUNDS = 32 };

static void assign_ranges(struct assignor_topic **topics, size_t topic_count, int32_t member_count)
{
    (void)member_count;
    for (size_t t = 0; t < topic_count; t++) {
        struct assignor_topic *topic = topics[t];
        int32_t subscriber_count = (int32_t)topic->subscribers.count;
        int32_t next = 0;
        for (int32_t s = 0; s < subscriber_count; s++) {
            int32_t size = topic->partition_count / subscriber_count +
                           (s < topic->partition_count % subscriber_count);
            for (int32_t end = next + size; next < end; next++) {
                topic->owners[next] = topic->subscribers.items[s];
            }
        }
    }
}

/* The members' totals, and a heap of one topic's subscribers with the least loaded on top. */
struct balance {
    int32_t *loads;  /* By member. */
    int32_t *places; /* By member: where it is in the heap. */
    int32_t *heap;
    int32_t heap_count;
};

static bool is_lighter(const struct balance *balance, int32_t left, int32_t right)
{
    int32_t a = balance->heap[left];
    int32_t b = balance->heap[right];
    return balance->loads[a] != balance->loads[b] ? balance->loads[a] < balance->loads[b] : a < b;
}

static void swap_places(struct balance *balance, int32_t a, int32_t b)
{
    int32_t member = balance->heap[a];
    balance->heap[a] = balance->heap[b];
    balance->heap[b] = member;
    balance->places[balance->heap[a]] = a;
    balance->places[member] = b;
}

static void sink(struct balance *balance, int32_t place)
{
    for (int32_t child; (child = 2 * place + 1) < balance->heap_count; place = child) {
        child += child + 1 < balance->heap_count && is_lighter(balance, child + 1, child);
        if (!is_lighter(balance, child, place)) {
            return;
        }
        swap_places(balance, place, child);
    }
}

static void rise(struct balance *balance, int32_t place)
{
    for (; place > 0 && is_lighter(balance, place, (place - 1) / 2); place = (place - 1) / 2) {
        swap_places(balance, place, (place - 1) / 2);
    }
}

static void heap_subscribers(struct balance *balance, const struct assignor_topic *topic)
{
    balance->heap_count = (int32_t)topic->subscribers.count;
    for (int32_t place = 0; place < balance->heap_count; place++) {
        balance->heap[place] = topic->subscribers.items[place];
        balance->places[balance->heap[place]] = place;
    }
    for (int32_t place = balance->heap_count / 2 - 1; place >= 0; place--) {
        sink(balance, place);
    }
}

/* Hands the least loaded subscriber each partition that has no owner, or whose owner has more than
 * `kept_load` and is at least two ahead. Returns whether there was one. */
static bool spread_topic(struct balance *balance, struct assignor_topic *topic, int32_t kept_load)
{
    bool has_moved = false;
    heap_subscribers(balance, topic);

    for (int32_t p = topic->partition_count - 1; p >= 0; p--) {
        int32_t giver = topic->owners[p];
        int32_t taker = balance->heap[0];
        if (giver != NOBODY && balance->loads[giver] <= MAX(kept_load, balance->loads[taker] + 1)) {
            continue;
        }
        topic->owners[p] = taker;
        balance->loads[taker]++;
        sink(balance, 0);
        if (giver != NOBODY) {
            balance->loads[giver]--;
            rise(balance, balance->places[giver]);
        }
        has_moved = true;
    }
    return has_moved;
}

static bool spread(struct balance *balance, struct assignor_topic **topics, size_t topic_count,
                   int32_t kept_load)
{
    bool has_moved = false;
    for (size_t t = 0; t < topic_count; t++) {
        has_moved |= spread_topic(balance, topics[t], kept_load);
    }
    return has_moved;
}

/* Topics that few members can take are placed first. */
static int compare_choice(const void *left, const void *right)
{
    const struct assignor_topic *a = *(struct assignor_topic *const *)left;
    const struct assignor_topic *b = *(struct assignor_topic *const *)right;
    if (a->subscribers.count != b->subscribers.count) {
        return a->subscribers.count < b->subscribers.count ? -1 : 1;
    }
    return memcmp(&a->id, &b->id, sizeof a->id);
}

static void assign_uniformly(struct assignor_topic **topics, size_t topic_count,
                             int32_t member_count)
{
    if (topic_count == 0) {
        return;
    }
    struct arena arena = {0};
    struct balance balance = {
        .loads = ARENA_ARRAY(&arena, int32_t, member_count),
        .places = ARENA_ARRAY(&arena, int32_t, member_count),
        .heap = ARENA_ARRAY(&arena, int32_t, member_count),
    };
    sort_items((void *)topics, topic_count, sizeof(struct assignor_topic *), compare_choice);

    int64_t total = 0;
    for (size_t t = 0; t < topic_count; t++) {
        total += topics[t]->partition_count;
        for (int32_t p = 0; p < topics[t]->partition_count; p++) {
            if (topics[t]->owners[p] != NOBODY) {
                balance.loads[topics[t]->owners[p]]++;
            }
        }
    }
    /* Taking first from those who are furthest above the average spares the others a partition
     * that they would only get back. */
    int32_t average = (int32_t)(total / (int64_t)topics[topic_count - 1]->subscribers.count);
    spread(&balance, topics, topic_count, INT32_MAX);
    spread(&balance, topics, topic_count, average + 1);
    spread(&balance, topics, topic_count, average);

    int32_t round = 0;
    while (round < MAX_BALANCING_ROUNDS && spread(&balance, topics, topic_count, 0)) {
        round++;
    }
    arena_fini(&arena);
}

static const struct {
    const char *name;
    void (*run)(struct assignor_topic **topics, size_t topic_count, int32_t member_count);
} assignors[ASSIGNOR_COUNT] = {
    [CONSUMER_ASSIGNOR_UNIFORM] = {"uniform", assign_uniformly},
    [CONSUMER_ASSIGNOR_RANGE] = {"range", assign_ranges},
};

void assignor_run(enum consumer_assignor_kind kind, struct assignor_topic **topics,
                  size_t topic_count, int32_t member_count)
{
    assignors[kind].run(topics, topic_count, member_count);
}

const char *assignor_name(enum consumer_assignor_kind kind)
{
    return assignors[kind].name;
}

bool assignor_is_offered(const struct broker_config *config, struct str name)
{
    const struct config_words *offered = &config->group_consumer_assignors;
    for (int32_t i = 0; i < offered->count; i++) {
        if (str_is(name, assignors[offered->items[i]].name)) {
            return true;
        }
    }
    return false;
}

void assignor_votes_add(struct assignor_votes *votes, struct str name)
{
    for (size_t kind = 0; kind < ASSIGNOR_COUNT; kind++) {
        votes->counts[kind] += str_is(name, assignors[kind].name);
    }
}

void assignor_votes_remove(struct assignor_votes *votes, struct str name)
{
    for (size_t kind = 0; kind < ASSIGNOR_COUNT; kind++) {
        votes->counts[kind] -= str_is(name, assignors[kind].name);
    }
}

enum consumer_assignor_kind assignor_elect(const struct broker_config *config,
                                           const struct assignor_votes *votes)
{
    const struct config_words *offered = &config->group_consumer_assignors;
    int32_t winner = offered->items[0];
    for (int32_t i = 1; i < offered->count; i++) {
        if (votes->counts[offered->items[i]] > votes->counts[winner]) {
            winner = offered->items[i];
        }
    }
    return (enum consumer_assignor_kind)winner;
}
