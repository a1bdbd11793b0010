/* broker/group/consumer/migration.h: a live group's change from one protocol to the other.
 *
 * Each is one write, with the errors of records_write. On success the old membership is gone, and
 * the group must be found again. */
#ifndef BROKER_GROUP_CONSUMER_MIGRATION_H
#define BROKER_GROUP_CONSUMER_MIGRATION_H

#include "broker/group/classic/classic.h"
#include "broker/group/consumer/consumer.h"

/* Makes a consumer group whose members keep their partitions and their protocol. If the group or
 * the settings do not allow that, gives KAFKA_GROUP_ID_NOT_FOUND and the reason. */
enum kafka_error migration_upgrade(struct classic_group *classic, const char **reason);

/* Whether the settings allow a classic group of so many members in place of this one. */
bool migration_may_downgrade(const struct consumer_group *consumer, size_t member_count);

/* Makes a classic group of the members that are not leaving, which all speak that protocol. */
enum kafka_error migration_downgrade(struct consumer_group *consumer);

#endif
