// CreateTopics and CreatePartitions.

package compare

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// assignedTopic describes a topic by the replicas of each partition.
func assignedTopic(name string, replicas ...[]int32) kmsg.CreateTopicsRequestTopic {
	described := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
	for i, brokers := range replicas {
		described.ReplicaAssignment = append(described.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(i), Replicas: brokers})
	}
	return described
}

func sizedTopic(name string, partitions int32, replicas int16) kmsg.CreateTopicsRequestTopic {
	return kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: replicas}
}

func TestCreateTopicsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		existing := s.createTopic("existing", 1)
		for version := range between(2, 7) {
			name := s.name(fmt.Sprint("v", version))
			send(s.conn, version, createTopicsRequest(
				newTopic(name, 2, "retention.ms=3600000", "cleanup.policy=compact,delete"),
				newTopic(existing.name, 1), newTopic(s.name("a b"), 1)))
			s.awaitTopic(name, 2)
			send(s.conn, 12, metadataRequest(name))
		}
	})
}

func TestCreateTopicsWithDefaults(t *testing.T) {
	compare(t, func(s *scenario) {
		send(s.conn, 7, createTopicsRequest(sizedTopic(s.name("both"), -1, -1)))
		for version := range between(2, 4) {
			send(s.conn, version, createTopicsRequest(
				sizedTopic(s.name(fmt.Sprint("partitions", version)), -1, 1),
				sizedTopic(s.name(fmt.Sprint("replicas", version)), 2, -1)))
		}
		send(s.conn, 7, createTopicsRequest())
	})
}

func TestCreateTopicsChecksNames(t *testing.T) {
	compare(t, func(s *scenario) {
		s.createTopic("a.b_c", 1)
		for _, name := range append(badTopicNames(s), s.name("a_b.c"), "__cluster_metadata", "__consumer_offsets") {
			send(s.conn, 7, createTopicsRequest(newTopic(name, 1)))
		}
		for _, name := range []string{longName(s, 249), s.name("A.b_c"), s.name("..."), "__" + s.name("x")} {
			send(s.conn, 4, createTopicsRequest(newTopic(name, 1)))
			s.produce(s.awaitTopic(name, 1), 0, newBatch("a"))
		}
	})
}

func TestCreateTopicsRefusesANameGivenTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		twice := newTopic(s.name("twice"), 1)
		send(s.conn, 4, createTopicsRequest(twice, newTopic(s.name("once"), 1), twice))
		send(s.conn, 7, createTopicsRequest(twice, twice, twice))
		s.awaitTopic(s.name("once"), 1)
		send(s.conn, 12, metadataRequest(twice.Topic))
	})
}

func TestCreateTopicsChecksCounts(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, size := range [][2]int{{0, 1}, {-2, 1}, {1, 0}, {1, -2}, {1, 2}, {0, 0}, {0, 2}, {10001, 1}, {math.MaxInt32, 1}} {
			send(s.conn, 7, createTopicsRequest(sizedTopic(s.name("t"), int32(size[0]), int16(size[1]))))
		}
		send(s.conn, 4, createTopicsRequest(newTopic(s.name("a"), 6000), newTopic(s.name("b"), 6000)))
	})
}

func TestCreateTopicsReportsTheFirstOfSeveralFaults(t *testing.T) {
	compare(t, func(s *scenario) {
		existing := s.createTopic("existing", 1)
		for _, name := range []string{s.name("a b"), existing.name, s.name("new")} {
			send(s.conn, 7, createTopicsRequest(newTopic(name, 0, "retention.ms=soon")))
			send(s.conn, 7, createTopicsRequest(newTopic(name, 0, "retention.ms")))
		}
	})
}

