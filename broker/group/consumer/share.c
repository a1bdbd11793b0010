#include "broker/group/consumer/share.h"

#include "protocol/message.h"

static int compare_holdings(const void *left, const void *right)
{
    const struct partition_id *a = &((const struct holding *)left)->id;
    const struct partition_id *b = &((const struct holding *)right)->id;
    int order = memcmp(&a->topic, &b->topic, sizeof a->topic);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

void share_add(struct share *share, struct uuid topic, int32_t index, int32_t since_epoch)
{
    VEC_PUSH(share, (struct holding){{topic, index}, since_epoch});
}

void share_sort(struct share *share)
{
    VEC_SORT(share, compare_holdings);
    size_t kept = 0;
    for (size_t i = 0; i < share->count; i++) {
        if (kept == 0 || compare_holdings(&share->items[kept - 1], &share->items[i]) != 0) {
            share->items[kept++] = share->items[i];
        }
    }
    share->count = kept;
}

const struct holding *share_find(const struct share *share, struct partition_id id)
{
    if (share->count == 0) {
        return NULL;
    }
    struct holding key = {.id = id};
    return bsearch(&key, share->items, share->count, sizeof key, compare_holdings);
}

bool share_equal(const struct share *a, const struct share *b)
{
    bool is_equal = a->count == b->count;
    for (size_t i = 0; is_equal && i < a->count; i++) {
        is_equal = compare_holdings(&a->items[i], &b->items[i]) == 0;
    }
    return is_equal;
}

struct share share_union(const struct share *a, const struct share *b)
{
    struct share both = {0};
    for (size_t i = 0; i < a->count; i++) {
        VEC_PUSH(&both, a->items[i]);
    }
    for (size_t i = 0; i < b->count; i++) {
        VEC_PUSH(&both, b->items[i]);
    }
    share_sort(&both);
    return both;
}

bool share_next_run(const struct share *share, struct share_run *run)
{
    size_t start = run->items != NULL ? (size_t)(run->items + run->count - share->items) : 0;
    if (start == share->count) {
        return false;
    }
    struct uuid topic = share->items[start].id.topic;
    size_t end = start + 1;
    while (end < share->count && uuid_equal(share->items[end].id.topic, topic)) {
        end++;
    }
    *run = (struct share_run){topic, &share->items[start], (int32_t)(end - start)};
    return true;
}

int32_t share_topic_count(const struct share *share)
{
    int32_t count = 0;
    for (struct share_run run = {0}; share_next_run(share, &run);) {
        count++;
    }
    return count;
}

struct int32_array share_run_indexes(struct share_run run, struct arena *arena)
{
    struct int32_array indexes = int32_array(arena, run.count);
    for (int32_t i = 0; i < run.count; i++) {
        indexes.items[i] = run.items[i].id.index;
    }
    return indexes;
}
