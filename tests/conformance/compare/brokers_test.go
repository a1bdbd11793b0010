// Simulated brokers against three real ones. Broker 1 never stops, so that it can be asked.

package compare

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/harness"
)

var three = newSetup(harness.Options{Brokers: 3, Settings: []string{
	"auto.leader.rebalance.enable=false",
	"offsets.topic.replication.factor=3",
	"transaction.state.log.replication.factor=3",
	"transaction.state.log.min.isr=2",
	"replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector",
}})

func compareThreeBrokers(t *testing.T, body func(*scenario)) {
	t.Helper()
	compare(t, body, on(three), alone, slow)
}

// replicated is a topic with one partition, on given brokers.
type replicated struct {
	topic
	s *scenario
}

func replicate(s *scenario, replicas []int32, configs ...string) replicated {
	described := assignedTopic(s.name("t"), replicas)
	described.Configs = newTopic("", 0, configs...).Configs
	return replicated{s.createTopicAs(described), s}
}

// reaches waits until the partition has this leader and in-sync set, and records its description.
func (r replicated) reaches(leader int32, inSync ...int32) {
	s := r.s
	for _, asked := range append([]int32{1}, inSync...) {
		c := s.dialBroker(asked)
		s.await("a leader and an in-sync set", func() bool {
			partition := send(c, 12, metadataRequest(r.name)).Topics[0].Partitions[0]
			return partition.Leader == leader && slices.Equal(slices.Sorted(slices.Values(partition.ISR)), inSync)
		})
	}
	if leader >= 0 {
		c := s.dialBroker(leader)
		s.await("the leader to serve", func() bool {
			return send(c, 7, listOffsetsRequest(r.at(0, earliest))).Topics[0].Partitions[0].ErrorCode == 0
		})
	}
	send(s.conn, 0, metadataRequest(r.name))
	send(s.conn, 12, metadataRequest(r.name))
	send(s.conn, 0, &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: 10,
		Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: r.name}}})
}

func (r replicated) write(broker int32, acks int16, record string) {
	request := produceRequest(r.topic, 0, newBatch(record).encode())
	request.Acks = acks
	send(r.s.dialBroker(broker), 12, request)
}

// shows waits until a broker's high watermark has reached end, and records what it serves.
func (r replicated) shows(broker int32, end int64) {
	c := r.s.dialBroker(broker)
	r.s.await("the high watermark", func() bool {
		return send(c, 12, fetchRequest(r.at(0, 0))).Topics[0].Partitions[0].HighWatermark >= end
	})
	send(c, 12, fetchRequest(r.at(0, 0)))
	send(c, 7, listOffsetsRequest(r.at(0, latest)))
}

func stopBroker(s *scenario, id int32) {
	s.must(s.cluster.StopBroker(id))
	s.await("a broker to leave", func() bool {
		return !slices.ContainsFunc(send(s.conn, 12, metadataRequest()).Brokers,
			func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id })
	})
}

func startBroker(s *scenario, id int32) {
	s.must(s.cluster.StartBroker(id))
	s.await("a broker to return", func() bool {
		return slices.ContainsFunc(send(s.conn, 12, metadataRequest()).Brokers,
			func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id })
	})
}

func TestBrokersThatDoNotLeadPointToTheLeader(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		r := replicate(s, []int32{2, 3})
		r.reaches(2, 2, 3)
		r.write(2, -1, "a")
		r.shows(3, 1)
		for _, id := range []int32{1, 3} {
			c := s.dialBroker(id)
			for _, version := range []int16{9, 10, 13} {
				send(c, version, produceRequest(r.topic, 0, newBatch("b").encode()))
			}
			for _, version := range []int16{10, 11, 16} {
				send(c, version, fetchRequest(r.at(0, 0)))
			}
			send(c, 7, listOffsetsRequest(r.at(0, latest)))
			send(c, 4, epochRequest(r.topic, 0, -1, 0))
			send(c, 2, deleteRecordsRequest(r.at(0, 0)))
		}
	})
}

