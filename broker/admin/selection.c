/* broker/admin/selection.c: sorting named partitions, so that repeats stand side by side. */
#include "broker/admin/selection.h"

void selection_add(struct selection *selection, struct str topic, int32_t index, const void *ask)
{
    struct selected_partition named = {
        .topic = topic, .index = index, .ask = ask, .turn = selection->named.count};
    VEC_PUSH(&selection->named, named);
}

static int compare_named(const void *left, const void *right)
{
    const struct selected_partition *a = left;
    const struct selected_partition *b = right;
    int order = str_compare(a->topic, b->topic);
    if (order != 0) {
        return order;
    }
    if (a->index != b->index) {
        return a->index < b->index ? -1 : 1;
    }
    return (a->turn > b->turn) - (a->turn < b->turn);
}

void selection_add_each(struct selection *selection, struct str topic, struct int32_array indexes)
{
    for (int32_t i = 0; i < indexes.count; i++) {
        selection_add(selection, topic, indexes.items[i], NULL);
    }
}

void selection_add_all(struct selection *selection, const struct cluster *cluster,
                       struct arena *arena)
{
    MAP_FOR_EACH (&cluster->topics, struct topic, topic) {
        struct str name = arena_copy_str(arena, topic->name);
        for (size_t i = 0; i < topic->partitions.count; i++) {
            selection_add(selection, name, (int32_t)i, NULL);
        }
    }
}

void selection_finish(struct selection *selection, struct arena *arena)
{
    VEC_SORT(&selection->named, compare_named);
    const struct selected_partition *named = selection->named.items;
    size_t count = selection->named.count;

    size_t topic_count = 0;
    for (size_t i = 0; i < count; i++) {
        topic_count += i == 0 || !str_equal(named[i].topic, named[i - 1].topic);
    }
    selection->topics = ARENA_ARRAY(arena, struct selected_topic, topic_count);
    struct selected_partition *next = ARENA_ARRAY(arena, struct selected_partition, count);

    struct selected_topic *topic = NULL;
    for (size_t i = 0; i < count; i++) {
        if (topic == NULL || !str_equal(named[i].topic, topic->name)) {
            topic = &selection->topics[selection->count++];
            *topic = (struct selected_topic){.name = named[i].topic, .partitions = next};
        }
        if (topic->count > 0 && next[-1].index == named[i].index) {
            next[-1].ask = named[i].ask;
            next[-1].is_repeated = true;
        } else {
            *next++ = named[i];
            topic->count++;
        }
    }
    VEC_FINI(&selection->named);
}