func TestCreateTopicsWithAssignments(t *testing.T) {
	compare(t, func(s *scenario) {
		name := s.name("t")
		changed := func(change func(*kmsg.CreateTopicsRequestTopic)) kmsg.CreateTopicsRequestTopic {
			described := assignedTopic(name, []int32{1}, []int32{1})
			change(&described)
			return described
		}
		for _, described := range []kmsg.CreateTopicsRequestTopic{
			assignedTopic(name, []int32{}),
			assignedTopic(name, []int32{2}),
			assignedTopic(name, []int32{-1}),
			assignedTopic(name, []int32{1, 1}),
			assignedTopic(name, []int32{1}, []int32{1, 2}),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { d.NumPartitions = 2 }),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { d.ReplicationFactor = 1 }),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { d.ReplicaAssignment[1].Partition = 0 }),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { d.ReplicaAssignment[1].Partition = 2 }),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { d.ReplicaAssignment[0].Partition = -1 }),
			changed(func(d *kmsg.CreateTopicsRequestTopic) { slices.Reverse(d.ReplicaAssignment) }),
		} {
			send(s.conn, 7, createTopicsRequest(described))
		}
		s.awaitTopic(name, 2)
		send(s.conn, 12, metadataRequest(name))
	})
}

func TestCreateTopicsOnlyValidates(t *testing.T) {
	compare(t, func(s *scenario) {
		existing := s.createTopic("existing", 1)
		request := createTopicsRequest(newTopic(s.name("t"), 3, "retention.ms=1"), newTopic(existing.name, 1),
			newTopic(s.name("bad"), 1, "retention.ms=soon"), sizedTopic(s.name("wide"), 1, 2))
		request.ValidateOnly = true
		send(s.conn, 7, request)
		s.createTopic("later", 1)
		send(s.conn, 12, metadataRequest(s.name("t")))
	})
}

func createPartitionsRequest(name string, count int32, replicas ...[]int32) *kmsg.CreatePartitionsRequest {
	grown := kmsg.CreatePartitionsRequestTopic{Topic: name, Count: count}
	for _, brokers := range replicas {
		grown.Assignment = append(grown.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: brokers})
	}
	return &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{grown}, TimeoutMillis: requestTimeoutMillis}
}

func TestCreatePartitionsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("old"))
		for version := range between(0, 3) {
			count := int32(version) + 2
			send(s.conn, version, createPartitionsRequest(topic.name, count))
			send(s.conn, version, createPartitionsRequest(topic.name, count))
			s.awaitTopic(topic.name, count)
			s.produce(topic, count-1, newBatch("new"))
		}
		send(s.conn, 12, metadataRequest(topic.name))
		s.observeLog(topic, 0)
	})
}

func TestCreatePartitionsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for _, count := range []int32{-1, 0, 1} {
			send(s.conn, 3, createPartitionsRequest(topic.name, count))
		}
		send(s.conn, 3, createPartitionsRequest(s.name("missing"), 3))
		send(s.conn, 3, createPartitionsRequest(s.name("a b"), 3))
		twice := createPartitionsRequest(topic.name, 3)
		twice.Topics = append(twice.Topics, twice.Topics[0])
		send(s.conn, 3, twice)
		trial := createPartitionsRequest(topic.name, 3)
		trial.ValidateOnly = true
		send(s.conn, 3, trial)
		s.createTopic("later", 1)
		send(s.conn, 12, metadataRequest(topic.name))
	})
}

func TestCreatePartitionsWithAssignments(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		none := createPartitionsRequest(topic.name, 2)
		none.Topics[0].Assignment = []kmsg.CreatePartitionsRequestTopicAssignment{}
		send(s.conn, 3, none)
		for _, replicas := range [][][]int32{{{1}}, {{1}, {1}, {1}}, {{1}, {2}}, {{1}, {}}, {{1}, {1, 1}}, {{1}, {1}}} {
			send(s.conn, 3, createPartitionsRequest(topic.name, 3, replicas...))
		}
		s.awaitTopic(topic.name, 3)
		send(s.conn, 12, metadataRequest(topic.name))
	})
}
