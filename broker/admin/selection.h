/* broker/admin/selection.h: the partitions that a request names, each once and grouped by topic.
 *
 * A request may name a topic or a partition any number of times, but most replies have one entry
 * for each. That also keeps a short request from asking for the same costly answer over and over.
 */
#ifndef BROKER_ADMIN_SELECTION_H
#define BROKER_ADMIN_SELECTION_H

#include "broker/cluster/cluster.h"

struct selected_partition {
    struct str topic;
    int32_t index;
    bool is_repeated;
    const void *ask; /* The last one that was given for it. */
    size_t turn;
};

struct selected_topic {
    struct str name;
    struct selected_partition *partitions; /* By index. */
    int32_t count;
};

/* Start with a zeroed one. */
struct selection {
    struct selected_topic *topics; /* By name. These two are set by selection_finish. */
    int32_t count;
    VEC(struct selected_partition) named;
};

/* `topic` and `ask` are borrowed. */
void selection_add(struct selection *selection, struct str topic, int32_t index, const void *ask);

/* The same, without an `ask`. */
void selection_add_each(struct selection *selection, struct str topic, struct int32_array indexes);

/* Every partition there is. The names are copied to `arena`. */
void selection_add_all(struct selection *selection, const struct cluster *cluster,
                       struct arena *arena);

/* Moves the result to `arena`, so that nothing is left to free. */
void selection_finish(struct selection *selection, struct arena *arena);

#endif
