// Requests that commit, fetch and delete the offsets of groups.

package compare

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// groupCommitRequest commits as an outsider.
func groupCommitRequest(group string, positions ...position) *kmsg.OffsetCommitRequest {
	request := &kmsg.OffsetCommitRequest{Group: group, Generation: -1, RetentionTimeMillis: -1}
	for i, p := range positions {
		if i == 0 || p.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{Topic: p.topic.name, TopicID: p.topic.id})
		}
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions,
			kmsg.OffsetCommitRequestTopicPartition{Partition: p.partition, Offset: p.offset, LeaderEpoch: -1, Timestamp: -1})
	}
	return request
}

// groupOffsetsRequest serves every version. Without positions it asks for all offsets.
func groupOffsetsRequest(group string, positions ...position) *kmsg.OffsetFetchRequest {
	request := &kmsg.OffsetFetchRequest{Group: group}
	batched := kmsg.OffsetFetchRequestGroup{Group: group, MemberEpoch: -1}
	for _, p := range positions {
		partitions := []int32{p.partition}
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: p.topic.name, Partitions: partitions})
		batched.Topics = append(batched.Topics,
			kmsg.OffsetFetchRequestGroupTopic{Topic: p.topic.name, TopicID: p.topic.id, Partitions: partitions})
	}
	request.Groups = append(request.Groups, batched)
	return request
}

// groupOffsets fetches all offsets of a group, records the reply and counts their topics.
func (s *scenario) groupOffsets(group string) (topics int) {
	return len(send(s.conn, 9, groupOffsetsRequest(group)).Groups[0].Topics)
}

func deleteGroupOffsetsRequest(group string, positions ...position) *kmsg.OffsetDeleteRequest {
	request := &kmsg.OffsetDeleteRequest{Group: group}
	for i, p := range positions {
		if i == 0 || p.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.OffsetDeleteRequestTopic{Topic: p.topic.name})
		}
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions, kmsg.OffsetDeleteRequestTopicPartition{Partition: p.partition})
	}
	return request
}
