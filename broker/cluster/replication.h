/* broker/cluster/replication.h: leaders, in-sync sets and the high watermark.
 *
 * Nothing is copied: a running follower has whatever its leader has, and a paused or stopped one
 * keeps the position that it had. A change is in effect when its function returns, and is stored
 * before the loop next sleeps; a handler follows it with request_await_metadata. */
#ifndef BROKER_CLUSTER_REPLICATION_H
#define BROKER_CLUSTER_REPLICATION_H

#include "broker/cluster/topic.h"

/* Moves leaders and replicas as the node's new state demands. Its sockets are not touched. */
void cluster_set_node_state(struct cluster *cluster, struct node *node, enum node_state state);

/* Gives every partition its first replica as the leader, where that is in sync. */
void cluster_rebalance_leaders(struct cluster *cluster);

/* KAFKA_NONE, KAFKA_ELECTION_NOT_NEEDED or KAFKA_PREFERRED_LEADER_NOT_AVAILABLE. */
enum kafka_error partition_elect_preferred(struct partition *partition);

/* Lets a replica lead an offline partition, whatever records it lacks. KAFKA_NONE,
 * KAFKA_ELECTION_NOT_NEEDED or KAFKA_ELIGIBLE_LEADERS_NOT_AVAILABLE. */
enum kafka_error partition_elect_unclean(struct partition *partition);

/* Moves the partition to `target`, in place of any reassignment in progress. That is done on return
 * unless a new replica's broker is paused or stopped, or the partition is offline. */
void partition_reassign(struct partition *partition, const struct assignment *target);

/* KAFKA_NONE, KAFKA_NO_REASSIGNMENT_IN_PROGRESS, or KAFKA_INVALID_REPLICA_ASSIGNMENT if none of the
 * original replicas is in sync and the topic forbids unclean elections. */
enum kafka_error partition_cancel_reassignment(struct partition *partition);

bool partition_is_reassigning(const struct partition *partition);

/* For the rest of the cluster module. */

void replication_init(struct partition *partition);

/* Brings leader, in-sync set and watermark in line with the nodes and the topic's settings. */
void partition_settle(struct partition *partition);

/* After an append: moves the watermark, and tells the watchers. */
void partition_advance(struct partition *partition);

#endif