func TestBrokersSendAConsumerToItsRack(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		r := replicate(s, []int32{2, 3})
		r.write(2, -1, "a")
		r.shows(3, 1)
		for _, rack := range []string{"rack-1", "rack-2", "rack-3"} {
			request := fetchRequest(r.at(0, 0))
			request.Rack = rack
			send(s.dialBroker(2), 12, request)
			send(s.dialBroker(3), 12, request)
		}
	})
}

func TestBrokersStopAndStart(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		r := replicate(s, []int32{2, 3, 1}, "min.insync.replicas=2")
		r.write(2, -1, "a")
		stopBroker(s, 2)
		r.reaches(3, 1, 3)
		r.write(3, -1, "b")
		r.shows(1, 2)
		send(s.conn, 2, electRequest(preferredElection, r.topic, 0))

		stopBroker(s, 3)
		r.reaches(1, 1)
		r.write(1, -1, "refused")
		r.write(1, 1, "hidden for now")
		r.shows(1, 2)

		startBroker(s, 2)
		r.reaches(1, 1, 2)
		r.shows(1, 3)
		startBroker(s, 3)
		r.reaches(1, 1, 2, 3)
		send(s.conn, 2, electRequest(preferredElection, r.topic, 0))
		r.reaches(2, 1, 2, 3)
		r.write(2, -1, "c")
		r.shows(2, 4)
	})
}

func TestBrokersLoseRecordsInAnUncleanElection(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		r := replicate(s, []int32{2, 3})
		r.write(2, -1, "kept")
		stopBroker(s, 3)
		r.reaches(2, 2)
		r.write(2, -1, "lost")
		stopBroker(s, 2)
		r.reaches(-1)
		send(s.conn, 2, electRequest(uncleanElection, r.topic, 0))

		startBroker(s, 3)
		r.reaches(-1)
		r.write(3, -1, "refused")
		send(s.conn, 2, electRequest(uncleanElection, r.topic, 0))
		r.reaches(3, 3)
		r.write(3, -1, "in its place")
		send(s.dialBroker(3), 4, epochRequest(r.topic, 0, -1, 0))

		startBroker(s, 2)
		r.reaches(3, 2, 3)
		r.shows(2, 2)
	})
}

func TestBrokersTakeOverAReassignedPartition(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		r := replicate(s, []int32{2, 1})
		r.write(2, -1, "a")
		stopBroker(s, 3)
		send(s.conn, 1, reassignRequest(r.topic, 0, []int32{3, 1}))
		send(s.conn, 0, listReassignmentsRequest(r.topic, 0))
		send(s.conn, 1, reassignRequest(r.topic, 0, nil))
		send(s.conn, 0, listReassignmentsRequest(r.topic, 0))

		send(s.conn, 1, reassignRequest(r.topic, 0, []int32{3, 1}))
		startBroker(s, 3)
		r.reaches(3, 1, 3)
		send(s.conn, 0, listReassignmentsRequest(r.topic, 0))
		r.shows(3, 1)
	})
}

func TestBrokersThatAreStoppedStillCount(t *testing.T) {
	compareThreeBrokers(t, func(s *scenario) {
		stopBroker(s, 3)
		send(s.conn, 2, &kmsg.DescribeClusterRequest{EndpointType: 1})
		send(s.conn, 2, &kmsg.DescribeClusterRequest{EndpointType: 1, IncludeFencedBrokers: true})
		for _, factor := range []int16{3, 4} {
			request := createTopicsRequest(sizedTopic(s.name("placed"), 1, factor))
			request.ValidateOnly = true
			send(s.conn, 4, request)
		}
		send(s.conn, 4, createTopicsRequest(assignedTopic(s.name("nowhere"), []int32{3})))

		r := replicate(s, []int32{3, 2}, "min.insync.replicas=2")
		r.reaches(2, 2)
		r.write(2, -1, "refused")
		startBroker(s, 3)
		r.reaches(2, 2, 3)
	})
}
