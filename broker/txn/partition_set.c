/* broker/txn/partition_set.c: the partitions of a transaction, by name. */
#include "broker/txn/partition_set.h"

#include "base/vec.h"

static int compare_names(const void *left, const void *right)
{
    const struct partition_name *a = left;
    const struct partition_name *b = right;
    bool shares_text = a->topic.data == b->topic.data && a->topic.size == b->topic.size;
    int order = shares_text ? 0 : str_compare(a->topic, b->topic);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

/* Sorts `names` in place and drops the duplicates. */
static struct partition_set set_of(struct partition_name *names, size_t count)
{
    struct partition_set set = {names, 0};
    sort_items(names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (set.count == 0 || compare_names(&names[set.count - 1], &names[i]) != 0) {
            names[set.count++] = names[i];
        }
    }
    return set;
}

struct partition_set partition_set_union(struct arena *arena, struct partition_set a,
                                         struct partition_set b)
{
    struct partition_set both = {ARENA_ARRAY(arena, struct partition_name, a.count + b.count), 0};
    size_t i = 0;
    size_t j = 0;
    while (i < a.count || j < b.count) {
        int order = i == a.count ? 1 : j == b.count ? -1 : compare_names(&a.items[i], &b.items[j]);
        both.items[both.count++] = order <= 0 ? a.items[i] : b.items[j];
        i += order <= 0;
        j += order >= 0;
    }
    return both;
}

bool partition_set_contains(struct partition_set set, struct partition_name name)
{
    return set.count > 0 &&
           bsearch(&name, set.items, set.count, sizeof name, compare_names) != NULL;
}

/* Where the partitions of the topic at `start` end. */
static size_t end_of_topic(struct partition_set set, size_t start)
{
    size_t end = start + 1;
    while (end < set.count && str_equal(set.items[end].topic, set.items[start].topic)) {
        end++;
    }
    return end;
}

struct partition_set partition_set_clone(struct partition_set set)
{
    if (set.count == 0) {
        return (struct partition_set){0};
    }
    size_t size = set.count * sizeof *set.items;
    for (size_t start = 0; start < set.count; start = end_of_topic(set, start)) {
        size += set.items[start].topic.size;
    }

    struct partition_set clone = {xmalloc(size), 0};
    char *text = (char *)(clone.items + set.count);
    while (clone.count < set.count) {
        struct str original = set.items[clone.count].topic;
        struct str topic = {memcpy(text, original.data, original.size), original.size};
        text += topic.size;
        for (size_t end = end_of_topic(set, clone.count); clone.count < end; clone.count++) {
            clone.items[clone.count] = (struct partition_name){topic, set.items[clone.count].index};
        }
    }
    return clone;
}

struct transaction_value_topic_array partition_set_by_topic(struct arena *arena,
                                                            struct partition_set set)
{
    int32_t topic_count = 0;
    for (size_t start = 0; start < set.count; start = end_of_topic(set, start)) {
        topic_count++;
    }

    struct transaction_value_topic_array topics = transaction_value_topic_array(arena, topic_count);
    size_t next = 0;
    for (int32_t t = 0; t < topics.count; t++) {
        struct transaction_value_topic *topic = &topics.items[t];
        topic->name = set.items[next].topic;
        topic->partitions = int32_array(arena, (int32_t)(end_of_topic(set, next) - next));
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            topic->partitions.items[p] = set.items[next++].index;
        }
    }
    return topics;
}

struct partition_set partition_set_from_topics(struct arena *arena,
                                               struct transaction_value_topic_array topics)
{
    size_t count = 0;
    for (int32_t t = 0; t < topics.count; t++) {
        count += (size_t)topics.items[t].partitions.count;
    }

    struct partition_name *names = ARENA_ARRAY(arena, struct partition_name, count);
    size_t next = 0;
    for (int32_t t = 0; t < topics.count; t++) {
        const struct transaction_value_topic *topic = &topics.items[t];
        for (int32_t p = 0; p < topic->partitions.count; p++) {
            names[next++] = (struct partition_name){topic->name, topic->partitions.items[p]};
        }
    }
    return set_of(names, count);
}
