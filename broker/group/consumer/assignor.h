/* broker/group/consumer/assignor.h: the ways to divide partitions among members.
 *
 * An assignor knows members only by number, and changes nothing but its input. */
#ifndef BROKER_GROUP_CONSUMER_ASSIGNOR_H
#define BROKER_GROUP_CONSUMER_ASSIGNOR_H

#include "broker/group/consumer/consumer.h"

enum { NOBODY = -1 };

struct assignor_topic {
    struct uuid id;
    VEC(int32_t) subscribers; /* In ascending order; never empty. */
    int32_t partition_count;
    /* For each partition: on entry its last owner if that still subscribes, or else NOBODY; on
     * return its new one. */
    int32_t *owners;
};

/* "uniform" evens out the members' totals, and moves few partitions: as few as possible if all
 * subscribe alike. "range" gives each subscriber of a topic one stretch of it, so that topics of
 * one size are divided alike. May reorder `topics`. */
void assignor_run(enum consumer_assignor_kind kind, struct assignor_topic **topics,
                  size_t topic_count, int32_t member_count);

const char *assignor_name(enum consumer_assignor_kind kind);

/* Whether group.consumer.assignors lists this name. */
bool assignor_is_offered(const struct broker_config *config, struct str name);

/* A null or unknown name is no vote. */
void assignor_votes_add(struct assignor_votes *votes, struct str name);
void assignor_votes_remove(struct assignor_votes *votes, struct str name);

/* The offered assignor with the most votes; in a tie, the one that is listed first. */
enum consumer_assignor_kind assignor_elect(const struct broker_config *config,
                                           const struct assignor_votes *votes);

#endif
