// What a record batch must satisfy, and what the broker changes in it.

package compare

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func withBadCRC(b *batch) []byte {
	encoded := b.encode()
	encoded[crcAt]++
	return encoded
}

// offer produces records, and names the step so that a report says which case it is.
func offer(s *scenario, what string, t topic, records []byte) {
	s.as(what, func() { send(s.conn, 9, produceRequest(t, 0, records)) })
}

type batchFault struct {
	what   string
	damage func(*batch)
}

// offerFaults tries each fault on a batch of two records, plain and compressed.
func offerFaults(s *scenario, faults []batchFault, configs ...string) {
	topic := s.createTopic("t", 1, configs...)
	for _, fault := range faults {
		offer(s, fault.what, topic, newBatch("k=a", "l=b").edit(fault.damage).encode())
		offer(s, fault.what+", compressed", topic, newBatch("k=a", "l=b").with(codecSnappy).edit(fault.damage).encode())
	}
	s.observeLog(topic, 0)
}

// payload changes the encoded records before they are compressed.
func payload(change func([]byte) []byte) func(*batch) {
	return func(b *batch) { b.Records = compress(b.Attributes&codecMask, change(b.plainRecords())) }
}

// payloadByte overwrites a byte of the first record, which is: length, attributes, timestamp delta,
// offset delta, key length, key, value length, value, header count.
func payloadByte(at int, value byte) func(*batch) {
	return payload(func(records []byte) []byte {
		records[at] = value
		return records
	})
}

func TestRecordsKeepNullsAndHeaders(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, codec := range allCodecs {
			b := newBatch("null key", "=empty key", "null value=", "empty value", "headers", strings.Repeat("long", 20000))
			b.records[3].Value = []byte{}
			b.records[4].Headers = []kmsg.Header{{Key: "a", Value: []byte("1")}, {Key: "a"}, {Value: []byte{}}}
			s.produce(topic, 0, b.with(codec))
		}
		s.observeLog(topic, 0)
	})
}

func TestSnappyInJavasFraming(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		b := newBatch("a", "b", "c").with(codecSnappy)
		b.Records = []byte("\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01")
		for chunk := range slices.Chunk(b.plainRecords(), 10) {
			b.Records = kbin.AppendBytes(b.Records, compress(codecSnappy, chunk))
		}
		s.produce(topic, 0, b)
		s.observeLog(topic, 0)
	})
}

func TestZstdNeedsProduceV7(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, recompressed := s.createTopic("t", 1), s.createTopic("zstd", 1, "compression.type=zstd")
		for version := range between(6, 7) {
			send(s.conn, version, produceRequest(topic, 0, newBatch("a").with(codecZstd).encode()))
			send(s.conn, version, produceRequest(recompressed, 0, newBatch("a").encode()))
		}
	})
}

func TestProduceNeedsOneWholeBatch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		good := newBatch("a", "b").encode()
		withLength := func(length int32) []byte {
			return slices.Concat(good[:lengthAt], kbin.AppendInt32(nil, length), good[afterLength:])
		}
		withMagic := func(magic int8) []byte { return newBatch("a").edit(func(b *batch) { b.Magic = magic }).encode() }
		offer(s, "bad CRC", topic, withBadCRC(newBatch("a")))
		offer(s, "two batches", topic, slices.Concat(good, good))
		offer(s, "five bytes", topic, good[:5])
		offer(s, "half a header", topic, good[:30])
		offer(s, "last byte missing", topic, good[:len(good)-1])
		offer(s, "length 0", topic, withLength(0))
		offer(s, "length 20", topic, withLength(20)[:afterLength+20])
		offer(s, "negative length", topic, withLength(-1))
		offer(s, "huge length", topic, withLength(math.MaxInt32))
		offer(s, "magic 3", topic, withMagic(3))
		offer(s, "magic -1", topic, withMagic(-1))
		offer(s, "format 0", topic, messageSet(0, codecNone, "a"))
		offer(s, "format 1", topic, messageSet(1, codecNone, "a"))
		offer(s, "three more bytes", topic, slices.Concat(good, good[:3]))
		offer(s, "half a second batch", topic, slices.Concat(good, good[:30]))
		s.observeLog(topic, 0)
	})
}

