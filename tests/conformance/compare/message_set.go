// Building records in the formats from before Kafka 0.11.

package compare

import (
	"hash/crc32"

	"github.com/twmb/franz-go/pkg/kbin"
)

// messageSet encodes records, written as for newBatch, in format 0 or 1.
func messageSet(magic int8, codec int16, records ...string) []byte {
	var set []byte
	for i, record := range newBatch(records...).records {
		set = append(set, message(magic, codecNone, int64(i), record.Key, record.Value)...)
	}
	if codec == codecNone {
		return set
	}
	wrapped := compress(codec, set)
	if magic == 0 && codec == codecLz4 {
		wrapped = withLz4Checksum(wrapped, 0)
	}
	return message(magic, codec, int64(len(records)-1), nil, wrapped)
}

// message encodes one message, with a timestamp of t0 plus its offset.
func message(magic int8, attributes int16, offset int64, key, value []byte) []byte {
	body := []byte{byte(magic), byte(attributes)}
	if magic == 1 {
		body = kbin.AppendInt64(body, t0+offset)
	}
	body = kbin.AppendNullableBytes(kbin.AppendNullableBytes(body, key), value)
	checked := append(kbin.AppendUint32(nil, crc32.ChecksumIEEE(body)), body...)
	return kbin.AppendBytes(kbin.AppendInt64(nil, offset), checked)
}
