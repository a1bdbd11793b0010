/* broker/cluster/internal.h: what the files of broker/cluster/ share, and nobody else needs. */
#ifndef BROKER_CLUSTER_INTERNAL_H
#define BROKER_CLUSTER_INTERNAL_H

#include "broker/cluster/cluster.h"
#include "broker/cluster/metadata_log.h"
#include "protocol/messages/cluster_records.h"

/* Applies all that the metadata log holds, and then reconciles the storage with it. */
int cluster_replay(struct cluster *cluster, struct error *error);

/* These apply a record, whether it was just written or is replayed. */
void cluster_apply_settings(struct cluster *cluster, const struct settings_key *key,
                            const struct settings_value *value);
struct topic *topic_apply(struct cluster *cluster, struct uuid id, const struct topic_value *value);

void cluster_free_settings(struct cluster *cluster);

/* The texts are borrowed. */
struct cluster_records_setting_array settings_to_stored(const struct settings *settings,
                                                        struct arena *arena);
struct settings settings_from_stored(struct cluster_records_setting_array stored);

/* Works out the config again, after its own settings or the broker's have changed. */
void topic_reconfigure(struct topic *topic);

/* Stores the topic's leaders and replicas before the loop next sleeps. */
void topic_store_soon(struct topic *topic);

/* Leaves the logs to the caller. */
void topic_free(struct topic *topic);

struct partition *partition_new(struct topic *topic, int32_t index,
                                const struct topic_value_partition *stored);
struct topic_value_partition partition_to_stored(const struct partition *partition,
                                                 struct arena *arena);

/* Stops its timer, and tells the watchers that it is gone. */
void partition_stop(struct partition *partition);
void partition_free(struct partition *partition);

#endif
