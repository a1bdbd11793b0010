// Produce: versions, acks, and the partitions that it may write to.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestProduceInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "cleanup.policy=compact")
		for version := range between(3, 13) {
			send(s.conn, version, produceRequest(topic, 0, newBatch(fmt.Sprint(version, "=a")).encode()))
			send(s.conn, version, produceRequest(topic, 0, newBatch("k=a", "keyless").encode()))
			send(s.conn, version, produceRequest(topic, 1, newBatch("k=a").encode()))
			send(s.conn, version, produceRequest(s.missingTopic(), 0, newBatch("k=a").encode()))
		}
		s.observeLog(topic, 0)
	})
}

// merged puts the topics of several requests into the first.
func merged(first *kmsg.ProduceRequest, others ...*kmsg.ProduceRequest) *kmsg.ProduceRequest {
	for _, other := range others {
		first.Topics = append(first.Topics, other.Topics...)
	}
	return first
}

func TestProduceTreatsPartitionsSeparately(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := s.createTopic("a", 3), s.createTopic("b", 1)
		good, corrupt := newBatch("x").encode(), withBadCRC(newBatch("x"))
		for _, version := range []int16{8, 13} {
			request := merged(produceRequest(a, 2, good), produceRequest(s.missingTopic(), 0, good), produceRequest(b, 0, good))
			request.Topics[0].Partitions = append(request.Topics[0].Partitions, []kmsg.ProduceRequestTopicPartition{
				{Partition: 1, Records: corrupt}, {Partition: -1, Records: good}, {Partition: 0, Records: good}}...)
			send(s.conn, version, request)
		}
		send(s.conn, 7, listOffsetsRequest(a.at(0, latest), a.at(1, latest), a.at(2, latest), b.at(0, latest)))
	})
}

func TestProduceToAPartitionNamedTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		request := produceRequest(topic, 0, newBatch("first").encode())
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			kmsg.ProduceRequestTopicPartition{Records: newBatch("second").encode()})
		send(s.conn, 9, request)
		s.observeLog(topic, 0)
	})
}

func TestProduceToATopicNamedTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		send(s.conn, 9, merged(produceRequest(topic, 0, newBatch("a").encode()), produceRequest(topic, 1, newBatch("b").encode())))
	})
}

func TestProduceOfNothing(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		request := produceRequest(topic, 0, []byte{})
		send(s.dial(), 9, request)
		request.Topics[0].Partitions = nil
		send(s.dial(), 9, request)
		request.Topics = nil
		send(s.dial(), 9, request)
	})
}

func TestProduceOfNullRecords(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		start(s.dial(), 9, produceRequest(topic, 0, nil)).waitBriefly()
		s.observeLog(topic, 0)
	})
}

func TestProduceToTopicsThatTakeNoRecords(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, name := range []string{"__consumer_offsets", "__transaction_state", "__cluster_metadata", "", s.name("a b")} {
			s.produce(topic{name: name}, 0, newBatch("k=v"))
		}
		send(s.conn, 13, produceRequest(topic{}, 0, newBatch("a").encode()))
	})
}

func withAcks(acks int16, request *kmsg.ProduceRequest) *kmsg.ProduceRequest {
	request.Acks = acks
	return request
}

func TestProduceAcks(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, acks := range []int16{1, -1, 2, -2} {
			send(s.conn, 9, withAcks(acks, merged(produceRequest(topic, 0, newBatch("a").encode()),
				produceRequest(s.missingTopic(), 0, newBatch("a").encode()))))
		}
		silent := start(s.conn, 9, withAcks(0, produceRequest(topic, 0, newBatch("unacknowledged").encode())))
		s.produce(topic, 0, newBatch("b"))
		silent.wait()
		for _, timeout := range []int32{0, -1} {
			request := produceRequest(topic, 0, newBatch("hasty").encode())
			request.TimeoutMillis = timeout
			send(s.conn, 9, request)
		}
		s.observeLog(topic, 0)
	})
}

func TestProduceWithoutAcksClosesOnAnError(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		send(s.dial(), 9, withAcks(0, produceRequest(topic, 0, withBadCRC(newBatch("a")))))
		send(s.dial(), 9, withAcks(0, merged(produceRequest(topic, 0, newBatch("kept").encode()),
			produceRequest(s.missingTopic(), 0, newBatch("a").encode()))))
		s.await("the good partition's record", func() bool { return s.listOffset(topic.at(0, latest)) > 0 })
		s.observeLog(topic, 0)
	})
}

func TestMinInSyncReplicasIsCappedByTheReplicaCount(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "min.insync.replicas=2")
		s.produce(topic, 0, newBatch("a"))
		s.observeLog(topic, 0)
	})
}

func TestProduceWithFlushing(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "flush.messages=1")
		first := start(s.conn, 9, produceRequest(topic, 0, newBatch("a").encode()))
		s.produce(topic, 0, newBatch("b"))
		first.wait()
		s.observeLog(topic, 0)
	})
}
