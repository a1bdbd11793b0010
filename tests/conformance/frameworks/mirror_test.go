// Package frameworks tests klamm under Kafka Streams, Kafka Connect and MirrorMaker 2.
package frameworks

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

// connectJars hold Kafka Connect and MirrorMaker 2.
const connectJars harness.Release = "kafka-connect"

const movingGuide = "../../../docs/moving-to-kafka.md"

// documentedConfiguration returns the guide's configuration, with only its addresses replaced.
func documentedConfiguration(t *testing.T, source, target *kit.Broker) string {
	guide, err := os.ReadFile(movingGuide)
	kit.Check(t, err)
	_, rest, _ := strings.Cut(string(guide), "```properties\n")
	configuration, _, _ := strings.Cut(rest, "```")
	for example, broker := range map[string]*kit.Broker{
		"localhost:9092":         source,
		"kafka.example.com:9092": target,
	} {
		if strings.Count(configuration, example) != 1 {
			t.Fatalf("the configuration in %s must name %s once", movingGuide, example)
		}
		configuration = strings.Replace(configuration, example, broker.Bootstrap(), 1)
	}
	return configuration
}

func TestMirrorMaker(t *testing.T) {
	t.Parallel()
	startKafka := func(t *testing.T) *kit.Broker {
		return kit.Wrap(t, harness.KafkaFor(t,
			harness.Options{Settings: []string{"group.initial.rebalance.delay.ms=0"}}))
	}
	t.Run("to-kafka", func(t *testing.T) { mirror(t, kit.Start(t, harness.Options{}), startKafka(t)) })
	t.Run("from-kafka", func(t *testing.T) { mirror(t, startKafka(t), kit.Start(t, harness.Options{})) })
}

// Records that are deleted on the source make its offsets differ from the target's.
const (
	mirrored      = "orders"
	mirrorDeleted = 100
	mirrorEnd     = 1000
	mirrorBehind  = 600
)

func mirror(t *testing.T, source, target *kit.Broker) {
	fillSource(t, source)
	maker := kit.Launch(t, connectJars.Java("org.apache.kafka.connect.mirror.MirrorMaker",
		kit.WriteFile(t, documentedConfiguration(t, source, target))))

	const kept = mirrorEnd - mirrorDeleted
	maker.Until(func() error {
		topics, err := target.Admin.ListTopics(kit.Context(t))
		if err == nil && !topics.Has(mirrored) {
			err = errors.New("the topic has not arrived")
		}
		return err
	})
	got, want := portable(target.Read(t, mirrored, 2*kept)), portable(source.Read(t, mirrored, 2*kept))
	if !reflect.DeepEqual(got, want) {
		t.Error("the target's records differ from the source's")
	}
	if retention := target.Config(t, mirrored, "retention.ms"); retention != "123456789" {
		t.Errorf("retention.ms arrived as %s", retention)
	}

	maker.Until(func() error {
		atEnd, behind := target.Committed(t, "at-end", mirrored), target.Committed(t, "behind", mirrored)
		if !maps.Equal(atEnd, kit.Offsets{0: kept, 1: kept}) || len(behind) != 2 {
			return fmt.Errorf("the groups are at %v and %v", atEnd, behind)
		}
		if furthest := max(behind[0], behind[1]); furthest > mirrorBehind-mirrorDeleted {
			t.Fatalf("the group that was behind has skipped to %d", furthest)
		}
		return nil
	})
	if ends := target.EndOffsets(t, mirrored); !maps.Equal(ends, kit.Offsets{0: kept, 1: kept}) {
		t.Errorf("the target's partitions end at %v", ends)
	}
	abortedRecordsStayBehind(t, source, target)
}

func fillSource(t *testing.T, source *kit.Broker) {
	source.CreateTopic(t, mirrored, 2, "retention.ms=123456789")
	records := kit.Numbered(mirrored, 0, 2*mirrorEnd)
	for i, record := range records {
		record.Partition = int32(i % 2)
		record.Headers = []kgo.RecordHeader{{Key: "number", Value: fmt.Append(nil, i)}}
	}
	source.Produce(t, records, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	source.DeleteRecords(t, mirrored, kit.Offsets{0: mirrorDeleted, 1: mirrorDeleted})
	source.Commit(t, "at-end", mirrored, kit.Offsets{0: mirrorEnd, 1: mirrorEnd})
	source.Commit(t, "behind", mirrored, kit.Offsets{0: mirrorBehind, 1: mirrorBehind})
}

// portable returns what must survive mirroring, by partition and in order.
func portable(records []*kgo.Record) map[int32][]kgo.Record {
	partitions := map[int32][]kgo.Record{}
	for _, r := range records {
		partitions[r.Partition] = append(partitions[r.Partition],
			kgo.Record{Key: r.Key, Value: r.Value, Headers: r.Headers, Timestamp: r.Timestamp})
	}
	return partitions
}

// abortedRecordsStayBehind also shows that a topic created meanwhile is picked up.
func abortedRecordsStayBehind(t *testing.T, source, target *kit.Broker) {
	const topic = "payments"
	source.CreateTopic(t, topic, 1)
	producer := source.Client(t, kgo.TransactionalID(topic))
	for i, outcome := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		kit.Check(t, producer.BeginTransaction())
		kit.Check(t, producer.ProduceSync(kit.Context(t), kit.Numbered(topic, 5*i, 5*i+5)...).FirstErr())
		kit.Check(t, producer.EndTransaction(kit.Context(t), outcome))
	}
	target.EndOffsets(t, topic)
	got, want := kit.Lines(target.Read(t, topic, 5)), kit.Lines(kit.Numbered(topic, 5, 10))
	if !slices.Equal(got, want) {
		t.Errorf("the target starts with %q, not with the committed records", got)
	}
}
