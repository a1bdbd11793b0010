/* broker/group/consumer/target.h: the assignment that a group's members move towards. */
#ifndef BROKER_GROUP_CONSUMER_TARGET_H
#define BROKER_GROUP_CONSUMER_TARGET_H

#include "broker/group/consumer/consumer.h"

/* The epoch that follows the group's. */
int32_t target_next_epoch(const struct consumer_group *consumer);

/* Raises the epoch if a subscribed topic has changed. Has the errors of records_write. */
enum kafka_error target_notice_topics(struct consumer_group *consumer);

/* Does the same, and then computes the target of the group's epoch, unless it is there or the
 * assignment interval has not passed. That takes time in proportion to the subscriptions and
 * partitions. */
enum kafka_error target_refresh(struct consumer_group *consumer, const struct request *request);

#endif
