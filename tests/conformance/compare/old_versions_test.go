// The request versions that Kafka 4 dropped: klamm's dev profile against Kafka 3.9.

package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/harness"
)

var kafka3 = newSetup(harness.Options{Release: harness.Kafka39, Profile: "dev"})

func compareWithKafka3(t *testing.T, body func(*scenario)) {
	t.Helper()
	compare(t, body, on(kafka3), slow)
}

// formatOf gives the message format that a version of Produce carries.
func formatOf(produceVersion int16) int8 { return int8(produceVersion / 2) }

func TestOldProduceIsConvertedUp(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		for version := range between(0, 2) {
			topic := s.createTopic(fmt.Sprint("v", version), 1, "retention.ms=-1")
			for _, codec := range []int16{codecNone, codecGzip, codecSnappy, codecLz4} {
				send(s.conn, version, produceRequest(topic, 0, messageSet(formatOf(version), codec, "k=a", "b", "tombstone=")))
			}
			s.observeLog(topic, 0)
		}
	})
}

func TestOldProduceRefusals(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "cleanup.policy=compact", "max.message.bytes=300")
		for version := range between(0, 2) {
			good := messageSet(formatOf(version), codecNone, "k=a")
			try := func(what string, records []byte) {
				s.as(what, func() { send(s.conn, version, produceRequest(topic, 0, records)) })
			}
			try("bad CRC", slices.Concat(good[:len(good)-1], []byte("z")))
			try("keyless", messageSet(formatOf(version), codecNone, "k=a", "keyless"))
			try("too large", messageSet(formatOf(version), codecNone, "k="+strings.Repeat("x", 300)))
			try("compressed twice", message(formatOf(version), codecGzip, 0, nil,
				compress(codecGzip, messageSet(formatOf(version), codecGzip, "k=a"))))
			send(s.conn, version, produceRequest(topic, 1, good))
			send(s.conn, version, withAcks(2, produceRequest(topic, 0, good)))
		}
		s.observeLog(topic, 0)
	})
}

func TestOldProduceUnderTopicConfigs(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		for i, config := range []string{"message.timestamp.type=LogAppendTime", "compression.type=gzip",
			"compression.type=uncompressed", "message.timestamp.difference.max.ms=1000"} {
			topic := s.createTopic(fmt.Sprint(i), 1, config)
			send(s.conn, 2, produceRequest(topic, 0, messageSet(1, codecNone, "a", "b")))
			send(s.conn, 2, produceRequest(topic, 0, messageSet(1, codecSnappy, "a", "b")))
			s.observeLog(topic, 0)
		}
	})
}

func TestOldFetchIsConvertedDown(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		for _, codec := range []int16{codecNone, codecGzip, codecSnappy, codecLz4} {
			topic := s.createTopic(fmt.Sprint(codec), 2)
			b := newBatch("k=a", "b", "tombstone=").with(codec).at(t0+5, t0+9, t0+1)
			b.records[0].Headers = []kmsg.Header{{Key: "dropped"}}
			s.fill(topic, 0, b)
			for version := range between(0, 3) {
				send(s.conn, version, fetchRequest(topic.at(0, 0), topic.at(1, 0), topic.at(2, 0)))
				s.as("inside a batch", func() { send(s.conn, version, fetchRequest(topic.at(0, 1))) })
				send(s.conn, version, fetchRequest(topic.at(0, 4)))
			}
		}
	})
}

func TestOldFetchOfLogAppendTime(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		for _, codec := range []int16{codecNone, codecGzip} {
			topic := s.createTopic(fmt.Sprint(codec), 1, "message.timestamp.type=LogAppendTime")
			s.fill(topic, 0, newBatch("a", "b").with(codec))
			send(s.conn, 1, fetchRequest(topic.at(0, 0)))
			send(s.conn, 3, fetchRequest(topic.at(0, 0)))
		}
	})
}

func TestOldFetchRefusals(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		strict, zstd := s.createTopic("strict", 1, "message.downconversion.enable=false"), s.createTopic("zstd", 1)
		s.fill(strict, 0, newBatch("a"))
		s.fill(zstd, 0, newBatch("a").with(codecZstd))
		for version := range between(0, 4) {
			send(s.conn, version, fetchRequest(strict.at(0, 0)))
			send(s.conn, version, fetchRequest(strict.at(0, 1)))
			send(s.conn, version, fetchRequest(zstd.at(0, 0)))
		}
	})
}

func TestOldFetchLimitsAndWaits(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for version := range between(0, 3) {
			from := topic.at(0, int64(version))
			waiting := start(s.dial(), version, longPoll(fetchRequest(from)))
			waiting.expectSilence()
			s.fill(topic, 0, batchOfSize(200))
			waiting.wait()
			s.as("below the first batch", func() { send(s.conn, version, limited(100, 100, fetchRequest(from))) })
		}
	})
}

func TestListOffsetsV0(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a", "b"))
		for _, count := range []int32{0, 1, 5} {
			for _, timestamp := range []int64{latest, earliest, 0, t0 + 9*hourMillis} {
				request := listOffsetsRequest(topic.at(0, timestamp), topic.at(1, timestamp), topic.at(2, timestamp))
				for i := range request.Topics[0].Partitions {
					request.Topics[0].Partitions[i].MaxNumOffsets = count
				}
				send(s.conn, 0, request)
			}
		}
	})
}

func TestOldAdminVersions(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		for version := range between(0, 1) {
			name := s.name(fmt.Sprint("v", version))
			send(s.conn, version, createTopicsRequest(newTopic(name, 1, "flush.ms=5"), newTopic(s.name("a b"), 1)))
			topic := s.awaitTopic(name, 1)
			s.fill(topic, 0, newBatch("a"))
			send(s.conn, version, epochRequest(topic, 0, -1, 0))
			send(s.conn, version, epochRequest(topic, 1, -1, 0))
			send(s.conn, 0, describeConfigsRequest(topicResource(name, "flush.ms", "segment.ms")))
			send(s.conn, 0, &kmsg.DescribeLogDirsRequest{
				Topics: []kmsg.DescribeLogDirsRequestTopic{{Topic: name, Partitions: []int32{0}}}})
			send(s.conn, 0, deleteTopicsRequest(name, s.name("missing")))
		}
	})
}

func TestOldOffsetVersions(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		commit := kmsg.NewPtrOffsetCommitRequest()
		commit.Group, commit.Topics = s.name("g"), []kmsg.OffsetCommitRequestTopic{{Topic: topic.name,
			Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: 7, Timestamp: -1, Metadata: new("m")}}}}
		fetch := &kmsg.OffsetFetchRequest{Group: commit.Group,
			Topics: []kmsg.OffsetFetchRequestTopic{{Topic: topic.name, Partitions: []int32{0, 1}}}}
		send(s.conn, 1, commit)
		send(s.conn, 1, fetch)
		s.as("kept in ZooKeeper", func() {
			send(s.conn, 0, commit)
			send(s.conn, 0, fetch)
		})
	})
}
