/* broker/control/wait.h: the conditions that a test can wait for. */
#ifndef BROKER_CONTROL_WAIT_H
#define BROKER_CONTROL_WAIT_H

#include "base/buffer.h"
#include "broker/control/census.h"

enum wait_kind {
    WAIT_READY,     /* A broker is up. */
    WAIT_RECORDS,   /* The topic has `count` committed records. */
    WAIT_ASSIGNED,  /* The group is stable with `count` members or more, and all have fetched. */
    WAIT_CAUGHT_UP, /* No committed record lies past the group's offsets. */
};

enum wait_verdict {
    WAIT_IS_MET,
    WAIT_IS_UNMET,
    WAIT_NEEDS_TIME, /* There is more to read than one turn of the loop allows: look again soon. */
};

/* Set the first four members, and zero the rest. */
struct wait {
    struct broker *broker;
    enum wait_kind kind;
    struct str name; /* Borrowed and terminated. */
    int64_t count;

    struct buffer finding; /* What the latest look saw, in words. */

    int64_t first_look_ns;
    int64_t store_generation;
    struct uuid topic_id;
    VEC(struct census) censuses; /* For each partition of that topic. */
};

/* Call it between the loop's callbacks: it may load logs and dispatch requests. */
enum wait_verdict wait_look(struct wait *wait);

void wait_fini(struct wait *wait);

#endif
