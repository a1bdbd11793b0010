package clients

// The clients that are written in Go.

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/IBM/sarama"
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
)

func keyAndValue(line string) (key, value []byte) {
	before, after, _ := strings.Cut(line, "\t")
	return []byte(before), []byte(after)
}

func lineOf(key, value []byte) string { return string(key) + "\t" + string(value) }

// franzGo holds options for the producer.
type franzGo []kgo.Opt

func (f franzGo) produce(t *testing.T, bootstrap, topic string, lines []string) {
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(bootstrap)}, f...)...)
	kit.Check(t, err)
	defer client.Close()
	var records []*kgo.Record
	for _, line := range lines {
		key, value := keyAndValue(line)
		records = append(records, &kgo.Record{Topic: topic, Key: key, Value: value,
			Headers: []kgo.RecordHeader{{Key: "origin", Value: []byte("franz-go")}}})
	}
	kit.Check(t, client.ProduceSync(kit.Context(t), records...).FirstErr())
}

func (franzGo) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	client, err := kgo.NewClient(kgo.SeedBrokers(bootstrap), kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(topic))
	kit.Check(t, err)
	defer client.Close()
	records := kit.Poll(t, client, count)
	kit.Check(t, client.CommitUncommittedOffsets(kit.Context(t)))
	return kit.Lines(records)
}

type kafkaGo struct{}

func (kafkaGo) produce(t *testing.T, bootstrap, topic string, lines []string) {
	writer := kafka.NewWriter(kafka.WriterConfig{Brokers: []string{bootstrap}, Topic: topic})
	var messages []kafka.Message
	for _, line := range lines {
		key, value := keyAndValue(line)
		messages = append(messages, kafka.Message{Key: key, Value: value})
	}
	kit.Check(t, errors.Join(writer.WriteMessages(kit.Context(t), messages...), writer.Close()))
}

func (kafkaGo) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: []string{bootstrap}, Topic: topic,
		GroupID: group})
	defer reader.Close()
	var lines []string
	for ctx := kit.Context(t); len(lines) < count; {
		message, err := reader.ReadMessage(ctx)
		kit.Check(t, err)
		lines = append(lines, lineOf(message.Key, message.Value))
	}
	return lines
}

// saramaGroup speaks as the given release of Kafka would, or as sarama's default if there is none.
type saramaGroup struct {
	release sarama.KafkaVersion
	codec   sarama.CompressionCodec
}

func (s saramaGroup) config() *sarama.Config {
	config := sarama.NewConfig()
	config.ApiVersionsRequest = s.release == sarama.KafkaVersion{}
	config.Version = cmp.Or(s.release, config.Version)
	config.Producer.Compression = s.codec
	config.Producer.Return.Successes = true
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	return config
}

func (s saramaGroup) produce(t *testing.T, bootstrap, topic string, lines []string) {
	producer, err := sarama.NewSyncProducer([]string{bootstrap}, s.config())
	kit.Check(t, err)
	var messages []*sarama.ProducerMessage
	for _, line := range lines {
		key, value := keyAndValue(line)
		messages = append(messages, &sarama.ProducerMessage{Topic: topic,
			Key: sarama.ByteEncoder(key), Value: sarama.ByteEncoder(value)})
	}
	kit.Check(t, errors.Join(producer.SendMessages(messages), producer.Close()))
}

func (s saramaGroup) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	member, err := sarama.NewConsumerGroup([]string{bootstrap}, group, s.config())
	kit.Check(t, err)
	ctx, leave := context.WithCancel(kit.Context(t))
	defer leave()
	handler := saramaHandler{make(chan string, count), leave}
	kit.Check(t, errors.Join(member.Consume(ctx, []string{topic}, handler), member.Close()))
	var lines []string
	for len(handler.lines) > 0 {
		lines = append(lines, <-handler.lines)
	}
	return lines
}

// saramaHandler leaves the group once its channel is full.
type saramaHandler struct {
	lines chan string
	leave func()
}

func (saramaHandler) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (saramaHandler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h saramaHandler) ConsumeClaim(session sarama.ConsumerGroupSession,
	claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		session.MarkMessage(message, "")
		select {
		case h.lines <- lineOf(message.Key, message.Value):
		case <-session.Context().Done():
		}
		if len(h.lines) == cap(h.lines) {
			h.leave()
		}
	}
	return nil
}
