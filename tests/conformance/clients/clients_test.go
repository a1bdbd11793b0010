// Package clients tests klamm with real clients and with Kafka's own tools.
package clients

import (
	"maps"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

// A client produces and consumes records, written as "key<TAB>value", with its default settings
// wherever those allow it.
type client interface {
	// produce returns once every record is acknowledged.
	produce(t *testing.T, bootstrap, topic string, lines []string)
	// consume joins a group that starts at the earliest offsets, takes count records, commits and
	// leaves.
	consume(t *testing.T, bootstrap, topic, group string, count int) []string
}

func TestClients(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	for name, c := range map[string]client{
		"kcat":                              kcat{},
		"java":                              console{},
		"java-consumer-protocol":            console{"group.protocol=consumer"},
		"confluent-kafka":                   python("confluent", `{}`),
		"confluent-kafka-consumer-protocol": python("confluent", `{"group.protocol": "consumer"}`),
		"kafka-python":                      python("kafka_python", `{}`),
		"aiokafka":                          python("aio", `{}`),
		"kafkajs":                           kafkajs(),
		"franz-go":                          franzGo{},
		"sarama":                            saramaGroup{},
		"kafka-go":                          kafkaGo{},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exchange(t, broker, c, c)
		})
	}
}

// exchange sends two rounds of records through a topic. The second consumer must go on from where
// the first has committed.
func exchange(t *testing.T, broker *kit.Broker, producer, consumer client) {
	name := kit.Name(t)
	broker.CreateTopic(t, name, 3)
	for _, round := range [][2]int{{0, 100}, {100, 150}} {
		sent := kit.Lines(kit.Numbered(name, round[0], round[1]))
		producer.produce(t, broker.Bootstrap(), name, sent)
		received := consumer.consume(t, broker.Bootstrap(), name, name, len(sent))
		kit.Check(t, kit.SameLines(received, sent))
	}

	ends, committed := broker.EndOffsets(t, name), broker.Committed(t, name, name)
	if total := ends[0] + ends[1] + ends[2]; total != 150 {
		t.Errorf("the topic holds %d records, not 150", total)
	}
	// A client that ignores keys may leave a partition empty, and commit nothing for that.
	for _, offsets := range []kit.Offsets{ends, committed} {
		maps.DeleteFunc(offsets, func(_ int32, offset int64) bool { return offset == 0 })
	}
	if !maps.Equal(committed, ends) {
		t.Errorf("the group has committed %v, and the partitions end at %v", committed, ends)
	}
}

func TestProducingCreatesTheTopic(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	for name, c := range map[string]client{
		"kcat":         kcat{},
		"java":         console{},
		"kafka-python": python("kafka_python", `{}`),
		"kafkajs":      kafkajs(),
	} {
		sent := kit.Lines(kit.Numbered(name, 0, 10))
		c.produce(t, broker.Bootstrap(), name, sent)
		kit.Check(t, kit.SameLines(kit.Lines(broker.Read(t, name, len(sent))), sent))
	}
}
