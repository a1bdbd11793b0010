/* broker/admin/creation.h: the checks on a new topic, for CreateTopics and automatic creation. */
#ifndef BROKER_ADMIN_CREATION_H
#define BROKER_ADMIN_CREATION_H

#include "broker/cluster/cluster.h"
#include "protocol/messages/create_topics.h"

/* The name under which Kafka's tools know the metadata log. No topic may take it. */
#define METADATA_TOPIC STR("__cluster_metadata")

enum {
    CREATION_DEFAULT = -1,           /* As a partition count or a replication factor. */
    CREATION_MAX_PARTITIONS = 10000, /* That one request may add: Kafka's limit. */
};

/* How many partitions `ask` stands for. Below 1 if it is invalid. */
int32_t creation_partition_count(const struct broker_config *config,
                                 const struct create_topics_req_topic *ask);

/* Checks `ask` in the order that Kafka does, then against the profile's rules, and fills `plan` for
 * topic_create. The plan points to the request's arena and to `settings`, which starts empty and
 * which the caller frees in any case. `pending_partitions` counts those that passed earlier in the
 * same request and were not created. A refusal comes with a message for the client. */
enum kafka_error creation_plan(struct request *request, const struct create_topics_req_topic *ask,
                               int64_t pending_partitions, struct topic_plan *plan,
                               struct settings *settings, struct error *error);

/* Whether klamm.max.partitions leaves room for `added` more. If not, fills `error`. */
bool creation_has_room(const struct cluster *cluster, int64_t added, struct error *error);

#endif