func TestProduceChecksTheBatchHeader(t *testing.T) {
	compare(t, func(s *scenario) {
		offerFaults(s, []batchFault{
			{"base offset 5", func(b *batch) { b.FirstOffset = 5 }},
			{"no records", func(b *batch) { b.records, b.NumRecords, b.LastOffsetDelta = nil, 0, -1 }},
			{"count 0", func(b *batch) { b.NumRecords = 0 }},
			{"negative count", func(b *batch) { b.NumRecords = -1 }},
			{"span too long", func(b *batch) { b.LastOffsetDelta = 2 }},
			{"span too short", func(b *batch) { b.LastOffsetDelta = 0 }},
			{"count too high", func(b *batch) { b.NumRecords, b.LastOffsetDelta = 3, 2 }},
			{"count too low", func(b *batch) { b.NumRecords, b.LastOffsetDelta = 1, 0 }},
			{"control batch", func(b *batch) { b.with(flagControl) }},
			{"negative sequence", func(b *batch) { b.from(5, 0, -1) }},
		})
	})
}

func TestProduceChecksEachRecord(t *testing.T) {
	compare(t, func(s *scenario) {
		offerFaults(s, []batchFault{
			{"key beyond the record", payloadByte(4, 100)},
			{"value beyond the record", payloadByte(6, 100)},
			{"header beyond the record", payloadByte(8, 2)},
			{"negative header count", payloadByte(8, 1)},
			{"last record cut off", payload(func(r []byte) []byte { return r[:len(r)-1] })},
			{"a byte after the records", payload(func(r []byte) []byte { return append(r, 0) })},
			{"null header key", payload(func(r []byte) []byte {
				return slices.Concat([]byte{20}, r[1:8], []byte{2, 1, 1}, r[9:])
			})},
		})
	})
}

func TestProduceChecksRecordLengths(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, length := range []byte{7, 9, 63} { // It should be 8.
			damage := payloadByte(0, length<<1)
			offer(s, "plain", topic, newBatch("k=a", "l=b").edit(damage).encode())
			offer(s, "compressed", topic, newBatch("k=a", "l=b").with(codecSnappy).edit(damage).encode())
		}
	})
}

func TestProduceOfAPayloadThatDoesNotDecompress(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, codec := range allCodecs[1:] {
			b := newBatch("a", strings.Repeat("b", 100)).with(codec)
			whole := compress(codec, b.plainRecords())
			b.Records = whole[:len(whole)/2]
			offer(s, fmt.Sprint("codec ", codec, " cut off"), topic, b.encode())
			b.Records = bytes.Repeat([]byte("noise"), 10)
			offer(s, fmt.Sprint("codec ", codec, " noise"), topic, b.encode())
		}
		offer(s, "codec 5", topic, newBatch("a").with(5).encode())
		s.observeLog(topic, 0)
	})
}

func TestProduceWithWrongInnerOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, codec := range []int16{codecNone, codecGzip} {
			s.produce(topic, 0, newBatch("a", "b").with(codec).edit(func(b *batch) { b.records[1].OffsetDelta = 5 }))
		}
	})
}

func TestTheBrokerSetsEpochAndMaxTimestamp(t *testing.T) {
	compare(t, func(s *scenario) {
		offerFaults(s, []batchFault{
			{"leader epoch 7", func(b *batch) { b.PartitionLeaderEpoch = 7 }},
			{"no max timestamp", func(b *batch) { b.MaxTimestamp = -1 }},
			{"max timestamp too high", func(b *batch) { b.MaxTimestamp += 100 }},
			{"falling timestamps", func(b *batch) { b.at(t0+9, t0+3) }},
			{"no timestamps", func(b *batch) { b.at(-1, -1) }},
			{"unused attributes", func(b *batch) { b.with(0x0100).records[0].Attributes = 1 }},
			{"claims the log's time", func(b *batch) { b.with(flagLogAppendTime) }},
		})
	})
}

func TestCompactedTopicsNeedKeys(t *testing.T) {
	compare(t, func(s *scenario) {
		for i, policy := range []string{"compact", "compact,delete"} {
			topic := s.createTopic(fmt.Sprint(i), 1, "cleanup.policy="+policy)
			s.produce(topic, 0, newBatch("keyless", "k=a", "keyless"))
			s.produce(topic, 0, newBatch("k=a", "keyless").with(codecLz4))
			s.produce(topic, 0, newBatch("=empty key", "tombstone="))
			s.observeLog(topic, 0)
		}
	})
}

// batchOfSize makes a plain batch of exactly so many bytes.
func batchOfSize(size int) *batch {
	for value := size - batchHeaderBytes; ; value-- {
		if b := newBatch(strings.Repeat("x", value)); len(b.encode()) <= size {
			return b
		}
	}
}

