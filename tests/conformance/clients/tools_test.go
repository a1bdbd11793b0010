package clients

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

func tool(bootstrap, class string, args ...string) *exec.Cmd {
	return harness.Kafka44.Java(slices.Concat(
		[]string{"org.apache.kafka.tools." + class, "--bootstrap-server", bootstrap}, args)...)
}

// A toolTest has a name of its own, for its topic, group or transaction.
type toolTest struct {
	*testing.T
	broker *kit.Broker
	name   string
}

// expect runs a tool, whose output must match the patterns as kit.Match has them. In the command
// and in the patterns, NAME stands for the test's name.
func (t toolTest) expect(command string, patterns ...string) string {
	t.Helper()
	named := strings.NewReplacer("NAME", t.name).Replace
	words := strings.Fields(named(command))
	output := kit.Run(t.T, tool(t.broker.Bootstrap(), words[0], words[1:]...))
	for _, pattern := range patterns {
		kit.Check(t.T, kit.Match(output, named(pattern)))
	}
	return output
}

// fill creates the test's topic with one partition and some records.
func (t toolTest) fill(count int) {
	t.Helper()
	t.broker.CreateTopic(t.T, t.name, 1)
	t.broker.Produce(t.T, kit.Numbered(t.name, 0, count))
}

func runToolTests(t *testing.T, tests map[string]func(toolTest)) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(toolTest{t, broker, kit.Name(t)})
		})
	}
}

func TestTools(t *testing.T) {
	runToolTests(t, map[string]func(toolTest){
		"topics":          topicsTool,
		"configs":         configsTool,
		"consumer-groups": consumerGroupsTool,
		"transactions":    transactionsTool,
	})
}

func topicsTool(t toolTest) {
	t.expect("TopicCommand --create --topic NAME --partitions 2 --config retention.ms=3600000",
		"^Created topic NAME")
	t.expect("TopicCommand --alter --topic NAME --partitions 3")
	t.expect("TopicCommand --describe --topic NAME",
		`Topic: NAME TopicId: \S{22} PartitionCount: 3 ReplicationFactor: 1 .*retention.ms=3600000`,
		"Partition: 2 Leader: 1 Replicas: 1 Isr: 1")
	t.expect("TopicCommand --list", "^NAME$")
	t.expect("TopicCommand --delete --topic NAME")
	if listed := t.expect("TopicCommand --list"); strings.Contains(listed, t.name) {
		t.Error("the deleted topic is still listed")
	}
}

func configsTool(t toolTest) {
	t.broker.CreateTopic(t.T, t.name, 1, "segment.ms=3600000")
	t.expect("ConfigCommand --topic NAME --alter --delete-config segment.ms " +
		"--add-config retention.ms=5000,cleanup.policy=[compact,delete]")
	described := t.expect("ConfigCommand --topic NAME --describe",
		"retention.ms=5000 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:retention.ms=5000",
		"cleanup.policy=compact,delete ")
	if strings.Contains(described, "segment.ms") {
		t.Error("the deleted config is still there")
	}
	t.expect("ConfigCommand --broker 1 --alter --add-config log.retention.bytes=7000000000")
	t.expect("ConfigCommand --broker 1 --describe --all", " node.id=1 ",
		"{DYNAMIC_BROKER_CONFIG:log.retention.bytes=7000000000")
	if inherited := t.broker.Config(t.T, t.name, "retention.bytes"); inherited != "7000000000" {
		t.Errorf("the topic inherits retention.bytes=%s", inherited)
	}
}

func consumerGroupsTool(t toolTest) {
	const groups = "consumer.group.ConsumerGroupCommand"
	t.fill(10)
	member := t.broker.Client(t.T, kgo.ConsumerGroup(t.name), kgo.ConsumeTopics(t.name),
		kgo.ClientID("reader"), kgo.DisableAutoCommit())
	kit.Check(t.T, member.CommitRecords(kit.Context(t.T), kit.Poll(t.T, member, 4)...))
	t.expect(groups+" --describe --group NAME", `^NAME NAME 0 4 10 6 reader-\S+ /127.0.0.1 reader`)
	t.expect(groups+" --list --state", "^NAME Stable")

	member.Close()
	t.expect(groups+" --reset-offsets --group NAME --topic NAME --shift-by 3 --execute",
		"NAME NAME 0 7")
	if got := t.broker.Committed(t.T, t.name, t.name); !maps.Equal(got, kit.Offsets{0: 7}) {
		t.Errorf("after the reset the offsets are %v", got)
	}
	t.expect(groups+" --delete --group NAME", "was successful")
}

func transactionsTool(t toolTest) {
	t.fill(2)
	producer := t.broker.Client(t.T, kgo.TransactionalID(t.name),
		kgo.TransactionTimeout(2*kit.Patience))
	kit.Check(t.T, producer.BeginTransaction())
	kit.Check(t.T, producer.ProduceSync(kit.Context(t.T), kit.Numbered(t.name, 90, 93)...).FirstErr())
	t.broker.Produce(t.T, kit.Numbered(t.name, 2, 4))
	id, epoch, err := producer.ProducerID(kit.Context(t.T))
	kit.Check(t.T, err)

	t.expect("TransactionsCommand list", fmt.Sprintf("^NAME 1 %d Ongoing", id))
	t.expect("TransactionsCommand describe --transactional-id NAME",
		fmt.Sprintf(`^1 NAME %d %d Ongoing 360000 \d+ \d+ NAME-0`, id, epoch))
	t.expect("TransactionsCommand describe-producers --topic NAME --partition 0",
		fmt.Sprintf(`^%d %d -?\d+ 2 \d+ 2\s*$`, id, epoch))
	t.expect("TransactionsCommand abort --topic NAME --partition 0 --start-offset 2")

	committed := kit.Lines(t.broker.Read(t.T, t.name, 4))
	kit.Check(t.T, kit.SameLines(committed, kit.Lines(kit.Numbered(t.name, 0, 4))))
}
