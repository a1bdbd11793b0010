/* broker/group/classic/record.h: the record that holds a classic group. */
#ifndef BROKER_GROUP_CLASSIC_RECORD_H
#define BROKER_GROUP_CLASSIC_RECORD_H

#include "broker/group/classic/classic.h"
#include "protocol/messages/classic_group_records.h"

/* Stores a group that is empty, or whose generation has a leader. A failure is logged, and the
 * error is fit for a JoinGroup or SyncGroup reply. */
enum kafka_error classic_record_write(struct classic_group *classic);

/* Adds a record to the shard's next write, which then makes the group a classic one. */
void classic_record_put(struct group_shard *home, struct str group_id,
                        const struct classic_group_value *value);

/* The operations of struct group_kind. */
bool classic_record_owns_type(int16_t key_type);
bool classic_record_apply(struct group_shard *home, const struct shard_record *record);
void classic_record_put_tombstone(struct group *group);

#endif
