// The requests that describe the cluster: brokers, partitions, disks and the quorum.

package compare

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestDescribeCluster(t *testing.T) {
	compare(t, func(s *scenario) {
		send(s.conn, 12, metadataRequest())
		for version := range between(0, 2) {
			request := kmsg.NewPtrDescribeClusterRequest()
			send(s.conn, version, request)
			request.IncludeClusterAuthorizedOperations, request.IncludeFencedBrokers = true, true
			send(s.conn, version, request)
		}
		for _, endpointType := range []int8{0, 2, 3} {
			send(s.conn, 2, &kmsg.DescribeClusterRequest{EndpointType: endpointType})
		}
	})
}

func describePartitionsRequest(limit int32, names ...string) *kmsg.DescribeTopicPartitionsRequest {
	request := &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: limit}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.DescribeTopicPartitionsRequestTopic{Topic: name})
	}
	return request
}

func TestDescribeTopicPartitions(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := s.createTopic("a", 2), s.createTopic("b", 1)
		send(s.conn, 0, describePartitionsRequest(100,
			b.name, s.name("missing"), a.name, s.name("a b"), "__consumer_offsets", a.name))
		for _, limit := range []int32{-1, 0, 1} {
			send(s.conn, 0, describePartitionsRequest(limit, a.name, b.name))
		}
	})
}

func TestDescribeTopicPartitionsInPages(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b, c := s.createTopic("a", 3), s.createTopic("b", 1), s.createTopic("c", 2)
		request := describePartitionsRequest(2, c.name, a.name, s.name("between"), b.name)
		for range 6 {
			next := send(s.conn, 0, request).NextCursor
			if next == nil {
				break
			}
			request.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: next.Topic, Partition: next.Partition}
		}
		for _, cursor := range []kmsg.DescribeTopicPartitionsRequestCursor{
			{Topic: a.name, Partition: -1}, {Topic: a.name, Partition: 3}, {Topic: a.name, Partition: 9},
			{Topic: s.name("not-listed")}, {Topic: s.name("between")},
		} {
			request.Cursor = &cursor
			send(s.conn, 0, request)
		}
	})
}

func TestDescribeTopicPartitionsOfAllTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		s.createTopic("a", 1)
		b := s.createTopic("b", 3)
		s.createTopic("c", 2)
		request := describePartitionsRequest(3)
		request.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: b.name, Partition: 1}
		send(s.conn, 0, request)
		request.Cursor.Topic = s.name("ab")
		request.ResponsePartitionLimit = 2
		send(s.conn, 0, request)
	})
}

func TestDescribeLogDirs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		s.fill(topic, 0, newBatch("a", "b"), newBatch("c"))
		for version := range between(1, 5) {
			send(s.conn, version, &kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{
				{Topic: topic.name, Partitions: []int32{0, 1, 1, 7}}, {Topic: s.name("missing"), Partitions: []int32{0}}}})
		}
		send(s.conn, 5, &kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{}})
		send(s.conn, 5, &kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{{Topic: topic.name}}})

		// The sizes of the internal topics depend on other scenarios.
		var logDir kmsg.DescribeLogDirsResponseDir
		s.quietly(func() { logDir = send(s.conn, 5, &kmsg.DescribeLogDirsRequest{}).Dirs[0] })
		logDir.Topics = slices.DeleteFunc(logDir.Topics, func(t kmsg.DescribeLogDirsResponseDirTopic) bool {
			return t.Topic != topic.name
		})
		s.observe("LogDir", logDir)
	})
}

func describeQuorumRequest(name string, partitions ...int32) *kmsg.DescribeQuorumRequest {
	described := kmsg.DescribeQuorumRequestTopic{Topic: name}
	for _, partition := range partitions {
		described.Partitions = append(described.Partitions, kmsg.DescribeQuorumRequestTopicPartition{Partition: partition})
	}
	return &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{described}}
}

func TestDescribeQuorum(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 2) {
			send(s.conn, version, describeQuorumRequest("__cluster_metadata", 0))
			send(s.conn, version, describeQuorumRequest("__cluster_metadata", 1))
		}
		send(s.conn, 2, describeQuorumRequest("__cluster_metadata", 0, 0))
		send(s.conn, 2, describeQuorumRequest(s.name("t"), 0))
		send(s.conn, 2, &kmsg.DescribeQuorumRequest{})
	})
}
