/* broker/control/selector.h: picks requests by what they are about, for faults and traces. */
#ifndef BROKER_CONTROL_SELECTOR_H
#define BROKER_CONTROL_SELECTOR_H

#include "broker/dispatch.h"
#include "protocol/mentions.h"

/* All that is set must hold. The texts are borrowed. */
struct selector {
    const struct served_api *api; /* NULL for any, like the null texts below. */
    struct str client_id;
    struct str group;
    struct str topic;
    int32_t partition; /* Or NO_PARTITION. */
};

#define SELECTOR_ANY ((struct selector){.partition = NO_PARTITION})

/* Takes "ListOffsets", "list-offsets", "LIST_OFFSETS" and the like. Fails with -EINVAL. */
int selector_name_api(struct selector *selector, struct str name, struct error *error);

/* -EINVAL if no request can ever match, and with `sees_replies` no response either. */
int selector_check(const struct selector *selector, bool sees_replies, struct error *error);

/* A Fetch is also about the partitions of its session. */
bool selector_matches(const struct selector *selector, const struct request *request);

/* Whether a complete request or its response matches. */
bool selector_matches_reply(const struct selector *selector, const struct request *request);

/* Whether a place in a message has the selector's topic, partition and group. */
bool selector_covers(const struct selector *selector, const struct broker *broker,
                     const struct mention *mention);

/* The name of the topic at a place, even if it is given by id; null if there is none. */
struct str mentioned_topic(const struct broker *broker, const struct mention *mention);

#endif
