// Elections and reassignments on a single broker.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	preferredElection = 0
	uncleanElection   = 1
)

func electRequest(kind int8, t topic, partitions ...int32) *kmsg.ElectLeadersRequest {
	return &kmsg.ElectLeadersRequest{ElectionType: kind, TimeoutMillis: requestTimeoutMillis,
		Topics: []kmsg.ElectLeadersRequestTopic{{Topic: t.name, Partitions: partitions}}}
}

func TestElectLeadersWhereNoneIsNeeded(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for version := range between(0, 2) {
			send(s.conn, version, electRequest(preferredElection, topic, 0, 1, 2))
			send(s.conn, version, electRequest(uncleanElection, topic, 0, 0))
			send(s.conn, version, electRequest(preferredElection, s.missingTopic(), 0))
		}
		send(s.conn, 2, electRequest(2, topic, 0))
		send(s.conn, 2, electRequest(preferredElection, topic))
		send(s.conn, 2, &kmsg.ElectLeadersRequest{TimeoutMillis: requestTimeoutMillis})
		send(s.conn, 2, &kmsg.ElectLeadersRequest{TimeoutMillis: requestTimeoutMillis, Topics: []kmsg.ElectLeadersRequestTopic{}})
	})
}

// reassignRequest moves one partition, or cancels its move if replicas is nil.
func reassignRequest(t topic, partition int32, replicas []int32) *kmsg.AlterPartitionAssignmentsRequest {
	return &kmsg.AlterPartitionAssignmentsRequest{TimeoutMillis: requestTimeoutMillis, AllowReplicationFactorChange: true,
		Topics: []kmsg.AlterPartitionAssignmentsRequestTopic{{Topic: t.name,
			Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{Partition: partition, Replicas: replicas}}}}}
}

func listReassignmentsRequest(t topic, partitions ...int32) *kmsg.ListPartitionReassignmentsRequest {
	return &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: requestTimeoutMillis,
		Topics: []kmsg.ListPartitionReassignmentsRequestTopic{{Topic: t.name, Partitions: partitions}}}
}

func TestReassignmentsOnOneBroker(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for version := range between(0, 1) {
			for _, replicas := range [][]int32{{1}, nil, {}, {2}, {-1}, {1, 1}} {
				send(s.conn, version, reassignRequest(topic, 0, replicas))
			}
			send(s.conn, version, reassignRequest(topic, 1, []int32{1}))
			send(s.conn, version, reassignRequest(s.missingTopic(), 0, []int32{1}))
		}
		fixed := reassignRequest(topic, 0, []int32{1})
		fixed.AllowReplicationFactorChange = false
		send(s.conn, 1, fixed)
		send(s.conn, 0, listReassignmentsRequest(topic, 0, 1))
		send(s.conn, 0, listReassignmentsRequest(s.missingTopic(), 0))
		send(s.conn, 0, &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: requestTimeoutMillis})
		s.awaitChanges()
		send(s.conn, 12, metadataRequest(topic.name))
	})
}
