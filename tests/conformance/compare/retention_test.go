// Rolling and retention, judged by the records that survive.

package compare

import (
	"fmt"
	"slices"
	"testing"
)

// With this setting, two batches of 100 bytes fill a segment.
const twoBatchSegments = "internal.segment.bytes=250"

// timedBatch is 100 bytes long.
func timedBatch(timestamp int64) *batch { return batchOfSize(100).at(timestamp) }

func awaitLogStart(s *scenario, t topic, offset int64) {
	s.await(fmt.Sprint("a log start of ", offset), func() bool { return s.listOffset(t.at(0, earliest)) >= offset })
}

// awaitRetention returns once retention has looked at every topic since the call: one round may be
// under way, so it lets two topics expire in turn.
func awaitRetention(s *scenario) {
	for range 2 {
		witness := s.createTopicAs(newTopic(newPrefix()+"witness", 1, "retention.ms=1"))
		s.fill(witness, 0, newBatch("expired"))
		awaitLogStart(s, witness, 1)
	}
}

// segmentStarts finds where segments begin. It keeps less and less by size, and as retention deletes
// whole segments, each new log start is the base offset of one.
func segmentStarts(s *scenario, t topic) (starts []int64) {
	var sizes []int // Of the batches at each offset from 0.
	s.quietly(func() {
		for offset := range s.listOffset(t.at(0, latest)) {
			reply := send(s.conn, 12, limited(1, 1, fetchRequest(t.at(0, offset))))
			sizes = append(sizes, len(reply.Topics[0].Partitions[0].RecordBatches))
		}
	})
	for first := 1; first < len(sizes); first++ {
		kept := 0
		for _, size := range sizes[first:] {
			kept += size
		}
		s.setConfigs(t, fmt.Sprint("retention.bytes=", kept))
		awaitRetention(s)
		s.quietly(func() { starts = append(starts, s.listOffset(t.at(0, earliest))) })
	}
	return slices.Compact(starts)
}

func TestRetentionByTimeStopsAtTheFirstYoungSegment(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, twoBatchSegments)
		young := t0 + 2*hourMillis - 60_000
		for _, timestamp := range []int64{t0, t0 + 1, t0 + 2, t0 + 3, young, t0, t0, t0, t0} {
			s.fill(topic, 0, timedBatch(timestamp))
		}
		s.setConfigs(topic, "retention.ms=3600000")
		awaitRetention(s)
		s.observeLog(topic, 0)
		s.fetch(topic.at(0, 3))
		s.listOffset(topic.at(0, t0))
	})
}

func TestRetentionDeletesTheActiveSegmentToo(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, limit := range []string{"retention.ms=1000", "retention.bytes=0"} {
			topic := s.createTopic(limit[:12], 1, limit)
			s.fill(topic, 0, newBatch("a", "b"))
			awaitLogStart(s, topic, 2)
			s.observeLog(topic, 0)
			s.fetch(topic.at(0, 2))
			s.listOffset(topic.at(0, 0))
			s.listOffset(topic.at(0, largestTimestamp))
			s.setConfigs(topic, "retention.ms=-1", "retention.bytes=-1")
			s.produce(topic, 0, newBatch("c"))
			s.observeLog(topic, 0)
		}
	})
}

func TestRetentionBySizeKeepsAtLeastTheLimit(t *testing.T) {
	compare(t, func(s *scenario) {
		var topics []topic
		for _, limit := range []int{1, 299, 300, 301, 700} {
			topic := s.createTopic(fmt.Sprint(limit), 1, twoBatchSegments, fmt.Sprint("retention.bytes=", limit))
			for range 7 {
				s.fill(topic, 0, timedBatch(t0))
			}
			topics = append(topics, topic)
		}
		awaitRetention(s)
		for _, topic := range topics {
			s.listOffset(topic.at(0, earliest))
		}
	})
}

func TestRetentionSparesWhatItShould(t *testing.T) {
	compare(t, func(s *scenario) {
		compacted := s.createTopic("compacted", 1, "cleanup.policy=compact", "retention.ms=1", "retention.bytes=1")
		noPolicy := s.createTopic("no-policy", 1, "cleanup.policy=", "retention.ms=1")
		forever := s.createTopic("forever", 1, "retention.ms=-1")
		untimed := s.createTopic("untimed", 1, "retention.ms=3600000")
		stamped := s.createTopic("stamped", 1, "retention.ms=3600000", "message.timestamp.type=LogAppendTime")
		both := s.createTopic("both", 1, "cleanup.policy=compact,delete", "retention.ms=1")
		for _, topic := range []topic{compacted, noPolicy, forever, stamped, both} {
			s.fill(topic, 0, newBatch("k=old").at(1000))
		}
		s.fill(untimed, 0, newBatch("k=untimed").at(-1))
		awaitRetention(s)
		awaitLogStart(s, both, 1)
		for _, topic := range []topic{compacted, noPolicy, forever, untimed, stamped, both} {
			s.listOffset(topic.at(0, earliest))
		}
	})
}

func TestSegmentsRollBySize(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "internal.segment.bytes=300")
		for _, size := range []int{100, 200, 100, 201, 300} {
			s.fill(topic, 0, batchOfSize(size))
		}
		s.observe("SegmentStarts", segmentStarts(s, topic))
	})
}

func TestSegmentsRollByTheAgeOfTheirRecords(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "segment.ms=60000")
		for _, age := range []int64{0, 60_000, 60_001, 0, 120_002} {
			s.fill(topic, 0, timedBatch(t0+age))
		}
		s.observe("SegmentStarts", segmentStarts(s, topic))
	})
}

func TestSegmentsRollWhenAnIndexIsFull(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "segment.index.bytes=36", "index.interval.bytes=1")
		for i := range int64(7) {
			s.fill(topic, 0, timedBatch(t0+i))
		}
		s.observe("SegmentStarts", segmentStarts(s, topic))
	})
}
