// Compaction, judged by the batches that survive.

package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// segmentAge is how much later a batch must be to start a new segment in a topic from newUncleaned.
const segmentAge = 60_000

// newUncleaned makes a topic that is not compacted yet, so that the cleaner finds it complete.
func newUncleaned(s *scenario, short string, configs ...string) topic {
	return s.createTopic(short, 1, append(configs, fmt.Sprint("segment.ms=", segmentAge))...)
}

// roller closes the segment that holds the batches before it, if each has a higher number.
func roller(number int64) *batch {
	return newBatch(fmt.Sprint("roller", number, "=x")).at(t0 + number*2*segmentAge)
}

func compactEagerly(s *scenario, t topic) {
	s.setConfigs(t, "cleanup.policy=compact", "min.cleanable.dirty.ratio=0")
}

func holdsOffset(s *scenario, t topic, offset int64) bool {
	return slices.ContainsFunc(s.readLog(t, 0), func(b fetchedBatch) bool {
		return slices.ContainsFunc(b.records, func(r fetchedRecord) bool { return r.offset == offset })
	})
}

// awaitRemoval waits for the cleaner. A log may be cleaned in parts, so pass the last offset to go.
func awaitRemoval(s *scenario, t topic, offset int64) {
	s.await(fmt.Sprint("the removal of offset ", offset), func() bool { return !holdsOffset(s, t, offset) })
}

// awaitCleaner returns once the cleaner has had the chance to take any log that was due.
func awaitCleaner(s *scenario) {
	for range 2 {
		witness := s.createTopicAs(newTopic(newPrefix()+"witness", 1, "cleanup.policy=compact", "segment.ms=1"))
		s.fill(witness, 0, newBatch("k=old", "k=new"), roller(1))
		awaitRemoval(s, witness, 0)
	}
}

func TestCompactionKeepsTheLastValueOfEachKey(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, codec := range allCodecs {
			topic := newUncleaned(s, fmt.Sprint(codec))
			withHeader := newBatch("a=1", "b=1", "c=1", "d=1").with(codec).at(t0+4, t0+2, t0+3, t0+9)
			withHeader.records[1].Headers = []kmsg.Header{{Key: "h", Value: []byte("v")}}
			s.fill(topic, 0, withHeader, newBatch("a=2", "d=2").with(codec), newBatch("keyless", "=empty key"),
				roller(1), newBatch("d=3", "a=3").with(codec), roller(2), newBatch("c=in the active segment"))
			compactEagerly(s, topic)
			awaitRemoval(s, topic, 6)
			s.observeLog(topic, 0)
		}
	})
}

func TestReadingAcrossCompactionGaps(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := newUncleaned(s, "t")
		s.fill(topic, 0, newBatch("a=1").at(t0), newBatch("a=2", "b=1", "a=3").at(t0+1, t0+2, t0+3),
			newBatch("a=4").at(t0+4), newBatch("a=5").at(t0+5), roller(1))
		compactEagerly(s, topic)
		awaitRemoval(s, topic, 4)
		for offset := range int64(7) {
			send(s.conn, 12, limited(1, 1, fetchRequest(topic.at(0, offset))))
			s.listOffset(topic.at(0, t0+offset))
		}
		s.listOffset(topic.at(0, earliest))
	})
}

func TestTombstonesTakeTwoPasses(t *testing.T) {
	compare(t, func(s *scenario) {
		fleeting, lasting := newUncleaned(s, "fleeting", "delete.retention.ms=1"), newUncleaned(s, "lasting")
		for _, topic := range []topic{fleeting, lasting} {
			s.fill(topic, 0, newBatch("a=1"), newBatch("a=", "b=1").at(t0+7, t0+3), newBatch("c=").with(codecGzip), roller(1))
			compactEagerly(s, topic)
			awaitRemoval(s, topic, 0)
		}
		awaitCleaner(s)
		for _, topic := range []topic{fleeting, lasting} {
			s.observeLog(topic, 0)
			s.fill(topic, 0, newBatch("d=1", "d=2"), roller(2))
			awaitRemoval(s, topic, 5)
			s.observeLog(topic, 0)
		}
	})
}

func TestCompactionKeepsAProducersLastBatch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer := newUncleaned(s, "t"), newProducerID(s)
		s.fill(topic, 0, newBatch("a=1", "b=1").from(producer, 2, 0), newBatch("a=2").from(producer, 2, 2),
			newBatch("a=3", "a=4").from(producer, 2, 3).with(codecLz4), newBatch("a=5"), roller(1))
		compactEagerly(s, topic)
		awaitRemoval(s, topic, 4)
		s.observeLog(topic, 0)
		s.produce(topic, 0, newBatch("a=2").from(producer, 2, 2))
		s.produce(topic, 0, newBatch("a=6").from(producer, 2, 5))
	})
}

func TestCompactionWaitsForTheMinimumLag(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := newUncleaned(s, "t", "min.compaction.lag.ms=3600000")
		const young = 55 // Of the 60 rollers that fit between t0 and now.
		s.fill(topic, 0, newBatch("a=1", "a=2"), roller(young), newBatch("a=3", "a=4"), roller(young+1))
		compactEagerly(s, topic)
		awaitRemoval(s, topic, 0)
		awaitCleaner(s)
		s.observeLog(topic, 0)
	})
}

func TestCompactionWaitsForTheDirtyRatioOrTheMaximumLag(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := newUncleaned(s, "t")
		s.fill(topic, 0, newBatch("a=1", "a=2", "big="+strings.Repeat("x", 1000)), roller(1))
		s.setConfigs(topic, "cleanup.policy=compact")
		awaitRemoval(s, topic, 0)
		s.fill(topic, 0, newBatch("a=3"), roller(2))
		awaitCleaner(s)
		s.observeLog(topic, 0)

		s.fill(topic, 0, newBatch("a=in the active segment"))
		s.setConfigs(topic, "max.compaction.lag.ms=1000")
		awaitRemoval(s, topic, 1)
		awaitCleaner(s)
		s.observeLog(topic, 0)
	})
}

func TestCompactionAfterDeleteRecords(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := newUncleaned(s, "t")
		s.fill(topic, 0, newBatch("a=1"), newBatch("b=1", "c=1", "d=1"), newBatch("d=2"), roller(1))
		send(s.conn, 2, deleteRecordsRequest(topic.at(0, 2)))
		compactEagerly(s, topic)
		awaitRemoval(s, topic, 3)
		s.observeLog(topic, 0)
	})
}

func TestTheMaximumLagRollsASegmentOnAppend(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "cleanup.policy=compact", "max.compaction.lag.ms=60000")
		s.fill(topic, 0, newBatch("a=1", "a=2"))
		awaitCleaner(s)
		s.observeLog(topic, 0)
		s.fill(topic, 0, roller(1))
		awaitRemoval(s, topic, 0)
		s.observeLog(topic, 0)
	})
}
