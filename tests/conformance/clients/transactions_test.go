package clients

import (
	"fmt"
	"maps"
	"testing"

	"github.com/IBM/sarama"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

// A transactor writes each line in a transaction of its own, with the line's index as the group's
// offset in partition 0. It commits at odd indexes and aborts at even ones.
type transactor interface {
	transact(t *testing.T, bootstrap, topic, group string, lines []string)
}

// Kafka Streams covers the Java client's transactions, and "make suites" those of franz-go.
func TestTransactions(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	for name, c := range map[string]transactor{
		"confluent-kafka": python("confluent", `{}`),
		"kafka-python":    python("kafka_python", `{}`),
		"aiokafka":        python("aio", `{}`),
		"kafkajs":         kafkajs(),
		"sarama":          saramaGroup{},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			name := kit.Name(t)
			broker.CreateTopic(t, name, 1)
			lines := kit.Lines(kit.Numbered(name, 0, 6))
			c.transact(t, broker.Bootstrap(), name, name, lines[:5])
			broker.Produce(t, kit.Numbered(name, 5, 6))

			kit.Check(t, kit.SameLines(kit.Lines(broker.Read(t, name, 3)),
				[]string{lines[1], lines[3], lines[5]}))
			kit.Eventually(t, func() error {
				const recordsAndMarkers = 6 + 5
				offsets, end := broker.Committed(t, name, name), broker.EndOffsets(t, name)[0]
				if !maps.Equal(offsets, kit.Offsets{0: 3}) || end != recordsAndMarkers {
					return fmt.Errorf("the group is at %v, and the log ends at %d", offsets, end)
				}
				return nil
			})
		})
	}
}

func (s script) transact(t *testing.T, bootstrap, topic, group string, lines []string) {
	feed(t, s.command("transact", bootstrap, topic, group), lines)
}

func (s saramaGroup) transact(t *testing.T, bootstrap, topic, group string, lines []string) {
	config := s.config()
	config.Producer.Transaction.ID = topic
	config.Producer.Idempotent = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Net.MaxOpenRequests = 1
	producer, err := sarama.NewSyncProducer([]string{bootstrap}, config)
	kit.Check(t, err)
	for index, line := range lines {
		key, value := keyAndValue(line)
		kit.Check(t, producer.BeginTxn())
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic,
			Key: sarama.ByteEncoder(key), Value: sarama.ByteEncoder(value)})
		kit.Check(t, err)
		kit.Check(t, producer.AddOffsetsToTxn(
			map[string][]*sarama.PartitionOffsetMetadata{topic: {{Offset: int64(index)}}}, group))
		if index%2 == 1 {
			kit.Check(t, producer.CommitTxn())
		} else {
			kit.Check(t, producer.AbortTxn())
		}
	}
	kit.Check(t, producer.Close())
}
