/* broker/group/consumer/records.h: a consumer group's records, in Kafka's formats.
 *
 * The group has one for its epoch and one for its target's; each member has one for its details,
 * one for its target and one for its standing. */
#ifndef BROKER_GROUP_CONSUMER_RECORDS_H
#define BROKER_GROUP_CONSUMER_RECORDS_H

#include "broker/group/consumer/consumer.h"

/* These add to the shard's next write, and work for a group of any kind. */
void records_put_epoch(struct group_shard *home, struct str group_id, int32_t epoch,
                       int64_t topics_hash);
void records_put_target_epoch(struct group_shard *home, struct str group_id, int32_t epoch,
                              int64_t time_ms);
void records_put_details(struct group *group, struct str member_id,
                         const struct consumer_member_value *details);
void records_put_target(struct group *group, struct str member_id, const struct share *target);
void records_put_standing(struct group *group, struct str member_id,
                          const struct standing *standing);

void records_put_member_tombstones(const struct consumer_member *member);

/* Those of the members too. */
void records_put_group_tombstones(const struct consumer_group *consumer);

/* shard_write, with an error that is fit for every reply. */
enum kafka_error records_write(struct group_shard *home, struct str group_id);

/* The operations of struct group_kind. */
bool records_own_type(int16_t key_type);
bool records_apply(struct group_shard *home, const struct shard_record *record);

#endif
