package clients

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

// The default profile serves the request versions and record formats that Kafka 4 dropped.
func TestOldClients(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{Release: harness.Kafka39})

	kcat09 := func(codec string) client {
		return kcat{"api.version.request=false", "broker.version.fallback=0.9.0",
			"compression.codec=" + codec}
	}
	sarama09 := func(codec sarama.CompressionCodec) client {
		return saramaGroup{sarama.V0_9_0_1, codec}
	}
	sarama010 := func(codec sarama.CompressionCodec) client {
		return saramaGroup{sarama.V0_10_2_0, codec}
	}
	current := func(codec kgo.CompressionCodec) client {
		return franzGo{kgo.ProducerBatchCompression(codec)}
	}
	plainSarama010 := sarama010(sarama.CompressionNone)
	python09 := python("kafka_python", `{"api_version": [0, 9]}`)
	python010 := python("kafka_python", `{"api_version": [0, 10, 0]}`)

	// sarama's consumer groups need 0.10.2, so at 0.9 it only produces.
	for name, pair := range map[string]struct{ producer, consumer client }{
		"kcat-at-9":                      {kcat09("none"), kcat09("none")},
		"kcat-at-9-gzip":                 {kcat09("gzip"), kcat09("none")},
		"kcat-at-9-lz4":                  {kcat09("lz4"), kcat09("none")},
		"kafka-python-at-9":              {python09, python09},
		"kafka-python-at-10":             {python010, python010},
		"sarama-at-10":                   {plainSarama010, plainSarama010},
		"sarama-at-10-lz4":               {sarama010(sarama.CompressionLZ4), plainSarama010},
		"sarama-at-9-to-current":         {sarama09(sarama.CompressionNone), franzGo{}},
		"sarama-at-9-snappy-to-current":  {sarama09(sarama.CompressionSnappy), franzGo{}},
		"sarama-at-10-gzip-to-current":   {sarama010(sarama.CompressionGZIP), franzGo{}},
		"current-snappy-to-kcat-at-9":    {current(kgo.SnappyCompression()), kcat09("none")},
		"current-gzip-to-python-at-10":   {current(kgo.GzipCompression()), python010},
		"current-lz4-to-sarama-at-10":    {current(kgo.Lz4Compression()), plainSarama010},
		"current-snappy-to-sarama-at-10": {current(kgo.SnappyCompression()), plainSarama010},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exchange(t, broker, pair.producer, pair.consumer)
		})
	}
}
