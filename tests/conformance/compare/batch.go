// Building record batches, valid and otherwise.

package compare

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The bits of a batch's attributes.
const (
	codecNone int16 = iota
	codecGzip
	codecSnappy
	codecLz4
	codecZstd

	codecMask         int16 = 0x07
	flagLogAppendTime int16 = 0x08
	flagTransactional int16 = 0x10
	flagControl       int16 = 0x20
	flagDeleteHorizon int16 = 0x40
)

// Positions in an encoded batch.
const (
	lengthAt         = 8
	afterLength      = 12
	magicAt          = 16
	crcAt            = 17
	afterCRC         = 21
	batchHeaderBytes = 61
)

var (
	allCodecs  = []int16{codecNone, codecGzip, codecSnappy, codecLz4, codecZstd}
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// batch is a record batch under construction. Change any field to make it wrong: encode fills in
// only the lengths, the CRC and, unless it is set, the payload in RecordBatch.Records.
type batch struct {
	kmsg.RecordBatch
	records []kmsg.Record
}

// newBatch makes a batch with timestamps from t0 up. A record is "value", "key=value", or "key="
// for a tombstone.
func newBatch(records ...string) *batch {
	count := int32(len(records))
	b := &batch{RecordBatch: kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		NumRecords: count, LastOffsetDelta: count - 1,
		FirstTimestamp: t0, MaxTimestamp: t0 + int64(count) - 1,
	}}
	for i, text := range records {
		record := kmsg.Record{OffsetDelta: int32(i), TimestampDelta64: int64(i), Value: []byte(text)}
		if key, value, keyed := strings.Cut(text, "="); keyed {
			record.Key, record.Value = []byte(key), nil
			if value != "" {
				record.Value = []byte(value)
			}
		}
		b.records = append(b.records, record)
	}
	return b
}

// from makes the batch an idempotent producer's.
func (b *batch) from(producerID int64, epoch int16, sequence int32) *batch {
	b.ProducerID, b.ProducerEpoch, b.FirstSequence = producerID, epoch, sequence
	return b
}

// with sets a codec or a flag.
func (b *batch) with(attributes int16) *batch {
	b.Attributes |= attributes
	return b
}

// at gives each record its timestamp.
func (b *batch) at(timestamps ...int64) *batch {
	b.FirstTimestamp, b.MaxTimestamp = timestamps[0], timestamps[0]
	for i, timestamp := range timestamps {
		b.records[i].TimestampDelta64 = timestamp - b.FirstTimestamp
		b.MaxTimestamp = max(b.MaxTimestamp, timestamp)
	}
	return b
}

// edit applies a change in the middle of an expression.
func (b *batch) edit(change func(*batch)) *batch {
	change(b)
	return b
}

// plainRecords encodes the records without compressing them.
func (b *batch) plainRecords() []byte {
	var payload []byte
	for _, record := range b.records {
		record.Length = 0 // Takes one byte, which the real length replaces.
		body := record.AppendTo(nil)[1:]
		payload = append(kbin.AppendVarint(payload, int32(len(body))), body...)
	}
	return payload
}

func (b *batch) encode() []byte {
	header := b.RecordBatch
	if header.Records == nil {
		header.Records = compress(b.Attributes&codecMask, b.plainRecords())
	}
	header.Length = int32(batchHeaderBytes - afterLength + len(header.Records))
	encoded := header.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[crcAt:], crc32.Checksum(encoded[afterCRC:], castagnoli))
	return encoded
}

// compress leaves data alone if there is no such codec.
func compress(codec int16, data []byte) []byte {
	choice, known := map[int16]kgo.CompressionCodec{
		codecGzip: kgo.GzipCompression(), codecSnappy: kgo.SnappyCompression(),
		codecLz4: kgo.Lz4Compression(), codecZstd: kgo.ZstdCompression(),
	}[codec]
	if !known {
		return data
	}
	compressor, err := kgo.DefaultCompressor(choice)
	if err != nil {
		panic(err)
	}
	compressed, _ := compressor.Compress(new(bytes.Buffer), data)
	return compressed
}
