// Fetch without sessions: offsets, limits and errors.

package compare

import (
	"fmt"
	"math"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestFetchInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		s.fill(topic, 0, newBatch("a", "b"), newBatch("k=c").with(codecGzip))
		for version := range between(4, 18) {
			request := fetchRequest(topic.at(1, 0), topic.at(0, 1), topic.at(2, 5), topic.at(3, 0))
			send(s.conn, version, request)
			request.IsolationLevel = 1
			send(s.conn, version, request)
			send(s.conn, version, fetchRequest(s.missingTopic().at(0, 0)))
		}
	})
}

func TestFetchOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a", "b", "c"), newBatch("d"))
		for _, offset := range []int64{math.MinInt64, -2, -1, 0, 2, 3, 4, 5, math.MaxInt64} {
			s.fetch(topic.at(0, offset))
		}
		s.fetch(topic.at(-1, 0))
	})
}

func TestFetchFindsEveryOffsetThroughTheIndex(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "index.interval.bytes=200", "internal.segment.bytes=1000")
		for i := range 30 {
			s.fill(topic, 0, newBatch(fmt.Sprint(i), "x"))
		}
		for offset := range int64(61) {
			send(s.conn, 12, limited(plentyOfBytes, 1, fetchRequest(topic.at(0, offset))))
		}
	})
}

func limited(total, perPartition int32, request *kmsg.FetchRequest) *kmsg.FetchRequest {
	request.MaxBytes = total
	for _, topic := range request.Topics {
		for i := range topic.Partitions {
			topic.Partitions[i].PartitionMaxBytes = perPartition
		}
	}
	return request
}

func TestFetchByteLimits(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := s.createTopic("a", 3), s.createTopic("b", 1)
		for _, p := range []position{a.at(1, 0), a.at(2, 0), b.at(0, 0)} {
			s.fill(p.topic, p.partition, batchOfSize(100), batchOfSize(100), batchOfSize(100))
		}
		for _, limits := range [][2]int32{
			{0, 0}, {1, 1000}, {1000, 1}, {1000, 99}, {1000, 100}, {1000, 199}, {1000, 200},
			{300, 1000}, {399, 1000}, {400, 1000}, {400, 200}, {-1, 1000},
		} {
			send(s.conn, 12, limited(limits[0], limits[1], fetchRequest(a.at(0, 0), a.at(2, 0), a.at(1, 0), b.at(0, 0))))
		}
		send(s.conn, 12, limited(1, 1000, fetchRequest(b.at(0, 0), a.at(1, 0))))
	})
}

func TestFetchOfLargeSlices(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		s.fill(topic, 0, batchOfSize(900_000), batchOfSize(900_000))
		s.fill(topic, 1, newBatch("small"))
		s.fill(topic, 2, batchOfSize(70_000))
		for _, version := range []int16{4, 12} {
			send(s.conn, version, fetchRequest(topic.at(0, 0), topic.at(1, 0), topic.at(2, 0)))
		}
	})
}

func TestFetchOfNothingAndOfRepeats(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := s.createTopic("a", 2), s.createTopic("b", 1)
		s.fill(a, 0, newBatch("first"), newBatch("second"))
		send(s.conn, 12, longPoll(fetchRequest()))
		request := longPoll(fetchRequest(a.at(0, 0)))
		request.Topics[0].Partitions = nil
		send(s.conn, 12, request)
		send(s.conn, 12, fetchRequest(a.at(0, 0), b.at(0, 0), a.at(1, 0)))
	})
}

func TestFetchOfAPartitionNamedTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("first"), newBatch("second"))
		send(s.conn, 12, fetchRequest(topic.at(0, 0), topic.at(1, 0), topic.at(0, 1)))
	})
}

func TestFetchOfZstd(t *testing.T) {
	compare(t, func(s *scenario) {
		produced, configured := s.createTopic("produced", 1), s.createTopic("configured", 1, "compression.type=zstd")
		s.fill(produced, 0, newBatch("a").with(codecZstd))
		s.fill(configured, 0, newBatch("a"))
		for version := range between(9, 10) {
			send(s.conn, version, fetchRequest(produced.at(0, 0), configured.at(0, 0)))
		}
	})
}

func TestFetchChecksLeaderEpochs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a", "b"))
		for _, version := range []int16{9, 12, 16} {
			for _, epoch := range []int32{-2, 0, 1} {
				request := fetchRequest(topic.at(0, 0))
				request.Topics[0].Partitions[0].CurrentLeaderEpoch = epoch
				send(s.conn, version, request)
			}
		}
	})
}

func TestFetchDetectsDivergence(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a", "b"))
		for _, epoch := range []int32{0, 1} {
			for _, from := range []position{topic.at(0, 1), topic.at(0, 2), topic.at(0, 3), topic.at(0, -1), topic.at(1, 1)} {
				request := fetchRequest(from)
				request.Topics[0].Partitions[0].LastFetchedEpoch = epoch
				send(s.conn, 12, request)
			}
		}
	})
}

func TestFetchWithSenselessFields(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a"))
		s.as("negative limit", func() { send(s.dial(), 12, limited(1000, -1, fetchRequest(topic.at(0, 0)))) })
		s.as("isolation level 2", func() {
			fetch, list := fetchRequest(topic.at(0, 0)), listOffsetsRequest(topic.at(0, latest))
			fetch.IsolationLevel, list.IsolationLevel = 2, 2
			send(s.dial(), 12, fetch)
			send(s.dial(), 7, list)
		})
	})
}

func TestFetchWithOddFields(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.fill(topic, 0, newBatch("a"))
		const debuggingConsumer = -2
		for _, change := range []func(*kmsg.FetchRequest){
			func(r *kmsg.FetchRequest) { r.ReplicaID = debuggingConsumer },
			func(r *kmsg.FetchRequest) { r.ReplicaID = 2 },
			func(r *kmsg.FetchRequest) { r.Rack = "elsewhere" },
			func(r *kmsg.FetchRequest) { r.ClusterID = new("another") },
			func(r *kmsg.FetchRequest) { r.MaxWaitMillis, r.MinBytes = -1, 1000 },
		} {
			request := fetchRequest(topic.at(0, 0))
			change(request)
			send(s.dial(), 12, request)
		}
	})
}
