// DeleteRecords, and reading around the log start.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func deleteRecordsRequest(positions ...position) *kmsg.DeleteRecordsRequest {
	request := &kmsg.DeleteRecordsRequest{TimeoutMillis: requestTimeoutMillis}
	for i, p := range positions {
		if i == 0 || p.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.DeleteRecordsRequestTopic{Topic: p.topic.name})
		}
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: p.partition, Offset: p.offset})
	}
	return request
}

func TestDeleteRecordsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a", "b", "c", "d"))
		for version := range between(0, 2) {
			send(s.conn, version, deleteRecordsRequest(topic.at(0, int64(version)+1), topic.at(1, 0), topic.at(2, 0), s.missingTopic().at(0, 0)))
		}
	})
}

func TestDeleteRecordsOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a", "b"), newBatch("c", "d"))
		for _, offset := range []int64{5, -2, 0, 3, 1, -1, 4} {
			send(s.conn, 2, deleteRecordsRequest(topic.at(0, offset)))
		}
		s.observeLog(topic, 0)
		s.produce(topic, 0, newBatch("e"))
		s.observeLog(topic, 0)
		send(s.conn, 2, deleteRecordsRequest())
	})
}

func TestDeleteRecordsNeedsTheDeletePolicy(t *testing.T) {
	compare(t, func(s *scenario) {
		for i, policy := range []string{"compact", "compact,delete", ""} {
			topic := s.createTopic(fmt.Sprint(i), 1, "cleanup.policy="+policy)
			s.fill(topic, 0, newBatch("k=a"))
			send(s.conn, 2, deleteRecordsRequest(topic.at(0, 5)))
			send(s.conn, 2, deleteRecordsRequest(topic.at(0, 1)))
		}
		send(s.conn, 2, deleteRecordsRequest(topic{name: "__consumer_offsets"}.at(0, 0)))
	})
}

func TestALogThatStartsInsideABatch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a").at(t0+50), newBatch("b", "c", "d").at(t0+1, t0+2, t0+3))
		send(s.conn, 2, deleteRecordsRequest(topic.at(0, 2)))
		for offset := range int64(3) {
			s.fetch(topic.at(0, offset))
		}
		for _, timestamp := range []int64{earliest, earliestLocal, 0, t0 + 3, t0 + 50} {
			send(s.conn, 11, listOffsetsRequest(topic.at(0, timestamp)))
		}
		send(s.conn, 4, epochRequest(topic, 0, -1, 0))
		s.produce(topic, 0, newBatch("e"))
		offer(s, "bad CRC", topic, withBadCRC(newBatch("f")))
	})
}
