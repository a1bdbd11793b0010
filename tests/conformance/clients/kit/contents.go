package kit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/harness"
)

// Broker is a running cluster, with a client for preparing and checking its contents.
type Broker struct {
	harness.Cluster
	Admin *kadm.Client
}

// Offsets are one topic's, by partition.
type Offsets map[int32]int64

// Wrap adds a client to a cluster.
func Wrap(t *testing.T, cluster harness.Cluster) *Broker {
	b := &Broker{Cluster: cluster}
	b.Admin = kadm.NewClient(b.Client(t))
	return b
}

// Context ends when patience has run out.
func Context(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Client returns a franz-go client that is quick to notice changes, and is closed with the test.
func (b *Broker) Client(t *testing.T, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.MetadataMinAge(20*time.Millisecond),
		kgo.SeedBrokers(strings.Split(b.Bootstrap(), ",")...))...)
	Check(t, err)
	t.Cleanup(client.Close)
	return client
}

// Name returns a name for a topic or group that no other test uses.
func Name(t *testing.T) string { return strings.ReplaceAll(t.Name(), "/", "-") }

// CreateTopic creates a topic with configs given as "key=value", and returns once it serves.
func (b *Broker) CreateTopic(t *testing.T, topic string, partitions int32, configs ...string) {
	t.Helper()
	values := map[string]*string{}
	for _, config := range configs {
		key, value, _ := strings.Cut(config, "=")
		values[key] = &value
	}
	_, err := b.Admin.CreateTopic(Context(t), partitions, -1, values, topic)
	Check(t, err)
	b.EndOffsets(t, topic)
}

// Produce writes records, and waits until each is acknowledged.
func (b *Broker) Produce(t *testing.T, records []*kgo.Record, options ...kgo.Opt) {
	t.Helper()
	client := b.Client(t, options...)
	defer client.Close()
	Check(t, client.ProduceSync(Context(t), records...).FirstErr())
}

// Numbered returns records with the keys "key-FROM" to "key-(TO-1)", and values to match.
func Numbered(topic string, from, to int) []*kgo.Record {
	var records []*kgo.Record
	for i := from; i < to; i++ {
		records = append(records, &kgo.Record{Topic: topic, Key: fmt.Appendf(nil, "key-%d", i),
			Value: fmt.Appendf(nil, "value-%d-%s", i, strings.Repeat("ab", 50))})
	}
	return records
}

// Lines returns each record as "key<TAB>value".
func Lines(records []*kgo.Record) []string {
	lines := make([]string, len(records))
	for i, record := range records {
		lines[i] = string(record.Key) + "\t" + string(record.Value)
	}
	return lines
}

// Poll takes exactly count records from a consuming client.
func Poll(t *testing.T, client *kgo.Client, count int) []*kgo.Record {
	t.Helper()
	var records []*kgo.Record
	for ctx := Context(t); len(records) < count; {
		fetches := client.PollRecords(ctx, count-len(records))
		if err := fetches.Err(); err != nil {
			t.Fatalf("after %d of %d records: %v", len(records), count, err)
		}
		records = append(records, fetches.Records()...)
	}
	return records
}

// Read returns the first count committed records of a topic, and waits for them if it must.
func (b *Broker) Read(t *testing.T, topic string, count int) []*kgo.Record {
	t.Helper()
	client := b.Client(t, kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer client.Close()
	return Poll(t, client, count)
}

// EndOffsets returns a topic's high watermarks, once it exists and has its leaders.
func (b *Broker) EndOffsets(t *testing.T, topic string) Offsets {
	t.Helper()
	offsets := Offsets{}
	Eventually(t, func() error {
		listed, err := b.Admin.ListEndOffsets(Context(t), topic)
		if err = errors.Join(err, listed.Error()); err == nil {
			listed.Each(func(o kadm.ListedOffset) { offsets[o.Partition] = o.Offset })
		}
		return err
	})
	return offsets
}

// Committed returns the offsets that a group has committed for a topic.
func (b *Broker) Committed(t *testing.T, group, topic string) Offsets {
	t.Helper()
	offsets := Offsets{}
	Eventually(t, func() error {
		fetched, err := b.Admin.FetchOffsetsForTopics(Context(t), group, topic)
		if err = errors.Join(err, fetched.Error()); err == nil {
			for partition, o := range fetched[topic] {
				offsets[partition] = o.At
			}
		}
		return err
	})
	maps.DeleteFunc(offsets, func(_ int32, offset int64) bool { return offset < 0 })
	return offsets
}

func (o Offsets) of(topic string) kadm.Offsets {
	offsets := kadm.Offsets{}
	for partition, offset := range o {
		offsets.AddOffset(topic, partition, offset, -1)
	}
	return offsets
}

// Commit sets the offsets of a group that has no members.
func (b *Broker) Commit(t *testing.T, group, topic string, offsets Offsets) {
	t.Helper()
	Check(t, b.Admin.CommitAllOffsets(Context(t), group, offsets.of(topic)))
}

// DeleteRecords deletes the records below the offsets.
func (b *Broker) DeleteRecords(t *testing.T, topic string, offsets Offsets) {
	t.Helper()
	deleted, err := b.Admin.DeleteRecords(Context(t), offsets.of(topic))
	Check(t, errors.Join(err, deleted.Error()))
}

// Config returns the value of one of a topic's configs.
func (b *Broker) Config(t *testing.T, topic, key string) string {
	t.Helper()
	described, err := b.Admin.DescribeTopicConfigs(Context(t), topic)
	Check(t, err)
	Check(t, described[0].Err)
	for _, config := range described[0].Configs {
		if config.Key == key {
			return config.MaybeValue()
		}
	}
	t.Fatalf("%s has no config %s", topic, key)
	return ""
}
