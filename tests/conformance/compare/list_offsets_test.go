// ListOffsets and OffsetForLeaderEpoch.

package compare

import (
	"fmt"
	"math"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// The other special timestamps of ListOffsets.
const (
	largestTimestamp      = -3
	earliestLocal         = -4
	latestTiered          = -5
	earliestPendingUpload = -6
)

func TestListOffsetsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a", "b", "c").at(t0, t0+20, t0+10))
		for version := range between(1, 11) {
			for _, timestamp := range []int64{latest, earliest, largestTimestamp, earliestLocal, latestTiered,
				earliestPendingUpload, -7, t0 + 5, t0 + 21} {
				send(s.conn, version, listOffsetsRequest(topic.at(0, timestamp), topic.at(1, timestamp),
					topic.at(2, timestamp), s.missingTopic().at(0, timestamp)))
			}
		}
	})
}

func TestListOffsetsByTime(t *testing.T) {
	compare(t, func(s *scenario) {
		for i, codec := range allCodecs {
			topic := s.createTopic(fmt.Sprint(codec), 1, "index.interval.bytes=1", fmt.Sprint("internal.segment.bytes=", 200+200*i))
			for _, times := range [][]int64{{10, 30, 20}, {15, 15, 15}, {40, 40, 50}, {5, 70, 70}, {60, 70, 65}} {
				s.fill(topic, 0, newBatch("a", "b", "c").at(t0+times[0], t0+times[1], t0+times[2]).with(codec))
			}
			for _, timestamp := range []int64{0, t0 + 10, t0 + 11, t0 + 31, t0 + 41, t0 + 51, t0 + 70, t0 + 71, math.MaxInt64, largestTimestamp} {
				s.listOffset(topic.at(0, timestamp))
			}
		}
	})
}

func TestListOffsetsAmongRecordsWithoutTimestamps(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, timestamp := range []int64{-1, t0} {
			s.fill(topic, 0, newBatch("a", "b").at(-1, timestamp))
			s.listOffset(topic.at(0, 0))
			s.listOffset(topic.at(0, largestTimestamp))
		}
	})
}

func TestListOffsetsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, missing := s.createTopic("t", 2), s.missingTopic()
		send(s.conn, 7, listOffsetsRequest(topic.at(0, latest), topic.at(1, latest), topic.at(0, earliest)))
		send(s.conn, 7, listOffsetsRequest(topic.at(0, latest), missing.at(0, latest), missing.at(0, latest), topic.at(0, latest)))
		send(s.conn, 7, listOffsetsRequest(topic.at(-1, latest)))
		send(s.conn, 7, listOffsetsRequest())
		for _, epoch := range []int32{-2, 0, 1} {
			request := listOffsetsRequest(topic.at(0, latest))
			request.Topics[0].Partitions[0].CurrentLeaderEpoch = epoch
			send(s.conn, 7, request)
		}
		request := listOffsetsRequest(topic.at(0, latest))
		for _, request.ReplicaID = range []int32{-2, 0, -1} {
			send(s.conn, 7, request)
		}
		request.IsolationLevel = 1
		send(s.conn, 7, request)
	})
}

func epochRequest(t topic, partition, current, asked int32) *kmsg.OffsetForLeaderEpochRequest {
	return &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1, Topics: []kmsg.OffsetForLeaderEpochRequestTopic{{
		Topic: t.name, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{
			{Partition: partition, CurrentLeaderEpoch: current, LeaderEpoch: asked}}}}}
}

func TestOffsetForLeaderEpoch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a", "b"))
		for version := range between(2, 4) {
			for partition := range int32(3) {
				send(s.conn, version, epochRequest(topic, partition, -1, 0))
			}
			send(s.conn, version, epochRequest(s.missingTopic(), 0, -1, 0))
		}
		for _, epochs := range [][2]int32{{0, 0}, {1, 0}, {-2, 0}, {-1, -1}, {-1, 1}} {
			send(s.conn, 4, epochRequest(topic, 0, epochs[0], epochs[1]))
		}
		twice := epochRequest(topic, 0, -1, 0)
		twice.Topics[0].Partitions = append(twice.Topics[0].Partitions, twice.Topics[0].Partitions[0])
		send(s.conn, 4, twice)
	})
}
