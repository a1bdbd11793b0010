/* broker/control/seating.h: a group's members and their partitions, whichever its protocol. */
#ifndef BROKER_CONTROL_SEATING_H
#define BROKER_CONTROL_SEATING_H

#include "broker/cluster/partition.h"

struct group;

struct seat {
    struct str member_id;
    struct str client_id;
    struct partition *partition;
};

/* It is valid until the loop goes on. */
struct seating {
    struct str state; /* As Kafka names it; null if the group cannot be described. */
    bool has_consumers;
    int32_t member_count;
    VEC(struct seat) seats;
    struct request *request;
};

/* NULL if there is none, or no broker serves it at the moment. */
const struct group *seating_find_group(const struct broker *broker, struct str group_id);

/* Of a group that was found. Release it with seating_fini. */
void seating_take(struct seating *seating, struct broker *broker, const struct group *group);
void seating_fini(struct seating *seating);

#endif
