/* broker/group/groups.h: the group coordinator, which keeps its state in __consumer_offsets. */
#ifndef BROKER_GROUP_GROUPS_H
#define BROKER_GROUP_GROUPS_H

#include "broker/broker.h"

struct groups;

/* The store's cluster must be open, and stay so until groups_free. */
struct groups *groups_new(struct broker *broker);

/* Answers parked requests with KAFKA_NOT_COORDINATOR. */
void groups_free(struct groups *groups);

struct coordinator *groups_coordinator(struct groups *groups);

#endif
