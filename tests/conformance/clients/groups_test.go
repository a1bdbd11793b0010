package clients

// Groups of several members, which move from one protocol to the other while they run.

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

const groupPartitions = 6

// ledger follows what the members of a group are told that they own.
type ledger struct {
	t      *testing.T
	mutex  sync.Mutex
	owners map[int32]string
}

func (l *ledger) member(broker *kit.Broker, name, topic string, options ...kgo.Opt) *kgo.Client {
	note := func(gains bool) func(context.Context, *kgo.Client, map[string][]int32) {
		return func(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			for _, partition := range topics[topic] {
				if other := l.owners[partition]; gains && other != "" {
					l.t.Errorf("%s got partition %d while %s had it", name, partition, other)
				}
				if gains {
					l.owners[partition] = name
				} else if l.owners[partition] == name {
					delete(l.owners, partition)
				}
			}
		}
	}
	return broker.Client(l.t, append(options, kgo.ConsumerGroup(topic), kgo.ConsumeTopics(topic),
		kgo.HeartbeatInterval(100*time.Millisecond), kgo.OnPartitionsAssigned(note(true)),
		kgo.OnPartitionsRevoked(note(false)), kgo.OnPartitionsLost(note(false)))...)
}

// awaitEven waits until the partitions are evenly divided among exactly these members.
func (l *ledger) awaitEven(names ...string) {
	l.t.Helper()
	kit.Eventually(l.t, func() error {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		counts := map[string]int{}
		for _, name := range l.owners {
			counts[name]++
		}
		for _, name := range names {
			if counts[name] != groupPartitions/len(names) {
				return fmt.Errorf("the owners are %v", l.owners)
			}
		}
		return nil
	})
}

func expectGroupType(t *testing.T, broker *kit.Broker, group, groupType string) {
	t.Helper()
	groups, err := broker.Admin.ListGroupsByType(kit.Context(t), []string{groupType})
	kit.Check(t, err)
	if _, found := groups[group]; !found {
		t.Fatalf("%s is not a %s group", group, groupType)
	}
}

var briskHeartbeats = harness.Options{Settings: []string{
	"group.consumer.min.heartbeat.interval.ms=100", "group.consumer.heartbeat.interval.ms=100"}}

func TestAGroupIsUpgradedAndDowngradedMemberByMember(t *testing.T) {
	t.Parallel()
	broker, name := kit.Start(t, briskHeartbeats), kit.Name(t)
	broker.CreateTopic(t, name, groupPartitions)
	l := &ledger{t: t, owners: map[int32]string{}}

	a, b := l.member(broker, "a", name), l.member(broker, "b", name)
	l.awaitEven("a", "b")
	c := l.member(broker, "c", name, kgo.ServerSideBalancer())
	l.awaitEven("a", "b", "c")
	expectGroupType(t, broker, name, "consumer")
	a.Close()
	b.Close()
	l.awaitEven("c")

	l.member(broker, "d", name)
	l.member(broker, "e", name)
	l.awaitEven("c", "d", "e")
	c.Close()
	l.awaitEven("d", "e")
	expectGroupType(t, broker, name, "classic")
}

// Java speaks the classic protocol. librdkafka and franz-go speak the other, and leave their
// patterns to the broker.
func TestThreeClientsShareAGroupThroughACrash(t *testing.T) {
	t.Parallel()
	broker, name := kit.Start(t, briskHeartbeats), kit.Name(t)
	broker.CreateTopic(t, name, groupPartitions)
	each, pattern := groupPartitions/3, "^"+name[:len(name)-1]+"."

	java := kit.Launch(t, tool(broker.Bootstrap(), "consumer.ConsoleConsumer", "--topic", name,
		"--group", name, "--from-beginning", "--formatter-property", "print.key=true",
		"--command-property", "heartbeat.interval.ms=100"))
	librdkafka := kit.Launch(t, python("confluent", `{"group.protocol": "consumer"}`).
		command("consume", broker.Bootstrap(), pattern, name, strconv.Itoa(each)))
	franz := broker.Client(t, kgo.ConsumerGroup(name), kgo.ServerSideBalancer(), kgo.ConsumeRegex(),
		kgo.ConsumeTopics(pattern))
	awaitStable := func() {
		java.Until(func() error {
			groups, err := broker.Admin.DescribeConsumerGroups(kit.Context(t), name)
			if group := groups[name]; err == nil && (group.State != "Stable" || len(group.Members) != 3) {
				return fmt.Errorf("the group is %+v", group)
			}
			return err
		})
	}
	awaitStable()
	broker.Kill()
	kit.Check(t, broker.Start())
	awaitStable()

	records := kit.Numbered(name, 0, groupPartitions)
	for i, record := range records {
		record.Partition = int32(i)
	}
	broker.Produce(t, records, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	// librdkafka commits and leaves once it has its share, so nobody reads that again.
	received := kit.Lines(kit.Poll(t, franz, each))
	if status := librdkafka.Wait(); status != 0 {
		t.Fatalf("librdkafka exited with status %d", status)
	}
	java.Until(func() error {
		all := slices.Concat(received, kit.Split(librdkafka.Stdout()), kit.Split(java.Stdout()))
		return kit.SameLines(all, kit.Lines(records))
	})
}
