// Reading the records of a Fetch reply. They are compared after decompression, as two brokers need
// not compress to the same bytes.

package compare

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"reflect"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// fetchedBatch is a batch of any format. A message of format 0 or 1 is a batch of its own.
type fetchedBatch struct {
	FirstOffset, LastOffset int64
	LeaderEpoch             int32
	Magic                   int8
	Attributes              int16
	// FirstTimestamp is left at 0 where a delete horizon has taken its place.
	FirstTimestamp, MaxTimestamp int64
	ProducerID                   int64
	ProducerEpoch                int16
	FirstSequence                int32

	records []fetchedRecord
}

type fetchedRecord struct {
	offset, timestamp int64
	key, value        []byte
	headers           []kmsg.Header
}

var decompressor = kgo.DefaultDecompressor()

// readBatches ignores a last batch that is cut off, as clients do: a broker may send one or not.
// It panics on damage, which fails the scenario.
func readBatches(data []byte) (batches []fetchedBatch) {
	for len(data) > magicAt {
		size := afterLength + int(binary.BigEndian.Uint32(data[lengthAt:]))
		if size > len(data) {
			break
		}
		if data[magicAt] < 2 {
			batches = append(batches, readMessage(data[:size]))
		} else {
			batches = append(batches, readBatch(data[:size]))
		}
		data = data[size:]
	}
	return batches
}

func readBatch(data []byte) fetchedBatch {
	var header kmsg.RecordBatch
	intact(header.ReadFrom(data) == nil, "header")
	intact(uint32(header.CRC) == crc32.Checksum(data[afterCRC:], castagnoli), "CRC")
	b := fetchedBatch{
		FirstOffset: header.FirstOffset, LastOffset: header.FirstOffset + int64(header.LastOffsetDelta),
		LeaderEpoch: header.PartitionLeaderEpoch, Magic: header.Magic, Attributes: header.Attributes,
		MaxTimestamp: header.MaxTimestamp, ProducerID: header.ProducerID,
		ProducerEpoch: header.ProducerEpoch, FirstSequence: header.FirstSequence,
	}
	if header.Attributes&flagDeleteHorizon == 0 {
		b.FirstTimestamp = header.FirstTimestamp
	}
	payload := decompress(header.Attributes, header.Records)
	for range header.NumRecords {
		length, lengthBytes := kbin.Varint(payload)
		var record kmsg.Record
		intact(lengthBytes > 0 && record.ReadFrom(payload) == nil, "record")
		payload = payload[lengthBytes+int(length):]
		b.records = append(b.records, fetchedRecord{
			offset:    header.FirstOffset + int64(record.OffsetDelta),
			timestamp: header.FirstTimestamp + record.TimestampDelta64,
			key:       record.Key, value: record.Value, headers: record.Headers,
		})
	}
	intact(len(payload) == 0, "record count")
	return b
}

func readMessage(data []byte) fetchedBatch {
	intact(binary.BigEndian.Uint32(data[afterLength:]) == crc32.ChecksumIEEE(data[magicAt:]), "CRC")
	reader := kbin.Reader{Src: data[magicAt:]}
	record := fetchedRecord{offset: int64(binary.BigEndian.Uint64(data)), timestamp: -1}
	magic, attributes := reader.Int8(), int16(reader.Int8())
	if magic == 1 {
		record.timestamp = reader.Int64()
	}
	record.key, record.value = reader.NullableBytes(), reader.NullableBytes()
	intact(reader.Ok() && len(reader.Src) == 0, "message")
	b := fetchedBatch{LastOffset: record.offset, Magic: magic, Attributes: attributes,
		MaxTimestamp: record.timestamp, ProducerID: -1}
	if attributes&codecMask == codecNone {
		b.FirstOffset = record.offset
		b.records = []fetchedRecord{record}
		return b
	}
	if magic == 0 && attributes&codecMask == codecLz4 {
		intact(bytes.Equal(record.value, withLz4Checksum(record.value, 0)), "LZ4 header")
		record.value = withLz4Checksum(record.value, lz4FlagsAt)
	}
	for _, inner := range readBatches(decompress(attributes, record.value)) {
		b.records = append(b.records, inner.records...)
	}
	return b
}

func decompress(attributes int16, payload []byte) []byte {
	if len(payload) == 0 {
		return nil
	}
	plain, err := decompressor.Decompress(payload, kgo.CompressionCodecType(attributes&codecMask))
	intact(err == nil, "compression")
	return plain
}

func intact(ok bool, part string) {
	if !ok {
		panic("a fetched batch has a bad " + part)
	}
}

func (f *flattener) addRecords(path string, data []byte) {
	if data == nil {
		f.fields = append(f.fields, field{path: path, value: "null"})
	}
	batches := readBatches(data)
	if len(data) > 0 && batches == nil {
		// This is how clients of Fetch v0-2 learn that their limit is too small.
		f.fields = append(f.fields, field{path: path, value: "part of a batch"})
	}
	f.addBatches(path, batches)
}

// addBatches adds a struct for each batch and one field for each record.
func (f *flattener) addBatches(path string, batches []fetchedBatch) {
	for _, b := range batches {
		batchPath := fmt.Sprintf("%s[%d-%d]", path, b.FirstOffset, b.LastOffset)
		f.fields = append(f.fields, field{path: batchPath, value: "present", dull: true})
		f.addStruct(batchPath, reflect.ValueOf(b))
		for i, r := range b.records {
			text := fmt.Sprintf("(%d %s %s=%s", r.offset, f.time(r.timestamp), f.bytes(r.key), f.bytes(r.value))
			for _, header := range r.headers {
				text += fmt.Sprintf(" %q:%s", header.Key, f.bytes(header.Value))
			}
			f.fields = append(f.fields, field{path: fmt.Sprintf("%s.%d", batchPath, i), value: text + ")"})
		}
	}
}

func (l *labels) bytes(data []byte) string {
	if data == nil {
		return "null"
	}
	return l.quote(string(data))
}
