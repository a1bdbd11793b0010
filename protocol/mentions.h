/* protocol/mentions.h: finds the topics, partitions, groups and errors in any message.
 *
 * It goes by the names that all descriptions give to such fields: `topics` with `name` or `id`,
 * their `partitions` with `index`, `topic_names`, `names`, `resources` whose `type` is a topic's,
 * `group_id`, `group_ids`, `error` and `error_message`. */
#ifndef PROTOCOL_MENTIONS_H
#define PROTOCOL_MENTIONS_H

#include "protocol/message.h"

enum { NO_PARTITION = -1 };

/* One place in a message, with all that the structs around it say. */
struct mention {
    struct str topic;     /* Null unless a topic is named. */
    struct uuid topic_id; /* Zero unless a topic is given by id. */
    int32_t partition;
    struct str group; /* May be null. */

    enum kafka_error *error; /* The place's own; NULL if it has none. */
    struct str error_message;
};

/* Calls `visit` for every place that adds something, the outer ones first. */
void message_visit(const struct message_layout *layout, int16_t version, const void *message,
                   void (*visit)(void *context, const struct mention *mention), void *context);

enum { MENTIONS_TOPICS = 1, MENTIONS_PARTITIONS = 2, MENTIONS_GROUPS = 4 };

/* What a message can mention in some version. */
unsigned layout_mentions(const struct message_layout *layout);

#endif