func TestBatchSizeLimits(t *testing.T) {
	compare(t, func(s *scenario) {
		const defaultLimit = 1048588
		stock := s.createTopic("stock", 1)
		s.produce(stock, 0, batchOfSize(defaultLimit))
		s.produce(stock, 0, batchOfSize(defaultLimit+1))
		s.observeLog(stock, 0)

		small := s.createTopic("small", 1, "max.message.bytes=300")
		s.produce(small, 0, batchOfSize(300))
		s.produce(small, 0, batchOfSize(301))
		s.produce(small, 0, batchOfSize(2000).with(codecGzip))
		offer(s, "too large and corrupt", small, withBadCRC(batchOfSize(301)))

		segments := s.createTopic("segments", 1, "segment.bytes=1048576")
		s.produce(segments, 0, batchOfSize(1048577))
		s.produce(segments, 0, batchOfSize(1048576))

		expanding := s.createTopic("expanding", 1, "max.message.bytes=300", "compression.type=uncompressed")
		s.produce(expanding, 0, batchOfSize(301).with(codecGzip))
		s.produce(expanding, 0, batchOfSize(300).with(codecGzip))
	})
}

func TestDecompressedSizeLimit(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "max.decompressed.message.bytes=1000")
		part, whole := strings.Repeat("x", 900), strings.Repeat("x", 1100)
		s.produce(topic, 0, newBatch(whole))
		s.produce(topic, 0, newBatch(whole).with(codecGzip))
		s.produce(topic, 0, newBatch(part, part).with(codecGzip))
	})
}

func TestRecompression(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, target := range []string{"uncompressed", "gzip", "snappy", "lz4", "zstd"} {
			topic := s.createTopic(target, 1, "compression.type="+target)
			producer := newProducerID(s)
			for i, codec := range allCodecs {
				b := newBatch("k=a", "b").with(codec).at(t0+5, t0+2).from(producer, 0, int32(2*i))
				b.records[1].Headers = []kmsg.Header{{Key: "h", Value: []byte("v")}}
				s.fill(topic, 0, b)
			}
			s.observeLog(topic, 0)
		}
	})
}

func TestRecompressionRepairsInnerOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "compression.type=lz4")
		for _, codec := range []int16{codecNone, codecGzip} {
			s.produce(topic, 0, newBatch("a", "b").with(codec).edit(func(b *batch) { b.records[1].OffsetDelta = 5 }))
		}
		s.observeLog(topic, 0)
	})
}

func TestLogAppendTime(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, target := range []string{"producer", "lz4"} {
			topic := s.createTopic(target, 1, "message.timestamp.type=LogAppendTime",
				"message.timestamp.before.max.ms=1", "compression.type="+target)
			s.produce(topic, 0, newBatch("a", "b"))
			s.produce(topic, 0, newBatch("a", "b").with(codecGzip))
			s.produce(topic, 0, newBatch("a").with(flagLogAppendTime))
			s.listOffset(topic.at(0, t0+1000))
			s.observeLog(topic, 0)
		}
	})
}

const hourMillis = 60 * 60 * 1000

func TestTimestampBounds(t *testing.T) {
	compare(t, func(s *scenario) {
		// The present is a little over two hours after t0.
		near, far := t0+5*hourMillis/2+hourMillis/4, t0+5*hourMillis
		stock := s.createTopic("stock", 1)
		s.produce(stock, 0, newBatch("a").at(near))
		s.produce(stock, 0, newBatch("a", "b", "c").at(far, t0, far))
		s.produce(stock, 0, newBatch("a", "b").at(t0, far).with(codecZstd))
		s.produce(stock, 0, newBatch("a").at(math.MaxInt64))
		s.produce(stock, 0, newBatch("a", "b").at(near, 0))
		s.produce(stock, 0, newBatch("a").at(-2))

		strict := s.createTopic("strict", 1, "message.timestamp.before.max.ms=3600000",
			"message.timestamp.after.max.ms=86400000", "cleanup.policy=compact")
		s.produce(strict, 0, newBatch("k=a").at(t0))
		s.produce(strict, 0, newBatch("k=a").at(far))
		s.produce(strict, 0, newBatch("k=a").at(-1))
		s.produce(strict, 0, newBatch("keyless", "k=a").at(near, t0))
		s.produce(strict, 0, newBatch("keyless").at(t0))
	})
}
