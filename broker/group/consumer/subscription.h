/* broker/group/consumer/subscription.h: the topics that members ask for, by name or by pattern.
 *
 * A pattern is matched against all topics once, and then against each new one. What it matches is
 * a cache, and is not stored. */
#ifndef BROKER_GROUP_CONSUMER_SUBSCRIPTION_H
#define BROKER_GROUP_CONSUMER_SUBSCRIPTION_H

#include "broker/group/consumer/consumer.h"

struct topic_vec VEC_OF(const struct topic *);

/* Sorts in place, and drops repeats. */
void subscription_sort_names(struct str_array *names);

/* The names of both must be sorted. */
bool subscription_equal(const struct consumer_member_value *a,
                        const struct consumer_member_value *b);

/* Returns 0, or -EINVAL if the pattern is malformed or too slow on the name of a topic. `consumer`
 * may be NULL. */
int subscription_check_pattern(const struct consumer_group *consumer, const struct cluster *cluster,
                               struct str text, struct error *error);

/* Whether the member subscribes to the topic with this id, which need not exist. */
bool subscription_includes(const struct consumer_member *member, struct uuid topic_id);

/* Appends the existing topics that the member subscribes to, each once. */
void subscription_list_topics(const struct consumer_member *member, struct topic_vec *topics);

/* The group's subscriptions are those of all its members. */
void subscriptions_add(struct consumer_group *consumer,
                       const struct consumer_member_value *details);
void subscriptions_remove(struct consumer_group *consumer,
                          const struct consumer_member_value *details);
bool subscriptions_include(const struct consumer_group *consumer, struct str name);

/* Keeps from the group's patterns the topics that the request's client may not describe. Call it
 * before assigning. It does nothing unless a topic, a pattern or an ACL is new. */
void subscriptions_screen(struct consumer_group *consumer, const struct request *request);

/* Changes with the set of subscribed topics and with their sizes; 0 if none exists. */
int64_t subscriptions_hash(const struct consumer_group *consumer);

/* Clears `knows_topics` if the event concerns the group. */
void subscriptions_note_topic(struct consumer_group *consumer, const struct topic *topic,
                              enum topic_event event);

#endif
