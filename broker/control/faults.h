/* broker/control/faults.h: rules that make clients' requests go wrong on purpose.
 *
 * A request is hit by the first rule that selects it and has hits left. Only clients' requests
 * are looked at: those that come over a connection, and those of proxied.h. */
#ifndef BROKER_CONTROL_FAULTS_H
#define BROKER_CONTROL_FAULTS_H

#include "broker/control/selector.h"

enum { FAULTS_MAX_RULES = 1000, FAULT_UNLIMITED = -1 };

enum fault_action { FAULT_DELAY, FAULT_ERROR, FAULT_DISCONNECT, FAULT_NO_ANSWER };

struct fault_plan {
    struct selector selector;
    enum fault_action action;
    enum kafka_error error;
    bool is_after_work; /* The request is carried out first. A mere delay always is. */
    int64_t delay_ms;   /* Of the response or the disconnection. */
    int64_t count;      /* Of hits, or FAULT_UNLIMITED. */
    double probability;
    int64_t seed;
};

struct fault {
    int64_t id;
    struct fault_plan plan;
    int64_t hits;

    struct random random;
    struct list held; /* The requests that it delays or leaves unanswered. */
    struct arena arena;
};

/* A zeroed one has no rules. */
struct faults {
    VEC(struct fault *) rules;
    int64_t last_id;
};

/* Copies the plan, whose selector has been checked. There must be room for another rule. */
struct fault *faults_add(struct faults *faults, const struct fault_plan *plan);

/* NULL if there is none. */
struct fault *faults_find(const struct faults *faults, int64_t id);

/* Frees the rule. What it delays goes on at once, and what it has left unanswered is disconnected.
 */
void faults_remove(struct faults *faults, struct fault *fault);
void faults_clear(struct faults *faults);

/* In place of dispatch: runs the request as the rules say, and sets its `fault` if one hits. */
void faults_dispatch(struct faults *faults, struct request *request);

/* Of the rule that has hit a request. */
int64_t fault_hit_id(const struct fault_hit *hit);

/* For the two below. */
enum kafka_error fault_hit_refusal(const struct fault_hit *hit, struct mention part);

/* A handler that changes something for each topic, partition or group of a request asks first, and
 * leaves that part alone unless this is KAFKA_NONE. `partition` may be NO_PARTITION. */
static inline enum kafka_error fault_for_topic(const struct request *request, struct str topic,
                                               int32_t partition)
{
    return LIKELY(request->fault == NULL)
               ? KAFKA_NONE
               : fault_hit_refusal(request->fault,
                                   (struct mention){.topic = topic, .partition = partition});
}

static inline enum kafka_error fault_for_group(const struct request *request, struct str group)
{
    return LIKELY(request->fault == NULL)
               ? KAFKA_NONE
               : fault_hit_refusal(request->fault,
                                   (struct mention){.partition = NO_PARTITION, .group = group});
}

#endif
